"""Plain sb3-contrib MaskablePPO on `gymnasium.make`, in one process or under SubprocVecEnv."""

import argparse
from types import SimpleNamespace
from typing import Any

import gymnasium
import torch
from sb3_contrib import MaskablePPO
from stable_baselines3.common.vec_env import DummyVecEnv, SubprocVecEnv

from cardnight.evaluation import Contest


def make_env() -> gymnasium.Env[Any, Any]:
    # The part before the colon is imported first, which registers the id in a new process too.
    return gymnasium.make(
        "cardnight.envs:cardnight/CrazyEights-v0",
        opponents="random",
        illegal="raise",
        skip_forced=True,  # A step with one legal move teaches nothing, so the env plays it.
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=100_000)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--subprocesses", action="store_true")
    args = parser.parse_args()
    torch.set_num_threads(1)  # The network is small, and more threads stall on a busy machine.

    envs = SubprocVecEnv([make_env] * 2) if args.subprocesses else DummyVecEnv([make_env] * 16)
    model = MaskablePPO(
        "MlpPolicy",
        envs,
        n_steps=2048 // envs.num_envs,
        batch_size=256,
        n_epochs=2,
        learning_rate=2e-3,
        seed=args.seed,
    )
    model.learn(args.steps)
    envs.close()

    def act_batch(observations: Any, masks: Any) -> Any:
        # Without the masks, `predict` picks illegal moves.
        return model.predict(observations, action_masks=masks)[0]

    contest = Contest(make_env(), games=10_000, seed=args.seed)
    result = contest.versus(SimpleNamespace(act_batch=act_batch), ["random"]).results[0]
    print(f"Won {result.win_rate.percent()} of {result.games:,} games against random")


if __name__ == "__main__":  # SubprocVecEnv's workers import this file.
    main()
