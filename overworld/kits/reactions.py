"""How characters notice things and respond."""

from gameplay.reactions.kit import Reactions
from gameplay.reactions.percepts import Noticeable, Percept, Senses
from gameplay.reactions.responses import Cower, LookAt
from gameplay.reactions.scan import Scan

__all__ = ["Cower", "LookAt", "Noticeable", "Percept", "Reactions", "Scan", "Senses"]
