"""A scripted deal for each special rule of Crazy Eights, and for the order in which they act."""

import pytest
from helpers.deals import CrazyEights
from helpers.random_play import structs_of

from cardnight.envs.crazy_eights import piles

ANY_SUIT = "clubs diamonds hearts spades"


def test_special_cards_must_fit_like_any_other():
    game = CrazyEights("AC JC 7C 2C", "3D 4D 6D 9D", starter="5H", special=True)
    assert game.turn == (0, "draw")


def test_an_ace_turns_the_direction_and_another_turns_it_back():
    game = CrazyEights("AH 3C", "AS 4C", "4H 6C", "6H AD", starter="5H", special="reverse")
    assert (game.do("AH").seat, game["direction"]) == (3, -1)
    assert (game.do("AD").seat, game["direction"]) == (0, 1)


def test_after_an_ace_the_other_of_two_players_is_still_next():
    assert CrazyEights("AH 3C", "4H 4C", starter="5H", special="reverse").do("AH").seat == 1


def test_a_jack_skips_the_next_player_in_the_direction_of_play():
    hands = "JH 3C", "4C 5C", "7C 9C", "AH 4D"
    special = ["reverse", "skip"]
    assert CrazyEights(*hands, starter="5H", special=special).do("JH").seat == 2
    hands = "AH 3C", "4C 5C", "7C 9C", "JH 4D"
    assert CrazyEights(*hands, starter="5H", special=special).do("AH JH").seat == 1


def test_after_a_jack_one_of_two_players_takes_a_whole_turn_again():
    game = CrazyEights("JH 3C", "4H 4C", starter="5H", special="skip")
    assert game.do("JH").turn == (0, "draw")


def test_a_seven_allows_one_more_fitting_card_or_a_pass_but_no_draw():
    def played():
        hands = "7H 3H 4H 9C", "KH KC KD KS"
        return CrazyEights(*hands, starter="5H", special="play_again", free_draw=True).do("7H")

    assert played().turn == (0, "3H 4H pass")
    assert played().do("3H").seat == 1
    assert played().do("pass").seat == 1


def test_the_sevens_step_happens_even_if_nothing_fits():
    game = CrazyEights("7H 9C", "KH KC", starter="5H", special="play_again")
    assert game.do("7H").turn == (0, "pass")


def test_the_extra_card_has_its_power_so_sevens_chain():
    game = CrazyEights("7H 7C 2C 9D 9S", "KH KC KD KS QS", starter="5H", special=True)
    assert game.do("7H 7C").turn == (0, "2C pass")
    assert (game.do("2C").turn, game["penalty"]) == ((1, "draw"), 2)


def test_a_drawn_special_card_has_its_power():
    game = CrazyEights("3C 7C", "KH KC", starter="5H", stock="7H", special="play_again")
    assert game.do("draw 7H").turn == (0, "7C pass")


def test_only_a_two_answers_a_two_and_the_penalty_may_always_be_taken():
    game = CrazyEights("2H 3C 4C 5C 6C", "2S 9H 8D JK KC", starter="5H", special=True)
    assert game.do("2H").turn == (1, "2S draw")


def test_twos_add_up_and_one_draw_takes_them_all_and_ends_the_turn():
    hands = "2H 3S", "2S 9H", "4C 5C"
    game = CrazyEights(*hands, starter="5H", stock="AS 4S 5S 6S", special="draw_two")
    assert (game.do("2H 2S").turn, game["penalty"]) == ((2, "draw"), 4)
    assert game.do("draw").hand(2) == "4C 5C AS 4S 5S 6S"
    assert (game.turn, game["penalty"]) == ((0, "3S"), 0)


def test_a_two_whose_penalty_was_taken_is_an_ordinary_top_card():
    game = CrazyEights("2H 2D 3H", "4C 5C 6C", starter="5H", special="draw_two").do("2H draw")
    assert game.turn == (0, "2D 3H")
    assert game.do("2D")["penalty"] == 2


def test_after_a_joker_the_next_player_takes_five_names_the_suit_and_plays():
    hands = "JK 3H 4C", "JK 2H 9S", "KC KD KH"
    special = ["jokers", "draw_two"]
    game = CrazyEights(*hands, starter="5H", stock="3D 4D 5D 6D 8C", special=special)
    assert game.turn == (0, "3H JK")
    assert game.do("JK").turn == (1, "draw")
    assert game.do("draw").turn == (1, ANY_SUIT)
    assert game.hand(1) == "8C 3D 4D 5D 6D 2H 9S JK"
    assert game.do("spades").turn == (1, "8C 9S JK")


def test_a_joker_whose_penalty_was_taken_is_an_ordinary_top_card():
    hands = "JK 3H", "4C 5C", "AC KS"
    game = CrazyEights(*hands, starter="5H", stock="3D 4D 5D 6D 7D 9D", special="jokers")
    assert game.do("JK draw spades").turn == (1, "draw")
    assert (game.do("draw pass").turn, len(game["hands"][1])) == ((2, "KS"), 8)


def test_a_joker_fits_a_named_suit():
    game = CrazyEights("8H 3C", "JK 4H", starter="5H", special="jokers")
    assert game.do("8H spades").turn == (1, "JK")


def test_a_joker_starter_goes_to_the_bottom_of_the_stock():
    game = CrazyEights("3H 4C", "5C 6C", starter="JK JK 9H", stock="KD", special="jokers")
    assert (game["discards"], game["stock"][0], game["stock"][-2:]) == (["9H"], "KD", ["JK", "JK"])
    assert game.turn == (0, "3H")


