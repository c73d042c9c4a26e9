"""The environment for learning agents, through PettingZoo's dicts."""

import time
from collections.abc import Iterator
from typing import Any

import overworld as ow
from benchmarks.results import Result
from overworld.agents.entry import parallel_env
from overworld.games import roam

_AGENTS = 200
_STEPS_AN_EPISODE = 500
_DRAWN_ACTIONS = 50
_TARGET_PER_S = 50_000


def agent_steps_per_s(game: ow.Game, seconds: float, **options: Any) -> float:
    """By the clock, with every step and reset counted. Drawing the random actions is not."""
    env = parallel_env(game, agents=_AGENTS, max_steps=_STEPS_AN_EPISODE, **options)
    space = env.action_space(env.possible_agents[0])
    space.seed(0)
    drawn = [{name: space.sample() for name in env.possible_agents} for _ in range(_DRAWN_ACTIONS)]
    env.reset(seed=0)
    env.step(drawn[0])  # which loads the kernels
    env.close()
    steps, started_s = 0, time.perf_counter()
    while (spent_s := time.perf_counter() - started_s) < seconds or not steps:
        if not env.agents:
            env.reset()
        env.step(drawn[steps % _DRAWN_ACTIONS])
        steps += 1
    return steps * _AGENTS / spent_s


def _east_m(world: ow.World, session: ow.Session) -> float:
    return float(session.avatar.transform.x)


def agents(seconds: float) -> Iterator[Result]:
    """200 agents in `roam` among 10,000 creatures, each observing the nearest 8 of each type."""
    forms: dict[str, dict[str, Any]] = {
        "dicts, and a hook for each agent": {"score": _east_m},
        "boxes, and a vectorised hook": {
            "observations": "box",
            "actions": "box",
            "vectorised": True,
            "score": lambda world, agents: agents.column("transform.x"),
        },
    }
    for form, options in forms.items():
        per_s = agent_steps_per_s(roam.game, seconds / len(forms), relative=True, **options)
        yield Result(
            f"{_AGENTS} learning agents in `roam`: {form}",
            f"{per_s:,.0f} agent-steps a second",
            f"{_TARGET_PER_S:,} or more",
            per_s >= _TARGET_PER_S,
        )
