"""A tile's heights, and what covers them."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from gameplay.terrain.layers import GROUNDS, TOP_STEP_M
from overworld.baking.features import SHOULDER_M, Hollow, Patch, Strip, Structure, bounds_of
from overworld.baking.painting.canvas import SIDE, Canvas, middles
from overworld.baking.painting.surfaces import SURFACES
from overworld.baking.planning.fields import ease
from overworld.baking.source import TOP_M
from replication.jit import Array

_LEVEL_M = 2  # of a road's shoulder
GROUND = {name: index for index, name in enumerate(GROUNDS)}


@dataclass
class Earth:
    """Each grid has the canvas's border, and all but `corners` have a value for each cell."""

    corners: Array
    height: Array
    water: Array
    shore: Array
    temperature: Array
    humidity: Array
    forest: Array
    covers: dict[str, Array]  # each ground lies where its score is above 0, over those before it

    def __post_init__(self) -> None:
        self.ground, self.top = np.zeros((2, SIDE, SIDE), np.uint8)
        # Nothing grows wild on what people have made.
        self.is_made, self.is_lawn, self.is_crossing = np.zeros((3, SIDE, SIDE), bool)


def shape_earth(canvas: Canvas) -> Earth:
    corners = _heights(canvas)
    fields = {name: canvas.field(name) for name in ("shore", "temperature", "humidity", "forest")}
    earth = Earth(corners, middles(corners), canvas.water_m(), **fields, covers={})
    earth.covers = _covers(canvas, earth)
    for name, score in earth.covers.items():
        earth.ground[score > 0] = GROUND[name]
    _pave(canvas, earth)
    for structure in canvas.recipe.all(Structure):
        index, mask = canvas.under(structure.box, is_round=structure.roof in ("round", "fountain"))
        top = earth.top[index]
        top[mask] = np.maximum(top[mask], round(structure.height_m / TOP_STEP_M))
        earth.ground[index][mask], earth.is_made[index][mask] = GROUND["floor"], True
    return earth


def _from_line(strip: Strip, x: Array, y: Array) -> tuple[Array, Array]:
    """The distance to a strip's centre line, and how far along that is, as a share."""
    (x0, y0, _), (x1, y1, _) = strip.start, strip.end
    x, y, run_x, run_y = x - x0, y - y0, x1 - x0, y1 - y0
    squared = max(run_x**2 + run_y**2, 1e-9)
    share = x * (run_x / squared) + y * (run_y / squared)
    within = share.clip(0, 1)
    return np.sqrt((x - within * run_x) ** 2 + (y - within * run_y) ** 2), share


def _heights(canvas: Canvas) -> Array:
    corners = canvas.field("height", at_corners=True)
    if strips := canvas.recipe.all(Strip):
        sums, weights, grip = np.zeros((3, *corners.shape))
        for strip in strips:
            index, x, y = canvas.window(strip.bounds(), at_corners=True)
            away_m, share = _from_line(strip, x, y)
            reach_m = strip.half_m + strip.pavement_m + SHOULDER_M
            hold = np.maximum(reach_m - away_m, 0) / (SHOULDER_M - _LEVEL_M)
            weight = np.square(np.square(hold / (away_m + 2)))
            rise_m = strip.end[2] - strip.start[2]
            sums[index] += weight * (strip.start[2] + share.clip(0, 1) * rise_m)
            weights[index] += weight
            np.maximum(grip[index], hold, out=grip[index])
        corners += (sums / np.maximum(weights, 1e-300) - corners) * ease(grip)
    for patch in canvas.recipe.all(Patch):
        if patch.level_m is not None:
            index, mask = canvas.under(patch.box.grown(0.75), at_corners=True)
            corners[index][mask] = np.maximum(corners[index][mask], patch.level_m)
    mouths = [hollow for hollow in canvas.recipe.all(Hollow) if hollow.is_mouth]
    if mouths:
        # The ramp is cut into the land for as far as its roof would stick out.
        index, x, y = canvas.window(bounds_of([it[1:3] for it in mouths], 5), at_corners=True)
        nearest, beyond_m = nearest_hollow(mouths, x, y)
        is_cut = (beyond_m < 0) & (corners[index] < nearest["roof_m"] + 0.5)
        corners[index][is_cut] = nearest["floor_m"][is_cut]
    return corners.clip(0, TOP_M)