def test_a_penalty_is_cut_to_the_cards_there_are():
    game = CrazyEights("JK 3C", "JK 4C", starter="5H", special="jokers", free_draw=True)
    game.draw_stock_down_to(1)
    taker = 1 - game.seat
    held = len(game["hands"][taker])
    assert game.do("JK draw").turn == (taker, ANY_SUIT)
    assert len(game["hands"][taker]) == held + 2  # The last of the stock, and the starter.
    assert (game["stock"], game["discards"]) == ([], ["JK"])


def test_a_penalty_of_no_cards_is_still_taken_with_a_draw():
    special = ["draw_two", "last_card"]
    game = CrazyEights("2H 3C", "4C 6C", starter="5H", special=special)
    table = structs_of(game.env)[0]
    while table.stock_size:  # No short script leaves one card in a hand and none in the stock.
        piles.add_to_hand(table, 1, piles.turn_up(table))
    game.do("2H pass catch")
    assert (game.hand(0), game["stock"], game["discards"]) == ("3C 5H", [], ["2H"])
    assert game.turn == (1, "2C 2D 2S draw")
    assert (len(game.do("draw")["hands"][1]), game.turn) == (49, (0, "5H"))


def forgetful(**options):
    hands = "3H 4C", "6H 7C", "9H 9C", "KH KC"
    return CrazyEights(*hands, starter="5H", stock="2D 3D 4D 5D 6D", special="last_card", **options)


def test_a_call_lets_play_go_on():
    game = forgetful().do("3H")
    assert game.turn == (0, "pass call")
    assert game.do("call").turn == (1, "6H")


def test_each_other_player_gets_one_chance_to_catch():
    game = forgetful().do("3H pass")
    for seat in (1, 2, 3):
        assert game.turn == (seat, "pass catch")
        game.do("pass")
    assert (game.turn, game.hand(0)) == ((1, "6H"), "4C")


def test_the_first_catch_costs_five_cards_at_once():
    game = forgetful().do("3H pass pass catch")
    assert (game.hand(0), game.turn) == ("4C 2D 3D 4D 5D 6D", (1, "6H"))


def test_only_a_play_that_leaves_one_card_needs_a_call():
    hands = "3H 4C 9D", "6H 7C 9S"
    assert CrazyEights(*hands, starter="5H", special="last_card").do("3H").turn == (1, "6H")


def test_drawing_and_playing_back_to_one_card_needs_another_call():
    game = CrazyEights("3H 4C", "6H 7C", starter="5H", stock="KH", special="last_card")
    assert game.do("3H call 6H call draw KH").turn == (0, "pass call")


def test_an_ace_turns_the_direction_before_the_catching():
    game = CrazyEights("AH 4C", "6H 7C", "9H 9C", starter="5H", special=True).do("AH pass")
    assert [game.seat, game.do("pass").seat, game.do("pass").turn] == [2, 1, (2, "9H")]


def test_an_eights_suit_is_named_before_the_call():
    game = CrazyEights("8H 4C", "6S 7C", starter="5H", special=True)
    assert game.do("8H").turn == (0, ANY_SUIT)
    assert game.do("spades").turn == (0, "pass call")
    assert game.do("pass catch").turn == (1, "6S")


@pytest.mark.parametrize(
    ("card", "turn"),
    [("JH", (2, "9H")), ("7H", (0, "3H pass")), ("2H", (1, "draw")), ("JK", (1, "draw"))],
)
def test_the_rest_of_a_cards_power_comes_after_the_catching(card, turn):
    hands = f"{card} 4C", "6H 7C", "9H 9C"
    game = CrazyEights(*hands, starter="5H", stock="3H 3D 4D 5D 6D", special=True)
    assert game.do(card).turn == (0, "pass call")
    assert game.do("pass").turn == (1, "pass catch")
    assert game.do("catch").turn == turn


@pytest.mark.parametrize("card", ["AH", "JH", "7H", "2H", "JK"])
def test_a_last_card_has_no_power(card):
    special = ["reverse", "skip", "play_again", "draw_two", "jokers"]
    game = CrazyEights(f"3H {card}", "6H 9C", starter="5H", special=special).do(f"3H 6H {card}")
    assert (game.ended, game["scores"], game["direction"]) == (True, [9, 0], 1)


@pytest.mark.parametrize(
    ("card", "rule"),
    [("AH", "reverse"), ("JH", "skip"), ("7H", "play_again"), ("2H", "draw_two"), ("JK", "jokers")],
)
def test_an_only_card_with_a_power_cannot_be_played(card, rule):
    special = ["no_special_finish", rule]
    game = CrazyEights(f"3H {card}", "6H 9C", starter="5H", stock="KD", special=special)
    assert game.turn[1].split() == sorted(["3H", card], key=game["hands"][0].index)
    assert game.do("3H 6H").turn == (0, "draw")
    assert game.do("draw").turn == (0, "pass")


@pytest.mark.parametrize("card", ["AH", "JH", "7H", "2H", "8C"])
def test_a_card_whose_rule_is_off_may_finish_and_so_may_an_eight(card):
    game = CrazyEights(f"3H {card}", "6H 9C", starter="5H", special="no_special_finish")
    assert game.do(f"3H 6H {card}").ended


def test_an_eight_finishes_under_all_the_special_rules():
    game = CrazyEights("3H 8C", "6H 9C", starter="5H", special=True)
    assert game.do("3H call 6H call 8C").ended


def test_an_only_two_cannot_answer_a_two():
    special = ["no_special_finish", "draw_two"]
    game = CrazyEights("3H 2C", "2H 9C", starter="5H", special=special)
    assert game.do("3H 2H").turn == (0, "draw")


def test_an_only_card_with_a_power_cannot_follow_a_seven():
    special = ["no_special_finish", "play_again"]
    assert CrazyEights("7H 7C", "2H 9C", starter="5H", special=special).do("7H").turn == (0, "pass")
