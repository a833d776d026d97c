"""Determinizations of Crazy Eights: whole tables that agree with what one seat has seen."""

import math

import numpy as np

from cardnight.agents.crazy_eights.beliefs import WEIGHTS, write_clues
from cardnight.agents.determinizer import BaseDeterminizer
from cardnight.envs.compiled import bitset
from cardnight.envs.compiled.arrays import Array, Floats, Ints
from cardnight.envs.compiled.compiling import compiled, kernel
from cardnight.envs.compiled.rng import next_bits, roll, shuffle, uniform
from cardnight.envs.crazy_eights import CRAZY_EIGHTS, piles
from cardnight.envs.crazy_eights.counting import ruled_out
from cardnight.envs.crazy_eights.deck import deck_in
from cardnight.envs.crazy_eights.table import CARDS
from cardnight.envs.crazy_eights.view import as_view
from cardnight.envs.engine.episode import TERMINATED

_IMPOSSIBLE = -1000.0  # Log-odds. Finite, so that swaps can repair an impossible first deal.
_MOVES_PER_CARD = 16  # Metropolis steps between one sampled deal and the next.
_FIRST_TRIES, _MOST_TRIES = 10, 400
_LEAD_PER_ROOT_POINT = 4.4  # With 100 points to go, a lead of 44 multiplies the odds by e.


class Determinizer(BaseDeterminizer):
    """Samples deals by Metropolis steps that swap the hidden cards between slots.

    A slot (`place` in this file) holds one card: in another hand, oldest first, or in the stock.
    """

    game = CRAZY_EIGHTS

    def _prepare(self, beliefs: bool) -> bool:
        view, players = self.known.view, self.options.players
        deck = np.bincount(self.game.deck(self.options), minlength=CARDS)
        hidden = deck - view.hand.astype(np.int64) - view.discards.astype(np.int64)
        sizes = view.hand_sizes[1:players].astype(np.int64)
        if hidden.min() < 0 or sizes.min() < 1 or hidden.sum() != sizes.sum() + view.stock_size:
            return False
        self.cards = np.repeat(np.arange(CARDS), hidden)
        self.owners = np.repeat(np.arange(1, players), sizes)  # The player who holds each slot.
        self.order = np.arange(len(self.cards))  # For each slot, an index into `cards`.
        ages = np.concatenate([*map(np.arange, sizes)])
        known = self.known.values, self.owners, ages, self.cards
        self.barred = np.zeros((len(ages) + 1, len(self.cards)))
        self.clues = np.zeros((len(ages), len(self.cards), len(WEIGHTS)))
        _bar(*known, self.barred)
        if beliefs:
            write_clues(*known, self.clues)
        self.believe(WEIGHTS * beliefs)
        return True

    def believe(self, weights: Array) -> None:
        self._odds = self.barred.copy()
        self._odds[:-1] += self.clues @ weights
        self._least_tries = _FIRST_TRIES

    def _deal(self, structs: Array) -> bool:
        chain = self._odds, self.owners, self.order
        tries, self._least_tries = self._least_tries, 1
        return _deal(self.known.structs, self.cards, chain, tries, self._rng, structs)

    def won_round(self, structs: Array) -> Array:
        """Only the winner scores, or only the losers do. A round that is cut off scores nothing."""
        scored = structs["scores"] > self.known.table.scores
        has_won = scored[:, self._seat] != self.options.low_scores_win
        return np.asarray(scored.any(axis=1) & has_won, float)

    def worth(self, structs: Array) -> Array:
        """The observer's chance to win. In an unfinished match, it is estimated from the scores."""
        won, target = super().worth(structs), self.known.table.target
        if not target:
            return won
        scores = structs["scores"][:, : self.options.players]
        if self.options.low_scores_win:  # Mirrored, as in the menu's features.
            scores = scores.min(axis=1, keepdims=True) + scores.max(axis=1, keepdims=True) - scores
        to_go = np.maximum(target - scores, 1).mean(axis=1, keepdims=True)
        leads = scores - scores.max(axis=1, keepdims=True)
        odds = np.exp(leads / (_LEAD_PER_ROOT_POINT * to_go**0.5))
        return np.where(
            structs["status"] == TERMINATED, won, odds[:, self._seat] / odds.sum(axis=1)
        )


# The log-odds of each card in each slot (the last row is the stock), then `owners` and `order`.
Chain = tuple[Array, Ints, Ints]


@kernel
def _bar(observation: Floats, owners: Ints, ages: Ints, cards: Ints, odds: Array) -> None:
    view, wild, copy = as_view(observation), deck_in(observation).wild, 0
    for place, owner in enumerate(owners):
        barred = ruled_out(view, owner, ages[place], wild)
        for index, card in enumerate(cards):
            odds[place, index] = _IMPOSSIBLE * bitset.has(barred, card)
    for index, card in enumerate(cards):
        copy = copy + 1 if index > 0 and cards[index - 1] == card else 0
        odds[len(owners), index] = _IMPOSSIBLE * (copy < view.in_hands[card] - view.hand[card])


@kernel
def _deal(known: Array, cards: Ints, chain: Chain, tries: int, rng: Array, tables: Array) -> bool:
    _, owners, order = chain
    for index in range(len(tables)):
        if not _find_deal(chain, rng, tries if index == 0 else 1):
            return False
        tables[index] = known[0]
        table = tables[index]
        for place, owner in enumerate(owners):
            piles.add_to_hand(table, (table.seat + owner) % table.players, cards[order[place]])
        for place in range(len(owners), len(order)):
            table.stock[place - len(owners)] = cards[order[place]]
        shuffle(rng, table.stock, table.stock_size)
        table.rng[0], table.deal_rng[0] = next_bits(rng), next_bits(rng)
    return True


@compiled
def _find_deal(chain: Chain, rng: Array, least_tries: int) -> bool:
    held, order = len(chain[1]), chain[2]
    for tries in range(1, _MOST_TRIES):
        for move in range(_MOVES_PER_CARD * held):
            one, other, third = roll(rng, held), roll(rng, len(order)), roll(rng, len(order))
            # Some hands can be reached only by three cards changing places at once.
            third = third if move % 4 == 0 else one
            gain = _swap(chain, one, other) + _swap(chain, one, third)
            if gain < 0 and uniform(rng) > math.exp(gain):
                order[one], order[third] = order[third], order[one]
                order[one], order[other] = order[other], order[one]
        worst = 0.0
        for place in range(len(order)):
            worst = min(worst, _log_odds(chain, place))
        if tries >= least_tries and worst > _IMPOSSIBLE / 2:
            return True
    return False


@compiled
def _swap(chain: Chain, one: int, other: int) -> float:
    """Swap the cards in two slots. Returns the change in the deal's log-odds."""
    order, before = chain[2], _log_odds(chain, one) + _log_odds(chain, other)
    order[one], order[other] = order[other], order[one]
    return _log_odds(chain, one) + _log_odds(chain, other) - before


@compiled
def _log_odds(chain: Chain, place: int) -> float:
    odds, owners, order = chain
    return float(odds[min(place, len(owners)), order[place]])
