"""What a language model is told, and the judgement of what it says."""

import re
from collections.abc import Iterable, Mapping
from typing import Annotated, Literal, NamedTuple

from pydantic import Field

from gameplay.datafiles import DataFile, DataModel, read_document
from gameplay.talk import scores, vocabulary
from gameplay.talk.dialogue import Turn
from gameplay.talk.phrases import NAME, Phrase, Situation, is_tag
from gameplay.talk.text import key_of, plain, sentence_ends

MAX_REPLY_CHARS = 300
_THOUGHT = re.compile(r"\A\s*<think>.*?(?:</think>|\Z)", re.DOTALL)
_Trait = Literal["openness", "conscientiousness", "extraversion", "agreeableness", "neuroticism"]


class _Signs(DataModel):
    high: list[Phrase]
    low: list[Phrase]


class _File(DataModel):
    prompt: list[dict[str, Phrase]]
    question: Phrase
    most_grade: float
    least_relevance: Annotated[float, Field(ge=0, le=1)]
    most_drift: Annotated[float, Field(ge=0, le=1)]
    signs: dict[_Trait, _Signs]
    out_of_character: list[Phrase]
    ignored: list[Phrase]


class Attempt(NamedTuple):
    """One try at a reply: what was `said`, the model's `text` and its scores. `fault` is "" if it
    passed, and otherwise `grade`, `relevance`, `drift`, `echo`, `repeat`, `empty` or `endpoint: …`.
    """

    said: str
    text: str = ""
    fault: str = ""
    grade: float = 0
    relevance: float = 0
    drift: float = 0


class Prompting:
    def __init__(self, path: DataFile) -> None:
        document = read_document(path, _File)
        file = self._file = document.value
        for at, parts in enumerate(file.prompt):
            for when, phrase in parts.items():
                for tag in (it for it in when.split() if it != "any" and not is_tag(it)):
                    raise document.unknown(("prompt", at), "tag", tag, vocabulary.TAGS)
                for slot in sorted(set(NAME.findall(phrase)) - vocabulary.SLOTS):
                    raise document.unknown(("prompt", at), "slot", slot, vocabulary.SLOTS)
        for slot in sorted(set(NAME.findall(file.question)) - {"said", "answer"}):
            raise document.unknown(("question",), "slot", slot, ["said", "answer"])
        self._ignored = frozenset(map(key_of, file.ignored))
        self._signs: dict[str, tuple[str, int]] = {
            key_of(words): (trait, way)
            for trait, signs in file.signs.items()
            for way, each in ((1, signs.high), (-1, signs.low))
            for words in each
        }
        self._out_of_character = [f" {key_of(it)} " for it in file.out_of_character]

    def messages(self, turn: Turn, history: Iterable[tuple[str, str]]) -> list[dict[str, str]]:
        situation = turn.situation
        anchor = (
            situation.filled(phrase)
            for parts in self._file.prompt
            for when, phrase in parts.items()
            if when == "any" or all(map(situation.holds, when.split()))
        )
        spoken = [("system", " ".join(filter(None, anchor)))]
        for said, line in history:
            spoken += [("user", said), ("assistant", line)] if said else []
        question = Situation(slots={"said": turn.said, "answer": turn.answer})
        spoken.append(("user", question.filled(self._file.question)))
        return [{"role": role, "content": content} for role, content in spoken]

    def judge(self, reply: str, turn: Turn, traits: Mapping[str, float], earlier: str) -> Attempt:
        file, text = self._file, _spoken_part(reply, turn.situation)
        grade = scores.reading_grade(text)
        relevance = scores.relevance(text, f"{turn.said} {turn.answer}", self._ignored)
        key = f" {key_of(text)} "
        is_out = any(words in key for words in self._out_of_character)
        drift = 1.0 if is_out else scores.drift(text, traits, self._signs)
        faults = {
            "empty": not key.strip(),
            "echo": key in f" {key_of(turn.said)} ",
            "repeat": scores.repeats(text, earlier, turn.answer),
            "drift": drift > file.most_drift,
            "grade": grade > file.most_grade,
            "relevance": relevance < file.least_relevance,
        }
        fault = next((name for name, is_so in faults.items() if is_so), "")
        return Attempt(turn.said, text, fault, grade, relevance, drift)


def _spoken_part(reply: str, situation: Situation) -> str:
    """The whole sentences that fit, with no thinking aloud, speaker's name or quotation marks."""
    text = plain(_THOUGHT.sub("", reply)[: 4 * MAX_REPLY_CHARS])
    for name in situation.slots["name"], situation.slots["first"]:
        text = text.removeprefix(f"{name}: ")
    text = re.sub('["“”()]', "", text)
    return text[: max((it for it in sentence_ends(text) if it <= MAX_REPLY_CHARS), default=0)]
