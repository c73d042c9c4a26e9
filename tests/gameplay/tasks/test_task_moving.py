import math

import pytest
from kennel import Ball, kennel

import overworld as ow


def place(entity):
    return entity.transform.x, entity.transform.y


def test_go_to_moves_at_its_speed_faces_ahead_and_ends_on_arrival():
    sim, dog = kennel()
    walk = dog.tasks.start(ow.GoTo((500, 510), speed_m_s=5))
    sim.run(seconds=1)
    assert (*place(dog), dog.transform.heading) == pytest.approx((500, 505, math.pi / 2))
    sim.run(seconds=1)
    assert (walk.status, place(dog)) == ("done", pytest.approx((500, 510)))


def test_a_point_outside_the_world_is_reached_at_the_edge():
    sim, dog = kennel()
    walk = dog.tasks.start(ow.GoTo((-50, 500), speed_m_s=1000))
    sim.run(seconds=1)
    assert (walk.status, dog.transform.x) == ("done", 0)


def test_follow_keeps_up_and_fails_when_its_target_goes():
    sim, dog = kennel()
    ball = sim.world.spawn(Ball, at=(510, 500))
    follow = dog.tasks.start(ow.Follow(ball, speed_m_s=20, within_m=2))
    sim.run(seconds=1)
    ball.transform.x = 520
    sim.run(seconds=1)
    assert (follow.status, place(dog)) == ("running", pytest.approx((518, 500)))
    sim.world.despawn(ball)
    sim.step()
    assert follow.status == "failed"


def test_a_move_that_was_interrupted_by_flight_goes_on():
    sim, dog = kennel()
    walk = dog.tasks.start(ow.GoTo((510, 500), speed_m_s=10))
    sim.step()
    flee = dog.tasks.start(ow.Flee(sim.world.spawn(Ball, at=(505.5, 500)), speed_m_s=5))
    sim.run(seconds=1)
    assert (flee.status, dog.transform.x) == ("done", pytest.approx(495.5))
    sim.run(seconds=2)
    assert (walk.status, dog.transform.x) == ("done", pytest.approx(510))


def test_one_can_flee_from_the_very_spot():
    sim, dog = kennel()
    dog.tasks.start(ow.Flee(place(dog), speed_m_s=20))
    sim.run(seconds=1)
    assert math.dist(place(dog), (500, 500)) == pytest.approx(10)


def test_aborting_a_move_stops_the_entity():
    sim, dog = kennel()
    walk = dog.tasks.start(ow.GoTo((0, 0)))
    sim.step()
    walk.abort()
    stopped = place(dog)
    sim.run(seconds=1)
    assert place(dog) == stopped


def test_wandering_stays_near_and_follows_the_seed():
    def path(seed):
        sim, dog = kennel(seed=seed)
        dog.tasks.start(ow.Wander(radius_m=5, speed_m_s=5, pause_s=0.2))
        return [sim.run(seconds=1) or place(dog) for _ in range(10)]

    assert path(1) == path(1) != path(2)
    assert len(set(path(1))) > 5
    assert all(math.dist(spot, (500, 500)) <= 5 for spot in path(1))
