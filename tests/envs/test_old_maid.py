"""A scripted deal for each rule of Old Maid, and its exact odds."""

from collections import Counter
from math import comb

import numpy as np
import pytest
from helpers.deals import (
    PICTURES,
    RAISE_NONE,
    OldMaid,
    is_over,
    legal_actions,
    old_maid_deck,
    stacked,
)

from cardnight.envs import old_maid_v0


def three(**options):
    return OldMaid("2C 3C QS", "2D 4D 5D", "3H 4H 5H", **options)


def dealt_to_three(*first_hand, **options):
    """The table after a deal that gives seat 0 these cards and, of other ranks, only pairs."""
    whole = old_maid_deck()
    ranks = {card[0] for card in first_hand}
    spare = sorted((card for card in whole if card[0] not in ranks | {"Q"}), key=lambda c: c[0])
    hand = [*first_hand, *spare[: 17 - len(first_hand)]]
    rest = stacked(hand, whole)[17:]
    deck = [card for cards in zip(hand, rest[:17], rest[17:], strict=True) for card in cards]
    env = old_maid_v0.env(players=3, **options)
    env.reset(seed=0, options={"deck": deck})
    return [card[0] for card in env.describe()["hands"][0]]


def test_by_default_four_players_are_dealt_all_the_cards_one_at_a_time():
    env, deck = old_maid_v0.env(), old_maid_deck()
    env.reset(options={"deck": deck})
    table = env.describe()
    for seat, hand in enumerate(table["hands"]):
        odd = {kind for kind, n in Counter(map(kind_of, deck[seat::4])).items() if n % 2}
        assert set(hand) <= set(deck[seat::4])
        assert sorted(map(kind_of, hand)) == sorted(odd)
    assert (len(table["hands"]), table["dealer"]) == (4, 3)


def kind_of(card):
    return card if card == "QS" else card[0]


def test_three_of_a_kind_leave_one_card_and_four_leave_none():
    assert dealt_to_three("9C", "9D", "9H") == ["9"]
    assert dealt_to_three("9C", "9D", "9H", "9S", "KC") == ["K"]


def test_the_red_queens_pair_but_the_queen_of_spades_never_does():
    assert dealt_to_three("QD", "QH", "KC") == ["K"]
    assert sorted(dealt_to_three("QD", "QS", "KC")) == ["K", "Q", "Q"]


def test_the_first_seat_offers_to_the_second_who_then_offers_in_turn():
    game = three()
    assert (game["offerer"], game.seat, legal_actions(game.env)) == (0, 1, [0, 1, 2])
    assert sorted(game["fan"]) == ["2C", "3C", "QS"]
    game.take("3C")
    assert (game.hand(0), game.hand(1)) == ("2C QS", "3C 2D 4D 5D")
    assert (game["offerer"], game.seat, legal_actions(game.env)) == (1, 2, [0, 1, 2, 3])


def test_a_pair_is_laid_down_at_once():
    game = three()
    before = Counter(game["pairs"])
    assert game.take("2C").hand(1) == "4D 5D"
    assert Counter(game["pairs"]) - before == {"2": 1}


def test_seats_with_no_cards_neither_offer_nor_take():
    game = OldMaid("", "P1 OM", "P1", "P2", "P2", deck="picture")
    assert (game["offerer"], game.seat) == (1, 2)
    assert (game.take("OM P1 P1")["offerer"], game.seat) == (4, 1)


def test_when_the_taker_goes_out_the_next_seat_with_cards_offers():
    game = OldMaid("2C 3C QS", "2D", "3H").take("2C")
    assert (game["hands"][1], game["offerer"], game.seat) == ([], 2, 0)


def test_a_seat_that_is_out_stays_in_the_episode_until_the_old_maid_loses():
    game = OldMaid("2C 3C QS", "2D", "3H").take("2C")
    assert (len(game.env.agents), is_over(game.env), game.rewards) == (3, False, [0, 0, 0])
    game.take("3H")
    assert (game.ended, game["loser"], game.rewards) == (True, 0, [-1, 0.5, 0.5])


