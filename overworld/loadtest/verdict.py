"""Whether a load was held, why not, and the figures of a run."""

from collections.abc import Iterator
from typing import Any

from client_sdk.bots.sample import BYTES, SNAPSHOTS, TICKS
from overworld.loadtest.running import Run
from overworld.loadtest.server_side import ServerSample

# Shares of the game's tick rate: at 20 Hz, 19.5 ticks and 19 snapshots a second.
LEAST_TICK_SHARE = 0.975
LEAST_SNAPSHOT_SHARE = 0.95
SATURATED_SHARE = 0.9
_EDGE_SNAPSHOTS = 2  # what one bot can lack only because of when the measuring began and ended


def tick_hz_of(run: Run) -> float:
    return run.server.tick_hz if run.server else run.bots.per_s(TICKS)


def bot_faults(run: Run) -> Iterator[str]:
    """What went wrong for the bots, whatever the speed."""
    counts = run.whole.counts
    why = "; ".join(f"{n} × {reason!r}" for reason, n in run.whole.problems.most_common(3))
    if counts["refused"] or counts["dropped"]:
        yield f"{counts['refused']} bots could not join and {counts['dropped']} were dropped: {why}"
    if counts["mismatches"]:
        yield f"{counts['mismatches']} checks of a bot's mirror against the server found a mismatch"
    if counts["game_errors"]:
        yield f"the bots' code raised {counts['game_errors']} errors; the log has the first"


def faults(run: Run) -> Iterator[str]:
    """Why the load was not held. It was, if there are none."""
    yield from bot_faults(run)
    if run.was_interrupted or not run.measured_s:
        yield f"only {run.measured_s:g} of {run.plan.seconds:g} s were measured"
    if not run.measured_s:
        return
    wanted_hz = run.whole.tick_hz
    # Bots see whole ticks, so from outside a rate is only known to one tick in the time measured.
    slack_hz = 0 if run.server else 1 / run.measured_s
    if tick_hz_of(run) + slack_hz < (least := LEAST_TICK_SHARE * wanted_hz):
        yield f"the tick rate was {tick_hz_of(run):.1f} Hz, under {least:g}"
    p99_ms = run.server.tick_times.percentile_ms(99) if run.server else None
    if p99_ms is not None and p99_ms >= 1000 / wanted_hz:
        yield f"the p99 tick took {p99_ms:.1f} ms, and a tick has {1000 / wanted_hz:g}"
    if run.bots.slowest_snapshots_per_s(grace=_EDGE_SNAPSHOTS) < (
        least := LEAST_SNAPSHOT_SHARE * wanted_hz
    ):
        slowest = run.bots.slowest_snapshots_per_s()
        yield f"the slowest bot got {slowest:.1f} snapshots a second, under {least:g}"
    verified, wanted = run.whole.counts["verified"], min(run.plan.verified_bots, run.plan.players)
    if verified < wanted and not run.whole.counts["refused"]:
        yield f"only {verified} of {wanted} bots were checked against the server's state"
    for counter, whose in ("game_errors", "the game's code"), ("server_errors", "the server"):
        if errors := run.server and run.server.counters.get(counter):
            yield f"{whose} raised {errors} errors; the log has the first"


def notes(run: Run) -> Iterator[str]:
    """What a reader should know before trusting the figures."""
    if (share := run.bots.busiest_share) > SATURATED_SHARE:
        yield f"The load generator is saturated ({share:.0%} of a core); the server may hold more."
    if run.server is None:
        yield "The server is not this test's own, so its tick time, CPU and memory are unknown."
    elif not run.server_is_pinned:
        yield "The server was not pinned to a core of its own, which needs Linux and two cores."
    checked, waiting = (run.bots.counts[f"entities_{what}"] for what in ("checked", "waiting"))
    if waiting > 0.01 * checked:
        share = waiting / (waiting + checked)
        yield f"At any moment, {share:.0%} of what bots had in scope waited on a budget or a rate."
    if left := run.whole.counts["left"]:
        yield f"{left} bots left by their own choice, which lightened the load."


def time_per_tick_ms(server: ServerSample | None) -> dict[str, float]:
    """Where a tick's time goes. The last part is the CPU that no tick accounts for."""
    if server is None or not server.ticks:
        return {}
    parts_s = dict(server.parts_s)
    parts_s["reading sockets, and the rest"] = max(server.cpu_s - sum(parts_s.values()), 0)
    return {part: 1000 * seconds / server.ticks for part, seconds in parts_s.items()}


def _rounded(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _rounded(item) for key, item in value.items()}
    return round(value, 3) if isinstance(value, float) else value


def bot_figures(run: Run) -> dict[str, Any]:
    bots, counts = run.bots, run.whole.counts
    commands = {
        name: {
            "count": latency.count,
            "errors": run.whole.command_errors[name],
            "latency_ms_p50": latency.percentile_ms(50),
            "latency_ms_p99": latency.percentile_ms(99),
        }
        for name, latency in sorted(run.whole.command_latency.items())
    }
    figures = {
        "seconds": run.measured_s,
        "joined": counts["joined"],
        "refused": counts["refused"],
        "dropped": counts["dropped"],
        "resumes": counts["resumes"],
        "snapshots_per_s": bots.per_s(SNAPSHOTS),
        "bytes_per_s": bots.per_s(BYTES),
        "input_latency_ms_p50": bots.input_latency.percentile_ms(50),
        "input_latency_ms_p99": bots.input_latency.percentile_ms(99),
        "verified_bots": counts["verified"],
        "checks": counts["audits"],
        "mismatches": counts["mismatches"],
        "bot_errors": counts["game_errors"],
        "bots_cpu_share": bots.busiest_share,
        "commands": commands,
        "faults": list(bot_faults(run)),
    }
    return dict(_rounded(figures))


def figures(run: Run) -> dict[str, Any]:
    """All that `loadtest --json` prints."""
    server, found = run.server, list(faults(run))
    head = {
        "held": not found,
        "target": run.plan.target,
        "players": run.plan.players,
        "entities": server and server.entities,
        "tick_hz": tick_hz_of(run),
        "tick_ms_p50": server and server.tick_times.percentile_ms(50),
        "tick_ms_p99": server and server.tick_times.percentile_ms(99),
        "server_cpu_ms_per_tick": server and server.cpu_ms_per_tick,
        "server_rss_mb": server and server.peak_rss_mb,
    }
    tail = {
        "generator_saturated": run.bots.busiest_share > SATURATED_SHARE,
        "time_per_tick_ms": time_per_tick_ms(server),
        "counters": server and server.counters,
        "metrics": server and server.metrics,
        "faults": found,
        "notes": list(notes(run)),
    }
    return dict(_rounded(head | bot_figures(run) | tail))
