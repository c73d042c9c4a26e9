"""A town's grid of streets, and the blocks between them."""

import itertools
import math
from collections.abc import Iterator

import numpy as np
from scipy import ndimage

from overworld.baking.features import Box, Zone, is_inside
from overworld.baking.planning.blocks import PAVEMENT_M, STYLES, furnish_kerbs
from overworld.baking.planning.draft import Draft, Way
from overworld.baking.planning.fields import generator
from overworld.baking.planning.furniture import sides
from overworld.baking.planning.landmarks import LANDMARKS
from overworld.baking.source import Paving, Town
from replication.jit import Array

_STREET = Paving(width_m=8, lanes=1, speed_m_s=11, pavement_m=PAVEMENT_M)
_AVENUE = Paving(width_m=16, lanes=2, speed_m_s=16, pavement_m=PAVEMENT_M)
_AVENUE_EVERY = 4
_DRY_M = 1.0
_STEEPEST = 0.14

_Span = tuple[int, int]  # the lines on either side of a block


def lay_out_town(draft: Draft, town: Town) -> None:
    rng = generator(draft.source.seed, "town", town.x, town.y)
    xs = _lines(rng, town.x, town.size_m[0], town.block_m * 1.1)
    ys = _lines(rng, town.y, town.size_m[1], town.block_m * 0.9)
    is_built = _built_cells(draft, rng, town, xs, ys)
    if not is_built.any():
        block = f"{xs[1] - xs[0]} by {ys[1] - ys[0]} m"
        cause = f"a town has no block (about {block}) that lies wholly on dry, level land"
        draft.fault("town", (town.x, town.y), cause)
        return
    blocks = _blocks(draft, rng, town, (xs, ys), is_built)
    owners = np.zeros((len(ys) + 1, len(xs) + 1), int)  # with a border of open land
    for number, (columns, rows) in enumerate(blocks, 1):
        owners[rows[0] + 1 : rows[1] + 1, columns[0] + 1 : columns[1] + 1] = number
    along_x = owners[:-1, 1:-1] != owners[1:, 1:-1]  # by y's line, then by column
    along_y = (owners[1:-1, :-1] != owners[1:-1, 1:]).T
    for line, first, last in _runs(along_x):
        points = [(x, ys[line], 0) for x in xs[first : last + 1]]
        draft.ways.append(Way(np.array(points, float), _paving(line), is_street=True))
    for line, first, last in _runs(along_y):
        points = [(xs[line], y, 0) for y in ys[first : last + 1]]
        draft.ways.append(Way(np.array(points, float), _paving(line), is_street=True))
    east_west, north_south = np.pad(along_x, ((0, 0), (1, 1))), np.pad(along_y, ((0, 0), (1, 1)))
    for (column, x), (row, y) in itertools.product(enumerate(xs), enumerate(ys)):
        (west, east), (south, north) = east_west[row, column:][:2], north_south[column, row:][:2]
        _cross(draft, x, y, (_paving(column), _paving(row)), [east, north, west, south])
    for columns, rows in blocks:
        left, right = (xs[it] + _paving(it).width_m * (0.5 - n) for n, it in enumerate(columns))
        bottom, top = (ys[it] + _paving(it).width_m * (0.5 - n) for n, it in enumerate(rows))
        kerb = Box((left + right) / 2, (bottom + top) / 2, right - left, top - bottom)
        _fill_block(draft, town, kerb)


def _paving(line: int) -> Paving:
    return _AVENUE if line % _AVENUE_EVERY == 2 else _STREET


