"""Small arrangements of props and points."""

import math

import numpy as np

from overworld.baking.features import Box, Position
from overworld.baking.planning.draft import Draft


def ring(at: Position, radius_m: float, count: int, turn: float = 0) -> list[Box]:
    """Spots around a point, each of which faces it."""
    angles = (turn + math.tau * n / count for n in range(count))
    return [Box(*Box(*at, 0, 0, angle).at(-radius_m, 0), 0, 0, angle) for angle in angles]


def bench(draft: Draft, at: Position, facing: float) -> None:
    draft.prop("bench", at, facing)
    draft.point("sit", Box(*at, 0, 0, facing).at(0.7, 0), facing)


def gathering(draft: Draft, kind: str, at: Position, count: int) -> None:
    """A cluster of points that face one another. Cards are played on a barrel."""
    for spot in ring(at, 1.3, count):
        draft.point(kind, spot[:2], spot.heading, f"{kind} at {at[0]:.0f}, {at[1]:.0f}")
    if kind == "cards":
        draft.prop("barrel", at)


def cargo(draft: Draft, rng: np.random.Generator, area: Box) -> None:
    kind = "crate" if rng.random() < 0.6 else "barrel"
    for ahead_m in np.arange(1, area.length_m, 1.6).tolist():
        for left_m in np.arange(1, area.width_m, 1.6).tolist():
            if rng.random() < 0.6:
                at = area.at(ahead_m - area.length_m / 2, left_m - area.width_m / 2)
                draft.prop(kind, at, area.heading)


def plant(draft: Draft, rng: np.random.Generator, area: Box, count: int) -> None:
    for ahead, left, which, turn in rng.uniform(-0.5, 0.5, (count, 4)).tolist():
        at = area.at(ahead * area.length_m, left * area.width_m)
        draft.prop("tree" if which < 0.15 else "bush", at, turn * math.tau)


def sides(box: Box) -> list[Box]:
    """Each edge, heading so that the box lies to its left. Its width is the box's depth there."""
    spans = (box.length_m, box.width_m), (box.width_m, box.length_m)
    found = []
    for n in range(4):
        turned = Box(box.x, box.y, *spans[n % 2], box.heading + n * math.pi / 2)
        found.append(turned.part(0, -turned.width_m / 2, turned.length_m, turned.width_m))
    return found
