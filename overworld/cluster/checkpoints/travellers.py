"""A session as it goes from one shard to another, or into a checkpoint."""

import contextlib
import ipaddress
from collections import deque
from collections.abc import Iterable
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from gameplay.engine.engine import Engine
from gameplay.engine.login import Login
from gameplay.engine.saving.plain import pack_plain
from gameplay.engine.session import Session
from netcore.closing import CloseCode, Closure
from netcore.handshake import Hello
from overworld.cluster.checkpoints.cargo import unpack_with_entities
from overworld.server.peer import Peer, State
from overworld.server.stay import Crossing, Signal, Standing, Stay
from replication.netobjects.entity import Entity
from replication.netobjects.showings import SEAT_SHIFT

if TYPE_CHECKING:
    from overworld.cluster.hosting.worlds import ShardWorld
    from overworld.cluster.shard import Shard

Packed = dict[str, Any]


def pack_login(stay: Stay) -> Packed:
    """Who it is, which is all that a move to another world takes along."""
    session, login, hello = stay.session, stay.peer.login, stay.peer.hello
    data = []
    for pair in session.data.items():
        with contextlib.suppress(TypeError, ValueError, RecursionError):  # as in a save
            data.append(pack_plain(list(pair)))
    return {
        "login": (login.name, stay.peer.address, login.account, login.claims, login.world),
        "hello": (hello.audit, hello.takes_authority, hello.predict),
        "secret": stay.secret,
        "moves": stay.moves,
        "answers": stay.answers,
        "data": data,
        "profile": None if session._profile is None else session._profile._to_plain(),
    }


def pack_stay(stay: Stay, *, is_exact: bool) -> Packed:
    """With `is_exact`, it has what is in flight too, and the session can go no further here."""
    session, world = stay.session, stay.peer.world
    engine, since_s = world.engine, world.attendance._suspended.get(stay)
    packed = pack_login(stay) | {
        "id": session.id,
        "is_spectator": session.is_spectator,
        "sees": (session.team, session.view_m, session.budget_bytes_per_s, session.viewpoint),
        "avatar": (session.avatar and session.avatar.id, session._wants_avatar),
        "suspended_s": world.host.now_s() - since_s if since_s and session.suspended else None,
    }
    if not is_exact:
        return packed
    engine.post.sort_notices(session)
    engine.post.take_back(session)
    seat, showings = engine.seats.records[session._seat], engine.store.showings
    link = stay.crossing or (int(seat["inputs_taken"]), int(seat["input_credit"]), engine.tick)
    shown = [key for key in showings._masks if key >> SEAT_SHIFT == session._seat]
    slots = [key & (1 << SEAT_SHIFT) - 1 for key in shown]
    return packed | {
        "mail": (session._mail_sent, list(session._outbox)),
        "commands": (session._commands_received, list(session._commands)),
        "link": tuple(link),
        "input": engine.inputs._cells[:, :, session._seat].tobytes(),
        "shown": [
            (engine.store.slots["id"].item(slot), showings._masks[key])
            for key, slot in zip(shown, slots, strict=True)
        ],
    }


def release(stay: Stay, shard: "Shard", *, has_left: bool) -> None:
    """End a stay here, since it goes on elsewhere. Its link stays open until the next is up."""
    peer, session = stay.peer, stay.session
    world, attendance = peer.world, peer.world.attendance
    for resumer in [each for each, wanted in attendance.resuming.items() if wanted is stay]:
        resumer.link.close(CloseCode.REPLACED, "the session has gone to another shard")
    attendance._end(stay, Signal.ENDED)
    attendance._parting.remove(stay)
    shard.host.gate.presence.forget(peer.login)
    shard.desk.let_go(peer)
    if has_left:
        attendance._leave(session)
    else:
        del world.playing[session._seat]
        world.switchboard.clear(session._seat)
        world.audits.peers.pop(session._seat, None)
        world.engine.lender.remove(session)
        world.engine.unseat(session)
    shard.accounts.forget(session.account)


