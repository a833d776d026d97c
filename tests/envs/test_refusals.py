"""The rules say why a move is not legal."""

from random import Random

import gymnasium
import pytest
from helpers.deals import CrazyEights, legal_actions
from helpers.random_play import (
    IDS,
    any_setting,
    examples,
    random_moves,
    seeds,
    started,
)
from hypothesis import given

from cardnight.envs import old_maid_v0


@examples(30)
@given(any_setting, seeds)
def test_just_the_illegal_moves_have_a_reason(setting, seed):
    env = started(*setting, seed)
    for _ in random_moves(env, Random(seed), limit=60):
        allowed = [move for move in range(env.game.actions) if env.why_illegal(move) is None]
        assert allowed == legal_actions(env)


@pytest.mark.parametrize(
    ("moves", "action", "reason"),
    [
        ("", 59, "The last card is called just after the play that leaves it."),
        ("3H", 57, "Call your last card first, or pass."),
        ("3H pass", 57, "Catch the player who did not call, or pass."),
        ("3H call", 3, "The 4 of clubs does not fit. You need a heart, a 3 or an 8."),
        ("3H call draw", 57, "You have drawn already, so you must pass."),
        ("3H call draw pass 9H", 58, "The game is over."),
    ],
)
def test_the_rules_say_why_not(moves, action, reason):
    game = CrazyEights("3H 9H", "4C 5C", starter="5H", stock="KD", special="last_card")
    assert game.do(moves).env.why_illegal(action) == reason


def test_the_learner_is_told_why_not():
    env = gymnasium.make(IDS[old_maid_v0]).unwrapped
    cards = env.reset(seed=0)[1]["action_mask"].sum()
    assert env.why_illegal(0) is None
    assert env.why_illegal(14) == f"Take one card from the fan, which has {cards} cards."
