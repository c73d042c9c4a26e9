"""Checking what a client writes to an entity that it holds. A write counts whole or not at all."""

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from gameplay.engine.lending.ledger import Ledger
from gameplay.engine.lending.loans import Borrower, Lent
from gameplay.engine.systems import name_of
from replication.authority.migration import MOST_AHEAD_S
from replication.netobjects.entity import Entity
from replication.netobjects.handover import writable_lanes
from replication.synctree.containers import Container
from replication.synctree.contents import Contents
from replication.synctree.fields import Bool, Enum, Ref
from replication.synctree.layout import Lane
from replication.synctree.quantising import steps_range, value_of_steps

if TYPE_CHECKING:
    from gameplay.engine.engine import Engine

_SPEED_SLACK = 1.05  # for a client whose clock runs a little fast
_SAVED_UP_S = 2.0  # how much travel it can save up, which is what catches up after a stall


class Refused(Exception):
    """Why a write does not count."""


@dataclass(frozen=True)
class _Rule:
    """How one lane is read from an upload: whole steps in a range, unless it is packed."""

    lane: Lane
    low: int
    high: int

    @classmethod
    def of(cls, lane: Lane) -> "_Rule":
        return cls(lane, *((0, 0) if lane.field.is_variable else steps_range(lane.field)))

    def read(self, sent: Any, entity: Entity) -> Any:
        field, label = self.lane.field, self.lane.label
        try:
            if isinstance(field, Container):
                return field.patched(_object_of(entity, self.lane), sent, label)
            if field.is_variable:
                return field.check(sent, label)
        except (TypeError, ValueError) as error:
            raise Refused(str(error)) from None
        if type(sent) is not int or not self.low <= sent <= self.high:
            raise Refused(f"{label} is out of its range")
        return value_of_steps(field, sent)


def _object_of(entity: Entity, lane: Lane) -> Any:
    return entity._table.objects[lane.index][entity._find_row()]


class Uploads:
    def __init__(self, engine: "Engine", ledger: Ledger) -> None:
        self._engine = engine
        self._ledger = ledger
        self._rules = [
            {lane.index: _Rule.of(lane) for lane in writable_lanes(layout)}
            for layout in engine.store.schema.layouts
        ]

    def find_current(self, borrower: Borrower, entity_id: int, epoch: int) -> Lent | None:
        """The epoch check: only the present holder's writes under the present epoch count."""
        lent = self._ledger.lent.get(entity_id)
        is_current = lent is not None and lent.epoch == epoch and lent.loan.holder is borrower
        return lent if is_current else None

    def apply(self, borrower: Borrower, lent: Lent, applied: int, sent: dict[Any, Any]) -> None:
        entity, engine = lent.entity, self._engine
        table = entity._table
        if not lent.applied <= applied <= lent.forwarded:
            raise Refused("it confirms messages that were not sent")
        changes = self._read(borrower, entity, sent)
        travel_spent_until = self._check_speed(lent, changes)
        if not engine.tasks.accepts(entity, changes):
            raise Refused("its tasks are malformed")
        for validator in engine.game._validators.get(type(entity), ()):
            values = {
                lane.path: self._natural(entity, lane, cell) for lane, cell in changes.items()
            }
            if not engine.guard.allows(validator, engine.world, entity, values):
                raise Refused(f"{name_of(validator)} did not allow it")
        if self._ledger.lent.get(entity.id) is not lent or not entity.alive:
            return  # a validator has taken it out of the world

        lent.travel_spent_until = travel_spent_until
        for lane, value in changes.items():
            if lane.field.is_variable:
                table.set_object(lane, entity._find_row(), value)
            else:
                table.columns[lane.index][entity._find_row()] = value
        while lent.applied < applied:
            lent.applied += 1
            lent.messages.popleft()
        if engine.tasks.concerns(table, changes):
            engine.tasks.refresh(entity)
            if engine.tasks.keeps_home(entity):
                self._ledger.recall(entity, "it came to a task that is not portable")

    def _read(self, borrower: Borrower, entity: Entity, sent: dict[Any, Any]) -> dict[Lane, Any]:
        layout, may_know = entity._table.layout, self._ledger.may_know
        rules, changes = self._rules[layout.index], {}
        for index, value in sent.items():
            if (rule := rules.get(index)) is None:
                is_lane = type(index) is int and 0 <= index < len(layout.lanes)
                what = layout.lanes[index].label if is_lane else "a field that does not exist"
                raise Refused(f"a client may not write {what}")
            value = rule.read(value, entity)
            # No fault of the holder's: the target may have gone while this was on its way.
            if isinstance(rule.lane.field, Ref) and not may_know(borrower, value):
                value = 0
            elif isinstance(rule.lane.field, Container) and value.shape.refs:
                value = self._without_guesses(borrower, _object_of(entity, rule.lane), value)
            changes[rule.lane] = value
        return changes

    def _without_guesses(self, borrower: Borrower, old: Contents, new: Contents) -> Contents:
        """Empty the Refs that it may not know, in the items that it wrote and in no others."""
        unknown = frozenset(i for i in new.ids if not self._ledger.may_know(borrower, i))
        return new.without(unknown, but_in=old)

    def _check_speed(self, lent: Lent, changes: dict[Lane, Any]) -> float:
        """The entity's `travel_spent_until`, should these changes count."""
        table, row, engine = lent.entity._table, lent.entity._find_row(), self._engine
        if (max_speed_m_s := table.layout.max_speed_m_s) is None:
            return lent.travel_spent_until
        carrier = lent.loan.members[0]._table.layout  # a passenger goes as fast as the car
        max_speed_m_s = max(max_speed_m_s, carrier.max_speed_m_s or 0)
        lanes, tick_hz = table.layout.roots["transform"].lanes, engine.game.tick_hz
        axes = lanes["x"], lanes["y"], lanes["z"]
        moved_m = math.hypot(
            *(changes[a] - table.reals.item(a.index, row) for a in axes if a in changes)
        )
        step_m = getattr(axes[0].field, "step", 0.0)  # rounding can lengthen a path by this a tick
        per_tick_m = _SPEED_SLACK * max_speed_m_s / tick_hz + step_m
        spent_until = max(lent.travel_spent_until, engine.tick - _SAVED_UP_S * tick_hz)
        spent_until += moved_m / per_tick_m
        # When the server stalls, a holder goes on without it, and all of that arrives at once.
        if spent_until > engine.tick + MOST_AHEAD_S * tick_hz + 1:
            raise Refused(f"it moved faster than {max_speed_m_s:g} m/s")
        return spent_until

    def _natural(self, entity: Entity, lane: Lane, cell: Any) -> Any:
        if isinstance(lane.field, Container):
            return lane.field.view_class(entity, lane, cell)
        if isinstance(lane.field, Ref):
            return self._engine.store.get(cell)
        if isinstance(lane.field, Enum):
            return lane.field.choices[cell]
        return bool(cell) if isinstance(lane.field, Bool) else cell
