"""Pedestrians, and the scenario points that keep people busy."""

from gameplay.people.pedestrians import Pedestrian, Pedestrians
from gameplay.people.scenarios import Scenarios
from gameplay.people.strolling import Stroll
from gameplay.people.visits import UseScenario, Visitor

__all__ = ["Pedestrian", "Pedestrians", "Scenarios", "Stroll", "UseScenario", "Visitor"]
