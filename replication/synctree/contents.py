"""What one container of one entity holds."""

import operator
from collections.abc import Callable, Iterable
from typing import Any

from replication.synctree.items import Row, Shape

Rows = Any  # a list of rows for a List, and a dict of them for a Map

_MOST_VARIANTS = 64


def _each(rows: Rows, change: Callable[[Row], Row]) -> Rows:
    if isinstance(rows, dict):
        return dict(zip(rows, map(change, rows.values()), strict=True))
    return list(map(change, rows))


class Contents:
    """It is edited in place until somebody keeps it, which seals it. The next edit then copies it.

    So a version that was published, sent or predicted from stays as it was, and shares its rows.
    """

    __slots__ = ("_ids", "_variants", "is_sealed", "rows", "shape")

    def __init__(self, shape: Shape, rows: Rows, *, is_sealed: bool = True) -> None:
        self.shape = shape
        self.rows = rows
        self.is_sealed = is_sealed
        self._ids: frozenset[int] | None = None
        self._variants: dict[frozenset[int], Rows] = {}

    def sealed(self) -> "Contents":
        self.is_sealed = True
        return self

    def editable(self) -> "Contents":
        return Contents(self.shape, self.rows.copy(), is_sealed=False) if self.is_sealed else self

    @property
    def ids(self) -> frozenset[int]:
        """Those in its items' Refs."""
        if self._ids is None:
            rows = self.sealed()._listed()
            columns = (map(operator.itemgetter(at), rows) for at in self.shape.refs)
            self._ids = frozenset().union(*columns) - {0}
        return self._ids

    def without(self, ids: frozenset[int], *, but_in: "Contents | None" = None) -> "Contents":
        """The same with these ids taken out of its Refs, except in rows that come from `but_in`."""
        if not ids:
            return self.sealed()
        shape, spared = self.shape, set(map(id, but_in._listed() if but_in else ()))
        rows = _each(self.rows, lambda row: row if id(row) in spared else shape.without(row, ids))
        return Contents(shape, rows)

    def _listed(self) -> Iterable[Row]:
        rows: Iterable[Row] = self.rows.values() if isinstance(self.rows, dict) else self.rows
        return rows

    def as_sent(self, unseen: frozenset[int] = frozenset()) -> Rows:
        """Its rows for a peer that is not to know these ids. Asked again, it is the same object."""
        if (rows := self._variants.get(unseen)) is None:
            rows = self.sealed().without(unseen).rows
            if self.shape.reals:
                rows = _each(rows, operator.itemgetter(slice(len(self.shape.fields))))
            if len(self._variants) == _MOST_VARIANTS:
                self._variants.clear()
            self._variants[unseen] = rows
        return rows

    def __eq__(self, other: object) -> bool:
        """As far as the wire could show."""
        return isinstance(other, Contents) and (self is other or self.as_sent() == other.as_sent())
