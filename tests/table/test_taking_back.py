"""Taking a move back, and playing on from a position in a review."""

from dataclasses import replace

import pytest
from helpers.card_table import at_table, eights, maid, new_dealer, new_game, next_move, play_out
from helpers.deals import CrazyEights

from cardnight.envs.records import HandOver, read_record
from cardnight.errors import IllegalMoveError
from cardnight.table.evening.state import HOST
from cardnight.table.game.table_game import Waiting


def position(game):
    """All that lies on the table, the order of the stock included."""
    return game.record().moves, game._board.state, game.view()["choices"]


@pytest.mark.parametrize(
    "rules",
    [
        eights(players=3, special=True, hand_size=3, match=True, target=70),
        maid(players=3, tease=True),
    ],
    ids=str,
)
def test_each_move_is_taken_back_in_turn_to_the_very_position(rules):
    opened, positions = new_dealer().add(game := new_game(rules, "random", 5, seat=1)), []
    while not game.finished:
        positions += [position(game)] * (game.waiting is Waiting.PERSON)
        next_move(game)
    assert len(positions) > 5
    assert game.finished_rounds > 1 or rules.game.name == "old-maid"
    for expected in reversed(positions):
        version = opened.game.version
        assert opened.game.view()["may_take_back"]
        opened.take_back(HOST)
        assert position(opened.game) == expected
        assert [each["text"] for each in opened.game.events_since(version)] == [
            "A move is taken back."
        ]
    assert not opened.game.view()["may_take_back"]
    assert opened.game.record().taken_back == len(positions)


def test_a_game_with_a_move_taken_back_says_so_and_is_not_counted():
    dealer = new_dealer()
    opened = dealer.add(play_out(at_table(CrazyEights("3H 4H", "5H 8C", starter="9H"))))
    assert (opened.evening.tally, "taken" in opened.game.view()["result"]["detail"]) == (
        [("You", 1)],
        False,
    )
    opened.take_back(HOST), opened.keep()
    opened = new_dealer(dealer.store.path).open(opened.id)
    play_out(opened.game), opened.keep()
    assert (opened.game.winners, opened.evening.tally) == ([0], [])
    assert "Moves were taken back" in opened.game.view()["result"]["detail"]
    assert read_record(opened.stored.record.encode()).taken_back == 1
    again = dealer.again(opened)
    play_out(again.game), again.keep()
    assert len(again.evening.tally) == 1


def test_only_a_person_who_plays_alone_takes_back_and_only_their_own_moves():
    dealer = new_dealer()
    for game in new_game(eights(), people=(0, 1)), new_game(eights(), seat=None):
        with pytest.raises(IllegalMoveError, match="plays alone"):
            dealer.add(play_out(game)).take_back(HOST)
    next_move((opened := dealer.add(new_game(eights(), seed=2))).game)
    with pytest.raises(IllegalMoveError):
        opened.take_back("a guest who watches")
    opened.hand_over(0, "expert")
    for _ in range(6):
        opened.game.go_on()
    with pytest.raises(IllegalMoveError):
        opened.take_back(HOST)
    opened.hand_over(0, None), opened.hand_over(1, "greedy"), opened.take_back(HOST)
    assert (opened.game.record().moves, opened.game.record().hand_overs) == (
        (),
        (HandOver(0, 1, "greedy"),),
    )


def test_a_position_is_tried_again_in_a_new_game():
    dealer = new_dealer()
    old = dealer.add(play_out(new_game(eights(match=True, target=60, hand_size=3), seed=1)))
    record, review = old.game.record(), old.game.review(2)
    for step in 0, 3:
        new = dealer.play_on_from(old, 2, step)
        assert new.game.record() == replace(
            record, moves=record.moves[: review.start + step], taken_back=1
        )
        assert new.game.view()["hands"][0] == review.frame(step)["view"]["hands"][0]
        play_out(new.game), new.keep(), old.refresh()
        assert sum(count for _, count in old.evening.tally) == 1
    assert dealer.open(old.id).game.record() == record
    with pytest.raises(IllegalMoveError, match="over there"):
        dealer.play_on_from(old, (last := old.game.finished_rounds), old.game.review(last).steps)


def test_a_match_among_people_is_not_tried_again_while_that_would_show_the_next_deal():
    game, dealer = new_game(eights(match=True, target=500), people=(0, 1)), new_dealer()
    while game.waiting is not Waiting.NEXT_ROUND:
        next_move(game)
    with pytest.raises(IllegalMoveError, match="others' cards"):
        dealer.play_on_from(dealer.add(game), 1, 0)
