"""The character controller, for players and for those whom tasks move."""

import math

import numpy as np
import pytest
from kits.physics.playground import Car, Crate, Heard, Person, place, play, speed, start, track

import overworld as ow
from overworld.kits.physics import Physics
from overworld.kits.population import Population
from overworld.kits.props import Props

SLOW = ow.Link(latency_ms=100, jitter_ms=40)


def test_a_player_walks_sprints_and_jumps_at_its_own_speeds():
    sim, _ = start()
    ann, player = play(sim, (20, 20))
    ann.set_input(x=1, y=1)
    sim.run(seconds=0.5)
    assert (speed(player), player.transform.heading) == (
        pytest.approx(4),
        pytest.approx(math.pi / 4),
    )
    ann.set_input(sprint=True)
    sim.run(seconds=0.5)
    assert speed(player) == pytest.approx(7)
    ann.set_input(jump=True)
    ann.set_input(jump=False)
    heights = track(sim, player, 1.2)[:, 2]
    assert (heights.max(), heights[-1]) == (pytest.approx(4.5**2 / (2 * 9.81), abs=0.15), 0)


def test_it_steps_up_a_kerb_jumps_onto_a_ledge_and_slides_along_a_wall():
    sim, _ = start(top=lambda x, y: np.select([x > 30, x > 26, x > 22], [5, 1.5, 0.5]))
    ann, player = play(sim, (20, 20))
    ann.set_input(x=1)
    sim.run(seconds=2)
    assert place(player) == pytest.approx((25.7, 20, 0.5))
    ann.set_input(jump=True)
    ann.set_input(jump=False)
    sim.run(seconds=2)
    assert place(player) == pytest.approx((29.7, 20, 1.5))
    ann.set_input(y=1)
    path = track(sim, player, 2)[20:]
    assert (path[:, 0], np.diff(path[:, 1])) == (
        pytest.approx(29.7),
        pytest.approx(4 / math.sqrt(2) / 20),
    )


def test_it_climbs_a_slope_but_not_a_steep_one_even_by_jumping_and_slides_off_that():
    sim, world = start(
        height=lambda x, y: np.clip(x - 22, 0, 4) * 0.9 + np.clip(x - 28, 0, 9) * 1.3
    )
    ann, player = play(sim, (20, 20))
    slider = world.spawn(Person, at=(30, 40))
    ann.set_input(x=1, y=0.2)
    assert track(sim, player, 4)[:, 0].max() == pytest.approx(28, abs=0.25)
    assert (player.transform.z, player.transform.y > 22.5) == (pytest.approx(3.6, abs=0.05), True)
    ann.set_input(jump=True)
    assert track(sim, player, 4)[:, 0].max() < 29.2
    assert slider.transform.x < 28
    ann.set_input(x=-1, jump=False, sprint=True)
    sim.run(seconds=1)
    for _ in range(20):
        sim.step()
        assert player.body.is_grounded


def test_it_swims_across_deep_water_and_walks_out():
    sim, _ = start(sea_level_m=4, height=lambda x, y: np.minimum(abs(x - 30) * 0.6, 5))
    ann, player = play(sim, (20, 20))
    ann.set_input(x=1)
    sim.run(seconds=3.5)
    assert (player.character.stance, speed(player)) == ("swimming", pytest.approx(2))
    assert player.transform.z == pytest.approx(4 - 0.7 * 1.8)
    sim.run(seconds=5)
    assert (player.character.stance, player.transform.z) == ("upright", 5)


def test_it_enters_a_cave_and_meets_its_roof_and_walls():
    def tunnel(value):
        return lambda x, y: np.where((x > 24) & (x < 40) & (abs(y - 20) < 2), value, 0)

    land = {"cave_floor": tunnel(2), "cave_roof": tunnel(4.25)}
    sim, _ = start(height=lambda x, y: 2 + np.clip(x - 25, 0, 5) * 3, **land)
    ann, player = play(sim, (20, 20))
    ann.set_input(x=1)
    sim.run(seconds=3)
    ann.set_input(y=1, jump=True)
    assert track(sim, player, 4)[:, 2].max() == pytest.approx(4.25 - 1.8)
    assert place(player)[:2] == pytest.approx((39.7, 21.7))


def test_a_player_pushes_a_crate_but_not_a_car_and_is_not_hurt_by_running_into_it():
    sim, world = start()
    ann, player = play(sim, (20, 20))
    crate, car = (
        world.spawn(Crate, at=(22, 20.1)),
        world.spawn(Car, at=(30, 20), body={"width_m": 4}),
    )
    ann.set_input(x=1, sprint=True)
    path = track(sim, player, 2)
    assert crate.transform.x > 22.5
    assert np.hypot(path[:, 0] - 29.8, path[:, 1] - 20).min() == pytest.approx(2.3, abs=0.01)
    assert (place(car), world.resource(Heard).hurts) == ((30, 20, 0), [])


