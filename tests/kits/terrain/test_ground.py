import numpy as np
import pytest

import overworld as ow
from overworld.kits.terrain import Terrain, sketch


def ground_of(**parts):
    game = ow.Game("land", size_m=256)
    game.use(Terrain(sketch(256, **parts)))
    return Terrain.of(ow.Simulation(game).world)


def test_heights_are_smooth_across_the_edge_of_a_tile():
    ground = ground_of(height=lambda x, y: x / 4 + y / 8)
    x, y = np.linspace(120, 136, 50), np.linspace(135, 121, 50)
    assert ground.height(x, y) == pytest.approx(x / 4 + y / 8)


def test_walls_water_and_cliffs_cannot_be_walked():
    ground = ground_of(
        height=lambda x, y: np.where(x < 20, 2, np.where(x < 200, 5, 50)),
        sea_level_m=4,
        walls=[(100, 0, 101, 50)],
    )
    costs = ground.read("walk", [10, 50, 100.5, 199.5, 210], 20)
    assert (costs > 0).tolist() == [False, True, False, False, True]
    assert ground.floor([99.5, 100.5], 20, 6).tolist() == [5, 9]


def test_a_ray_meets_the_first_solid_thing_as_a_fine_march_does():
    rng = np.random.default_rng(1)
    walls = [(x, y, x + 1, y + 9) for x, y in rng.integers(100, 150, (30, 2))]
    ground = ground_of(height=lambda x, y: 5 + np.sin(x / 9) * 2, walls=walls)
    starts, ends = rng.uniform((100, 100, 7), (160, 160, 12), (2, 100, 3))
    shares = np.linspace(0, 1, 20_001)
    found = ground.ray(starts, ends)
    for start, end, share in zip(starts, ends, found, strict=True):
        x, y, z = (start + shares[:, None] * (end - start)).T
        assert share == pytest.approx([*shares[ground.floor(x, y, z) > z], 1][0], abs=1e-3)
    assert 10 < (found < 1).sum() < 90


def test_a_cave_is_open_air_under_the_land():
    ground = ground_of(height=30, cave_floor=10, cave_roof=lambda x, y: np.where(x < 50, 14, 0))
    assert ground.floor([40, 40, 60], 9, [12, 31, 12]).tolist() == [10, 30, 30]
    assert ground.ray((40, 9, 12), (60, 9, 12)) == pytest.approx(0.5)


def test_a_steep_ray_stops_at_each_roof_and_floor_of_two_levels_of_caves():
    def levels(*heights):
        return lambda x, y: np.array(heights)[:, None, None] + 0 * x

    ground = ground_of(height=30, cave_floor=levels(20, 10), cave_roof=levels(24, 14))
    for start, end, stop in [(40, 22, 30), (22, 40, 24), (22, 12, 20), (12, 22, 14), (11, 13, 13)]:
        share = ground.ray((40.2, 9.5, start), (40.6, 9.5, end))
        assert start + share * (end - start) == pytest.approx(stop, abs=0.01)
    assert ground.floor(40, 9, [12, 22, 31]).tolist() == [10, 20, 30]


def test_a_game_without_the_kit_has_level_grass_everywhere():
    ground = Terrain.of(ow.Simulation(ow.Game("bare", size_m=9000)).world)
    assert (ground.height(8000, 7), ground.is_ready(8000, 7)) == (0, True)
    assert ground.read("walk", 8000, 7) > 0


def test_places_districts_surfaces_and_water_are_given_by_name():
    ground = ground_of(
        height=lambda x, y: x / 10,
        sea_level_m=4,
        places={"pier": (30, 40)},
        districts=["wild", "docks"],
        district=lambda x, y: np.where(x < 100, "docks", "wild"),
        ground="sand",
    )
    assert ground.district(*ground.place("pier")) == "docks"
    assert ground.district([30, 200], 40).tolist() == ["docks", "wild"]
    assert ground.surface(1, 1) == "sand"
    assert ground.water_depth([30, 200], 40).tolist() == [1, 0]
    with pytest.raises(LookupError, match="pier"):
        ground.place("peir")
