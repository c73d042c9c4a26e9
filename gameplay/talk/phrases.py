"""The file of phrases: what players may ask, and the rules from which answers are composed."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Annotated, NamedTuple

import numpy as np
from pydantic import Field

from gameplay.datafiles import DataFile, DataModel, read_document
from gameplay.talk import vocabulary
from gameplay.talk.text import key_of

MOST_WORDS = 6  # in something to listen for
_MOST_RULES_IN_A_LINE = 64
NAME = re.compile(r"\$([a-z_]+)")
_CHOICE = re.compile(r"\(([^()]*\|[^()]*)\)")
_FALLBACK = "otherwise"

Phrase = Annotated[str, Field(max_length=300)]


class Topic(DataModel):
    words: list[Phrase] = Field(default=[])
    ask: Phrase = ""
    about: Phrase = ""
    rank: Annotated[int, Field(ge=0, le=2)] = 1
    feeling: Annotated[float, Field(ge=-1, le=1)] = 0
    ends: bool = False


class Words(DataModel):
    i: Phrase
    me: Phrase
    you: Phrase
    joiner: Phrase
    compass: Annotated[list[Phrase], Field(min_length=1)]
    ago: Annotated[list[tuple[float, Phrase]], Field(min_length=1)]
    private: list[Phrase] = Field(default=[])


class _File(DataModel):
    words: Words
    topics: Annotated[dict[str, Topic], Field(max_length=256)]
    lines: dict[str, dict[str, Annotated[list[Phrase], Field(max_length=256)]]]


@dataclass
class Situation:
    """All that a line may depend on. A slot that is filled also counts as a tag."""

    tags: set[str] = field(default_factory=set)
    slots: dict[str, str] = field(default_factory=dict)

    def holds(self, tag: str) -> bool:
        if tag.startswith("not_"):
            return not self.holds(tag[4:])
        return tag in self.tags or bool(self.slots.get(tag))

    def filled(self, phrase: str) -> str:
        """A phrase of slots alone, or "" if one of them is empty."""
        if not all(map(self.holds, NAME.findall(phrase))):
            return ""
        return NAME.sub(lambda name: self.slots[name[1]], phrase)


class _Group(NamedTuple):
    tags: tuple[str, ...]
    phrases: list[tuple[str, frozenset[str]]]  # each with the slots that it needs


def is_tag(tag: str) -> bool:
    tag = tag.removeprefix("not_")
    return tag in vocabulary.TAGS | vocabulary.SLOTS or tag.startswith(vocabulary.TAG_PREFIXES)


class Phrasebook:
    def __init__(self, path: DataFile) -> None:
        self._document = read_document(path, _File)
        file = self._document.value
        self.words, self.topics = file.words, file.topics
        self._check(file)
        self.heard = {key_of(it): name for name, topic in file.topics.items() for it in topic.words}
        self._rules = {
            rule: {when: _group(when, phrases) for when, phrases in groups.items()}
            for rule, groups in file.lines.items()
        }

    def compose(
        self, rule: str, situation: Situation, rng: np.random.Generator, used: set[str]
    ) -> str:
        """Phrases in `used` are avoided while there are others, and those chosen are added."""
        groups = self._rules[rule]
        fitting = list(_fitting({k: v for k, v in groups.items() if k != _FALLBACK}, situation))
        if not fitting and _FALLBACK in groups:
            fitting = list(_fitting({_FALLBACK: groups[_FALLBACK]}, situation))
        if not (fitting := [it for it in fitting if it[0] not in used] or fitting):
            return ""
        weights = np.cumsum([weight for _, weight in fitting])
        phrase = fitting[int(weights.searchsorted(rng.random() * weights[-1]))][0]
        used.add(phrase)

        def choose(choice: re.Match[str]) -> str:
            options = choice[1].split("|")
            return options[int(rng.random() * len(options))]

        def expand(name: re.Match[str]) -> str:
            # One pass, so that a `$` in a player's name is never read as a rule.
            return situation.slots.get(name[1]) or self.compose(name[1], situation, rng, used)

        return " ".join(NAME.sub(expand, _CHOICE.sub(choose, phrase)).split())

    def _check(self, file: _File) -> None:
        document, slots = self._document, vocabulary.SLOTS
        for name in vocabulary.NEEDED_TOPICS:
            if name not in file.topics:
                raise document.error(("topics",), f"the topic {name!r} is needed")
        for name in (*file.topics, *vocabulary.NEEDED_RULES):
            groups = file.lines.get(name, {})
            sure = [*groups.get("any", ()), *groups.get(_FALLBACK, ())]
            if not sure:
                keys = ("lines", name) if groups else ("topics", name)
                raise document.error(keys, f"lines.{name} needs phrases under any or otherwise")
        for name, topic in file.topics.items():
            for slot in sorted(set(NAME.findall(f"{topic.ask} {topic.about}")) - slots):
                raise document.unknown(("topics", name), "slot", slot, slots)
            for at, heard in enumerate(topic.words):
                if not 0 < len(key_of(heard).split()) <= MOST_WORDS:
                    cause = f"{heard!r} must have 1 to {MOST_WORDS} words"
                    raise document.error(("topics", name, "words", at), cause)
        sizes: dict[str, int] = {}
        for rule in file.lines:
            self._size(file, rule, (), sizes)

    def _size(self, file: _File, rule: str, within: tuple[str, ...], sizes: dict[str, int]) -> int:
        """Check a rule, and give the most rules that one use of it can expand."""
        if rule in sizes:
            return sizes[rule]
        document, size, within = self._document, 1, (*within, rule)
        too_many = f"{within[0]} expands to more than {_MOST_RULES_IN_A_LINE} rules"
        if len(within) > _MOST_RULES_IN_A_LINE:
            raise document.error(("lines", within[0]), too_many)
        for when, phrases in file.lines[rule].items():
            for tag in _tags(when):
                if not is_tag(tag):
                    raise document.unknown(("lines", rule, when), "tag", tag, vocabulary.TAGS)
            for at, phrase in enumerate(phrases):
                keys = ("lines", rule, when, at)
                inner = [name for name in NAME.findall(phrase) if name not in vocabulary.SLOTS]
                for name in inner:
                    if name not in file.lines:
                        known = [*file.lines, *vocabulary.SLOTS]
                        raise document.unknown(keys, "slot or rule", name, known)
                    if name in within:
                        raise document.error(keys, f"${name} leads back to itself")
                size = max(size, 1 + sum(self._size(file, it, within, sizes) for it in inner))
                if size > _MOST_RULES_IN_A_LINE:
                    raise document.error(keys, too_many)
        sizes[rule] = size
        return size


def _tags(when: str) -> tuple[str, ...]:
    return () if when in ("any", _FALLBACK) else tuple(when.split())


def _group(when: str, phrases: list[str]) -> _Group:
    return _Group(_tags(when), [(it, vocabulary.SLOTS & set(NAME.findall(it))) for it in phrases])


def _fitting(groups: Mapping[str, _Group], situation: Situation) -> Iterator[tuple[str, int]]:
    for tags, phrases in groups.values():
        if all(map(situation.holds, tags)):
            for phrase, slots in phrases:
                if all(map(situation.holds, slots)):
                    yield phrase, 1 + 2 * len(tags)
