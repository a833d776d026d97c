"""An env gives the same games with any number of threads."""

import copy
import multiprocessing
import pickle
import sys
import threading

import gymnasium
import numpy as np
import pytest

from cardnight.agents import bot_names, load_agent
from cardnight.envs import crazy_eights_v0, old_maid_v0
from cardnight.envs.compiled import threads as threads_module
from cardnight.envs.compiled.rng import skipped
from cardnight.errors import InputError

TABLES = 3500  # Enough for three threads.
EIGHTS, MAID = "cardnight/CrazyEights-v0", "cardnight/OldMaid-v0"


def play_batch(batch, steps=25):
    seen = []
    for _ in range(steps):
        batch.step(batch.random_actions())
        seen += [batch.observations.sum(axis=1), batch.masks, batch.rewards, batch.histories]
    return [*seen, batch.final_observations, batch.final_histories]


def play_vector(name, seed, **arguments):
    envs = gymnasium.make_vec(name, TABLES, **arguments)
    seen, (_, infos) = [], envs.reset(seed=seed)
    for _ in range(12):
        observations, rewards, *_, infos = envs.step(infos["action_mask"].argmax(axis=1))
        seen += [rewards, infos["action_mask"], infos["seat"]]
    return [*seen, observations]


@pytest.mark.parametrize(
    ("game", "tables", "arguments"),
    [
        (crazy_eights_v0, 9000, {"players": 3}),
        (crazy_eights_v0, TABLES, {"menu": True, "history": 4, "skip_forced": True}),
        (old_maid_v0, TABLES, {"tease": True, "mix": [{"players": 5}]}),
    ],
)
def test_a_batch(game, tables, arguments):
    one, three = (play_batch(game.batch(tables, 0, threads=n, **arguments)) for n in (1, 3))
    np.testing.assert_equal(one, three)


@pytest.mark.parametrize(
    ("name", "seed", "arguments"),
    [
        (EIGHTS, 0, {"players": 4, "history": 4}),
        (EIGHTS, 0, {"special": True, "opponents": "expert", "menu": True}),
        (EIGHTS, 0, {"players": 3, "opponents": ["champion", "random"]}),
        (EIGHTS, range(TABLES), {}),
        (MAID, 0, {"tease": True, "opponents": "sly"}),
        (MAID, 0, {"tease": True, "opponents": "champion"}),
    ],
)
def test_a_vector_env_whose_opponents_share_a_generator(name, seed, arguments):
    one, three = (play_vector(name, seed, threads=n, **arguments) for n in (1, 3))
    np.testing.assert_equal(one, three)


@pytest.mark.parametrize(
    ("game", "options"), [(crazy_eights_v0, {"special": True}), (old_maid_v0, {"tease": True})]
)
def test_a_bot_draws_as_many_numbers_as_it_declares(game, options):
    batch = game.batch(500, 0, players=3, **options)
    bots = [load_agent(name, batch, 0) for name in bot_names(game.GAME)]
    for _ in range(60):
        choices = batch.masks.sum(axis=1) > 1
        for bot in (each for each in bots if each.compiled_policy.draws):
            expected = skipped(bot.rng, bot.compiled_policy.draws * choices.sum())
            bot.act_batch(batch.observations[choices], batch.masks[choices])
            assert bot.rng == expected
        batch.step(batch.random_actions())


def test_the_work_is_done_on_several_threads_at_once():
    meeting = threading.Barrier(3, timeout=60)
    threads_module.by_rows(3, lambda _: meeting.wait(), np.zeros(TABLES))
    assert not meeting.broken


@pytest.mark.skipif(sys.platform != "linux", reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*multi-threaded")
def test_a_copy_a_pickle_and_a_fork_play_on():
    batch = crazy_eights_v0.batch(TABLES, 0, threads=2)
    play_batch(batch, 3)
    copies = copy.deepcopy(batch), pickle.loads(pickle.dumps(batch))
    expected = play_batch(copies[0], 3)
    np.testing.assert_equal(play_batch(copies[1], 3), expected)

    def in_the_child():
        np.testing.assert_equal(play_batch(batch, 3), expected)
        assert threading.active_count() > 1

    child = multiprocessing.get_context("fork").Process(target=in_the_child)
    child.start()
    child.join(60)
    child.kill()
    assert child.exitcode == 0


@pytest.mark.parametrize("threads", [0, 1.5, "2", 257])
def test_a_wrong_number_is_refused(threads):
    with pytest.raises(InputError, match="threads must be a whole number from 1 to 256"):
        crazy_eights_v0.batch(8, threads=threads)


def test_one_table_takes_no_threads():
    with pytest.raises(InputError, match="threads"):
        gymnasium.make(EIGHTS, threads=2)
