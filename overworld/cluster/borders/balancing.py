"""Moving cells from busy shards to idle ones. The lead plans, and each shard gives its own."""

import math
from typing import TYPE_CHECKING

import numpy as np

from overworld.cluster.borders.planning import is_better, plan_for
from overworld.cluster.brokers.packing import Item
from overworld.cluster.leases.lease import Lease

if TYPE_CHECKING:
    from overworld.cluster.borders.border import Border

PLAYER_LOAD = 30  # about what a player costs, where an entity costs 1
_WEIGH_EVERY_S = 1.0
_NOTICE_S = 0.3  # for the taker's neighbours to send it what lies round the cell
_LINGER_S = 2.0


class Balancing:
    def __init__(self, border: "Border") -> None:
        self.plan: tuple[int, ...] = ()
        self.wants = b""  # a bit for each cell whose surroundings this shard needs clones of
        self._border, self._shard, self._cells = border, border.shard, border.cells
        self._planned_for: list[int] = []
        self._planned_s = self._weighed_s = -math.inf
        self._loads: dict[int, int] = {}
        self._lingering: dict[int, float] = {}  # cells of others that its players are in
        self._wanted_since: dict[int, float] = {}
        border.shard.couriers.handlers[Item.CELL] = self._take

    def note_lease(self, lease: Lease) -> None:
        self._cells.note(lease.shard, lease.cells)
        if lease.plan and not self._shard.is_lead and lease.plan != self.plan:
            self.plan = lease.plan
            self.note_cells()

    def note_cells(self) -> None:
        """This shard's own have changed, or those that it wants."""
        shard, cells = self._shard, self._cells
        cells.note(shard.number, shard.estate.cells)
        cells.set_mine(shard.estate.cells)
        wanted = cells.is_mine.copy()
        wanted[list(self._lingering)] = True
        if self.plan:
            wanted |= np.array(self.plan) == shard.number
        self.wants = np.packbits(wanted).tobytes()

    def linger(self, cell: int) -> None:
        is_new, self._lingering[cell] = cell not in self._lingering, self._shard.now_s() + _LINGER_S
        if is_new:
            self.note_cells()

    def loads(self) -> dict[int, int]:
        """By cell, what this shard's entities and players there cost."""
        engine, cells = self._border.engine, self._cells
        if self._shard.now_s() - self._weighed_s >= _WEIGH_EVERY_S:
            self._weighed_s, seats = self._shard.now_s(), engine.seats.records
            seats = seats[seats["linked"] & seats["has_viewpoint"]]
            at = cells.all_at(seats["x"], seats["y"])
            loads = PLAYER_LOAD * np.bincount(at, minlength=len(cells.owners))
            for table in engine.store.tables:
                if (layout := table.layout).is_placed:
                    x, y = (table.reals[n, : table.owned] for n in (layout.x_lane, layout.y_lane))
                    loads += np.bincount(cells.all_at(x, y), minlength=len(loads))
            self._loads = {cell: load for cell, load in enumerate(loads.tolist()) if load}
        return self._loads

    def review(self) -> None:
        now_s = self._shard.now_s()
        if any(until_s < now_s for until_s in self._lingering.values()):
            self._lingering = {cell: s for cell, s in self._lingering.items() if s >= now_s}
            self.note_cells()
        if self._shard.is_lead and self._shard.members.are_all_present:
            self._make_plan(now_s)
        self._give(now_s)

    def _make_plan(self, now_s: float) -> None:
        shard, cells = self._shard, self._cells
        takers = sorted(lease.shard for lease in shard.members.takers())
        is_needed = takers != self._planned_for
        is_due = is_needed or now_s - self._planned_s >= shard.terms.balance_s
        if not (takers and is_due) or shard.founding.waits_for_shards:
            return
        loads = [0] * len(cells.owners)
        for each in (self.loads(), *(other.lease.cell_loads for other in shard.members.others)):
            for cell, load in each.items():
                loads[cell] += load
        plan = plan_for(takers, cells.owners, loads, cells.side)
        self._planned_for, self._planned_s = takers, now_s
        if is_needed or is_better(plan, self.plan, loads):
            self.plan = plan
            self.note_cells()
            shard.journal.hurry()

    def _give(self, now_s: float) -> None:
        shard, since = self._shard, self._wanted_since
        going = [
            cell for cell in shard.estate.cells if self.plan and self.plan[cell] != shard.number
        ]
        takers = {lease.shard for lease in shard.members.takers()} if going else set()
        self._wanted_since = {
            cell: since.get(cell, now_s)
            for cell in going
            if self.plan[cell] in takers and cell in self._border.outlet.wanted_by(self.plan[cell])
        }
        for cell, since_s in self._wanted_since.items():
            if now_s - since_s >= _NOTICE_S:
                to, handovers = self.plan[cell], shard.estate.cells[cell] + 1
                shard.estate.cells.drop(cell)
                self._cells.note(to, {cell: handovers})
                self._lingering[cell] = now_s + _LINGER_S
                shard.couriers.post(to, Item.CELL, cell, handovers)
                shard.host.counters["cells_given"] += 1
                self.note_cells()

    def _take(self, cell: int, handovers: int) -> None:
        self._shard.estate.cells.put(cell, handovers)
        self.note_cells()
        self._shard.journal.hurry()
