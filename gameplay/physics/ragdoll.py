"""Being knocked down, and getting up again."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from gameplay.damage.health import is_dead
from gameplay.engine import api as ow
from gameplay.physics.nodes import Body, Character
from gameplay.physics.records import MOST_M_S, REACTIONS
from replication.naming import unknown

_OWN_CHANNELS = ("primary", "physical")
_CAUSE_CHARS = 32


@dataclass(frozen=True)
class Knock:
    """What a cause does to a character: its `reaction`, how long it lies once it has settled, and
    how fast it is thrown back and up. A hurt of under `least_points` leaves it standing.
    """

    reaction: str = "stagger"
    down_s: float = 0.3
    back_m_s: float = 1.5
    up_m_s: float = 0
    least_points: float = 1

    def __post_init__(self) -> None:
        if self.reaction not in REACTIONS[1:]:
            raise ow.DeclarationError(unknown("a Knock", "reaction", self.reaction, REACTIONS[1:]))
        for name in ("down_s", "back_m_s", "up_m_s"):
            if not 0 <= (value := getattr(self, name)) <= MOST_M_S:
                raise ow.DeclarationError(f"{name} must be from 0 to {MOST_M_S:g}, not {value}")


KNOCKS: Mapping[str, Knock | None] = {
    "blow": Knock(),
    "shot": Knock("clutch", 0.2, 1),
    "explosion": Knock("thrown", 2.5, 7, 4),
    "crash": Knock("tumble", 1.5, 0),
    "fall": Knock("crumple", 1.5, 0),
    "fire": None,
    "drowning": None,
}


class Ragdoll(ow.Task, priority=100_000, channel="physical", portable=True):
    """Holds a character's channels from when it is knocked down until it is up again."""

    cause = ow.Text(max_chars=_CAUSE_CHARS)
    reaction = ow.Enum(*REACTIONS)

    def update_authority(self, entity: Any, world: Any) -> ow.Sleep | None:
        """Wait for the step to stand it up."""
        character = entity.node(Character)
        if is_dead(entity):
            return ow.Sleep()
        if entity.node(Body).mode != "dynamic":  # it was carried off
            character.stance, character.reaction, character.down_s = "upright", "none", 0
        return ow.Sleep(seconds=max(character.down_s, 0.1)) if is_down(entity) else None


class PushBody(ow.Message):
    """A change of velocity. With a cause, it also knocks a character down."""

    vx = ow.Float(-2 * MOST_M_S, 2 * MOST_M_S, clamp=True)
    vy = ow.Float(-2 * MOST_M_S, 2 * MOST_M_S, clamp=True)
    vz = ow.Float(-2 * MOST_M_S, 2 * MOST_M_S, clamp=True)
    cause = ow.Text(max_chars=_CAUSE_CHARS)


def is_down(entity: ow.Entity) -> bool:
    return entity.node(Character).stance in ("down", "rising")


def fall_over(entity: ow.Entity, cause: str, knock: Knock) -> None:
    character = entity.node(Character)
    character.stance = "down"
    character.reaction = "limp" if is_dead(entity) else knock.reaction
    character.down_s = max(character.down_s, knock.down_s)
    if entity.has_node(ow.Tasks):
        tasks = entity.node(ow.Tasks)
        for channel in tasks.channels:
            task = tasks.current(channel)
            is_held = task is not None and task.priority > Ragdoll._priority
            if not is_held and (task is not None or channel in _OWN_CHANNELS):
                tasks.start(Ragdoll(cause=cause, reaction=character.reaction), channel=channel)


def get_up(entity: ow.Entity) -> None:
    character, body = entity.node(Character), entity.node(Body)
    character.stance, character.reaction, character.down_s = "upright", "none", 0
    body.vx = body.vy = body.vz = body.spin = 0
    for task in list(entity.node(ow.Tasks)) if entity.has_node(ow.Tasks) else ():
        if isinstance(task, Ragdoll):
            task.abort()


def thrown(knock: Knock, direction: float) -> tuple[float, float, float]:
    return knock.back_m_s * math.cos(direction), knock.back_m_s * math.sin(direction), knock.up_m_s
