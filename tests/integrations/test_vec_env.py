"""`make_vec_env` under Stable-Baselines3's own wrappers, algorithms and callbacks."""

import gymnasium
import numpy as np
import pytest
from helpers.random_play import IDS, each_game
from sb3_contrib import MaskablePPO, RecurrentPPO
from sb3_contrib.common.maskable.callbacks import MaskableEvalCallback
from sb3_contrib.common.maskable.evaluation import evaluate_policy as evaluate_masked
from stable_baselines3 import A2C, DQN, PPO
from stable_baselines3.common.callbacks import CheckpointCallback, EvalCallback
from stable_baselines3.common.evaluation import evaluate_policy
from stable_baselines3.common.monitor import Monitor
from stable_baselines3.common.vec_env import DummyVecEnv, VecFrameStack, VecMonitor, VecNormalize

from cardnight.errors import InputError
from cardnight.integrations.sb3 import CardVecEnv, MovePolicy, make_vec_env
from cardnight.training import vec_env

EIGHTS = "cardnight/CrazyEights-v0"
SMALL = {"n_steps": 32, "batch_size": 256, "n_epochs": 1}


def menus(count=16, **arguments):
    return make_vec_env(EIGHTS, count, seed=0, menu=True, illegal="raise", **arguments)


@each_game
@pytest.mark.parametrize("options", [{}, {"max_steps": 9}], ids=["whole", "cut-off"])
def test_it_reports_as_sb3s_own_wrappers_do(game, options):
    ours = make_vec_env(IDS[game], 1, seed=5, **options)
    theirs = DummyVecEnv([lambda: Monitor(gymnasium.make(IDS[game], **options))])
    theirs.seed(5)
    assert (ours.reset() == theirs.reset()).all()
    endings = 0
    for _ in range(150):
        actions = ours.action_masks().argmax(axis=1)
        (*results, (info,)), (*expected, (their_info,)) = ours.step(actions), theirs.step(actions)
        assert all((one == other).all() for one, other in zip(results, expected, strict=True))
        if results[2][0]:
            endings += 1
            assert (info["terminal_observation"] == their_info["terminal_observation"]).all()
            assert info["TimeLimit.truncated"] == their_info["TimeLimit.truncated"]
            assert info["episode"]["l"] == their_info["episode"]["l"]
            assert info["episode"]["r"] == pytest.approx(their_info["episode"]["r"], abs=1e-5)
            assert info["is_success"] == (info["episode"]["r"] > 0)
    assert endings > 3


@pytest.mark.parametrize(
    ("algorithm", "policy", "settings"),
    [
        (MaskablePPO, "MlpPolicy", SMALL),
        (MaskablePPO, MovePolicy, SMALL),
        (PPO, "MlpPolicy", SMALL),
        (PPO, MovePolicy, SMALL),
        (A2C, MovePolicy, {}),
        (A2C, "MlpPolicy", {}),
        (DQN, "MlpPolicy", {"buffer_size": 1000}),
        (RecurrentPPO, "MlpLstmPolicy", SMALL | {"policy_kwargs": {"lstm_hidden_size": 8}}),
    ],
)
def test_an_algorithm_plays_whole_games_and_logs_their_returns(algorithm, policy, settings):
    model = algorithm(policy, menus(), seed=0, **settings).learn(512)
    assert {episode["r"] for episode in model.ep_info_buffer} == {-1, 1}
    assert np.mean([episode["l"] for episode in model.ep_info_buffer]) > 5


@pytest.mark.filterwarnings("ignore:The environment is already wrapped")
def test_the_wrappers_and_callbacks(tmp_path):
    def wrapped(envs):
        return VecNormalize(VecFrameStack(VecMonitor(envs), 2))

    scoring = MaskableEvalCallback(wrapped(menus(4)), eval_freq=16, verbose=0)
    model = MaskablePPO("MlpPolicy", wrapped(menus()), seed=0, **SMALL)
    model.learn(512, [scoring, CheckpointCallback(32, tmp_path, save_vecnormalize=True)])
    assert -1 <= scoring.last_mean_reward <= 1 and len(list(tmp_path.iterdir())) == 2
    returns, _ = evaluate_masked(model, model.env, 32, return_episode_rewards=True)
    assert len(returns) == 32 and set(returns) == {-1, 1}


@pytest.mark.filterwarnings("error")
def test_scoring_without_masks():
    scoring = EvalCallback(menus(4), eval_freq=32, verbose=0)
    model = PPO("MlpPolicy", menus(), seed=0, **SMALL).learn(512, scoring)
    assert np.isfinite(scoring.last_mean_reward)
    assert -1 < evaluate_policy(model, menus(), 64)[0] < 0.5


def test_a_history_makes_a_dict_for_the_multi_input_policy():
    model = MaskablePPO("MultiInputPolicy", menus(history=4), seed=0, **SMALL).learn(512)
    assert model.ep_info_buffer


def test_a_seed_fixes_a_whole_training():
    def weights(seed):
        envs = make_vec_env(EIGHTS, 16, opponents="random")
        return MaskablePPO(MovePolicy, envs, seed=seed, **SMALL).learn(512).policy.weights()

    first, again, other = (weights(seed)["score.weight"] for seed in (1, 1, 2))
    assert (first == again).all() and (first != other).any()


def test_train_uses_the_same_class():
    assert issubclass(vec_env.CardVecEnv, CardVecEnv)


def test_an_unknown_id_is_refused():
    with pytest.raises(InputError, match="cardnight/OldMaid-v0"):
        make_vec_env("CartPole-v1", 2)
