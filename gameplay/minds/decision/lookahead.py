"""Monte Carlo tree search over the next few hours, for a choice that is weighty and close."""

import math
from dataclasses import dataclass, field

from gameplay.minds.authoring.actions import Option
from gameplay.minds.authoring.models import TIERS
from gameplay.minds.authoring.vocabulary import HOUR
from gameplay.minds.decision.planning import Situation
from gameplay.sky.calendar import HOUR_S

HORIZON_HR = 6
_CONSIDERED, _BRANCHES = 10, 3
_EXPLORATION = 0.1


@dataclass
class _Node:
    steps: list[Option]
    visits: int = 0
    total: float = 0.0
    children: list["_Node"] = field(default_factory=list)

    def promise(self, of_visits: int) -> float:
        if not self.visits:
            return math.inf
        return self.total / self.visits + _EXPLORATION * math.sqrt(
            math.log(of_visits) / self.visits
        )


class Search:
    """A future is as good as its needs are low, and a lower tier's count for more."""

    def __init__(self, situation: Situation) -> None:
        society, mind, scores = situation.society, situation.mind, situation.scores
        cast, character = society._cast, society._columns.character[mind]
        self._situation, self._rng = situation, society.world.rng
        weights = (len(TIERS) + 1 - cast.tier[:, character]) / len(TIERS)
        rates = society._columns.drive[:, mind] * HOUR_S, cast.decay[:, character] * HOUR_S, weights
        rows = range(cast.layout.need_rows.start, cast.layout.need_rows.stop)
        self._needs = list(zip(rows, *(each.tolist() for each in rates), strict=True))
        # Each action's best aim, whether or not it is open yet
        options = [
            max(cast.options[action.options], key=lambda it: scores[it.index])
            for action in cast.repertoires[character].values()
        ]
        options = [it for it in options if scores[it.index] > -math.inf or not it.slot]
        options.sort(key=lambda it: (it.action.tier, -scores[it.index]))
        self._options = options[:_CONSIDERED]
        self.steps = 0

    def best(self, plans: list[list[Option]], budget: int) -> list[Option]:
        """The plan with the best future. It stops as soon as it has imagined `budget` actions."""
        root = _Node([], children=[_Node(plan) for plan in plans])
        while self._imagine(root, budget):
            pass
        tried = [node for node in root.children if node.visits] or root.children[:1]
        return max(tried, key=lambda node: node.total / max(node.visits, 1)).steps

    def _imagine(self, root: _Node, budget: int) -> bool:
        state, here = self._situation.state.copy(), self._situation.start
        path, hours, pain, node = [root], 0.0, 0.0, root
        in_tree = True
        while hours < HORIZON_HR:
            if in_tree and not node.children:
                node.children = [_Node([it]) for it in self._likely(state)]
            if in_tree := in_tree and bool(node.children):
                visits = node.visits
                path.append(node := max(node.children, key=lambda it: it.promise(visits)))
                steps, in_tree = node.steps, node.visits > 0
            else:
                steps = self._likely(state)[:2]
                steps = steps[-1:] if self._rng.random() < 0.15 else steps[:1]
            if not steps:
                pain += self._pass(state, HORIZON_HR - hours)
                hours, self.steps = HORIZON_HR, self.steps + 1
            for option in steps:
                there = self._situation.point(option.slot) if option.slot else here
                lasts = math.dist(here, there) / self._situation.m_per_hr + option.action.hours
                pain += self._pass(state, max(min(lasts, HORIZON_HR - hours), 0))
                option.apply(state)
                here, hours, self.steps = there, hours + lasts, self.steps + 1
                if self.steps >= budget:
                    return False
        for each in path:
            each.visits, each.total = each.visits + 1, each.total - pain / HORIZON_HR
        return self.steps < budget

    def _likely(self, state: list[float]) -> list[Option]:
        possible = [it for it in self._options if it.holds(state)]
        return sorted(possible, key=lambda it: -it.utility(state))[:_BRANCHES]

    def _pass(self, state: list[float], hours: float) -> float:
        pain = 0.0
        for row, drive, decay, weight in self._needs:
            was = state[row]
            state[row] = now = min(max((was + drive * hours) / (1 + decay * hours), 0), 1)
            pain += weight * (was * was + now * now) / 2
        state[HOUR] = (state[HOUR] + hours) % 24
        return pain * hours