def test_the_loser_may_be_the_one_who_offered():
    game = OldMaid("2C", "3D", "2H 3H QS").take("2C 3D")
    assert (game["hands"], game["offerer"], game.seat) == ([[], ["2C"], ["2H", "QS"]], 2, 1)
    assert (game.take("2H")["loser"], game.rewards) == (2, [0.5, 0.5, -1])


def test_a_deal_that_settles_the_game_is_dealt_again():
    game = OldMaid("OM", "", "", deck="picture")
    assert not is_over(game.env)
    assert sum(map(len, game["hands"])) >= 3


def test_with_any_queen_the_odd_queen_loses():
    def deal(any_queen):
        return OldMaid("QS", "QD", "QH", any_queen=any_queen).take("QS")

    assert (deal(True).ended, deal(True)["loser"]) == (True, 2)
    assert (deal(False).ended, deal(False).hand(1)) == (False, "QD QS")


def test_the_picture_deck_has_eighteen_pairs_and_the_old_maid():
    game = OldMaid("OM P10 P2", "P2 P18", "P10 P18", deck="picture")
    assert (game.hand(0), len(game["pairs"])) == ("P2 P10 OM", 15)
    assert game.take("P2 P18 P10")["loser"] == 0


def test_every_fan_is_freshly_shuffled():
    places = Counter(three(seed=seed)["fan"].index("QS") for seed in range(150))
    assert min(places[position] for position in range(3)) > 30


def test_with_tease_the_holder_first_raises_a_card_of_the_sorted_hand_or_none():
    game = three(tease=True)
    assert (game.seat, legal_actions(game.env)) == (0, [0, 1, 2, RAISE_NONE])
    game.env.step(2)
    assert (game["fan"][game["raised"]], game.seat, legal_actions(game.env)) == ("QS", 1, [0, 1, 2])
    for seat in range(3):
        assert game.view(seat).raised_at.nonzero()[0].tolist() == [game["raised"]]
    assert game.take("3C").seat == 1
    assert (game.push_up(None)["raised"], game.view(2).raised_at.any()) == (None, False)


def test_the_raised_position_says_nothing_of_the_card():
    places = Counter(three(tease=True, seed=seed).push_up("QS")["raised"] for seed in range(150))
    assert min(places[position] for position in range(3)) > 30


def test_all_see_that_the_raised_card_was_taken_but_only_the_two_see_what_it_was():
    maid, three_of_clubs = (three(tease=True).push_up(card).take(card) for card in ("QS", "3C"))
    assert maid.view(2) == three_of_clubs.view(2)
    assert maid.view(2).raised_taken.tolist()[:3] == [0, 1, 0]
    assert three(tease=True).push_up("QS").take("3C").view(2).raised_taken.sum() == 0
    assert (maid.view(0).gave.argmax(), maid.view(1).took.argmax()) == (18, 18)
    assert (three_of_clubs.view(0).gave.argmax(), three_of_clubs.view(1).took.argmax()) == (2, 2)


def test_each_seat_keeps_a_record_of_raised_cards():
    lured = three(tease=True).push_up("QS").take("QS").view(1)
    spared = three(tease=True).push_up("2C").take("2C").view(1)
    tricked = three(tease=True).push_up("2C").take("QS").view(1)
    offerer = 2  # As seat 1 counts places.
    counts = [(v.lured[offerer], v.spared[offerer], v.tricked[offerer]) for v in (lured, spared)]
    assert counts == [(1, 0, 0), (0, 1, 0)]
    assert (tricked.tricked[offerer], tricked.tempted[0], tricked.grabbed[0]) == (1, 1, 0)
    assert (spared.offers[offerer], spared.raised_paired[offerer], spared.grabbed[0]) == (1, 1, 1)


