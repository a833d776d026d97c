"""Sampled worlds, against what the seat sees and against enumeration."""

import random
from collections import Counter
from itertools import combinations, permutations, product

import numpy as np
import pytest
from helpers.deals import CARDS, CrazyEights, OldMaid
from helpers.random_play import any_setting, examples, random_moves, seeds, started
from hypothesis import given
from scipy.stats import chisquare

from cardnight.agents import sample_worlds
from cardnight.envs import crazy_eights_v0, old_maid_v0
from cardnight.errors import InputError


def hands_in(env, count, **how):
    worlds = sample_worlds(env, env.last()[0], count, seed=0, **how)
    return [worlds.describe(table)["hands"] for table in range(count)]


def assert_drawn_from(sampled, weights):
    found = Counter(sampled)
    assert found.keys() == weights.keys()
    expected = np.array([*weights.values()]) / sum(weights.values()) * len(sampled)
    assert chisquare([found[each] for each in weights], expected).pvalue > 0.001


@examples(30)
@given(any_setting, seeds)
def test_every_world_looks_like_the_observation_and_plays_on(setting, seed):
    game, options = setting
    env, fresh = started(game, options, seed), game.env(**options)
    for number, _ in enumerate(random_moves(env, random.Random(seed), 200)):
        seen = env.observe(env.agent_selection)
        if number % 3 or not seen["action_mask"].any():
            continue
        worlds = sample_worlds(fresh, seen, 3, seed, beliefs=number % 2 == 0)
        assert (worlds.observations == seen["observation"]).all()
        assert (worlds.masks == seen["action_mask"]).all()
        real, world = env.describe(), worlds.describe(2)
        assert sorted(map(len, world["hands"])) == sorted(map(len, real["hands"]))
        if game is crazy_eights_v0:
            cards = [sorted(sum(each["hands"], each["stock"])) for each in (real, world)]
            assert cards[0] == cards[1]
        for _ in range(5):
            worlds.step(worlds.random_actions())


def test_the_real_cards_change_no_world():
    one, other = (CrazyEights("3C 4D", theirs, starter="5C").env for theirs in ("9S TS", "8H 2C"))
    assert hands_in(one, 20) == hands_in(other, 20)


def test_a_draw_leaves_the_hands_that_enumeration_gives():
    """They could not follow the 3 of clubs, so at most the card that they drew would fit."""
    env = CrazyEights("3C 4D", "9S TS", starter="5C", stock="KH").do("3C draw pass").env
    unseen = [card for card in CARDS if card not in ("3C", "4D", "5C")]

    def sort_of(hand):
        fitting = sum(card[1] == "C" or card[0] in "38" for card in hand)
        return fitting, sum(card[1] == "H" for card in hand), any(card[0] == "8" for card in hand)

    deals = [deal for deal in permutations(unseen, 3) if sort_of(deal[:2])[0] == 0]
    sampled = [sort_of(hands[1]) for hands in hands_in(env, 6000)]
    assert_drawn_from(sampled, Counter(map(sort_of, deals)))


def test_the_stock_is_in_any_order():
    env = CrazyEights("3C 4D", "9S TS", starter="5C").env
    worlds = sample_worlds(env, env.last()[0], 3000, seed=0)
    tops = [worlds.describe(table)["stock"][0] for table in range(3000)]
    assert_drawn_from(tops, {card: 1 for card in CARDS if card not in ("3C", "4D", "5C")})


def test_beliefs_favour_the_suit_that_was_named():
    env = CrazyEights("3C 4D 4H", "8S TS 2H", starter="5C").do("3C 8S hearts").env
    plain, believed = (
        np.mean([card[1] == "H" for hands in hands_in(env, 3000, beliefs=on) for card in hands[1]])
        for on in (False, True)
    )
    assert plain == pytest.approx(12 / 47, abs=0.02)
    assert believed > plain + 0.08


def layouts(hand_sizes, pairs, singles):
    """Every way to give out these cards, where a pair is split between two hands."""
    seats = range(len(hand_sizes))
    ways = [[*combinations(seats, 2)] for _ in pairs]
    for holders in product(*ways, *([(seat,) for seat in seats] for _ in singles)):
        placed = list(zip([*pairs, *singles], holders, strict=True))
        hands = tuple(frozenset(card for card, at in placed if seat in at) for seat in seats)
        if [*map(len, hands)] == hand_sizes:
            yield hands


def others(env, count):
    return [tuple(map(frozenset, hands[1:])) for hands in hands_in(env, count)]


def test_old_maid_worlds_are_those_of_enumeration():
    game = OldMaid("P1 P2", "OM P3 P4", "P1 P3 P5", "P2 P4 P5", deck="picture", tease=True)
    ways = layouts([3, 3, 3], ["P3", "P4", "P5"], ["P1", "P2", "OM"])
    assert_drawn_from(others(game.env, 4000), dict.fromkeys(ways, 1))


def test_whoever_just_gave_a_card_holds_no_other_like_it():
    game = OldMaid("OM P1", "P3 P4 P6", "P1 P3 P5", "P4 P5 P6", deck="picture", tease=True)
    game.push_up(None).take("P1")  # Seat 1 now has P1, whose twin cannot be with seat 0.
    sampled = others(game.env, 3000)
    ways = layouts([3, 3, 1], ["P5"], ["P1", "P3", "P4", "P6", "OM"])
    assert set(sampled) == {way for way in ways if "P1" not in way[2]}


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"count": 0}, "count must be"),
        ({"count": 10**9}, "count must be"),
        ({"env": crazy_eights_v0.env(players=3)}, "observation is of .* not of"),
        ({"env": old_maid_v0.env()}, "Old Maid has an observation of"),
        ({"observation": np.zeros(3)}, "a dict with"),
    ],
)
def test_bad_input_is_refused(change, message):
    env = started(crazy_eights_v0, {}, 0)
    with pytest.raises(InputError, match=message):
        sample_worlds(**{"env": env, "observation": env.last()[0], "count": 4} | change)


def test_a_seat_that_is_not_to_act_is_refused():
    env = started(crazy_eights_v0, {}, 0)
    with pytest.raises(InputError, match="not your move"):
        sample_worlds(env, env.observe("player_1"), 4)
