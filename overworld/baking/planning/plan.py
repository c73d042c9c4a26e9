"""The order in which a land is planned."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from gameplay.terrain.roads import Road, RoadGraph
from overworld.baking.features import POINT_KINDS, PROP_KINDS, Fault, Feature, Position, Zone
from overworld.baking.planning.caves import dig_cave
from overworld.baking.planning.clearance import settle
from overworld.baking.planning.climate import set_climate
from overworld.baking.planning.draft import Draft, Way
from overworld.baking.planning.fields import Fields
from overworld.baking.planning.grading import Carriageways, grade_roads, junction_discs, mark_roads
from overworld.baking.planning.relief import shape_land
from overworld.baking.planning.routing import find_way, spaced
from overworld.baking.planning.sites import build_airfield, build_pier
from overworld.baking.planning.streets import lay_out_town
from overworld.baking.source import Source
from replication.jit import Array


@dataclass(frozen=True)
class Plan:
    source: Source
    fields: Fields
    features: list[Feature]
    roads: RoadGraph
    districts: list[str]
    kinds: dict[str, list[str]]  # of props and of points
    places: dict[str, Position]
    faults: list[Fault]


def make_plan(
    source: Source, heightmap: Array | None, join: Callable[[list[Road]], RoadGraph]
) -> Plan:
    fields = shape_land(source, heightmap)
    set_climate(fields, source)
    names = ["wild", *(it.district for it in source.towns), *(it.name for it in source.districts)]
    draft = Draft(source, fields, list(dict.fromkeys(names)))
    draft.zones += [Zone(it.corners, draft.districts.index(it.name)) for it in source.districts]
    if (highest_m := float(fields.height.max())) <= source.sea_level_m:
        message = f"the land reaches {highest_m:.0f} m, and sea_level_m is {source.sea_level_m:g}"
        middle = (source.size_m[0] / 2, source.size_m[1] / 2)
        draft.fault("no dry land", middle, f"all of it is under water: {message}")
    for town in source.towns:
        lay_out_town(draft, town)
    for it in source.landmarks:
        if it.name not in draft.places:
            message = f"the landmark {it.name!r} is not on a free block of a town"
            draft.fault("landmark", (it.x, it.y), message)
    for airfield in source.airfields:
        build_airfield(draft, airfield)
    for pier in source.piers:
        build_pier(draft, pier)
    aprons = [strip for n, cave in enumerate(source.caves) for strip in dig_cave(draft, n, cave)]
    for road in sorted(source.roads, key=lambda road: road.winding):
        line = find_way(draft, road.points) if road.winding else spaced(np.array(road.points), 16)
        draft.ways.append(Way(np.pad(line, ((0, 0), (0, 1))), road, road.name))
    strips = grade_roads(draft)
    graph = join([way.paving.along(way.points) for way in draft.ways])
    for at in graph.cut_off():
        way = draft.ways[graph._links.table["road"][graph.nearest(*at)[0]]]
        which = f"the road {way.name!r}" if way.name else "a road"
        draft.fault("cut-off road", at, f"{which} cannot be driven to and from the other roads")
    strips += (discs := junction_discs(draft, graph))
    carriageways = Carriageways(draft.ways, discs)
    mark_roads(draft, carriageways)
    structures, things = settle(draft, carriageways)
    draft.places |= {it.name: (it.x, it.y) for it in source.places}
    return Plan(
        source,
        fields,
        [*draft.zones, *aprons, *strips, *draft.patches, *structures, *things, *draft.hollows],
        graph,
        draft.districts,
        {
            "props": list(dict.fromkeys([*PROP_KINDS, *(it.kind for it in source.props)])),
            "points": list(dict.fromkeys([*POINT_KINDS, *(it.kind for it in source.points)])),
        },
        {name: (round(x, 2), round(y, 2)) for name, (x, y) in draft.places.items()},
        draft.faults,
    )
