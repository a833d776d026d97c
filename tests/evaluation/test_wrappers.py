import warnings

import gymnasium
import pytest
from gymnasium.wrappers import FrameStackObservation, RecordEpisodeStatistics, TransformObservation
from pettingzoo.utils import BaseParallelWrapper, wrappers
from pettingzoo.utils.conversions import parallel_to_aec, turn_based_aec_to_parallel
from stable_baselines3.common.vec_env import VecMonitor, VecNormalize

from cardnight.envs import crazy_eights_v0
from cardnight.evaluation import Contest
from cardnight.integrations.sb3 import make_vec_env

ID = "cardnight/CrazyEights-v0"


def test_a_contest_names_the_wrappers_that_it_drops():
    stacked = FrameStackObservation(RecordEpisodeStatistics(gymnasium.make(ID)), 2)
    vector = gymnasium.wrappers.vector.NormalizeReward(gymnasium.make_vec(ID, 2))
    for env, names in [
        (TransformObservation(stacked, abs, None), "TransformObservation, FrameStackObservation"),
        (vector, "NormalizeReward"),
        (VecMonitor(VecNormalize(make_vec_env(ID))), "VecNormalize"),
        (
            parallel_to_aec(BaseParallelWrapper(crazy_eights_v0.parallel_env())),
            "BaseParallelWrapper",
        ),
    ]:
        with pytest.warns(UserWarning, match=f"without {names}\\. .* act\\(\\)") as caught:
            Contest(env)
        assert caught[0].filename == __file__


def test_wrappers_that_only_check_need_no_warning():
    checked = wrappers.OrderEnforcingWrapper(
        wrappers.AssertOutOfBoundsWrapper(crazy_eights_v0.env())
    )
    envs = gymnasium.make(ID), checked, turn_based_aec_to_parallel(checked), make_vec_env(ID)
    with warnings.catch_warnings(record=True, action="always") as caught:
        for env in envs:
            Contest(env)
    assert not caught
