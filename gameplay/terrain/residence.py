"""Which tiles deserve a place in memory. The server and its clients choose alike."""

import logging
from typing import Any

import numpy as np

from gameplay.engine import api as ow
from gameplay.terrain.ground import Ground
from gameplay.terrain.layers import TILE_BYTES, TILE_M
from gameplay.terrain.pool import MISSING
from gameplay.terrain.tiles import TerrainError, Tile, TileKey
from replication.jit import Array

log = logging.getLogger("overworld.terrain")

MAX_REACH_M = 1024
_KEEP_S, _RETRY_S = 5, 60
_KEPT_CORNERS_M = np.array([[-16, -16, 16, 16], [-16, 16, -16, 16]])[..., None]
_KEPT_AS_IF_M = 32  # so a kept tile goes before those that players stand on or by
_READY_BONUS_M = 8  # so that two tiles do not take the last place in turns


def read_tile(ground: Ground, number: int) -> Tile | TerrainError:
    try:
        return ground.atlas.tile(key_of(ground, number))
    except TerrainError as error:
        return error


def key_of(ground: Ground, number: int) -> TileKey:
    row, column = divmod(number, ground.atlas.columns)
    return column, row


class Residence:
    """Tiles are numbered row by row. Times are ticks of `clock`, which its owner sets."""

    def __init__(self, ground: Ground, tick_hz: float, setting: str) -> None:
        self.ground = ground
        self.clock = 0
        self.is_urgent = True  # something may be wanted that the last survey did not see
        self.slots = ground._pool.slots.reshape(-1)
        self.wanted_at, self.kept_until, self.retry_at = np.zeros((3, len(self.slots)), np.int64)
        self.refused = 0  # tiles that the last survey had no room for
        self._tick_hz = tick_hz
        self._setting = setting
        self._has_warned = False
        ground._keeper = self.keep

    def numbers_at(self, x: Any, y: Any) -> Array:
        rows, columns = self.ground._pool.slots.shape
        column = np.fmin(np.fmax(x, 0) // TILE_M, columns - 1)
        row = np.fmin(np.fmax(y, 0) // TILE_M, rows - 1)
        return np.asarray(row * columns + column, np.int64)

    def keep(self, x: Array, y: Array, now: bool) -> None:
        numbers = self.numbers_at(x + _KEPT_CORNERS_M[0], y + _KEPT_CORNERS_M[1])
        self.is_urgent |= bool((self.wanted_at[numbers] == 0).any())
        until = self.clock + round(_KEEP_S * self._tick_hz)
        self.kept_until[numbers] = np.maximum(self.kept_until[numbers], until)
        if now:
            self._load_now(np.unique(numbers))

    def _load_now(self, numbers: Array) -> None:
        if len(numbers) > self.ground._most_tiles:
            raise ow.LimitExceeded(f"{len(numbers)} tiles do not fit in Terrain({self._setting}=)")
        self.wanted_at[numbers] = self.clock + 1
        for number in numbers[self.slots[numbers] == MISSING].tolist():
            self.admit(number, read_tile(self.ground, number), by_force=True)

    def survey(self, circles: Array) -> list[int]:
        """Want the tiles that the rows (x, y, radius) touch. Returns the missing, nearest first."""
        far_m = np.where(self.kept_until > self.clock, float(_KEPT_AS_IF_M), np.inf)
        if len(circles):
            np.minimum.at(far_m, *self._touched(circles))
        far_m[self.retry_at > self.clock] = np.inf
        wanted = np.flatnonzero(far_m < np.inf)
        far_m = far_m[wanted]
        far_m[(self.slots[wanted] == MISSING) & (far_m > 0)] += _READY_BONUS_M
        chosen = wanted[np.argsort(far_m, kind="stable")[: self.ground._most_tiles]]
        self._note_shortage(len(wanted))
        self.wanted_at[self.slots == MISSING] = 0
        self.wanted_at[chosen], self.is_urgent = self.clock, False
        missing: list[int] = chosen[self.slots[chosen] == MISSING].tolist()
        return missing

    def _touched(self, circles: Array) -> tuple[Array, Array]:
        rows, columns = self.ground._pool.slots.shape
        radius_m = np.minimum(circles[:, 2], MAX_REACH_M)
        most = int(radius_m.max() // TILE_M) + 1
        at_m = circles[:, :2].T[..., None]
        places = at_m // TILE_M + np.arange(-most, most + 1)
        column, row = places.astype(np.int64)
        gap_x, gap_y = np.maximum(np.abs((places + 0.5) * TILE_M - at_m) - TILE_M / 2, 0) ** 2
        gap_x[(column < 0) | (column >= columns)] = gap_y[(row < 0) | (row >= rows)] = np.inf
        far_m = np.sqrt(gap_x[:, None, :] + gap_y[:, :, None])
        is_touched = far_m <= radius_m[:, None, None]
        return (column[:, None, :] + row[:, :, None] * columns)[is_touched], far_m[is_touched]

    def _note_shortage(self, wanted: int) -> None:
        self.refused = max(wanted - self.ground._most_tiles, 0)
        if self.refused and not self._has_warned:
            self._has_warned = True
            log.warning(
                "%d tiles of land are wanted and %d fit, so the furthest are left out; "
                "Terrain(%s=%d) would hold them",
                *(wanted, self.ground._most_tiles, self._setting, (wanted * TILE_BYTES >> 20) + 1),
            )

    def admit(self, number: int, tile: Tile | Exception, *, by_force: bool = False) -> None:
        """When memory is full, the tile takes the place of one that was wanted less lately."""
        ground = self.ground
        if isinstance(tile, Exception):
            if not self.retry_at[number]:
                log.warning("The world goes on without a part of its land: %s", tile)
            self.retry_at[number] = self.clock + round(_RETRY_S * self._tick_hz)
            return
        if self.slots[number] != MISSING:
            return
        if len(ground.things) == ground._most_tiles:
            ready = np.flatnonzero(self.slots)
            oldest = ready.item(self.wanted_at[ready].argmin())
            if self.wanted_at[oldest] >= self.wanted_at[number] and not by_force:
                return
            self._drop(oldest)
        ground._put(key_of(ground, number), tile)

    def drop_unwanted(self, since: int, most: int) -> None:
        for number in np.flatnonzero((self.slots != MISSING) & (self.wanted_at < since))[:most]:
            self._drop(int(number))

    def _drop(self, number: int) -> None:
        self.ground._drop(key_of(self.ground, number))
        self.wanted_at[number] = 0
