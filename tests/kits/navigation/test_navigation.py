import functools
import itertools
import math

import numpy as np
import pytest
from scipy import ndimage
from walks import Dog, Person, follow, start, walk

import overworld as ow
from overworld.kits.navigation import Navigation
from overworld.kits.population import Population
from overworld.kits.terrain import Terrain, sketch


def length_m(track):
    return np.hypot(*np.diff(track[:, :2], axis=0).T).sum()


@functools.cache
def yard():
    """A wall to walk round, a shut pen, and a dead end that opens to the west."""
    pen = [(90, 10, 100, 11), (90, 19, 100, 20), (90, 10, 91, 20), (99, 10, 100, 20)]
    dead_end = [(30, 90, 50, 91), (30, 99, 50, 100), (49, 90, 50, 100)]
    return sketch(128, height=lambda x, y: x / 10, walls=[(30, 0, 31, 40), *pen, *dead_end])


@functools.cache
def rubble(seed):
    """Blocked cells at random, so with many gaps that are only diagonal."""
    is_open = np.random.default_rng(seed).random((128, 128)) > 0.3
    return is_open, sketch(128, walk=lambda x, y: 3 * is_open)


def test_a_way_round_a_wall_is_short_smooth_and_on_the_ground():
    track = walk(start(yard()), (20, 20), task := ow.GoTo((40.2, 20.7), speed_m_s=4))
    assert (task.status, *track[-1, :2]) == ("done", 40.2, 20.7)
    assert length_m(track) < 1.06 * 2 * math.hypot(10, 20)
    assert np.allclose(np.hypot(*np.diff(track[2:-1, :2], axis=0).T), 0.2, atol=0.04)
    assert np.allclose(track[2:, 2], track[2:, 0] / 10, atol=0.02)


def test_pavements_are_preferred_and_roads_are_crossed_and_not_followed():
    def paint(x, y):
        return np.select([abs(y - 50) < 4, abs(y - 50) < 6], ["road", "pavement"], "grass")

    sim = start(sketch(128, ground=paint))
    y = walk(sim, (10, 58), ow.GoTo((70, 42), speed_m_s=10))[:, 1]
    assert (abs(y - 50) < 4).sum() * 0.5 < 10
    assert ((abs(y - 50) >= 4) & (abs(y - 50) < 6)).mean() > 0.65


@pytest.mark.parametrize(
    ("at", "to"),
    [((80, 15), (95, 15)), ((95, 15), (80, 15)), ((95, 15), (5, 120)), ((5, 120), (95, 15))],
)
def test_where_there_is_no_way_the_task_is_lost(at, to):
    sim = start(yard())
    assert len(walk(sim, at, task := ow.GoTo(to))) < 10
    assert task.status == "failed"
    assert Navigation.of(sim.world).is_reachable(at, to) is False


def test_a_goal_in_a_wall_is_reached_beside_it_and_a_walker_in_one_steps_out():
    sim = start(yard())
    for at, to in [((20, 20), (30.2, 20)), ((30.2, 20), (20, 20))]:
        track = walk(sim, at, task := ow.GoTo(to, speed_m_s=5))
        assert task.status == "done"
        assert math.dist(track[-1, :2], to) < 1
        assert track[-1, 0] < 30


@pytest.mark.parametrize(
    ("seed", "speed_m_s", "is_far"), [(1, 3, False), (1, 4, True), (2, 12, False), (3, 90, False)]
)
def test_nobody_walks_through_a_wall(seed, speed_m_s, is_far):
    is_open, land = rubble(seed)
    sim, rng = start(land, *[Population()] * is_far), np.random.default_rng(seed)
    if is_far:
        sim.join()
    spots = rng.permutation(np.argwhere(is_open[50:70, 50:70].T))[:80] + 50
    people = sim.world.spawn_many(Person, at=spots + rng.uniform(0.01, 0.99, spots.shape))
    for n, person in enumerate(people):
        tasks = [
            ow.Wander(radius_m=15, speed_m_s=speed_m_s, pause_s=0),
            ow.Follow(people[n - 1], speed_m_s=speed_m_s, within_m=0.5),
            ow.Flee(people[n - 2], speed_m_s=speed_m_s, beyond_m=40),
        ]
        person.tasks.start(tasks[n % 3])
    track = []
    for _ in range(150):
        track.append(np.column_stack([people.transform.x, people.transform.y]))
        sim.step()
    track = np.array(track)
    shares = np.linspace(0, 1, 120)[:, None, None, None]
    cells = (track[:-1] + shares * np.diff(track, axis=0)).astype(int)
    assert is_open[cells[..., 1], cells[..., 0]].all()
    x, y, next_x, next_y = *np.moveaxis(cells[:-1], -1, 0), *np.moveaxis(cells[1:], -1, 0)
    assert (is_open[y, next_x] | is_open[next_y, x]).all()
    assert np.median(np.hypot(*np.diff(track, axis=0).T).sum(axis=1)) > 10