def test_prediction_is_never_corrected_by_land_walls_trees_or_a_parked_car():
    sim, world = start(
        Props(),
        height=lambda x, y: 5 + np.sin(x / 3) + np.cos(y / 4),
        sea_level_m=5,
        walls=[
            (10, 10, 30, 11),
            (10, 29, 30, 30),
            (10, 10, 11, 30),
            (29, 10, 30, 30),
            (60, 40, 61, 128),
        ],
        props=[("tree", x, y) for x in range(12, 29, 3) for y in range(12, 29, 3)],
    )
    world.spawn(Car, at=(22, 22), body={"mode": "kinematic", "height_m": 9})
    ann, player = play(sim, (19, 19), predict=True, link=SLOW)
    bob, car = play(sim, (50, 80), Car, predict=True, link=SLOW)
    sim.run(seconds=1)
    rng, met, before = np.random.default_rng(3), set(), (ann.corrections, bob.corrections)
    for _ in range(12):
        x, y = rng.uniform(-1, 1, 2)
        ann.set_input(x=x, y=y, sprint=True, jump=bool(rng.random() < 0.3))
        bob.set_input(x=x / 4, y=0.7)
        for _ in range(12):
            sim.step()
            contacts = Physics.of(world).contacts
            met.update(contacts.first[contacts.normal_z == 0].tolist())
    assert met == {player.id, car.id}
    assert (ann.corrections, bob.corrections) == before == (0, 0)


def test_the_body_of_a_player_who_falls_silent_still_falls():
    sim, _ = start()
    ann, player = play(sim, (20, 20, 2))
    ann.link.cut()
    sim.run(seconds=0.5)
    assert player.transform.z > 1.9
    sim.run(seconds=2)
    assert player.transform.z == 0


def test_a_task_moves_a_character_at_its_own_pace_over_land_and_not_through_walls():
    sim, world = start(height=lambda x, y: x / 8, walls=[(24, 30, 25, 50)])
    free, blocked = world.spawn_many(Person, at=[(20, 20), (20, 40)])
    errands = [it.tasks.start(ow.GoTo((26, it.transform.y), speed_m_s=3)) for it in (free, blocked)]
    sim.run(seconds=2.05)
    assert (place(free), errands[0].status) == (pytest.approx((26, 20, 3.25)), "done")
    assert (blocked.transform.x, errands[1].status) == (pytest.approx(23.7), "running")
    blocked.transform.x = 40
    sim.step()
    assert blocked.transform.x == pytest.approx(39.85)


def test_walkers_pass_one_another_a_tree_a_car_and_a_player_without_overlapping():
    sim, world = start(Props(), props=[("tree", 24, 30)])
    _, player = play(sim, (24, 50))
    world.spawn(Car, at=(24, 40), transform={"heading": math.pi / 2})
    starts = [(20, 20), (28, 20), (20, 30), (20, 40), (20, 50)]
    walkers = world.spawn_many(Person, at=starts)
    errands = [
        it.tasks.start(ow.GoTo((48 - x, y))) for it, (x, y) in zip(walkers, starts, strict=True)
    ]
    for _ in range(180):
        sim.step()
        assert math.dist(place(walkers[0]), place(walkers[1])) > 0.59
    assert [errand.status for errand in errands] == ["done"] * 5
    assert place(player) == (24, 50, 0)


def test_a_crowd_that_starts_at_one_point_comes_apart_unhurt():
    sim, world = start()
    crowd = world.spawn_many(Person, 30, at=(60, 60))
    sim.run(seconds=3)
    assert len(world.pairs(crowd, crowd, within_m=0.55)) == 0
    assert (crowd.character.stance == "upright").all()


def test_one_that_nobody_sees_is_only_kept_on_the_ground():
    sim, world = start(Population(), height=lambda x, y: x / 8)
    one, other = world.spawn_many(Person, at=[(20, 20), (30, 20)])
    sim.run(seconds=1)
    one.tasks.start(ow.GoTo((30, 20), speed_m_s=5))
    sim.run(seconds=7)
    assert place(one) == place(other) == pytest.approx((30, 20, 3.75))
    play(sim, (40, 20))
    sim.run(seconds=2)
    assert math.dist(place(one), place(other)) > 0.55
