"""What Stable-Baselines3's stock policies reach on the menu, against `heuristic` at two players.

The env raises on an illegal move. Each model is saved, and scored as `evaluate.py` would load it.
"""

import argparse
import tempfile
import time
from pathlib import Path
from typing import Any

import torch
from sb3_contrib import MaskablePPO, RecurrentPPO
from stable_baselines3 import A2C, DQN, PPO
from stable_baselines3.common.utils import LinearSchedule

from cardnight.evaluation import Contest
from cardnight.integrations.sb3 import make_vec_env

ON_POLICY = {"gamma": 1, "gae_lambda": 0.7, "ent_coef": 0.02}
CLIPPED = {"n_steps": 32, "batch_size": 1024, "n_epochs": 2, **ON_POLICY}
Q_LEARNING = {
    "buffer_size": 200_000,
    "batch_size": 512,
    "train_freq": 1,
    "target_update_interval": 8192,
    "n_steps": 3,
    "gamma": 1,
    "exploration_fraction": 0.3,
}
SMALL_LSTM = {"policy_kwargs": {"lstm_hidden_size": 64}}
# The algorithm, its policy, the number of tables, the first learning rate, and other settings.
LEARNERS: dict[str, tuple[Any, str, int, float, dict[str, Any]]] = {
    "MaskablePPO": (MaskablePPO, "MlpPolicy", 512, 0.002, CLIPPED),
    "PPO": (PPO, "MlpPolicy", 512, 0.002, CLIPPED),
    "A2C": (A2C, "MlpPolicy", 128, 0.002, {"n_steps": 8, "normalize_advantage": True, **ON_POLICY}),
    "DQN": (DQN, "MlpPolicy", 256, 0.001, Q_LEARNING),
    "RecurrentPPO": (RecurrentPPO, "MlpLstmPolicy", 512, 0.002, CLIPPED | SMALL_LSTM),
}


def measure(name: str, seed: int, steps: int, games: int) -> str:
    algorithm, policy, tables, rate, settings = LEARNERS[name]
    envs = make_vec_env(
        "cardnight/CrazyEights-v0", tables, menu=True, skip_forced=True, illegal="raise"
    )
    model = algorithm(policy, envs, LinearSchedule(rate, 0, 1), seed=seed, **settings)
    began, rollout = time.process_time(), tables * settings["n_steps"]
    model.learn(steps // rollout * rollout)  # SB3 would round up.
    seconds = time.process_time() - began
    with tempfile.TemporaryDirectory() as folder:
        model.save(path := Path(folder, "model.zip"))
        result = Contest(envs, games, seed).versus(f"sb3:{path}", ["heuristic"]).results[0]
    return f"| {name} | {seed} | {result.win_rate.percent()} | {seconds:.0f} s |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--learners", nargs="+", choices=LEARNERS, default=list(LEARNERS))
    parser.add_argument("--seeds", nargs="+", type=int, default=[0])
    parser.add_argument("--steps", type=int, default=1_500_000)
    parser.add_argument("--games", type=int, default=100_000)
    given = parser.parse_args()
    torch.set_num_threads(1)
    print("| algorithm | seed | win rate | training |\n|---|---|---|---|")
    for name in given.learners:
        for seed in given.seeds:
            print(measure(name, seed, given.steps, given.games), flush=True)


if __name__ == "__main__":
    main()
