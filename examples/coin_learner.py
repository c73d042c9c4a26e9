"""An agent that learns to collect coins, with numpy alone: python coin_learner.py

It needs the `agents` extra. The policy is a softmax over nine moves, trained by policy gradient.
It is told where the nearest coins are and when it has gained one, and not what any move does.
"""

import argparse
import time

import numpy as np
from coins import Coin, Player, game

import overworld as ow

NEAREST = 2
MOVES = 9  # x and y are each -1, 0 or 1
DISCOUNT = 0.8
LEARNING_RATE = 3.0
EPISODES = 80
TEST_SEEDS = range(1_000_000, 1_000_010)  # training draws its seeds from below these


def make_env(agents):
    return ow.parallel_env(
        game,
        agents=agents,
        score=lambda world, session: session.avatar.wallet.coins,
        max_steps=60,
        frame_skip=4,  # a metre a step
        nearest={Coin: NEAREST},
        avatar=Player,
        relative=True,
        actions="discrete",
    )


def features_of(env, observations):
    """For each agent, the direction of each of its nearest coins."""
    xy = [env.columns["Coin"].index(name) for name in ("transform.x", "transform.y")]
    offsets_m = np.array([observations[agent]["Coin"][:, xy] for agent in env.agents])
    directions = offsets_m / np.maximum(np.linalg.norm(offsets_m, axis=2, keepdims=True), 0.1)
    return directions.reshape(len(directions), -1)


def play(env, weights, seed, rng):
    """One episode. Returns its features, odds, moves and rewards, each by step and agent."""
    observations, _ = env.reset(seed=seed)
    steps = []
    while agents := env.agents:
        features = features_of(env, observations)
        logits = features @ weights
        odds = np.exp(logits - logits.max(axis=1, keepdims=True))
        odds /= odds.sum(axis=1, keepdims=True)
        moves = (logits + rng.gumbel(size=logits.shape)).argmax(axis=1)  # a draw by those odds
        observations, rewards, *_ = env.step(dict(zip(agents, moves, strict=True)))
        steps.append((features, odds, moves, [rewards[agent] for agent in agents]))
    return map(np.array, zip(*steps, strict=True))


def untrained():
    """Weights that make every move as likely as any other: the random agent."""
    return np.zeros((2 * NEAREST, MOVES))


def train(episodes, seed):
    env, weights, rng = make_env(agents=8), untrained(), np.random.default_rng(seed)
    for _ in range(episodes):
        features, odds, moves, returns = play(env, weights, rng.integers(TEST_SEEDS[0]), rng)
        for step in reversed(range(len(returns) - 1)):
            returns[step] += DISCOUNT * returns[step + 1]
        advantages = (returns - returns.mean()) / (returns.std() + 1e-8)
        pulls = (np.eye(MOVES)[moves] - odds) * advantages[..., None]
        weights += LEARNING_RATE * np.einsum("saf,sam->fm", features, pulls) / advantages.size
    env.close()
    return weights


def score(weights):
    """The coins that one agent collects in an episode, on average, in worlds it never saw."""
    env, rng = make_env(agents=1), np.random.default_rng(0)
    coins = [list(play(env, weights, seed, rng))[-1].sum() for seed in TEST_SEEDS]
    env.close()
    return float(np.mean(coins))


def main(arguments=None):
    parser = argparse.ArgumentParser(description="Train an agent to collect coins.")
    parser.add_argument("--episodes", type=int, default=EPISODES)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args(arguments)
    print(f"random agent:  {score(untrained()):.1f} coins an episode", flush=True)
    started_s = time.process_time()
    weights = train(options.episodes, options.seed)
    spent_s = time.process_time() - started_s
    print(f"trained agent: {score(weights):.1f} coins an episode")
    print(f"after {options.episodes} episodes, in {spent_s:.1f} s of CPU")


if __name__ == "__main__":
    main()
