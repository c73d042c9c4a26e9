"""Conversations between players and residents, from phrases or from a language model."""

from gameplay.talk.kit import Talk
from gameplay.talk.prompting import Attempt
from gameplay.talk.records import (
    Converse,
    TalkEnded,
    TalkLeave,
    TalkLine,
    TalkReach,
    TalkSay,
    TalkTo,
)
from overworld.language.kit import LanguageModel

__all__ = [
    "Attempt", "Converse", "LanguageModel", "Talk", "TalkEnded", "TalkLeave", "TalkLine",
    "TalkReach", "TalkSay", "TalkTo",
]  # fmt: skip
