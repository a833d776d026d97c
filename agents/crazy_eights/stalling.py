"""How a player that always takes its best move gets out of a game that goes round in circles."""

from cardnight.envs.cards import SUITS
from cardnight.envs.compiled import bitset
from cardnight.envs.compiled.arrays import Array, Floats
from cardnight.envs.compiled.compiling import compiled
from cardnight.envs.compiled.rng import uniform
from cardnight.envs.crazy_eights.table import DRAW
from cardnight.envs.crazy_eights.view import as_view

LONG_ROUND = 100  # Cards played, for each deck.
RANDOM_SHARE = 0.25


@compiled
def ways_out(observation: Floats, legal: int, rng: Array) -> int:
    """Now and then, if a few cards go round and round or the round is long: moves to pick from."""
    view = as_view(observation)
    few_cards = view.stock_size + view.discards.sum() <= SUITS * view.decks
    # Under the other rule of drawing, some draw soon fails to fit, and breaks the circle.
    stalling = view.until_playable and (few_cards or view.played.sum() >= LONG_ROUND * view.decks)
    return legal & ~bitset.only(DRAW) if stalling and uniform(rng) < RANDOM_SHARE else bitset.EMPTY
