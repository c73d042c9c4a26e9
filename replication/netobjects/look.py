"""Hints for drawing a type of entity, for viewers that have none of the game's code."""

import numbers
import re
from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any

from replication.naming import unknown
from replication.netobjects.css_colors import COLOR_NAMES
from replication.synctree.fields import DeclarationError, Field
from replication.synctree.layout import TypeLayout
from replication.synctree.nodes import Audience

SHAPES = ("arrow", "circle", "cross", "diamond", "hexagon", "ring", "square", "star", "triangle")
MAX_SIZE_M = 1e7
MAX_COLORS = 256

_HEX_COLOR = re.compile(r"#([0-9a-f]{3,4}|[0-9a-f]{6}|[0-9a-f]{8})")
_NUMBERS = ("int", "float")
_KINDS_FOR = {
    "label": ("text", "int", "float", "enum", "bool"),
    "bar": _NUMBERS,
    "size_m": _NUMBERS,
    "color_by": ("enum", "bool", "int", "text", "ref"),
    "color_from": ("text",),
    "opacity": _NUMBERS,
}
_PATH_HINTS = tuple(hint for hint in _KINDS_FOR if hint != "size_m")


@dataclass(frozen=True, kw_only=True)
class Look:
    """How the viewer draws a type. A field is named by its path, as in "badge.name".

    `color` is a CSS name or "#rrggbb". `size_m` is the whole width: a number or a field, or a pair
    of those for (length, width). `label` is a field to write above the entity, and `bar` one to
    show as a share of its range. `color_by` gives each value of a field its own colour, which
    `colors` can choose, as in {"red": "tomato"}. `color_from` is a field that holds each entity's
    own colour, and `opacity` one whose share of its range says how solid to draw it.
    """

    shape: str | None = None
    color: str | None = None
    size_m: float | str | tuple[float | str, float | str] | None = None
    label: str | None = None
    bar: str | None = None
    color_by: str | None = None
    colors: Mapping[Any, str] | None = None
    color_from: str | None = None
    opacity: str | None = None

    def __post_init__(self) -> None:
        if self.shape is not None and self.shape not in SHAPES:
            raise DeclarationError(unknown("Look", "shape", self.shape, SHAPES))
        if self.color is not None:
            _check_color(self.color)
        for side in self._sides():
            is_number = isinstance(side, numbers.Real) and not isinstance(side, bool)
            if not (isinstance(side, str) or (is_number and 0 < side <= MAX_SIZE_M)):
                raise DeclarationError(
                    f"Look: size_m is a number above 0 and at most {MAX_SIZE_M:g}, a field's "
                    f"path, or a pair of those, not {self.size_m!r}"
                )
        for hint in _PATH_HINTS:
            if not isinstance(path := getattr(self, hint), str | None):
                raise DeclarationError(
                    f'Look: {hint} is a field\'s path, such as "badge.name", not {path!r}'
                )
        if self.colors is not None:
            if self.color_by is None:
                raise DeclarationError("Look: colors needs color_by, the field whose values it has")
            if not isinstance(self.colors, Mapping) or len(self.colors) > MAX_COLORS:
                raise DeclarationError(f"Look: colors maps at most {MAX_COLORS} values to colours")
            for color in self.colors.values():
                _check_color(color)

    def _sides(self) -> list[Any]:
        size: Any = self.size_m
        if isinstance(size, tuple | list) and len(size) == 2:
            return list(size)
        return [] if size is None else [size]

    def _describe(self, layout: TypeLayout) -> dict[str, Any]:
        """The hints that are set, as plain values, once they are known to suit the type."""
        hints = {field.name: getattr(self, field.name) for field in fields(self)}
        for hint in _PATH_HINTS:
            if hints[hint] is not None:
                _field_for(layout, hint, hints[hint])
        if sides := [side if isinstance(side, str) else float(side) for side in self._sides()]:
            for side in sides:
                if isinstance(side, str):
                    _field_for(layout, "size_m", side)
            hints["size_m"] = sides if len(sides) == 2 else sides[0]
        if self.colors is not None and self.color_by is not None:
            field = _field_for(layout, "color_by", self.color_by)
            hints["colors"] = [
                [_plain_value(layout, field, value), color] for value, color in self.colors.items()
            ]
        return {name: value for name, value in hints.items() if value is not None}


def _check_color(color: object) -> None:
    if isinstance(color, str):
        if color.lower() in COLOR_NAMES or _HEX_COLOR.fullmatch(color.lower()):
            return
        if color.isalpha():
            raise DeclarationError(unknown("Look: CSS", "colour", color, COLOR_NAMES))
    raise DeclarationError(f'Look: a colour is a CSS name or like "#ff8800", not {color!r}')


def _field_for(layout: TypeLayout, hint: str, path: str) -> Field[Any]:
    where = f"{layout.name}'s look has {hint}={path!r}"
    lanes = {lane.path: lane for lane in layout.game_lanes}
    if path not in lanes:
        raise DeclarationError(f"{where}, but {unknown(layout.name, 'field', path, lanes)}")
    field, audience = lanes[path].field, layout.nodes[lanes[path].node].audience
    if audience in (Audience.NEXT_AUTHORITY, Audience.SERVER):
        raise DeclarationError(
            f"{where}, but a viewer is never sent that field: its audience is {audience.value}"
        )
    if field.kind not in _KINDS_FOR[hint]:
        wanted = ", ".join(kind.title() for kind in _KINDS_FOR[hint])
        raise DeclarationError(f"{where}, which is {field.kind.title()}; {hint} takes: {wanted}")
    return field


def _plain_value(layout: TypeLayout, field: Field[Any], value: object) -> Any:
    where = f"{layout.name}'s look has a colour for {value!r}"
    if field.kind == "ref":
        raise DeclarationError(f"{where}, but a Ref's values are not known in advance")
    try:
        return field.to_plain(field.check(value, field.name))
    except (TypeError, ValueError) as error:
        raise DeclarationError(f"{where}, but {error}") from None
