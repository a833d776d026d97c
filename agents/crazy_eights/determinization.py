"""Determinizations: whole tables that agree with all that one seat has seen, as seat 0."""

import numpy as np

from cardnight.aliases import takes_luck
from cardnight.envs.cards import suit_of
from cardnight.envs.compiled import bitset
from cardnight.envs.compiled.arrays import Array, Floats, Ints, Masks
from cardnight.envs.compiled.compiling import Record, compiled, kernel
from cardnight.envs.compiled.rng import next_bits, roll, shuffle, uniform
from cardnight.envs.crazy_eights import CRAZY_EIGHTS, piles, rules
from cardnight.envs.crazy_eights.counting import (
    marked,
    ruled_out,
    top_of,
    unlikely,
)
from cardnight.envs.crazy_eights.memory import LEFT_BY_RANK, LEFT_BY_WILD_CARD
from cardnight.envs.crazy_eights.options import SEVEN_RULES, CrazyEightsOptions
from cardnight.envs.crazy_eights.table import CARDS, DRAWN, WILD_CARDS
from cardnight.envs.crazy_eights.view import SCORE_UNIT, VIEW, as_view
from cardnight.envs.engine.tables import Tables
from cardnight.errors import InputError

# How much likelier a card is to be in a hand, given how its holder has played. The values make
# sampled hands match the real ones, on average, in two-player games of champion against itself.
IN_NAMED_SUIT = 1.8
PER_CARD_PLAYED_IN_SUIT = 0.77
IN_SUIT_LEFT_BY_RANK = 0.6
IN_SUIT_LEFT_BY_WILD_CARD = 0.37
IN_SUIT_DRAWN_ON = 0.22
WILD_CARD_POWER = -0.2  # Of the cards that the hand has had, over the cards that it has now.

_IMPOSSIBLE = 1e-9  # Not zero, so that a first deal that breaks a rule can be mended.
_SWAPS_PER_CARD = 12  # Between one deal and the next.
_MOST_TRIES = 200
_REMEMBERED = ("in_hands", "lacks_suit", "lacks_rank", "drew_on", "named", "played", "left_suit")


class Determinizer:
    """Deals the hidden cards again and again, by Metropolis swaps between their places.

    A place is one card's room in another hand, the oldest card first, or in the stock.
    """

    @takes_luck
    def __init__(self, observation: Floats, mask: Masks, rng: Array) -> None:
        view, self._rng = VIEW.read(observation), rng
        self.options = _options_in(view)
        deck = np.bincount(CRAZY_EIGHTS.deck(self.options), minlength=CARDS)
        hidden = deck - view.hand.astype(np.int64) - view.discards.astype(np.int64)
        sizes = view.hand_sizes[1 : self.options.players].astype(np.int64)
        if min(hidden) < 0 or sizes.min() < 1 or sum(hidden) != sizes.sum() + int(view.stock_size):
            raise _impossible()
        self.cards_held = int(view.hand_sizes.sum())
        self._known = _known_table(self.options, view, mask)
        self._cards = np.repeat(np.arange(CARDS), hidden)
        self._owners = np.repeat(np.arange(1, self.options.players), sizes)
        self._odds = np.empty((len(self._owners) + 1, len(self._cards)))
        self._order = np.arange(len(self._cards))
        _weigh_places(observation, self._owners, self._cards, self._odds)

    def tables(self, deals: int, copies: int = 1) -> Tables:
        """So many deals, each at `copies` tables in a row."""
        tables = Tables(CRAZY_EIGHTS, [self.options], deals * copies)
        hidden = self._owners, self._cards, self._odds, self._order
        if not _deal(self._known, *hidden, self._rng, copies, tables.records):
            raise _impossible()
        return tables


def _impossible() -> InputError:
    return InputError("no table of Crazy Eights agrees with this observation and mask")


def _options_in(view: Record) -> CrazyEightsOptions:
    return CrazyEightsOptions(
        players=int(view.players),
        special=tuple(rule for rule in SEVEN_RULES if view[rule]),
        match=bool(view.target),
        target=round(float(view.target) * SCORE_UNIT) or None,
        hand_size=int(view.deal_size),
        draw="until_playable" if view.until_playable else "one",
        free_draw=bool(view.free_draw),
        reward="points" if view.pays_points else "win",
    )


