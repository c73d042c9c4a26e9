"""Crimes, wanted levels, the police and gangs."""

from gameplay.law.kit import Law
from gameplay.law.wanted import Wanted, WantedChanged

__all__ = ["Law", "Wanted", "WantedChanged"]
