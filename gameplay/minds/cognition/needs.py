"""What passing time does to needs and feelings."""

import math
from typing import TYPE_CHECKING

import numpy as np

from gameplay.minds.authoring import vocabulary as words
from gameplay.sky.calendar import HOUR_S

if TYPE_CHECKING:
    from gameplay.minds.society import Society

_THREAT_S = 600
_MOOD_S, _ALARM_S, _DANGER_S = 2 * HOUR_S, 12 * HOUR_S, 36 * HOUR_S
_TIDY_EVERY_S = 6 * HOUR_S


def raise_needs(society: "Society", dt_s: float) -> None:
    """A need rises at its rate times its scale, and loses the share `decay` of itself."""
    cast, columns = society._cast, society._columns
    values, character = columns.values, columns.character
    columns.drive = drive = cast.rate[:, character]
    for row, has, scale in cast.scales:
        drive[row] *= scale(values) if has is None else np.where(has[character], scale(values), 1)
    needs = values[cast.layout.need_rows]
    needs += drive * dt_s
    needs /= 1 + cast.decay[:, character] * dt_s
    np.minimum(np.maximum(needs, 0, out=needs), 1, out=needs)
    values[words.THREAT] *= math.exp(-dt_s / _THREAT_S)


def settle_feelings(society: "Society", dt_s: float) -> None:
    values = society._columns.values
    worst = values[society._cast.layout.need_rows].max(0, initial=0)
    usual = 0.5 - worst**2 - 0.3 * values[words.NEUROTICISM]
    values[words.MOOD] += (usual - values[words.MOOD]) * -math.expm1(-dt_s / _MOOD_S)
    values[words.ALARM] *= math.exp(-dt_s / _ALARM_S)
    values[words.ALONE_HR] += ~society._columns.is_asleep * (dt_s / HOUR_S)
    society._columns.danger *= math.exp(-dt_s / _DANGER_S)


def tidy_memories(society: "Society", dt_s: float) -> None:
    """The minds take turns."""
    count, now_s = len(society._memories), society.now_s
    first, last = (int(at_s / _TIDY_EVERY_S * count) for at_s in (now_s - dt_s, now_s))
    for turn in range(first, min(last, first + count)):
        if len(episodes := society._memories[turn % count].episodes):
            episodes.tidy(now_s)
