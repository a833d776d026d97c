"""How a player that always takes its best move gets out of a game that goes round in circles."""

from cardnight.envs.cards import SUITS
from cardnight.envs.compiled.arrays import Array, Floats
from cardnight.envs.compiled.compiling import compiled
from cardnight.envs.compiled.rng import uniform
from cardnight.envs.crazy_eights.view import as_view

LONG_ROUND = 100  # Cards played, for each deck.
RANDOM_SHARE = 0.25


@compiled
def moves_at_random(observation: Floats, rng: Array) -> bool:
    """Now and then, if the same few cards are drawn and played, or the round is very long."""
    view = as_view(observation)
    if not view.until_playable:  # Otherwise some draw soon fails to fit, and breaks the circle.
        return False
    few_cards = view.stock_size + view.discards.sum() <= SUITS * view.decks
    stalling = few_cards or view.played.sum() >= LONG_ROUND * view.decks
    return bool(stalling and uniform(rng) < RANDOM_SHARE)
