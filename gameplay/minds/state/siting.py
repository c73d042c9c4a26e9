"""Places for a game that gives none: those of its land, or else a hamlet in its middle."""

import math

import numpy as np

from gameplay.engine import api as ow
from gameplay.minds.authoring.models import SettingFile
from gameplay.minds.authoring.vocabulary import HOME
from gameplay.minds.state.places import Place
from gameplay.terrain.atlas import Atlas
from gameplay.terrain.layers import LAYERS, TILE_M

_HOMES = 48
_DOORS_WITHIN_M = 200  # of a named place


def hamlet(setting: SettingFile, size_m: tuple[float, float]) -> list[Place]:
    reach_m = min(50, 0.45 * min(size_m))

    def on_ring(share: float, radius_m: float) -> tuple[float, float]:
        x, y = radius_m * math.cos(math.tau * share), radius_m * math.sin(math.tau * share)
        return size_m[0] / 2 + x, size_m[1] / 2 + y

    kinds = [kind for kind in setting.places if kind != HOME]
    shared = [
        Place(f"the {kind}", kind, on_ring(n / len(kinds), reach_m / 2))
        for n, kind in enumerate(kinds)
    ]
    return shared + [Place(f"house {n + 1}", HOME, on_ring(n / 16, reach_m), 2) for n in range(16)]


def on_land(setting: SettingFile, atlas: Atlas) -> list[Place]:
    """Each kind is at the land's named places that it is `found_at`, and homes are at doors."""
    places, sites = [], {}
    for kind, rule in setting.places.items():
        for name in rule.found_at:
            if kind != HOME and (at := atlas.manifest.places.get(name)) is not None:
                site = name.replace("_", " ")
                title = f"the {site}" if kind == name else f"the {kind} by the {site}"
                places.append(Place(title, kind, at))
                sites[name] = at
    doors = _doors(atlas, list(sites.values()))
    if not doors:
        raise ow.DeclarationError(
            f"the land has no door within {_DOORS_WITHIN_M} m of a place that the setting's kinds "
            "are found_at, so nobody has a home; give Minds its places="
        )
    # Homes go where most errands are near.
    doors.sort(key=lambda door: sum(math.dist(door[:2], place.at) ** 0.5 for place in places))
    near = doors[: 3 * _HOMES]
    for number, (x, y, district) in enumerate(near[:: max(len(near) // _HOMES, 1)][:_HOMES]):
        places.append(Place(f"house {number + 1}", HOME, (x, y), 0.5, district))
    return places


def _doors(atlas: Atlas, sites: list[tuple[float, float]]) -> list[tuple[float, float, str]]:
    manifest, step_m = atlas.manifest, LAYERS["district"].step_m
    if "door" not in manifest.point_kinds:
        return []
    doors = []
    for column, row in np.ndindex(atlas.columns, atlas.rows):
        middle = (column + 0.5) * TILE_M, (row + 0.5) * TILE_M
        if any(math.dist(middle, site) <= _DOORS_WITHIN_M for site in sites):
            tile = atlas.tile((column, row))
            points = tile["points"][tile["points"]["kind"] == manifest.point_kinds.index("door")]
            for x, y in points[["x", "y"]].tolist():
                district = tile["district"][int(y % TILE_M // step_m), int(x % TILE_M // step_m)]
                doors.append((x, y, manifest.districts[district]))
    return doors
