"""Keeps deterministic agents from repeating the same moves for ever."""

from cardnight.envs.cards import SUITS
from cardnight.envs.compiled import bitset
from cardnight.envs.compiled.arrays import Array, Floats
from cardnight.envs.compiled.compiling import Struct, compiled
from cardnight.envs.compiled.rng import pick, uniform
from cardnight.envs.crazy_eights.counting import marked, top_of
from cardnight.envs.crazy_eights.rules import cards_that_fit
from cardnight.envs.crazy_eights.table import CARDS, DRAW, copies_in_deck
from cardnight.envs.crazy_eights.view import as_view

LONG_ROUND = 100  # Cards played, for each deck.
RANDOM_SHARE = 0.25


@compiled
def without_stalling(observation: Floats, legal: int, rng: Array) -> int:
    """The subset of `legal` that a deterministic agent may choose from."""
    view = as_view(observation)
    if not view.until_playable:  # With single draws, one soon fails to fit and ends any loop.
        return legal
    no_free_draw = legal & ~bitset.only(DRAW) or legal
    few_cards = view.stock_size + view.discards.sum() <= SUITS * view.decks
    if (few_cards or _any_draw_fits(view)) and uniform(rng) < RANDOM_SHARE:
        return bitset.only(pick(rng, no_free_draw))
    return no_free_draw if view.played.sum() >= LONG_ROUND * view.decks else legal


@compiled
def _any_draw_fits(view: Struct) -> bool:
    fitting = cards_that_fit(marked(view.suit), top_of(view))
    for card in range(CARDS):
        goes_round = view.in_hands[card] < copies_in_deck(card, int(view.decks), view.jokers > 0)
        if goes_round and not bitset.has(fitting, card):
            return False
    return True
