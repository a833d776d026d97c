"""The vector env keeps Gymnasium's conventions: its own `SyncVectorEnv` is the reference."""

import gymnasium
import numpy as np
import pytest
from gymnasium.vector import AutoresetMode
from gymnasium.wrappers.vector import NormalizeObservation, RecordEpisodeStatistics
from helpers.random_play import IDS, each_game

from cardnight.errors import InputError

EIGHTS = "cardnight/CrazyEights-v0"
SEEDS = [11, 3, 7]


def assert_same_tables(ours, theirs):
    (*results, info), (*expected, their_info) = ours, theirs
    for one, other in zip(results, expected, strict=True):
        np.testing.assert_allclose(one, other, rtol=1e-6)
    told = their_info["_action_mask"]
    assert (info["action_mask"][told] == their_info["action_mask"][told]).all()


@each_game
@pytest.mark.parametrize("mode", AutoresetMode)
@pytest.mark.parametrize("opponents", ["random", ["random", "champion"]], ids=["one", "two"])
def test_each_mode_plays_as_single_envs_with_those_seeds_do(game, mode, opponents):
    table = {"players": 3, "opponents": opponents}
    ours = gymnasium.make_vec(IDS[game], 3, autoreset_mode=mode, **table)
    theirs = gymnasium.make_vec(IDS[game], 3, "sync", {"autoreset_mode": mode}, **table)
    assert ours.metadata["autoreset_mode"] is mode
    assert_same_tables(ours.reset(seed=SEEDS), theirs.reset(seed=SEEDS))
    endings = 0
    for _ in range(120):
        actions = ours.action_masks().argmax(axis=1)
        result, expected = ours.step(actions), theirs.step(actions)
        assert_same_tables(result, expected)
        ended = result[2] | result[3]
        endings += ended.sum()
        if ended.any() and mode is AutoresetMode.DISABLED:
            assert_same_tables(*(e.reset(options={"reset_mask": ended}) for e in (ours, theirs)))
        if ended.any() and mode is AutoresetMode.SAME_STEP:
            last, their_last = result[4]["final_info"], expected[4]["final_info"]
            for key in ("action_mask", "seat"):
                assert (last[key][ended] == their_last[key][ended]).all()
                assert (last[f"_{key}"] == ended).all()
            for index in np.flatnonzero(ended):
                assert (result[4]["final_obs"][index] == expected[4]["final_obs"][index]).all()
    assert endings > 6


def test_what_a_caller_keeps_is_never_written_again():
    envs = gymnasium.make_vec(EIGHTS, 3)
    kept = [envs.reset(seed=0)[0][1, 5:], memoryview(envs.reset()[0]), envs.reset()[0].T]
    copies = [*map(np.array, kept)]
    for _ in range(6):
        envs.reset()
    assert all(map(np.array_equal, kept, copies))


def test_a_reset_mask_leaves_the_other_tables_alone():
    envs = gymnasium.make_vec(EIGHTS, 3)
    envs.reset(seed=0)
    before = [*map(envs.describe, range(3))]
    envs.reset(options={"reset_mask": np.array([False, True, False])})
    assert [envs.describe(index) == before[index] for index in range(3)] == [True, False, True]


def test_without_autoreset_an_ended_table_must_be_reset():
    envs = gymnasium.make_vec(EIGHTS, 2, autoreset_mode="Disabled")
    envs.reset(seed=0)
    with pytest.raises(RuntimeError, match="reset_mask"):
        for _ in range(200):
            envs.step(envs.action_masks().argmax(axis=1))


def test_gymnasiums_wrappers_work():
    envs = gymnasium.make_vec(EIGHTS, 4, autoreset_mode=AutoresetMode.NEXT_STEP, illegal="raise")
    envs = NormalizeObservation(RecordEpisodeStatistics(envs))
    _, info = envs.reset(seed=0)
    for _ in range(100):
        observations, *_, info = envs.step(info["action_mask"].argmax(axis=1))
    assert observations.min() < 0 and set(envs.env.return_queue) == {-1, 1}


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"seed": [1, 2]}, "each of 3 tables, not 2"),
        ({"seed": [1, 2, -3]}, "seed"),
        ({"options": {"reset_mask": [0, 1, 0]}}, "3 booleans"),
        ({"options": {"reset_mask": np.array([True, False, True])}}, "reset every table"),
    ],
)
def test_a_wrong_reset_is_refused(arguments, cause):
    with pytest.raises(InputError, match=cause):
        gymnasium.make_vec(EIGHTS, 3).reset(**arguments)


def test_an_unknown_mode_is_refused():
    with pytest.raises(InputError, match="NextStep"):
        gymnasium.make_vec(EIGHTS, 3, autoreset_mode="next")
