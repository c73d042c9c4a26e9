"""From a goal to the steps that reach it, with the second of the three checks."""

import math
from typing import TYPE_CHECKING

from gameplay.minds.authoring.actions import Option
from gameplay.minds.decision.routes import route
from gameplay.minds.decision.view import View
from gameplay.minds.messages import Step
from replication.jit import Array

if TYPE_CHECKING:
    from gameplay.minds.society import Society

MOST_STEPS, LONGEST_HR = 6, 16
_MOST_TRIES, _DEEPEST = 24, 3
_COST_OF_AN_HOUR = 0.2


class Situation:
    """One mind's column of a view, as plain numbers to imagine with."""

    def __init__(self, society: "Society", view: View, column: int, scores: Array) -> None:
        self.society, self._view, self._column = society, view, column
        self.mind: int = view.minds.item(column)
        self.state: list[float] = view.values[:, column].tolist()
        self.scores: list[float] = scores[:, column].tolist()  # -inf for what is not open
        self.start = view.x.item(column), view.y.item(column)
        self.m_per_hr = view.m_per_hr
        self._tries = 0

    def point(self, slot: int) -> tuple[float, float]:
        return self._view.to_x.item(slot, self._column), self._view.to_y.item(slot, self._column)

    def step(self, option: Option) -> Step:
        aim = self._view.aims.item(option.slot, self._column)
        rule = option.action.rule
        return Step(option.action.name, aim if rule.place else -1, aim if rule.person else 0)

    def plan(self, goal: Option) -> list[Option] | None:
        """Steps that end with the goal, can each be done in turn, and are safe to walk."""
        self._tries = _MOST_TRIES
        steps = self._achieve(goal, self.state.copy(), _DEEPEST)
        return steps if steps and self._is_feasible(steps) else None

    def _achieve(self, goal: Option, state: list[float], depth: int) -> list[Option] | None:
        """Works back from what the goal wants, and leaves in `state` what the steps would."""
        steps: list[Option] = []
        for belonging, has_enough in goal.wants:
            while not has_enough(state):
                more = self._fetch(belonging, goal, state, depth) if depth else None
                if more is None or len(steps := steps + more) >= MOST_STEPS:
                    return None
        if not goal.holds(state):
            return None
        goal.apply(state)
        return [*steps, goal]

    def _fetch(
        self, belonging: str, goal: Option, state: list[float], depth: int
    ) -> list[Option] | None:
        cast, scores = self.society._cast, self.scores
        means = [
            it
            for it in cast.providers[belonging]
            if scores[it.index] > -math.inf and it.action is not goal.action
            if not it.action.rule.weighty
        ]
        means.sort(key=lambda it: _COST_OF_AN_HOUR * it.action.hours - scores[it.index])
        row = cast.layout.own[belonging]
        for option in means:
            if (tries := self._tries) <= 0:
                break
            self._tries, trial = tries - 1, state.copy()
            steps = self._achieve(option, trial, depth - 1)
            if steps and trial[row] > state[row] and self._is_feasible([option]):
                state[:] = trial
                return steps
        return None

    def _is_feasible(self, steps: list[Option]) -> bool:
        here, hours, hazards = self.start, 0.0, self.society._places.hazards
        for option in steps:
            there = self.point(option.slot) if option.slot else here
            if hazards and route(here, there, hazards) is None:
                return False
            hours += math.dist(here, there) / self.m_per_hr + option.action.hours
            here = there
        return hours <= LONGEST_HR
