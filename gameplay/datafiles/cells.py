"""What a table's cell means, given its column's type and how the file writes its numbers."""

import enum
import re
import typing
from collections.abc import Iterable
from typing import Any, Literal

from gameplay.datafiles.models import alternatives
from gameplay.datafiles.text import normal

_COLLECTIONS = (list, tuple, set, frozenset)
_GROUPED = {
    ".": re.compile(r"[-+]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?"),
    ",": re.compile(r"[-+]?[1-9]\d{0,2}(\.\d{3})+(,\d*)?"),
}
_PLAIN = {mark: re.compile(rf"[-+]?\d*([{mark}]\d*)?([eE][-+]?\d+)?") for mark in ".,"}


class Column:
    def __init__(self, annotation: Any) -> None:
        kinds = list(alternatives(annotation))
        lists = [kind for kind in kinds if (typing.get_origin(kind) or kind) in _COLLECTIONS]
        self._is_list = bool(lists)
        if lists:
            items = (item for item in typing.get_args(lists[0]) if item is not ...)
            kinds = [kind for item in items for kind in alternatives(item)]
        self.is_numeric = str not in kinds and (float in kinds or int in kinds)
        self._choices = {
            normal(choice): choice
            for kind in kinds
            for choice in _choices(kind)
            if isinstance(choice, str)
        }

    def items(self, cell: str) -> list[str]:
        parts = (part.strip() for part in cell.split("|")) if self._is_list else [cell]
        return [_unspaced(part) if self.is_numeric else part for part in parts if part]

    def read(self, cell: str, marks: str) -> Any:
        """`marks` has the decimal marks that the file may be using. Raises ValueError."""
        items = [
            self._choices.get(normal(item)) or (_number(item, marks) if self.is_numeric else item)
            for item in self.items(cell)
        ]
        return items if self._is_list else items[0]


def decimal_marks(numbers: Iterable[str], separator: str) -> str:
    """The marks that a file's own numbers leave possible: `2,5` settles what `1,234` is."""
    shown: set[str] = set()
    has_comma = False
    for number in numbers:
        has_comma |= "," in number
        if len(readings := _readings(number)) == 1:
            shown.update(readings)
    if len(shown) == 1:
        return shown.pop()
    # Spreadsheets that write decimal commas put semicolons between cells.
    return ".," if has_comma or separator == ";" else "."


def _choices(kind: Any) -> Iterable[Any]:
    if typing.get_origin(kind) is Literal:
        return typing.get_args(kind)
    is_enum = isinstance(kind, type) and issubclass(kind, enum.Enum)
    return [member.value for member in kind] if is_enum else ()


def _unspaced(number: str) -> str:
    number = number.replace("\N{MINUS SIGN}", "-")
    return re.sub(r"(?<=\d)[\s'\u2019](?=\d{3}(?!\d))", "", number)


def _readings(number: str) -> dict[str, str]:
    """The number as Python writes it, under each decimal mark that makes sense of it."""
    return {
        mark: number.replace(other, "").replace(mark, ".")
        for mark, other in (".,", ",.")
        if _PLAIN[mark].fullmatch(number) or _GROUPED[mark].fullmatch(number)
    }


def _number(number: str, marks: str) -> str:
    readings = _readings(number)
    meant = sorted({reading for mark, reading in readings.items() if mark in marks})
    if len(meant) == 1 and (marks == "." or not _GROUPED[","].fullmatch(number) or "," in number):
        return meant[0]
    if len(set(readings.values())) > 1:
        raise ValueError(
            f"it may mean {' or '.join(readings.values())}; write it with no thousands separator, "
            "or with a fourth decimal"
        )
    return next(iter(readings.values()), number)
