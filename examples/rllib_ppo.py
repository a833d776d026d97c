"""RLlib's PPO through `RLlibEnv`: self-play, with one network for every seat and move."""

import argparse
import os
from types import SimpleNamespace
from typing import Any

import ray
import torch
from ray.rllib.algorithms.ppo import PPOConfig
from ray.rllib.core.rl_module.apis import ValueFunctionAPI
from ray.rllib.core.rl_module.rl_module import RLModuleSpec
from ray.rllib.core.rl_module.torch import TorchRLModule
from torch import nn

from cardnight.envs.crazy_eights_v0 import MENU
from cardnight.evaluation import Contest
from cardnight.integrations.rllib import RLlibEnv

TABLE = {"game": "crazy-eights", "menu": True, "skip_forced": True}
STEPS_PER_UPDATE = 2000


class MenuModule(TorchRLModule, ValueFunctionAPI):  # type: ignore[misc]
    def setup(self) -> None:
        self.actor = nn.Sequential(nn.Linear(MENU.move.size, 32), nn.ReLU(), nn.Linear(32, 1))
        self.critic = nn.Sequential(nn.Linear(MENU.situation.size, 64), nn.ReLU(), nn.Linear(64, 1))

    def _forward(self, batch: dict[str, Any], **_: Any) -> dict[str, Any]:
        scores = self.actor(MENU.split(batch["obs"]["observations"])[1]).squeeze(-1)
        return {"action_dist_inputs": scores.masked_fill(batch["obs"]["action_mask"] == 0, -1e9)}

    def compute_values(self, batch: dict[str, Any], embeddings: Any = None) -> Any:
        return self.critic(MENU.split(batch["obs"]["observations"])[0]).squeeze(-1)


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--steps", type=int, default=120_000)
parser.add_argument("--seed", type=int, default=0)
parser.add_argument("--games", type=int, default=100_000)
args = parser.parse_args()
torch.set_num_threads(1)  # The network is small, and more threads stall on a busy machine.

os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
ray.init("local", include_dashboard=False, _node_ip_address="127.0.0.1")
algorithm = (
    PPOConfig()
    .environment(RLlibEnv, env_config=TABLE)
    .env_runners(num_env_runners=0, num_envs_per_env_runner=16)
    .multi_agent(policies={"shared"}, policy_mapping_fn=lambda *_, **__: "shared")
    .rl_module(rl_module_spec=RLModuleSpec(MenuModule))
    .training(
        train_batch_size_per_learner=STEPS_PER_UPDATE,
        minibatch_size=250,
        num_epochs=2,
        lr=3e-3,
        gamma=1,
        lambda_=0.8,
        entropy_coeff=0.02,
        use_kl_loss=False,
    )
    .debugging(seed=args.seed)
    .build_algo()
)
for _ in range(args.steps // STEPS_PER_UPDATE):
    algorithm.train()
module = algorithm.get_module("shared")


def act_batch(menus: Any, masks: Any) -> Any:
    seen = {"observations": torch.tensor(menus), "action_mask": torch.tensor(masks)}
    return module.forward_inference({"obs": seen})["action_dist_inputs"].argmax(1).numpy()


contest = Contest(RLlibEnv(TABLE), games=args.games, seed=args.seed)
result = contest.versus(SimpleNamespace(menu=True, act_batch=act_batch), ["heuristic"]).results[0]
print(f"Won {result.win_rate.percent()} of {result.games:,} games against heuristic")
algorithm.stop()
ray.shutdown()
