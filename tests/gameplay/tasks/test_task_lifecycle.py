import pytest
from kennel import Ball, Diary, Dig, Dog, Listen, Nap, Pat, Plot, Trip, Whistle, kennel

import overworld as ow


def test_a_task_wakes_on_its_timer_and_ends_with_a_result():
    sim, dog = kennel()
    dig = dog.tasks.start(Dig(most=3))
    assert dig.status == "pending"
    sim.run(seconds=1)
    assert (dig.holes, dig.status, dig.is_authority) == (2, "running", True)
    sim.run(seconds=1)
    assert (dig.status, dig.result, list(dog.tasks)) == ("done", 3, [])
    assert sim.world.resource(Diary) == ["start", "done"]


def test_a_higher_priority_suspends_a_task_which_then_resumes():
    sim, dog = kennel()
    dig = dog.tasks.start(Dig())
    sim.step()
    wait = dog.tasks.start(ow.Wait(3), priority=11)
    sim.run(seconds=2)
    assert (dig.holes, dig.status, dog.tasks.current()) == (1, "suspended", wait)
    sim.run(seconds=1.2)
    assert dig.holes == 2
    assert sim.world.resource(Diary) == ["start", "suspend", "resume"]


def test_a_task_that_does_not_resume_is_aborted():
    sim, dog = kennel()
    dog.tasks.start(Nap())
    sim.step()
    dog.tasks.start(ow.Wait(1), priority=11)
    assert sim.world.resource(Diary) == ["start", "aborted"]


def test_an_equal_priority_replaces_and_a_lower_one_waits_and_channels_are_apart():
    sim, dog = kennel()
    old, new, low = (dog.tasks.start(Dig(), priority=rank) for rank in (5, 5, 1))
    beside = dog.tasks.start(Dig(), channel="secondary", priority=0)
    sim.step()
    assert [t.status for t in (old, new, low, beside)] == [
        "aborted",
        "running",
        "pending",
        "running",
    ]


def test_a_task_wakes_on_events_and_on_its_own_entitys_messages():
    sim, dog = kennel()
    dog.tasks.start(Listen())
    sim.step()
    sim.world.emit(Whistle())
    sim.world.send(dog, Pat())
    sim.world.send(sim.world.spawn(Dog), Pat())
    sim.world.set_timer(Whistle(), after_s=1)
    sim.run(seconds=12)
    assert sim.world.resource(Diary) == [None, Whistle(), Pat(), Whistle(), None]


def test_a_paused_world_wakes_nothing():
    sim, dog = kennel()
    dig = dog.tasks.start(Dig())
    sim.world.stage = ow.Stage.PAUSED
    sim.run(seconds=1)
    assert dig.holes == 0


def test_a_parent_gets_its_subtasks_result():
    class Boss(ow.Task):
        def update_authority(self, dog, world):
            return self.finish(self.woken_by.result + 1) if self.woken_by else Dig(most=2)

    sim, dog = kennel(Boss)
    boss = dog.tasks.start(Boss())
    sim.step()
    assert dog.tasks.find(Dig).parent is boss
    sim.run(seconds=1)
    assert boss.result == 3


@pytest.mark.parametrize(
    ("make", "ticks", "result"),
    [
        (lambda: ow.Sequence(Dig(most=1), ow.Wait(1), Plot(most=2)), 50, 2),
        (lambda: ow.Parallel(Dig(most=2), Dig(most=1)), 20, [2, 1]),
        (lambda: ow.Parallel(Dig(), Dig(most=1), race=True), 10, 1),
        (lambda: ow.Repeat(ow.Sequence(ow.Wait(0.5), Dig(most=1)), times=3), 60, 1),
        (lambda: ow.Repeat(Dig(most=0), times=5), 4, 0),
    ],
)
def test_a_composite_ends_on_time_with_its_result(make, ticks, result):
    sim, dog = kennel()
    task = dog.tasks.start(make())
    sim.run(seconds=ticks / 20)
    assert task.status == "running"
    sim.step()
    assert (task.status, task.result) == ("done", result)


