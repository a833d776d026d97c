"""How a player that always takes its best move keeps a game from going on for ever."""

from cardnight.envs.cards import SUITS
from cardnight.envs.compiled import bitset
from cardnight.envs.compiled.arrays import Array, Floats
from cardnight.envs.compiled.compiling import compiled
from cardnight.envs.compiled.rng import pick, uniform
from cardnight.envs.crazy_eights.table import DRAW
from cardnight.envs.crazy_eights.view import as_view

LONG_ROUND = 100  # Cards played, for each deck.
RANDOM_SHARE = 0.25


@compiled
def without_stalling(observation: Floats, legal: int, rng: Array) -> int:
    """The legal moves that it may choose from."""
    view = as_view(observation)
    if not view.until_playable:  # Otherwise some draw soon fails to fit, and breaks any circle.
        return legal
    no_free_draw = legal & ~bitset.only(DRAW) or legal
    same_few_cards = view.stock_size + view.discards.sum() <= SUITS * view.decks
    if same_few_cards and uniform(rng) < RANDOM_SHARE:
        return bitset.only(pick(rng, no_free_draw))
    return no_free_draw if view.played.sum() >= LONG_ROUND * view.decks else legal
