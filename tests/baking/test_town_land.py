"""The built-in land, from the user's cache."""

import csv
import io
import math

import numpy as np
import pytest
from baked_land import cave_cells_reached, ground_names, ground_of, keys_of, things_of
from commandline import ROOT
from PIL import Image

from gameplay.terrain.layers import BLOCKED, GROUNDS, PAVED
from overworld.baking.reading import locate, read_inputs
from overworld.baking.survey import Survey
from overworld.kits.terrain import baked


@pytest.fixture(scope="module")
def town():
    return ground_of(baked("town")())


def grid(step_m):
    return [axis.ravel() for axis in np.meshgrid(*[np.arange(1, 4096, step_m)] * 2)]


def test_it_has_every_district_place_and_kind_that_its_game_uses(town):
    manifest = town.manifest
    assert (manifest.size_m, manifest.sea_level_m) == ((4096, 4096), 64)
    districts = set(np.take(manifest.districts, town.read("district", *grid(16))))
    assert districts == {"wild", "downtown", "market", "homes", "harbour", "park", "docks"}
    assert set(manifest.places) == {
        "square", "police_station", "hospital", "fire_station", "garage", "pier", "tavern", "bank",
        "lighthouse", "cave", "airfield",
    }  # fmt: skip
    for kind in "tree bush rock bench bin crate barrel hydrant lamp fence".split():  # noqa: SIM905
        assert len(things_of(town, "props", kind)) > 100, kind
    for kind in ("sit", "smoke", "fish", "cards", "park", "door", "start"):
        assert len(things_of(town, "points", kind)) > 10, kind
    assert len(things_of(town, "props")) > 100_000


def test_everything_can_be_walked_or_driven_to(town):
    survey = Survey(town.manifest.point_kinds, town.manifest.places)
    for key in keys_of(town.atlas):
        walk = town._stored_layer("walk")[town._pool.slots[key[::-1]]]
        survey.add(key, town.things[key] | {"walk": walk})
    assert survey.faults() == []
    assert town.atlas.roads.cut_off() == []


def test_its_lanes_are_paved_clear_gentle_and_on_the_land(town):
    roads = town.atlas.roads
    assert roads._links.table["length_m"][: roads.lanes].sum() > 500 * 100
    x, y, z = roads._links.points[:, :3].T.astype(float)
    assert abs(town.height(x, y) - z).max() < 0.5
    assert ground_names(town, x, y) == {"road"}
    assert (town.read("walk", x, y) != BLOCKED).all()
    east, north = (town.height(x + n, y + 1 - n) - town.height(x - n, y - 1 + n) for n in (1, 0))
    assert np.hypot(east, north).max() / 2 < 0.2
    props = things_of(town, "props")
    assert "road" not in ground_names(town, props["x"], props["y"])
    assert not town.read("top", props["x"], props["y"]).any()


def test_cars_park_beside_the_lanes_and_face_the_way_of_the_traffic(town):
    bays, roads = things_of(town, "points", "park"), town.atlas.roads
    lane, along_m, away_m = roads.nearest(bays["x"], bays["y"])
    assert away_m.min() > 2.8
    assert np.cos(roads.pose(lane, along_m)[3] - bays["heading"]).min() > 0.9


def test_crossings_are_the_cheap_way_over_a_road(town):
    x, y = np.add(np.mgrid[-100:100, -100:100].reshape(2, -1).T, town.manifest.places["square"]).T
    costs = town.read("walk", x, y)[town.read("ground", x, y) == GROUNDS.index("road")]
    assert 0.03 < (costs == PAVED).mean() < 0.2


def test_the_wild_is_a_short_walk_from_the_start(town):
    (x, y), start = grid(16), things_of(town, "points", "start")[0]
    is_wild = (town.read("district", x, y) == 0) & (town.read("shore", x, y) > 40)
    assert np.hypot(x - start["x"], y - start["y"])[is_wild].min() < 350
    assert math.dist(town.manifest.places["square"], (start["x"], start["y"])) < 20


def test_a_person_can_walk_into_the_whole_of_every_cave(town):
    for cave in read_inputs(locate("town")).source.caves:
        x, y = np.mgrid[-400:400:2, -400:400:2].reshape(2, -1) + np.array([[cave.x], [cave.y]])
        is_cave = (town.read("cave_roof", x, y)[:, 0] > 0) & (x >= 0)
        reached = cave_cells_reached(town, cave.x, cave.y)
        assert len(reached) > max(0.98 * is_cave.sum(), 300), cave


def test_every_rule_of_the_shipped_species_has_somewhere_to_match(town):
    x, y = grid(6)
    height_m, water_m = town.height(x, y), town.read("water", x, y)
    is_cave = town.read("cave_roof", x, y)[:, 0] > 0
    where = {"surface": height_m >= water_m, "water": water_m > height_m + 1, "cave": is_cave}
    layers = {name: town.read(name, x, y) for name in ("temperature", "humidity", "shore")}
    layers |= {"height": height_m, "surface": town.read("ground", x, y)}
    layers["cave"] = town.read("cave_ground", x, y)[:, 0]
    tests = {"min": np.greater_equal, "max": np.less_equal, "above": np.greater, "below": np.less}
    path = ROOT / "gameplay/wildlife/data/species.csv"
    rows = list(csv.DictReader(path.read_text().splitlines()))
    unmatched = []
    for row in rows:
        fits = where[row["location"]].copy()
        for column, bound in row.items():
            layer, _, test = column.rpartition("_")
            if bound and layer in layers:
                fits &= tests[test](layers[layer], float(bound))
        if row["ground"]:
            wanted = np.isin(GROUNDS, row["ground"].split("|"))
            fits &= wanted[layers[row["location"]]]
        unmatched += [row["rule"]] if fits.sum() < 20 else []
    assert (len(rows), unmatched) == (62, [])
    assert 180 < height_m.max() < 252


def test_the_overview_has_the_sea_at_the_bottom_and_snow_at_the_top(town):
    picture = np.array(Image.open(io.BytesIO(town.atlas.blob(town.manifest.overview))), int)
    assert picture.shape == (1024, 1024, 3)
    assert (picture[-20:, :, 2] > picture[-20:, :, 0] + 50).all()
    assert (picture[:300].min(axis=2) > 210).mean() > 0.05