def test_walkers_arrive_exactly_where_a_flood_fill_says_that_they_can():
    is_open, land = rubble(4)
    sim, labels = start(land, steps_per_tick=100_000), ndimage.label(is_open)[0]
    cells = np.random.default_rng(4).permutation(np.argwhere(is_open))[:160].reshape(-1, 2, 2)
    expected = [labels[tuple(a)] == labels[tuple(b)] for a, b in cells]
    trips = cells[..., ::-1] + 0.5
    assert [Navigation.of(sim.world).is_reachable(a, b) for a, b in trips] == expected
    people = sim.world.spawn_many(Person, at=trips[:, 0])
    tasks = [
        it.tasks.start(ow.GoTo(to, speed_m_s=12))
        for it, to in zip(people, trips[:, 1], strict=True)
    ]
    sim.run(seconds=40)
    assert [task.status for task in tasks] == ["done" if it else "failed" for it in expected]
    assert not all(expected)


def test_fleeing_leaves_a_dead_end_and_one_who_is_shut_in_gives_up():
    sim = start(yard())
    track = walk(sim, (45, 95), ow.Flee((40, 95), speed_m_s=6, beyond_m=25))
    assert math.dist(track[-1, :2], (40, 95)) >= 25 - 1e-6
    track = walk(sim, (95, 15), task := ow.Flee((94, 14), speed_m_s=6, beyond_m=25))
    assert task.status == "done"
    assert math.dist(track[-1, :2], (99, 19)) < 1.5


def test_a_follower_keeps_up_round_walls():
    sim = start(yard())
    leader, dog = sim.world.spawn(Person, at=(25, 20)), sim.world.spawn(Dog, at=(35, 5))
    task = dog.tasks.start(ow.Follow(leader, speed_m_s=7))
    follow(sim, leader, leader.tasks.start(ow.GoTo((45, 95), speed_m_s=5)))
    sim.run(seconds=2)
    assert task.status == "running"
    assert math.dist((dog.transform.x, dog.transform.y), (45, 95)) < 2.01


@pytest.mark.parametrize("land", [None, yard])
def test_walkers_pass_one_another_and_one_who_stands_in_the_way(land):
    sim = start(land and land())
    people = sim.world.spawn_many(Person, at=[(60, 60, 6), (80, 60, 8), (65, 60, 6.5)])
    tasks = [people[0].tasks.start(ow.GoTo((80, 60))), people[1].tasks.start(ow.GoTo((60, 60)))]
    least_m = math.inf
    for _ in range(300):
        sim.step()
        spots = zip(people.transform.x, people.transform.y, strict=True)
        least_m = min(least_m, *itertools.starmap(math.dist, itertools.combinations(spots, 2)))
    assert [task.status for task in tasks] == ["done", "done"]
    assert least_m > 0.55


def test_two_crowds_get_through_one_door():
    sim = start(sketch(128, walls=[(60, 0, 62, 60), (60, 61, 62, 128)]))
    spots = [(x, 56 + n) for x in (55, 67) for n in range(10)]
    people = sim.world.spawn_many(Person, at=spots)
    tasks = [
        it.tasks.start(ow.GoTo((122 - x, y), speed_m_s=2))
        for it, (x, y) in zip(people, spots, strict=True)
    ]
    sim.run(seconds=25)
    assert {task.status for task in tasks} == {"done"}


def test_with_no_terrain_it_is_a_straight_line_at_any_speed():
    track = walk(start(None, size_m=50_000), (0, 0, 7), ow.GoTo((30_000, 40_000), speed_m_s=10_000))
    assert np.allclose(track, np.linspace((0, 0, 7), (30_000, 40_000, 7), 101))


@pytest.mark.parametrize("turns_back", [False, True])
def test_a_walker_between_its_turns_keeps_to_the_way_and_pace_of_one_in_full_detail(turns_back):
    land = sketch(128, height=lambda x, y: 9 + np.sin(x / 4), walls=[(60, 50, 61, 68)])
    tracks = []
    for is_on in (True, False):
        sim = start(land, Population())
        sim.tune({"behaviour_detail": is_on})
        sim.join()
        person = sim.world.spawn(Person, at=(50, 60, 9))
        track = follow(sim, person, task := person.tasks.start(ow.GoTo((70, 60))), 2.35)
        if turns_back:
            task = person.tasks.start(ow.GoTo((55, 40), speed_m_s=3))
        tracks.append(np.concatenate([track, follow(sim, person, task)]))
        assert task.status == "done"
    assert np.allclose(*tracks, atol=0.03)
    assert not np.array_equal(*tracks)


def test_small_pushes_do_not_put_a_walker_off():
    sim, rng = start(yard()), np.random.default_rng(0)
    person = sim.world.spawn(Person, at=(20, 30))
    task = person.tasks.start(ow.GoTo((40, 30), speed_m_s=3))
    for _ in range(220):
        sim.step()
        person.transform.x += rng.uniform(-0.04, 0.04)
        person.transform.y += rng.uniform(-0.04, 0.04)
    assert task.status == "done"


