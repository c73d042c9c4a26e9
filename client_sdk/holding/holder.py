"""A client's share of the simulation: the clones' tasks, and whatever it is the authority for."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from client_sdk.clone_world import Terms
from client_sdk.holding.changes import Changes
from client_sdk.holding.held_world import HeldWorld
from gameplay.engine.dispatch import Dispatch
from gameplay.engine.game import Game
from gameplay.engine.guard import Guard
from gameplay.engine.lending.forwarding import handled_messages
from gameplay.engine.stages import Stage
from gameplay.engine.tasks.runner import TaskRunner
from netcore.closing import PeerFault
from netcore.limits import Limits
from netcore.messages import Kind, array_header, pack
from replication.authority.migration import MOST_AHEAD_S
from replication.netobjects.decoder import Decoder
from replication.netobjects.entity import Entity
from replication.netobjects.handover import fall_back, load_state
from replication.netobjects.store import Store
from replication.synctree.table import StaleColumn

_HEARTBEAT_S = 0.1
_UPLOAD_BYTES = 16_384  # a longer one is cut between entities


@dataclass
class _Held:
    entity: Entity
    epoch: int
    applied: int = 0  # the messages from the server that it has handled
    reported: int = 0


class Holder:
    def __init__(
        self,
        game: Game,
        store: Store,
        decoder: Decoder,
        world_name: str,
        terms: Terms,
        guard: Guard,
        send: Callable[[bytes], None],
    ) -> None:
        blueprint = game._blueprint()
        self.game = game
        self.tick = 0
        self.running_ticks = 0
        self.is_held_back = False  # by an `on_client_update` hook
        self.dispatch = Dispatch(game._listeners, guard, Limits.queued_messages)
        self.world = HeldWorld(store, world_name, terms, game, self.dispatch)
        self.tasks = TaskRunner(store, self.world, guard, blueprint.tasks)
        self.dispatch.overhear = self.tasks.hear
        self.requests: dict[int, None] = {}
        self.releases: dict[int, None] = {}
        self._store = store
        self._decoder = decoder
        self._guard = guard
        self._send = send
        self._systems = [s for s in blueprint.systems if s.portable and Stage.RUNNING in s.stages]
        self._changes = [Changes(table, decoder.set_aside, guard) for table in store.tables]
        self._messages = handled_messages(game)
        self._held: dict[int, _Held] = {}
        self._accepted: list[int] = []
        self._server_tick = 0
        self._terms = terms
        self._quiet_ticks = 0

    def note_tick(self, server_tick: int) -> None:
        self._server_tick = server_tick
        if not self._held:
            self._set_tick(server_tick)

    def _set_tick(self, tick: int) -> None:
        self.tick = self.world._tick = tick
        self.running_ticks = self.tasks.now_tick = tick - self._terms.paused_ticks

    def open_mail(self, item: list[Any]) -> bool:
        """Act on one item of mail. False if it is not about authority."""
        try:
            match item:
                case ["offer", int(number)]:
                    self._accepted.append(number)
                case ["grant", int(entity_id), int(epoch), int(paused_ticks), list(state)]:
                    self._terms.paused_ticks = paused_ticks
                    self._promote(entity_id, epoch, state)
                case ["revoke", int(entity_id), int()]:
                    self._demote(entity_id)
                case ["message", int(entity_id), int(epoch), str(name), fields]:
                    held = self._held.get(entity_id)
                    if held is not None and held.epoch == epoch:
                        held.applied += 1
                        message = self._messages[name]._from_plain(fields, self._store.find)
                        self.dispatch.add(message, held.entity)
                case _:
                    return False
        except (LookupError, TypeError, ValueError) as error:
            raise PeerFault(f"the server's {item[0]} is malformed: {error!r}") from None
        return True

    def _promote(self, entity_id: int, epoch: int, state: list[Any]) -> None:
        # It is missing if it was despawned since, or if this was sent to a link that was lost.
        if (entity := self._store.get(entity_id)) is None or entity_id in self._held:
            return
        self.note_tick(self._server_tick)
        table, row = entity._table, entity._find_row()
        self._decoder.set_aside[entity_id] = table.objects_of(row)
        self._store.set_owned(entity, True)
        self._held[entity_id] = _Held(entity, epoch)
        load_state(entity, state)
        self._changes[table.layout.index].note_granted(entity._find_row())
        self.tasks.promote(entity)

    def _demote(self, entity_id: int) -> None:
        if (held := self._held.pop(entity_id, None)) is None:
            return
        self.dispatch.discard(held.entity)  # the server has them still, for the next authority
        self._changes[held.entity._table.layout.index].forget(entity_id)
        objects = self._decoder.set_aside.pop(entity_id)
        if held.entity._is_readable():
            self._store.set_owned(held.entity, False)
            fall_back(held.entity, objects)
            self.tasks.demote(held.entity)

    def give_up(self) -> None:
        """The link is lost, and with it every loan."""
        for entity_id in list(self._held):
            self._demote(entity_id)
        self._accepted.clear()

    def step(self) -> None:
        """Simulate one tick of what is held, and send up what changed."""
        if self.is_held_back:
            return
        writes = []
        self._release_the_blind()
        if self._held:
            if self.tick >= self._server_tick + MOST_AHEAD_S * self.game.tick_hz:
                return  # with no heartbeat either, so that the server takes over what stands still
            self._set_tick(max(self.tick + 1, self._server_tick))
            self._simulate()
            writes = self._writes()
        self._quiet_ticks += 1
        is_due = self._held and self._quiet_ticks >= _HEARTBEAT_S * self.game.tick_hz
        if writes or is_due or self._accepted or self.requests or self.releases:
            self._upload(writes)

    def _release_the_blind(self) -> None:
        """Only the server knows whether a task's target that left this scope is really gone."""
        for lanes in self.tasks.lanes.values() if self._held else ():
            table = lanes.table
            targets = table.cells[lanes.refs, : table.owned]
            numbers, rows = np.nonzero(targets)
            if len(rows):
                is_unseen = ~self._store.are_alive(targets[numbers, rows])
                for entity_id in table.ids[rows[is_unseen]].tolist():
                    self._demote(entity_id)
                    self.releases[entity_id] = None

    def _simulate(self) -> None:
        world, dispatch, tick_hz = self.world, self.dispatch, self.game.tick_hz
        dispatch.start_tick()
        dispatch.deliver(world)
        for system in self._systems:
            if self.running_ticks % system.period == 0:
                dispatch.run(system.function, world, system.period / tick_hz)
        self.tasks.flush()
        for table in self._store.tables:
            try:
                table.end_tick()
            except StaleColumn as error:
                self._guard.report("a write to a column", error)

    def _writes(self) -> list[bytes]:
        changed: dict[int, dict[int, Any]] = {}
        for table, changes in zip(self._store.tables, self._changes, strict=True):
            if table.owned:
                changed |= changes.take()
        writes = []
        for entity_id, held in self._held.items():
            if entity_id in changed or held.applied != held.reported:
                held.reported = held.applied
                writes.append(
                    pack([entity_id, held.epoch, held.applied, changed.get(entity_id, {})])
                )
        return writes

    def _upload(self, writes: list[bytes]) -> None:
        batch: list[bytes] = []
        size = 0
        for write in writes:
            if batch and size + len(write) > _UPLOAD_BYTES:
                self._send_upload(batch, [], [], [])
                batch, size = [], 0
            batch.append(write)
            size += len(write)
        # Last, so that an entity is released with all that was written to it.
        self._send_upload(batch, self._accepted, list(self.requests), list(self.releases))
        self._accepted, self.requests, self.releases, self._quiet_ticks = [], {}, {}, 0

    def _send_upload(self, writes: list[bytes], *numbers: list[int]) -> None:
        head = bytes([Kind.UPLOAD]) + array_header(4) + array_header(len(writes))
        self._send(b"".join([head, *writes, *map(pack, numbers)]))
