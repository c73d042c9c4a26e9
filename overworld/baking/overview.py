"""Pictures of the whole land, put together as its tiles go by."""

import io
import zlib

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from gameplay.terrain.atlas import tiles_across
from gameplay.terrain.layers import TILE_M
from gameplay.terrain.tiles import Tile, TileKey
from overworld.baking.features import PROP_KINDS, Fault, Position

_MOST_PX = 2048
_OVERVIEW_PX = 1024
_CANOPY = np.array([0.52, 0.68, 0.52])


def png(picture: Image.Image) -> bytes:
    picture.save(file := io.BytesIO(), "PNG", compress_type=zlib.Z_RLE)
    return file.getvalue()


class Overview:
    def __init__(self, size_m: Position) -> None:
        columns, self._rows = tiles_across(size_m)
        self._tile_px = TILE_M
        while self._tile_px * max(columns, self._rows) > _MOST_PX:
            self._tile_px //= 2
        self._scale = self._tile_px / TILE_M
        self._whole = Image.new("RGB", (columns * self._tile_px, self._rows * self._tile_px))
        width_px, depth_px = (round(side_m * self._scale) for side_m in size_m)
        self._land = 0, self._whole.height - depth_px, width_px, self._whole.height

    def add(self, key: TileKey, tile: Tile, picture: Image.Image) -> None:
        """Trees are not in a tile's map, so they are dotted in here."""
        small = np.array(picture.reduce(picture.width // self._tile_px))
        trees = tile["props"][tile["props"]["kind"] == PROP_KINDS.index("tree")]
        row, column = ((trees[axis] % TILE_M * self._scale).astype(int) for axis in "yx")
        small[-1 - row, column] = small[-1 - row, column] * _CANOPY ** min(2 * self._scale, 1)
        corner = key[0] * self._tile_px, (self._rows - 1 - key[1]) * self._tile_px
        self._whole.paste(Image.fromarray(small), corner)

    def plain(self) -> bytes:
        """It covers the land's size exactly, with north at the top."""
        picture = self._whole.crop(self._land)
        return png(picture.reduce(-(-max(picture.size) // _OVERVIEW_PX)))

    def preview(self, places: dict[str, Position], faults: list[Fault]) -> bytes:
        """With the places named, each fault ringed, and a scale."""
        picture = self._whole.crop(self._land)
        draw, size = ImageDraw.Draw(picture), max(picture.width // 100, 12)
        font = ImageFont.load_default(size)

        def label(x: float, y: float, text: str) -> None:
            draw.text((x, y), text, "white", font, "lm", stroke_width=2, stroke_fill="#1c2530")

        def mark(at: Position, radius: float, fill: str | None, ring: str) -> tuple[float, float]:
            x, y = at[0] * self._scale, picture.height - at[1] * self._scale
            draw.ellipse((x - radius, y - radius, x + radius, y + radius), fill, ring, 2)
            return x, y

        for name, at in list(places.items())[:200]:
            x, y = mark(at, size / 3, "white", "#1c2530")
            label(x + size / 2, y, name.replace("_", " ")[:24])
        for fault in faults:
            mark((fault.x, fault.y), size, None, "#ff2a2a")
        bar_m = 10 ** int(np.log10(picture.width / self._scale / 3))
        end, y = size + bar_m * self._scale, picture.height - size
        draw.rectangle((size, y - 3, end, y + 3), "white", "#1c2530")
        label(end + size / 2, y, f"{bar_m:,} m")
        return png(picture)
