"""The runner's side of a change of authority, with the one row's ownership flipped by hand."""

import pytest
from kennel import Ball, Dig, Listen, Plot, kennel

import overworld as ow


class Carry(Dig):
    roles = ()

    def on_promote(self, dog, world):
        self.roles += ("promote",)

    def on_demote(self, dog, world):
        self.roles += ("demote",)


def copy_lanes(source, target):
    for lane in source._table.layout.game_lanes:
        if lane.field.is_variable:
            target._table.set_object(lane, 0, source._read_lane(lane))
        else:
            target._table.cells[lane.index, 0] = source._table.cells[lane.index, 0]


def test_tasks_go_on_in_place_from_copied_lanes():
    sim, dog = kennel(Carry)
    ann = sim.join("ann")
    carry = dog.tasks.start(Carry())
    dog.tasks.start(ow.Parallel(Plot(), ow.GoTo((510, 500), speed_m_s=5)), channel="movement")
    sim.run(seconds=1)
    held = ann.world.get(dog.id)
    server, client, clone = dog._store.tasks, held._store.tasks, held.tasks.find(Carry)

    dog._table.owned, held._table.owned = 0, 1
    server.demote(dog)
    copy_lanes(dog, held)
    client.promote(held)
    for tick in range(21, 41):
        client.step(tick)
        client.move(0.05)
    client.flush()
    changes = {lane: held._read_lane(lane) for lane in held._table.layout.game_lanes}
    assert server.accepts(dog, changes)
    copy_lanes(held, dog)
    server.refresh(dog)
    assert (clone.holes, clone.is_authority, clone.roles) == (4, True, ("promote",))
    assert (carry.holes, carry.dust, dog.tasks.find(Plot).dust) == (4, 1, 0)
    with pytest.raises(ow.NotAuthority):
        dog.tasks.start(Dig())

    dog._table.owned = 1
    server.promote(dog)
    assert carry.roles == ("demote", "promote")
    assert (dog.transform.x, dog.tasks.find(Plot).holes) == (pytest.approx(510), 4)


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
