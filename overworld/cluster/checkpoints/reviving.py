"""Bringing an inherited world back, or merging an inherited part into this shard's own."""

import functools
import logging
from typing import TYPE_CHECKING, Any

import numpy as np
import zstandard

from gameplay.engine.engine import Engine
from gameplay.engine.errors import SaveError
from gameplay.engine.saving.document import decode
from gameplay.engine.saving.plain import pack_plain
from gameplay.engine.saving.restoring import awaken, fill
from overworld.cluster.borders.border import Border
from overworld.cluster.brokers.chores import Chore
from overworld.cluster.brokers.packing import unpack
from overworld.cluster.charter import ClusterError
from overworld.cluster.checkpoints import cargo
from overworld.cluster.checkpoints.keeping import Kept, Opening
from overworld.cluster.checkpoints.travellers import Packed, control, seat_session, seat_stay
from overworld.cluster.hosting.worlds import ShardWorld
from overworld.cluster.leases.estate import read_object
from replication.authority.roles import EPOCH_LANE
from replication.netobjects.entity import Entity
from replication.netobjects.structs import ALIVE

if TYPE_CHECKING:
    from overworld.cluster.shard import Shard

log = logging.getLogger("overworld.cluster")

SESSION_BITS = 32  # of a session's id or a timer's number, after its shard's


def revive(shard: "Shard", key: str, *, is_exact: bool) -> Chore[None]:
    kept, stays, saved = Kept(*shard.estate.parts[key]), [], None
    if kept.checkpoint:
        stored = yield from read_object(shard.broker, kept.checkpoint)
        stays, saved = unpack(zstandard.decompress(stored))
    while not shard.may_act:
        yield shard.terms.lease_s / 16
    numbered = sorted(each for each in shard.estate.deltas.items() if each[0][0] == key)
    deltas = [unpack(packed) for _, packed in numbered]
    is_exact &= saved is not None and not deltas
    try:
        if shard.border is not None and kept.name == shard.split_name:
            _merge(shard.border, saved, stays, deltas, is_exact)
            shard.keeping.drop(key)
        else:
            start = functools.partial(_restart, kept, saved, stays, deltas, is_exact)
            _reopen(shard, key, kept, start)
    except SaveError as error:
        raise ClusterError(
            f"the checkpoint of {kept.name!r} does not fit the game: {error}"
        ) from None
    del shard.keeping.dormant[key]


def _reopen(shard: "Shard", key: str, kept: Kept, start: Any) -> None:
    host, room = shard.host, dict(kept.room)
    if kept.name in host.running():
        log.error("Two shards had a world named %r. This one keeps its own.", kept.name)
        shard.keeping.drop(key)
        return
    shard.keeping.opening = Opening(kept.name, room.pop("code"), key, start)
    declared = host.game.rooms.options._fields
    options = {name: value for name, value in kept.options.items() if name in declared}
    limits, host.limits = host.limits, shard.roomy_limits
    try:
        host.opening.open_world(kept.name, {}, options, **room)
    except SaveError:
        raise
    except Exception:  # in the game's own hooks, which would fail on any other shard too
        log.exception("The world %r could not be started again, and is given up.", kept.name)
        shard.keeping.drop(key)
    finally:
        shard.keeping.opening, host.limits = None, limits


def _latest(stays: list[Packed], deltas: list[Any]) -> dict[int, Packed]:
    found = {stay["id"]: stay for stay in stays}
    for delta in deltas:
        for session_id in delta.get("left", ()):
            found.pop(session_id, None)
        found |= {stay["id"]: stay for stay in delta.get("stays", ())}
    return found


def _everything(engine: Engine) -> list[Entity]:
    """By slot, since one that left and came back has a dying row with the same id."""
    store = engine.store
    slots = np.concatenate([table.slots[: table.count] for table in store.tables])
    return list(map(store.handle_of, slots[store.state_of[slots] == ALIVE].tolist()))


