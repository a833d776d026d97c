"""A bare PettingZoo loop that learns Crazy Eights by self-play, with NumPy alone.

The policy is one weight for each feature of a move, improved by REINFORCE.
"""

import argparse
from types import SimpleNamespace
from typing import Any

import numpy as np

from cardnight.envs import crazy_eights_v0
from cardnight.envs.crazy_eights_v0 import MENU
from cardnight.evaluation import Contest

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--steps", type=int, default=500_000)
parser.add_argument("--seed", type=int, default=0)
parser.add_argument("--games", type=int, default=100_000)
args = parser.parse_args()

env = crazy_eights_v0.env(menu=True, skip_forced=True)
env.reset(seed=args.seed)  # Later resets continue this seed's sequence of deals.
generator = np.random.default_rng(args.seed)
weights = np.zeros(MENU.move.size)


def legal_moves(observation: dict[str, Any]) -> Any:
    """A row of features for each legal move."""
    return MENU.split(observation["observation"])[1][: observation["action_mask"].sum()]


steps = 0
while steps < args.steps:
    env.reset()
    # Each seat sums its own gradient, so that the loser's moves get the loser's reward.
    gradients = {agent: np.zeros_like(weights) for agent in env.agents}
    for agent in env.agent_iter():
        observation, reward, terminated, truncated, _ = env.last()
        if terminated or truncated:
            weights += 0.05 * (1 - steps / args.steps) * reward * gradients[agent]
            env.step(None)
            continue
        moves = legal_moves(observation)
        chances = np.exp(moves @ weights)
        chances /= chances.sum()
        action = generator.choice(len(moves), p=chances)
        gradients[agent] += moves[action] - chances @ moves
        env.step(action)
        steps += 1

best = SimpleNamespace(menu=True, act=lambda seen: (legal_moves(seen) @ weights).argmax())
result = Contest(env, games=args.games, seed=args.seed).versus(best, ["heuristic"]).results[0]
print(f"Won {result.win_rate.percent()} of {result.games:,} games against heuristic")
