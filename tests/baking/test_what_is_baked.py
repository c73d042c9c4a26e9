import math

import numpy as np
import pytest
from baked_land import LEVEL, cave_cells_reached, colour_at, ground_names, ground_of, things_of
from PIL import Image

from gameplay.terrain.layers import BLOCKED

OWN = "seed = 1\nsize_m = 256\nland = {{ heightmap = '{}'{} }}\n"
Y, X = np.mgrid[0:257:2, 0:257:2]


@pytest.mark.parametrize(("form", "within_m"), [("npy", 0.02), ("16", 0.02), ("8", 0.11)])
def test_a_heightmap_gives_the_heights(bake, form, within_m):
    heights = 70 + Y / 10 + 3 * np.sin(X / 9)
    if form == "npy":
        np.save("h.npy", heights)
    else:
        shares = (heights[::-1] - 60) / 50
        Image.fromarray(np.round(shares * (2 ** int(form) - 1)).astype(f"uint{form}")).save("h.png")
    text = ("h.npy", "") if form == "npy" else ("h.png", ", black_m = 60, white_m = 110")
    ground = ground_of(bake(OWN.format(*text)).atlas)
    inside = np.s_[:-1, :-1]
    assert abs(ground.height(X[inside], Y[inside]) - heights[inside]).max() < within_m


def test_shore_distance_is_to_the_ocean_and_not_to_a_pond(bake):
    np.save("h.npy", np.where(np.hypot(X - 190, Y - 60) < 20, 60, 64 + (X - 100) / 10))
    ground = ground_of(bake(OWN.format("h.npy", "")).atlas)
    assert ground.read("shore", [30, 102, 190], [200, 200, 60]) == pytest.approx(
        [-70, 2, 90], abs=3
    )
    assert ground.read("walk", [30, 190], [200, 60]).tolist() == [BLOCKED, BLOCKED]
    assert ground_names(ground, 103, 200) == {"sand"}


def test_roads_are_graded_through_a_cliff_and_over_water_and_tiles_meet(bake):
    heights = 70 + 10 * (X > 150) + Y / 20 + np.sin(X / 5) - 20 * (abs(X - 50) < 10)
    np.save("h.npy", heights)
    roads = "roads = [{ points = [[15, 100], [240, 150]] }, { points = [[140, 20], [110, 235]] }]"
    done = bake(OWN.format("h.npy", "") + roads)
    ground = ground_of(done.atlas)
    assert done.faults == []
    assert len(done.atlas.roads.route((20, 101), (111, 225)))
    for start, end in ((15, 100), (240, 150)), ((140, 20), (110, 235)):
        x, y = np.linspace(start, end, round(math.dist(start, end) / 2)).T
        z = ground.height(x, y)
        assert abs(np.diff(z)).max() / 2 < 0.15
        assert z.min() > 64.5
        assert ground_names(ground, x, y) == {"road"}
    assert ground.height(220, 30) == pytest.approx(heights[15, 110], abs=0.02)
    own, east, north = (done.atlas.tile(key)["height"] for key in ((0, 0), (1, 0), (0, 1)))
    assert (own[:, -1] == east[:, 0]).all()
    assert (own[-1] == north[0]).all()


def test_a_winding_road_goes_round_a_lake(bake):
    done = bake(
        LEVEL + "lakes = [{ x = 128, y = 128, radius_m = 40 }]\n"
        "roads = [{ points = [[20, 128], [236, 128]], winding = true }]"
    )
    ground, route = ground_of(done.atlas), done.atlas.roads.route((20, 128), (236, 128))
    assert np.hypot(*(route[:, :2] - 128).T).min() > 35
    assert ground.read("water", 128, 128) - ground.height(128, 128) == pytest.approx(6, abs=0.3)
    assert ground.read("water", 128, 128) > 65
    red, _, blue = colour_at(done.atlas, 129, 129)
    assert blue > red + 50


def test_what_the_source_lists_is_where_it_says(bake):
    done = bake(
        LEVEL
        + """
        districts = [{ name = "Farm", outline = [[0, 0], [100, 0], [0, 100]] }]
        props = [
            { kind = "Lamp", x = 126, y = 60 },
            { kind = "well", x = 20, y = 30, heading_deg = 90 },
        ]
        points = [
            { kind = "dice", x = 10, y = 10, cluster = "a" },
            { kind = "dice", x = 12, y = 10, cluster = "a" },
            { kind = "dice", x = 30, y = 10, cluster = "b" },
            { kind = "dice", x = 40, y = 10 },
        ]
        places = [{ name = "yard", x = 5, y = 6 }]
        [[buildings]]
        x = 128
        y = 230
        length_m = 30
        width_m = 6
        height_m = 9
        heading_deg = 45
        color = "#ff0000"
        """
    )
    ground = ground_of(done.atlas)
    assert ground.read("top", [119, 137, 119], [221, 239, 239]).tolist() == [9, 9, 0]
    assert ground.read("walk", 128, 230) == BLOCKED
    assert colour_at(done.atlas, 135, 237)[1:] == (0, 0)
    assert colour_at(done.atlas, 135, 147)[1] > 100
    assert ground.read("light", [126, 133, 150], 60).tolist() == [14, 8, 0]
    assert things_of(ground, "lamps").tolist() == [(126, 60, 15)]
    assert things_of(ground, "props", "well").item()[:3] == pytest.approx((20, 30, math.pi / 2))
    assert things_of(ground, "points", "dice")["cluster"].tolist() == [1, 1, 2, 0]
    assert done.atlas.manifest.districts == ["wild", "farm"]
    assert ground.read("district", [30, 70], [30, 70]).tolist() == [1, 0]
    assert done.atlas.manifest.places == {"yard": (5, 6)}


