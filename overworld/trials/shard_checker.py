"""What must hold in a cluster at every moment. It looks at each shard's own columns."""

from collections.abc import Iterator, Sequence

import numpy as np

from overworld.cluster.shard import Shard
from overworld.cluster.simulated import ShardedSimulation
from overworld.simulation import SimulatedClient
from overworld.trials.checker import MAX_VIOLATIONS
from replication.authority.roles import EPOCH_LANE
from replication.netobjects.store import Store
from replication.netobjects.structs import ALIVE, NO_SEAT
from replication.synctree.table import ID_LINE, Table


def own_epochs(store: Store) -> list[tuple[int, int]]:
    """The id and the epoch in each row that this server writes or has lent."""
    epochs: list[tuple[int, int]] = []
    for table in store.tables:
        slots = store.slots[table.slots[: table.count]]
        is_own = slots["holder"] != NO_SEAT
        is_own[: table.owned] = True
        rows = np.flatnonzero(is_own & (slots["state"] == ALIVE))
        epochs += zip(*table.cells[:, rows][[ID_LINE, EPOCH_LANE]].tolist(), strict=True)
    return epochs


class ShardChecker:
    def __init__(self, simulation: ShardedSimulation) -> None:
        self.violations: list[str] = []
        self._simulation = simulation
        self._held: dict[int, tuple[Shard, int]] = {}  # by id: who last had it, in which epoch
        # By id: on which shard, and when
        self._births: dict[int, tuple[Shard, float]] = {}
        self._deaths: dict[int, tuple[Shard, float]] = {}
        self._unsaved: set[int] = set()
        self._watched: set[Store] = set()
        self.after_step(())

    def report(self, violation: str) -> None:
        if len(self.violations) < MAX_VIOLATIONS:
            self.violations.append(f"at {self._simulation._now():.2f} s: {violation}")

    def has_died(self, shard: Shard) -> bool:
        stopped = shard.journal.lease is not None and shard.journal.lease.has_stopped
        return shard.has_ended and not stopped

    def _acting(self) -> list[Shard]:
        return [s for s in self._simulation._lives if s.may_act and not s.draining.is_sealed]

    def after_step(self, clients: Sequence[SimulatedClient]) -> None:
        for violation in (*self._authorities(), *self._sessions()):
            self.report(violation)

    def _authorities(self) -> Iterator[str]:
        claims: dict[int, Shard] = {}
        for shard in self._acting():
            for world in shard.host.running().values():
                store = world.engine.store
                self._watch_despawns(shard, store)
                for entity_id, epoch in own_epochs(store):
                    if (other := claims.get(entity_id)) is not None:
                        yield f"entity {entity_id} is doubled, on {other.number} and {shard.number}"
                    claims[entity_id] = shard
                    before, was = self._held.get(entity_id, (shard, epoch))
                    has_moved = before is not shard and not before.draining.is_sealed
                    if epoch < was + has_moved:
                        yield f"entity {entity_id} changed hands or went back, to epoch {epoch}"
                    self._held[entity_id] = shard, epoch
                    if (
                        entity_id not in self._births
                        and world.engine.world.name == shard.split_name
                    ):
                        self._births[entity_id] = shard, self._simulation._now()
                        if not store.handle_of(store.slot_by_id[entity_id])._is_saved:
                            self._unsaved.add(entity_id)

    def _watch_despawns(self, shard: Shard, store: Store) -> None:
        if store not in self._watched:
            self._watched.add(store)
            kill = store.kill

            def noting(table: Table, slots: list[int]) -> None:
                for slot in store.slots[slots] if slots else ():
                    if slot["row"] < table.owned or slot["holder"] != NO_SEAT:
                        self._deaths[int(slot["id"])] = shard, self._simulation._now()
                kill(table, slots)

            vars(store)["kill"] = noting

    def _sessions(self) -> Iterator[str]:
        secrets = [secret for shard in self._acting() for secret in shard.host.secrets]
        if len(secrets) != len(set(secrets)):
            yield "two shards have the same session"
        cells = [cell for shard in self._acting() for cell in shard.estate.cells]
        if len(cells) != len(set(cells)):
            yield "two shards have the same cell"

    def may_be_undone(self, shard: Shard, at_s: float) -> bool:
        """Whether that shard died before it had committed what it did then."""
        return self.has_died(shard) and at_s >= shard.journal.committed_s - 1e-6

    def check_clones(self) -> None:
        """With the world held still, each clone is its authority's row, cell for cell."""
        stores = [shard.border.engine.store for shard in self._acting() if shard.border]
        for store in stores:
            for clone in filter(None, map(store.get, store.foreign)):
                found = (each.get(clone.id) for each in stores if clone.id not in each.foreign)
                if (original := next(filter(None, found), None)) is None:
                    self.report(f"a shard has a clone of {clone!r}, which no shard has")
                    continue
                for lane in clone._table.layout.lanes:
                    ours, theirs = (
                        each._table.objects[lane.index][each._find_row()]
                        if lane.field.is_variable
                        else each._table.cells[lane.index, each._find_row()]
                        for each in (clone, original)
                    )
                    if ours != theirs:
                        self.report(f"a clone of {clone!r} has another {lane.label}")

    def check_census(self) -> None:
        """No entity of a world that is split is missing, and none is back from the dead."""
        parts = [shard.border.engine.store for shard in self._acting() if shard.border]
        present = {entity_id for store in parts for entity_id, _ in own_epochs(store)}
        for entity_id, birth in self._births.items():
            death = self._deaths.get(entity_id)
            if entity_id in present and death and not self.may_be_undone(*death):
                self.report(f"entity {entity_id} was despawned, and is back")
            is_excused = death or entity_id in self._unsaved or self.may_be_undone(*birth)
            if entity_id not in present and not is_excused:
                self.report(f"entity {entity_id} is lost")
