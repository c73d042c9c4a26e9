"""Residents whose lives come from rules: needs, memory, choices, relationships and customs."""

from gameplay.minds.cognition.stage import Cognition
from gameplay.minds.decision.stage import Decision, Timetable
from gameplay.minds.entities import Persona, Resident
from gameplay.minds.execution.errand import Errand
from gameplay.minds.execution.stage import Execution
from gameplay.minds.kit import Minds
from gameplay.minds.memory.episodes import Memory
from gameplay.minds.memory.knowledge import Knowledge
from gameplay.minds.messages import Concern, Percept, Plan, Step
from gameplay.minds.mind import Mind
from gameplay.minds.perception.stage import Perception
from gameplay.minds.social.bonds import Relationship
from gameplay.minds.society import Society
from gameplay.minds.state.places import Place

__all__ = [
    "Cognition", "Concern", "Decision", "Errand", "Execution", "Knowledge", "Memory", "Mind",
    "Minds", "Percept", "Perception", "Persona", "Place", "Plan", "Relationship", "Resident",
    "Society", "Step", "Timetable",
]  # fmt: skip
