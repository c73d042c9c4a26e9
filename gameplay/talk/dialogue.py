"""One conversation's words: each answer, what to suggest next, and what is remembered of it."""

from typing import NamedTuple

import numpy as np

from gameplay.minds.memory.episodes import Memory
from gameplay.talk.phrases import Phrasebook, Situation
from gameplay.talk.records import MAX_LINE_CHARS, MAX_SUGGESTION_CHARS
from gameplay.talk.situation import Teller, situation_of
from gameplay.talk.subjects import add_subject
from gameplay.talk.text import capitalised
from gameplay.talk.understanding import Directory, understand

_SUGGESTED, _REMEMBERED = 4, 3
_FELT = 0.2  # the least that a mind keeps


class Turn(NamedTuple):
    """What the player `said`, and the composed `answer`."""

    said: str
    answer: str
    suggestions: list[str]
    situation: Situation
    is_last: bool = False


class Dialogue:
    def __init__(self, book: Phrasebook, directory: Directory, teller: Teller, doing: str) -> None:
        self._book, self._directory, self._teller, self._doing = book, directory, teller, doing
        self._rng = np.random.default_rng(teller.world.rng.integers(1 << 62))
        self._used: set[str] = set()  # phrases
        self._told: set[str] = set()  # memories
        self._asked: set[tuple[str, str]] = set()
        self._abouts: list[str] = []
        self._feeling = 0.0

    def remark(self, rule: str) -> Turn:
        """A line that answers nothing."""
        situation = situation_of(self._teller, self._doing)
        return Turn("", self._line(rule, situation), self._suggest(situation, None), situation)

    def answer(self, said: str) -> Turn:
        question = understand(said, self._book, self._directory, self._teller.mind)
        topic, situation = (
            self._book.topics[question.topic],
            situation_of(self._teller, self._doing),
        )
        news = add_subject(situation, self._teller, question, self._told, self._rng)
        if (asked := (question.topic, situation.slots.get("subject", ""))) in self._asked:
            situation.tags.add("again")
        self._asked.add(asked)
        line = self._line(question.topic, situation)
        if news and situation.slots["news"].casefold() in line.casefold():
            self._told.add(news.text)
        else:
            news = None
        if (about := situation.filled(topic.about)) and about not in self._abouts:
            self._abouts.append(about)
        self._feeling += topic.feeling
        return Turn(said, line, self._suggest(situation, news), situation, topic.ends)

    def remember(self) -> None:
        """Only the file's words for the topics are kept: never the player's, or a model's."""
        teller, abouts = self._teller, self._abouts[-_REMEMBERED:]
        listed = [", ".join(abouts[:-1]), *abouts[-1:]]
        topics = f" {teller.words.joiner} ".join(filter(None, listed))
        situation = Situation(slots={"you": teller.session.name, "topics": topics})
        text = self._book.compose("meeting", situation, self._rng, set())
        feeling = min(max(abs(self._feeling), _FELT), 1) * (-1 if self._feeling < 0 else 1)
        teller.mind.meet(teller.listener, text, feeling=feeling)

    def _line(self, rule: str, situation: Situation) -> str:
        line = self._book.compose(rule, situation, self._rng, self._used)
        return capitalised(line)[:MAX_LINE_CHARS] or "…"

    def _suggest(self, situation: Situation, news: Memory | None) -> list[str]:
        """What follows from the news, then what has not been asked, and a way out."""
        teller, rng, topics = self._teller, self._rng, self._book.topics
        places = [it.name for it in self._directory.landmarks[:256]]
        people = [
            it.name for it in teller.mind.relationships()[:8] if it.who in teller.society._numbers
        ]
        leads = {}
        if news:
            leads = {
                "place": news.place,
                "person": news.name * (news.who in teller.society._numbers),
            }
        subjects = {
            topic: leads.get(topic) or (names[int(rng.integers(len(names)))] if names else "")
            for topic, names in (("place", places), ("person", people))
        }
        slots = situation.slots | {"somewhere": subjects["place"], "somebody": subjects["person"]}
        asks = {name: Situation(slots=slots).filled(topic.ask) for name, topic in topics.items()}

        def order(name: str) -> tuple[bool, bool]:
            is_stale = (name, subjects.get(name, "")) in self._asked
            return is_stale, not leads.get(name)

        usable = [name for name, ask in asks.items() if 0 < len(ask) <= MAX_SUGGESTION_CHARS]
        chosen = sorted((name for name in usable if not topics[name].ends), key=order)[:_SUGGESTED]
        return [asks[name] for name in chosen + [it for it in usable if topics[it].ends][:1]]
