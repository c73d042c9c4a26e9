"""The environment for learning agents, through PettingZoo's dicts."""

import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import overworld as ow
from benchmarks.results import Result
from overworld.agents.entry import parallel_env
from overworld.games import roam
from overworld.loading import load_game

_COINS = Path(__file__).parents[1] / "examples" / "coins.py"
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


def _coins_of(world: ow.World, session: ow.Session) -> int:
    return int(session.avatar.wallet.coins)


def _boxes(score_path: str) -> dict[str, Any]:
    return {
        "observations": "box",
        "actions": "box",
        "vectorised": True,
        "score": lambda world, agents: agents.column(score_path),
    }


def agents(seconds: float) -> Iterator[Result]:
    """200 learning agents that act at random, each observing the nearest 8 of each type."""
    coins = load_game(str(_COINS))
    runs = {
        "`coins`, dict spaces and a hook for each": (coins, {"score": _coins_of}),
        "`coins`, box spaces and a vectorised hook": (coins, _boxes("wallet.coins")),
        "`roam`, box spaces and a vectorised hook": (roam.game, _boxes("transform.x")),
    }
    for what, (game, options) in runs.items():
        per_s = agent_steps_per_s(game, seconds / len(runs), relative=True, **options)
        # Most of a step in `roam` is its 10,000 creatures' tick, so it has no target.
        target = _TARGET_PER_S if game is coins else 0
        yield Result(
            f"{_AGENTS} learning agents in {what}",
            f"{per_s:,.0f} agent-steps a second",
            f"{target:,} or more" if target else "",
            per_s >= target,
        )