def test_a_cave_can_be_walked_into_and_lies_under_the_land(bake):
    done = bake(
        LEVEL + "hills = [{ x = 150, y = 128, radius_m = 130, height_m = 40 }]\n"
        "caves = [{ x = 60, y = 128, length_m = 100, name = 'den' }]"
    )
    ground = ground_of(done.atlas)
    x, y = 2 * np.array(list(cave_cells_reached(ground, *ground.manifest.places["den"]))).T + 1
    assert np.hypot(x - 60, y - 128).max() > 60
    assert (ground.height(x, y) > ground.read("cave_roof", x, y)[:, 0]).mean() > 0.8


def test_a_generated_town_gives_way_to_what_is_listed(bake):
    town = LEVEL + "towns = [{ x = 128, y = 128, size_m = 190 }]\n"
    door = things_of(ground_of(bake(town).atlas), "points", "door")[5]
    done = bake(
        town + f"buildings = [{{ x = {door['x']}, y = {door['y']}, length_m = 4, width_m = 4 }}]"
    )
    assert done.faults == []
    assert door not in things_of(ground_of(done.atlas), "points", "door")


def test_a_town_that_is_left_out_says_how_large_its_blocks_are(bake):
    (fault,) = bake(LEVEL + "towns = [{ x = 60, y = 128, size_m = 150 }]").faults
    assert "no block (about 150 by 150 m) that lies wholly on" in fault["message"]


def test_a_heightmap_that_is_all_below_the_sea_is_a_fault(bake):
    Image.new("L", (4, 4), 20).save("dark.png")
    (fault,) = bake('seed = 1\nsize_m = 128\nland.heightmap = "dark.png"').faults
    assert fault["kind"] == "no dry land"
    assert "reaches 20 m, and sea_level_m is 64" in fault["message"]


def test_each_fault_is_reported_where_it_is(bake):
    source = (
        LEVEL
        + """
        roads = [
            { points = [[20, 30], [236, 30]] },
            { name = "spur", points = [[20, 90], [90, 90]] },
        ]
        lakes = [{ x = 200, y = 110, radius_m = 20 }]
        buildings = [
            { x = 60, y = 33, length_m = 8, width_m = 8 },
            { x = 200, y = 110, length_m = 4, width_m = 4 },
            { x = 128, y = 190, length_m = 40, width_m = 2 },
            { x = 128, y = 230, length_m = 40, width_m = 2 },
            { x = 109, y = 210, length_m = 2, width_m = 40 },
            { x = 147, y = 210, length_m = 2, width_m = 40 },
        ]
        points = [
            { kind = "sit", x = 135, y = 210 },
            { kind = "sit", x = 127, y = 150, cluster = "pair" },
            { kind = "sit", x = 129, y = 150, cluster = "pair" },
        ]
        places = [{ name = "vault", x = 60, y = 35 }]
        props = [{ kind = "rock", x = 150, y = 30 }, { kind = "bin", x = 128, y = 190 }]
        piers = [{ x = 20, y = 200, heading_deg = 90 }]
        caves = [{ x = 40, y = 160, length_m = 40 }]
        landmarks = [{ name = "bank", x = 10, y = 10 }]
        """
    )
    done = bake(source)
    assert {fault["kind"]: (round(fault["x"]), round(fault["y"])) for fault in done.faults} == {
        "cut-off road": (55, 88),
        "building on a road": (60, 33),
        "building in water": (200, 110),
        "unreachable point": (135, 210),
        "unreachable place": (60, 35),
        "split cluster": (129, 150),
        "prop on a road": (150, 30),
        "prop in a building": (128, 190),
        "pier": (20, 200),
        "cave": (40, 160),
        "landmark": (10, 10),
    }
    assert (len(done.faults), done.status) == (11, 0)
    strict = bake(source, "--strict", as_json=False)
    assert strict.status == 1
    assert "the road 'spur' cannot be driven to and from the other roads, at (55, 88)" in strict.out


def test_land_need_not_be_whole_tiles_and_cannot_be_walked_off(bake):
    ground = ground_of(bake(LEVEL.replace("256", "[200, 130]")).atlas)
    assert (ground.read("walk", [199, 200, 50], [129, 50, 130]) != BLOCKED).tolist() == [1, 0, 0]
    assert Image.open("out/preview.png").size == (200, 130)
