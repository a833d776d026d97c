"""RLlib holds Gymnasium at a version whose vector statistics are wrong under `SAME_STEP`."""

import gymnasium
import numpy as np
import pytest
from gymnasium.vector import AutoresetMode
from gymnasium.wrappers.vector import RecordEpisodeStatistics

from cardnight.envs import crazy_eights_v0


def counts_rightly(mode):
    envs = gymnasium.make_vec(crazy_eights_v0.GAME.gymnasium_id, 8, autoreset_mode=mode)
    envs, lengths, agreed = RecordEpisodeStatistics(envs), np.zeros(8, int), []
    _, infos = envs.reset(seed=0)
    for _ in range(200):
        lengths += infos["action_mask"].any(axis=1)
        _, rewards, ended, _, infos = envs.step(infos["action_mask"].argmax(axis=1))
        if ended.any():
            told = infos["episode"]["l"][ended], infos["episode"]["r"][ended]
            agreed.append(np.array_equal(told, (lengths[ended], rewards[ended])))
            lengths[ended] = 0
    assert len(agreed) > 20
    return all(agreed)


@pytest.mark.parametrize("mode", [AutoresetMode.NEXT_STEP, AutoresetMode.SAME_STEP])
def test_the_manual_is_right_about_episode_statistics(mode):
    is_mended = tuple(map(int, gymnasium.__version__.split(".")[:2])) >= (1, 4)
    assert counts_rightly(mode) == (is_mended or mode is AutoresetMode.NEXT_STEP)
