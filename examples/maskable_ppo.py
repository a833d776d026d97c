"""Stock MaskablePPO with `menu=True`. It saves a model for `cardnight-play --vs sb3:model.zip`."""

import argparse
from typing import Any

import torch
from sb3_contrib import MaskablePPO
from stable_baselines3.common import env_util
from stable_baselines3.common.utils import LinearSchedule
from stable_baselines3.common.vec_env import SubprocVecEnv, VecEnv

from cardnight.evaluation import Contest
from cardnight.integrations.sb3 import make_vec_env

# The part before the colon is imported first, which registers the id in a new process too.
GAME = "cardnight:cardnight/CrazyEights-v0"
# A step with one legal move teaches nothing, so the env plays it.
TABLE: dict[str, Any] = {"menu": True, "skip_forced": True, "opponents": "heuristic"}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=1_500_000)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--games", type=int, default=100_000)
    parser.add_argument("--subprocesses", action="store_true", help="the usual, slower route")
    args = parser.parse_args()
    torch.set_num_threads(1)  # The network is small, and more threads stall on a busy machine.

    envs: VecEnv = make_vec_env(GAME, n_envs=512, **TABLE)
    contest = Contest(envs, games=args.games, seed=args.seed)
    if args.subprocesses:
        envs = env_util.make_vec_env(GAME, 2, env_kwargs=TABLE, vec_env_cls=SubprocVecEnv)
    model = MaskablePPO(
        "MlpPolicy",
        envs,
        n_steps=16_384 // envs.num_envs,
        batch_size=1024,
        n_epochs=2,
        learning_rate=LinearSchedule(0.002, 0, 1),  # A lambda would not load under another Python.
        gamma=1,
        gae_lambda=0.7,
        ent_coef=0.02,
        seed=args.seed,
    )
    model.learn(args.steps).save("model.zip")
    envs.close()

    result = contest.versus(model, ["heuristic"]).results[0]
    print(f"Won {result.win_rate.percent()} of {result.games:,} games against heuristic")


if __name__ == "__main__":  # SubprocVecEnv's workers import this file.
    main()
