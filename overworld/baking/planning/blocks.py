"""What stands on a town's block, in each style of district."""

import itertools
import math
from collections.abc import Callable, Iterator, Sequence
from typing import SupportsFloat

import numpy as np
from numpy.random import Generator

from overworld.baking.features import Box, Structure
from overworld.baking.planning.draft import Draft
from overworld.baking.planning.furniture import bench, cargo, gathering, plant, sides

PAVEMENT_M = 5
_BAY_M = 6  # the length of a parking place
_TILES = ("#b5654a", "#a8553f", "#c47f5a", "#8c5a4a", "#6f7780", "#5d6670", "#9c7a5b")
_AWNINGS = ("#c9785a", "#b8604c", "#d2a060", "#7f9a8c", "#8a7f95", "#b9a48a")
_CONCRETE = ("#aeb4ba", "#98a3ad", "#c4c2b8", "#7f8c99", "#b7ab9c", "#8fa5ad")
_TIN = ("#7d8b94", "#96705a", "#6b7f7a", "#9a9c96", "#5f7287")
_CONTAINERS = ("#b04a3a", "#3f6e9a", "#c9963c", "#4f8563")
_OUT = -math.pi / 2  # from a side's heading to the street


def furnish_kerbs(draft: Draft, rng: Generator, kerb: Box, *, is_busy: bool) -> None:
    """Cars park in bays that are cut from the pavement, so that they block no lane."""
    for side in sides(kerb):
        half_m = side.length_m / 2
        bays = int(rng.integers(2 if is_busy else 0, 4))
        if bays:
            draft.patch(side.part(-half_m + 12 + bays * _BAY_M / 2, 1, bays * _BAY_M, 2), "bay")
        for n in range(bays):
            # With the traffic, which has the kerb on its right.
            at = side.at(-half_m + 12 + (n + 0.5) * _BAY_M, 1.1)
            draft.point("park", at, side.heading + math.pi)
        lamps = max(round((side.length_m - 29) / 32), 1)
        for ahead_m in (9 - half_m, *np.linspace(38 - half_m, half_m + 9, lamps, False).tolist()):
            draft.prop("lamp", side.at(ahead_m, 0.7))
        draft.prop("hydrant" if rng.random() < 0.35 else "bin", side.at(half_m - 8, 0.7))
        if rng.random() < (0.6 if is_busy else 0.15):
            bench(draft, side.at(half_m - 13, 0.8), side.heading - _OUT)


def _lots(rng: Generator, length_m: float, about_m: float) -> Iterator[tuple[float, float]]:
    """The middle and the length of each share of a line."""
    shares = rng.uniform(0.8, 1.2, max(round(length_m / about_m), 1))
    edges = np.round(np.cumsum([0, *shares]) / shares.sum() * length_m) - length_m / 2
    for start, end in itertools.pairwise(edges.tolist()):
        yield (start + end) / 2, end - start


def _build(
    draft: Draft,
    rng: Generator,
    box: Box,
    height_m: SupportsFloat,
    roof: str,
    colours: Sequence[str],
) -> None:
    """Its door is on the right of its heading, where the street is."""
    colour = colours[int(rng.integers(len(colours)))]
    draft.structures.append(Structure(box, float(height_m), roof, colour))
    draft.point("door", box.at(0, -box.width_m / 2 - 1.2), box.heading + _OUT)


def _houses(draft: Draft, rng: Generator, plot: Box) -> None:
    draft.patch(plot, "lawn")
    for side in sides(plot)[::2]:
        for middle_m, lot_m in _lots(rng, side.length_m, 19):
            if rng.random() < 0.07:
                plant(draft, rng, side.part(middle_m, 10, lot_m - 4, 14), 4)
                continue
            back_m, depth_m = int(rng.integers(3, 6)), int(rng.integers(8, 12))
            house = side.part(middle_m, back_m + depth_m / 2, lot_m - 6, depth_m)
            height_m = rng.integers(5, 9)
            _build(draft, rng, house, height_m, "pitched", _TILES)
            if rng.random() < 0.45:
                wing = house.part(house.length_m / 2 - 3, depth_m / 2 + 2, 6, 8)
                colour = draft.structures[-1].colour
                draft.structures.insert(-1, Structure(wing, 4, "pitched", colour))
            draft.patch(side.part(middle_m, back_m / 2, 2, back_m), "path")
            for n in (-1, 1) if rng.random() < 0.4 else ():
                for ahead_m in (2.5, 4.5, 6.5):
                    draft.prop("fence", side.at(middle_m + n * ahead_m, 0.6), side.heading)
    gardens = plot.part(0, 0, plot.length_m - 4, max(plot.width_m - 42, 2))
    plant(draft, rng, gardens, int(gardens.length_m * gardens.width_m / 110))


