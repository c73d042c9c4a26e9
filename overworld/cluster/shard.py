"""One process of a cluster: a host, and all that ties it to the others."""

import contextlib
import logging
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from netcore.closing import CloseCode
from overworld.cluster.borders.balancing import PLAYER_LOAD
from overworld.cluster.borders.border import Border
from overworld.cluster.brokers.broker import Broker, Unavailable
from overworld.cluster.brokers.chores import Chore, Chores
from overworld.cluster.brokers.packing import Item, Packet, pack, unpack
from overworld.cluster.charter import Charter, Terms, layout_of
from overworld.cluster.checkpoints.keeping import Keeping
from overworld.cluster.draining import Draining
from overworld.cluster.founding import Founding
from overworld.cluster.hosting.accounts import Accounts
from overworld.cluster.hosting.desk import Desk
from overworld.cluster.hosting.rooms import Rooms
from overworld.cluster.hosting.shared import Shared
from overworld.cluster.hosting.worlds import ShardWorld, take_mover
from overworld.cluster.leases.couriers import Couriers
from overworld.cluster.leases.estate import Estate
from overworld.cluster.leases.inheriting import Inheriting
from overworld.cluster.leases.journal import Journal, Step
from overworld.cluster.leases.lease import Lease, Tenure
from overworld.cluster.leases.members import Members
from overworld.cluster.leases.questions import Questions
from overworld.server.host import Host

log = logging.getLogger("overworld.cluster")

POLL_EVERY_S = 0.05
_PAST_BITS = 12


