"""The AEC, parallel, one-seat, vector and batched apis play the same games."""

import gc
from random import Random

import gymnasium
import numpy as np
import pytest
from helpers.deals import is_over, legal_actions
from helpers.random_play import IDS, each_game, each_setting, random_moves, started
from numpy.testing import assert_allclose, assert_array_equal

from cardnight.envs import crazy_eights_v0


class ByView:
    """An opponent whose move depends on nothing but what it sees."""

    def act(self, observation):
        legal = np.flatnonzero(observation["action_mask"])
        weights = np.arange(len(observation["observation"]))
        return int(legal[int(observation["observation"].astype(float) @ weights) % len(legal)])


def views_of(env):
    return [env.observe(agent)["observation"] for agent in env.possible_agents]


@each_setting
def test_the_batch_agrees_with_the_aec_env(game, options):
    env, batch, episodes = started(game, options, 5), game.batch(3, seed=5, **options), 0
    while episodes < 3:
        seen = env.observe(env.agent_selection)
        assert env.agent_selection == f"player_{batch.seats[0]}"
        assert_array_equal(batch.observations[0], seen["observation"], strict=True)
        assert_array_equal(batch.masks[0], seen["action_mask"], strict=True)
        actions = batch.random_actions()
        batch.step(actions)
        env.step(actions[0])
        assert_allclose(batch.rewards[0], list(env.rewards.values()), rtol=1e-6)
        assert set(env.terminations.values()) == {batch.terminated[0]}
        assert set(env.truncations.values()) == {batch.truncated[0]}
        if is_over(env):
            assert batch.finished[0] == 0
            assert_array_equal(batch.final_observations[0], views_of(env))
            env.reset()
            episodes += 1
    assert batch.describe(0) == env.describe()
    assert_array_equal(batch.state(0), env.state())


@each_setting
def test_the_parallel_env_agrees_and_ignores_off_turn_actions(game, options):
    env, parallel = started(game, options, 5), game.parallel_env(illegal="raise", **options)
    _, infos = parallel.reset(seed=5)
    for action in random_moves(env, Random(0)):
        actions = dict.fromkeys(parallel.agents, 0) | {infos["player_0"]["active_agent"]: action}
        observations, rewards, terminations, truncations, infos = parallel.step(actions)
        assert_array_equal([each["observation"] for each in observations.values()], views_of(env))
        assert (rewards, terminations) == (env.rewards, env.terminations)
        assert truncations == env.truncations
    assert parallel.agents == []


@each_setting
def test_skipping_forced_steps_plays_and_pays_the_same_game(game, options):
    env, skipping = started(game, options, 5), started(game, options | {"skip_forced": True}, 5)
    for action in random_moves(skipping, Random(0)):
        env.step(action)
        paid = np.array(list(env.rewards.values()))
        while not is_over(env) and len(legal_actions(env)) == 1:
            env.step(legal_actions(env)[0])
            paid += list(env.rewards.values())
        assert_allclose(list(skipping.rewards.values()), paid)
        assert skipping.describe() == env.describe()
        assert skipping.agent_selection == env.agent_selection
        assert (skipping.terminations, skipping.truncations) == (env.terminations, env.truncations)


@each_setting
@pytest.mark.parametrize("skip_forced", [False, True])
def test_the_one_seat_env_agrees_with_the_aec_env(game, options, skip_forced):
    one = gymnasium.make(IDS[game], opponents=ByView(), skip_forced=skip_forced, **options)
    env, random = game.env(**options), Random(0)

    def play_to(me):
        earned = env.rewards[me]
        while not is_over(env):
            if env.agent_selection == me and not (skip_forced and len(legal_actions(env)) == 1):
                break
            env.step(ByView().act(env.observe(env.agent_selection)))
            earned += env.rewards[me]
        return earned

    for seed in (5, None):
        observation, info = one.reset(seed=seed)
        env.reset(seed=seed)
        me, done = f"player_{info['seat']}", False
        unpaid = play_to(me)
        while not done:
            assert_array_equal(observation, env.observe(me)["observation"], strict=True)
            action = random.choice(np.flatnonzero(info["action_mask"]))
            if not is_over(env):
                assert_array_equal(info["action_mask"], env.observe(me)["action_mask"])
                env.step(action)
                unpaid += play_to(me)
            observation, reward, terminated, truncated, info = one.step(action)
            assert reward == pytest.approx(unpaid, abs=1e-5)
            assert (terminated, truncated) == (env.terminations[me], env.truncations[me])
            unpaid, done = 0, terminated or truncated
        assert_array_equal(observation, env.observe(me)["observation"])


