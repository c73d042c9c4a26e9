"""What each character has noticed and not yet dealt with."""

from dataclasses import dataclass, field
from typing import Any

from gameplay.engine import api as ow
from gameplay.reactions.percepts import Percept

MAX_WAITING = 8


@dataclass
class Attention:
    waiting: list[Percept] = field(default_factory=list)
    current: Percept | None = None  # what its latest response was to
    until_s: float = 0  # when there is nothing left to remember
    noticed: Percept | None = None  # these three are for the inspector
    picked: Percept | None = None
    response: str = ""
    task: ow.Task | None = None  # of that response. It is only a short cut, so it is not saved.

    @property
    def is_taken_up(self) -> bool:
        """Whether it is known to be still responding to something as urgent as any that waits."""
        current, task = self.current, self.task
        if current is None or task is None or not task.is_authority:
            return False
        return all(percept.priority <= current.priority for percept in self.waiting)

    def add(self, percept: Percept) -> None:
        """The least urgent is dropped when too many wait."""
        self.noticed = percept
        self.waiting.append(percept)
        if len(self.waiting) > MAX_WAITING:
            self.waiting.remove(min(self.waiting, key=lambda each: each.priority))


class Attentions(ow.SavedResource):
    def __init__(self) -> None:
        self.by_id: dict[int, Attention] = {}
        self.deaf_until_s: dict[str, dict[int, float]] = {}  # by kind, then by id
        self.busy: set[int] = set()  # those with something waiting
        self.ready: dict[int, None] = {}  # whose turn has come, in order
        self.heard: list[dict[str, Any]] = []  # the fields of disturbances since the last scan
        self.responses: dict[str, int] = {}

    def forget(self, now_s: float) -> None:
        for entity_id in [key for key, it in self.by_id.items() if it.until_s < now_s]:
            del self.by_id[entity_id]
            self.busy.discard(entity_id)
        for kind, deaf in self.deaf_until_s.items():
            self.deaf_until_s[kind] = {key: end_s for key, end_s in deaf.items() if end_s > now_s}

    def to_save(self) -> Any:
        by_id = {
            key: (list(map(tuple, it.waiting)), it.current and tuple(it.current), it.until_s)
            for key, it in self.by_id.items()
        }
        return super().to_save() | {"by_id": by_id}

    def from_save(self, saved: Any, world: Any) -> None:
        super().from_save(saved, world)
        self.by_id = {
            key: Attention([Percept(*it) for it in waiting], current and Percept(*current), until_s)
            for key, (waiting, current, until_s) in saved["by_id"].items()
        }
