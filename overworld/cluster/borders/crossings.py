"""The hand-off. Here a party is frozen, and activated; the journal transfers and commits it."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from gameplay.engine.session import Session
from overworld.cluster.borders.parties import Party, party_of
from overworld.cluster.brokers.packing import Item
from overworld.cluster.checkpoints.cargo import Rows, links_of, pack_slots, relink, unpack_rows
from overworld.cluster.checkpoints.travellers import control, pack_stay, release, seat_stay
from overworld.cluster.leases.journal import Step
from overworld.server.stay import Standing, Stay
from replication.authority.roles import EPOCH_LANE
from replication.netobjects.entity import Entity
from replication.netobjects.schema import STATE_TYPE
from replication.netobjects.structs import NO_SEAT

if TYPE_CHECKING:
    from overworld.cluster.borders.border import Border

MOST_FROZEN_PER_TICK = 256
_LINK_WAIT_S = 1.0  # for a client to open its next link, before it crosses without one


@dataclass
class _Notice:
    """A client has been told where it is going."""

    to: int
    until_s: float
    is_wanted: bool = True


class Crossings:
    def __init__(self, border: "Border") -> None:
        self.is_behind = False
        self._calm_reviews = 0  # thorough ones, since its cells changed or anything was left over
        self._cells_seen = b""
        self._border, self._shard = border, border.shard
        self._engine, self._store = border.engine, border.engine.store
        self._notices: dict[Stay, _Notice] = {}
        border.shard.couriers.handlers[Item.PARTY] = self._activate

    @property
    def is_idle(self) -> bool:
        """Whether all that its cells' moves set going has gone."""
        return self._calm_reviews > 0 and self._cells_seen == self._border.cells.is_mine.tobytes()

    def note_link(self, stay: Stay, at: int) -> bool:
        """Its client has a link waiting at that shard. Returns whether that is as it should be."""
        if (notice := self._notices.get(stay)) is None or notice.to != at:
            return False
        notice.until_s = 0
        return True

    def review(self, strays: list[int], *, is_thorough: bool) -> None:
        going: dict[int, Party] = {}
        seen: set[Entity | Session] = set()
        self.is_behind = False
        for notice in self._notices.values():
            notice.is_wanted = False
        for one in self._candidates(strays, is_thorough):
            if one in seen:
                continue
            party = party_of(self._engine, one)
            seen.update(party.entities.values(), party.sessions)
            if (to := self._destination(party)) and self._is_ready(party, to):
                if sum(len(each.entities) for each in going.values()) >= MOST_FROZEN_PER_TICK:
                    self.is_behind = True
                    continue
                together = going.setdefault(to, Party())
                together.entities |= party.entities
                together.sessions |= party.sessions
        if self._notices:
            self._notices = {stay: n for stay, n in self._notices.items() if n.is_wanted}
        if is_thorough:
            mine = self._border.cells.is_mine.tobytes()
            is_calm = mine == self._cells_seen and not self.is_behind
            self._calm_reviews, self._cells_seen = is_calm * (self._calm_reviews + 1), mine
        heard = dict(self._border.echoes.heard) if going else {}  # before any hook can emit
        for to, party in going.items():
            self._freeze(party, to, heard)

    def _candidates(self, strays: list[int], is_thorough: bool) -> Iterator[Entity | Session]:
        engine, store = self._engine, self._store
        yield from [stay.session for stay in self._notices if stay.standing is not Standing.GONE]
        if is_thorough:
            seats = engine.seats.records
            is_loose = store.slots["seat"][seats["avatar"]] != np.arange(len(seats))
            is_loose = (is_loose | (seats["avatar"] < 0)) & seats["has_viewpoint"]
            yield from map(engine.roster.by_seat.__getitem__, np.flatnonzero(is_loose).tolist())
            children = engine.lender.attachments._children
            for parent in sorted(children.keys() & store.foreign.keys()):
                yield from list(children[parent].values())
        for slot in strays:
            if not self.is_behind or store.slots["seat"][slot] != NO_SEAT:
                yield store.handle_of(slot)

    def _destination(self, party: Party) -> int:
        cells, members = self._border.cells, self._shard.members
        to, place = party.host_shard, party.place(self._engine)
        if place is not None and not to and cells.is_astray(*place):
            to = cells.owners[cells.at(*place)]
            if party.sessions:
                self._border.balancing.linger(cells.at(*place))
        to = members.successor_of(to)
        is_there = to != self._shard.number and members.is_present(to)
        return to if is_there and members.all[to].lease.is_ready else 0

    def _is_ready(self, party: Party, to: int) -> bool:
        world, now_s, is_ready = self._border.world, self._shard.now_s(), True
        if any(entity.type_name == STATE_TYPE for entity in party.entities.values()):
            return False
        for session in party.sessions:
            stay = world.playing[session._seat].stay
            is_leaving = stay.standing is Standing.GONE or session in self._engine.roster.dropped
            if is_leaving or stay.crossing is not None or world.is_moving(stay):
                is_ready = False
            elif stay.peer.link.closure is None:
                if (notice := self._notices.get(stay)) is None or notice.to != to:
                    notice = self._notices[stay] = _Notice(to, now_s + _LINK_WAIT_S)
                    self._shard.desk.route(stay.peer, to)
                notice.is_wanted = True
                # A command that waits is checked against this shard's scope, so it runs here.
                is_ready &= now_s >= notice.until_s and not session._commands
        return is_ready

    def _freeze(self, party: Party, to: int, heard: dict[int, int]) -> None:
        border, engine, store = self._border, self._engine, self._store
        lender, why = engine.lender, "it crossed to another shard"
        for session in party.sessions:
            lender.set_linked(session, False, why)
        for entity_id in party.entities:
            if (loan := lender.ledger.loans.get(entity_id)) is not None:
                lender.ledger.bring_home(loan, why)
        engine.tasks.flush()
        entities = [entity for entity in party.entities.values() if entity.alive]
        ids, slots = [each.id for each in entities], np.array([e._slot for e in entities], np.int64)
        for entity in entities:
            entity._table.cells[EPOCH_LANE, entity._find_row()] += 1
        rows, links = pack_slots(store, slots), links_of(engine, ids)
        store.slots["seat"][slots] = NO_SEAT
        stays = []
        for session in party.sessions:
            stay = border.world.playing[session._seat].stay
            self._notices.pop(stay, None)
            heard_by_it = border.echoes.heard_by(session, heard)
            stays.append(pack_stay(stay, is_exact=True) | {"heard": heard_by_it})
            release(stay, self._shard, has_left=False)
        for entity, slot in zip(entities, slots.tolist(), strict=True):
            store.set_owned(entity, False)
            store.foreign[entity.id] = to
            lender.attachments.forget(entity.id)
            engine.tasks.demote(entity)
            border.outlet.note_gone(slot, entity.id, is_handed_over=True)
            border.inlet.orphan(entity.id)
            border.errands.note_departure(entity.id, to)
        self._shard.couriers.post(to, Item.PARTY, engine.tick, rows, links, stays)
        queued, engine.dispatch._queue = engine.dispatch._queue, deque()
        for record, target in queued:
            if target is not None and target.id in party.entities:
                border.errands.send(target, record)
            else:
                engine.dispatch._queue.append((record, target))
        self._shard.host.counters["entities_handed_over"] += len(entities)
        self._shard.host.counters["crossings"] += len(stays)
        self._shard.on_step(Step.FROZEN)

    def _activate(self, tick: int, rows: list[Rows], links: list[Any], stays: list[Any]) -> None:
        self._border.clock.note_time(tick)
        self.take_in(rows, links, stays, is_exact=not self._shard.couriers.is_repeat)

    def take_in(
        self, rows: list[Rows], links: list[Any], stays: list[Any], *, is_exact: bool
    ) -> list[Entity]:
        """Become the authority. Unless `is_exact`, another may have gone on from this state."""
        border, engine, store = self._border, self._engine, self._store
        slots = [s for each in rows for s in unpack_rows(engine, each, self._is_new, owned=True)[1]]
        entities = list(map(store.handle_of, slots))
        for entity, slot in zip(entities, slots, strict=True):
            border.inlet.forget(entity.id, slot)
            border.errands.note_arrival(entity.id)
            if not is_exact:
                epoch = self._shard.past_all(entity.epoch)
                entity._table.cells[EPOCH_LANE, entity._find_row()] = epoch
        border.outlet.note_arrived(slots, [entity.epoch for entity in entities])
        relink(engine, links)
        seated = [seat_stay(border.world, each, is_exact=is_exact) for each in stays]
        control(engine, entities)
        for entity in entities:
            engine.tasks.promote(entity)
        for stay, packed in zip(seated, stays, strict=True):
            if is_exact and "heard" in packed:
                border.echoes.catch_up(stay.session, packed["heard"])
            self._shard.desk.note_seated(stay, packed)
        return entities

    def _is_new(self, entity_id: int, _epoch: int) -> bool:
        if self._store.get(entity_id) is None or entity_id in self._store.foreign:
            return True
        problem = f"entity {entity_id} is this shard's already; was it restored on two shards?"
        self._engine.guard.warn("entities_doubled", "A hand-off", problem)
        return False
