"""Worlds, sessions and tunables as the API shows them."""

from dataclasses import asdict
from typing import Any

from gameplay.engine.session import Session
from gameplay.engine.tunables import Tunables
from overworld.server.hosted_world import HostedWorld


def describe_world(hosted: HostedWorld) -> dict[str, Any]:
    engine, world = hosted.engine, hosted.engine.world
    return {
        **engine.room.describe(),
        "stage": engine.stage.value,
        "is_asleep": engine.is_asleep,
        "tick": world.tick,
        "time_s": world.time_s,
        "entities": len(engine.store.slot_by_id),
    }


def describe_session(hosted: HostedWorld, session: Session) -> dict[str, Any]:
    engine, peer = hosted.engine, hosted.playing[session._seat]
    seat, borrower = engine.seats.records[session._seat], engine.lender.borrowers.get(session)
    report, round_trip_s = hosted.host.reports.of(peer.stay), session.round_trip_s
    return {
        "world": engine.world.name,
        "id": session.id,
        "name": session.name,
        "account": session.account,
        "address": peer.address,
        "is_spectator": session.is_spectator,
        "suspended": session.suspended,
        "avatar": session.avatar and session.avatar.id,
        "round_trip_ms": None if round_trip_s is None else round(round_trip_s * 1000, 1),
        "bytes_sent": int(seat["sent_bytes"]),
        "backlog_bytes": backlog_of(session),
        "in_scope": len(engine.seats.slots_in_scope(session._seat)),
        "holds": sum(len(loan.members) for loan in borrower.loans) if borrower else 0,
        "client": report and asdict(report),
    }


def backlog_of(session: Session) -> int:
    """What it has been sent and has not acknowledged, and the mail that waits for it."""
    records, seat = session._roster.seats.records, session._seat
    unacked: int = records["sent_bytes"].item(seat) - records["acked_bytes"].item(seat)
    return (0 if session.suspended else unacked) + session._outbox_bytes


def describe_tunables(tunables: Tunables) -> dict[str, Any]:
    shared = tunables._shared()
    return {
        name: {"value": shared[name], **field.describe()}
        if name in shared
        else {"kind": field.kind, "server_only": True}
        for name, field in tunables._fields.items()
    }
