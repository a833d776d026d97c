"""Hints and reviews."""

import numpy as np
import pytest
from table_helpers import eights, maid, new_game, play_out, scripted

from cardnight.agents import load_agent
from cardnight.errors import IllegalMoveError, InputError
from cardnight.table.coach import Coach


def test_a_hint_is_the_champions_preference_from_the_persons_view():
    rules = eights(players=3, free_draw=True)
    env = rules.env()
    env.reset(seed=4)
    observation = env.observe("player_0")
    shares = load_agent("champion", env).preferences(observation)
    moves = new_game(rules, seed=4).hint()["moves"]
    legal = np.flatnonzero(observation["action_mask"])
    assert len(legal) > 1
    expected = {rules.game.action_names[action]: shares[action] for action in legal}
    assert {move["move"]: move["share"] for move in moves} == pytest.approx(expected, abs=1e-3)
    assert moves[0]["share"] == max(move["share"] for move in moves)


def test_hidden_cards_do_not_change_a_hint():
    one = scripted(["3H 9C 8S", "4H 5H 6H"], "9H KD")
    other = scripted(["3H 9C 8S", "4C 5C 8D"], "9H 2S")
    assert one.hint() == other.hint()


def test_the_coach_admits_that_old_maid_is_chance():
    game = new_game(maid(), "random", seat=1)
    hint = game.hint()
    assert "pure chance" in hint["text"]
    assert len({move["share"] for move in hint["moves"]}) == 1
    assert play_out(game).review(1).marks == {}


def test_a_review_marks_only_the_persons_moves_that_the_coach_would_change():
    game = scripted(["3H 8S KS", "3S 8C 4D"], "9H", "random")
    game.coach = Coach("heuristic", load_agent("heuristic", game.rules, 0))
    game.play("8S"), game.play("spades")
    with pytest.raises(IllegalMoveError, match="not been played to its end"):
        game.review(1)
    review = play_out(game).review(1)
    assert review.marks[0]["text"] == (
        "You choose to play the 8 of spades (0%). "
        "Coach heuristic would play the 3 of hearts (100%)."
    )
    assert 1 not in review.marks  # Spades and hearts are as long as each other.
    assert {review.frame(step)["view"]["turn"] for step in review.marks} == {0}
    assert review.frame(0)["view"]["hands"] == [["3H", "8S", "KS"], ["8C", "4D", "3S"]]


def test_each_round_of_a_match_has_its_own_review():
    game = play_out(new_game(eights(match=True, special=True), seed=1))
    rounds = range(1, game.finished_rounds + 1)
    assert len(rounds) > 1
    assert sum(game.review(number).steps for number in rounds) == len(game.record().moves)
    for number in rounds:
        review = game.review(number)
        frames = list(review.frames())
        assert frames[::9] == [review.frame(step) for step in range(0, review.steps + 1, 9)]
        assert {frame["view"]["round"] for frame in frames} == {number}
        assert [] in frames[-1]["view"]["hands"]
    with pytest.raises(InputError, match="step must be"):
        review.frame(review.steps + 1)
