import gymnasium
import pytest
from gymnasium.wrappers import FrameStackObservation, RecordEpisodeStatistics, TransformObservation
from pettingzoo.utils import BaseParallelWrapper, wrappers
from pettingzoo.utils.conversions import parallel_to_aec, turn_based_aec_to_parallel
from stable_baselines3.common.vec_env import VecMonitor, VecNormalize

from cardnight.envs import crazy_eights_v0
from cardnight.errors import InputError
from cardnight.evaluation import Contest, exploitability
from cardnight.integrations.sb3 import make_vec_env

ID = "cardnight/CrazyEights-v0"


def test_a_contest_refuses_the_wrappers_that_it_cannot_apply():
    stacked = FrameStackObservation(RecordEpisodeStatistics(gymnasium.make(ID)), 2)
    for env, names in [
        (TransformObservation(stacked, abs, None), "TransformObservation, FrameStackObservation"),
        (gymnasium.make(ID, max_episode_steps=5), "TimeLimit"),
        (VecMonitor(VecNormalize(make_vec_env(ID))), "VecNormalize"),
        (
            parallel_to_aec(BaseParallelWrapper(crazy_eights_v0.parallel_env())),
            "BaseParallelWrapper",
        ),
    ]:
        with pytest.raises(InputError, match=f"cannot apply {names}, .*env.unwrapped"):
            Contest(env)
        assert Contest(env.unwrapped).rules.game is crazy_eights_v0.GAME


def test_wrappers_that_change_no_move_and_no_win_are_taken():
    checked = wrappers.OrderEnforcingWrapper(
        wrappers.AssertOutOfBoundsWrapper(crazy_eights_v0.env())
    )
    vector = gymnasium.wrappers.vector.NormalizeReward(gymnasium.make_vec(ID, 2))
    rewarded = gymnasium.wrappers.TransformReward(gymnasium.make(ID), abs)
    for env in rewarded, vector, checked, turn_based_aec_to_parallel(checked), make_vec_env(ID):
        assert Contest(env).rules.game is crazy_eights_v0.GAME


@pytest.mark.parametrize("score", [Contest, lambda env: exploitability(env, "random")])
def test_a_mix_is_refused(score):
    tiny = crazy_eights_v0.RULE_SETS["tiny"]
    with pytest.raises(InputError, match="one rule set, and this env has a mix of 2"):
        score(crazy_eights_v0.batch(2, mix=[{"wild": "7"}], **tiny))
