"""What a plan is made of. Each is plain numbers and words, so a recipe can be hashed."""

import math
from typing import Any, NamedTuple, TypeAlias

import numpy as np

Bounds: TypeAlias = tuple[float, float, float, float]  # left, bottom, right, top
Position: TypeAlias = tuple[float, float]

SHOULDER_M = 18  # how far beside a road the land is graded
LAMP_LEVEL = 15  # and one less for each metre
SHADOW_M = 14  # the longest that a building casts on the map
PROP_KINDS = (
    "tree", "bush", "rock", "bench", "bin", "crate", "barrel", "hydrant", "lamp", "fence",
)  # fmt: skip
POINT_KINDS = ("sit", "smoke", "fish", "cards", "park", "door", "start")


def around(x: float, y: float, reach_m: float) -> Bounds:
    return x - reach_m, y - reach_m, x + reach_m, y + reach_m


def bounds_of(points: Any, margin_m: float = 0) -> Bounds:
    xs, ys = zip(*points, strict=True)
    return min(xs) - margin_m, min(ys) - margin_m, max(xs) + margin_m, max(ys) + margin_m


def is_inside(outline: tuple[Position, ...], x: Any, y: Any) -> Any:
    inside = np.zeros(np.broadcast(x, y).shape, bool)
    for (x0, y0), (x1, y1) in zip(outline, outline[1:] + outline[:1], strict=True):
        if y0 != y1:
            inside ^= ((y0 > y) != (y1 > y)) & (x < x0 + (y - y0) * (x1 - x0) / (y1 - y0))
    return inside


class Box(NamedTuple):
    """A rectangle around (x, y), whose length lies along its heading."""

    x: float
    y: float
    length_m: float
    width_m: float
    heading: float = 0.0

    def at(self, ahead_m: float, left_m: float) -> Position:
        cos, sin = math.cos(self.heading), math.sin(self.heading)
        return self.x + ahead_m * cos - left_m * sin, self.y + ahead_m * sin + left_m * cos

    def part(self, ahead_m: float, left_m: float, length_m: float, width_m: float) -> "Box":
        return Box(*self.at(ahead_m, left_m), length_m, width_m, self.heading)

    def grown(self, by_m: float) -> "Box":
        return self.part(0, 0, self.length_m + 2 * by_m, self.width_m + 2 * by_m)

    def corners(self) -> list[Position]:
        ahead, left = self.length_m / 2, self.width_m / 2
        return [self.at(a * ahead, b * left) for a, b in ((-1, -1), (1, -1), (1, 1), (-1, 1))]

    def local(self, x: Any, y: Any) -> tuple[Any, Any]:
        cos, sin = math.cos(self.heading), math.sin(self.heading)
        x, y = x - self.x, y - self.y
        return x * cos + y * sin, y * cos - x * sin

    def outside_m(self, x: Any, y: Any) -> Any:
        """How far a point lies beyond the sides; negative within them."""
        ahead, left = self.local(x, y)
        return np.maximum(abs(ahead) - self.length_m / 2, abs(left) - self.width_m / 2)


class Strip(NamedTuple):
    """A straight piece of a road or a trail, to which the land is graded."""

    start: tuple[float, float, float]
    end: tuple[float, float, float]
    half_m: float
    pavement_m: float = 0
    surface: str = "road"
    is_square: bool = False  # at its ends, which are otherwise round

    def bounds(self) -> Bounds:
        return bounds_of((self.start[:2], self.end[:2]), self.half_m + self.pavement_m + SHOULDER_M)


class Patch(NamedTuple):
    box: Box
    surface: str
    level_m: float | None = None  # of a deck, which stands above the land

    def bounds(self) -> Bounds:
        return bounds_of(self.box.corners(), 2)


class Structure(NamedTuple):
    box: Box
    height_m: float
    roof: str
    colour: str

    def bounds(self) -> Bounds:
        return bounds_of(self.box.corners(), SHADOW_M)


class Thing(NamedTuple):
    sort: str  # props or points
    kind: str
    x: float
    y: float
    heading: float = 0.0
    cluster: str | None = None

    def bounds(self) -> Bounds:
        return around(self.x, self.y, LAMP_LEVEL if self.kind == "lamp" else 2)


class Hollow(NamedTuple):
    """One disc of a cave."""

    cave: int
    x: float
    y: float
    radius_m: float
    floor_m: float
    roof_m: float
    is_mouth: bool

    def bounds(self) -> Bounds:
        return around(self.x, self.y, self.radius_m + 4)


class Zone(NamedTuple):
    outline: tuple[Position, ...]
    district: int

    def bounds(self) -> Bounds:
        return bounds_of(self.outline)


Feature: TypeAlias = Strip | Patch | Structure | Thing | Hollow | Zone


class Fault(NamedTuple):
    kind: str
    x: float
    y: float
    message: str

    def __str__(self) -> str:
        return f"{self.message}, at ({self.x:.0f}, {self.y:.0f})"
