"""Parcels between shards. Each arrives once and in order, whoever dies on the way.

A parcel leaves only when its sender has committed it, and stays in the sender's estate until its
receiver has committed it too. An heir goes on with both ends of a dead shard's channels.
"""

import itertools
import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from overworld.cluster.brokers.packing import Item, Packet, pack, unpack
from overworld.cluster.leases.journal import Step
from overworld.cluster.leases.lease import Channel, Lease

if TYPE_CHECKING:
    from overworld.cluster.shard import Shard

_RESEND_S = 0.25
_RESENT_AT_ONCE = 32


@dataclass
class _Way:
    """How far a channel's parcels have got."""

    released: int = 0
    to: int = 0
    arrived: int = 0  # as far as `to` has said
    sent_s: float = -math.inf


class Couriers:
    """A handler is given an item's parts. `is_repeat` says that a shard that has died may have had
    this parcel already.
    """

    def __init__(self, shard: "Shard") -> None:
        self.handlers: dict[Item, Callable[..., None]] = {}
        self.is_repeat = False
        self._shard = shard
        self._estate = shard.estate
        self._unsealed: dict[int, list[bytes]] = {}  # by receiver, each item packed
        self._has_party = False  # among those
        self._ways: dict[Channel, _Way] = {}

    @property
    def is_busy(self) -> bool:
        return bool(self._unsealed or self._estate.outbox)

    def post(self, to: int, kind: Item, *parts: object) -> None:
        to = self._shard.members.successor_of(to)
        self._unsealed.setdefault(to, []).append(pack((kind, *parts)))
        self._has_party |= kind is Item.PARTY
        self._shard.journal.hurry()

    def holds(self, mark: bytes) -> bool:
        """Whether these bytes are in anything that is on its way."""
        waiting = itertools.chain(self._estate.outbox.values(), *self._unsealed.values())
        return any(mark in packed for packed in waiting)

    def seal(self) -> tuple[dict[Channel, int], bool]:
        """Put what was posted in the estate. Returns what `release` takes, and whether any entity
        or session is among it.
        """
        estate, has_party, self._has_party = self._estate, self._has_party, False
        for to, items in self._unsealed.items():
            channel = self._shard.number, to
            estate.sent.put(channel, number := estate.sent.get(channel, 0) + 1)
            estate.outbox.put((channel, number), pack(items))
        self._unsealed.clear()
        return {channel: estate.sent[channel] for channel, _ in estate.outbox}, has_party

    def release(self, committed: dict[Channel, int]) -> None:
        for channel, last in committed.items():
            way = self._ways.setdefault(channel, _Way())
            first, way.released = way.released + 1, last
            self._send(channel, way, first)

    def poll(self) -> None:
        now_s = self._shard.now_s()
        for channel, way in list(self._ways.items()):
            is_rerouted = way.to != self._shard.members.successor_of(channel[1])
            if is_rerouted or (way.arrived < way.released and now_s - way.sent_s >= _RESEND_S):
                self._send(channel, way, 0)

    def _send(self, channel: Channel, way: _Way, first: int) -> None:
        shard = self._shard
        if (to := shard.members.successor_of(channel[1])) != way.to:
            way.to, way.arrived, first = to, 0, 0
        first = max(first, way.arrived + 1)
        kept = (n for each, n in self._estate.outbox if each == channel)
        for number in sorted(n for n in kept if first <= n <= way.released)[:_RESENT_AT_ONCE]:
            way.sent_s, parcel = shard.now_s(), self._estate.outbox[channel, number]
            if to == shard.number:
                self.receive(to, *channel, number, parcel)
            else:
                shard.send(to, Packet.PARCEL, *channel, number, parcel)

    def receive(self, sender: int, origin: int, meant_for: int, number: int, parcel: bytes) -> None:
        shard, estate, channel = self._shard, self._estate, (origin, meant_for)
        if meant_for not in estate.stands_for or not shard.takes_parcels:
            return
        if number == estate.received.get(channel, 0) + 1:
            estate.received.put(channel, number)
            self.is_repeat = not estate.stands_for[meant_for]
            items = list(map(unpack, unpack(parcel)))
            for kind, *parts in items:
                self.handlers[kind](*parts)
            if any(item[0] == Item.PARTY for item in items):
                shard.on_step(Step.ACTIVATED)
                shard.journal.later(lambda: shard.on_step(Step.SETTLED))
            if shard.draining.has_begun:
                shard.journal.hurry()
        receipt = *channel, estate.received.get(channel, 0)
        if sender == shard.number:
            self.note_receipt(sender, *receipt)
        else:
            shard.send(sender, Packet.RECEIPT, *receipt)

    def note_receipt(self, sender: int, origin: int, meant_for: int, number: int) -> None:
        """It stops the resending. Only the receiver's lease says that a parcel is safe."""
        if (way := self._ways.get((origin, meant_for))) is not None and way.to == sender:
            way.arrived = max(way.arrived, number)

    def note_lease(self, lease: Lease) -> None:
        outbox = self._estate.outbox
        for key in [key for key in outbox if key[1] <= lease.received.get(key[0], 0)]:
            outbox.drop(key)
        for channel in self._ways.keys() - {channel for channel, _ in outbox}:
            del self._ways[channel]
