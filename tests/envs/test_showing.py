"""The observation's fields, `describe`, `state`, and the text and pictures."""

import json
from random import Random

import gymnasium
import numpy as np
import pytest
from helpers.deals import CARDS, MOVES, CrazyEights, OldMaid
from helpers.random_play import IDS, SPECIAL_RULES, each_game, each_setting, random_moves, started

from cardnight.envs import crazy_eights_v0, old_maid_v0
from cardnight.envs.rendering.picture import as_picture
from cardnight.envs.rendering.scene import Row, Scene


def named(marks):
    return [MOVES[card] for card in marks.nonzero()[0]]


def test_a_seat_sees_the_table_from_its_own_place():
    hands = "AH 2C 9D 3C", "4C 5C 6C 7C", "8S 9C TC JC"
    game = CrazyEights(*hands, starter="5H", special=["reverse"], match=True, target=250)
    view = game.do("AH 8S diamonds draw").view(2)
    assert (named(view.hand), named(view.discards)) == (["9C", "TC", "JC"], ["AH", "5H", "8S"])
    assert (view.top_rank.argmax(), view.top_suit.argmax(), view.suit.argmax()) == (7, 3, 1)
    assert (view.phase.argmax(), view.direction, view.stock_size) == (1, -1, 38)
    assert (view.to_act, view.player, view.dealer) == (2, 2, 0)
    assert view.hand_sizes.tolist() == [3, 3, 5, 0, 0, 0, 0, 0]
    by_suit = view.named, view.played, view.left_suit, view.drew_on
    marked = [[(*at, field[*at]) for at in np.argwhere(field).tolist()] for field in by_suit]
    assert marked == [[(0, 1, 1)], [(1, 2, 1)], [(0, 2, 2)], [(2, 1, 4)]]
    assert (view.players, view.decks, view.deal_size, view.target) == (3, 1, 4, 2.5)


def test_a_joker_on_top_has_no_suit():
    view = CrazyEights("JK 3C", "4C 5C", starter="5H", special="jokers").do("JK").view(1)
    assert (view.top_rank.argmax(), view.top_suit.sum(), view.penalty) == (13, 0, 5)


def test_scores_are_in_hundreds_by_place():
    view = CrazyEights("3H 4H", "6H 8S", starter="5H", match=True).do("3H 6H 4H").view(1)
    assert view.scores.tolist() == [0, 0.5, 0, 0, 0, 0, 0, 0]


def test_each_rule_in_force_shows_in_its_own_field():
    switches = {rule: {"special": rule} for rule in SPECIAL_RULES}
    switches["until_playable"] = {"draw": "until_playable"}
    switches["free_draw"] = {"free_draw": True}
    switches["pays_points"] = {"reward": "points"}
    for name, options in switches.items():
        view = crazy_eights_v0.VIEW.read(crazy_eights_v0.batch(1, **options).observations[0])
        assert [each for each in switches if view[each]] == [name]


def test_the_state_holds_the_hidden_cards():
    game = CrazyEights("3C 4C", "9H 9S", starter="5H", stock="KD QD").do("draw")
    state = game.env.game.state.read(game.env.state())
    assert [named(hand) for hand in state.hands[:2]] == [["3C", "4C", "KD"], ["9H", "9S"]]
    assert [CARDS[int(card) - 1] for card in state.stock if card] == game["stock"]
    assert (named(state.drawn), named(state.discards)) == (["KD"], ["5H"])
    game = OldMaid("2C 3C QS", "2D", "3H")
    state = game.env.game.state.read(game.env.state())
    assert [named(hand) for hand in state.hands[:3]] == game["hands"]
    assert [CARDS[int(card) - 1] for card in state.fan if card] == game["fan"]


def test_crazy_eights_as_text():
    game = CrazyEights("2H 3C", "TS JK", starter="5H", special=True, render_mode="ansi")
    assert game.do("2H call").env.render().splitlines() == [
        "Crazy Eights round 1, suit hearts, going left, two penalty, 2 to take",
        "  discards   stock 49  5H 2H",
        "  player_0   score 0   3C",
        "> player_1   score 0   TS JK",
        "  last move: player_0 calls the last card, player_1 faces a penalty of 2",
    ]


def test_old_maid_as_text():
    game = OldMaid("QS", "2D", "2H", tease=True, render_mode="ansi").push_up("QS")
    assert game.env.render().splitlines() == [
        "Old Maid, player_0 offers to player_1, take",
        "  fan        24 pairs down  ^QS",
        "  player_0   holds 1        QS",
        "> player_1   holds 1        2D",
        "  player_2   holds 1        2H",
        "  last move: player_0 raises QS at position 0",
    ]


def test_a_frame_tells_a_moves_cards_together_and_leaves_out_a_new_deal():
    options = {"special": "draw_two", "match": True, "render_mode": "ansi"}
    game = CrazyEights("2H 3H", "4C 5C", starter="5H", stock="KD 9S", **options)
    assert "last move" not in game.env.render()
    assert game.do("2H draw").env.render().endswith("a penalty of 2, player_1 draws KD 9S")
    assert game.do("3H").env.render().endswith("3H, player_0 wins the round and scores 28")


def test_the_picture_shows_the_last_move():
    scene = Scene("table", [Row("player_0", "score 0", ["6C"])])
    assert (as_picture(scene._replace(last_move="player_0 passes")) != as_picture(scene)).any()


@each_setting
def test_every_moment_can_be_described_and_drawn_in_one_size(game, options):
    text, picture = (
        started(game, {**options, "render_mode": mode}, 0) for mode in ("ansi", "rgb_array")
    )
    frames = [picture.render()]
    for step, action in enumerate(random_moves(text, Random(0))):
        picture.step(action)
        assert json.loads(json.dumps(text.describe())) == text.describe()
        assert text.render().isascii()
        if step % 60 == 0:
            frames.append(picture.render())
    frames.append(picture.render())
    assert {(frame.shape, frame.dtype.name) for frame in frames} == {(frames[0].shape, "uint8")}
    assert (frames[0] != frames[-1]).any()


@pytest.mark.parametrize("size", [7, 30, 31, 107])
def test_the_picture_shows_the_rank_and_suit_of_every_card_of_a_hand(size):
    def picture(hand):
        return as_picture(Scene("table", [Row("player_0", "score 0", hand)]))

    hand = ["6C"] * size
    for position in (0, size // 2, size - 1):
        for other in ("5C", "6S"):
            assert (
                picture([*hand[:position], other, *hand[position + 1 :]]) != picture(hand)
            ).any()
    assert (picture(hand)[:, -10:] == picture([])[:, -10:]).all()


@each_game
def test_human_mode_prints_after_each_reset_and_step(game, capsys):
    env = started(game, {"render_mode": "human"}, 0)
    list(random_moves(env, Random(0), limit=2))
    assert capsys.readouterr().out.count(game.GAME.title) == 3


@each_game
def test_the_gymnasium_envs_render_too(game):
    env = gymnasium.make(IDS[game], render_mode="rgb_array")
    vector = gymnasium.make_vec(IDS[game], 2, render_mode="ansi")
    env.reset(seed=0), vector.reset(seed=0)
    assert env.render().shape[2] == 3
    vector.step(vector.action_masks().argmax(axis=1))
    assert all("last move: player_" in text for text in vector.render())
    assert [text.startswith(game.GAME.title) for text in vector.render()] == [True, True]


def test_render_without_a_mode_says_so():
    with pytest.warns(UserWarning, match="needs a render_mode"):
        assert started(old_maid_v0, {}, 0).render() is None
