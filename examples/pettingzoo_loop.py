"""A bare PettingZoo loop that learns Crazy Eights by self-play, with NumPy alone.

The policy is one preference for each action, improved by REINFORCE. That is enough to find out
that eights are worth keeping.
"""

import argparse
from typing import Any

import numpy as np

from cardnight.envs import crazy_eights_v0
from cardnight.evaluation import Contest

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--steps", type=int, default=300_000)
parser.add_argument("--seed", type=int, default=0)
args = parser.parse_args()

env = crazy_eights_v0.env(players=2, illegal="raise")
env.reset(seed=args.seed)  # Later resets go on from this seed.
generator = np.random.default_rng(args.seed)
preferences = np.zeros(crazy_eights_v0.GAME.actions)


def chances(observation: dict[str, Any]) -> Any:
    weights = np.exp(preferences) * observation["action_mask"]
    return weights / weights.sum()


def act(observation: dict[str, Any]) -> int:
    return int(generator.choice(len(preferences), p=chances(observation)))


steps = 0
while steps < args.steps:
    env.reset()
    # Each seat keeps its own record. In a shared one, the loser would never get its loss.
    gradients = {agent: np.zeros_like(preferences) for agent in env.agents}
    for agent in env.agent_iter():
        observation, reward, terminated, truncated, _ = env.last()
        if terminated or truncated:
            preferences += 0.05 * reward * gradients[agent]
            env.step(None)
            continue
        action = act(observation)
        gradients[agent][action] += 1
        gradients[agent] -= chances(observation)
        env.step(action)
        steps += 1

result = Contest(env, games=10_000, seed=args.seed).versus(act, ["random"]).results[0]
print(f"Won {result.win_rate.percent()} of {result.games:,} games against random")
