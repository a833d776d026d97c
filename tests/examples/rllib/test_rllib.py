import pickle

import numpy as np
import pytest
import ray
import test_docstrings
from helpers.examples import assert_it_updates, in_full, run_example
from ray.rllib.algorithms.ppo import PPOConfig
from ray.rllib.core.rl_module.rl_module import RLModuleSpec
from ray.rllib.env.multi_agent_env_runner import MultiAgentEnvRunner
from ray.rllib.examples.rl_modules.classes.action_masking_rlm import ActionMaskingTorchRLModule
from ray.rllib.utils.pre_checks.env import check_multiagent_environments

from cardnight.envs import GAMES
from cardnight.envs.aec import CardEnv
from cardnight.errors import IllegalMoveError, InputError
from cardnight.integrations.rllib import RLlibEnv

POINTS = {"game": "crazy-eights", "players": 3, "match": True, "target": 60, "reward": "points"}
# With these, many games end before the last seats have moved.
SHORT = {"game": "crazy-eights", "players": 8, "hand_size": 2, "special": True}
OLD_MAID = {"game": "old-maid", "players": 5, "tease": True}

each_table = pytest.mark.parametrize(
    "table", [POINTS, SHORT, OLD_MAID], ids=["points", "short", "old-maid"]
)
skipping_or_not = pytest.mark.parametrize("skip_forced", [False, True])


def choose(mask, generator):
    legal = np.flatnonzero(mask)
    return legal[0] if len(legal) == 1 else generator.choice(legal)


def play_pettingzoo(table, seed):
    options = dict(table)
    env, generator = CardEnv(GAMES[options.pop("game")], **options), np.random.default_rng(seed)
    env.reset(seed)
    earned, views = dict.fromkeys(env.agents, 0.0), {}
    for agent in env.agent_iter():
        seen, reward, terminated, truncated, _ = env.last()
        earned[agent] += reward
        views[agent] = seen["observation"].tolist()
        env.step(None if terminated or truncated else choose(seen["action_mask"], generator))
    return earned, views


@each_table
@skipping_or_not
def test_it_plays_and_pays_as_the_pettingzoo_env_does(table, skip_forced):
    env = RLlibEnv({**table, "skip_forced": skip_forced, "illegal": "raise"})
    for seed in range(20):
        generator, earned = np.random.default_rng(seed), dict.fromkeys(env.possible_agents, 0.0)
        observations, _ = env.reset(seed=seed)
        terminated = {"__all__": False}
        while not terminated["__all__"]:
            ((agent, seen),) = observations.items()
            assert seen in env.get_observation_space(agent)
            action = {agent: choose(seen["action_mask"], generator)}
            observations, rewards, terminated, _, _ = env.step(action)
            earned = {each: total + rewards[each] for each, total in earned.items()}
            if skip_forced:
                assert all(each["action_mask"].sum() != 1 for each in observations.values())
        expected, views = play_pettingzoo(table, seed)
        assert earned == pytest.approx(expected)
        assert {each: seen["observations"].tolist() for each, seen in observations.items()} == views


def ppo_on(table):
    return (
        PPOConfig()
        .environment(RLlibEnv, env_config={**table, "illegal": "raise"}, disable_env_checking=True)
        .env_runners(num_env_runners=0)
        .multi_agent(policies={"shared"}, policy_mapping_fn=lambda *_, **__: "shared")
        .rl_module(rl_module_spec=RLModuleSpec(ActionMaskingTorchRLModule))
        .debugging(seed=0)
    )


@each_table
@skipping_or_not
def test_rllib_gives_each_seat_that_moved_its_own_return(table, skip_forced):
    runner = MultiAgentEnvRunner(ppo_on({**table, "skip_forced": skip_forced}))
    episodes = runner.sample(num_episodes=10)
    assert len(episodes) == 10
    for episode in episodes:
        moved = [each for each in episode.agent_episodes.values() if len(each)]
        assert all(each.is_terminated for each in moved)
        if len(moved) == table["players"]:
            assert sum(each.get_return() for each in moved) == pytest.approx(0, abs=1e-4)
        assert all(each.get_return() for each in moved) or table is POINTS


def test_ppo_trains_with_a_remote_runner_where_some_seats_never_move():
    ray.init("local", num_cpus=2, include_dashboard=False, _node_ip_address="127.0.0.1")
    try:
        config = ppo_on({**SHORT, "skip_forced": True}).env_runners(num_env_runners=1)
        algorithm = config.training(train_batch_size_per_learner=600, num_epochs=1).build_algo()
        results = [algorithm.train() for _ in range(2)]
        assert np.isfinite(results[-1]["learners"]["shared"]["total_loss"])
        algorithm.stop()
    finally:
        ray.shutdown()


@each_table
@pytest.mark.filterwarnings("ignore:.*illegal")
def test_rllibs_own_check_passes(table):
    check_multiagent_environments(RLlibEnv(table))


@pytest.mark.parametrize(
    ("config", "cause"),
    [({"game": "uno"}, "uno"), ({"player": 3}, "players"), ({"skip_forced": "no"}, "skip_forced")],
)
def test_a_wrong_config_is_refused(config, cause):
    with pytest.raises(InputError, match=cause):
        RLlibEnv(config)


def test_a_wrong_step_is_refused():
    env = RLlibEnv({"illegal": "raise"})
    with pytest.raises(RuntimeError, match="reset"):
        env.step({})
    ((agent, seen),) = env.reset(seed=0)[0].items()
    with pytest.raises(InputError, match=agent):
        env.step({})
    with pytest.raises(IllegalMoveError):
        env.step({agent: seen["action_mask"].argmin()})


def test_the_example_makes_an_update(empty_folder):
    assert_it_updates("rllib_ppo.py", 2000)


@in_full
def test_in_full_the_example_reaches_its_mark(empty_folder):
    assert run_example("rllib_ppo.py").value >= 56


@each_table
def test_on_the_menu_rllibs_own_check_makes_no_illegal_move(table):
    env = RLlibEnv({**table, "menu": True, "illegal": "raise"})
    check_multiagent_environments(env)
    (seen,) = env.reset(seed=0)[0].values()
    assert seen["observations"].shape == (env.game.menu.size,)


def test_the_env_is_documented_and_found_by_the_name_in_a_stored_config():
    test_docstrings.test_a_public_call_is_documented(RLlibEnv)
    assert pickle.loads(b"ccardnight.rllib\nRLlibEnv\n.") is RLlibEnv


def test_a_history_joins_the_observation():
    env, plain = RLlibEnv({"history": 6}), CardEnv(GAMES["crazy-eights"], history=6)
    (observations, _), _ = env.reset(seed=1), plain.reset(seed=1)
    assert observations["player_0"] in env.observation_spaces["player_0"]
    assert (observations["player_0"]["history"] == plain.observe("player_0")["history"]).all()
    assert env.history("player_1") == plain.history("player_1")
