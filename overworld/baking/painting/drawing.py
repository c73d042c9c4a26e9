"""The built part of a tile's map: paving, roads, markings and roofs."""

import math

from PIL import Image, ImageColor, ImageDraw

from gameplay.terrain.layers import TILE_M
from overworld.baking.features import SHADOW_M, Box, Hollow, Patch, Position, Strip, Structure
from overworld.baking.painting.canvas import Canvas
from overworld.baking.painting.colouring import colour_land
from overworld.baking.painting.earth import Earth
from overworld.baking.painting.surfaces import SURFACES
from overworld.baking.planning.fields import generator
from overworld.baking.planning.furniture import sides

WILD_PX, BUILT_PX = 128, 384
_FINER = 2  # what is built is drawn this much larger and then shrunk, which smooths its edges
_SUN = 3 * math.pi / 4
_KERB, _VERGE, _SHADOW = "#8f8e8a", "#a39d88", (18, 24, 44, 72)
_BAY_LINE, _JOINT = (255, 255, 255, 190), (60, 45, 30, 45)

_Ink = str | tuple[int, ...]


class _Pen:
    def __init__(self, canvas: Canvas, picture: Image.Image) -> None:
        self._draw = ImageDraw.Draw(picture, "RGBA")
        self._left, self._top = canvas.left, canvas.bottom + TILE_M
        self._scale = picture.width / TILE_M

    def _pixel(self, at: Position) -> tuple[int, int]:
        return round((at[0] - self._left) * self._scale), round((self._top - at[1]) * self._scale)

    def shape(self, corners: list[Position], ink: _Ink) -> None:
        self._draw.polygon([self._pixel(corner) for corner in corners], ink)

    def box(self, box: Box, ink: _Ink) -> None:
        self.shape(box.corners(), ink)

    def hairline(self, start: Position, end: Position, ink: _Ink) -> None:
        self._draw.line((self._pixel(start), self._pixel(end)), ink)

    def oval(self, box: Box, ink: _Ink) -> None:
        turns = (math.tau * n / 32 for n in range(32))
        ahead_m, left_m = box.length_m / 2, box.width_m / 2
        self.shape([box.at(ahead_m * math.cos(t), left_m * math.sin(t)) for t in turns], ink)

    def strip(self, strip: Strip, half_m: float, ink: _Ink) -> None:
        (x0, y0, _), (x1, y1, _) = strip.start, strip.end
        length_m, heading = math.hypot(x1 - x0, y1 - y0), math.atan2(y1 - y0, x1 - x0)
        self.box(Box((x0 + x1) / 2, (y0 + y1) / 2, length_m, 2 * half_m, heading), ink)
        for x, y in () if strip.is_square else ((x0, y0), (x1, y1)):
            corners = self._pixel((x - half_m, y + half_m)), self._pixel((x + half_m, y - half_m))
            self._draw.ellipse(corners, ink)


def draw_map(canvas: Canvas, earth: Earth) -> Image.Image:
    recipe = canvas.recipe
    patches = [it for it in recipe.all(Patch) if SURFACES[it.surface].colour]
    roads = [it for it in recipe.all(Strip) if it.surface == "road"]
    mouths = [it for it in recipe.all(Hollow) if it.is_mouth]
    structures = sorted(recipe.all(Structure), key=lambda structure: structure.height_m)
    if not (patches or roads or mouths or structures):
        return colour_land(canvas, earth, WILD_PX)
    picture = colour_land(canvas, earth, BUILT_PX)
    picture = picture.resize((BUILT_PX * _FINER,) * 2, Image.Resampling.NEAREST)
    pen = _Pen(canvas, picture)
    for mouth in mouths:
        pen.oval(Box(mouth.x, mouth.y, 6, 6), (22, 18, 18, 50))
    for road in roads:
        if not road.pavement_m:
            pen.strip(road, road.half_m + 0.8, _VERGE)
    for patch in patches:
        if not SURFACES[patch.surface].is_over_roads:
            _draw_patch(pen, patch)
    for road in (paved := [road for road in roads if road.pavement_m]):
        pen.strip(road, road.half_m + road.pavement_m, SURFACES["pavement"].colour or "")
    for road in paved:
        pen.strip(road, road.half_m + 0.3, _KERB)
    for road in roads:
        pen.strip(road, road.half_m, SURFACES["road"].colour or "")
    for patch in patches:
        if SURFACES[patch.surface].is_over_roads:
            _draw_patch(pen, patch)
    for structure in structures:
        _draw_shadow(pen, structure)
    for structure in structures:
        _ROOFS[structure.roof](pen, structure)
    return picture.reduce(_FINER)


