"""Light, weather, noise and company, and the conditions that have lasted."""

import math
from typing import TYPE_CHECKING

import numpy as np

from gameplay.minds.authoring import vocabulary as words
from gameplay.minds.messages import Percept
from gameplay.minds.state.columns import NOWHERE
from gameplay.senses.watchers import Watchers
from gameplay.sky.kit import Sky

if TYPE_CHECKING:
    from gameplay.minds.society import Society

LAMP_LUX = 200
_SIGHT_M = 25
_THRESHOLD_M = 10
_ECHO_S = 60
_MOST_NOTED = 24  # of each sort at once


def measure(society: "Society", dt_s: float) -> None:
    sky, layout, places = Sky.of(society.world), society._cast.layout, society._places
    values, at = society._columns.values, society._columns.at
    # Another kit's task may have taken a resident away.
    away_m = np.hypot(society._columns.x - places.x[at], society._columns.y - places.y[at])
    at[away_m > places.radius_m[at] + _THRESHOLD_M] = NOWHERE
    readings = sky.hour, sky.intensity, sky.rain, sky.snow, sky.wind_m_s, sky.temperature_c
    society._weather = dict(zip(words.WEATHER, readings, strict=True))
    values[layout.world_rows].T[:] = (*readings, *society._facts.values())
    values[layout.here_rows] = places.stocks[:, at]
    lux = sky.lux * places.daylight + LAMP_LUX * places.stocks[places.rows[words.LAMPS]]
    awake_at = at[(at != NOWHERE) & ~society._columns.is_asleep]
    places.crowd = np.bincount(awake_at, minlength=len(places.x)).astype(np.float64)
    values[words.LUX] = lux[at]
    values[words.INDOORS] = places.is_indoors[at]
    values[words.CROWD] = crowd = np.maximum(places.crowd - 1, 0)[at]
    echo = values[words.NOISE] * math.exp(-dt_s / _ECHO_S)
    values[words.NOISE] = np.maximum(echo, crowd / (crowd + 20))


def run_senses(society: "Society", dt_s: float) -> list[Percept]:
    """A sense comes on once its condition has held for long enough, and goes off at once."""
    cast, columns = society._cast, society._columns
    holds = np.zeros(columns.held_s.shape, np.bool_)
    for row, has, condition in cast.sensors:
        found = condition(columns.values)
        holds[row] |= found if has is None else found & has[columns.character]
    columns.held_s += dt_s
    columns.held_s *= holds
    senses = columns.values[cast.layout.sense_rows]
    lasts_s = cast.lasts_s[:, columns.character]
    is_on = columns.held_s > lasts_s
    rows, minds = ((is_on > senses) & (lasts_s > 0) & columns.is_alive).nonzero()
    senses[:] = is_on
    return [
        Percept(mind, name := cast.layout.senses[row], f"I noticed the {name.replace('_', ' ')}")
        for row, mind in zip(rows[:_MOST_NOTED].tolist(), minds.tolist(), strict=False)
    ]


def sight_players(society: "Society") -> list[Percept]:
    columns, people = society._columns, society._people
    if not people.players:
        return []
    which, far_m = Watchers.of(society.world).nearest(columns.x, columns.y)
    is_seen = (far_m <= _SIGHT_M) & ~columns.is_asleep & columns.is_alive
    seen = people.watching[which] * is_seen
    columns.noticed *= is_seen
    minds = ((seen != columns.noticed) & (seen != 0)).nonzero()[0]
    if len(minds) > _MOST_NOTED:
        minds = society.world.rng.choice(minds, _MOST_NOTED, replace=False)
    columns.noticed[minds] = seen[minds]
    percepts = []
    for mind, who in zip(minds.tolist(), seen[minds].tolist(), strict=True):
        people.note(who, name := people.players[who].name)
        percepts.append(Percept(mind, "sight", f"I saw {name}", who=who))
    return percepts
