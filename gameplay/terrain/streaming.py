"""Loading tiles round the players, on the server."""

import functools
from collections import deque
from dataclasses import dataclass
from typing import Any

from gameplay.engine import api as ow
from gameplay.terrain.ground import Ground
from gameplay.terrain.residence import Residence, log, read_tile
from gameplay.terrain.tiles import TerrainError, Tile

TILES_PER_TICK = 6
_SURVEY_EVERY_S = 0.5
_MOST_BATCHES = 3
_DROPS_PER_SURVEY = 12
_DELAY_TICKS = 2  # the least that a batch takes. Its being fixed lets a save hold one exactly.


@dataclass
class _Batch:
    numbers: list[int]
    due: int
    job: ow.Job | None = None  # None if it is from a save, and was read with that
    tiles: list[Tile | TerrainError] | None = None


def _read_tiles(ground: Ground, numbers: list[int]) -> list[Tile | TerrainError]:
    return [read_tile(ground, number) for number in numbers]


class Streamer:
    def __init__(self, ground: Ground, tick_hz: float, margin_m: float, linger_s: float) -> None:
        self.residence = Residence(ground, tick_hz, "memory_mb")
        self._ground = ground
        self._margin_m = margin_m
        self._linger_ticks = round(linger_s * tick_hz)
        self._survey_ticks = max(round(_SURVEY_EVERY_S * tick_hz), 1)
        self._queue: list[int] = []
        self._batches: deque[_Batch] = deque()

    def step(self, world: ow.World) -> None:
        residence, circles = self.residence, world.viewpoints
        residence.clock += 1
        if self._batches:
            self._take_batch()
        is_due = residence.is_urgent or residence.clock % self._survey_ticks == 0
        if is_due or self._has_anyone_jumped(circles):
            circles[:, 2] += self._margin_m
            coming = {number for batch in self._batches for number in batch.numbers}
            self._queue = [number for number in residence.survey(circles) if number not in coming]
            residence.drop_unwanted(residence.clock - self._linger_ticks, _DROPS_PER_SURVEY)
        if self._queue and len(self._batches) < _MOST_BATCHES:
            numbers = self._queue[:TILES_PER_TICK]
            job = world.submit(functools.partial(_read_tiles, self._ground, numbers))
            self._batches.append(_Batch(numbers, residence.clock + _DELAY_TICKS, job))
            del self._queue[:TILES_PER_TICK]

    def _has_anyone_jumped(self, circles: Any) -> bool:
        residence = self.residence
        under = residence.numbers_at(circles[:, 0], circles[:, 1])
        unwanted = under[residence.wanted_at[under] == 0]
        if not len(unwanted) or residence.refused:
            return False
        return bool((residence.retry_at[unwanted] <= residence.clock).any())

    def _take_batch(self) -> None:
        batch = self._batches[0]
        if batch.due <= self.residence.clock and (batch.job is None or batch.job.done):
            self._batches.popleft()
            tiles = batch.tiles if batch.job is None else batch.job.result()
            for number, tile in zip(batch.numbers, tiles or (), strict=True):
                self.residence.admit(number, tile)

    def to_save(self) -> dict[str, Any]:
        residence, columns = self.residence, self._ground.atlas.columns
        return {
            "clock": residence.clock,
            "is_urgent": residence.is_urgent,
            "refused": residence.refused,
            "wanted_at": residence.wanted_at,
            "kept_until": residence.kept_until,
            "ready": [row * columns + column for column, row in self._ground.things],
            "queue": self._queue,
            "batches": [(batch.numbers, batch.due) for batch in self._batches],
        }

    def from_save(self, saved: dict[str, Any]) -> None:
        residence, ground = self.residence, self._ground
        for name in ("clock", "is_urgent", "refused"):
            setattr(residence, name, saved[name])
        residence.wanted_at[:], residence.kept_until[:] = saved["wanted_at"], saved["kept_until"]
        for number in saved["ready"]:
            residence.admit(number, read_tile(ground, number))
        self._queue = list(saved["queue"])
        for numbers, due in saved["batches"]:
            self._batches.append(_Batch(numbers, due, tiles=_read_tiles(ground, numbers)))


class TerrainTiles(ow.SavedResource):
    """One world's land, and what a save needs to have the same tiles ready."""

    def __init__(self) -> None:
        self.ground: Ground | None = None
        self.streamer: Streamer | None = None  # None for land that is loaded whole

    def to_save(self) -> Any:
        land = self.ground and self.ground.atlas.hash
        return {"version": 1, "land": land, "tiles": self.streamer and self.streamer.to_save()}

    def from_save(self, saved: Any, world: Any) -> None:
        from gameplay.terrain.kit import Terrain  # which imports this

        if saved["version"] != 1:
            raise ValueError(f"its terrain has version {saved['version']}, and this reads 1")
        ground = Terrain.of(world)
        if saved["land"] != ground.atlas.hash:
            ground.is_new_land = True
            log.warning(
                "The save of world %r was made on other land (%s, and now %s), "
                "so what it holds may stand in walls or in the air",
                *(world.name, saved["land"], ground.atlas.hash),
            )
        elif self.streamer is not None and saved["tiles"] is not None:
            self.streamer.from_save(saved["tiles"])