def _shops(draft: Draft, rng: Generator, plot: Box) -> None:
    """Terraces around a court, which alleys lead into."""
    draft.patch(plot, "cobbles")
    for n, side in enumerate(sides(plot)):
        length_m = side.length_m - (34 if n % 2 else 0)
        for middle_m, lot_m in _lots(rng, length_m, 12) if length_m > 6 else ():
            depth_m = int(rng.integers(10, 14))
            shop = side.part(middle_m, depth_m / 2, lot_m, depth_m)
            roof = "pitched" if rng.random() < 0.7 else "flat"
            _build(draft, rng, shop, rng.integers(6, 13), roof, _AWNINGS)
    court = plot.grown(-18)
    gathering(draft, "cards", court.at(-court.length_m / 3, 0), 4)
    gathering(draft, "smoke", court.at(court.length_m / 3, 0), 3)
    cargo(draft, rng, court.part(0, court.width_m / 3, 7, 4))
    draft.prop("tree", court.at(0, -court.width_m / 4))
    draft.prop("lamp", court.at(0, 0))


def _towers(draft: Draft, rng: Generator, plot: Box) -> None:
    draft.patch(plot, "pavement")
    for side in sides(plot)[::2]:
        for middle_m, lot_m in _lots(rng, side.length_m, 34):
            depth_m = side.width_m // 2 - int(rng.integers(4, 8))
            lot = side.part(middle_m, 2 + depth_m / 2, lot_m - 6, depth_m)
            if rng.random() < 0.14:
                draft.patch(lot, "bed")
                plant(draft, rng, lot.grown(-2), 5)
                gathering(draft, "smoke", side.at(middle_m, 0), 2)
            else:
                _build(draft, rng, lot, rng.integers(14, 60), "flat", _CONCRETE)


def _sheds(draft: Draft, rng: Generator, plot: Box) -> None:
    draft.patch(plot, "yard")
    front, back = sides(plot)[::2][:: 1 if rng.random() < 0.5 else -1]
    for middle_m, lot_m in _lots(rng, front.length_m, 40):
        depth_m = front.width_m // 2 - 4
        shed = front.part(middle_m, 2 + depth_m / 2, lot_m - 6, depth_m)
        _build(draft, rng, shed, rng.integers(7, 12), "pitched", _TIN)
    for middle_m, _ in _lots(rng, back.length_m, 17):
        spot, which = back.part(middle_m, 10, 10, 12), rng.random()
        if which < 0.45:
            for ahead_m in (-3, 0, 3)[: rng.integers(1, 4)]:
                colour = _CONTAINERS[rng.integers(len(_CONTAINERS))]
                draft.structures.append(
                    Structure(spot.part(ahead_m, 0, 3, 12), 2.5, "flat", colour)
                )
        elif which < 0.75:
            cargo(draft, rng, spot.grown(-2))
        else:
            gathering(draft, "cards" if which < 0.9 else "smoke", spot[:2], 4 if which < 0.9 else 3)
    for ahead_m in range(4, int(back.length_m / 2) - 1, 2):
        for n in (-1, 1):
            draft.prop("fence", back.at(n * ahead_m, 0.6), back.heading)


def _park(draft: Draft, rng: Generator, plot: Box) -> None:
    """A walk around a green, which may hold a pond, and a gate on each side."""
    draft.patch(plot, "lawn")
    inset_m = min(plot[2:4]) // 6
    for outer, side in zip(sides(plot), sides(plot.grown(-inset_m)), strict=True):
        draft.patch(side.part(0, 0, side.length_m + 4, 4), "path")
        draft.patch(side.part(0, -inset_m / 2, 4, inset_m), "path")
        for middle_m, _ in _lots(rng, side.length_m, 24):
            bench(draft, side.at(middle_m, 2.6), side.heading - _OUT)
            draft.prop("lamp", side.at(middle_m + 4, 2.6))
        gathering(draft, "cards", side.at(side.length_m / 2 - 7, 7), 4)
        for n in (-1, 1):
            half_m = outer.length_m / 2
            border = outer.part(n * half_m / 2, inset_m / 2 - 1, half_m - 8, inset_m - 5)
            plant(draft, rng, border, int(border.length_m * border.width_m / 60))
    green = plot.grown(-inset_m - 11)
    plant(draft, rng, green, int(green.length_m * green.width_m / 400))


STYLES: dict[str, Callable[[Draft, Generator, Box], None]] = {
    "houses": _houses, "shops": _shops, "towers": _towers, "sheds": _sheds, "park": _park,
}  # fmt: skip