def _lines(rng: np.random.Generator, middle: float, span_m: float, block_m: float) -> list[int]:
    gaps = rng.uniform(0.86, 1.14, max(int(span_m // block_m), 1))
    edges = np.concatenate([[0], np.cumsum(gaps)]) / gaps.sum()
    return [round(middle + (edge - 0.5) * span_m) for edge in edges.tolist()]


def _built_cells(
    draft: Draft, rng: np.random.Generator, town: Town, xs: list[int], ys: list[int]
) -> Array:
    """The largest joined set of cells that are dry, not steep, and within a ragged outline."""
    fields, (width_m, depth_m) = draft.fields, draft.source.size_m
    is_fit = np.zeros((len(ys) - 1, len(xs) - 1), bool)
    for row, column in np.ndindex(is_fit.shape):
        (left, right), (bottom, top) = xs[column : column + 2], ys[row : row + 2]
        cell = Box((left + right) / 2, (bottom + top) / 2, right - left + 24, top - bottom + 24)
        x, y = np.array(
            [side.at(side.length_m * n / 8, 0) for side in sides(cell) for n in range(-4, 4)]
        ).T
        out = ((cell.x - town.x) / town.size_m[0]) ** 4 + ((cell.y - town.y) / town.size_m[1]) ** 4
        is_dry = fields.above_water_m(x, y) > _DRY_M
        if _district(draft, town, cell.x, cell.y)[1] == "park":  # which may have a pond
            is_dry |= fields.at(fields.shore, x, y) > 50
        is_fit[row, column] = (
            16 * out < rng.uniform(0.6, 1.1)
            and min(x.min(), y.min(), width_m - x.max(), depth_m - y.max()) > 0
            and is_dry.all()
            and np.ptp(fields.at(fields.height, x, y)) < _STEEPEST * (right - left + top - bottom)
        )
    parts, count = ndimage.label(is_fit)
    return parts == np.bincount(parts[is_fit]).argmax() if count else is_fit


def _blocks(
    draft: Draft,
    rng: np.random.Generator,
    town: Town,
    lines: tuple[list[int], ...],
    is_built: Array,
) -> list[tuple[_Span, _Span]]:
    """Parks and some pairs of cells have no street between them, unless that is an avenue."""
    xs, ys = lines
    free = {}
    for row, column in np.argwhere(is_built).tolist():
        (left, right), (bottom, top) = xs[column : column + 2], ys[row : row + 2]
        is_own = any(
            left <= it.x <= right and bottom <= it.y <= top for it in draft.source.landmarks
        )
        district = _district(draft, town, (left + right) / 2, (bottom + top) / 2)
        free[column, row] = ("", "") if is_own else district
    blocks, luck = [], rng.random(is_built.shape)
    for column, row in list(free):
        if (column, row) not in free:
            continue
        district = free[column, row]
        is_long = district[1] in ("houses", "sheds") and luck[row, column] < 0.3
        wide, deep = (4, 4) if district[1] == "park" else (1 + is_long, 1)
        right, top = column + 1, row + 1
        while (
            right < column + wide
            and _paving(right) is _STREET
            and free.get((right, row)) == district
        ):
            right += 1
        while top < row + deep and _paving(top) is _STREET:
            if any(free.get((n, top)) != district for n in range(column, right)):
                break
            top += 1
        for cell in itertools.product(range(column, right), range(row, top)):
            del free[cell]
        blocks.append(((column, right), (row, top)))
    return blocks


def _district(draft: Draft, town: Town, x: float, y: float) -> tuple[str, str]:
    """Its name and its style."""
    found = (it for it in reversed(draft.source.districts) if is_inside(it.corners, x, y))
    return next(((it.name, it.style) for it in found), (town.district, "houses"))


def _runs(has_street: Array) -> Iterator[tuple[int, int, int]]:
    for line, cells in enumerate(has_street):
        edges = np.flatnonzero(np.diff(cells, prepend=False, append=False))
        for first, last in edges.reshape(-1, 2).tolist():
            yield line, first, last


def _cross(draft: Draft, x: int, y: int, pavings: tuple[Paving, Paving], arms: list[bool]) -> None:
    """The arms run anticlockwise from the east, and the first paving is that of north and south."""
    if arms[:2] == arms[2:] and sum(arms) < 4:  # no street, or one that runs straight on
        return
    draft.junctions.append((x, y))
    square = Box(x, y, pavings[0].width_m, pavings[1].width_m)
    draft.patch(square.grown(PAVEMENT_M), "pavement")
    draft.patch(square, "tarmac")
    for n in np.flatnonzero(arms).tolist() if sum(arms) > 2 else ():
        across_m, own_m = pavings[n % 2].width_m, pavings[1 - n % 2].width_m
        arm = Box(x, y, 0, 0, n * math.pi / 2)
        draft.patch(arm.part(across_m / 2 + 1.6, 0, 2.8, own_m), "crossing")


def _fill_block(draft: Draft, town: Town, kerb: Box) -> None:
    district, style = _district(draft, town, kerb.x, kerb.y)
    cell = kerb.grown(_AVENUE.width_m / 2)
    draft.blocks.append(kerb)
    outline = tuple(cell.grown(PAVEMENT_M).corners())
    draft.zones.append(Zone(outline, draft.districts.index(district)))
    rng = generator(draft.source.seed, "block", kerb.x, kerb.y)
    furnish_kerbs(draft, rng, kerb, is_busy=style != "houses")
    plot = kerb.grown(-PAVEMENT_M)
    for landmark in draft.source.landmarks:
        if landmark.name not in draft.places and cell.outside_m(landmark.x, landmark.y) <= 0:
            draft.places[landmark.name] = LANDMARKS[landmark.style](draft, plot, landmark)
            return
    STYLES[style](draft, rng, plot)
