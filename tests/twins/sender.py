"""The slow twin of scope, priority, budget and pacing: the snapshots that one session should get.

It takes two things from the real server: which free handle each newcomer got, and the mail's size.
"""

import itertools
import math
from collections import Counter
from dataclasses import dataclass

from twins import coding
from twins.reference import HAS_MAIL, HELD_BACK, LEAVE, RESET, SYNCED, varint

from replication.netobjects.structs import KNOWN, NEW

OVERHEAD_BYTES = 14


@dataclass
class Pair:
    handle: int
    is_initial: bool
    held: dict | None = None
    priority: int = 0
    is_pulled: bool = False


class Sender:
    def __init__(self, client, publisher, game_options, limits):
        self.client, self.session, self.publisher = client, client.session, publisher
        self.leave_ratio = game_options["leave_ratio"]
        self.tiers = sorted(game_options.get("rate_tiers", {}).items())
        self.limits = limits
        self.tick_hz = publisher.world.tick_hz
        self.pairs, self.leaving, self.events = {}, [], []
        self.sent = []  # the size of each frame
        self.debt = 0
        self.is_synced = False
        self.seen = Counter()  # which rare cases came up

    def check(self, cited):
        """Hold what the client got in this tick against what it should have got."""
        self._rescope(cited)
        wanted = {entity: self._shown(entity) for entity in self.pairs}
        for entity, pair in self.pairs.items():
            if pair.held == wanted[entity]:
                pair.priority, pair.is_pulled = 0, False
        if self._is_paced():
            assert len(self.client.snapshots) == len(self.sent)
            self.seen["paced"] += 1
            return
        assert len(self.client.snapshots) == len(self.sent) + 1
        snapshot = self.client.snapshots[-1]
        assert snapshot.record_bytes == self._write(wanted, snapshot.mail_size)

        flags = (0 if self.sent else RESET) | (HAS_MAIL if snapshot.mail else 0)
        flags |= HELD_BACK if any(pair.held != wanted[e] for e, pair in self.pairs.items()) else 0
        if not self.is_synced:
            self.is_synced = not any(p.is_initial and p.held is None for p in self.pairs.values())
            flags |= SYNCED if self.is_synced else 0
            self.seen["long resync"] += not self.is_synced
        self.sent.append(self.client.frame_sizes[-1])
        head = snapshot.flags, snapshot.number, snapshot.tick
        assert head == (flags, len(self.sent), self.publisher.world.tick)
        assert [item[2]["who"] for item in snapshot.mail[1:] if item[0] == "event"] == self.events
        self.events = []

    def _is_own(self, entity):
        avatar = self.session.avatar
        return entity.controller == self.session.id or (avatar and avatar.id == entity.id)

    def _is_allowed(self, entity):
        return not entity.visibility.hidden and entity.visibility.team in (None, self.session.team)

    def _distance_m(self, entity):
        here = self.session.viewpoint
        return math.dist(here, entity.position) if here and entity.position else 0

    def _sees(self, entity):
        radius_m = self.session.view_m * (self.leave_ratio if entity in self.pairs else 1)
        is_near = self.session.viewpoint and self._distance_m(entity) <= radius_m
        is_near = is_near or entity.visibility.always or entity.position is None
        return self._is_own(entity) or (is_near and self._is_allowed(entity))

    def _rescope(self, cited):
        entities, avatar = self.publisher.entities, self.session.avatar
        if avatar and entities[avatar.id].position:
            assert self.session.viewpoint == entities[avatar.id].position
        scope = {entity for entity in entities.values() if self._sees(entity)}
        ended = set()
        for entity in self.pairs.keys() - scope:
            if (pair := self.pairs.pop(entity)).held is not None:
                self.leaving.append(pair.handle)
                ended.add(entity.id)

        real = self.publisher.world._engine.seats.pairs_of(self.session._seat)
        listed = enumerate(real[["slot", "state"]].tolist())
        handles = {slot: handle for handle, (slot, state) in listed if state in (NEW, KNOWN)}
        assert handles.keys() == {entity.slot for entity in scope}
        taken = {*self.leaving, *(pair.handle for pair in self.pairs.values())}
        free = (handle for handle in itertools.count() if handle not in taken)
        for entity in sorted(scope - self.pairs.keys(), key=lambda new: handles[new.slot]):
            assert handles[entity.slot] == next(free)
            self.pairs[entity] = Pair(handles[entity.slot], is_initial=not self.sent)

        for entity_id, (visibility, was_own) in cited.items():
            if is_seen := entities.get(entity_id) in self.pairs:
                self.pairs[entities[entity_id]].is_pulled = True
            elif entity_id in ended and entity_id not in entities:
                is_allowed = not visibility.hidden and visibility.team in (None, self.session.team)
                is_seen = is_allowed or self.session in was_own
                self.seen["event about the gone"] += is_seen
            self.events.append(entity_id if is_seen else None)

    def _shown(self, entity):
        steps, granted = dict(entity.defaults), 0
        for bit, node in enumerate(entity.type["nodes"]):
            is_own = node["audience"] == "controller" and entity.controller == self.session.id
            if is_own or self.session in entity.shown_to.get(node["path"], ()):
                self.seen["node shown"] += not is_own
                granted |= 1 << bit
            elif node["audience"] != "everyone":
                continue
            for field in node["fields"]:
                path = f"{node['path']}.{field['name']}"
                steps[path] = entity.steps[path]
                if field["kind"] == "ref" and steps[path]:
                    steps[path] = self._id_as_seen(steps[path], "ref")
                elif field["kind"] == "list":
                    steps[path] = [self._item_as_seen(field, item) for item in steps[path]]
                elif field["kind"] == "map":
                    steps[path] = [[k, self._item_as_seen(field, item)] for k, item in steps[path]]
        return steps | {"$roles.granted": granted}

    def _id_as_seen(self, entity_id, case):
        is_seen = self.publisher.entities.get(entity_id) in self.pairs
        self.seen[f"{case} {'shown' if is_seen else 'withheld'}"] += 1
        return entity_id * is_seen

    def _item_as_seen(self, container, item):
        return [
            self._id_as_seen(cell, "item's ref") if field["kind"] == "ref" and cell else cell
            for field, cell in zip(container["item"]["fields"], item, strict=True)
        ]

    def _is_paced(self):
        unacknowledged = self.sent[self.client.acknowledged :]
        window = max(self.limits.unacked_bytes, min(self.session.budget_bytes_per_s, 2**20))
        return len(unacknowledged) >= 2 * self.tick_hz or sum(unacknowledged) > window

    def _is_due(self, entity, pair):
        rates = [hz for beyond_m, hz in self.tiers if self._distance_m(entity) > beyond_m]
        period = round(self.tick_hz / rates[-1]) if rates else 1
        has_turn = (self.publisher.pulse + entity.slot) % period == 0
        return pair.held is None or pair.priority > 0 or has_turn

    def _write(self, wanted, mail_size):
        pairs, view_m = self.pairs, self.session.view_m
        behind = [entity for entity in pairs if pairs[entity].held != wanted[entity]]
        sizes = {e: len(coding.record(e, pairs[e].held, wanted[e], 0)) for e in behind}
        chosen = [e for e in behind if self._is_own(e) or pairs[e].is_pulled]
        waiting = [e for e in behind if e not in chosen and self._is_due(e, pairs[e])]
        self.seen["held by tier"] += len(behind) - len(chosen) - len(waiting)

        forced = OVERHEAD_BYTES + mail_size + len(self.leaving) + sum(sizes[e] for e in chosen)
        budget = max(1, int(min(self.session.budget_bytes_per_s / self.tick_hz, 2**30)))
        allowance = left = max(budget - forced, budget // 4, 1) - self.debt
        for entity in waiting:
            farness = min(1, self._distance_m(entity) / view_m) if view_m else 1
            pairs[entity].priority += max(1, int(entity.priority * 256 / (1 + 15 * farness)))
        for entity in sorted(waiting, key=lambda e: (-pairs[e].priority, pairs[e].handle)):
            if left > 0:
                chosen.append(entity)
                left -= sizes[entity]
            else:
                self.seen["held by budget"] += 1

        by_handle = dict.fromkeys(self.leaving) | {pairs[e].handle: e for e in chosen}
        written, previous, self.leaving = b"", -1, []
        for handle in sorted(by_handle):
            gap, previous, entity = handle - previous - 1, handle, by_handle[handle]
            if entity is None:
                written += varint(gap * 8 + LEAVE * 2)
            else:
                record = coding.record(entity, pairs[entity].held, wanted[entity], gap)
                written += record
                allowance -= len(record) if entity in waiting else 0
                pairs[entity] = Pair(handle, is_initial=False, held=wanted[entity])
        self.debt = max(0, -allowance)
        self.seen["debt"] += self.debt > 0
        return written
