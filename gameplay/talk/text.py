"""Text from players and models, made plain and cut into words."""

import re
import unicodedata

_WORD = re.compile(r"[^\W_]+")
_SENTENCE_END = re.compile(r"[.!?…。！？]+[\"'”’)]*(?=\s|$)")  # noqa: RUF001
_UNSEEN = ("Cc", "Cf", "Cs")
_JOINERS = "\u200c\u200d"  # which Persian, Hindi and emoji need


def plain(text: str) -> str:
    """One line, with no character that steers a terminal or the direction of writing."""
    kept = (
        c for c in text if c.isspace() or c in _JOINERS or unicodedata.category(c) not in _UNSEEN
    )
    return " ".join("".join(kept).split())


def words_of(text: str) -> list[str]:
    return _WORD.findall(text.casefold().replace("'", "").replace("\u2019", ""))


def key_of(text: str) -> str:
    return " ".join(words_of(text))


def runs_of(words: list[str], longest: int) -> list[str]:
    """Each run of neighbouring words, the longest first."""
    return [
        " ".join(words[at : at + count])
        for count in range(longest, 0, -1)
        for at in range(len(words) - count + 1)
    ]


def sentence_ends(text: str) -> list[int]:
    return [end.end() for end in _SENTENCE_END.finditer(text)]


def capitalised(text: str) -> str:
    return re.sub(r"(^|[.!?] )([a-z])", lambda it: it[1] + it[2].upper(), text)
