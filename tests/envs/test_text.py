"""Observations in words, and replies as actions."""

import random
import re

import pytest
from helpers.deals import MOVES, CrazyEights, OldMaid
from helpers.random_play import any_setting, examples, random_moves, seeds, started
from hypothesis import given

from cardnight.envs import crazy_eights_v0, old_maid_v0


def seen(script):
    return script.env.last()[0]


def position(**options):
    return CrazyEights("8C 7H TH AH 2S", "9S TS JS QS KS", starter="5H", **options)


@examples(12)
@given(any_setting, seeds)
def test_each_move_in_the_text_is_read_back(setting, seed):
    game, options = setting
    env = started(game, options | {"history": 30}, seed)
    for _ in random_moves(env, random.Random(seed), 60):
        observation = env.observe(env.agent_selection)
        legal = observation["action_mask"].nonzero()[0].tolist()
        offered = re.findall(r"(?m)^(\d+)\. (.*)", game.text(observation))
        for form in ("{0}", "{1}", "{0}. {1}", "I will {1}."):
            assert [game.parse_move(form.format(*each), observation) for each in offered] == legal
        assert game.text(env.observe("player_1")).startswith("The rules of")


def test_the_text_tells_the_rules_the_view_and_the_history():
    game = position(special="skip", history=8, stock="KD").do("7H draw pass")
    told = crazy_eights_v0.text(seen(game))
    for part in ("jack", "the 8 of clubs", "player_1 holds 6 cards", "top card is the 7 of hearts"):
        assert part in told
    assert "player_1 draws" in told
    assert "king of diamonds" not in told
    assert "player_1 draws" not in crazy_eights_v0.text(seen(position().do("7H draw pass")))


def test_hidden_cards_do_not_change_the_text():
    games = [
        CrazyEights("8C 7H", theirs, starter="5H", history=40) for theirs in ("9S TS", "2D 3C")
    ]
    assert len({crazy_eights_v0.text(seen(game.do("7H draw"))) for game in games}) == 2
    assert len({crazy_eights_v0.text(game.env.observe("player_0")) for game in games}) == 1


@pytest.mark.parametrize(
    ("reply", "move"),
    [
        ("I play the 8 of clubs", "8C"),
        ("8♣", "8C"),
        ("**Ten of Hearts**.", "TH"),
        ("10h", "TH"),
        ("AH", "AH"),
        ('{"move": "7H"}', "7H"),
        ("The 8 of clubs is too good to spend.\nAnswer: 7 of hearts", "7H"),
        ("My best option here seems the seven of hearts, I think", "7H"),
    ],
)
def test_a_reply_is_read(reply, move):
    assert MOVES[crazy_eights_v0.parse_move(reply, seen(position()))] == move


@pytest.mark.parametrize(
    ("reply", "why"),
    [
        ("", "is not a move. The legal moves: play the 8 of clubs"),
        ("the 2 of spades", "2 of spades"),
        ("king of spades", "do not hold"),
        ("draw", "you must play"),
        ("9", "no number 9"),
        ("Either the 7 of hearts or the 8 of clubs", "could mean"),
        ("I will not play the 8 of clubs", "is not a move"),
        ("x" * 30_000, "at most"),
        (None, "is a str"),
    ],
    ids=lambda each: str(each)[:20],
)
def test_a_wrong_reply_is_told_why(reply, why):
    with pytest.raises(ValueError, match=why):
        crazy_eights_v0.parse_move(reply, seen(position()))


def test_old_maid_counts_the_fan_from_one():
    game = OldMaid("P1 P2", "OM P3 P4", "P1 P3 P5", "P2 P4 P5", deck="picture", tease=True)
    assert old_maid_v0.parse_move("the moon", seen(game)) == 1
    game.push_up("P2")
    raised = game["fan"].index("P2")
    assert f"Card {raised + 1} of the fan is raised" in old_maid_v0.text(seen(game))
    assert old_maid_v0.parse_move(f"take card {raised + 1}", seen(game)) == raised
    assert "moon" not in old_maid_v0.text(seen(game))