def _restart(
    kept: Kept,
    saved: Any,
    stays: list[Packed],
    deltas: list[Any],
    is_exact: bool,
    world: ShardWorld,
) -> None:
    """Those who left after the checkpoint leave again, and those who came after it join again."""
    engine, shard, latest = world.engine, world.shard, _latest(stays, deltas)
    world.order = kept.order
    if saved is None:
        engine.start()
    else:
        fill(engine, decode([saved]), is_whole=True)
    engine.roster.last_id = shard.number << SESSION_BITS
    for table in () if is_exact else engine.store.tables:
        epochs = table.cells[EPOCH_LANE, : table.count]
        np.maximum(epochs + 1, shard.past_all(0), out=epochs)
    gone = [seat_session(engine, each) for each in stays if each["id"] not in latest]
    staying = [each for each in stays if latest.pop(each["id"], None)]
    seated = [(seat_stay(world, each, is_exact=is_exact), each) for each in staying]
    if saved is not None:
        control(engine, _everything(engine))
        awaken(engine)
    for session in gone:
        engine.leave(session)
    for each in latest.values():
        fresh = {key: value for key, value in each.items() if key != "sees"}
        fresh["data"] = []
        seated.append((seat_stay(world, fresh, is_exact=False), fresh))
        engine.greet(seated[-1][0].session)
    engine.settle()
    for stay, packed in seated:
        shard.desk.note_seated(stay, packed)


def _merge(border: Border, saved: Any, stays: list[Any], deltas: list[Any], is_exact: bool) -> None:
    """A save fills only a new engine, so the part is put together in one, and handed over."""
    engine = border.engine
    dead = Engine(engine.game, engine.world.name, 0, engine.world.tunables, engine.around)
    if saved is not None:
        fill(dead, decode([saved]), is_whole=False)
    for delta in deltas:
        for entity in filter(None, map(dead.store.get, delta.get("gone", ()))):
            dead.store.kill(entity._table, [entity._slot])
        for rows in delta.get("rows", ()):
            cargo.unpack_rows(dead, rows, lambda *_: True, owned=True)
        dead.lender.forget_the_dying()
        cargo.relink(dead, delta.get("links", ()))
    if saved is not None and not border.is_ready and dead.tick >= engine.tick:
        engine.tick, engine.running_ticks = dead.tick, dead.running_ticks
        engine.stage = engine.last_live_stage = dead.stage
        engine.tasks.now_tick = dead.running_ticks
    if saved is not None:
        border.clock.note_time(dead.tick)
    _merge_resources(dead, engine)
    entities = _everything(dead)
    rows = cargo.pack_slots(dead.store, np.array([each._slot for each in entities], np.int64))
    links = cargo.links_of(dead, [each.id for each in entities])
    border.crossings.take_in(rows, links, list(_latest(stays, deltas).values()), is_exact=is_exact)
    for tick, number in sorted(dead.timers._due):
        event, period = dead.timers._set[number]
        event = cargo.unpack_record(engine, cargo.pack_record(event))
        engine.timers.put(number, event, tick, period)
    for record, target in dead.dispatch._queue:
        here = target and engine.store.get(target.id)
        if target is None or here is not None:
            engine.dispatch.add(cargo.unpack_record(engine, cargo.pack_record(record)), here)
    if entities:
        engine.call_hooks("load")
    border.shard.keeping.parts[border.world].due_s = 0


def _merge_resources(dead: Engine, engine: Engine) -> None:
    def merge(cls: Any, theirs: Any) -> None:
        other = cls()
        saved = cargo.unpack_with_entities(engine.store, pack_plain(theirs.to_save()))
        other.from_save(saved, engine.world)
        if cls in engine.world._resources:
            engine.world._resources[cls].merge(other)
        else:
            engine.world._resources[cls] = other

    for cls, theirs in dead.world._resources.items():
        if cls in engine.game._resources.values():
            engine.guard.call(merge, cls, theirs)
