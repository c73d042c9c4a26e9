"""Reading busy links in batches, by not waking for each message."""

import asyncio
import time

from overworld.server.host import Host

_LEAST_PLAYERS = 100
_NAP_S = 0.005
_TURNS_FOR_NATS = 2  # a message takes several turns of the loop to get through its client
_BEFORE_A_TICK_S = 0.0015  # left awake, so that the tick has the newest inputs
_LOOK_AGAIN_S = 0.5


async def nap_between_reads(host: Host) -> None:
    """Block the loop for a few milliseconds at a time while many players wake it, as over TLS.

    Inputs only wait for the tick anyway, and waking for each costs more than reading it. Run this
    only on a loop that belongs to the server.
    """
    while True:
        # libuv accepts one connection for each turn of the loop, so naps would hold up joins.
        if _players_who_wake_it(host) < _LEAST_PLAYERS or host.listener.pending:
            await asyncio.sleep(_LOOK_AGAIN_S)
            continue
        if host.is_shard:
            for _ in range(_TURNS_FOR_NATS):
                await asyncio.sleep(0)
            if host.is_committing() or not host.ticking:
                await asyncio.sleep(_BEFORE_A_TICK_S)
                continue
        due_at_s = min(world.pace.due_at_s for world in host.ticking)
        spare_s = due_at_s - time.perf_counter() - _BEFORE_A_TICK_S
        if spare_s > 0:
            time.sleep(min(spare_s, _NAP_S))  # noqa: ASYNC251
        await asyncio.sleep(0 if spare_s > 0 else _NAP_S)


def _players_who_wake_it(host: Host) -> int:
    return sum(len(world.playing) - len(world.switchboard.links) for world in host.ticking)
