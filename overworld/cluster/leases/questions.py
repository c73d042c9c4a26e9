"""Asking every other shard whether it has a session, or an account.

Questions go out in rounds. When a shard dies, all its players ask at once, and a message for each
would keep the others from renewing their own leases.
"""

import enum
import itertools
import math
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple

from overworld.cluster.brokers.packing import Packet

if TYPE_CHECKING:
    from overworld.cluster.shard import Shard

_PATIENCE_S = 1.0
_ROUND_EVERY_S = 0.04


class Topic(enum.IntEnum):
    SESSION = 1
    ACCOUNT = 2


class Reply(enum.IntEnum):
    NO = 0
    SOON = 1  # it is on its way somewhere, so ask again
    HERE = 2


class Finding(NamedTuple):
    shard: int  # that has it, or 0
    is_sure: bool  # if none has: every shard has said so


@dataclass
class _Question:
    topic: Topic
    about: object
    answer: Future[Finding] = field(default_factory=Future)
    is_denied: bool = True  # by all who have replied


@dataclass
class _Round:
    questions: list[_Question]
    unheard: set[int]
    until_s: float
    reaches_all: bool

    def end(self) -> None:
        is_complete = self.reaches_all and not self.unheard
        for question in self.questions:
            if not question.answer.done():
                question.answer.set_result(Finding(0, is_complete and question.is_denied))


class Questions:
    """An answerer is given the shard that asks, and what it asks about."""

    def __init__(self, shard: "Shard") -> None:
        self.answerers: dict[Topic, Callable[[int, Any], Reply]] = {}
        self._shard = shard
        self._unsent: list[_Question] = []
        self._open: dict[int, _Round] = {}
        self._numbers = itertools.count()
        self._sent_s = -math.inf

    def ask(self, topic: Topic, about: object) -> Future[Finding]:
        self._unsent.append(question := _Question(topic, about))
        if self._shard.now_s() - self._sent_s >= _ROUND_EVERY_S:
            self._send()
        return question.answer

    def _send(self) -> None:
        shard, number, members = self._shard, next(self._numbers), self._shard.members
        questions, self._unsent, self._sent_s = self._unsent, [], shard.now_s()
        present = set(filter(members.is_present, members.all)) - {shard.number}
        until_s = self._sent_s + (_PATIENCE_S if present else 0)
        self._open[number] = _Round(questions, present, until_s, shard.is_settled)
        shard.send(None, Packet.QUESTION, number, [(each.topic, each.about) for each in questions])

    def receive(self, sender: int, number: int, questions: list[tuple[Topic, object]]) -> None:
        replies = [
            self.answerers[topic](sender, about) if self._shard.may_act else Reply.SOON
            for topic, about in questions
        ]
        self._shard.send(sender, Packet.REPLY, number, replies)

    def note_reply(self, sender: int, number: int, replies: list[Reply]) -> None:
        if (asked := self._open.get(number)) is None:
            return
        asked.unheard.discard(sender)
        for question, reply in zip(asked.questions, replies, strict=True):
            question.is_denied &= reply == Reply.NO
            if reply == Reply.HERE and not question.answer.done():
                question.answer.set_result(Finding(sender, False))
        if not asked.unheard:
            self._open.pop(number).end()

    def poll(self) -> None:
        if self._unsent:
            self._send()
        now_s = self._shard.now_s()
        for number in [n for n, asked in self._open.items() if asked.until_s <= now_s]:
            self._open.pop(number).end()