@each_setting
def test_the_vector_env_agrees_with_the_one_seat_env(game, options):
    one = gymnasium.make(IDS[game], opponents=ByView(), **options)
    vector = gymnasium.make_vec(IDS[game], num_envs=1, opponents=ByView(), **options)
    (observation, info), (observations, infos) = one.reset(seed=5), vector.reset(seed=5)
    random, episodes = Random(0), 0
    while episodes < 2:
        assert_array_equal(observations, [observation])
        assert_array_equal(infos["action_mask"], [info["action_mask"]])
        assert_array_equal(vector.action_masks(), [one.unwrapped.action_masks()])
        assert infos["seat"].tolist() == [info["seat"]]
        action = random.choice(np.flatnonzero(info["action_mask"]))
        observation, *outcome, info = one.step(action)
        observations, *outcomes, infos = vector.step([action])
        assert [each[0] for each in outcomes] == outcome
        if any(outcome[1:]):
            assert_array_equal(infos["final_obs"][0], observation)
            observation, info = one.reset()
            episodes += 1


@each_game
def test_each_table_of_a_vector_env_is_its_own_game(game):
    tables = 6
    vector = gymnasium.make_vec(IDS[game], num_envs=tables, opponents=ByView(), players=3)
    batch, (observations, infos) = game.batch(tables, seed=5, players=3), vector.reset(seed=5)
    seats, expected, playing = infos["seat"], {}, set(range(tables))
    while len(expected) < tables:
        rows = zip(batch.observations, batch.masks, strict=True)
        batch.step([ByView().act({"observation": o, "action_mask": m}) for o, m in rows])
        for table, views in zip(batch.finished, batch.final_observations, strict=True):
            expected.setdefault(table, (views[seats[table]], batch.rewards[table, seats[table]]))
    while playing:
        rows = zip(observations, infos["action_mask"], strict=True)
        actions = [ByView().act({"observation": o, "action_mask": m}) for o, m in rows]
        observations, rewards, terminated, _, infos = vector.step(actions)
        for table in playing & set(np.flatnonzero(terminated)):
            assert_array_equal(infos["final_obs"][table], expected[table][0])
            assert rewards[table] == expected[table][1]
            playing.remove(table)


@each_game
def test_every_observation_is_new_and_off_turn_the_mask_is_empty(game):
    env = started(game, {"players": 3}, 0)
    for agent in env.agents:
        first, second = env.observe(agent), env.observe(agent)
        assert not any(np.shares_memory(first[key], second[key]) for key in first)
        assert first["action_mask"].any() == (agent == env.agent_selection)


@pytest.mark.parametrize(
    "keep",
    [lambda a: a, lambda a: a[1], lambda a: a.T[2:][0], memoryview, crazy_eights_v0.VIEW.read],
    ids=["array", "row", "view-of-view", "memoryview", "fields"],
)
def test_whatever_is_kept_of_a_batch_stays_as_it_was(keep):
    batch, kept = crazy_eights_v0.batch(4, seed=0), []
    for step in range(12):
        batch.step(batch.random_actions())
        if step % 4:
            kept.append((keep(batch.observations), np.array(keep(batch.observations))))
            kept += [(each, each.copy()) for each in (batch.masks, batch.seats, batch.rewards)]
    gc.collect()
    for array, as_it_was in kept:
        assert_array_equal(array, as_it_was)


@each_setting
def test_scribbling_on_a_batchs_arrays_changes_nothing_after(game, options):
    clean, scribbled = (game.batch(4, seed=0, **options) for _ in range(2))
    for _ in range(30):
        scribbled.observations[:], scribbled.masks[:], scribbled.seats[:] = np.nan, 1, 99
        for batch in (clean, scribbled):
            batch.step(batch.random_actions())
        assert_array_equal(scribbled.observations, clean.observations)


def test_random_actions_are_equally_likely():
    batch = crazy_eights_v0.batch(50, seed=0, hand_size=9, free_draw=True)
    counts, tries = np.zeros(batch.masks.shape), 2000
    for _ in range(tries):
        counts[np.arange(50), batch.random_actions()] += 1
    assert batch.masks.sum(axis=1).max() > 5
    assert_allclose(counts / tries, batch.masks / batch.masks.sum(axis=1)[:, None], atol=0.05)
    assert not counts[batch.masks == 0].any()