def nearest_hollow(hollows: list[Hollow], x: Array, y: Array) -> tuple[dict[str, Array], Any]:
    """The floor and roof of the nearest disc, and how far outside all of them each point is."""
    _, xs, ys, radii_m, floors_m, roofs_m, _ = np.array(hollows).T
    away_m = np.sqrt((x[..., None] - xs) ** 2 + (y[..., None] - ys) ** 2)
    nearest = away_m.argmin(axis=-1)
    return {"floor_m": floors_m[nearest], "roof_m": roofs_m[nearest]}, (away_m - radii_m).min(-1)


def slopes(corners: Array) -> tuple[Array, Array]:
    east, north = np.diff(corners, axis=1), np.diff(corners, axis=0)
    return (east[1:] + east[:-1]) / 2, (north[:, 1:] + north[:, :-1]) / 2


def _covers(canvas: Canvas, earth: Earth) -> dict[str, Array]:
    """A score changes by about 1 across the width of an edge."""
    east, north = slopes(earth.corners)
    slope, above_m = np.sqrt(east**2 + north**2), earth.height - earth.water
    mottle = canvas.texture(7)
    ragged = 0.7 * mottle + 0.3 * canvas.texture(1.5)
    is_lake = earth.shore > 60
    beach = np.minimum(2.2 * (1.25 - above_m), (45 - earth.shore) / 6) + 0.3 * ragged
    desert = np.minimum(3.6 - earth.humidity, earth.temperature - 9) * 1.2 + 0.6 * ragged
    aloft_m = earth.height - canvas.recipe.sea_level_m
    # Tundra at low heights is only partly under snow.
    snow = 1.1 * (0.1 - earth.temperature) + 0.55 * ragged - 5 * np.maximum(slope - 0.6, 0)
    return {
        "leaves": 4 * (earth.forest - 0.72) + 0.9 * ragged,
        "dirt": np.maximum(0.9 * (ragged - 1.5), np.where(is_lake, 3 * (0.3 - above_m), -9)),
        "sand": np.maximum(beach, desert),
        "rock": 9 * (slope - 0.56) + np.maximum(aloft_m - 50, 0) / 26 + 0.5 * ragged,
        "snow": np.minimum(snow, 9 * above_m),
        "ice": np.minimum(np.minimum(snow, 3 * (0.8 - above_m)), 9 * above_m),
    }


def _pave(canvas: Canvas, earth: Earth) -> None:
    def lay(index: tuple[slice, slice], mask: Array, surface: str) -> None:
        earth.ground[index][mask] = GROUND[SURFACES[surface].ground or ""]
        earth.is_made[index] |= mask
        if surface in ("lawn", "crossing"):
            (earth.is_lawn if surface == "lawn" else earth.is_crossing)[index] |= mask
        elif surface == "trail":
            earth.covers["dirt"][index][mask] = 1

    patches = [it for it in canvas.recipe.all(Patch) if SURFACES[it.surface].ground]
    for patch in patches:
        if not SURFACES[patch.surface].is_over_roads:
            lay(*canvas.under(patch.box), patch.surface)
    middles_laid = []
    for strip in canvas.recipe.all(Strip):
        reach_m = strip.half_m + strip.pavement_m
        index, x, y = canvas.window(bounds_of((strip.start[:2], strip.end[:2]), reach_m + 3))
        if x.size and y.size:
            away_m, share = _from_line(strip, x, y)
            earth.is_made[index] |= away_m < reach_m + 3
            if strip.is_square:
                away_m[abs(share - 0.5) > 0.5001] = np.inf
            if strip.pavement_m:
                earth.ground[index][away_m < reach_m] = GROUND["pavement"]
            middles_laid.append((index, away_m < strip.half_m, strip.surface))
    for laid in middles_laid:
        lay(*laid)
    for patch in patches:
        if SURFACES[patch.surface].is_over_roads:
            lay(*canvas.under(patch.box), patch.surface)
