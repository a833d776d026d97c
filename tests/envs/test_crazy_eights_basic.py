"""A scripted deal for each basic rule and house rule of Crazy Eights."""

from collections import Counter
from random import Random

import pytest
from helpers.deals import CARDS, CrazyEights, crazy_eights_deck
from helpers.random_play import random_moves, started

from cardnight.envs import crazy_eights_v0

ANY_SUIT = "clubs diamonds hearts spades"


def test_by_default_two_players_get_seven_cards_one_at_a_time():
    env = crazy_eights_v0.env()
    env.reset(options={"deck": CARDS})
    table = env.describe()
    assert table["hands"] == [CARDS[0:14:2], CARDS[1:14:2]]
    assert (table["discards"], table["stock"], table["suit"]) == (["2D"], CARDS[15:], "D")
    assert (table["dealer"], env.agent_selection) == (1, "player_0")


@pytest.mark.parametrize(
    ("players", "special", "cards", "jokers"),
    [(5, False, 52, 0), (6, False, 104, 0), (5, "jokers", 54, 2), (8, True, 108, 4)],
)
def test_six_players_need_two_decks_with_two_jokers_each(players, special, cards, jokers):
    table = started(crazy_eights_v0, {"players": players, "special": special}, 0).describe()
    every = Counter(sum(table["hands"], table["stock"] + table["discards"]))
    assert (every.total(), every["JK"]) == (cards, jokers)


def test_hands_are_shown_by_suit_then_rank_with_jokers_last():
    game = CrazyEights("JK AS KC TD 2C", "3C 4C 5C 6C 7C", starter="9H", special="jokers")
    assert game.hand(0) == "2C KC TD AS JK"


def test_a_card_fits_by_suit_or_rank_or_as_an_eight_and_must_be_played():
    game = CrazyEights("KH 5C 8S 9D", "2C 3C 4C 6C", starter="5H")
    assert game.turn == (0, "5C KH 8S")


def test_an_eight_must_be_played_if_nothing_else_fits():
    assert CrazyEights("8S 9D", "2C 3C", starter="5H").turn == (0, "8S")


def test_play_goes_left_and_follows_the_last_card():
    game = CrazyEights("5C 4D", "9C KH", "9S 3D", starter="5H")
    assert game.do("5C").turn == (1, "9C")
    assert game.do("9C").turn == (2, "9S")
    assert game.do("9S").turn == (0, "draw")


def test_a_drawn_card_that_fits_may_be_played_or_kept():
    def drawn():
        return CrazyEights("3C 4C", "9H 9S", starter="5H", stock="KH").do("draw")

    assert drawn().turn == (0, "KH pass")
    assert drawn().do("KH")["discards"] == ["5H", "KH"]
    kept = drawn().do("pass")
    assert (kept.hand(0), kept.turn) == ("3C 4C KH", (1, "9H"))


def test_the_pass_is_a_step_of_its_own_so_a_kept_card_does_not_show():
    fits, misfit = (
        CrazyEights("3C 4C", "9H 9S", starter="5H", stock=card).do("draw") for card in ("KH", "KD")
    )
    assert misfit.turn == (0, "pass")
    assert fits.view(1) == misfit.view(1)
    assert fits.do("pass").view(1) == misfit.do("pass").view(1)


def test_an_eight_names_any_suit_which_the_next_card_must_have():
    game = CrazyEights("8S 3C 4C", "5H 8D 9S", starter="5C")
    assert game.do("8S").turn == (0, ANY_SUIT)
    assert game.do("hearts").turn == (1, "8D 5H")
    assert game["suit"] == "H"


def test_the_last_card_names_no_suit():
    game = CrazyEights("5C 8S", "9C 3D", starter="5H").do("5C 9C 8S")
    assert game.ended
    assert game["winner"] == 0


@pytest.mark.parametrize("rank", "8A2J7")
def test_the_starter_has_no_power(rank):
    game = CrazyEights("4H 5S", "9H 3D", "KH 3C", starter=f"{rank}H", special=True)
    assert game.turn == (0, "4H")
    assert (game["direction"], game["penalty"], game["suit"]) == (1, 0, "H")


def test_special_cards_are_plain_while_their_rules_are_off():
    game = CrazyEights("AH 7H 3C", "JH 4C 5C", "2H 6C 9C", starter="5H")
    seats = [game.do(card).seat for card in ("AH", "JH", "2H", "7H")]
    assert (seats, game["penalty"]) == ([1, 2, 0, 1], 0)


def test_free_draw_allows_a_draw_after_which_only_that_card_may_be_played():
    def deal(stock):
        return CrazyEights("3H 4C", "9H 9S", starter="5H", stock=stock, free_draw=True)

    assert deal("KH").turn == (0, "3H draw")
    assert deal("KH").do("draw").turn == (0, "KH pass")
    assert deal("KD").do("draw").turn == (0, "pass")


def test_until_playable_draws_on_until_a_card_fits():
    game = CrazyEights("3C 4C", "9H 9S", starter="5H", stock="KD QD KH", draw="until_playable")
    assert game.do("draw").turn == (0, "draw")
    assert game.do("draw").turn == (0, "draw")
    assert game.do("draw").turn == (0, "KH pass")
    assert game.do("pass").seat == 1


def test_until_playable_passes_when_there_is_nothing_left_to_draw():
    fitting = [card for card in CARDS if card != "5H" and {"5", "8", "H"} & set(card)]
    others = [card for card in CARDS if card != "5H" and card not in fitting]
    hands = [others[:9], fitting[:9], fitting[9:], others[9:18], others[18:27]]
    game = CrazyEights(*map(" ".join, hands), starter="5H", draw="until_playable")
    assert game.do("draw " * 6).turn == (0, "pass")
    assert game["stock"] == []


