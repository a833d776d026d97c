"""Shuffling what a seat cannot see changes nothing that it gets."""

from random import Random

import numpy as np
from helpers.deals import crazy_eights_deck, is_over, legal_actions, old_maid_deck
from helpers.random_play import (
    all_that_it_gets,
    crazy_eights_options,
    examples,
    old_maid_options,
    random_moves,
    seeds,
    started,
    structs_of,
)
from hypothesis import given

from cardnight.envs import crazy_eights_v0, old_maid_v0
from cardnight.envs.compiled import bitset
from cardnight.envs.crazy_eights import piles


def redeal_crazy_eights(table, observer, random):
    """Deal the other hands and the stock again, in the same sizes."""
    others = [seat for seat in range(table.players) if seat != observer]
    sizes, cards = table.hand_sizes.tolist(), table.stock[: table.stock_size].tolist()
    for seat in others:
        cards += np.arange(53).repeat(table.hands[seat]).tolist()
        table.hands[seat] = table.holds[seat] = table.hand_sizes[seat] = 0
    random.shuffle(cards)
    for seat in others:
        for _ in range(sizes[seat]):
            piles.add_to_hand(table, seat, card := cards.pop())
            if seat == table.seat:
                table.drawn = card
    table.stock[: len(cards)] = cards
    if table.legal and table.seat != observer:
        table.legal = 1 << random.randrange(61)


def redeal_old_maid(table, observer, random):
    others = [seat for seat in range(table.players) if seat != observer]
    hands = [bitset.members_of(table.hands[seat]) for seat in others]
    cards = [card for hand in hands for card in hand]
    for _ in range(20):  # No hand may get a picture twice.
        random.shuffle(cards)
        rest = iter(cards)
        new = [{next(rest) for _ in hand} for hand in hands]
        if sum(map(len, new)) == len(cards):
            table.hands[others] = [bitset.set_of(hand) for hand in new]
            break
    table.fan[:] = random.sample(table.fan.tolist(), len(table.fan))
    for private in ("gave", "took", "lured", "spared", "tricked", "maid_odds"):
        table[private][others] = 0


def check_redeals(game, options, seed, redeal):
    env, random = started(game, options, seed), Random(seed)
    structs = structs_of(env)
    for _ in random_moves(env, random, limit=60):
        observer, real = random.randrange(options["players"]), structs.copy()
        before = all_that_it_gets(env, observer)
        redeal(structs[0], observer, random)
        structs["rng"], structs["deal_rng"] = random.getrandbits(64), random.getrandbits(64)
        assert all_that_it_gets(env, observer) == before
        structs[:] = real


@examples(25)
@given(crazy_eights_options(), seeds)
def test_crazy_eights_with_the_unseen_cards_dealt_again(options, seed):
    check_redeals(crazy_eights_v0, options, seed, redeal_crazy_eights)


@examples(25)
@given(old_maid_options(), seeds)
def test_old_maid_with_the_unseen_cards_dealt_again(options, seed):
    check_redeals(old_maid_v0, options, seed, redeal_old_maid)


# The tests above leave the table's memory as it is. Those below would catch a secret in it, by
# playing two games that differ only in what the seat never saw.


def swapped(deck, one, other):
    return [{one: other, other: one}.get(card, card) for card in deck]


@examples(80)
@given(crazy_eights_options(), seeds)
def test_crazy_eights_games_that_look_alike_give_a_seat_the_same(options, seed):
    env, random = crazy_eights_v0.env(**options), Random(seed)
    deck, observer = crazy_eights_deck(**options), random.randrange(options["players"])
    random.shuffle(deck)
    env.reset(seed=seed, options={"deck": deck})
    unseen, history = set(deck) - {"JK"}, []  # Everyone sees a joker that is turned up.
    for _ in range(random.randint(5, 120)):
        table = env.describe()
        still_unseen = unseen - {*table["hands"][observer], *table["discards"]}
        if is_over(env) or table["round"] > 1 or len(still_unseen) < 2:
            break  # A round's end shows the hands.
        unseen, action = still_unseen, random.choice(legal_actions(env))
        history.append((all_that_it_gets(env, observer), action))
        env.step(action)
    for _ in range(4):
        env.reset(seed=seed, options={"deck": swapped(deck, *random.sample(sorted(unseen), 2))})
        for seen, action in history:
            assert all_that_it_gets(env, observer) == seen
            if action not in legal_actions(env):
                break
            env.step(action)


def in_the_open(table):
    return table["pairs"], [len(hand) for hand in table["hands"]]


def face_up(history):
    """Who has laid down which cards, in no order."""
    return sorted((event.seat, event.card) for event in history if event.kind == "pair")


@examples(40)
@given(old_maid_options(), seeds)
def test_old_maid_deals_that_look_alike_give_a_seat_the_same(options, seed):
    env, random = old_maid_v0.env(**options), Random(seed)
    deck, seen = old_maid_deck(**options), {}
    random.shuffle(deck)
    for _ in range(30):
        env.reset(seed=seed, options={"deck": deck})
        table = env.describe()
        for seat, hand in enumerate(table["hands"]):
            *gets, history = all_that_it_gets(env, seat)
            assert seen.setdefault(repr((seat, hand, in_the_open(table))), gets) == gets
            laid_down = {*deck} - {card for held in table["hands"] for card in held}
            looks = repr((seat, deck[seat :: options["players"]], face_up(history)))
            assert seen.setdefault(looks, history) == history
            assert {event.card for event in history if event.kind == "pair"} == laid_down
        one, other = random.sample(range(len(deck)), 2)
        deck[one], deck[other] = deck[other], deck[one]


@examples(25)
@given(old_maid_options(), seeds)
def test_old_maid_takes_that_look_alike_give_the_onlookers_the_same(options, seed):
    env, random = started(old_maid_v0, options, seed), Random(seed)
    structs = structs_of(env)
    while not is_over(env):
        before, real, seen = env.describe(), structs.copy(), {}
        onlookers = set(range(options["players"])) - {before["offerer"], before["taker"]}
        if not onlookers:
            break
        onlooker = random.choice(sorted(onlookers))
        if sum(map(len, before["hands"])) == 3 or real["round_steps"] + 1 >= real["max_steps"]:
            break  # An end could not be taken back.
        for position in range(len(before["fan"])):
            env.step(position)
            looks = repr((in_the_open(env.describe()), position == before["raised"]))
            *gets, history = all_that_it_gets(env, onlooker)
            # Everyone sees where the hand went, and the suits of a pair.
            gets.append([(e.kind, e.seat) if e.kind == "pair" else e[:4] for e in history])
            assert seen.setdefault(looks, gets) == gets
            structs[:] = real
        env.agent_selection = f"player_{before['seat']}"
        env.step(random.choice(legal_actions(env)))
