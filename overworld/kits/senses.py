"""What kits share about noticing: disturbances, and where the players look from."""

from gameplay.senses.disturbances import Disturbance, disturb
from gameplay.senses.watchers import Watchers

__all__ = ["Disturbance", "Watchers", "disturb"]
