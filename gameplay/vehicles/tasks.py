"""The task that gives a vehicle an intent."""

import math
from typing import Any

from gameplay.damage.health import is_dead
from gameplay.engine import api as ow
from gameplay.vehicles.driving import sight_of
from gameplay.vehicles.nodes import MAX_SPEED_M_S, NAME_CHARS, Vehicle, coordinate
from gameplay.vehicles.records import (
    BOAT,
    CAR,
    CHASE,
    CRUISE,
    FLEE,
    FORMATION,
    HELICOPTER,
    INTENTS,
    PLANE,
    POLICE,
    STOP,
    SUBMARINE,
)
from replication.netobjects.entity import ground_point

_CHECK_EVERY_S = 0.5
_GIVES_UP_AFTER = 8  # times that it has backed out, with no clear run between
_WITHIN_M = {CAR: 4, BOAT: 8, HELICOPTER: 4, PLANE: 25, SUBMARINE: 10}
_STANDS_OFF_M = {CAR: 8, BOAT: 14, HELICOPTER: 25}
_ALTITUDE_M = {HELICOPTER: 35, PLANE: 50, SUBMARINE: -10}
_FLEES_M = 200
_EASY_PACE = 0.6  # of its top speed
_NO_NEARER_S = 30  # off the road


def fleet_of(world: ow.World) -> Any:
    from gameplay.vehicles.kit import Vehicles  # which declares these tasks

    return Vehicles.of(world)


