import pytest
from kennel import Ball, Dig, Plot, kennel

import overworld as ow


def outline(tasks):
    return [(t.type_name, t.status, t.channel, t.priority, outline(t.children)) for t in tasks]


def test_a_clone_is_updated_in_place_once_for_each_change():
    sim, dog = kennel()
    ann = sim.join("ann")
    dig = dog.tasks.start(Dig())
    dog.tasks.start(ow.Repeat(ow.Wait(0.1)), channel="secondary")
    sim.step()
    clone = ann.world.get(dog.id).tasks.find(Dig)
    sim.run(seconds=2)
    assert (clone.holes, clone.dust, dig.dust, clone.is_authority) == (5, 5, 0, False)
    again = dog.tasks.start(Dig())
    sim.step()
    assert clone.status == "ended"
    assert ann.world.get(dog.id).tasks.find(Dig).dust == again.holes == 1
    sim.assert_converged()


@pytest.mark.parametrize("schema_only", [False, True])
def test_a_late_joiner_has_the_same_trees_and_fields(schema_only):
    sim, dog = kennel()
    dog.tasks.start(ow.Sequence(ow.Parallel(Dig(mood="keen", toy=dog), ow.Wait(9)), ow.Wait(1)))
    sim.run(seconds=1)
    dog.tasks.start(ow.Wait(5), priority=7)
    dog.tasks.start(ow.Wander(), channel="physical")
    ann = sim.join("ann", schema_only=schema_only)
    sim.step()
    clone = ann.world.get(dog.id)
    assert outline(clone.tasks) == outline(dog.tasks)
    assert clone.tasks.find("Dig").fields == {
        "holes": 2,
        "mood": "keen",
        "most": 1000,
        "toy": clone,
    }
    sim.assert_converged()


def test_a_hidden_task_is_not_shown_and_costs_watchers_nothing():
    def watch(make):
        sim, dog = kennel()
        ann = sim.join("ann")
        dog.tasks.start(ow.Sequence(make()))
        sim.run(seconds=1)
        before = ann.bytes_received
        sim.run(seconds=3)
        return outline(ann.world.get(dog.id).tasks.current().children), ann.bytes_received - before

    assert watch(Plot) == ([], watch(lambda: ow.Wait(60))[1])


def test_a_ref_in_a_task_is_masked_by_scope():
    sim, dog = kennel()
    ann = sim.join("ann")
    ball = sim.world.spawn(Ball, visibility=ow.Visibility(hidden=True))
    dog.tasks.start(Dig(toy=ball))
    sim.step()
    clone = ann.world.get(dog.id).tasks.find(Dig)
    assert clone.toy is None
    sim.assert_converged()
    ball.visibility = ow.Visibility(always=True)
    sim.run(seconds=0.2)
    assert clone.toy.id == ball.id


@pytest.mark.parametrize(
    "write",
    [
        lambda task, dog, world: setattr(task, "holes", 9),
        lambda task, dog, world: setattr(dog.transform, "x", 9),
        lambda task, dog, world: task.abort(),
        lambda task, dog, world: task.move_to((1, 1)),
        lambda task, dog, world: dog.tasks.start(Dig()),
        lambda task, dog, world: world.spawn(Ball),
    ],
)
def test_a_clone_task_cannot_change_what_is_shared(write):
    class Meddle(Dig):
        def update_clone(self, dog, world):
            write(self, dog, world)

    sim, dog = kennel(Meddle)
    sim.join("ann")
    dog.tasks.start(Meddle())
    with pytest.raises(ow.NotAuthority):
        sim.step()
    sim.assert_converged()
