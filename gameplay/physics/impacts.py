"""What follows from a hard knock: ragdolls, hurt, and the noise of a crash. Only the server judges.

A step leaves a body's hardest knock in `body.impact`, on a holder too. A lent body is called home
with it, and it is cleared as it is judged, so it counts once.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from gameplay.damage.health import Health, hurt
from gameplay.engine import api as ow
from gameplay.physics.nodes import Body, Character
from gameplay.physics.ragdoll import Knock, fall_over
from gameplay.physics.records import MOST_M_S
from gameplay.senses.disturbances import disturb

IMPACTS_PER_TICK = 8  # the rest wait
_LOUD_KG = 200
_LOUD_RATIO = 1.5  # of `crash_m_s`


class StrikeBody(ow.Message):
    """Calls a lent body home, with the knock that the server saw it take, if any."""

    speed_m_s = ow.Float(0, 8 * MOST_M_S)
    direction = ow.Angle()
    by = ow.Ref()
    throws = ow.Bool()  # what is run over stays where it is


def take_strike(world: ow.World, entity: ow.Entity, strike: StrikeBody) -> None:
    body = entity.node(Body)
    impact = body.impact
    if impact.speed_m_s or not strike.speed_m_s:  # its holder saw it first
        return
    impact.speed_m_s, impact.direction, impact.by = strike.speed_m_s, strike.direction, strike.by
    impact.is_fall = False
    if strike.throws:
        body.vx += strike.speed_m_s * math.cos(strike.direction)
        body.vy += strike.speed_m_s * math.sin(strike.direction)
    if entity.has_node(Character):
        entity.node(Character).stance = "down"


@dataclass(frozen=True)
class Judge:
    fall_m_s: float
    crash_m_s: float
    harm: float
    knocks: Mapping[str, Knock | None]

    def judge(self, world: ow.World, entities: list[Any]) -> None:
        heard: list[tuple[float, float]] = []
        for entity in entities[:IMPACTS_PER_TICK]:
            if not entity.alive:
                continue
            if entity.is_authority:
                self._judge(world, entity, heard)
            else:
                world.send(entity, StrikeBody())

    def _judge(self, world: ow.World, entity: Any, heard: list[tuple[float, float]]) -> None:
        body = entity.node(Body)
        impact = body.impact
        speed_m_s, by, is_fall = impact.speed_m_s, impact.by, impact.is_fall
        impact.speed_m_s, impact.by = 0, None
        cause, safe_m_s = ("fall", self.fall_m_s) if is_fall else ("crash", self.crash_m_s)
        if entity.has_node(Character):
            fall_over(entity, cause, self.knocks.get(cause) or Knock())
        if entity.has_node(Health) and (amount := self.harm * (speed_m_s**2 - safe_m_s**2)) > 0:
            hurt(world, entity, amount, by=by, cause=cause, direction=impact.direction)
        by_kg = by.node(Body).mass_kg if by is not None and by.has_node(Body) else 0
        if max(body.mass_kg, by_kg) >= _LOUD_KG and speed_m_s >= _LOUD_RATIO * self.crash_m_s:
            at = entity.transform.x, entity.transform.y
            if not any(math.dist(at, other) < 15 for other in heard):  # two cars make one noise
                heard.append(at)
                disturb(world, "crash", at, heard_m=60, seen_m=80, by=by or entity, to=entity)