class Drive(ow.Task, portable=True, priority=10):
    """Gives a vehicle an intent, towards a `target` that is an entity or a point.

    Start it on a driver, or on the vehicle, which then drives itself. An option that is left out
    suits the kind and the intent.
    """

    intent = ow.Text(max_chars=NAME_CHARS)
    target = ow.Ref()
    has_target = ow.Bool()
    x, y, ahead_m, left_m = coordinate(), coordinate(), coordinate(), coordinate()
    options = ow.Data(max_bytes=256)
    vehicle = ow.Ref()
    order = ow.Int(0, 0xFFFF)
    nearest_m = coordinate()
    nearer_s = ow.Float(0, 1e10)

    def __init__(
        self,
        intent: str,
        target: Any = None,
        *,
        speed_m_s: float | None = None,
        within_m: float | None = None,
        altitude_m: float | None = None,
        offset_m: tuple[float, float] = (-10, 0),
        heading: float | None = None,
        hurry: bool | None = None,
        siren: bool | None = None,
    ) -> None:
        if target is None and intent in INTENTS[CRUISE + 1 :]:
            raise ValueError(f"the intent {intent!r} needs a target: an entity or a point")
        if intent == INTENTS[FORMATION] and not isinstance(target, ow.Entity):
            raise ValueError("the intent 'formation' needs an entity to keep station on")
        if speed_m_s is not None and not 0 < speed_m_s <= MAX_SPEED_M_S:
            raise ValueError(f"speed_m_s is above 0 and at most {MAX_SPEED_M_S}, not {speed_m_s}")
        if within_m is not None and not within_m >= 0:
            raise ValueError(f"within_m is 0 or more, not {within_m}")
        numbers = {"pace_m_s": speed_m_s, "within_m": within_m, "altitude_m": altitude_m}
        given = {
            k: float(v) for k, v in (numbers | {"goal_heading": heading}).items() if v is not None
        }
        if not math.isfinite(sum(given.values())):
            raise ValueError("the options of a Drive take finite numbers")
        given |= {
            k: bool(v) for k, v in {"hurries": hurry, "siren": siren}.items() if v is not None
        }
        x, y = (0, 0) if target is None else ground_point(target, "Drive")
        super().__init__(intent=intent, x=x, y=y, options=given)
        self.ahead_m, self.left_m = offset_m
        if isinstance(target, ow.Entity):
            self.target, self.has_target = target, True

    def update_authority(self, entity: Any, world: Any) -> ow.Sleep | None:
        """Give the order, and see how it goes."""
        fleet = fleet_of(world)
        vehicle = entity if isinstance(entity, Vehicle) else fleet.vehicle_of(entity)
        if vehicle is None or (vehicle != entity and fleet.driver_of(vehicle) != entity):
            self.fail("not the driver")
        elif vehicle.health.is_dead:
            self.fail("wrecked")
        elif self.has_target and self.target is None and world.is_server:
            self.fail("lost")
        elif self.vehicle != vehicle:
            if (refusal := fleet._table.refusal(vehicle.chassis.kind, self.intent)) is not None:
                self.fail(refusal)
            elif vehicle.is_authority:  # it may still be on its way home to join its driver
                self._give(vehicle, fleet._table, drives_itself=vehicle == entity)
        elif vehicle.helm is not None and vehicle.helm.order != self.order:
            self.fail("overruled")
        elif vehicle.helm is not None and vehicle.helm.is_done:
            self.finish()
        elif vehicle.helm is not None and self._is_stuck(vehicle, world.time_s):
            self.fail("stuck")
        return ow.Sleep(_CHECK_EVERY_S) if self.status == "running" else None

    def on_end(self, entity: Any, world: Any) -> None:
        """Stop the vehicle, unless its driver has gone and left the intent for the next."""
        vehicle = self.vehicle
        if vehicle is None or not vehicle.is_authority or vehicle.helm.order != self.order:
            return
        is_aboard = vehicle == entity or fleet_of(world).driver_of(vehicle) == entity
        if (
            is_aboard
            and not is_dead(entity)
            and (vehicle != entity or not vehicle.chassis.has_driver)
        ):
            vehicle.helm.intent, vehicle.helm.has_target = STOP, False
            vehicle.course.has_siren = False

    def _is_stuck(self, vehicle: Any, time_s: float) -> bool:
        helm, chassis, at = vehicle.helm, vehicle.chassis, vehicle.transform
        is_bound = self.intent == "go_to" and not self.has_target
        if is_bound and chassis.motion not in (HELICOPTER, PLANE):
            far_m = math.hypot(self.x - at.x, self.y - at.y)
            is_held_up = vehicle.course.is_on_road or not self.nearer_s
            if is_held_up or far_m < self.nearest_m - 2:
                self.nearest_m, self.nearer_s = far_m, time_s
            elif time_s - self.nearer_s > _NO_NEARER_S:
                return True
        return bool(helm.tries >= _GIVES_UP_AFTER)

    def _give(self, vehicle: Any, table: Any, *, drives_itself: bool) -> None:
        chassis, helm, at = vehicle.chassis, vehicle.helm, vehicle.transform
        intent = table.intents.index(self.intent)
        plan, motion = int(table.plans[chassis.kind, intent]), chassis.motion
        hurries = self.options.get("hurries", plan in (CHASE, FLEE, POLICE, FORMATION))
        within_m = {CHASE: 0, FLEE: _FLEES_M, POLICE: _STANDS_OFF_M.get(motion)}
        orders = {
            "pace_m_s": chassis.top_m_s * (1 if hurries else _EASY_PACE),
            "within_m": within_m.get(plan, _WITHIN_M[motion]),
            "altitude_m": _ALTITUDE_M.get(motion, 0) + (plan == POLICE) * (vehicle.id % 4 * 5),
            "goal_x": self.x,
            "goal_y": self.y,
            "goal_vx": 0,
            "goal_vy": 0,
            "goal_heading": math.atan2(self.y - at.y, self.x - at.x),
            **({} if self.target is None else sight_of(self.target)),
            **self.options,
            "intent": intent,
            "target": self.target,
            "has_target": self.has_target,
            "ahead_m": self.ahead_m,
            "left_m": self.left_m,
            "hurries": hurries,
            "order": (helm.order + 1) & 0xFFFF,
            "is_done": False,
            "is_on_final": False,
            "tries": 0,
            "plan_in_s": -1,
            "exit_x": -1e6,
            "may_slide": False,
            "drives_itself": drives_itself and not chassis.has_driver,
        }
        vehicle.course.has_siren = orders.pop("siren", plan == POLICE)
        for name, value in orders.items():
            setattr(helm, name, value)
        self.vehicle, self.order = vehicle, helm.order