def test_the_queue_is_served_in_order_within_the_budget():
    sim = start(yard(), steps_per_tick=1000)
    people = sim.world.spawn_many(Person, at=[(20, 5 + n) for n in range(20)])
    for person in list(people)[::-1]:
        person.tasks.start(ow.GoTo((40, 20)))
        sim.step()
    began = np.zeros(20)
    for _ in range(80):
        began += people.transform.x != 20
        sim.step()
    assert (np.diff(began) >= 0).all()
    assert 0 < began[0] < 70


@functools.cache
def river():
    """1.5 km, with a river whose one ford is far off the straight line."""
    return sketch(
        (1536, 512), walk=lambda x, y: np.where((abs(x - 700) < 20) & (abs(y - 480) > 2), 0, 3)
    )


def test_a_long_trip_finds_the_ford_with_nobody_near():
    sim = start(river(), Population())
    track = walk(sim, (20, 20), task := ow.GoTo((1500, 30), speed_m_s=20), seconds=140)
    assert task.status == "done"
    assert length_m(track) < 1.06 * (
        math.dist((20, 20), (700, 480)) + math.dist((700, 480), (1500, 30))
    )


def test_a_walk_goes_on_through_a_client_and_back():
    sim = start(river())
    ann = sim.join("ann", takes_authority=True)
    dog = sim.world.spawn(Dog, at=(20, 20))
    task = dog.tasks.start(ow.GoTo((800, 30), speed_m_s=5))
    sim.run(seconds=5)
    for holder in (ann.session, None):
        before = dog.transform.x, dog.transform.y
        sim.world.hand_over(dog, holder)
        sim.run(seconds=5)
        assert dog.is_authority == (holder is None)
        assert dog.transform.x - before[0] > 14
        assert dog.transform.y - before[1] > 7
    assert (task.status, sim.counters.get("writes_refused", 0)) == ("running", 0)


def test_a_load_gives_the_same_walks_as_going_on(tmp_path):
    def run(path):
        land = rubble(5)[1]
        sim = start(land, save=path, steps_per_tick=3000)
        spots = np.argwhere(rubble(5)[0].T)[::300] + 0.5
        for person in sim.world.spawn_many(Person, at=spots):
            person.tasks.start(ow.Wander(radius_m=100, speed_m_s=4))
        sim.run(seconds=2)
        if path:
            sim.stop()
            sim = start(land, save=path, steps_per_tick=3000)
        sim.run(seconds=4)
        people = sim.world.all(Person)
        places = np.column_stack([people.transform.x, people.transform.y])
        sim.stop()
        assert (places != spots).any(axis=1).mean() > 0.5
        return places

    assert (run(None) == run(tmp_path / "walks.db")).all()


def test_a_walker_in_a_cave_stays_on_its_floor_and_within_it():
    def is_cave(x, y):
        return ((abs(x - 40) < 20) & (abs(y - 22) < 2)) | ((abs(x - 58) < 2) & (abs(y - 40) < 20))

    land = sketch(
        128, height=30, cave_floor=lambda x, y: x / 8, cave_roof=lambda x, y: is_cave(x, y) * 15
    )
    sim = start(land)
    x, y, z = walk(sim, (22, 22, 2.9), task := ow.GoTo((58, 55), speed_m_s=8)).T
    assert task.status == "done"
    assert is_cave(x, y).all()
    assert np.allclose(z, Terrain.of(sim.world).floor(x, y, 10), atol=0.03)
    walk(sim, (22, 22, 2.9), task := ow.GoTo((22, 40)))
    assert task.status == "failed"
    assert walk(sim, (22, 22, 30), ow.GoTo((40, 22), speed_m_s=8))[-1, 2] == 30
    ways = Navigation.of(sim.world)
    assert (ways.is_reachable((22, 22, 3), (58, 55)), ways.is_reachable((22, 22, 3), (5, 5))) == (
        True,
        False,
    )


def test_the_nearest_walkable_point_is_the_one_that_a_scan_finds():
    is_open = np.random.default_rng(6).random((128, 128)) > 0.97
    sim = start(sketch(128, walk=lambda x, y: 3 * is_open))
    ways, (x, y) = Navigation.of(sim.world), np.random.default_rng(6).uniform(0, 128, (2, 300))
    assert (ways.is_walkable(x, y) == is_open[y.astype(int), x.astype(int)]).all()
    rows, columns = np.nonzero(is_open)
    gaps = [np.maximum(abs(a[:, None] - b - 0.5) - 0.2, 0) for a, b in ((x, columns), (y, rows))]
    least_m = np.where(ways.is_walkable(x, y), 0, np.hypot(*gaps).min(axis=1))
    to_x, to_y = ways.nearest_walkable(x, y, within_m=4)
    assert np.allclose(
        np.hypot(to_x - x, to_y - y), np.where(least_m <= 4, least_m, np.nan), equal_nan=True
    )
    assert not ways.is_walkable(-1, 5)
