"""What other kits ask about a world's population."""

from typing import Any

import numpy as np

from gameplay.engine import api as ow
from gameplay.population.band_kernels import take_turns
from gameplay.population.detail import Detail
from gameplay.population.presence import Presence
from replication.jit import Array, plain

_NO_DETAIL = -1  # as the farthest band: every tick, whatever the first band's period


def game_tick(world: ow.World) -> int:
    return round(world.time_s * world.tick_hz)


class Census:
    """A world's population. Each question takes a selection, and gives a column.

    An entity with no `Presence`, and one that a client holds, counts as nearest.
    """

    def __init__(self, world: ow.World, detail: Detail | None) -> None:
        self._world = world
        self._detail = detail

    def _farthest(self, selection: ow.Selection[Any]) -> int:
        world, detail = self._world, self._detail
        if detail and world.is_server and world.tunables.behaviour_detail:
            return detail.farthest if selection.has_node(Presence) else _NO_DETAIL
        return _NO_DETAIL

    def bands(self, selection: ow.Selection[Any]) -> Array:
        """Each one's band: 0 is the nearest, and the last is of those that nobody sees."""
        if (farthest := self._farthest(selection)) <= 0:
            return np.zeros(len(selection), np.int64)
        band = np.minimum(selection.node(Presence).attention.band, farthest)
        return np.where(selection.authority_id == 0, band, 0)

    def periods(self, selection: ow.Selection[Any]) -> Array:
        """How many ticks lie between each one's turns."""
        if self._detail is None or self._farthest(selection) == _NO_DETAIL:
            return np.ones(len(selection), np.int64)
        periods: Array = self._detail.periods[self.bands(selection)]
        return periods

    def due(self, selection: ow.Selection[Any]) -> Array:
        """A mask of those that are active, and whose turn this tick is."""
        is_active, is_due, _ = self._turns(selection)
        return np.asarray(is_active & is_due)

    def is_alert(self, selection: ow.Selection[Any]) -> Array:
        """A mask of those that are active, and are not in the band of the unseen."""
        if self._detail is None or not selection.has_node(Presence):
            return np.ones(len(selection), np.bool_)
        is_seen = self.bands(selection) < self._detail.unseen
        return np.asarray(selection.node(Presence).active & is_seen)

    def unseen_s(self, selection: ow.Selection[Any]) -> Array:
        """For how long each has been out of everyone's sight; 0 if it is not, or is lent."""
        world = self._world
        if not (self._detail and world.is_server and selection.has_node(Presence)):
            return np.zeros(len(selection))
        attention = selection.node(Presence).attention
        is_unseen = (attention.band >= self._detail.unseen) & (selection.authority_id == 0)
        return np.where(is_unseen, game_tick(world) + 1 - attention.unseen_tick, 0) / world.tick_hz

    def _turns(self, selection: ow.Selection[Any]) -> tuple[Array, Array, Array]:
        count = len(selection)
        is_due, move_ticks = np.ones(count, np.bool_), np.ones(count, np.int64)
        if not selection.has_node(Presence):
            return is_due, is_due, move_ticks
        presence = selection.node(Presence)
        if self._detail and (farthest := self._farthest(selection)) != _NO_DETAIL:
            attention = presence.attention
            take_turns(
                plain(selection.ids, np.int64),
                plain(attention.band, np.int64),
                plain(attention.unseen_tick, np.int64),
                self._detail.periods,
                farthest,
                game_tick(self._world),
                is_due,
                move_ticks,
            )
        return np.asarray(presence.active), is_due, move_ticks
