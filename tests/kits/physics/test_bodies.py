"""Loose bodies, against the formulas of school physics."""

import math

import numpy as np
import pytest
from kits.physics.playground import Car, Crate, Heard, Person, make_game, place, speed, start, track

import overworld as ow
from overworld.kits.physics import Body, Character, Knock, Physics
from overworld.kits.props import Props
from overworld.kits.terrain import Terrain

G = 9.81


def test_a_body_falls_as_gravity_says_lands_and_sleeps():
    sim, world = start(height=5)
    crate = world.spawn(Crate, at=(20, 20, 25))
    sim.run(seconds=1)
    assert (crate.body.vz, crate.transform.z) == (
        pytest.approx(-G),
        pytest.approx(25 - G / 2, abs=0.3),
    )
    sim.run(seconds=3)
    assert (place(crate), crate.body.is_asleep, crate.body.is_grounded) == ((20, 20, 5), True, True)
    crate.transform.z = 6
    sim.step()
    assert not crate.body.is_asleep
    assert crate.transform.z < 6


def test_a_force_acts_for_one_step_and_friction_stops_what_it_began():
    sim, world = start()
    crate, nudged = world.spawn_many(Crate, at=[(20, 20), (20, 30)])
    sim.run(seconds=0.2)
    crate.body.force_x, nudged.body.force_x = 20 * (200 + 0.5 * G), 20 * 0.4 * G
    sim.step()
    assert (crate.body.vx, crate.body.force_x) == (pytest.approx(10), 0)
    sim.run(seconds=3)
    assert crate.transform.x - 20 == pytest.approx(10**2 / (2 * 0.5 * G), abs=0.3)
    assert (nudged.transform.x, speed(crate)) == (20, 0)


def test_a_body_slides_down_a_slope_only_if_that_beats_its_friction():
    sim, world = start(height=lambda x, y: x / 4)
    held, loose = world.spawn_many(Crate, at=[(100, 20), (100, 30)], body={"friction": [0.3, 0.1]})
    sim.run(seconds=2)
    angle = math.atan(1 / 4)
    assert speed(loose) == pytest.approx(
        2 * G * (math.sin(angle) - 0.1 * math.cos(angle)), rel=0.02
    )
    assert (place(held), loose.transform.z) == ((100, 20, 25), pytest.approx(loose.transform.x / 4))
    held.body.friction = 0
    sim.run(seconds=1.5)
    assert held.transform.x < 99.9


def test_a_long_body_climbs_a_hill_and_flies_off_its_crest():
    sim, world = start(height=lambda x, y: np.clip(x - 30, 0, 10) * 0.4)
    path = track(sim, world.spawn(Car, at=(20, 20), body={"vx": 25}), 3)
    assert path[:, 2].max() > 6
    assert path[-1, 0] > 70


def test_what_is_buoyant_floats_at_its_depth_and_the_rest_sinks():
    sim, world = start(sea_level_m=10)
    cork, stone = world.spawn_many(
        Crate, at=[(20, 20, 12), (30, 20, 12)], body={"buoyancy": [4, 0.3]}
    )
    sim.run(seconds=8)
    assert (cork.transform.z, cork.body.wet) == (
        pytest.approx(9.8, abs=0.01),
        pytest.approx(0.25, abs=0.01),
    )
    assert (cork.body.is_asleep, stone.transform.z) == (True, 0)


def test_no_body_passes_through_a_thin_wall_at_any_speed_or_angle():
    ring = [(40, 40, 81, 41), (40, 80, 81, 81), (40, 40, 41, 81), (80, 40, 81, 81)]
    sim, world = start(walls=ring, wall_m=60)
    rng = np.random.default_rng(1)
    crates = world.spawn_many(Crate, at=rng.uniform(45, 75, (40, 2)))
    crates.body.width_m = rng.uniform(0.1, 2, 40)
    cars = world.spawn_many(Car, at=rng.uniform(45, 75, (8, 2)))
    for _ in range(60):
        for bodies in (crates, cars):
            bodies.body.vx, bodies.body.vy = rng.uniform(-105, 105, (2, len(bodies)))
        sim.step()
        for bodies in (crates, cars):
            at = np.array([bodies.transform.x, bodies.transform.y])
            assert (at.min() > 41, at.max() < 80, bodies.transform.z.max()) == (True, True, 0)


@pytest.mark.parametrize("speed_m_s", [3, 40, 150])
def test_two_bodies_meet_at_any_speed_and_keep_their_momentum(speed_m_s):
    sim, world = start()
    light, heavy = world.spawn_many(
        Crate,
        at=[(60, 20), (63, 20)],
        body={"vx": [speed_m_s, -speed_m_s], "mass_kg": [10, 30], "width_m": 0.2, "friction": 0},
    )
    while not len(contacts := Physics.of(world).contacts):
        assert world.tick < 20
        sim.step()
    assert light.transform.x <= heavy.transform.x - 0.19
    assert 10 * light.body.vx + 30 * heavy.body.vx == pytest.approx(-20 * speed_m_s)
    assert heavy.body.vx - light.body.vx == pytest.approx(0.1 * 2 * speed_m_s)
    assert (contacts.first.tolist(), contacts.second.tolist()) == ([light.id], [heavy.id])
    assert (contacts.normal_x[0], contacts.speed_m_s[0]) == (-1, 2 * speed_m_s)
    assert contacts.x[0] == pytest.approx(61.5, abs=0.06)


