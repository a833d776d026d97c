"""The libraries' own PettingZoo wrappers take both games, and pay every seat."""

import numpy as np
import pytest
import torch
from tianshou.env import PettingZooEnv
from torchrl.envs import MarlGroupMapType, PettingZooWrapper

from cardnight.envs import crazy_eights_v0, old_maid_v0

pytestmark = pytest.mark.filterwarnings("ignore:PettingZoo in TorchRL is tested")
each_game = pytest.mark.parametrize(
    ("module", "options"), [(crazy_eights_v0, {"special": True}), (old_maid_v0, {"tease": True})]
)


def assert_everyone_is_paid(rewards):
    assert len(rewards) == 4 and all(rewards)
    assert sum(rewards) == pytest.approx(0, abs=1e-6)


@each_game
def test_torchrl(module, options):
    torch.manual_seed(0)
    env = PettingZooWrapper(
        module.env(players=4, illegal="raise", **options),
        group_map=MarlGroupMapType.ALL_IN_ONE_GROUP,
        use_mask=True,
        categorical_actions=True,
        return_state=True,
        seed=0,
    )
    last = env.rollout(10_000)["next"][-1]
    assert last["terminated"].all()
    assert_everyone_is_paid(last["agents", "reward"].flatten().tolist())


@each_game
def test_tianshou(module, options):
    generator = np.random.default_rng(0)
    env = PettingZooEnv(module.env(players=4, illegal="raise", **options))
    seen, _ = env.reset(seed=0)
    terminated = truncated = False
    while not (terminated or truncated):
        action = generator.choice(np.flatnonzero(seen["mask"]))
        seen, rewards, terminated, truncated, _ = env.step(action)
    assert terminated
    assert_everyone_is_paid(rewards)
