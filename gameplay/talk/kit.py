"""The kit: its commands, and who may talk with whom."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from gameplay.datafiles import DataFile
from gameplay.engine import api as ow
from gameplay.minds.entities import Persona
from gameplay.minds.kit import Minds
from gameplay.minds.mind import Mind
from gameplay.parts.arguments import number, whole_number
from gameplay.parts.systems import named_system
from gameplay.talk.conversations import Conversation, Conversations, distance_m, is_frightened
from gameplay.talk.dialogue import Dialogue, Turn
from gameplay.talk.phrases import Phrasebook
from gameplay.talk.records import (
    Converse,
    TalkEnded,
    TalkLeave,
    TalkLine,
    TalkReach,
    TalkSay,
    TalkTo,
)
from gameplay.talk.situation import Teller
from gameplay.talk.text import plain
from gameplay.talk.understanding import Directory

DATA = Path(__file__).parent / "data"
_PARTING = 1.5  # times the reach
_TIRED = 0.75  # of the longest conversation
_TEND_EVERY_S = 0.25


class Talk(ow.Kit):
    """Lets a player talk with a resident within `reach_m`, in lines composed from `phrases`.

    A world has at most `conversations` at once. One ends after `idle_s` of silence, and when the
    resident has talked for `longest_s`, which it takes as long to get over.
    """

    is_sole = True
    PHRASES = DATA / "phrases.yaml"

    def __init__(
        self,
        *,
        phrases: DataFile = PHRASES,
        reach_m: float = 5,
        conversations: int = 64,
        idle_s: float = 60,
        longest_s: float = 300,
    ) -> None:
        self._reach_m = number(reach_m, "reach_m", 0.5, 100)
        self._most = whole_number(conversations, "conversations", 1, 1000)
        self._idle_s = number(idle_s, "idle_s", 1, 3600)
        self._longest_s = number(longest_s, "longest_s", 1, 86_400)
        self._book = Phrasebook(phrases)
        # Offered each turn. If it gives True, it will have the conversation speak later.
        self._rephrase: Callable[[Conversation, Turn], bool] | None = None

    @staticmethod
    def partner(world: ow.World, session: ow.Session) -> Mind | None:
        """The mind that a player is talking with, or None."""
        it = world.resource(Conversations).by_session.get(session.id)
        return None if it is None else it.mind

    def install(self, game: ow.Game) -> None:
        """Declare the commands, the events and the tunable `talk_reach_m`."""

        class TalkTunables(ow.Tunables):
            talk_reach_m = ow.Float(0.5, 100, default=self._reach_m)

        game.need(Minds)
        game.declare(events=[TalkLine, TalkEnded], tasks=[Converse], tunables=TalkTunables)
        game.on_command(TalkTo)(self._begin)
        game.on_command(TalkSay)(self._hear)
        game.on_command(TalkLeave)(_leave)
        game.on_command(TalkReach)(_reach_m)
        game.on_leave(_forget)
        game.on_start(_directory)
        game.on_load(_directory)
        game.system(ow.Phase.LATE)(self._tend_conversations)

    def _begin(self, world: ow.World, session: ow.Session, command: TalkTo) -> str:
        talks, now_s = world.resource(Conversations), world.time_s
        talks.spend_line(world, session)
        mind = _reached(world, session, command.resident)
        if self.partner(world, session) == mind:
            return mind.name
        worn_s = max(talks.rested_s.get(mind.entity.id, 0) - now_s, 0)
        task = mind.entity.tasks.current("primary")
        for is_so, code, state in (
            (mind.is_asleep, "asleep", "is asleep"),
            (is_frightened(mind), "frightened", "is too frightened to talk"),
            (task is not None and task.priority > 0, "occupied", "is busy"),
            (mind.entity.id in talks.by_resident, "occupied", "is busy"),
            (worn_s > _TIRED * self._longest_s, "tired", "has talked enough for now"),
        ):
            if is_so:
                raise ow.CommandError(f"{mind.name} {state}", code=code)
        talks.end(session, "left")
        if len(talks.by_session) >= self._most:
            raise ow.CommandError(f"{self._most} are talking already; try later", code="full")
        teller = Teller(world, mind, session, self._book.words)
        dialogue = Dialogue(self._book, _directory(world), teller, mind.entity.node(Persona).doing)
        task = mind.entity.tasks.start(Converse())
        talks.add(it := Conversation(world, session, mind, dialogue, task, now_s - worn_s, now_s))
        mind._show("talking")
        it.face()
        it.speak(dialogue.remark("opening"))
        return mind.name

    def _hear(self, world: ow.World, session: ow.Session, command: TalkSay) -> None:
        talks = world.resource(Conversations)
        if (it := talks.by_session.get(session.id)) and (reason := self._why_over(it)):
            talks.end(session, reason)
        if (it := talks.by_session.get(session.id)) is None:
            raise ow.CommandError("you are not talking with anyone", code="no_conversation")
        talks.spend_line(world, session)
        if not (said := plain(command.text)):
            raise ow.CommandError("say something", code="empty")
        # All that a line does to the world is done here, so no model has a part in it.
        it.stop_waiting()
        it.heard_s, turn = world.time_s, it.dialogue.answer(said)
        if turn.is_last:
            it.speak(turn._replace(suggestions=[]))
            talks.end(session, "farewell")
        elif self._rephrase is not None and self._rephrase(it, turn):
            it.waiting = turn
        else:
            it.speak(turn)

    @named_system
    def _tend_conversations(self, world: ow.World, dt_s: float) -> None:
        talks, stride = world.resource(Conversations), max(round(_TEND_EVERY_S / dt_s), 1)
        for it in list(talks.by_session.values())[world.tick % stride :: stride]:
            if reason := self._why_over(it):
                talks.end(it.session, reason)
            else:
                it.face()

    def _why_over(self, it: Conversation) -> str | None:
        world, avatar, resident = it.world, it.session.avatar, it.mind.entity
        if Minds.of(world).mind(resident) is None or it.task.status not in ("pending", "running"):
            return "called_away"
        if it.session.suspended or not _is_placed(avatar):
            return "left"
        if distance_m(avatar, resident) > _PARTING * world.tunables.talk_reach_m:
            return "too_far"
        if is_frightened(it.mind):
            return "frightened"
        if world.time_s - it.worn_since_s > self._longest_s:
            return "tired"
        return "idle" if world.time_s - it.heard_s > self._idle_s else None


def _is_placed(avatar: Any) -> bool:
    return avatar is not None and avatar.alive and avatar.has_node(ow.Transform)


def _reached(world: ow.World, session: ow.Session, resident: ow.Entity | None) -> Mind:
    society, avatar, reach_m = Minds.of(world), session.avatar, world.tunables.talk_reach_m
    if _is_placed(avatar):
        mind = society.mind(resident or world.nearest(society._kit._entity, to=avatar))
        if mind is not None and distance_m(avatar, mind.entity) <= reach_m:
            return mind
    raise ow.CommandError(f"stand within {reach_m:g} m of a resident", code="out_of_reach")


def _directory(world: ow.World) -> Directory:
    talks = world.resource(Conversations)
    talks.directory = talks.directory or Directory(Minds.of(world))
    return talks.directory


def _reach_m(world: ow.World, session: ow.Session, command: TalkReach) -> float:
    return float(world.tunables.talk_reach_m)


def _leave(world: ow.World, session: ow.Session, command: TalkLeave) -> None:
    world.resource(Conversations).end(session, "left")


def _forget(world: ow.World, session: ow.Session) -> None:
    talks = world.resource(Conversations)
    talks.end(session, "left")
    talks.refilled_s.pop(session.id, None)