def test_cars_in_close_file_or_in_the_next_lane_do_not_touch():
    sim, world = start()
    at = [(10, 20), (14.6, 20), (60, 21.9)]
    cars = world.spawn_many(Car, at=at, body={"vx": [40, 40, -40]})
    sim.run(seconds=1)
    assert cars.body.vx.tolist() == [40, 40, -40]


def test_a_hit_on_its_tail_spins_a_car_and_only_the_striker_is_to_blame():
    sim, world = start()
    parked = world.spawn(Car, at=(40, 20), transform={"heading": math.pi / 2})
    striker = world.spawn(Car, at=(30, 18.8), body={"vx": 20})
    sim.run(seconds=0.5)
    assert parked.body.spin > 1
    heard = world.resource(Heard)
    assert set(heard.hurts) == {(parked, striker, "crash"), (striker, None, "crash")}
    assert len(heard.crashes) == 1


def test_a_kinematic_body_pushes_unmoved_and_one_that_is_off_meets_nothing():
    sim, world = start()
    tram = world.spawn(Car, at=(20, 20), body={"mode": "kinematic", "vx": 5})
    crate = world.spawn(Crate, at=(24, 20))
    rider = world.spawn(Person, at=(23, 20, 0.5), body={"mode": "off"})
    for _ in range(40):
        tram.transform.x += 0.25
        sim.step()
    assert (place(tram), tram.body.vx, place(rider)) == ((30, 20, 0), 5, (23, 20, 0.5))
    assert crate.transform.x >= 32.59


def test_a_crate_between_a_car_and_a_wall_stops_the_car():
    sim, world = start(walls=[(40, 0, 41, 40)])
    crate, car = world.spawn(Crate, at=(39, 20)), world.spawn(Car, at=(30, 20), body={"vx": 15})
    sim.run(seconds=2)
    assert crate.transform.x <= 39.601
    assert car.transform.x <= crate.transform.x - 2.59


def test_a_tree_stops_a_car_and_a_ray_and_a_bush_does_not():
    sim, world = start(Props(), props=[("bush", 30, 20), ("tree", 40, 20)])
    hit = Physics.of(world).ray((5, 20, 0.5), (100, 20, 0.5))
    assert (hit.entity, hit.point[0]) == (None, pytest.approx(39.65))
    car = world.spawn(Car, at=(20, 20), body={"vx": 60, "bounce": 0})
    sim.run(seconds=1)
    assert car.transform.x == pytest.approx(40 - 0.35 - 2.2)
    assert world.resource(Heard).hurts == [(car, None, "crash")]


def test_a_body_waits_for_its_tile_and_does_not_enter_one_that_is_missing():
    sim, world = start(size_m=256, height=3, preload_mb=0)
    Terrain.of(world).keep(20, 20, now=True)
    over = world.spawn(Crate, at=(200, 20, 10))
    car = world.spawn(Car, at=(120, 20), body={"vx": 3, "bounce": 0})
    sim.run(seconds=3)
    assert (place(over), place(car)) == ((200, 20, 10), pytest.approx((125.8, 20, 3)))


def test_the_guard_clamps_and_counts_what_would_blow_up():
    sim, world = start()
    crates = world.spawn_many(Crate, at=[(20, 20), (20, 30), (20, 40), (20, 50)])
    crates.body.force_x = [1e11, 0, 0, 100]
    crates.body.force_y[1], crates.body.vx[2] = np.nan, np.inf
    sim.step()
    assert crates.body.vx.tolist() == pytest.approx([50, 0, 150, 0], abs=0.3)
    assert np.isfinite(crates.transform.y).all()
    assert Physics.of(world).clamped == 3


def busy_world(sim):
    rng = np.random.default_rng(2)
    for person in sim.world.spawn_many(Person, at=rng.uniform(50, 70, (12, 2))):
        person.tasks.start(ow.Wander())
    sim.world.spawn_many(Car, at=[(40, 55), (40, 60), (40, 65)], body={"vx": 14})


def test_a_run_goes_on_from_a_save_as_if_it_had_not_stopped(tmp_path):
    straight, saved = (ow.Simulation(make_game(), save=tmp_path / name) for name in "ab")
    for sim in (straight, saved):
        busy_world(sim)
        sim.run(seconds=1.5)
    assert (saved.world.all(Person).character.stance == "down").any()
    saved.stop()
    saved = ow.Simulation(make_game(), save=tmp_path / "b")
    ends = []
    for sim in (straight, saved):
        sim.run(seconds=5)
        ends.append({it.id: (place(it), it.health.points) for it in sim.world.all(Person)})
        sim.stop()
    assert ends[0] == ends[1]


def test_mistakes_are_named():
    class Ghost(ow.Entity):
        transform = ow.Transform()
        character = Character()

    class Idea(ow.Entity):
        body = Body()

    for kind, lacks in ((Ghost, "needs a Body"), (Idea, "needs a Transform")):
        game = ow.Game("bad", entities=[kind])
        game.use(Physics())
        with pytest.raises(ow.DeclarationError, match=lacks):
            ow.Simulation(game)
    with pytest.raises(ow.DeclarationError, match="Did you mean 'tumble'"):
        Knock("tumbel")
    with pytest.raises(ow.DeclarationError, match="fall_m_s"):
        Physics(fall_m_s=-1)
    with pytest.raises(ow.DeclarationError, match=r"add game.use\(Physics"):
        Physics.of(ow.Simulation(ow.Game("bare")).world)
