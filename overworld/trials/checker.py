"""What must hold at every moment, whatever the network does.

It looks at the columns of the server and of every mirror, not at the records that migration keeps.
"""

from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np

from gameplay.engine.engine import Engine
from gameplay.engine.tasks.node import Tasks
from netcore.limits import Limits
from overworld.simulation import SimulatedClient
from replication.authority.roles import AUTHORITY_LANE, CONTROLLER_LANE, EPOCH_LANE, SERVER
from replication.netobjects.store import Store
from replication.synctree.nodes import Audience
from replication.synctree.table import Table

MAX_VIOLATIONS = 20
_THOROUGH_EVERY_TICKS = 5


def _roles(store: Store) -> dict[int, tuple[int, int]]:
    """By id: (authority, epoch)."""
    roles: dict[int, tuple[int, int]] = {}
    for table in store.tables:
        ids, lanes = table.ids[: table.count], table.cells[:, : table.count]
        pairs = zip(lanes[AUTHORITY_LANE].tolist(), lanes[EPOCH_LANE].tolist(), strict=True)
        roles.update(zip(ids.tolist(), pairs, strict=True))
    return roles


class Checker:
    def __init__(self, engine: Engine, limits: Limits) -> None:
        self.violations: list[str] = []
        self.lent_mid_task: Counter[str] = Counter()  # by type's name
        self._engine = engine
        self._limits = limits
        self._roles: dict[int, tuple[int, int]] = {}
        self._authorities: dict[tuple[int, int], int] = {}  # by (id, epoch)
        self._seen_epochs: dict[SimulatedClient, dict[int, tuple[int, int]]] = {}
        self._ever_allowed: dict[int, set[int]] = {}  # by session's id
        self._ever_shown: dict[int, dict[int, int]] = {}  # then by entity's id, a mask of nodes
        engine.lender.intake.on_write = self._check_write

    def report(self, violation: str) -> None:
        if len(self.violations) < MAX_VIOLATIONS:
            self.violations.append(f"tick {self._engine.tick}: {violation}")

    def after_step(self, clients: Sequence[SimulatedClient]) -> None:
        joined = [client for client in clients if client._replica is not None]
        self._note_who_may_see()
        found = [*self._server_roles(), *self._queues()]
        for client in joined:
            found += self._claims(client)
            if self._engine.tick % _THOROUGH_EVERY_TICKS == 0:
                found += [*self._mirror_epochs(client), *self._leaks(client)]
        for violation in found:
            self.report(violation)

    def after_healing(self, clients: Sequence[SimulatedClient]) -> None:
        """With nothing in flight, exactly one instance takes itself for each entity's authority."""
        claims = {i: [SERVER] for t in self._engine.store.tables for i in _owned_ids(t)}
        for client in clients:
            for table in client._replica.store.tables if client._replica else ():
                for entity_id in _owned_ids(table):
                    claims.setdefault(entity_id, []).append(client.session_id or 0)
        for entity_id, (authority, _) in _roles(self._engine.store).items():
            if claims.get(entity_id) != [authority]:
                claimed = claims.get(entity_id, [])
                self.report(
                    f"entity {entity_id} belongs to {authority} and is claimed by {claimed}"
                )

    def _check_write(self, entity_id: int, session_id: int, epoch: int) -> None:
        entity = self._engine.store.find(entity_id)
        if entity is None or (entity.authority_id, entity.epoch) != (session_id, epoch):
            self.report(
                f"session {session_id} wrote {entity!r} under epoch {epoch}, which is not current"
            )

    def _server_roles(self) -> Iterator[str]:
        for table in self._engine.store.tables:
            authorities = table.cells[AUTHORITY_LANE, : table.count]
            if authorities[: table.owned].any() or not authorities[table.owned :].all():
                yield f"the {table.layout.name} rows that the server writes are not its own"
        before, self._roles = self._roles, _roles(self._engine.store)
        for entity_id, (authority, epoch) in self._roles.items() - before.items():
            if entity_id in before and epoch <= before[entity_id][1]:
                yield f"entity {entity_id} changed hands or went back, and is at epoch {epoch}"
            self._authorities[entity_id, epoch] = authority
            if authority != SERVER:
                self._note_loan(entity_id)

    def _note_loan(self, entity_id: int) -> None:
        entity = self._engine.store.get(entity_id)
        if entity is not None and entity.has_node(Tasks) and list(entity.node(Tasks)):
            self.lent_mid_task[entity.type_name] += 1

    def _claims(self, client: SimulatedClient) -> Iterator[str]:
        """A client may not have heard of a recall yet, but its epoch was its own and no other's."""
        for table in client.world._store.tables:
            epochs = table.cells[EPOCH_LANE, : table.owned].tolist()
            for key in zip(_owned_ids(table), epochs, strict=True):
                if self._authorities.get(key) != client.session_id:
                    yield f"{client!r} acts for entity {key[0]} in epoch {key[1]}, which is not its"

    def _mirror_epochs(self, client: SimulatedClient) -> Iterator[str]:
        seen, now = self._seen_epochs.setdefault(client, {}), _roles(client.world._store)
        for entity_id, (_, epoch) in now.items() - seen.items():
            if entity_id in seen and epoch < seen[entity_id][1]:
                yield f"the epoch of entity {entity_id} fell on {client!r}"
        seen.update(now)

    def _note_who_may_see(self) -> None:
        store = self._engine.store
        slots = store.slots[: store.slots_used]
        for session in self._engine.roster.by_id.values():
            team, allowed = (
                store.team_number(session.team),
                self._ever_allowed.setdefault(session.id, set()),
            )
            is_allowed = ~slots["hidden"] & ((slots["team"] == 0) | (slots["team"] == team))
            is_allowed |= (slots["seat"] == session._seat) | (slots["holder"] == session._seat)
            allowed.update(slots["id"][is_allowed].tolist())
            allowed.update([session.avatar.id] if session.avatar else ())
        for slot, masks in store.showings.by_slot.items():
            for seat, nodes in masks.items():
                shown = self._ever_shown.setdefault(self._engine.roster.by_seat[seat].id, {})
                shown[slots["id"].item(slot)] = shown.get(slots["id"].item(slot), 0) | nodes

    def _leaks(self, client: SimulatedClient) -> Iterator[str]:
        allowed = self._ever_allowed.get(client.session_id or 0, set())
        ever_shown = self._ever_shown.get(client.session_id or 0, {})
        for table in client.world._store.tables:
            ids = table.ids[: table.count].tolist()
            if unseen := set(ids) - allowed:
                yield f"{client!r} holds entity {min(unseen)}, which it was never allowed to see"
            for lane in table.layout.container_lanes:
                if any(held.ids - allowed for held in table.objects[lane.index][: table.count]):
                    yield f"{client!r} has an id in {lane.label} that it was never allowed to see"
            is_controlled = table.cells[CONTROLLER_LANE, : table.count] == client.session_id
            entitled = np.where(is_controlled, table.layout.mask_of(Audience.CONTROLLER), 0)
            if ever_shown:
                entitled |= np.array([ever_shown.get(i, 0) for i in ids], np.int64)
            for lane in table.layout.game_lanes:
                audience = table.layout.nodes[lane.node].audience
                if audience is Audience.EVERYONE:
                    continue
                may = table.rows_with(lane.node)
                if audience is not Audience.NEXT_AUTHORITY:
                    may &= entitled >> lane.node & 1 != 0
                if lane.field.is_variable:
                    values = table.objects[lane.index][: table.count][~may]
                    is_leaked = any(value != lane.field.default for value in values)
                else:
                    cells = table.cells[lane.index, : table.count][~may]
                    is_leaked = bool((cells != table._new_row[lane.index, 0]).any())
                if is_leaked:
                    yield f"{client!r} holds a value of {lane.label}, which is private"

    def _queues(self) -> Iterator[str]:
        engine, limits = self._engine, self._limits
        seats, holders = engine.seats.records, engine.store.slots["holder"]
        sessions = engine.roster.by_id.values()
        depths = {
            "queued_inputs": int((seats["inputs_received"] - seats["inputs_taken"]).max()),
            "queued_commands": max((len(s._commands) for s in sessions), default=0),
            "outbox_bytes": max((s._outbox_bytes for s in sessions), default=0),
            "held_entities": int(np.bincount(holders)[1:].max(initial=0)),
            "queued_messages": len(engine.dispatch._queue),
        }
        for name, depth in depths.items():
            if depth > getattr(limits, name):
                yield f"{depth} is past the limit `{name}`"


def _owned_ids(table: Table) -> list[int]:
    ids: list[int] = table.ids[: table.owned].tolist()
    return ids
