"""Asking every other shard whether it has a session, or an account."""

import enum
import itertools
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

from overworld.cluster.brokers.packing import Packet

if TYPE_CHECKING:
    from overworld.cluster.shard import Shard

_PATIENCE_S = 0.25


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
    answer: Future[Finding]
    unheard: set[int]
    until_s: float
    is_sure: bool


class Questions:
    """An answerer is given the shard that asks, and what it asks about."""

    def __init__(self, shard: "Shard") -> None:
        self.answerers: dict[Topic, Callable[[int, Any], Reply]] = {}
        self._shard = shard
        self._open: dict[int, _Question] = {}
        self._numbers = itertools.count()

    def ask(self, topic: Topic, about: object) -> Future[Finding]:
        shard, number = self._shard, next(self._numbers)
        others = {member.lease.shard for member in shard.members.others}
        until_s = shard.now_s() + (_PATIENCE_S if others else 0)
        question = self._open[number] = _Question(Future(), others, until_s, shard.is_settled)
        shard.send(None, Packet.QUESTION, number, topic, about)
        return question.answer

    def receive(self, sender: int, number: int, topic: Topic, about: object) -> None:
        reply = self.answerers[topic](sender, about) if self._shard.may_act else Reply.SOON
        self._shard.send(sender, Packet.REPLY, number, reply)

    def note_reply(self, sender: int, number: int, reply: int) -> None:
        if (question := self._open.get(number)) is not None:
            question.unheard.discard(sender)
            question.is_sure &= reply == Reply.NO
            if reply == Reply.HERE or not question.unheard:
                found = Finding(sender if reply == Reply.HERE else 0, question.is_sure)
                self._open.pop(number).answer.set_result(found)

    def poll(self) -> None:
        now_s = self._shard.now_s()
        for number in [n for n, question in self._open.items() if question.until_s <= now_s]:
            question = self._open.pop(number)
            question.answer.set_result(Finding(0, question.is_sure and not question.unheard))
