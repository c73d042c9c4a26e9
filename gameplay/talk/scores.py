"""How easy a reply is to read, how near to the question, and how far from the speaker's traits."""

import math
import re
from collections import Counter
from collections.abc import Collection, Mapping

from gameplay.talk.text import runs_of, sentence_ends, words_of

_VOWELS = re.compile(r"[aeiouy]+")
_SILENT_END = re.compile(r"(?:[^aeiouyl]e|[aeiouy]le|[^aeiouytd]ed|[^aeiouyscxzghl]es)$")
_SUFFIX = re.compile(r"(?<=...)(?:ing|ed|es|s|ly|y|e)$")
_LONGEST_SIGN, _REPEATED = 4, 5  # words


def syllables(word: str) -> int:
    return max(len(_VOWELS.findall(word)) - bool(_SILENT_END.search(word)), 1)


def reading_grade(text: str) -> float:
    """The Flesch-Kincaid grade of English text."""
    if not (words := words_of(text)):
        return 0.0
    per_sentence = len(words) / max(len(sentence_ends(text)), 1)
    return 0.39 * per_sentence + 11.8 * sum(map(syllables, words)) / len(words) - 15.59


def relevance(text: str, to: str, ignored: Collection[str]) -> float:
    """The cosine between the counts of two texts' word stems."""
    first, second = (
        Counter(_SUFFIX.sub("", word) for word in words_of(each) if word not in ignored)
        for each in (text, to)
    )
    shared = sum(count * second[stem] for stem, count in first.items())
    return shared and shared / (math.hypot(*first.values()) * math.hypot(*second.values()))


def repeats(text: str, earlier: str, allowed: str) -> bool:
    """Whether some words come twice in a text, or are in `earlier` and not in `allowed`."""
    own, old, fine = (
        [run for run in runs_of(words_of(each), _REPEATED) if run.count(" ") == _REPEATED - 1]
        for each in (text, earlier, allowed)
    )
    return len(set(own)) < len(own) or bool(set(own) & set(old) - set(fine))


def drift(text: str, traits: Mapping[str, float], signs: Mapping[str, tuple[str, int]]) -> float:
    """From 0 to 1: the most by which a text shows the opposite of one of the traits.

    `signs` gives the trait that some words show, and 1 or -1 for much or little of it. One sign
    shows a trait by a half, two by three quarters, and so on.
    """
    shown: Counter[str] = Counter()
    for run in runs_of(words_of(text), _LONGEST_SIGN):
        if run in signs:
            shown[signs[run][0]] += signs[run][1]
    against = (
        math.copysign(1 - 0.5 ** abs(count), count) * (1 - 2 * traits[trait])
        for trait, count in shown.items()
    )
    return max([0.0, *against])