def test_aborting_a_subtask_fails_its_sequence():
    sim, dog = kennel()
    steps = dog.tasks.start(ow.Sequence(Dig(), Dig()))
    sim.step()
    dog.tasks.find(Dig).abort()
    sim.step()
    assert steps.status == "failed"
    assert sim.world.resource(Diary) == ["start", "aborted"]


def test_a_task_that_raises_ends_alone():
    sim, dog = kennel()
    trip, dig = dog.tasks.start(Trip(), priority=99), dog.tasks.start(Dig())
    with pytest.raises(RuntimeError, match="tripped"):
        sim.step()
    sim.step()
    assert (trip.status, dig.holes, sim.counters["game_errors"]) == ("failed", 1, 1)


def test_a_task_too_large_to_send_fails_alone():
    class Hoard(ow.Task):
        things = ow.Data(9000)

        def update_authority(self, dog, world):
            self.things = bytes(8000)
            return ow.Sleep()

    sim, dog = kennel(Hoard)
    hoard, dig = dog.tasks.start(Hoard(), channel="physical"), dog.tasks.start(Dig())
    with pytest.raises(ow.LimitExceeded):
        sim.step()
    assert (hoard.status, dig.status) == ("failed", "running")


def test_a_task_may_despawn_its_own_entity():
    class Vanish(ow.Task):
        def update_authority(self, dog, world):
            world.despawn(dog)
            return ow.Sleep(0)

    sim, dog = kennel(Vanish)
    vanish = dog.tasks.start(Vanish())
    sim.run(seconds=1)
    assert (vanish.status, vanish.is_authority) == ("ended", False)


def test_mistakes_in_starting_a_task_are_named_and_change_nothing():
    sim, dog = kennel()
    with pytest.raises(ow.DeclarationError, match=r"Game\(tasks="):
        dog.tasks.start(type("Stray", (ow.Task,), {})())
    with pytest.raises(ValueError, match="movement"):
        dog.tasks.start(Dig(), channel="movment")
    with pytest.raises(ow.LimitExceeded):
        dog.tasks.start(ow.Sequence(*(Dig() for _ in range(64))))
    with pytest.raises(ow.LimitExceeded):
        dog.tasks.start(ow.Sequence(*(Dig(toy=ball) for ball in sim.world.spawn_many(Ball, 7))))
    assert list(dog.tasks) == []
    with pytest.raises(ValueError, match="used already"):
        dog.tasks.start(dog.tasks.start(Dig()))


def test_a_stored_entity_goes_on_with_its_tasks():
    sim, dog = kennel()
    ball = sim.world.spawn(Ball, at=(510, 500))
    dog.tasks.start(ow.Parallel(Plot(toy=ball), ow.GoTo(ball, speed_m_s=5), Dig(mood="keen")))
    sim.run(seconds=1)
    record = sim.world.store(dog)
    sim.run(seconds=5)
    sim.world.restore(record)
    sim.run(seconds=1)
    plot, walk, dig = dog.tasks.current().children
    assert (plot.holes, plot.toy, walk.status, dig.mood) == (4, ball, "done", "keen")


def test_damaged_task_state_is_dropped_or_run_and_never_raises():
    sim, dog = kennel()
    dog.tasks.start(ow.Parallel(ow.Wait(9), ow.Repeat(ow.GoTo((1, 1))), Plot(toy=dog)))
    sim.step()
    record = sim.world.store(dog)
    sim.step()
    for path in ("tasks.tree", "tasks.hidden.tree"):
        good = record["fields"][path]
        flips = [
            good[:n] + bytes([b]) + good[n + 1 :] for n in range(len(good)) for b in b"\1\x90\xc0"
        ]
        for bad in [7, [1], b"", good[:-1], *flips]:
            fields = record["fields"] | {path: bad, "tasks.agenda.wake_tick": 1}
            sim.world.restore(record | {"fields": fields})
            sim.step()
            sim.world.despawn(dog)
            sim.step()
    assert sim.counters["bad_tasks"] > 50
