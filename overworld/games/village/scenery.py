"""What the viewer draws of the places. Residents know nothing of these entities."""

import math
from typing import Any

import overworld as ow
from overworld.games.village.plan import GREENS, MIDDLE, PLACES, SIZE_M
from overworld.kits.minds import Minds, Place

_COLORS = {
    "home": "#7a5545",
    "tavern": "#6b4a2b",
    "workshop": "#56617a",
    "market": "#a5683c",
    "square": "#3c6b47",
    "fairground": "#57497a",
    "field": "#7d7335",
    "woods": "#142a1e",
    "street": "#77808f",
    "furnace": "#ff5a2a",
}
_LAMPLIT, _LANE = "#c28d35", "#57513f"
_BUILT = ("home", "tavern", "workshop", "market", "field")
_TREES_IN_A_WOOD = 14


class Sign(ow.Node):
    name = ow.Text(max_chars=48)
    color = ow.Text(max_chars=16)
    length_m = ow.Float(0, SIZE_M, step=0.1)
    width_m = ow.Float(0, SIZE_M, step=0.1)


def _look(shape: str) -> ow.Look:
    size_m = ("sign.length_m", "sign.width_m")
    return ow.Look(shape=shape, size_m=size_m, label="sign.name", color_from="sign.color")


class Building(ow.Entity, look=_look("square"), visibility=ow.Visibility(always=True)):
    transform = ow.Transform()
    sign = Sign()


class Clearing(ow.Entity, look=_look("circle"), visibility=ow.Visibility(always=True)):
    transform = ow.Transform()
    sign = Sign()


class Scenery(ow.Kit):
    def install(self, game: ow.Game) -> None:
        game.declare(entities=[Building, Clearing])
        game.on_start(build)
        game.system(ow.Phase.LATE, every_s=2)(paint_signs)


def _put(
    world: ow.World,
    kind: type[Building | Clearing],
    at: tuple[float, float],
    size_m: tuple[float, float],
    color: str,
    name: str = "",
) -> Any:
    sign = {"name": name, "color": color, "length_m": size_m[0], "width_m": size_m[1]}
    return world.spawn(kind, at=at, sign=sign)


def _facing(at: tuple[float, float], to: tuple[float, float]) -> float:
    return math.atan2(to[1] - at[1], to[0] - at[0])


def build(world: ow.World) -> None:
    _put(world, Building, (SIZE_M / 2, SIZE_M / 2), (SIZE_M, SIZE_M), "#1c3328")
    _put(world, Clearing, MIDDLE, (9, 9), _LANE)
    for green in GREENS.values():
        heading, length_m = _facing(MIDDLE, green), math.dist(green, MIDDLE) - 10
        at = (
            MIDDLE[0] + length_m / 2 * math.cos(heading),
            MIDDLE[1] + length_m / 2 * math.sin(heading),
        )
        _put(world, Building, at, (length_m, 4), _LANE).transform.heading = heading
    for place in PLACES:
        kind = Building if place.kind in _BUILT else Clearing
        name = "" if place.kind in ("home", "street") else place.name
        across_m = (1.75 if kind is Building else 2) * place.radius_m
        made = _put(world, kind, place.at, (across_m, across_m), _COLORS[place.kind], name)
        if kind is Building and place.district in GREENS:
            made.transform.heading = _facing(place.at, GREENS[place.district])
        if place.kind == "woods":
            _plant(world, place)


def _plant(world: ow.World, wood: Place) -> None:
    for n in range(_TREES_IN_A_WOOD):  # along a sunflower's spiral, which looks even
        far_m = 0.9 * wood.radius_m * math.sqrt((n + 0.5) / _TREES_IN_A_WOOD)
        at = wood.at[0] + far_m * math.cos(2.4 * n), wood.at[1] + far_m * math.sin(2.4 * n)
        _put(world, Clearing, at, (3.5 + n % 3,) * 2, "#2f6b41")


def paint_signs(world: ow.World, dt_s: float) -> None:
    society = Minds.of(world)
    for place in PLACES if world.sessions or world.spectators else ():
        if place.kind in ("market", "tavern") and (it := world.nearest(Building, to=place.at)):
            stocks = society.stocks(place.name)
            if place.kind == "market":
                it.sign.name = f"{place.name} · {int(stocks['loaves'])} loaves"
            else:
                it.sign.color = _LAMPLIT if stocks["lamps"] else _COLORS["tavern"]
