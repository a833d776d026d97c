"""By default an illegal move forfeits the game, but hundreds in a row are an error."""

import gymnasium
import numpy as np
import pytest

from cardnight.envs import crazy_eights_v0
from cardnight.errors import IllegalMoveError

ID, JOKER = "cardnight/CrazyEights-v0", 52  # The basic game has no joker to play.

pytestmark = pytest.mark.filterwarnings("ignore:.*That forfeits the game")


def aec_game(env, fair):
    env.reset()
    while not any(env.terminations.values()):
        env.step(env.last()[0]["action_mask"].argmax() if fair else JOKER)


def gymnasium_game(env, fair):
    (_, info), over = env.reset(), False
    while not over:
        *_, over, _, info = env.step(info["action_mask"].argmax() if fair else JOKER)


@pytest.mark.parametrize(
    ("make", "play"),
    [
        (crazy_eights_v0.env, aec_game),
        (lambda **given: gymnasium.make(ID, **given), gymnasium_game),
    ],
)
def test_a_long_run_of_forfeits_raises_unless_it_was_asked_for(make, play):
    env, asked = make(), make(illegal="forfeit")
    env.reset(seed=0)
    for fair in [False] * 300 + [True] + [False] * 301:
        play(env, fair)
        play(asked, False)
    with pytest.raises(IllegalMoveError, match=r"302 games in a row.*masks.*menu=True"):
        play(env, False)


def test_many_tables_may_all_forfeit_once_and_the_error_changes_none():
    envs = gymnasium.make_vec(ID, 1024)
    envs.reset(seed=0)
    assert envs.step(np.full(1024, JOKER))[2].all()
    before = envs.describe(0)
    with pytest.raises(IllegalMoveError, match="2,048 games in a row"):
        envs.step(np.full(1024, JOKER))
    assert envs.describe(0) == before


def test_a_policy_that_only_slips_is_never_stopped():
    envs, generator, forfeits = gymnasium.make_vec(ID, 256), np.random.default_rng(0), 0
    _, info = envs.reset(seed=0)
    for _ in range(200):
        slips = generator.random(256) < 0.03
        info = envs.step(np.where(slips, JOKER, info["action_mask"].argmax(axis=1)))[-1]
        forfeits += slips.sum()
    assert forfeits > 1000