def _draw_patch(pen: _Pen, patch: Patch) -> None:
    box, ink = patch.box, SURFACES[patch.surface].colour or ""
    if patch.surface == "crossing":
        for n in range(int(box.width_m)):
            pen.box(box.part(0, n + 0.5 - box.width_m / 2, box.length_m, 0.4), ink)
        return
    pen.box(box, ink)
    joints_m = {"deck": 1, "plaza": 2, "cobbles": 4, "yard": 8, "bay": 6}.get(patch.surface)
    for side in sides(box)[: 1 if patch.surface in ("deck", "bay") else 2] if joints_m else ():
        for along_m in range(0, int(side.length_m) + 1, joints_m or 1):
            ends = (side.at(along_m - side.length_m / 2, in_m) for in_m in (0, side.width_m))
            pen.hairline(next(ends), next(ends), _BAY_LINE if patch.surface == "bay" else _JOINT)


def _tinted(colour: str, by: float) -> tuple[int, ...]:
    return tuple(min(round(channel * by), 255) for channel in ImageColor.getrgb(colour))


def _draw_shadow(pen: _Pen, structure: Structure) -> None:
    box, reach_m = structure.box, min(0.5 + 0.2 * structure.height_m, SHADOW_M - 2)
    if structure.roof in ("round", "fountain"):
        pen.oval(box._replace(x=box.x + reach_m / 2, y=box.y - reach_m / 2), _SHADOW)
        return
    # The outline of the box as it slides to the south-east.
    corners = box.corners()
    first = min(range(4), key=lambda n: corners[n][0] + corners[n][1])
    ring = (corners * 2)[first : first + 5]
    slid = [(x + reach_m, y - reach_m) for x, y in ring[:3]]
    pen.shape([ring[0], *slid, *ring[2:4]], _SHADOW)


def _pitched(pen: _Pen, structure: Structure) -> None:
    """Four faces up to a ridge, each as bright as it faces the sun."""
    box = structure.box
    inset_m = min(box.length_m, box.width_m) / 2
    pen.box(box, _tinted(structure.colour, 0.55))
    for side in sides(box.grown(-0.2)):
        half_m = side.length_m / 2
        ridge_m = max(half_m - inset_m + 0.2, 0)
        face = [(-half_m, 0), (half_m, 0), (ridge_m, inset_m - 0.2), (-ridge_m, inset_m - 0.2)]
        light = math.cos(side.heading - math.pi / 2 - _SUN + 0.35)
        pen.shape([side.at(*at) for at in face], _tinted(structure.colour, 0.97 + 0.2 * light))


def _flat(pen: _Pen, structure: Structure) -> None:
    box, colour = structure.box, structure.colour
    pen.box(box, _tinted(colour, 0.6))
    pen.box(box.grown(-0.2), _tinted(colour, 1.16))
    pen.box(box.grown(-0.8), _tinted(colour, 0.94))
    if min(box.length_m, box.width_m) > 9:
        machines = generator(0, "roof", box.x, box.y).random((int(box.length_m / 8), 4))
        if structure.height_m > 30:
            upper = Structure(box.grown(-min(box[2:4]) / 5), 4, "flat", colour)
            _draw_shadow(pen, upper)
            pen.box(upper.box, _tinted(colour, 1.08))
        for ahead, left, long, wide in machines.tolist():
            at = (ahead - 0.5) * (box.length_m - 8), (left - 0.5) * (box.width_m - 8)
            machine = Structure(box.part(*at, 1.5 + 3 * long, 1.5 + 2 * wide), 0, "flat", colour)
            _draw_shadow(pen, machine)
            pen.box(machine.box, _tinted(colour, 1.2))


def _round(pen: _Pen, structure: Structure) -> None:
    radius_m = min(structure.box[2:4]) / 2
    for share, by in (0, 0.6), (0.06, 1), (0.35, 0.78), (0.45, 1.1), (0.85, 0.7):
        pen.oval(structure.box.grown(-share * radius_m), _tinted(structure.colour, by))


def _fountain(pen: _Pen, structure: Structure) -> None:
    for in_m, ink in (0, "#8d8576"), (0.2, structure.colour), (0.7, "#62b9c0"), (2.7, "#e4f3ec"):
        pen.oval(structure.box.grown(-in_m), ink)


_ROOFS = {"pitched": _pitched, "flat": _flat, "round": _round, "fountain": _fountain}
