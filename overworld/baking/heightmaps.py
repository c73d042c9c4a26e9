"""A user's own heights, from a PNG or a `.npy` file."""

from pathlib import Path

import numpy as np

from gameplay.datafiles import DataError
from overworld.baking.source import TOP_M, Land
from replication.jit import Array

MAX_SIDE = 8193


def read_heightmap(path: Path, land: Land) -> Array:
    """Metres, with row 0 at y = 0. Raises DataError."""
    readers = {".png": _from_picture, ".npy": _from_array}
    if path.suffix.lower() not in readers:
        raise DataError(path, None, "a heightmap's name ends in .png or .npy")
    return np.ascontiguousarray(readers[path.suffix.lower()](path, land), np.float32)


def _check_shape(path: Path, shape: tuple[int, ...]) -> None:
    if len(shape) != 2 or min(shape) < 2 or max(shape) > MAX_SIDE:
        cause = f"a heightmap has two sides of 2 to {MAX_SIDE:,} samples, and this one is {shape}"
        raise DataError(path, None, cause)


def _from_picture(path: Path, land: Land) -> Array:
    from PIL import PngImagePlugin

    try:
        with PngImagePlugin.PngImageFile(path) as picture:
            _check_shape(path, picture.size)
            if picture.mode.startswith("I"):
                shares = np.asarray(picture, np.float32) / 65535
            else:
                colours = np.asarray(picture.convert("RGBA"))[..., :3]
                if (colours.max(axis=2) - colours.min(axis=2)).max() > 2:
                    raise DataError(path, None, "it is in colour; save a heightmap in greys")
                shares = colours[..., 1].astype(np.float32) / 255
    except DataError:
        raise
    except (OSError, SyntaxError, ValueError) as error:
        raise DataError(path, None, f"it cannot be read as a PNG: {error}") from None
    return land.black_m + shares[::-1] * (land.white_m - land.black_m)


def _from_array(path: Path, land: Land) -> Array:
    try:
        heights = np.lib.format.open_memmap(path, "r")  # type: ignore[no-untyped-call,unused-ignore]
    except (OSError, ValueError, EOFError) as error:
        raise DataError(path, None, f"it cannot be read as a .npy array: {error}") from None
    _check_shape(path, heights.shape)
    if heights.dtype.kind not in "iuf":
        raise DataError(path, None, f"it holds {heights.dtype}, and heights are numbers")
    if (is_wrong := ~((heights >= 0) & (heights <= TOP_M))).any():
        row, column = np.unravel_index(is_wrong.argmax(), heights.shape)
        found = f"row {row}, column {column} is {heights[row, column]}"
        raise DataError(path, None, f"{found}; heights are metres from 0 to {TOP_M}")
    return np.array(heights, np.float32)
