"""RLlib's PPO through `RLlibEnv`: self-play, with one network for every seat."""

import argparse
import os
from types import SimpleNamespace
from typing import Any

import ray
import torch
from ray.rllib.algorithms.ppo import PPOConfig
from ray.rllib.core.rl_module.rl_module import RLModuleSpec
from ray.rllib.examples.rl_modules.classes.action_masking_rlm import ActionMaskingTorchRLModule

from cardnight.evaluation import Contest
from cardnight.integrations.rllib import RLlibEnv

TABLE = {"game": "crazy-eights", "players": 2, "illegal": "raise", "skip_forced": True}
STEPS_PER_UPDATE = 2000

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--steps", type=int, default=80_000)
parser.add_argument("--seed", type=int, default=0)
args = parser.parse_args()
torch.set_num_threads(1)  # The network is small, and more threads stall on a busy machine.

os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
ray.init("local", include_dashboard=False, _node_ip_address="127.0.0.1")
algorithm = (
    PPOConfig()
    # RLlib's check of an env ignores the mask, which `illegal="raise"` would not let pass.
    .environment(RLlibEnv, env_config=TABLE, disable_env_checking=True)
    .env_runners(num_env_runners=0, num_envs_per_env_runner=16)
    .multi_agent(policies={"shared"}, policy_mapping_fn=lambda *_, **__: "shared")
    .rl_module(
        rl_module_spec=RLModuleSpec(
            ActionMaskingTorchRLModule, model_config={"fcnet_hiddens": [64, 64]}
        )
    )
    .training(
        train_batch_size_per_learner=STEPS_PER_UPDATE,
        minibatch_size=250,
        num_epochs=2,
        lr=2e-3,
        lambda_=0.9,
        use_kl_loss=False,
    )
    .debugging(seed=args.seed)
    .build_algo()
)
for _ in range(args.steps // STEPS_PER_UPDATE):
    algorithm.train()
module = algorithm.get_module("shared")


def act_batch(observations: Any, masks: Any) -> Any:
    seen = {"observations": torch.tensor(observations), "action_mask": torch.tensor(masks).float()}
    logits = module.forward_inference({"obs": seen})["action_dist_inputs"]
    return logits.softmax(-1).multinomial(1).flatten().numpy()


contest = Contest(RLlibEnv(TABLE), games=10_000, seed=args.seed)
result = contest.versus(SimpleNamespace(act_batch=act_batch), ["random"]).results[0]
print(f"Won {result.win_rate.percent()} of {result.games:,} games against random")
algorithm.stop()
ray.shutdown()
