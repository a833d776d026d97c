"""Hints and reviews."""

import numpy as np
import pytest
from helpers.card_table import at_table, eights, maid, new_game, next_move, play_out
from helpers.deals import CrazyEights

from cardnight.agents import load_agent
from cardnight.envs.engine.tables import Tables
from cardnight.errors import IllegalMoveError, InputError
from cardnight.table.game.board import Board
from cardnight.table.game.coach import Coach
from cardnight.table.game.table_game import Waiting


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
    assert moves[0]["share"] == max(move["share"] for move in moves if move["cost"] == 0)


def test_hidden_cards_do_not_change_a_hint():
    one = at_table(CrazyEights("3H 9C 8S", "4H 5H 6H", starter="9H", stock="KD"))
    other = at_table(CrazyEights("3H 9C 8S", "4C 5C 8D", starter="9H", stock="2S"))
    assert one.hint() == other.hint()


def test_the_coach_admits_that_old_maid_is_chance():
    game = new_game(maid(), "random", seat=1)
    hint = game.hint()
    assert "pure chance" in hint["text"]
    assert len({move["share"] for move in hint["moves"]}) == 1
    assert play_out(game).review(1).marks == {}


@pytest.mark.full_coach
def test_a_review_marks_only_the_persons_moves_that_the_coach_would_change():
    game = at_table(CrazyEights("3H 8S KS", "3S 8C 4D", starter="9H"), "random")
    game.coach = Coach("heuristic", load_agent("heuristic", game.rules, 0))
    game.play("8S"), game.play("spades")
    with pytest.raises(IllegalMoveError, match="not been played to its end"):
        game.review(1)
    review = play_out(game).review(1)
    assert review.marks[0]["text"].startswith(
        "You choose to play the 8 of spades. Coach heuristic would play the 3 of hearts. "
        "The move cost about"
    )
    assert 25 < review.marks[0]["cost"] < 50
    # Spades and hearts are as long as each other.
    assert [move["share"] for move in review.marks[1]["moves"]] == pytest.approx(
        [0.5, 0.5, 0, 0], abs=0.1
    )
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


@pytest.mark.full_coach
def test_the_review_says_what_the_hint_said():
    game = at_table(CrazyEights("AC 4C 5C 8D", "3S 4H 9D KD", starter="AH"), "champion")
    hint = game.hint()
    assert "ace of clubs" in hint["text"]
    game.play("8D")
    mark = play_out(game).review(1).frame(0)["mark"]
    assert mark["moves"] == hint["moves"]
    assert "would play the ace of clubs" in mark["text"]
    assert "would change nothing" not in game.review(1).summary()


@pytest.mark.full_coach
def test_moves_that_only_differ_in_name_are_about_as_good():
    game = at_table(CrazyEights("8C 8D KS", "3S 4C 4D", starter="9H"))
    assert "1 other move is about as good" in game.hint()["text"]


@pytest.mark.full_coach
def test_a_missed_call_is_called_that_and_costs_the_round():
    game = at_table(CrazyEights("3H 8S", "4H 9C", starter="9H", special="last_card"), "champion")
    game.play("3H"), game.go_on()
    review = play_out(game).review(1)
    assert review.marks[1]["text"].startswith("You forget to call")
    assert review.marks[1]["cost"] > 30
    assert "In all, your moves cost about" in review.summary()


def test_a_review_fills_in_and_tells_bad_luck_from_bad_play():
    game = at_table(CrazyEights("3H 9C KS", "8C 8D 8H", starter="9H"), "champion")
    while game.waiting is not Waiting.NOTHING:
        asked = game.waiting is Waiting.PERSON
        game.play(game.hint()["moves"][0]["move"]) if asked else game.go_on()
    review = game.review(1)
    assert "is going through the round" in review.summary()
    assert review.marks == {}
    assert review.summary().endswith("nothing in this round. This round was lost to bad luck.")


@pytest.mark.full_coach
def test_the_coach_knows_the_house_rules():
    powers = {"Q": "skip", "QS": "draw 5"}
    hint = at_table(CrazyEights("QD QH 3D", "4C 4S 8C", starter="QC", powers=powers)).hint()
    best, other = hint["moves"]
    assert best["move"] == "QH"
    assert best["verdict"] == "the chance of winning the round is about 100%"
    assert other["cost"] > 5


