"""A run second by second, for the live view and the plots."""

from dataclasses import dataclass

from client_sdk.bots.sample import BYTES, SNAPSHOTS, BotSample
from overworld.loadtest.server_side import ServerSample


@dataclass(frozen=True)
class Moment:
    """A figure is None where there was nothing to measure, or no view of the server."""

    at_s: float
    is_measured: bool
    players: int
    snapshots_per_s: float | None
    kb_per_s: float | None
    input_ms_p50: float | None
    input_ms_p99: float | None
    bots_cpu_percent: float
    tick_ms_p50: float | None
    tick_ms_p99: float | None
    server_cpu_percent: float | None
    server_rss_mb: float | None


def moment_of(
    at_s: float, is_measured: bool, players: int, bots: BotSample, server: ServerSample | None
) -> Moment:
    return Moment(
        at_s,
        is_measured,
        players,
        bots.per_s(SNAPSHOTS) if players else None,
        bots.per_s(BYTES) / 1000 if players else None,
        bots.input_latency.percentile_ms(50),
        bots.input_latency.percentile_ms(99),
        100 * bots.busiest_share,
        server.tick_times.percentile_ms(50) if server else None,
        server.tick_times.percentile_ms(99) if server else None,
        100 * server.cpu_s / server.seconds if server and server.seconds else None,
        server.peak_rss_mb if server else None,
    )
