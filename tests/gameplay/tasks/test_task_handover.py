"""What a change of authority does to tasks."""

import pytest
from kennel import Ball, Dig, Listen, kennel

import overworld as ow


class Carry(Dig):
    roles = ()

    def on_promote(self, dog, world):
        self.roles += ("promote",)

    def on_demote(self, dog, world):
        self.roles += ("demote",)


def test_tasks_go_on_in_place_when_their_entity_changes_hands():
    class Stray(ow.Entity, migration=ow.Migration.PINNED):
        transform = ow.Transform(max_speed_m_s=5)
        tasks = ow.Tasks()

    sim = ow.Simulation(ow.Game("strays", entities=[Stray], tasks=[Carry]))
    dog, ann = sim.world.spawn(Stray, at=(500, 500)), sim.join("ann", takes_authority=True)
    ann.session.viewpoint = dog
    carry = dog.tasks.start(Carry())
    dog.tasks.start(ow.GoTo((510, 500), speed_m_s=50))
    sim.run(seconds=1)
    assert dog.transform.x == pytest.approx(505)
    clone = ann.world.get(dog.id).tasks.find(Carry)

    sim.world.hand_over(dog, ann.session)
    sim.run(seconds=2)
    assert (clone.holes, clone.is_authority, clone.roles) == (6, True, ("promote",))
    assert (carry.holes, carry.is_authority) == (6, False)
    assert carry.dust > 0

    sim.world.hand_over(dog, None)
    sim.run(seconds=1)
    assert (carry.roles, clone.roles) == (("demote", "promote"), ("promote", "demote"))
    assert (dog.transform.x, carry.holes) == (pytest.approx(510), 8)


def test_a_client_records_a_task_that_is_not_portable_and_does_not_run_it():
    sim, dog = kennel()
    ann = sim.join("ann")
    sim.step()
    held = ann.world.get(dog.id)
    held._table.owned = 1
    listen, runner = held.tasks.start(Listen()), held._store.tasks
    runner.step(2)
    assert (listen.status, runner.needs_server(held._table).tolist()) == ("pending", [True])
    tree = next(lane for lane in dog._table.layout.lanes if lane.path == "tasks.tree")
    assert not dog._store.tasks.accepts(dog, {tree: held._read_lane(tree)})  # without the flag
    assert not dog._store.tasks.accepts(dog, {tree: b"\x92\x01\x01"})


def test_a_clone_task_on_the_server_cannot_write_what_the_server_owns():
    class Meddle(Dig):
        def update_clone(self, dog, world):
            world.all(Ball).transform.x += 1

    sim, dog = kennel(Meddle)
    sim.world.spawn(Ball)
    dog.tasks.start(Meddle())
    sim.step()
    dog._table.owned = 0
    with pytest.raises(ow.NotAuthority):
        dog._store.tasks.refresh(dog)