def test_discards_are_shuffled_in_only_when_a_card_must_be_drawn():
    def emptied(seed):
        game = CrazyEights("2H 4H 7H 3C", "3H 6H 9H 4C", starter="5H", free_draw=True, seed=seed)
        return game.do("2H 3H 4H 6H 7H 9H").draw_stock_down_to(0)

    game = emptied(0)
    assert len(game["discards"]) == 7
    game.do("draw")
    assert game["discards"] == ["9H"]
    assert sorted([*game["stock"], game["drawn"]]) == ["2H", "3H", "4H", "5H", "6H", "7H"]
    assert len({emptied(seed).do("draw")["drawn"] for seed in range(30)}) == 6


def test_with_nothing_to_draw_a_player_plays_or_else_passes():
    fitting = [card for card in CARDS if card != "5H" and {"5", "8", "H"} & set(card)]
    others = [card for card in CARDS if card != "5H" and card not in fitting]
    hands = [fitting[:9], others[:9], fitting[9:], others[9:18], others[18:27]]
    game = CrazyEights(*map(" ".join, hands), starter="5H", free_draw=True).draw_stock_down_to(0)
    assert game.turn == (1, "pass")
    assert game.do("pass").turn == (2, " ".join(fitting[9:]))


def test_the_points_of_each_card():
    points = {"8S": 50, "KS": 10, "QS": 10, "JS": 10, "TS": 10, "AS": 1, "JK": 50}
    points |= {f"{pips}S": pips for pips in (2, 3, 4, 5, 6, 7, 9)}
    for card, value in points.items():
        game = CrazyEights("3H 4H", f"6H {card}", starter="5H", special="jokers").do("3H 6H 4H")
        assert game["scores"] == [value, 0], card


def test_the_winner_scores_all_other_hands_and_the_losers_share_the_cost():
    game = CrazyEights("3H 4H", "6H KS", "9H 8C", starter="5H").do("3H 6H 9H")
    assert (game.rewards, game.ended) == ([0, 0, 0], False)
    game.do("4H")
    assert (game["scores"], game.rewards, game.ended) == ([60, 0, 0], [1, -0.5, -0.5], True)


def test_points_as_the_reward():
    game = CrazyEights("3H 4H", "6H KS", "9H 8C", starter="5H", reward="points")
    assert game.do("3H 6H 9H 4H").rewards == pytest.approx([1.2, -0.2, -1])


def test_a_match_deals_the_next_round_afresh_within_the_winning_step():
    special = ["reverse", "draw_two"]
    game = CrazyEights("AH 2C", "2H KS", "9H 8C", starter="5H", match=True, special=special)
    game.do("AH 9H 2H")
    assert (game["direction"], game["penalty"]) == (-1, 2)
    table = game.do("2C").env.describe()
    assert (table["scores"], game.rewards, game.ended) == ([60, 0, 0], [0, 0, 0], False)
    assert (table["round"], table["dealer"], game.seat) == (2, 0, 1)
    assert (table["direction"], table["penalty"], table["phase"]) == (1, 0, "turn")
    assert ([len(hand) for hand in table["hands"]], len(table["discards"])) == ([2, 2, 2], 1)
    assert table["suit"] == table["discards"][0][1]


@pytest.mark.parametrize(("target", "ended"), [(9, True), (10, True), (11, False)])
def test_a_match_ends_when_the_target_is_reached(target, ended):
    game = CrazyEights("3H 4H", "6H KS", starter="5H", match=True, target=target).do("3H 6H 4H")
    assert (game.ended, game.rewards) == (ended, [1, -1] if ended else [0, 0])


def test_points_are_paid_after_each_round_of_a_match():
    game = CrazyEights("3H 4H", "6H KS", starter="5H", match=True, reward="points")
    assert game.do("3H 6H 4H").rewards == pytest.approx([0.2, -0.2])
    assert not game.ended
    assert game.do(game.turn[1].split()[0]).rewards == [0, 0]


@pytest.mark.parametrize(("players", "target"), [(2, 100), (3, 150), (7, 350), (8, 400)])
def test_the_target_is_fifty_for_each_player(players, target):
    env = started(crazy_eights_v0, {"players": players, "match": True, "hand_size": 2}, 0)
    view = crazy_eights_v0.VIEW.read(env.observe("player_0")["observation"])
    assert view.target * 100 == target
    for _ in random_moves(env, Random(0)):
        assert (max(env.describe()["scores"]) >= target) == env.terminations["player_0"]


def test_a_round_that_reaches_max_steps_is_nobodys_win():
    game = CrazyEights("3C 4C", "9D 9S", starter="5H", stock="KD QD", max_steps=4, reward="points")
    assert not any(game.do("draw pass draw").env.truncations.values())
    game.do("pass")
    assert all(game.env.truncations.values())
    assert (game.ended, game.rewards, game["winner"], game.turn[1]) == (False, [0, 0], None, "")


def test_a_win_on_the_last_step_allowed_counts():
    game = CrazyEights("3H 4H", "6H KS", starter="5H", max_steps=3).do("3H 6H 4H")
    assert (game.ended, game.rewards) == (True, [1, -1])
    assert not any(game.env.truncations.values())


def test_max_steps_counts_each_round_by_itself():
    game = CrazyEights("3H 4H", "6H KS", starter="5H", max_steps=3, match=True).do("3H 6H 4H")
    assert len(list(random_moves(game.env, Random(0)))) >= 3


def test_a_stacked_deck_serves_for_one_deal_only():
    env = crazy_eights_v0.env()
    env.reset(seed=0, options={"deck": crazy_eights_deck()})
    env.reset()
    assert env.describe()["stock"] != CARDS[15:]
