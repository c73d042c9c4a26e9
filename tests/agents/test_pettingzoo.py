"""PettingZoo's and Gymnasium's own expectations."""

import copy
import subprocess
import sys

import coins
import dogs
import numpy as np
import pytest
from commandline import ROOT
from gymnasium import spaces
from gymnasium.utils.env_checker import data_equivalence
from pettingzoo.test import parallel_api_test, parallel_seed_test
from pettingzoo.utils import parallel_to_aec

import overworld as ow
from overworld.games import herd, roam

FORMS = [("dict", "dict"), ("box", "box"), ("dict", "discrete"), ("box", "multi_discrete")]


def coin_env(**options):
    return ow.parallel_env(
        coins.game,
        agents=4,
        score=lambda world, session: session.avatar.wallet.coins,
        terminated=lambda world, session: world.tick > 10 * session.id,
        max_steps=30,
        **options,
    )


def rollout(env, seed, steps=12):
    results = [env.reset(seed=seed)]
    for number, agent in enumerate(env.agents):
        env.action_space(agent).seed(number)
    for _ in range(steps):
        results.append(env.step({agent: env.action_space(agent).sample() for agent in env.agents}))
    return results


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(("observations", "actions"), FORMS)
def test_pettingzoo_accepts_every_form(observations, actions):
    forms = {"observations": observations, "actions": actions, "commands": ["Rename"]}
    parallel_api_test(coin_env(**forms), num_cycles=50)
    parallel_seed_test(lambda: coin_env(**forms), num_cycles=50)


@pytest.mark.parametrize("game", [roam.game, herd.game, dogs.game], ids=lambda game: game.name)
def test_other_games_are_wrapped_as_they_are_and_stay_inside_their_spaces(game):
    tunables = {"entities": 500} if game is roam.game else {}
    env = ow.parallel_env(game, agents=3, relative=True, max_steps=15, tunables=tunables)
    parallel_api_test(env, num_cycles=20)
    for observations, *_ in rollout(env, 1):
        assert all(env.observation_space(a).contains(seen) for a, seen in observations.items())


def test_a_seed_fixes_its_episode_and_those_after_it():
    env = coin_env(events=True)
    first, second = rollout(env, 5), rollout(env, None)
    assert not data_equivalence(first, second)
    assert not data_equivalence(first, rollout(env, 6))
    assert data_equivalence([first, second], [rollout(env, 5), rollout(env, None)], exact=True)


def test_the_box_form_is_the_dict_form_flattened():
    nested, flat = coin_env(), coin_env(observations="box")
    seen, line = (env.reset(seed=1)[0]["agent_0"] for env in (nested, flat))
    assert np.array_equal(spaces.flatten(nested.observation_space("agent_0"), seen), line)
    named = dict(zip(flat.flat_columns, line, strict=True))
    assert named["me.transform.x"] == 250
    assert (
        named["Coin[1].transform.y"] == seen["Coin"][1, nested.columns["Coin"].index("transform.y")]
    )


def test_an_observation_is_not_overwritten_by_later_steps():
    env = coin_env()
    first, _ = env.reset(seed=1)
    kept = copy.deepcopy(first)
    env.step({"agent_0": {"x": 1}})
    assert data_equivalence(first, kept, exact=True)


def test_a_copy_plays_the_same_after_a_reset():
    env = coin_env()
    played = rollout(env, 3)
    assert data_equivalence(rollout(copy.deepcopy(env), 3), played, exact=True)


def test_it_converts_to_the_turn_taking_api():
    env = parallel_to_aec(coin_env())
    env.reset(seed=1)
    for agent in env.agent_iter():
        env.step(None if any(env.last()[2:4]) else env.action_space(agent).sample())
    assert env.agents == []


def test_without_the_extra_it_imports_and_says_what_to_install():
    script = (
        "import sys; sys.modules['pettingzoo'] = sys.modules['gymnasium'] = None\n"
        "import overworld as ow; make = ow.parallel_env; print('imported'); make(ow.Game('a'))"
    )
    done = subprocess.run([sys.executable, "-c", script], cwd=ROOT, capture_output=True, text=True)
    assert done.stdout == "imported\n"
    assert "pip install '/path/to/overworld[agents]'" in done.stderr


def test_the_benchmark_gives_a_figure(monkeypatch):
    monkeypatch.syspath_prepend(ROOT)
    from benchmarks.agents import agents

    assert [" agent-steps a second" in result.measured for result in agents(0)] == [True] * 3
