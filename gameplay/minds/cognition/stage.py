"""The stage that makes something of what was noticed."""

from typing import TYPE_CHECKING

import numpy as np

from gameplay.minds.authoring import vocabulary as words
from gameplay.minds.cognition import needs
from gameplay.minds.memory.episodes import Memory
from gameplay.minds.memory.recollection import EMOTIONAL
from gameplay.minds.messages import Concern, Percept
from gameplay.minds.social import dealings
from gameplay.minds.state.columns import LONG_AGO_S

if TYPE_CHECKING:
    from gameplay.minds.society import Society

_RETHINK_S = np.array([120, 300, 600, 900])  # by band
_MOST_CONCERNS = 96
_DANGER_M = 35


class Cognition:
    """The second stage. It turns percepts into memories, feelings and relationships, lets needs
    rise, and says who has cause to think.
    """

    def digest(self, society: "Society", percepts: list[Percept], dt_s: float) -> list[Concern]:
        """The minds that are idle, startled or due to reconsider, the most pressing first."""
        for percept in percepts:
            self.take_in(society, percept)
        needs.raise_needs(society, dt_s)
        columns = society._columns
        late_s = society.now_s - columns.thought_s - _RETHINK_S.take(columns.band, mode="clip")
        is_free = ~columns.is_busy | columns.must_replan
        minds = ((is_free | (late_s >= 0)) & columns.is_alive).nonzero()[0]
        minds = minds[np.lexsort((-late_s[minds], ~is_free[minds]))[:_MOST_CONCERNS]]
        return list(map(Concern, minds.tolist(), columns.must_replan[minds].tolist()))

    def take_in(self, society: "Society", percept: Percept) -> None:
        """Have one percept take effect."""
        mind, who, now_s = percept.mind, percept.who, society.now_s
        memory, values = society._memories[mind], society._columns.values
        if percept.story:
            if percept.story in memory.stories:
                return
            memory.stories.append(percept.story)
            if abs(percept.feeling) >= EMOTIONAL and percept.hops < dealings.MOST_HOPS:
                memory.news.append((now_s, percept))
        name = society.name_of(who) if who else ""
        topic, text, place, feeling = percept.topic, percept.text, percept.place, percept.feeling
        memory.add(Memory(topic, text, who, name, place, feeling, now_s, percept.hops > 0))
        if feeling:
            weight = 0.25 + 0.5 * values.item(words.NEUROTICISM, mind) if feeling < 0 else 0.5
            mood = values.item(words.MOOD, mind) + weight * feeling
            values[words.MOOD, mind] = min(max(mood, -1), 1)
        if who:
            dealings.shift(society, mind, who, percept.liking, percept.trust)
        if percept.danger:
            _take_fright(society, percept)
        if not percept.hops and (percept.danger or feeling <= -EMOTIONAL):
            society._columns.thought_s[mind] = LONG_AGO_S


def _take_fright(society: "Society", percept: Percept) -> None:
    columns, places, mind = society._columns, society._places, percept.mind
    haunts = columns.haunts[:, mind]
    far_m = np.hypot(places.x[haunts] - percept.x, places.y[haunts] - percept.y)
    danger = columns.danger[:, mind]
    danger += percept.danger * np.exp(-((far_m / _DANGER_M) ** 2)) * (1 - danger)
    for row in () if percept.hops else (words.THREAT, words.ALARM):
        columns.values[row, mind] = max(columns.values[row, mind], percept.danger)
