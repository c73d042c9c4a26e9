"""The stage that chooses."""

import math
from typing import TYPE_CHECKING

import numpy as np

from gameplay.minds.authoring.actions import Option
from gameplay.minds.authoring.vocabulary import HOUR, OPENNESS
from gameplay.minds.decision.lookahead import Search
from gameplay.minds.decision.planning import Situation
from gameplay.minds.decision.utilities import urgency_below, weigh
from gameplay.minds.decision.view import View
from gameplay.minds.messages import Concern, Plan
from gameplay.parts.arguments import number, whole_number
from gameplay.sky.calendar import HOUR_S
from replication.jit import Array

if TYPE_CHECKING:
    from gameplay.minds.society import Society

BLOCKED_S = 1200
_MOST_PLANNED, _MOST_GOALS = 16, 5  # minds at once, and goals for each
_CLOSE_CALL, _RIVALS = 0.25, 2


class Decision:
    """The third stage. It scores every option, picks one by softmax, and plans for it.

    A higher `temperature` gives more varied choices. To interrupt a plan, a choice must beat it by
    `commitment`. An hour's walk costs `travel`, and keeping at one action costs `tedium` times the
    square of the hours. An urgent need takes the share `urgency` from each action of a higher tier.
    A search imagines at most `search_steps` actions, and there is at most one in a tick.
    """

    def __init__(
        self,
        *,
        temperature: float = 0.07,
        commitment: float = 0.3,
        travel: float = 0.4,
        tedium: float = 0.006,
        urgency: float = 0.9,
        search_steps: int = 64,
    ) -> None:
        self._temperature = number(temperature, "temperature", 0, 1000)
        self._commitment = number(commitment, "commitment", 0, 1000)
        self._travel = number(travel, "travel", 0, 1000)
        self._tedium = number(tedium, "tedium", 0, 1000)
        self._urgency = number(urgency, "urgency", 0, 1)
        self._search_steps = whole_number(search_steps, "search_steps", 0, 1000)

    def decide(self, society: "Society", concerns: list[Concern]) -> list[Plan]:
        """New plans, for those of these minds that are free or have found something better."""
        cast, columns, rng = society._cast, society._columns, society.world.rng
        minds = np.array([concern.mind for concern in concerns])
        view = View(society, minds)
        utilities, is_open = weigh(society, view)
        scores = np.where(is_open, self._score(society, view, utilities), -np.inf)
        is_held = columns.is_busy[minds] & [not concern.must_replan for concern in concerns]
        bar = np.where(is_held, columns.resolve[minds] + self._commitment, -np.inf)
        is_rival = scores > bar
        is_rival &= ~is_held | (cast.pursuit_of[:, None] != columns.pursuit[minds])
        movers = (is_rival.any(0) | ~is_held).nonzero()[0]
        columns.thought_s[np.delete(minds, movers[_MOST_PLANNED:])] = society.now_s
        society._is_behind |= len(movers) > _MOST_PLANNED
        if not len(movers := movers[:_MOST_PLANNED]):
            return []
        # The largest sum of a score and Gumbel noise is a draw from the softmax. An action has one
        # draw however many aims it has, and a smaller one tells those apart.
        noise = rng.gumbel(size=(len(cast.actions), len(movers)))[cast.action_of]
        noise += 0.3 * rng.gumbel(size=noise.shape) * cast.has_many_aims
        noise *= self._temperature * (0.5 + view.values[OPENNESS, movers])
        drawn = np.where(is_rival[:, movers], scores[:, movers] + noise, -np.inf)
        orders = (-drawn).argsort(0, kind="stable")[:_MOST_GOALS].T.tolist()
        plans, searches = [], society._counters["searches"]
        for column, order in zip(movers.tolist(), orders, strict=True):
            situation = Situation(society, view, column, scores)
            goals = [cast.options[n] for n in order if is_rival[n, column]]
            steps = self._choose(situation, goals, society._counters["searches"] == searches)
            if steps or not is_held[column]:
                columns.scores[:, situation.mind] = situation.scores
                score = max(situation.scores) if steps else -math.inf
                plans.append(Plan(situation.mind, tuple(map(situation.step, steps)), score))
        return plans

    def _score(self, society: "Society", view: View, utilities: Array) -> Array:
        cast, columns = society._cast, society._columns
        scores = utilities - self._urgency * urgency_below(society, view) * np.abs(utilities)
        scores -= self._travel * view.travel_hr[cast.slot_of]
        hours = (society.now_s - columns.pursued_since_s[view.minds]) / HOUR_S
        is_same = cast.pursuit_of[:, None] == columns.pursuit[view.minds]
        return np.asarray(scores - is_same * (self._tedium * hours**2))

    def _choose(self, situation: Situation, goals: list[Option], may_search: bool) -> list[Option]:
        society, scores = situation.society, situation.scores
        plans: list[list[Option]] = []
        for goal in goals:
            if plans and not (may_search and self._is_close_call(situation, plans, goal)):
                continue
            if (steps := situation.plan(goal)) is None:
                society._columns.blocked_until_s[goal.index, situation.mind] = (
                    society.now_s + BLOCKED_S
                )
                society._counters["plans_refused"] += 1
                scores[goal.index] = -math.inf
                continue
            plans.append(steps)
        if len(plans) < 2:
            return plans[0] if plans else []
        best = (search := Search(situation)).best(plans, self._search_steps)
        society._counters.update(searches=1, search_steps=search.steps)
        return best

    def _is_close_call(self, situation: Situation, plans: list[list[Option]], goal: Option) -> bool:
        first, scores = plans[0][-1], situation.scores
        return (
            first.action.rule.weighty
            and self._search_steps > 0
            and len(plans) <= _RIVALS
            and scores[goal.index] > scores[first.index] - _CLOSE_CALL
            and all(plan[-1].action is not goal.action for plan in plans)
        )


class Timetable(Decision):
    """A decision stage with no will of its own. Each character keeps to its `timetable`, and
    follows its needs only while that action is impossible.
    """

    def __init__(self) -> None:
        super().__init__(temperature=0, search_steps=0)

    def _score(self, society: "Society", view: View, utilities: Array) -> Array:
        cast = society._cast
        is_due = (
            cast.action_of[:, None] == cast.timetables[int(view.values[HOUR, 0]), view.character]
        )
        return np.asarray(is_due + 0.01 * super()._score(society, view, utilities))
