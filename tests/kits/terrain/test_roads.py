import numpy as np
import pytest

from overworld.kits.terrain import Road, RoadGraph, TerrainError, sketch

CROSS = [Road([(0, 100), (200, 100)]), Road([(100, 0), (100, 200)])]


def test_a_route_keeps_right_and_turns_where_roads_cross():
    route = sketch(256, roads=CROSS).roads.route((30, 97), (104, 170))
    assert route[[0, -1], :2] == pytest.approx(np.array([(30, 98.25), (101.75, 170)]), abs=1)
    steps_m = np.hypot(*np.diff(route[:, :2].T))
    assert steps_m.max() <= 2.01
    assert steps_m.sum() == pytest.approx(140, abs=3)


def test_a_road_that_ends_on_another_joins_it_and_one_that_passes_over_does_not():
    side, bridge = Road([(50, 20), (50, 97)]), Road([(150, 20, 8), (150, 180, 8)])
    graph = RoadGraph.from_roads([*CROSS, side, bridge])
    assert [round(x / 10) for x, _ in graph.cut_off()] == [15]
    assert len(graph.route((50, 40), (100, 180))) > 0
    assert len(graph.route((150, 40), (100, 180))) == 0


def test_a_one_way_road_is_driven_one_way():
    graph = RoadGraph.from_roads([Road([(0, 0), (100, 0)], one_way=True)])
    assert (len(graph.route((20, 0), (80, 0))) > 0, len(graph.route((80, 0), (20, 0)))) == (True, 0)


def test_crossing_roads_are_never_let_go_together():
    graph = RoadGraph.from_roads(CROSS)
    lanes, _, _ = graph.nearest([80, 102], [98, 80])
    lights = np.array([graph.light(lanes, time_s) for time_s in np.arange(0, 30, 0.25)])
    assert (lights.max(1) == 2).all()
    assert (lights == 0).sum(0).tolist() == [44, 44]


def test_damaged_bytes_and_bad_roads_are_refused():
    graph = RoadGraph.from_roads(CROSS)
    data = graph.to_bytes()
    assert RoadGraph.from_bytes(data).to_bytes() == data
    graph._links.lists[0] = 1 << 20
    for bad in (data[:100], b"roads", graph.to_bytes()):
        with pytest.raises(TerrainError, match="the roads cannot be read"):
            RoadGraph.from_bytes(bad)
    with pytest.raises(ValueError, match="two different points"):
        Road([(1, 1), (1, 1)])
    with pytest.raises(ValueError, match=r"each lane 2\.5 m"):
        Road([(0, 0), (9, 9)], lanes=2)
