"""Whether a world has anything to do, and if not, for how long."""

import math

import numpy as np

from gameplay.engine.engine import Engine
from gameplay.engine.stages import Stage
from gameplay.engine.tasks.catalogue import TASK_SYSTEMS
from replication.netobjects.structs import BEHIND, IN_STEP, LEAVING, NEW
from replication.synctree.table import DIRTY_LINE


def spare_ticks(engine: Engine) -> float:
    """How many of the coming ticks would do nothing, if nothing came from outside."""
    is_running = engine.stage is Stage.RUNNING
    ticks, spare = engine.running_ticks if is_running else engine.tick, math.inf
    for system in engine.systems:
        if engine.stage in system.stages and system not in TASK_SYSTEMS:
            if not system.predicted:
                spare = min(spare, -(ticks + 1) % system.period)
            elif any(not session.suspended for session in engine.roster.by_id.values()):
                return 0
            if not spare:
                return 0
    if engine.lender.borrowers or engine.commands.is_busy or engine.dispatch.is_busy:
        return 0
    if engine.pause_at or engine.inputs.has_news():
        return 0
    spare = min(spare, engine.jobs.next_tick - engine.tick - 1)
    if is_running:
        spare = min(spare, min(engine.timers.next_tick, _next_task_tick(engine)) - ticks - 1)
    return max(spare, 0)


def _next_task_tick(engine: Engine) -> float:
    soonest = math.inf
    for lanes in engine.tasks.lanes.values():
        table = lanes.table
        if table.layout.is_placed and table.columns[lanes.intent[0]][: table.owned].any():
            return 0
        wakes = table.cells[lanes.wake_tick, : table.owned]
        if len(wakes := wakes[wakes > 0]):
            soonest = min(soonest, int(wakes.min()))
    return soonest


def was_changed(engine: Engine) -> bool:
    """Settle a world between ticks, and say whether that has left anything to send."""
    shown = engine.store.showings.version
    engine.settle()
    return engine.store.showings.version != shown or has_unsent(engine)


def has_unsent(engine: Engine) -> bool:
    """Whether a session with a link lacks anything. The engine must be settled."""
    store, seats = engine.store, engine.seats
    if engine.has_news or engine.post.is_busy or engine.roster.dropped or store.dying or store.gone:
        return True
    slots = store.slots[: store.slots_used]
    if (np.maximum(slots["stamp"], slots["touched"]) >= engine.shadows.pulse).any():
        return True
    if any(table.cells[DIRTY_LINE, : table.count].any() for table in store.tables):
        return True
    for seat, session in engine.roster.by_seat.items():
        if not session.suspended:
            record, pairs = seats.records[seat], seats.pairs_of(seat)
            if record["paced"] or record["resync"] != IN_STEP or (pairs["flags"] & BEHIND).any():
                return True
            if ((pairs["state"] == NEW) | (pairs["state"] == LEAVING)).any():
                return True
    return False
