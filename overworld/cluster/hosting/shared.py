"""Tunables and bans. A change on any shard goes to the lead, which alone writes them."""

import logging
import math
from collections.abc import Mapping
from dataclasses import astuple
from typing import TYPE_CHECKING, Any

from gameplay.engine.tunables import checked_changes
from overworld.access.bans import Ban, subjects_of
from overworld.cluster.brokers.packing import Item, Packet
from overworld.cluster.leases.lease import Lease
from overworld.server import steering

if TYPE_CHECKING:
    from overworld.cluster.shard import Shard

log = logging.getLogger("overworld.cluster")

_LOOK_EVERY_S = 0.25
TUNABLE, BAN, VERSION = "tunable", "ban", ("version", "")

Values = dict[tuple[str, ...], Any]  # a ban that is lifted is None


class Shared:
    def __init__(self, shard: "Shard") -> None:
        self.version = 0
        self._shard, self._host = shard, shard.host
        self._agreed: Values = {}  # as the lead last said
        self._here: Values | None = None  # as this shard last had them
        self._looked_s, self._have_bans_changed = -math.inf, True
        self._tunables_seen: tuple[object, object] = None, None
        bans = self._host.gate.bans
        write_file = bans.on_change

        def note_bans(listed: list[Ban]) -> None:
            self._have_bans_changed = True
            write_file(listed)

        bans.on_change = note_bans
        shard.couriers.handlers[Item.SHARED] = self._write

    def _tunables(self) -> tuple[Mapping[str, object], Any]:
        border = self._shard.border
        return self._host.opening.tunables, border and border.engine.world.tunables

    def _read(self) -> Values:
        host, declared = self._host, self._host.game._blueprint().tunables
        given, split = self._tunables_seen = self._tunables()
        plain = (split or host.opening.tunables_with({}))._to_plain()
        usual = declared()._to_plain()
        names = {*checked_changes(declared, given, host.game.name)}
        values: Values = {(TUNABLE, n): v for n, v in plain.items() if n in names or v != usual[n]}
        values |= {key: plain[key[1]] for key in self._here or () if key[0] == TUNABLE}
        for ban in host.gate.bans.current():
            values[BAN, ban.account or "", ban.address or ""] = astuple(ban)
        self._have_bans_changed = False
        return values

    def poll(self, *, at_once: bool = False) -> None:
        shard = self._shard
        if not (at_once or shard.now_s() - self._looked_s >= _LOOK_EVERY_S):
            return
        self._looked_s = shard.now_s()
        is_same = all(a is b for a, b in zip(self._tunables(), self._tunables_seen, strict=True))
        if self._have_bans_changed or not is_same:
            before, now = self._here, self._read()
            self._here, earlier = now, before or {}
            changes = [(key, value) for key, value in now.items() if earlier.get(key) != value]
            changes += [(key, None) for key in earlier if key not in now]
            if changes:
                shard.couriers.post(shard.charter.founder, Item.SHARED, changes, before is None)
        if shard.is_lead and shard.estate.shared.get(VERSION, 0) > self.version:
            self._commit()

    def _write(self, changes: list[Any], are_defaults: bool) -> None:
        """What a shard starts with counts only where the cluster has nothing yet."""
        kept = self._shard.estate.shared
        for listed, value in changes:
            key, value = tuple(listed), tuple(value) if listed[0] == BAN and value else value
            if are_defaults and key in kept:
                if key[0] == TUNABLE and kept[key] != value:
                    log.warning("A shard's own value of %s gives way to the cluster's.", key[1])
            elif value is not None:
                kept.put(key, value)
            elif key in kept:
                kept.drop(key)
        kept.put(VERSION, kept.get(VERSION, 0) + 1)
        self._commit()

    def _commit(self) -> None:
        shard = self._shard
        listed = [pair for pair in shard.estate.shared.items() if pair[0][0] in (TUNABLE, BAN)]
        version = shard.estate.shared[VERSION]

        def tell() -> None:
            self.receive(shard.number, version, listed)
            shard.send(None, Packet.SHARED, version, listed)

        shard.journal.hurry(tell)

    def note_lease(self, lease: Lease) -> None:
        if self._shard.is_lead and lease.shared_version < self.version:
            self._shard.send(lease.shard, Packet.SHARED, self.version, list(self._agreed.items()))

    def receive(self, _sender: int, version: int, listed: list[Any]) -> None:
        if version <= self.version:
            return
        self.poll(at_once=True)  # so that a change made here is not taken for the lead's
        host, before = self._host, self._agreed
        self.version, self._agreed = version, {tuple(key): value for key, value in listed}
        news = {key: value for key, value in self._agreed.items() if before.get(key) != value}
        declared = host.game._blueprint().tunables._fields
        here = self._here or {}
        tunables = {k[1]: v for k, v in news.items() if k[0] == TUNABLE and here.get(k) != v}
        steering.tune(host, {n: v for n, v in tunables.items() if n in declared}, None)
        for key in before.keys() - self._agreed.keys():
            host.gate.bans.remove(subjects_of(key[1] or None, key[2] or None))
        for key, value in news.items():
            if key[0] == BAN and here.get(key) != tuple(value):
                ban = Ban(*value)
                subjects = subjects_of(ban.account, ban.address)
                host.gate.ban(subjects, ban.reason, ban.until and ban.until - host.gate.wall_s())
        self._here = self._read()
