"""The task through which a mind acts, and how far its plan has got."""

from dataclasses import dataclass, field
from typing import Any

from gameplay.engine import api as ow
from gameplay.minds.messages import Step


@dataclass
class Progress:
    steps: tuple[Step, ...]  # the present one first
    legs: list[tuple[float, float]] = field(default_factory=list)  # still to walk
    approaches: int = 0  # how often it has set out for this step
    set_out_s: float = 0.0
    began_s: float | None = None  # the action itself

    def to_save(self) -> list[Any]:
        return [
            list(map(list, self.steps)),
            self.legs,
            self.approaches,
            self.set_out_s,
            self.began_s,
        ]

    @classmethod
    def from_save(cls, saved: list[Any]) -> "Progress":
        return cls(tuple(map(Step._make, saved[0])), *saved[1:])


def _society(world: ow.World) -> Any:
    from gameplay.minds.kit import Minds  # which declares this task

    return Minds.of(world)


class Errand(ow.Task, resumes=False):
    """Carries out a resident's plan, and shows clones only the present `action`. A task of higher
    priority on the primary channel ends it, and the resident plans again.
    """

    action = ow.Text(max_chars=32)

    def update_authority(self, entity: Any, world: Any) -> ow.Sleep | ow.Task | None:
        """Walk on, begin the action, or finish it."""
        society = _society(world)
        if (mind := society._numbers.get(entity.id)) not in society._progress:
            return None
        then: ow.Sleep | ow.Task | None = society._kit._execution._advance(society, mind, self)
        return then

    def on_end(self, entity: Any, world: Any) -> None:
        """Free the mind."""
        society = _society(world)
        if (mind := society._numbers.get(entity.id)) is not None:
            society._kit._execution._stop(society, mind)