@pytest.mark.full_coach
def test_the_face_down_cards_of_a_fan_are_one_move():
    game, fans = new_game(maid(players=3, tease=True), "champion", seed=1), 0
    while fans < 3:
        if game.waiting is Waiting.PERSON:
            moves = game.hint()["moves"]
            level = [move for move in moves if "position" in move and "raised" not in move["label"]]
            assert len({move["cost"] for move in level[1:] and level}) <= 1
            assert max(move.get("cost", 0) for move in moves) < 10  # So early, little can matter.
            fans += len(level) > 1
        next_move(game)


class Contrary:
    """A coach that likes most what `champion` likes least."""

    history, remembers = 0, False

    def __init__(self, rules):
        self.champion = load_agent("champion", rules, 0)

    def new_game(self):
        return self

    def preferences(self, seen):
        return seen["action_mask"] * (1.001 - self.champion.preferences(seen))


@pytest.mark.full_coach
def test_a_move_has_one_cost_and_is_judged_against_the_best_whoever_coaches():
    game = at_table(CrazyEights("3H 8S KS", "4C 5C 8D", starter="9H"), "champion")
    usual = game.hint()
    game.coach = Coach("mine", Contrary(game.rules))
    hint = game.hint()
    costs = [[(move["move"], move["cost"]) for move in each["moves"]] for each in (usual, hint)]
    cost = costs[0][1][1]
    assert costs == [[("3H", 0), ("8S", cost)]] * 2
    assert (type(cost), cost > 15) == (int, True)
    assert hint["text"] == (
        "It is best to play the 3 of hearts. Coach mine would wrongly play the 8 of spades. To "
        f"play the 8 of spades would cost about {cost} points of the chance of winning the round."
    )
    game.play("8S")
    review = play_out(game).review(1)
    assert (review.marks[0]["cost"], game.winners) == (cost, [1])
    assert review.summary().endswith("Better play might have won it.")


def test_no_move_gains_on_the_starred_one_and_following_the_star_earns_no_mark():
    game = new_game(eights(players=3, free_draw=True), seed=5)
    game.coach = Coach("mine", Contrary(game.rules))
    while not game.finished:
        if game.waiting is not Waiting.PERSON:
            game.go_on()
            continue
        best, *others = game.hint()["moves"]
        assert best.get("cost", 0) == 0 <= min((each["cost"] for each in others), default=0)
        game.play(best["move"])
    assert len(game.review(1).unjudged) > 3
    assert game.review(1).marks == {}


@pytest.mark.full_coach
def test_a_round_of_a_match_is_judged_as_a_round():
    def first_round(**options):
        game = at_table(CrazyEights("3H 8S KS", "4C 5C 8D", starter="9H", **options), "champion")
        game.play("8S")
        while game.turn is not None:
            next_move(game)
        return game.review(1).marks[0]["cost"], game.review(1).summary()

    (single, _), (cost, summary) = first_round(), first_round(match=True, target=2000)
    assert cost == pytest.approx(single, abs=8)
    assert summary.endswith("chance of winning the round. Better play might have won it.")


def test_a_stand_ins_moves_are_not_judged_as_the_persons():
    game = new_game(eights(), "champion", seed=0)
    game.hand_over(0, load_agent("random", game.rules, 0), "random")
    review = play_out(game).review(1)
    assert (review.unjudged, game.winners) == ([], [1])
    assert review.summary().endswith("moves that a stand-in chose.")
    assert review.frame(1)["events"][0]["text"].startswith("Your stand-in ")


def test_a_late_round_is_reviewed_without_replaying_the_match(monkeypatch):
    game = play_out(new_game(eights(match=True, target=400, hand_size=3), seat=None))
    made, make_move, last = [], Tables.make_move, game.finished_rounds
    monkeypatch.setattr(Tables, "make_move", lambda *step: made.append(make_move(*step)))
    review = game.review(last)
    frame = review.frame(review.steps)
    assert (last > 15, frame["view"]["result"]) == (True, game.view()["result"])
    assert len(made) <= 2 * review.steps


def test_a_rewound_board_shows_an_agent_what_it_saw_at_the_time():
    record = play_out(new_game(eights(match=True, target=150), seat=None)).record()
    board, whole = (Board.of(record, open_hands=True) for _ in range(2))
    assert len(whole.fast_forward(record.moves)) > 2
    for made in range(0, len(record.moves), 17):
        then, now = (each.observation(300) for each in (board, whole.rewound(made, board.eyes)))
        assert all(np.array_equal(then[key], now[key]) for key in then)
        board.fast_forward(record.moves[made : made + 17])
