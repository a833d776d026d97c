"""PettingZoo's and Gymnasium's own checkers, and the registries."""

import subprocess
import sys

import gymnasium
import pettingzoo
import pytest
from gymnasium.utils.env_checker import check_env
from helpers.random_play import IDS, each_game, each_setting
from pettingzoo.test import api_test, parallel_api_test, parallel_seed_test, render_test, seed_test

from cardnight.envs.one_seat import OneSeatVectorEnv

pytestmark = pytest.mark.filterwarnings(
    "ignore:.*That forfeits the game",  # The checkers sample without the mask.
    "ignore:Observation (is not a NumPy array|space for each agent probably)",
)


@each_setting
def test_pettingzoo_accepts_the_aec_env(game, options):
    api_test(game.env(**options), num_cycles=50)
    seed_test(lambda: game.env(**options), num_cycles=20)


@each_setting
def test_pettingzoo_accepts_the_parallel_env(game, options):
    parallel_api_test(game.parallel_env(**options), num_cycles=50)
    parallel_seed_test(lambda: game.parallel_env(**options), num_cycles=20)


@each_game
def test_pettingzoo_accepts_the_envs_that_skip_forced_steps(game):
    api_test(game.env(skip_forced=True), num_cycles=50)
    parallel_api_test(game.parallel_env(skip_forced=True), num_cycles=50)


@each_game
def test_pettingzoo_accepts_the_rendering(game):
    render_test(game.env)


@each_setting
def test_gymnasium_accepts_the_one_seat_env(game, options):
    check_env(gymnasium.make(IDS[game], **options).unwrapped)


@each_game
@pytest.mark.parametrize("kind", ["aec", "parallel"])
def test_pettingzoo_makes_the_envs_by_name(game, kind):
    env = pettingzoo.make(kind, f"cardnight/{game.__name__.split('.')[-1]}", players=5)
    env.reset(seed=0)
    assert isinstance(env, pettingzoo.AECEnv if kind == "aec" else pettingzoo.ParallelEnv)
    assert len(env.unwrapped.describe()["hands"]) == 5
    assert env.state() in env.state_space


@each_game
def test_the_vector_env_is_native_and_works_under_gymnasiums_wrappers(game):
    native = gymnasium.make_vec(IDS[game], num_envs=8)
    assert isinstance(native, OneSeatVectorEnv)
    env = gymnasium.wrappers.vector.RecordEpisodeStatistics(native)
    observations, infos = env.reset(seed=0)
    while len(env.return_queue) < 8:
        assert observations in env.observation_space
        observations, *_, infos = env.step(infos["action_mask"].argmax(axis=1))
    assert all(0 < abs(total) <= 1 for total in env.return_queue)


@each_game
def test_importing_the_package_registers_the_ids_and_loads_no_game(game):
    program = f"""
import sys, cardnight, gymnasium, pettingzoo
assert not {{"numba", "cardnight.envs"}} & sys.modules.keys()
assert gymnasium.make({game.GAME.gymnasium_id!r}).unwrapped.game.name == {game.GAME.name!r}
assert pettingzoo.make("aec", "cardnight/{game.GAME.env_name}").game.name == {game.GAME.name!r}
"""
    subprocess.run([sys.executable, "-P", "-c", program], check=True)
