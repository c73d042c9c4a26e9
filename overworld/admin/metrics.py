"""Prometheus metrics. Every label comes from the code, never from a world's or a player's name."""

import itertools
from collections import Counter
from collections.abc import Iterator, Mapping

from aiohttp import web
from prometheus_client import CollectorRegistry, Metric, ProcessCollector, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, HistogramMetricFamily
from prometheus_client.registry import Collector

from gameplay.engine.stages import Stage
from overworld.server.host import Host
from overworld.server.hosted_world import HostedWorld
from overworld.server.onlooker import Onlooker
from overworld.server.reports import Tally
from replication.netobjects.frames import Frames

MAX_LABEL_VALUES = 200
_CONTENT_TYPE = "text/plain; version=0.0.4; charset=utf-8"
_TICK_BUCKETS = (0.02, 0.05, 0.1, 0.2, 0.4, 0.6, 0.8, 1, 1.5, 2, 4)  # in budgets
_QUANTILES = {"median": 0.5, "p99": 0.99, "max": 1}


class Metrics(Onlooker, Collector):
    def __init__(self, host: Host) -> None:
        self._host = host
        self._ticks = Tally(tuple(round(share / host.game.tick_hz, 6) for share in _TICK_BUCKETS))
        self._sent_bytes = 0
        self._registry = CollectorRegistry(auto_describe=False)
        self._registry.register(self)
        ProcessCollector(registry=self._registry)

    def routes(self) -> list[web.RouteDef]:
        return [web.get("/metrics", self._scrape)]

    async def _scrape(self, _request: web.Request) -> web.Response:
        body = generate_latest(self._registry)
        return web.Response(body=body, headers={"Content-Type": _CONTENT_TYPE})

    def note_frames(self, world: HostedWorld, frames: Frames) -> None:
        self._sent_bytes += frames.total_bytes

    def after_run(self, world: HostedWorld, steps: int, seconds: float) -> None:
        if steps:
            self._ticks.add(seconds)

    def collect(self) -> Iterator[Metric]:
        host = self._host
        ticks = HistogramMetricFamily("overworld_tick_seconds", "How long a world's tick took.")
        ticks.add_metric([], _buckets(self._ticks), self._ticks.total)
        yield ticks
        yield GaugeMetricFamily(
            "overworld_tick_budget_seconds", "The time between ticks.", 1 / host.game.tick_hz
        )
        yield CounterMetricFamily(
            "overworld_snapshot_bytes", "Bytes of snapshots sent.", self._sent_bytes
        )
        parts = host.stopwatch.seconds
        yield _counter("tick_part_seconds", "Time in each system and step.", "part", parts)
        events = Counter(
            dict.fromkeys(("joins", "game_errors", "server_errors", "ticks_skipped"), 0)
        )
        events.update(host.counters)
        yield _counter("events", "How often each thing has happened.", "event", events)
        yield from self._of_worlds()
        yield _counter("client_errors", "Errors that clients saw.", "device", host.reports.errors)
        frames = HistogramMetricFamily(
            "overworld_client_frame_seconds", "Mean frame time in each report.", labels=["device"]
        )
        for device, tally in host.reports.frame_times.items():
            frames.add_metric([device], _buckets(tally), tally.total)
        yield frames

    def _of_worlds(self) -> Iterator[Metric]:
        stages = {stage.value: 0 for stage in Stage}
        states = dict.fromkeys(("playing", "spectating", "suspended"), 0)
        entities: Counter[str] = Counter()
        round_trips_s, backlog_bytes, lent = [], 0, 0
        for world in self._host.running().values():
            engine, seats = world.engine, world.engine.seats.records
            stages[engine.stage.value] += 1
            lent += len(engine.lender.ledger.lent)
            backlog_bytes += int((seats["sent_bytes"] - seats["acked_bytes"]).sum())
            for table in engine.store.tables:
                entities[table.layout.name] += table.count
            for session in engine.roster.by_id.values():
                state = "spectating" if session.is_spectator else "playing"
                states["suspended" if session.suspended else state] += 1
                if (seconds := session.round_trip_s) is not None and not session.suspended:
                    round_trips_s.append(seconds)
        round_trips_s.sort()
        ranks = _QUANTILES.items() if round_trips_s else ()
        trips = {name: round_trips_s[round(q * (len(round_trips_s) - 1))] for name, q in ranks}
        yield _gauge("worlds", "Worlds in each stage.", "stage", stages)
        yield _gauge("sessions", "Sessions in each state.", "state", states)
        yield _gauge("entities", "Entities of each type.", "type", entities)
        yield _gauge("round_trip_seconds", "Sessions' smoothed round trips.", "rank", trips)
        yield GaugeMetricFamily("overworld_lent_entities", "Entities that clients hold.", lent)
        yield GaugeMetricFamily(
            "overworld_unacknowledged_bytes",
            "Bytes that clients have yet to confirm.",
            backlog_bytes,
        )


def _buckets(tally: Tally) -> list[tuple[str, float]]:
    bounds = [*map(str, tally.bounds), "+Inf"]
    return list(zip(bounds, itertools.accumulate(tally.counts), strict=True))


def _bounded(values: Mapping[str, float]) -> Iterator[tuple[str, float]]:
    items = list(values.items())
    yield from items[:MAX_LABEL_VALUES]
    if rest := items[MAX_LABEL_VALUES:]:
        yield "(others)", sum(value for _, value in rest)


def _counter(name: str, meaning: str, label: str, values: Mapping[str, float]) -> Metric:
    family = CounterMetricFamily(f"overworld_{name}", meaning, labels=[label])
    for key, value in _bounded(values):
        family.add_metric([key], value)
    return family


def _gauge(name: str, meaning: str, label: str, values: Mapping[str, float]) -> Metric:
    family = GaugeMetricFamily(f"overworld_{name}", meaning, labels=[label])
    for key, value in _bounded(values):
        family.add_metric([key], value)
    return family
