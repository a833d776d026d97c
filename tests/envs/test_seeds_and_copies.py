"""A seed fixes a game, and a copy made half-way goes on identically."""

import copy
import hashlib
import pickle
import random

import gymnasium
import numpy as np
import pytest
from helpers.random_play import (
    IDS,
    SETTINGS,
    each_game,
    each_setting,
    random_moves,
    started,
    structs_of,
)
from numpy.testing import assert_equal

from cardnight.envs import crazy_eights_v0


def step_aec(env):
    if not env.agents:
        env.reset()
    observation, _, terminated, truncated, _ = seen = env.last()
    env.step(None if terminated or truncated else observation["action_mask"].argmax())
    return seen


def step_parallel(env):
    if not env.agents:
        env.reset()
    seat = env.describe()["seat"]
    for action in range(env.action_space("player_0").n):
        try:
            return env.step({f"player_{seat}": action})
        except ValueError:
            continue


def step_one_seat(env):
    if not env.unwrapped.action_masks().any():
        env.reset()
    return env.step(env.unwrapped.action_masks().argmax())


def step_vector(env):
    *outcome, infos = env.step(env.action_masks().argmax(axis=1))
    return outcome, infos["seat"]


def step_batch(batch):
    batch.step(batch.random_actions())
    return batch.observations, batch.masks, batch.rewards, batch.final_observations


APIS = {
    "aec": (lambda game, **options: game.env(**options), step_aec),
    "parallel": (lambda game, **o: game.parallel_env(illegal="raise", **o), step_parallel),
    "one-seat": (lambda game, **options: gymnasium.make(IDS[game], **options), step_one_seat),
    "vector": (lambda game, **options: gymnasium.make_vec(IDS[game], 3, **options), step_vector),
    "batch": (lambda game, **options: game.batch(3, **options), step_batch),
}
each_api = pytest.mark.parametrize(("make", "step"), APIS.values(), ids=APIS)


def through_read_only_buffers(env):
    """As Ray does it."""
    buffers = []
    data = pickle.dumps(env, protocol=5, buffer_callback=buffers.append)
    return pickle.loads(data, buffers=[bytes(buffer) for buffer in buffers])


def fingerprint(steps):
    data = b"".join(np.asarray(each).tobytes() for each in _leaves(steps))
    return hashlib.sha256(data).hexdigest()[:12]


def _leaves(value):
    if isinstance(value, dict):
        value = list(value.values())
    if not isinstance(value, list | tuple):
        return [value]
    return [leaf for part in value for leaf in _leaves(part)]


@each_game
@each_api
def test_a_seed_fixes_the_games_whatever_else_uses_random_numbers(game, make, step):
    def play(env, seed, disturbed=False):
        env.reset(seed=seed)
        steps = []
        for _ in range(60):
            steps.append(step(env))
            if disturbed:
                random.random(), np.random.random(), step(other)
        return fingerprint(steps)

    used, other = make(game), make(game)
    other.reset(seed=7)
    play(used, 1)
    assert play(used, 7, disturbed=True) == play(make(game), 7) != play(used, 8)


@each_game
@each_api
def test_with_no_seed_a_reset_goes_on_from_the_last_seed(game, make, step):
    def second_game(seed):
        env = make(game)
        env.reset(seed=seed)
        env.reset()
        return fingerprint([step(env) for _ in range(10)])

    assert second_game(7) == second_game(7)
    assert second_game(None) != second_game(None)


@each_game
@pytest.mark.parametrize("api", ["aec", "parallel", "one-seat", "vector"])
@pytest.mark.parametrize("copied", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
def test_copies_of_a_new_env_each_get_cards_of_their_own(game, api, copied):
    def hands(env):
        env.reset()
        return str(env.unwrapped.describe(*[0] * (api == "vector"))["hands"])

    new = APIS[api][0](game)
    assert len({hands(copied(new)) for _ in range(8)}) == 8


@pytest.mark.parametrize("seed", [None, [None] * 3])
def test_the_opponents_in_copies_of_a_new_env_choose_differently(seed):
    class Opponent:
        seed = None

        def reseed(self, seed):
            self.seed = seed

        def act(self, observation):
            return observation["action_mask"].argmax()

    opponent = Opponent()
    new = gymnasium.make_vec(IDS[crazy_eights_v0], 3, opponents=opponent), opponent
    copies = [copy.deepcopy(new) for _ in range(8)]
    for env, _ in copies:
        env.reset(seed=seed)
    assert len({opponent.seed for _, opponent in copies}) == 8


@pytest.mark.parametrize("api", ["one-seat", "vector"])
def test_gymnasiums_own_seed_and_generator_fix_the_games(api):
    make, step = APIS[api]

    def play(env, seed=None, generator=None):
        if generator is not None:
            env.np_random = np.random.default_rng(generator)
        env.reset(seed=seed)
        return fingerprint([step(env) for _ in range(60)])

    first, other = (make(crazy_eights_v0, opponents="random") for _ in range(2))
    assert play(first) == play(other, first.np_random_seed)
    assert play(first, generator=1) == play(other, generator=1) != play(other, generator=2)
    assert play(first, 5) == play(make(crazy_eights_v0, opponents="random"), 5)


@each_setting
@each_api
def test_a_copy_made_half_way_goes_on_identically(game, options, make, step):
    env = make(game, **options)
    env.reset(seed=3)
    for _ in range(5):
        step(env)
    copies = copy.deepcopy(env), pickle.loads(pickle.dumps(env))
    expected = fingerprint([step(env) for _ in range(40)])
    for each in copies:
        assert fingerprint([step(each) for _ in range(40)]) == expected


@pytest.mark.parametrize("api", ["aec", "batch"])
def test_a_copy_whose_arrays_came_back_read_only_goes_on_too(api):
    make, step = APIS[api]
    env = make(crazy_eights_v0)
    env.reset(seed=3)
    twin = through_read_only_buffers(env)
    assert_equal([step(twin) for _ in range(60)], [step(env) for _ in range(60)])


@each_game
def test_play_never_changes_a_later_deal(game):
    played, untouched = started(game, {}, 3), started(game, {}, 3)
    list(random_moves(played, random.Random(0)))
    played.reset(), untouched.reset()
    assert played.describe()["hands"] == untouched.describe()["hands"]


@each_game
def test_a_tables_cards_do_not_depend_on_the_size_of_the_batch(game):
    small, large = game.batch(3, seed=1), game.batch(50, seed=1)
    assert_equal(small.observations, large.observations[:3])
    assert len({row.tobytes() for row in large.observations}) == 50


def test_every_card_is_as_likely_in_every_place():
    batch, tables = crazy_eights_v0.batch(5200, seed=0), 5200
    stocks = structs_of(batch)["stock"][:, :52]
    counts = np.array([np.bincount(place, minlength=52) for place in stocks.T])
    chi_squared, freedom = ((counts - tables / 52) ** 2 / (tables / 52)).sum(), 51 * 52
    assert abs(chi_squared - freedom) < 4 * (2 * freedom) ** 0.5


@pytest.mark.parametrize(
    ("setting", "recorded"),
    [("eights", "3d470183e1e1"), ("eights-match", "215c8ab56d23"), ("maid-tease", "83157415c8a3")],
)
def test_recorded_games_play_as_they_did(setting, recorded):
    """A change here is one of the rules, observation or rewards, and needs a new env version."""
    game, options = SETTINGS[setting]
    batch = game.batch(20, seed=0, **options)
    assert fingerprint([step_batch(batch) for _ in range(300)]) == recorded