def test_the_odds_follow_the_old_maid():
    game = three()
    assert game.view(2).maid_odds[:3].tolist() == [0, 0.5, 0.5]
    game.take("QS")
    assert game.view(0).maid_odds[:3].tolist() == pytest.approx([0, 1, 0], abs=1e-6)
    assert game.view(2).maid_odds[:3].tolist() == pytest.approx([0, 1 / 3, 2 / 3])


@pytest.mark.parametrize("always_first", [False, True])
def test_the_exact_odds_at_three_players_whatever_the_policy(always_first):
    tables, each = 1000, 150
    batch = old_maid_v0.batch(tables, players=3, seed=int(always_first))
    games, losses, draws = np.zeros(tables, int), np.zeros(3), 0
    # The same number of games from every table, since a fixed time would favour short ones.
    while (counted := games < each).any():
        batch.step(np.zeros(tables, int) if always_first else batch.random_actions())
        draws += counted.sum()
        losses += (batch.rewards[counted] == -1).sum(axis=0)
        games += batch.terminated
    total = tables * each
    four_errors = 4 * (0.25 / total) ** 0.5
    assert losses / total == pytest.approx([0.204339, 0.394906, 0.400755], abs=four_errors)
    assert draws / total == pytest.approx(19.145732, abs=0.07)


def odds_for_two():
    """Seat 0's chance to lose, and the mean number of draws, with the picture deck.

    Each unpaired picture is in both hands, so a take pairs unless it is the Old Maid. With n such
    pictures, `loses[n]` is the chance that whoever offers loses, with the Old Maid and without.
    """
    loses, draws = [(1.0, 0.0)], [(0.0, 0.0)]
    for n in range(1, 19):
        (held, free), (held_draws, free_draws) = loses[-1], draws[-1]
        passed_on = 1 / (n + 1)  # The taker then offers, with the Old Maid and the same pictures.
        with_maid = (passed_on + (1 - passed_on) * (1 - free)) / (1 + passed_on)
        loses.append((with_maid, 1 - held))
        draws.append((1 / (1 - passed_on) + free_draws, 1 + held_draws))
    lost = drawn = total = 0
    for n in range(1, 19):  # Seat 0 gets 19 cards. A deal with no unpaired picture is made again.
        has_maid = n % 2 == 0
        ways = comb(18, n) * 2**n * comb(18 - n, (19 - n - has_maid) // 2)
        lost, drawn = lost + ways * loses[n][n % 2], drawn + ways * draws[n][n % 2]
        total += ways
    return lost / total, drawn / total


def test_the_exact_odds_at_two_players():
    tables, each = 1000, 200
    batch = old_maid_v0.batch(tables, players=2, deck="picture", seed=0)
    games, losses, draws = np.zeros(tables, int), 0, 0
    while (counted := games < each).any():
        batch.step(batch.random_actions())
        draws += counted.sum()
        losses += (batch.rewards[counted, 0] == -1).sum()
        games += batch.terminated
    total, (loses, lasts) = tables * each, odds_for_two()
    assert losses / total == pytest.approx(loses, abs=4 * (0.25 / total) ** 0.5)
    assert draws / total == pytest.approx(lasts, abs=0.03)


def test_two_players_can_hold_more_pictures_than_a_fan_shows():
    pictures = " ".join(PICTURES)
    game = OldMaid(f"{pictures} OM", pictures, deck="picture", tease=True)
    assert legal_actions(game.env) == list(range(15))
    assert game.env.observe("player_0") in game.env.observation_space("player_0")
    assert game.view(0).hand_sizes[:2].tolist() == [19, 18]
    game.env.step(game.view(0).old_maid_at.argmax())
    assert (game["fan"][game["raised"]], len({*game["fan"]})) == ("OM", 14)
    fans = (OldMaid(f"{pictures} OM", pictures, deck="picture", seed=n)["fan"] for n in range(190))
    offered = Counter(card for fan in fans for card in fan)
    assert len(offered) == 19
    assert 115 < min(offered.values()) <= max(offered.values()) < 165
