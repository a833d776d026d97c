"""Tianshou's PPO on the one-seat Gymnasium env, with one network for all the menu's moves."""

import argparse
from types import SimpleNamespace
from typing import Any

import gymnasium
import numpy as np
import torch
from tianshou.algorithm import PPO
from tianshou.algorithm.modelfree.reinforce import DiscreteActorPolicy
from tianshou.algorithm.optim import AdamOptimizerFactory
from tianshou.data import Collector, VectorReplayBuffer
from tianshou.env import DummyVectorEnv
from tianshou.trainer import OnPolicyTrainerParams
from tianshou.utils.net.common import MLP

from cardnight.envs.crazy_eights_v0 import MENU
from cardnight.evaluation import Contest

TABLES, STEPS_PER_UPDATE = 32, 2048


def make_env() -> gymnasium.Env[Any, Any]:
    return gymnasium.make("cardnight/CrazyEights-v0", menu=True, skip_forced=True)


class Actor(MLP):  # type: ignore[misc]
    def forward(self, menus: Any, state: Any = None, info: Any = None) -> Any:
        _, moves = MENU.split(torch.as_tensor(menus))
        # An empty slot is all zeros, so the mask can be read from the menu itself.
        return self.model(moves).squeeze(-1).masked_fill(~moves.any(-1), -1e9), state


class Critic(MLP):  # type: ignore[misc]
    def forward(self, menus: Any) -> Any:
        return super().forward(MENU.split(menus)[0])


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--steps", type=int, default=200_000)
parser.add_argument("--seed", type=int, default=0)
parser.add_argument("--games", type=int, default=100_000)
args = parser.parse_args()
torch.set_num_threads(1)  # The network is small, and more threads stall on a busy machine.
torch.manual_seed(args.seed)
np.random.seed(args.seed)

envs = DummyVectorEnv([make_env] * TABLES)
envs.seed(args.seed)
actor = Actor(input_dim=MENU.move.size, hidden_sizes=[32], output_dim=1)
critic = Critic(input_dim=MENU.situation.size, hidden_sizes=[64], output_dim=1)
policy = DiscreteActorPolicy(actor=actor, action_space=envs.action_space[0])
optim = AdamOptimizerFactory(lr=3e-3)
ppo = PPO(policy=policy, critic=critic, optim=optim, gamma=1, gae_lambda=0.7, ent_coef=0.02)
ppo.run_training(
    OnPolicyTrainerParams(
        training_collector=Collector(ppo, envs, VectorReplayBuffer(STEPS_PER_UPDATE, TABLES)),
        max_epochs=1,
        epoch_num_steps=args.steps,
        collection_step_num_env_steps=STEPS_PER_UPDATE,
        batch_size=256,
        update_step_num_repetitions=2,
        show_progress=False,
    )
)


@torch.no_grad()
def act_batch(menus: Any, masks: Any) -> Any:
    return actor(menus)[0].argmax(1).numpy()


contest = Contest(make_env(), games=args.games, seed=args.seed)
result = contest.versus(SimpleNamespace(menu=True, act_batch=act_batch), ["heuristic"]).results[0]
print(f"Won {result.win_rate.percent()} of {result.games:,} games against heuristic")
