"""A run's figures in words and tables, for the terminal and the HTML report alike."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

Figures = Mapping[str, Any]


@dataclass(frozen=True)
class Table:
    title: str
    columns: Sequence[str]
    rows: Sequence[Sequence[str]]
    has_numbers: bool = True  # in every column but the first


def number(value: float | None, digits: int = 1) -> str:
    return "–" if value is None else f"{value:,.{digits}f}"


def headline(figures: Figures) -> str:
    load = f"{figures['players']:,} player{'' if figures['players'] == 1 else 's'}"
    if figures.get("max_players"):
        return f"HELD: the most that {figures['target']} held is {load}"
    if figures["held"]:
        return f"HELD: {figures['target']} held {load} for {figures['seconds']:g} s"
    return f"NOT HELD: {figures['target']} did not hold {load}"


def _summary(f: Figures) -> Iterator[tuple[str, str]]:
    yield "Bots", f"{f['joined']:,} joined, {f['refused']:,} refused, {f['dropped']:,} dropped"
    if "tick_hz" in f:
        yield "Tick rate", f"{number(f['tick_hz'], 2)} Hz"
    if f.get("tick_ms_p50") is not None:
        yield "Tick time", f"{number(f['tick_ms_p50'])} ms p50, {number(f['tick_ms_p99'])} ms p99"
        yield "Server CPU", f"{number(f['server_cpu_ms_per_tick'])} ms a tick"
        yield "Server memory", f"{number(f['server_rss_mb'], 0)} MB"
        yield "Entities", f"{f['entities']:,}"
    rate = f"{number(f['bytes_per_s'] / 1000, 2)} kB/s, {number(f['snapshots_per_s'])} snapshots/s"
    yield "Each bot receives", rate
    p50, p99 = (number(f[f"input_latency_ms_{share}"]) for share in ("p50", "p99"))
    yield "Input latency", f"{p50} ms p50, {p99} ms p99"
    checks = f"{f['verified_bots']} bots, {f['checks']:,} checks, {f['mismatches']:,} mismatches"
    yield "Checked against the server", checks
    yield "Load generator", f"{f['bots_cpu_share']:.0%} of a core"


def tables(figures: Figures) -> Iterator[Table]:
    yield Table("Summary", (), list(_summary(figures)), has_numbers=False)
    if parts := figures.get("time_per_tick_ms"):
        total = sum(parts.values())
        rows = [(part, number(ms, 2), f"{ms / total:.0%}") for part, ms in parts.items()]
        yield Table("Time per tick", ("part", "ms", "share"), rows)
    if commands := figures["commands"]:
        yield Table(
            "Commands",
            ("command", "sent", "errors", "p50 ms", "p99 ms"),
            [
                (
                    name,
                    *(f"{row[key]:,}" for key in ("count", "errors")),
                    *(number(row[f"latency_ms_{share}"]) for share in ("p50", "p99")),
                )
                for name, row in commands.items()
            ],
        )
    if trials := figures.get("trials"):
        yield Table(
            "Search",
            ("players", "verdict", "p99 tick ms", "CPU ms a tick", "load generator"),
            [
                (
                    f"{trial['players']:,}",
                    "held" if trial["held"] else "not held",
                    number(trial["tick_ms_p99"]),
                    number(trial["server_cpu_ms_per_tick"]),
                    f"{trial['bots_cpu_share']:.0%}",
                )
                for trial in trials
            ],
        )
    if counters := figures.get("counters"):
        yield Table("Server counters", (), [(name, f"{n:,}") for name, n in counters.items()])
