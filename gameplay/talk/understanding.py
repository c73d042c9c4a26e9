"""What a player asked: a topic, and perhaps a place, a person or a thing."""

import math
from typing import NamedTuple

from gameplay.minds.mind import Mind
from gameplay.minds.society import Society
from gameplay.minds.state.places import Place
from gameplay.talk.phrases import MOST_WORDS, Phrasebook
from gameplay.talk.text import key_of, runs_of, words_of

_MOST_NAMESAKES = 32


class Question(NamedTuple):
    topic: str
    subject: Place | Mind | str | None = None


class Directory:
    """A world's places and residents, by what a player may call them."""

    def __init__(self, society: Society) -> None:
        self._society = society
        self._places: dict[str, list[Place]] = {}
        self._people: dict[str, list[int]] = {}
        self._listed = 0
        self.landmarks = [place for place in society.places if place.kind != "home"]
        for place in society.places:
            self._places.setdefault(key_of(place.name), []).append(place)
        for place in self.landmarks:
            for name in {key_of(place.kind), *words_of(place.name)[-1:]}:
                self._places.setdefault(name, []).append(place)
        self.catch_up()

    def catch_up(self) -> None:
        society = self._society
        for number in range(self._listed, len(society._names)):
            mind = society[number]
            for name in {key_of(mind.name), *words_of(mind.name)[:1], key_of(mind.character)}:
                self._people.setdefault(name, []).append(number)
        self._listed = len(society._names)

    def find(self, name: str, asked: Mind) -> Question | None:
        society = self._society
        if places := self._places.get(name):
            here = asked.entity.transform.x, asked.entity.transform.y
            return Question("place", min(places, key=lambda it: math.dist(it.at, here)))
        if numbers := self._people.get(name):
            if asked.number in numbers:
                return Question("who")
            minds = [society.mind(society._entities[it]) for it in numbers[-_MOST_NAMESAKES:]]
            if living := list(filter(None, minds)):
                return Question(
                    "person", max(living, key=lambda it: asked.relationship(it).meetings)
                )
        return Question("thing", name) if society.knowledge.about(name) else None


def understand(said: str, book: Phrasebook, directory: Directory, asked: Mind) -> Question:
    """The topic of highest rank, and then of most words. A subject beats ranks 0 and 1."""
    runs = runs_of(words_of(said), MOST_WORDS)
    heard = [book.heard[run] for run in runs if run in book.heard]
    topic = max(heard, key=lambda name: book.topics[name].rank, default=None)
    if topic is None or book.topics[topic].rank < 2:
        directory.catch_up()
        for run in runs:
            found = directory.find(run, asked)
            # Its own name is most often a way to address it.
            if found and (found.subject is not None or topic is None):
                return found
    return Question(topic or "unknown")
