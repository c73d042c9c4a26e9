"""The server's process in a load test, and what it measures of itself."""

import time
from collections import Counter
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import psutil

from client_sdk.bots.histogram import Histogram
from netcore.eventloop import allow_sockets
from netcore.limits import Limits
from overworld.launching import launched
from overworld.loading import load_game
from overworld.loadtest.child import Parent, pin_to
from overworld.loadtest.plan import Plan
from overworld.measuring import metrics_of
from overworld.server.host import Host
from overworld.server.server import Server
from replication.jit import Array
from replication.netobjects.structs import ALIVE, NO_SEAT

METRICS = "metrics"
_MOST_ON_MAP = 2000
_READINGS_A_TICK = 8  # of the CPU's clock, which is slow to read, however many worlds there are


@dataclass
class ServerSample:
    """A stretch of a server's life, from the end of one tick to the end of another."""

    seconds: float = 0.0
    ticks: float = 0.0  # of each world, on average
    cpu_s: float = 0.0
    tick_times: Histogram = field(default_factory=Histogram)
    parts_s: dict[str, float] = field(default_factory=dict)
    peak_rss_mb: float = 0.0
    # These are as they stood at its end.
    counters: dict[str, int] = field(default_factory=dict)
    entities: int = 0
    places: Array | None = None  # rows of (x, y, is a player), with x and y from 0 to 1
    metrics: dict[str, Any] = field(default_factory=dict)  # only when they are asked for

    @property
    def tick_hz(self) -> float:
        return self.ticks / self.seconds if self.seconds else 0.0

    @property
    def cpu_ms_per_tick(self) -> float | None:
        return 1000 * self.cpu_s / self.ticks if self.ticks else None

    def without_times(self) -> "ServerSample":
        """What counts even from before the measuring starts."""
        return ServerSample(
            peak_rss_mb=self.peak_rss_mb, counters=self.counters, entities=self.entities
        )

    def __add__(self, later: "ServerSample") -> "ServerSample":
        parts_s = Counter(self.parts_s)
        parts_s.update(later.parts_s)
        return ServerSample(
            self.seconds + later.seconds,
            self.ticks + later.ticks,
            self.cpu_s + later.cpu_s,
            self.tick_times + later.tick_times,
            dict(parts_s),
            max(self.peak_rss_mb, later.peak_rss_mb),
            later.counters,
            later.entities,
            later.places,
        )


class Meter:
    def __init__(self, worlds: int) -> None:
        self._worlds: float = worlds  # on average, over the stretch
        self._running = worlds
        self._steps = self._untimed = self._slept = 0
        self._tick_times_s: list[float] = []
        self._from = self._until = (time.perf_counter(), time.process_time())

    def note_tick(self, steps: int, seconds: float) -> None:
        self._untimed += steps
        self._tick_times_s.append(seconds)
        if self._untimed * _READINGS_A_TICK >= self._running:
            self._read_clocks()

    def _read_clocks(self) -> None:
        self._steps, self._untimed = self._steps + self._untimed, 0
        self._until = time.perf_counter(), time.process_time()

    def note_worlds(self, host: Host) -> None:
        """A tick that a world slept through was on time, and a game may open more worlds."""
        self._worlds = max(1, (self._running + len(host.running())) / 2)
        self._running = len(host.running())
        for world in host.sleeping:
            world.catch_up()
        if slept := host.counters["ticks_slept"] - self._slept:
            self._steps, self._slept = self._steps + slept, self._slept + slept
            self._read_clocks()

    def take_sample(self) -> ServerSample:
        sample = ServerSample(
            seconds=self._until[0] - self._from[0],
            ticks=self._steps / self._worlds,
            cpu_s=self._until[1] - self._from[1],
            tick_times=Histogram(self._tick_times_s),
            peak_rss_mb=psutil.Process().memory_info().rss / 1e6,
        )
        self._from, self._steps, self._tick_times_s = self._until, 0, []
        return sample


def _places(server: Server) -> Array:
    slots = server.world._store.slots
    slots = slots[(slots["state"] == ALIVE) & ~slots["everywhere"]]
    is_player = slots["seat"] != NO_SEAT
    shown = np.concatenate([slots[~is_player][:_MOST_ON_MAP], slots[is_player][:_MOST_ON_MAP]])
    width_m, depth_m = server.world.size_m
    return np.column_stack([shown["x"] / width_m, shown["y"] / depth_m, shown["seat"] != NO_SEAT])


async def host_game(parent: Parent, plan: Plan, cores: list[int]) -> None:
    """Answer with the URL, and then each request with a sample."""
    allow_sockets(plan.players)
    game = load_game(plan.target)
    # The settings may be a real server's, and bots must not play in its saved worlds.
    settings = plan.settings.model_copy(update={"save": None})
    # A load test measures the load that it was asked for, so it turns no bot away.
    limits = settings.make_limits(players=max(Limits.players, plan.players), overload_s=10**9)
    async with launched(game, settings, limits) as server:
        pin_to(cores)
        meter, parts_s = Meter(len(settings.worlds)), server._host.stopwatch.seconds
        server._on_tick = meter.note_tick
        parent.answer(server.url)
        while request := await parent.request():
            meter.note_worlds(server._host)
            sample = meter.take_sample()
            sample.parts_s, sample.counters = dict(parts_s), server.counters
            sample.entities = sum(world.entity_count for world in server.worlds.values())
            sample.places = _places(server) if plan.with_map else None
            if request == METRICS:
                sample.metrics = metrics_of(server.world, lambda error: None)
            parts_s.clear()
            parent.answer(sample)
