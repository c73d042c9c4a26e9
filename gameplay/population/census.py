"""What other kits ask about a world's population."""

from typing import Any

import numpy as np

from gameplay.engine import api as ow
from gameplay.engine.sheets import Sheet
from gameplay.parts.ticks import game_tick
from gameplay.population.band_kernels import take_turns
from gameplay.population.detail import Detail
from gameplay.population.presence import Presence
from replication.jit import Array

PRESENCE = Presence, "attention.band attention.unseen_tick active origin clean_up"
_SHEET = Sheet(PRESENCE)


class Census:
    """A world's population. Each question takes a selection, and gives a column.

    An entity with no `Presence`, and one that a client holds, counts as nearest.
    """

    def __init__(self, world: ow.World, detail: Detail | None) -> None:
        self._world = world
        self._detail = detail

    def _detail_of(self, selection: ow.Selection[Any]) -> Detail | None:
        world = self._world
        is_on = self._detail and world.is_server and world.tunables.behaviour_detail
        return self._detail if is_on and selection.has_node(Presence) else None

    def _turns(self, selection: ow.Selection[Any]) -> tuple[Array, Array, Array, Array]:
        """Who is active and who is due, the ticks that each may move for, and its band."""
        rows, table = selection._row_array(), selection._table
        masks, counts = np.empty((2, len(rows)), np.bool_), np.empty((2, len(rows)), np.int64)
        if detail := self._detail_of(selection):
            lines, tick = _SHEET.lines(table), game_tick(self._world)
            take_turns(
                table.cells, lines, rows, detail.periods, detail.farthest, tick, masks, counts
            )
        else:
            masks[:], counts[0], counts[1] = True, 1, 0
            if selection.has_node(Presence):
                masks[0] = selection.node(Presence).active
        return masks[0], masks[1], counts[0], counts[1]

    def bands(self, selection: ow.Selection[Any]) -> Array:
        """Each one's band: 0 is the nearest, and the last is of those that nobody sees."""
        return self._turns(selection)[3]

    def periods(self, selection: ow.Selection[Any]) -> Array:
        """How many ticks lie between each one's turns."""
        if (detail := self._detail_of(selection)) is None:
            return np.ones(len(selection), np.int64)
        periods: Array = detail.periods[self.bands(selection)]
        return periods

    def is_due(self, selection: ow.Selection[Any]) -> Array:
        """A mask of those that are active, and whose turn this tick is."""
        is_active, is_due, _, _ = self._turns(selection)
        return np.asarray(is_active & is_due)

    def is_alert(self, selection: ow.Selection[Any]) -> Array:
        """A mask of those that are active, and are not in the band of the unseen."""
        return self._alert_and_due(selection)[0]

    def _alert_and_due(self, selection: ow.Selection[Any]) -> tuple[Array, Array]:
        is_active, is_due, _, bands = self._turns(selection)
        if self._detail is None:
            return np.ones(len(selection), np.bool_), is_active
        return is_active & (bands < self._detail.unseen), is_active & is_due

    def _are_coarse(self, selection: ow.Selection[Any]) -> Array:
        """A mask of those in the band of the unseen. With behaviour detail off, none is."""
        detail = self._detail_of(selection)
        if detail is None:
            return np.zeros(len(selection), np.bool_)
        return np.asarray(self.bands(selection) >= detail.unseen)

    def unseen_s(self, selection: ow.Selection[Any]) -> Array:
        """For how long each has been out of everyone's sight; 0 if it is not, or is lent."""
        world = self._world
        if not (self._detail and world.is_server and selection.has_node(Presence)):
            return np.zeros(len(selection))
        attention = selection.node(Presence).attention
        is_unseen = (attention.band >= self._detail.unseen) & (selection.authority_id == 0)
        return np.where(is_unseen, game_tick(world) + 1 - attention.unseen_tick, 0) / world.tick_hz
