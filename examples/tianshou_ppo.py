"""Tianshou's PPO on the one-seat Gymnasium env, with the mask moved into the observation."""

import argparse
from types import SimpleNamespace
from typing import Any

import gymnasium
import numpy as np
import torch
from tianshou.algorithm import PPO
from tianshou.algorithm.modelfree.reinforce import DiscreteActorPolicy
from tianshou.algorithm.optim import AdamOptimizerFactory
from tianshou.data import Batch, Collector, VectorReplayBuffer
from tianshou.env import DummyVectorEnv
from tianshou.trainer import OnPolicyTrainerParams
from tianshou.utils.net.common import MLP

from cardnight.envs import crazy_eights_v0
from cardnight.evaluation import Contest

SIZE, ACTIONS = crazy_eights_v0.VIEW.size, crazy_eights_v0.GAME.actions
TABLES, STEPS_PER_UPDATE = 32, 2048


def make_env() -> gymnasium.Env[Any, Any]:
    env: Any = gymnasium.make(
        "cardnight/CrazyEights-v0", opponents="random", illegal="raise", skip_forced=True
    )
    space = gymnasium.spaces.Dict(
        obs=env.observation_space, mask=gymnasium.spaces.MultiBinary(ACTIONS)
    )
    return gymnasium.wrappers.TransformObservation(
        env, lambda view: {"obs": view, "mask": env.unwrapped.action_masks()}, space
    )


class Actor(MLP):  # type: ignore[misc]
    def forward(self, seen: Batch, state: Any = None, info: Any = None) -> Any:
        logits = super().forward(seen.obs)
        return logits.masked_fill(torch.as_tensor(seen.mask == 0), -1e9), state


class Critic(MLP):  # type: ignore[misc]
    def forward(self, seen: Batch) -> Any:
        return super().forward(seen.obs)


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--steps", type=int, default=100_000)
parser.add_argument("--seed", type=int, default=0)
args = parser.parse_args()
torch.set_num_threads(1)  # The network is small, and more threads stall on a busy machine.
torch.manual_seed(args.seed)
np.random.seed(args.seed)

envs = DummyVectorEnv([make_env] * TABLES)
envs.seed(args.seed)
layers = {"input_dim": SIZE, "hidden_sizes": [64, 64], "activation": torch.nn.Tanh}
actor, critic = Actor(output_dim=ACTIONS, **layers), Critic(output_dim=1, **layers)
torch.nn.init.zeros_(actor.model[-1].weight)  # Start with no preferences.
policy = DiscreteActorPolicy(actor=actor, action_space=envs.action_space[0])
ppo = PPO(policy=policy, critic=critic, optim=AdamOptimizerFactory(lr=2e-3), ent_coef=0)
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
def act_batch(observations: Any, masks: Any) -> Any:
    return policy(Batch(obs=Batch(obs=observations, mask=masks), info={})).act.numpy()


contest = Contest(make_env(), games=10_000, seed=args.seed)
result = contest.versus(SimpleNamespace(act_batch=act_batch), ["random"]).results[0]
print(f"Won {result.win_rate.percent()} of {result.games:,} games against random")