class Shard:
    """Call `start`, and then `poll` every POLL_EVERY_S, until `on_end` is called.

    That is given None after a drain, and otherwise what stopped it: Fenced, if another shard has
    taken its place. It has then written nothing more, and its host is of no further use.
    """

    charter: Charter

    def __init__(self, host: Host, broker: Broker, url: str, terms: Terms) -> None:
        self.host, self.broker, self.url, self.terms = host, broker, url, terms
        self.now_s = host.now_s
        self.number = 0
        self.layout = layout_of(host.game)
        self.has_joined = self.has_ended = self.is_lead = False
        self.split_name: str | None = None
        self.border: Border | None = None
        self.on_step: Callable[[Step], None] = lambda _: None
        self.on_end: Callable[[Exception | None], None] = lambda _: None
        self.roomy_limits = replace(host.limits, worlds=1 << 30)  # an heir can refuse nothing
        self.chores = Chores(host.now_s, self.finish)
        self.estate = Estate()
        self.tenure = Tenure(broker, host.now_s)
        self.members, self.journal, self.couriers = Members(self), Journal(self), Couriers(self)
        self.inheriting, self.draining = Inheriting(self), Draining(self)
        self.questions, self.rooms, self.founding = Questions(self), Rooms(self), Founding(self)
        self.accounts, self.shared = Accounts(self), Shared(self)
        self.keeping = host.directory.stored = Keeping(self)
        self.desk = host.placing = Desk(self)
        self.couriers.handlers[Item.MOVER] = lambda *parts: take_mover(self, *parts)
        host.opening.make_world = lambda _, engine, serial: ShardWorld(self, engine, serial)
        host.is_shard, host.is_committing = True, lambda: self.journal.is_writing
        host.survey_cluster = self.survey
        self._could_act = False
        self._arrivals = 0
        self._receivers: dict[int, Callable[..., None]] = {
            Packet.LEASE: self._receive_lease,
            Packet.PARCEL: self.couriers.receive,
            Packet.RECEIPT: self.couriers.note_receipt,
            Packet.FRAME: self._receive_frame,
            Packet.QUESTION: self.questions.receive,
            Packet.REPLY: self.questions.note_reply,
            Packet.ROOMS: self.rooms.receive,
            Packet.SHARED: self.shared.receive,
        }

    @property
    def may_act(self) -> bool:
        """Whether no other shard can yet have taken this one for dead."""
        return self.now_s() < self.tenure.good_until_s and not self.has_ended

    @property
    def is_cut_off(self) -> bool:
        """For so long that its players had better look for their sessions elsewhere."""
        is_over = self.now_s() - self.tenure.written_s > self.terms.lease_s
        return self.has_ended or (is_over and self.has_joined and not self.draining.is_sealed)

    @property
    def is_ready(self) -> bool:
        return self.has_joined and (self.border is None or self.border.is_ready)

    @property
    def is_settled(self) -> bool:
        """Whether, as far as it knows, all that the cluster has is on some shard that runs."""
        return self.has_joined and self.members.are_all_present and not self.inheriting.is_busy

    @property
    def takes_parcels(self) -> bool:
        is_open = self.has_joined and not (self.keeping.dormant or self.draining.is_sealing)
        return is_open and self.may_act

    def past_all(self, count: int) -> int:
        """An epoch, or a count of moves, that no shard can have reached under an earlier lease."""
        return max(count + 1, self.tenure.revision << _PAST_BITS)

    def start(self) -> None:
        self.chores.start(self.founding.join())

    def poll(self) -> None:
        with self._ending_on_error():
            self.chores.poll()
            if self.has_joined and not self.has_ended:
                self._poll()

    def _poll(self) -> None:
        could_act, self._could_act = self._could_act, self.may_act
        if self._could_act and not could_act:
            self.members.forgive()
        elif could_act and not self._could_act and not self.draining.is_sealed:
            self.host.counters["leases_lapsed"] += 1
            log.warning("This shard could not renew its lease, and stands still until it has.")
        self.questions.poll()
        self.desk.poll()
        if self._could_act and not self.draining.is_sealing:
            for part in (self.inheriting, self.founding, self.couriers, self.shared, self.rooms):
                part.poll()
            self.accounts.poll()
            self.keeping.poll()
        self.journal.poll()

    def after_tick(self) -> None:
        counters = self.host.counters
        if (arrivals := counters["joins"] + counters["moves"]) != self._arrivals:
            self._arrivals = arrivals
            self.journal.hurry()
        self.journal.poll()

    def send(self, to: int | None, kind: Packet, *parts: object) -> None:
        if not self.has_ended:
            self.broker.publish(to, pack((kind, self.number, *parts)))

    def receive(self, message: bytes) -> None:
        with self._ending_on_error():
            kind, sender, *parts = unpack(message)
            member = self.members.all.get(sender)
            is_colleague = member is not None and member.lease.layout == self.layout
            if not self.has_ended and (kind == Packet.LEASE or (is_colleague and self.has_joined)):
                self.members.note_heard(sender)
                self._receivers[kind](sender, *parts)
                if kind != Packet.FRAME and self.has_joined:
                    self.journal.poll()

    def _receive_frame(self, *parts: Any) -> None:
        if self.border:
            self.border.receive(*parts)

    def _receive_lease(self, sender: int, *parts: Any) -> None:
        if sender not in self.members.all:
            self.rooms.hurry(tells_all=True)
        self.members.receive(sender, *parts)
        if self.has_joined and self.may_act and not self.draining.is_sealing:
            self.inheriting.poll()

    def note_lease(self, lease: Lease) -> None:
        if self.has_joined:
            self.couriers.note_lease(lease)
            self.shared.note_lease(lease)
            if self.border is not None:
                self.border.balancing.note_lease(lease)

    def note_inherited(self) -> None:
        for number in self.estate.stands_for.keys() - {self.number}:
            self.members.note_heir(number, self.number)
        if self.border is not None:
            self.border.balancing.note_cells()

    def describe(self) -> Lease:
        host, estate, balancing = self.host, self.estate, self.border and self.border.balancing
        worlds = host.directory.by_code.values()
        stores = [world.engine.store for world in worlds]
        entities = sum(len(store.slot_by_id) - len(store.foreign) for store in stores)
        return Lease(
            shard=self.number,
            url=self.url,
            layout=self.layout,
            lease_s=self.terms.lease_s,
            stands_for=tuple(estate.stands_for),
            cells=dict(estate.cells),
            received=dict(estate.received),
            players=host.players,
            load=entities + PLAYER_LOAD * (host.players + len(worlds)),
            cell_loads=balancing.loads() if balancing else {},
            plan=balancing.plan if balancing and self.is_lead else (),
            shared_version=self.shared.version,
            is_ready=self.is_ready,
            is_draining=self.draining.has_begun,
            has_stopped=self.draining.is_sealed,
        )

    def survey(self) -> dict[str, Any]:
        """The cluster as this shard knows it, for the inspector."""
        members, cells = self.members, self.border and self.border.cells
        owners = [members.successor_of(owner) for owner in cells.owners] if cells else []
        shards = [
            {
                "shard": number,
                **{key: getattr(member.lease, key) for key in ("url", "players", "load")},
                "cells": owners.count(number),
                "is_lead": self.has_joined and self.charter.founder in member.lease.stands_for,
                "is_draining": member.lease.is_draining,
                "is_present": members.is_present(number),
            }
            for number, member in sorted(members.all.items())
        ]
        return {"shard": self.number, "world": self.split_name, "owners": owners, "shards": shards}

    def discard(self, keys_under: str | None, objects: list[str]) -> Chore[None]:
        """What nothing refers to any more. If the store does not answer, it is left there."""
        with contextlib.suppress(Unavailable):
            if keys_under is not None:
                yield self.broker.purge(keys_under)
            for name in objects:
                yield self.broker.delete_object(name)

    @contextlib.contextmanager
    def _ending_on_error(self) -> Any:
        """Its state may be half changed, so it is safer dead: its heir starts from a commit."""
        try:
            yield
        except Exception as error:
            self.finish(error)

    def finish(self, error: Exception | None) -> None:
        if not self.has_ended:
            self.has_ended = True
            self.chores.stop()
            for link in list(self.host.listener.links):
                link.close(CloseCode.SILENT, "this shard has stopped")
            self.on_end(error)
