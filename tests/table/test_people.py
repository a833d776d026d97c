"""Several people at one game: what each is shown, and who shouts first."""

import pytest
from helpers.card_table import (
    NO_RUNS,
    assert_no_secret_in,
    at_table,
    eights,
    maid,
    new_dealer,
    new_game,
    next_move,
    play_out,
)
from helpers.deals import CrazyEights

from cardnight.errors import IllegalMoveError, InputError
from cardnight.table.evening.organiser import Organiser
from cardnight.table.evening.state import HOST
from cardnight.table.game.board import Board
from cardnight.table.game.table_game import Waiting
from cardnight.table.presenters.onlooker import NOBODY

MIA, BEN, MUM = 0, 1, 2
SEED = 918_273_645


def texts(events):
    return [event["text"] for event in events if event["text"]]


def watch(game, seat):
    """Plays the game out, and gives all that the seat is shown."""
    tables, version = [], -1
    while True:
        tables.append({"view": game.view(seat), "events": game.events_since(version, seat)})
        if game.finished:
            return tables
        version = game.version
        next_move(game)


@pytest.mark.parametrize("seat", [MIA, BEN, NOBODY])
@pytest.mark.parametrize(
    "rules", [eights(players=4, special=True, match=True, target=120), maid(tease=True)], ids=str
)
def test_each_is_shown_only_what_the_env_shows_that_seat(rules, seat):
    game = new_game(rules, "random", SEED, people=(MIA, BEN, MUM))
    assert_no_secret_in(watch(game, seat), game.record(), [seat])


def test_the_check_for_secrets_notices_one():
    game = new_game(eights(players=4), "random", SEED, people=(MIA, BEN))
    tables = watch(game, MIA)
    hidden = Board.of(game.record(), open_hands=True).view()["hands"][BEN][0]
    for where in ({"events": [{"cards": [hidden]}]}, {"anything": hidden}):
        with pytest.raises(AssertionError):
            assert_no_secret_in([tables[0] | where, *tables], game.record(), [MIA])


def test_nobody_else_can_tell_whether_a_drawn_card_fits():
    def seen_by_ben(drawn):
        game = at_table(CrazyEights("3C 4C", "5C 6C", starter="9H", stock=drawn), people=(MIA, BEN))
        game.play("draw", seat=MIA)
        return game.waiting, game.view(BEN)

    (fits, view), (does_not, other) = seen_by_ben("KH"), seen_by_ben("KS")
    assert (fits, does_not, view) == (Waiting.PERSON, Waiting.PASS, other)


@pytest.mark.parametrize("seat", [BEN, 2, NOBODY, None])
def test_only_the_seat_to_act_may_move_or_get_a_hint(seat):
    game = at_table(CrazyEights("3H 4C", "5H 6C", "5D 6D", starter="9H"), people=(MIA, BEN))
    for attempt in (lambda: game.play("3H", seat=seat), lambda: game.hint(seat)):
        with pytest.raises(IllegalMoveError, match="not your turn"):
            attempt()


def mia_down_to_one():
    hands = ["3H 4C", "5C 6C", "5D 6D", "5S 6S"]
    game = at_table(
        CrazyEights(*hands, starter="9H", special="last_card"), "champion", people=(MIA, BEN, MUM)
    )
    game.play("3H", seat=MIA)
    return game


def test_a_quick_catch_does_not_cut_short_the_moment_to_call():
    game = mia_down_to_one()
    game.play("catch", seat=BEN)
    assert game.view(MIA)["log"][-1] == "You play the 3 of hearts."
    assert texts(game.play("call", seat=MIA)) == ["You call: Last card!"]
    assert game.turn == BEN


def test_the_first_to_speak_has_the_catch_wherever_they_sit():
    game = mia_down_to_one()
    game.play("catch", seat=MUM), game.play("catch", seat=BEN)
    assert texts(game.go_on()) == ["Mum catches Mia not calling!", "Mia takes 5 cards."]


def test_people_have_their_moment_to_catch_before_any_agent():
    game = mia_down_to_one()
    assert (texts(game.go_on()), game.waiting) == ([], Waiting.MOMENT)
    for move, why in (("call", "has gone by"), ("catch", "nobody to catch")):
        with pytest.raises(IllegalMoveError, match=why):
            game.play(move, seat=MIA)
    assert texts(game.play("catch", seat=MUM))[0] == "You catch Mia not calling!"


def test_nobody_calls_for_another():
    with pytest.raises(IllegalMoveError, match="call on your turn"):
        mia_down_to_one().play("call", seat=BEN)


def test_a_shared_screen_shows_a_hand_only_from_the_asking_to_the_end_of_that_turn():
    game = at_table(CrazyEights("3H 4H 7S", "5H 6H 9S", starter="9H"), people=(MIA, BEN))
    opened = new_dealer().add(game)
    for seat, card in ((MIA, "3H"), (BEN, "5H"), (MIA, "4H")):
        assert (opened.shown_to(HOST), opened.behind_curtain(HOST)) == (NOBODY, seat)
        opened.begin_turn()
        assert (opened.shown_to(HOST), opened.behind_curtain(HOST)) == (seat, None)
        game.play(card, seat=seat)
    opened.move_seat(MIA, None)
    assert (opened.shown_to(HOST), opened.behind_curtain(HOST)) == (NOBODY, BEN)
    opened.begin_turn()
    assert (opened.shown_to(HOST), opened.behind_curtain(HOST)) == (BEN, None)


def test_at_a_shared_screen_a_shout_is_from_whoever_can_make_it():
    opened = new_dealer().add(game := mia_down_to_one())
    opened.begin_turn()
    assert [opened.mover(HOST, move) for move in ("call", "catch", "4C")] == [MIA, BEN, MIA]
    game.play("call", seat=MIA), opened.begin_turn()
    assert [opened.mover(HOST, move) for move in ("call", "catch", "5C")] == [BEN, MIA, BEN]


def test_a_seat_is_handed_to_an_agent_and_back():
    organiser, game = Organiser(0, NO_RUNS), new_game(eights(players=3), people=(MIA, BEN))
    organiser.hand_over(game, MIA, "expert")
    assert (game.waiting, game.view(MIA)["prompt"]) == (Waiting.AGENT, "expert is playing for you")
    with pytest.raises(IllegalMoveError, match="expert is playing for you"):
        game.play("draw", seat=MIA)
    organiser.hand_over(game, BEN, "expert")
    game.go_on()
    assert {card for hand in game.view(NOBODY)["hands"] for card in hand} == {None}
    organiser.hand_over(game, BEN, None)
    assert game.view(MIA)["log"][-1] == "Ben has the seat back."
    with pytest.raises(InputError, match="needs one"):
        new_dealer().add(game).hand_over(2, None)
    assert [seat.agent for seat in play_out(game).record().seats] == [None, None, "heuristic"]


def test_a_review_judges_the_seat_that_asks():
    game = play_out(new_game(eights(players=3), seed=2, people=(MIA, BEN)))
    mias, bens, both = (set(game.review(1, seat).unjudged) for seat in (MIA, BEN, NOBODY))
    assert mias and bens
    assert (mias & bens, mias | bens) == (set(), both)
