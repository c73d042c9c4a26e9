"""Missions, written as coroutines that the tick drives."""

from gameplay.scripts.commands import Commands
from gameplay.scripts.director import MissionEnded
from gameplay.scripts.kit import Scripts
from gameplay.scripts.mission import Mission

__all__ = ["Commands", "Mission", "MissionEnded", "Scripts"]