def seat_session(engine: Engine, packed: Packed) -> Session:
    name, _, account, claims, _ = packed["login"]
    session = engine.seat(
        name,
        takes_authority=packed["hello"][1],
        predicts=packed["hello"][2],
        is_spectator=packed["is_spectator"],
        account=account,
        claims=claims,
        session_id=packed.get("id"),
    )
    session.data.update(unpack_with_entities(engine.store, pair) for pair in packed["data"])
    if packed["profile"] is not None:
        for field, value in packed["profile"].items():
            if field in session.profile._fields:
                setattr(session.profile, field, value)
    if "sees" in packed:
        session.team, session.view_m, session.budget_bytes_per_s, session.viewpoint = packed["sees"]
        avatar_id, wants_avatar = packed["avatar"]
        session.avatar = engine.store.get(avatar_id or 0)
        session._wants_avatar = wants_avatar
    return session


def seat_stay(world: "ShardWorld", packed: Packed, *, is_exact: bool) -> Stay:
    """It waits for its client as a suspended session does, but with no hook run yet.

    Unless `is_exact`, its client may have been sent more than this knows of. It is then told that
    it has been moved, which numbers everything afresh.
    """
    engine, host, attendance = world.engine, world.host, world.attendance
    session, peer = seat_session(engine, packed), _absent_peer(world, packed)
    stay = peer.stay = Stay(session, peer, host.secrets, packed["secret"])
    peer.session, world.playing[session._seat] = session, peer
    stay.moves, stay.answers = packed["moves"], packed["answers"]
    host.places.add(stay)
    host.gate.presence.add(peer)
    world.door.claim(stay, is_spectator=session.is_spectator)
    stay.signal(Signal.LINK_LOST)
    engine.lender.set_linked(session, False)
    engine.roster.suspend(session)
    # Or it would seem to have acknowledged nothing since the world began, and be dropped.
    engine.seats.records["acked_pulse"][session._seat] = engine.shadows.pulse
    if (suspended_s := packed.get("suspended_s")) is None:
        session._suspended, stay.crossing = False, Crossing(None, 0, engine.tick)
    attendance._suspended[stay] = host.now_s() - (suspended_s or 0)
    if suspended_s:
        attendance._suspended = dict(sorted(attendance._suspended.items(), key=lambda p: p[1]))
    if not is_exact:
        stay.moves, stay.answers = world.shard.past_all(stay.moves), None
    elif "mail" in packed:
        _go_on(engine, stay, packed)
    world.rouse()
    return stay


def _go_on(engine: Engine, stay: Stay, packed: Packed) -> None:
    session = stay.session
    session._mail_sent, session._outbox = packed["mail"][0], list(packed["mail"][1])
    session._outbox_bytes = sum(map(len, session._outbox))
    engine.post.take_back(session)
    session._commands_received = packed["commands"][0]
    if commands := packed["commands"][1]:
        session._commands, engine.commands._senders[session] = deque(map(tuple, commands)), None
    for entity_id, mask in packed["shown"]:
        if (entity := engine.store.get(entity_id)) is not None:
            engine.store.showings.set_mask(entity._slot, session._seat, mask)
    if stay.crossing is not None:
        stay.crossing, held = Crossing(*packed["link"]), engine.inputs._cells[:, :, session._seat]
        held[:] = np.frombuffer(packed["input"], np.int64).reshape(held.shape)


def _absent_peer(world: "ShardWorld", packed: Packed) -> Peer:
    name, address, account, claims, only_world = packed["login"]
    audit, takes_authority, predict = packed["hello"]
    peer = Peer(world.host)
    peer.world, peer.state = world, State.GONE
    peer.login = Login(name, address=address, account=account, claims=claims, world=only_world)
    peer.hello = replace(Hello(), name=name, audit=audit, predict=predict)
    peer.hello = replace(peer.hello, takes_authority=takes_authority)
    peer.link.caller.address = None if address is None else ipaddress.ip_address(address)
    peer.link.closure = Closure(CloseCode.LINK_LOST, "its link was to another shard")
    world.host.listener.forget(peer.link)
    return peer


def control(engine: Engine, entities: Iterable[Entity]) -> None:
    """Give entities that have just come to the sessions that their columns name."""
    for entity in entities:
        if (session_id := entity.controller_id) is not None:
            engine.roster.set_controller(entity, engine.roster.session(session_id))


def give_up_on(stay: Stay) -> None:
    """Its client has not followed it, so the game is told of that as of any lost link."""
    if stay.crossing is not None and stay.standing is Standing.SUSPENDED:
        stay.crossing, world = None, stay.peer.world
        world.rouse()
        world.host.counters["suspends"] += 1
        world.engine.suspend(stay.session)
