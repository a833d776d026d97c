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


def hands(envs):
    return [envs._seats.tables.describe(table)["hands"] for table in range(envs.num_envs)]


def test_a_reset_by_index_deals_those_tables_alone():
    envs = make_vec_env(EIGHTS, 3, seed=0)
    envs.reset()
    before = hands(envs)
    [(observation, info)] = envs.env_method("reset", seed=7, indices=[1])
    assert [old == new for old, new in zip(before, hands(envs), strict=True)] == [True, False, True]
    expected, their_info = gymnasium.make(EIGHTS).reset(seed=7)
    np.testing.assert_equal((observation, info), (expected, their_info))
    np.testing.assert_equal(envs.env_method("action_masks", indices=1), [info["action_mask"]])


def test_what_cannot_be_done_to_some_tables_is_refused():
    envs = make_vec_env(EIGHTS, 3, seed=0)
    with pytest.raises(InputError, match="first reset"):
        envs.env_method("reset", indices=0)
    with pytest.raises(InputError, match="only all together"):
        envs.set_attr("colour", "red", indices=[0, 1])
    with pytest.raises(InputError, match="only all together"):
        envs.env_method("seed", 1, indices=[2])
    envs.set_attr("colour", "red")
    assert envs.get_attr("colour", [0, 2]) == ["red", "red"]


def test_each_table_gets_its_own_options_once():
    deck = [rank + suit for suit in "CDHS" for rank in "A23456789TJQK"]
    envs = make_vec_env(EIGHTS, 3, seed=0, opponents="greedy")
    envs.set_options([{"deck": deck}, {}, {"deck": deck[::-1]}])

    def suits():
        return [{card[1] for hand in table for card in hand} for table in hands(envs)]

    envs.reset()
    assert suits()[0] <= {*"CD"} and suits()[2] <= {*"SH"} and len(suits()[1]) > 2
    envs.reset()
    assert all(len(each) > 2 for each in suits())


def test_reset_infos_follow_every_deal():
    ours, theirs = make_vec_env(EIGHTS, 1, seed=5), DummyVecEnv([lambda: gymnasium.make(EIGHTS)])
    theirs.seed(5)
    ours.reset(), theirs.reset()
    for _ in range(150):
        np.testing.assert_equal(ours.reset_infos, theirs.reset_infos)
        actions = ours.action_masks().argmax(axis=1)
        ours.step(actions), theirs.step(actions)


def test_train_uses_the_same_class():
    assert issubclass(vec_env.CardVecEnv, CardVecEnv)


def test_an_unknown_id_is_refused():
    with pytest.raises(InputError, match="cardnight/OldMaid-v0"):
        make_vec_env("CartPole-v1", 2)
