"""One round of thought: the four stages in turn, a few times a second."""

import numpy as np

from gameplay.damage.health import Health
from gameplay.minds.cognition import needs
from gameplay.minds.decision.routes import is_hazardous
from gameplay.minds.social import meetings
from gameplay.minds.society import Society
from gameplay.minds.state import settling
from gameplay.minds.state.columns import NOWHERE
from gameplay.population.kit import Population
from gameplay.senses.watchers import Watchers
from gameplay.sky.kit import Sky
from gameplay.terrain.kit import Terrain

# A round comes after this much game time, or this much of the calendar's.
_EVERY_S, _EVERY_CALENDAR_S = 0.49, 30
_UPKEEP_S = 600
_MOST_PERCEPTS = 48
_WARY_M = 200


def beat(society: Society, dt_s: float) -> None:
    # With the calendar stopped, residents still live, in game time.
    society._speed = max(Sky.of(society.world).speed, 1)
    society.now_s += dt_s * society._speed
    passed_s = society.now_s - society._pulsed_s
    every_s = min(_EVERY_S * society._speed, _EVERY_CALENDAR_S - 1e-6)
    if society._concerns:
        _choose(society)
    elif society._is_behind or passed_s >= every_s:
        society._pulsed_s, society._is_behind = society.now_s, False
        if _locate(society):
            _notice(society, passed_s)
        # Where there is a tick to spare, choosing waits for it, which halves the longest tick.
        if society._concerns and dt_s * society._speed >= every_s:
            _choose(society)


def _notice(society: Society, dt_s: float) -> None:
    kit, waiting = society._kit, society._percepts
    society._tally.add(society._columns, society.now_s, dt_s)
    for percept in kit._perception.sense(society, dt_s):
        society.perceive(percept)
    _heed_hazards(society)
    meetings.mingle(society)
    if (slow_s := society.now_s - society._upkept_s) >= _UPKEEP_S:
        society._upkept_s = society.now_s
        society._places.restock(society._facts | society._weather, slow_s)
        needs.settle_feelings(society, slow_s)
        meetings.drift_customs(society, slow_s)
        kit._execution._review(society)
    needs.tidy_memories(society, dt_s)
    percepts = [waiting.popleft() for _ in range(min(len(waiting), _MOST_PERCEPTS))]
    percepts = [each for each in percepts if society._columns.is_alive[each.mind]]
    society._concerns = kit._cognition.digest(society, percepts, dt_s)
    society._is_behind |= bool(waiting or society._sounds)


def _choose(society: Society) -> None:
    concerns = [each for each in society._concerns if society._entities[each.mind].alive]
    kit, society._concerns = society._kit, []
    if concerns:
        society._people.look(Watchers.of(society.world), society._columns, len(society._cast.names))
        kit._execution.carry_out(society, kit._decision.decide(society, concerns))


def _locate(society: Society) -> bool:
    """Read where everyone is, let go of the dead and the despawned, and say if any are left."""
    world, columns = society.world, society._columns
    everyone = world.all(society._kit._entity)
    if len(ids := everyone.ids):
        order = ids.argsort()
        rows = order.take(ids.searchsorted(columns.ids, sorter=order), mode="clip")
        is_here = ids[rows] == columns.ids
        if everyone.has_node(Health):
            is_here &= ~everyone.node(Health).is_dead[rows]
        transform = everyone.transform
        columns.x, columns.y = np.asarray(transform.x)[rows], np.asarray(transform.y)[rows]
        columns.band = np.asarray(Population.of(world).bands(everyone))[rows]
    else:
        is_here = np.zeros(len(columns), np.bool_)
    for mind in (columns.is_alive > is_here).nonzero()[0].tolist():
        settling.move_out(society, mind)
    society._people.call_roll(Watchers.of(world))
    if world.kit(Terrain) is not None:
        Terrain.of(world).keep(columns.x[columns.is_alive], columns.y[columns.is_alive])
    return len(society) > 0


def _heed_hazards(society: Society) -> None:
    """Those who stand in a new hazard, or are walking near one, plan again."""
    columns = society._columns
    for x, y, radius_m in (new := society._places.survey(society.now_s)):
        is_near = np.hypot(columns.x - x, columns.y - y) < radius_m + _WARY_M
        for mind in (is_near & columns.is_alive).nonzero()[0].tolist():
            here = columns.x[mind], columns.y[mind]
            columns.must_replan[mind] |= columns.at[mind] == NOWHERE or is_hazardous(here, new)
