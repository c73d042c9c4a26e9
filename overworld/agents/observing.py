"""The layout of an observation, its space, and making one for every agent at once."""

import math
from collections.abc import Iterable, Mapping
from itertools import repeat
from typing import Any

import numpy as np
from gymnasium import spaces

from gameplay.engine.engine import Engine
from overworld.agents.columns import Column, columns_of
from overworld.agents.entry import whole
from overworld.agents.sight_kernels import (
    BLOCK,
    COLUMN,
    NO_BLOCK,
    NO_MASK,
    SPOT,
    Picks,
    Published,
    Sheet,
    observe,
)
from replication.jit import Array
from replication.netobjects.schema import STATE_TYPE, Schema
from replication.netobjects.structs import PAIR
from replication.synctree.layout import TypeLayout

MOST_ROWS = 4096  # of one type
FORMS = ("dict", "box")


def _rows_by_type(schema: Schema, nearest: int | Mapping[Any, int]) -> dict[int, int]:
    if not isinstance(nearest, Mapping):
        rows = whole(nearest, "nearest", 0, MOST_ROWS)
        nearest = dict.fromkeys(schema.entities.keys() - {STATE_TYPE}, rows)
    given = {schema.index_of(key): whole(n, "nearest", 0, MOST_ROWS) for key, n in nearest.items()}
    return {index: rows for index, rows in sorted(given.items()) if rows}


class Observer:
    """An agent's observation is one line of numbers. In the dict form, its parts are views."""

    def __init__(
        self,
        schema: Schema,
        nearest: int | Mapping[Any, int],
        avatars: Any,
        form: str,
        *,
        is_relative: bool,
    ) -> None:
        if form not in FORMS:
            raise ValueError(f"observations is 'dict' or 'box', not {form!r}")
        is_several = isinstance(avatars, Iterable) and not isinstance(avatars, str)
        own = sorted(set(map(schema.index_of, avatars if is_several else [avatars])))
        listed = _rows_by_type(schema, nearest)
        self.rows = len(own) + sum(listed.values())
        self.columns: dict[str, list[str]] = {}
        self.flat: list[Column] = []
        self._is_flat = form == "box"
        self._parts: dict[str, tuple[slice, tuple[int, ...]]] = {}
        self._blocks: list[tuple[int, ...]] = []
        self._described: list[Column] = []
        self._rows_used = 0
        self._bounds = np.empty((0, 0))  # only a hint, so it can outlive an episode

        block_of, avatar_block_of = np.full((2, len(schema.layouts)), NO_BLOCK, np.int64)
        if own:
            for index in own:
                layout = schema.layouts[index]
                avatar_block_of[index] = self._add_avatar(layout, is_alone=len(own) == 1)
            self._name_part("me", 0)
        for index, rows in listed.items():
            block_of[index] = self._add_rows(schema.layouts[index], rows, is_relative)
        if STATE_TYPE in schema.entities:
            index, start = schema.index_of(STATE_TYPE), len(self.flat)
            if columns := columns_of(schema.layouts[index], self.rows, is_relative=False):
                block_of[index] = self._add_block(columns, 1, has_mask=False)
                self.flat += columns
                self._name_part("state", start)
        if not self.flat:
            raise ValueError("an agent would observe nothing: no avatar, no entities and no state")
        poses = [t.pose_lanes[:3] if t.is_placed else [-1] * 3 for t in schema.layouts]
        self._sheet = Sheet(
            np.array(self._blocks, BLOCK),
            np.array([(c.source, c.node, c.lane, c.axis) for c in self._described], COLUMN),
            block_of,
            avatar_block_of,
            np.array(poses, np.int64),
            np.array(schema.size_m, np.float64),
        )
        self._low, self._high = np.array([(c.low, c.high) for c in self.flat], np.float32).T

    def _add_block(self, columns: list[Column], rows: int, *, has_mask: bool) -> int:
        at = len(self.flat)
        mask_at = at + rows * len(columns) if has_mask else NO_MASK
        block = self._rows_used, rows, len(self._described), len(columns), at, mask_at
        self._blocks.append(block)
        self._described += columns
        self._rows_used += rows
        return len(self._blocks) - 1

    def _add_avatar(self, layout: TypeLayout, *, is_alone: bool) -> int:
        columns = columns_of(layout, self.rows, is_relative=False)
        block = self._add_block(columns, 1, has_mask=True)
        prefix = "" if is_alone else f"{layout.name}."
        for column in [*columns, Column(":present", 0, 1, NO_MASK)]:
            self.flat.append(column._replace(name=(prefix + column.name).replace(".:", ":")))
        return block

    def _add_rows(self, layout: TypeLayout, rows: int, is_relative: bool) -> int:
        columns, name = columns_of(layout, self.rows, is_relative=is_relative), layout.name
        block = self._add_block(columns, rows, has_mask=True)
        self._add_part(name, len(self.flat), (rows, len(columns)))
        self.columns[name] = [column.name for column in columns]
        for row in range(rows):
            self.flat += [_within(f"{name}[{row}]", column) for column in columns]
        self._add_part(f"{name}_mask", len(self.flat), (rows,))
        self.flat += [Column(f"{name}_mask[{row}]", 0, 1, NO_MASK) for row in range(rows)]
        return block

    def _name_part(self, key: str, start: int) -> None:
        """Make one part of the columns from `start` on."""
        columns = self.flat[start:]
        self._add_part(key, start, (len(columns),))
        self.columns[key] = [column.name for column in columns]
        self.flat[start:] = [_within(key, column) for column in columns]

    def _add_part(self, key: str, start: int, shape: tuple[int, ...]) -> None:
        if key in self._parts:
            raise ValueError(f"two parts of an observation would be named {key}; rename the type")
        self._parts[key] = slice(start, start + math.prod(shape)), shape

    def space(self) -> spaces.Space[Any]:
        if self._is_flat:
            return spaces.Box(self._low, self._high)
        return spaces.Dict(
            [
                (key, spaces.Box(self._low[span].reshape(shape), self._high[span].reshape(shape)))
                for key, (span, shape) in self._parts.items()
            ]
        )

    def observe(self, engine: Engine, seats: Array) -> tuple[list[Any], Array]:
        """Each seat's observation, and the ids of the entities in it by row number."""
        store, rows = engine.store, self._rows_used
        if len(self._bounds) < len(engine.seats.records):
            self._bounds = np.full((len(engine.seats.records), len(self._blocks)), np.inf)
        world = Published(
            store.schema.plan,
            store.slots,
            engine.seats.records,
            engine.seats.pairs,
            engine.shadows.pool,
            store.showings.published,
        )
        picks = Picks(
            np.zeros(store.slots_used, SPOT),
            np.zeros(rows, PAIR),
            np.empty(rows, np.float64),
            np.empty(len(self._blocks), np.int64),
            np.empty(3, np.float64),
            self._bounds,
        )
        # Made afresh each time, because a learner keeps the observations that it is given.
        out = np.zeros((len(seats), len(self.flat)), np.float32)
        ids = np.zeros((len(seats), rows + 1), np.int64)
        observe(world, self._sheet, picks, seats, out, ids)
        ids = ids[:, : self.rows + 1]  # the state's row is last, and has no number
        if self._is_flat:
            return list(out), ids
        parts = [out[:, span].reshape(-1, *shape) for span, shape in self._parts.values()]
        return list(map(dict, map(zip, repeat(self._parts), zip(*parts, strict=True)))), ids


def _within(owner: str, column: Column) -> Column:
    return column._replace(name=f"{owner}.{column.name}".replace(".:", ":"))
