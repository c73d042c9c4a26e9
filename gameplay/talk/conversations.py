"""Who is talking with whom in one world, and each conversation from its first line to its last."""

import math
from collections import deque
from dataclasses import dataclass, field
from typing import Any

from gameplay.engine import api as ow
from gameplay.minds.kit import Minds
from gameplay.minds.mind import Mind
from gameplay.talk.dialogue import Dialogue, Turn
from gameplay.talk.records import Converse, TalkEnded, TalkLine
from gameplay.talk.understanding import Directory

_FRIGHT, _UNSAFE = 0.3, 0.8
_BURST, _LINES_PER_S = 3, 1
_MOST_LINES_A_TICK = 4
_REMARKED = ("tired", "idle", "frightened")


def is_frightened(mind: Mind) -> bool:
    return mind["threat"] > _FRIGHT or mind.needs.get("safety", 0) > _UNSAFE


def distance_m(first: Any, second: Any) -> float:
    a, b = first.transform, second.transform
    return math.dist((a.x, a.y, a.z), (b.x, b.y, b.z))


@dataclass(eq=False)
class Conversation:
    world: ow.World
    session: ow.Session
    mind: Mind
    dialogue: Dialogue
    task: Converse
    worn_since_s: float  # when it began, less the resident's recent talk
    heard_s: float
    waiting: Turn | None = None  # for a model's words
    history: deque[tuple[str, str]] = field(default_factory=lambda: deque(maxlen=3))

    def speak(self, turn: Turn, text: str = "") -> None:
        self.waiting, text = None, text or turn.answer
        self.history.append((turn.said, text))
        line = TalkLine(
            resident=self._resident,
            name=self.mind.name[:64],
            text=text,
            suggestions=turn.suggestions,
        )
        if self.session.active:
            self.world.emit(line, to=self.session)

    def stop_waiting(self) -> None:
        if self.waiting is not None:
            self.speak(self.waiting)

    def face(self) -> None:
        own, theirs = self.mind.entity.transform, self.session.avatar.transform
        own.heading = math.atan2(theirs.y - own.y, theirs.x - own.x)

    def close(self, reason: str) -> None:
        self.stop_waiting()
        if Minds.of(self.world).mind(self.mind.entity) is not None:
            if reason in _REMARKED:
                self.speak(self.dialogue.remark(reason)._replace(suggestions=[]))
            self.dialogue.remember()
            if self.task.status in ("pending", "running"):
                self.task.abort()
            self.mind._show("waiting")
        if self.session.active:
            self.world.emit(TalkEnded(resident=self._resident, reason=reason), to=self.session)

    @property
    def _resident(self) -> Any:
        return self.mind.entity if self.mind.entity.alive else None


class Conversations:
    """It is not saved, since sessions are not. What lasts of a conversation is in the mind."""

    def __init__(self) -> None:
        self.by_session: dict[int, Conversation] = {}
        self.by_resident: dict[int, Conversation] = {}
        self.rested_s: dict[int, float] = {}  # when a resident will have got over its talk
        self.refilled_s: dict[int, float] = {}  # when a player will have a whole burst again
        self.directory: Directory | None = None
        self._tick = self._lines = 0

    def spend_line(self, world: ow.World, session: ow.Session) -> None:
        if world.stage is not ow.Stage.RUNNING:
            raise ow.CommandError("the world is standing still", code="paused")
        if self._tick != world.tick:
            self._tick, self._lines = world.tick, 0
        refilled_s = max(self.refilled_s.get(session.id, 0), world.time_s) + 1 / _LINES_PER_S
        if refilled_s - world.time_s > _BURST / _LINES_PER_S + 1e-6:
            raise ow.CommandError("not so fast", code="too_fast")
        if self._lines >= _MOST_LINES_A_TICK:
            raise ow.CommandError("many are speaking at once; say it again", code="too_fast")
        self.refilled_s[session.id] = refilled_s
        self._lines += 1

    def add(self, it: Conversation) -> None:
        self.by_session[it.session.id] = self.by_resident[it.mind.entity.id] = it

    def end(self, session: ow.Session, reason: str) -> None:
        if (it := self.by_session.pop(session.id, None)) is not None:
            del self.by_resident[it.mind.entity.id]
            self.rested_s[it.mind.entity.id] = 2 * it.world.time_s - it.worn_since_s
            it.close(reason)
