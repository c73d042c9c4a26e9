"""The kit that makes bodies move and meet."""

from collections.abc import Mapping
from typing import Any

from gameplay.damage.health import Died, Hurt, Revived
from gameplay.damage.kit import Damage
from gameplay.engine import api as ow
from gameplay.engine.declaring import positive
from gameplay.parts.systems import named_system
from gameplay.physics.impacts import Judge, StrikeBody, take_strike
from gameplay.physics.nodes import Body, Character
from gameplay.physics.ragdoll import (
    KNOCKS,
    Knock,
    PushBody,
    Ragdoll,
    fall_over,
    get_up,
    is_down,
    thrown,
)
from gameplay.physics.space import Space
from gameplay.physics.stepping import Stepper
from gameplay.physics.warming import compile_kernels


class _Held:
    space: Space | None = None


class Physics(ow.Kit):
    """Steps every entity that has a `Body`.

    A landing faster than `fall_m_s`, or a collision that changes a speed by more than `crash_m_s`,
    knocks down and hurts: by `harm` points for each (m/s)² over. `knocks` says by cause what a hurt
    does to a character; None leaves it standing.
    """

    is_sole = True

    def __init__(
        self,
        *,
        fall_m_s: float = 8,
        crash_m_s: float = 4,
        harm: float = 0.5,
        knocks: Mapping[str, Knock | None] | None = None,
    ) -> None:
        if not all(isinstance(knock, Knock | None) for knock in (knocks or {}).values()):
            raise ow.DeclarationError('knocks takes a Knock or None by cause, as in {"fire": None}')
        self._knocks = {**KNOCKS, **(knocks or {})}
        self._judge = Judge(
            positive(fall_m_s, "fall_m_s", 1e9),
            positive(crash_m_s, "crash_m_s", 1e9),
            0 if harm == 0 else positive(harm, "harm", 1e9),
            self._knocks,
        )

    @classmethod
    def of(cls, world: ow.World) -> Space:
        """A world's physics, on the server or on a client."""
        held = world.resource(_Held)
        if held.space is None:
            if (kit := world.kit(cls)) is None:
                raise ow.DeclarationError("this game has no physics; add game.use(Physics())")
            held.space = Space(world, Stepper(world, kit._judge))
        return held.space

    def install(self, game: ow.Game) -> None:
        """Declare the steps, the ragdoll, and what follows from impacts and hurts."""
        game.need(Damage)
        game.declare(tasks=[Ragdoll])
        game.system(ow.Phase.DECIDE, portable=True)(note_character_starts)
        game.system(ow.Phase.PHYSICS, predicted=True)(step_controlled_bodies)
        game.system(ow.Phase.PHYSICS, portable=True)(step_bodies)
        game.system(ow.Phase.POST_PHYSICS)(self._judge_impacts)
        game.on_start(_check_types)
        game.on_message(PushBody, portable=True)(self._take_push)
        game.on_message(StrikeBody)(take_strike)
        game.on_event(Hurt)(self._flinch)
        game.on_event(Died)(self._collapse)
        game.on_event(Revived)(_stand)
        game.metric(forces_clamped)

    def warm_up(self) -> None:
        """Compile the kernels."""
        compile_kernels()

    @named_system
    def _judge_impacts(self, world: ow.World, dt_s: float) -> None:
        """The system that turns hard knocks into ragdolls, hurt and noise."""
        kinds = self.of(world)._stepper.kinds
        self._judge.judge(world, [entity for kind in kinds for entity in kind.with_impacts()])

    def _take_push(self, world: ow.World, entity: ow.Entity, push: PushBody) -> None:
        body = entity.node(Body)
        if body.mode == "dynamic":
            body.vx, body.vy, body.vz = body.vx + push.vx, body.vy + push.vy, body.vz + push.vz
            if push.cause:
                knock = self._knocks.get(push.cause) or self._knocks["blow"] or Knock()
                fall_over(entity, push.cause, knock)

    def _flinch(self, world: ow.World, event: Hurt) -> None:
        victim, knock = event.victim, self._knocks.get(event.cause, self._knocks["blow"])
        if knock is None or event.amount < knock.least_points or not _is_character(victim):
            return
        # A hail of small hits must not keep anyone down for ever.
        if knock.up_m_s or not is_down(victim):
            self.of(world).knock_down(victim, event.cause, thrown(knock, event.direction))

    def _collapse(self, world: ow.World, event: Died) -> None:
        if _is_character(event.victim):
            fall_over(event.victim, event.cause, Knock("limp"))


def _is_character(entity: Any) -> bool:
    return entity is not None and entity.alive and entity.has_node(Character)


def _stand(world: ow.World, event: Revived) -> None:
    if _is_character(event.entity):
        get_up(event.entity)


def _check_types(world: ow.World) -> None:
    Physics.of(world)


def note_character_starts(world: ow.World, dt_s: float) -> None:
    Physics.of(world)._stepper.note_starts()


def step_controlled_bodies(world: ow.World, dt_s: float) -> None:
    Physics.of(world)._stepper.step_controlled()


def step_bodies(world: ow.World, dt_s: float) -> None:
    Physics.of(world)._stepper.step()


def forces_clamped(world: ow.World) -> int:
    return Physics.of(world).clamped
