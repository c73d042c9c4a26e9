"""Waiting, with the worlds held still, until a simulation's clients have all that they are owed."""

import math
from typing import TYPE_CHECKING

from gameplay.engine.stages import Stage
from overworld.server.peer import Peer, State
from overworld.simulated_client import SimulatedClient
from replication.netobjects.audit import Expected

if TYPE_CHECKING:
    from overworld.simulation import Simulation

_MOST_SETTLING_S = 120.0


def settle(simulation: "Simulation") -> dict[SimulatedClient, Expected]:
    """What each client that can be reached should now hold."""
    host = simulation._host
    laggard: SimulatedClient | None = None
    # For each client, the link and the snapshot that completed what it should hold
    last_needed: dict[SimulatedClient, tuple[Peer, int]] = {}

    def count() -> tuple[int, int]:
        hosts = simulation._hosts()
        playing = sum(len(world.playing) for each in hosts for world in each.worlds.values())
        return sum(each.counters.total() for each in hosts), playing

    for _ in range(math.ceil(_MOST_SETTLING_S * host.game.tick_hz)):
        counted = count()
        simulation._advance(simulate=False)
        if counted != count():
            last_needed.clear()  # someone came or went, and a hook may have changed the world
        # A view is costly to work out, so while one client is known to wait, look at no other.
        if laggard and _is_in_step(laggard) and _expected_by(laggard).waiting:
            continue
        reachable = [client for client in simulation._clients if not client.link.is_cut]
        if (laggard := next(filter(_is_between_links, reachable), None)) is not None:
            continue
        playing = {client: _expected_by(client) for client in reachable if _is_in_step(client)}
        for client, expected in playing.items():
            uplink, session = client._uplink, client._peer.session
            sent = session._engine.seats.records["sent_snapshots"].item(session._seat)
            has_arrived = uplink.snapshots - uplink._earlier_snapshots
            peer, needed = last_needed.setdefault(client, (client._peer, sent))
            if expected.waiting or session._outbox or peer is not client._peer:
                del last_needed[client]
                laggard = client
            elif has_arrived < needed:
                laggard = laggard or client
        if laggard is None:
            return playing
    raise AssertionError(f"{laggard!r} still lacks changes after {_MOST_SETTLING_S:g} s")


def _is_in_step(client: SimulatedClient) -> bool:
    is_playing = client._peer.state is State.PLAYING and not client._peer.unconfirmed_moves
    return client.connected and not client.link.is_cut and is_playing


def _is_between_links(client: SimulatedClient) -> bool:
    peer = client._peer
    if peer.state is State.WAITING and hasattr(peer, "world") and peer in peer.world.joining:
        return peer.world.engine.stage is not Stage.LOADING
    return not (_is_in_step(client) and client._uplink.is_synced)


def _expected_by(client: SimulatedClient) -> Expected:
    return client._peer.world.expected_by(client._peer)
