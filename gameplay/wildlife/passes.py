"""The periodic jobs. Each chunk, player and animal has its own turn in a job's period, so the work
is spread evenly. Setting out costs more than most turns do, so a round takes a few ticks' turns.
"""

import functools

import numpy as np

from gameplay.engine import api as ow
from gameplay.parts.ticks import game_tick, ticks_in
from gameplay.senses.watchers import Watchers
from gameplay.sky.kit import Sky
from gameplay.terrain.kit import Terrain
from gameplay.wildlife.attempts import Attempts
from gameplay.wildlife.births import give_birth
from gameplay.wildlife.chunk_kernels import count_stored
from gameplay.wildlife.chunks import OWED, POPULATED, RECORDED, SpawnChunks
from gameplay.wildlife.headcount import NIGHT, REGULAR
from gameplay.wildlife.setup import setup_of
from gameplay.wildlife.site_kernels import count_live
from gameplay.wildlife.storing import fade, identify, restore, store_abandoned
from replication.jit import Array

ROUND_TICKS = 6
_RESTORE_COST = 4  # in births
_MANY_CHUNKS = 256  # to populate in one round


def spawn_wildlife(world: ow.World, dt_s: float) -> None:
    identify(world)
    fade(world, dt_s)
    store_abandoned(world)
    chunks, tick = SpawnChunks.of(world), game_tick(world)
    _expire(world, chunks)
    settings = setup_of(world)._settings
    shortest_s = min(settings.night_s, settings.activation_s / 8, settings.visit_s)
    most = min(ROUND_TICKS, ticks_in(world, shortest_s))  # or a job would miss a turn
    if tick <= chunks.busy_tick or not 0 <= tick - chunks.round_tick < most:
        ticks = range(max(min(chunks.round_tick + 1, tick), tick + 1 - most), tick + 1)
        chunks.round_tick = tick
        if len(Watchers.of(world)):
            Round(world, ticks).run()


class Round:
    def __init__(self, world: ow.World, ticks: range) -> None:
        self._world, self._settings, self._ticks = world, setup_of(world)._settings, ticks
        self._chunks, self._watchers = SpawnChunks.of(world), Watchers.of(world)
        self._players = np.array([self._watchers.x, self._watchers.y])
        self._room = self._settings.births_per_tick
        self._period = max(ticks_in(world, self._settings.activation_s) // 2, 1)

    @functools.cached_property
    def _attempts(self) -> Attempts:
        return Attempts(self._world, self._players)

    def run(self) -> None:
        fresh = self._activate()
        self._visit()
        if self._world.tunables.wildlife_environment == "static":
            return
        self._populate(fresh)
        self._top_up()
        self._periodic()
        if "_attempts" in vars(self) and (births := self._attempts.births):
            give_birth(self._world, births)
            self._chunks.tally["born"] += len(births)

    def _active(self, period: int) -> Array:
        return self._chunks.in_turn(self._world, self._ticks, self._settings.activation_m, period)

    def _hurry(self) -> None:
        self._chunks.busy_tick = self._ticks[-1] + self._period

    def _activate(self) -> Array:
        """Record and restore, and give the chunks that are not yet populated, the owed first.

        A chunk has two turns in the period, so that a busy tick may put it off once.
        """
        world, chunks, flags = self._world, self._chunks, self._chunks.flags
        active = self._active(self._period)
        has_work = (flags[active] != RECORDED | POPULATED) | (chunks.shelves.first[active] != 0)
        if not len(active := _each_once(active[has_work])):
            return active
        chunks.record(active, world.time_s)
        is_ready = np.ones(len(active), np.bool_)
        for n in chunks.shelves.first[active].nonzero()[0].tolist():
            chunk = active.item(n)
            if self._room > 0 or flags[chunk] & OWED:
                self._room -= _RESTORE_COST * restore(world, chunk)
                if flags[chunk] & POPULATED:
                    flags[chunk] &= 0xFF ^ OWED
            else:
                flags[chunk] |= OWED
                is_ready[n] = False
                self._hurry()
        return np.asarray(active[is_ready & (flags[active] & POPULATED == 0)])

    def _populate(self, fresh: Array) -> None:
        if len(fresh):
            flags, fresh = self._chunks.flags, self._world.rng.permutation(fresh)
            is_owed = flags[fresh] & OWED != 0
            fresh = np.concatenate([fresh[is_owed], fresh[~is_owed]])
            each, owed = self._settings.new_chunk_attempts, int(is_owed.sum())
            done = self._attempts.in_chunks(REGULAR, fresh, each, self._room, owed)
            flags[fresh[:done]] = (flags[fresh[:done]] | POPULATED) & (0xFF ^ OWED)
            flags[fresh[done:]] |= OWED
            self._chunks.tally["chunks populated"] += done
            if done < len(fresh) or len(fresh) > _MANY_CHUNKS:
                self._hurry()

    def _top_up(self) -> None:
        world, settings = self._world, self._settings
        if Sky.of(world).intensity >= settings.night_below:
            return
        if len(active := _each_once(self._active(ticks_in(world, settings.night_s)))):
            active = world.rng.permutation(active)
            # However many others are born in this tick, so that they never crowd out the night's.
            room = len(self._attempts.births) + max(settings.births_per_tick // 4, len(self._ticks))
            self._attempts.in_chunks(NIGHT, active, settings.night_attempts, room)

    def _periodic(self) -> None:
        world, settings = self._world, self._settings
        is_winter = Sky.of(world).season == "winter"
        period = ticks_in(world, settings.winter_periodic_s if is_winter else settings.periodic_s)
        turns = np.array([session.id for session in self._watchers.sessions])[:, None] * 743
        due = ((turns + self._ticks) % period == 0).nonzero()[0]
        for player in world.rng.permutation(due).tolist() if len(due) else ():
            near = *self._players[:, player].tolist(), float(settings.periodic_skip_m)
            for _ in range(settings.periodic_attempts):
                live = count_live(self._attempts.headcount.caps[REGULAR].live, *near)
                if (
                    live + count_stored(self._chunks.shelves, REGULAR, *near)
                    < settings.periodic_skip
                ):
                    self._chunks.tally["periodic"] += 1
                    self._attempts.around(REGULAR, self._players, player)

    def _visit(self) -> None:
        world, settings = self._world, self._settings
        period = ticks_in(world, settings.visit_s)
        visited = self._chunks.in_turn(world, self._ticks, settings.visit_m, period, True)
        self._chunks.visited_s[visited] = world.time_s


def _each_once(chunks: Array) -> Array:
    return np.array(sorted(set(chunks.tolist())), np.int64)


def _expire(world: ow.World, chunks: SpawnChunks) -> None:
    settings = setup_of(world)._settings
    if world.time_s <= settings.kept_s:
        return
    period = ticks_in(world, settings.expiry_s)
    turn = game_tick(world) % period
    is_old = chunks.visited_s[turn::period] < world.time_s - settings.kept_s
    if len(old := np.flatnonzero(is_old & (chunks.flags[turn::period] != 0)) * period + turn):
        x, y = chunks.centres(old)
        is_near = Watchers.of(world).nearest(x, y)[1] <= settings.activation_m
        for chunk in old[~(is_near & Terrain.of(world).is_ready(x, y))].tolist():
            chunks.erase(chunk)
