"""Rays and sweeps."""

import numpy as np
import pytest
from kits.physics.playground import Car, Person, Player, make_game, play, start

import overworld as ow
from overworld.kits.physics import Physics


def test_a_ray_reports_the_first_thing_that_it_meets():
    sim, world = start(height=2, walls=[(50, 0, 51, 40)])
    shooter, near, far, _ = world.spawn_many(Person, at=[(10, 20), (20, 20), (30, 20), (60, 20)])
    sim.step()
    physics, line = Physics.of(world), ((10, 20, 3.5), (70, 20, 3.5))
    hit = physics.ray(*line, ignore=shooter)
    assert (hit.entity, hit.point, hit.height_m) == (near, pytest.approx((19.7, 20, 3.5)), 1.5)
    near.body.mode = "off"
    assert physics.ray(*line, ignore=shooter).entity == far
    hit = physics.ray(*line, ignore=[shooter, far])
    assert (hit.entity, hit.distance_m) == (None, pytest.approx(40))
    physics.knock_down(far)
    sim.step()
    assert physics.ray((25, 20, 3.5), (40, 20, 3.5)) is None
    assert physics.ray((30.7, 20, 5), (30.7, 20, 0)).entity == far


def test_a_sweep_meets_what_a_ray_just_misses():
    _, world = start(walls=[(50, 0, 51, 40)])
    physics, person = Physics.of(world), world.spawn(Person, at=(20, 60))
    for y, entity in ((60.7, person), (40.3, None)):
        assert physics.ray((10, y, 1), (70, y, 1)) is None
        assert physics.ray((10, y, 1), (70, y, 1), radius_m=0.5).entity == entity
    assert physics.ray((10, 20, 1), (70, 20, 1), radius_m=0.5).point[0] == pytest.approx(49.5)


@pytest.mark.parametrize("radius_m", [0, 0.4])
def test_rays_agree_with_points_tried_along_them(radius_m):
    _, world = start()
    rng = np.random.default_rng(4)
    at, heading = rng.uniform((30, 30, 1), (45, 45, 3), (8, 3)), rng.uniform(-3, 3, 8)
    cars = world.spawn_many(Car, at=at, transform={"heading": heading})
    starts, ends = rng.uniform((25, 25, 0.5), (50, 50, 5), (2, 100, 3))
    hits = Physics.of(world).rays(starts, ends, radius_m=radius_m)
    shares = np.linspace(0, 1, 1500)[:, None, None]
    for n, (first, last) in enumerate(zip(starts, ends, strict=True)):
        x, y, z = (first + (last - first) * shares - at).T
        cos, sin = np.cos(heading)[:, None], np.sin(heading)[:, None]
        aside_m = np.hypot(np.maximum(abs(x * cos + y * sin) - 1.3, 0), y * cos - x * sin)
        cars_in, steps = np.nonzero((aside_m < 0.9 + radius_m) & (abs(z - 0.7) < 0.7 + radius_m))
        assert hits.is_hit[n] == bool(len(steps))
        if len(steps):
            assert hits.ids[n] in cars.ids[cars_in[steps == steps.min()]]
            assert hits.points[n] == pytest.approx(
                first + (last - first) * steps.min() / 1499, abs=0.03
            )
    assert 20 < hits.is_hit.sum() < 80


def test_in_a_rewind_a_ray_meets_a_body_where_the_player_saw_it():
    game, shots = make_game(), []

    @game.system(ow.Phase.POST_PHYSICS, predicted=True)
    def shoot(world, dt_s):
        players = world.owned(Player)
        for player in players[players.input.jump]:
            line = (x, 10, 1), (x, 30, 1)
            with world.rewind(player.controller):
                shots.append(Physics.of(world).ray(*line))
            shots.append(Physics.of(world).ray(*line))

    sim = ow.Simulation(game)
    ann, _ = play(sim, (10, 5), link=ow.Link(latency_ms=100))
    runner = sim.world.spawn(Person, at=(20, 20))
    runner.tasks.start(ow.GoTo((100, 20), speed_m_s=7))
    sim.run(seconds=1)
    x = ann.drawn(ann.world.get(runner.id)).x
    ann.set_input(jump=True)
    ann.set_input(jump=False)
    sim.run(seconds=0.5)
    assert (shots[0].entity, shots[1:]) == (runner, [None])


def test_bad_rays_are_refused():
    physics = Physics.of(start()[1])
    with pytest.raises(ValueError, match=r"points \(x, y, z\)"):
        physics.ray((0, 0), (1, 1))
    with pytest.raises(ValueError, match="finite ends"):
        physics.ray((0, 0, 0), (np.nan, 1, 1))
    with pytest.raises(ValueError, match="radius_m must be"):
        physics.ray((0, 0, 0), (1, 1, 1), radius_m=9)
    assert len(physics.rays(np.zeros((0, 3)), np.zeros((0, 3))).ids) == 0
