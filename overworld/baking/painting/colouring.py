"""The natural part of a tile's map: land under a low sun, and water by its depth."""

import numpy as np
from PIL import Image, ImageColor

from gameplay.terrain.layers import TILE_M
from overworld.baking.painting.canvas import BORDER, Canvas
from overworld.baking.painting.earth import Earth, slopes
from replication.jit import Array


def _rgb(colour: str) -> Array:
    return np.array(ImageColor.getrgb(colour), np.float32)[:, None, None]


_DRY, _LUSH, _TUNDRA, _WOOD, _LAWN = map(
    _rgb, ("#b9b56e", "#66a04c", "#93a184", "#44763f", "#86b562")
)
_COVERS = {
    "leaves": _rgb("#4d7040"), "dirt": _rgb("#86854f"), "sand": _rgb("#e3d2a0"),
    "rock": _rgb("#8f8b84"), "snow": _rgb("#e9eff5"), "ice": _rgb("#cde4ee"),
}  # fmt: skip
_DEPTH_STEP_M = 1 / 16
_WATERS = {
    0: "#e4f3ec",
    0.3: "#93d3cb",
    1.2: "#62b9c0",
    5: "#3d94b4",
    14: "#2a6f9f",
    36: "#1c4b7c",
}
_BY_DEPTH = np.array(
    [
        np.interp(np.arange(0, max(_WATERS), _DEPTH_STEP_M), list(_WATERS), channel)
        for channel in zip(*map(ImageColor.getrgb, _WATERS.values()), strict=True)
    ],
    np.float32,
)


def _mix(colours: Array, towards: Array, share: Array) -> None:
    if share.max() > 0:
        colours += (towards - colours) * share.clip(0, 1)


def colour_land(canvas: Canvas, earth: Earth, side_px: int) -> Image.Image:
    """Its first row is at the tile's high y."""
    mottle, grain = canvas.texture(7), canvas.texture(1.5)
    colours = np.empty((3, *mottle.shape), np.float32)
    colours[:] = _DRY
    _mix(colours, _LUSH, (earth.humidity - 3.5) / 7 + 0.04 * mottle)
    _mix(colours, _TUNDRA, (5 - earth.temperature) / 4)
    _mix(colours, _WOOD, 0.7 * earth.forest)
    for name, score in earth.covers.items():
        _mix(colours, _COVERS[name], score + 0.5)
    _mix(colours, _LAWN + 2 * mottle, earth.is_lawn.astype(np.float32))

    east, north = slopes(earth.corners)
    facing = (1.25 * (east - north) / np.sqrt(1 + east**2 + north**2)).clip(-1, 1)  # the north-west
    colours *= 1 + 0.012 * grain + 0.012 * canvas.texture(0.5)
    colours *= 1 + np.minimum(facing, 0) * np.array([0.56, 0.5, 0.36], np.float32)[:, None, None]
    _mix(colours, _rgb("#fffbe8"), 0.33 * facing)

    depth_m = earth.water - earth.height
    if depth_m.max() > 0:
        ripple = 1 + 0.05 * mottle + 0.02 * grain
        steps = (depth_m * ripple / _DEPTH_STEP_M).clip(0, _BY_DEPTH.shape[1] - 1).astype(np.intp)
        _mix(colours, _BY_DEPTH[:, steps], depth_m * 9)
    bands = [Image.fromarray(band) for band in colours.clip(0, 255).astype(np.uint8)[:, ::-1]]
    within = BORDER, BORDER, BORDER + TILE_M, BORDER + TILE_M
    return Image.merge("RGB", bands).resize((side_px,) * 2, Image.Resampling.BILINEAR, within)