def _known_table(options: CrazyEightsOptions, view: Record, mask: Masks) -> Array:
    """An array of one table, with everything on it but the hidden cards."""
    tables = CRAZY_EIGHTS.new_table(options)
    table, top = tables[0], top_of(view)
    seats_exist = max(view.player, view.dealer) < options.players
    if not (seats_exist and view.decks == options.decks and view.discards[top] >= 1):
        raise _impossible()
    for name in _REMEMBERED:
        table[name] = view[name]
    table.player, table.dealer, table.penalty = view.player, view.dealer, view.penalty
    table.phase, table.suit = marked(view.phase), marked(view.suit)
    table.direction = 1 if view.direction >= 0 else -1
    table.scores = np.round(view.scores * SCORE_UNIT)
    table.rounds = 1
    table.hands[0], table.discards = view.hand, view.discards
    table.hand_sizes[0] = table.hands[0].sum()
    table.holds[0] = bitset.set_of(table.hands[0].nonzero()[0].tolist())
    pile = sorted(np.repeat(np.arange(CARDS), table.discards).tolist(), key=top.__eq__)
    table.pile[: len(pile)], table.pile_size = pile, len(pile)
    table.stock_size = view.stock_size
    table.held_at_turn = table.hand_sizes[0] - (table.phase == DRAWN)
    moves = mask.nonzero()[0].tolist()
    table.drawn = min(moves[0], CARDS - 1)
    table.legal = rules.legal_moves(table)
    if bitset.set_of(moves) & ~table.legal:
        raise _impossible()
    return tables


@kernel
def _weigh_places(observation: Floats, owners: Ints, cards: Ints, odds: Array) -> None:
    """Fill in the odds of each card at each place in a hand, and in the last row the stock."""
    view, older = as_view(observation), 0
    for place, owner in enumerate(owners):
        older = older + 1 if place > 0 and owners[place - 1] == owner else 0
        barred, doubted = ruled_out(view, owner, older), unlikely(view, owner, older)
        for index, card in enumerate(cards):
            likely = _liking(view, owner, card)
            if bitset.has(doubted, card):
                likely *= IN_SUIT_DRAWN_ON
            odds[place, index] = _IMPOSSIBLE if bitset.has(barred, card) else likely
    copy = 0
    for index, card in enumerate(cards):
        copy = copy + 1 if index > 0 and cards[index - 1] == card else 0
        in_a_hand = copy < view.in_hands[card] - view.hand[card]
        odds[len(owners), index] = _IMPOSSIBLE if in_a_hand else 1


@compiled
def _liking(view: Record, owner: int, card: int) -> float:
    if bitset.has(WILD_CARDS, card):
        return float((1 + view.played[owner].sum() / view.hand_sizes[owner]) ** WILD_CARD_POWER)
    suit = suit_of(card)
    odds = PER_CARD_PLAYED_IN_SUIT ** min(view.played[owner, suit], 3)
    if view.named[owner, suit]:
        odds *= IN_NAMED_SUIT
    if view.left_suit[owner, suit] == LEFT_BY_RANK:
        odds *= IN_SUIT_LEFT_BY_RANK
    if view.left_suit[owner, suit] == LEFT_BY_WILD_CARD:
        odds *= IN_SUIT_LEFT_BY_WILD_CARD
    return float(odds)


@kernel
def _deal(
    known: Array,
    owners: Ints,
    cards: Ints,
    odds: Array,
    order: Ints,
    rng: Array,
    copies: int,
    tables: Array,
) -> bool:
    """`order` has an index into `cards` for each place. Says whether a deal could be found."""
    held = len(owners)
    for first in range(0, len(tables), copies):
        if not _find_deal(odds, order, rng, 10 if first == 0 else 1):
            return False
        tables[first] = known[0]
        table = tables[first]
        for place in range(held):
            piles.add_to_hand(table, owners[place], cards[order[place]])
        for place in range(held, len(order)):
            table.stock[place - held] = cards[order[place]]
        shuffle(rng, table.stock, table.stock_size)
        table.rng[0], table.deal_rng[0] = next_bits(rng), next_bits(rng)
        for copy in range(1, copies):
            tables[first + copy] = table
    return True


@compiled
def _find_deal(odds: Array, order: Ints, rng: Array, least_tries: int) -> bool:
    stock = len(odds) - 1
    for tries in range(1, _MOST_TRIES):
        for _ in range(_SWAPS_PER_CARD * stock):
            one, other = roll(rng, stock), roll(rng, len(order))
            there = min(other, stock)
            now = odds[one, order[one]] * odds[there, order[other]]
            if uniform(rng) * now < odds[one, order[other]] * odds[there, order[one]]:
                order[one], order[other] = order[other], order[one]
        if tries >= least_tries and _is_possible(odds, order):
            return True
    return False


@compiled
def _is_possible(odds: Array, order: Ints) -> bool:
    possible = True
    for place, index in enumerate(order):
        possible &= odds[min(place, len(odds) - 1), index] > _IMPOSSIBLE
    return possible
