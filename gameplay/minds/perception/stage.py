"""The stage that looks and listens."""

from typing import TYPE_CHECKING

from gameplay.minds.messages import Percept
from gameplay.minds.perception import hearing, surroundings

if TYPE_CHECKING:
    from gameplay.minds.society import Society


class Perception:
    """The first stage. It writes each mind's surroundings, and reports what stood out."""

    def sense(self, society: "Society", dt_s: float) -> list[Percept]:
        """What was noticed in the last `dt_s` calendar seconds."""
        surroundings.measure(society, dt_s)
        return [
            *surroundings.run_senses(society, dt_s),
            *surroundings.sight_players(society),
            *hearing.witness(society),
        ]
