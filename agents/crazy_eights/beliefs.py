"""How much likelier a card is to be in a hand, given how its holder has played.

`python benchmarks/fit_beliefs.py` fits these odds to games of the champion against itself.
"""

import math

import numpy as np

from cardnight.envs.cards import TWO, cards_of_rank, suit_of
from cardnight.envs.compiled import bitset
from cardnight.envs.compiled.arrays import Array, Floats, Ints
from cardnight.envs.compiled.compiling import Record, compiled, kernel
from cardnight.envs.crazy_eights.counting import (
    again_cards,
    count_cards,
    how_many,
    plain_cards_of,
    ranks_among,
    unlikely,
)
from cardnight.envs.crazy_eights.memory import LEFT_BY_RANK, LEFT_BY_WILD_CARD
from cardnight.envs.crazy_eights.table import JOKER, WILD_CARDS
from cardnight.envs.crazy_eights.view import as_view

IN_NAMED_SUIT = 1.8
PER_CARD_PLAYED_IN_SUIT = 0.77
IN_SUIT_LEFT_BY_RANK = 0.6
IN_SUIT_LEFT_BY_WILD_CARD = 0.37
IN_SUIT_DRAWN_ON = 0.22
NEWEST_IN_SUIT_DRAWN_ON = 1.0
IN_SUIT_TO_FOLLOW = 1.0
OF_TOP_RANK = 1.0
PER_UNSEEN_TWIN = 1.0
PER_UNSEEN_IN_SUIT = 1.0
WILD_CARD_KEPT_BACK = 1.0
WILD_CARD_AFTER_ONE_SPENT = 1.0
WILD_CARD_HELD_LONG = 0.8
JOKER_HELD_LONG = 1.0
TWO_HELD_LONG = 1.0
AGAIN_CARD_HELD_LONG = 1.0
PAIR_IN_SUIT = 1.0
PAIR_IN_RANK = 1.0

ODDS = {name: odds for name, odds in globals().items() if isinstance(odds, float)}
WEIGHTS = np.log([*ODDS.values()])
CLUES = len(ODDS) - 2  # The last two are of pairs of cards in one hand.
WILD_CARD_POWER = math.log(WILD_CARD_HELD_LONG)  # Its released form.


@kernel
def write_clues(observation: Floats, owners: Ints, ages: Ints, cards: Ints, clues: Array) -> None:
    """For each place and card, the power to which each of the odds is raised."""
    view = as_view(observation)
    count = count_cards(view)
    for place, owner in enumerate(owners):
        doubted, worn = unlikely(view, owner, ages[place]), wear(view, owner)
        is_last = owner == count.previous.place
        for index, card in enumerate(cards):
            to, only, suit = clues[place, index], bitset.only(card), suit_of(card)
            if only & WILD_CARDS:
                to[10] = doubted != 0
                to[11] = view.left_suit[owner].max() == LEFT_BY_WILD_CARD
                to[12], to[13] = worn, worn * (card == JOKER)
                continue
            to[0], to[1] = view.named[owner, suit], min(view.played[owner, suit], 3)
            to[2] = view.left_suit[owner, suit] == LEFT_BY_RANK
            to[3] = view.left_suit[owner, suit] == LEFT_BY_WILD_CARD
            to[4], to[5] = only & doubted != 0, view.drew_on[owner, suit] == ages[place] + 1
            to[6] = is_last and suit == count.suit and not only & doubted and worn > 0
            to[7] = is_last and only & ranks_among(bitset.only(count.top)) != 0 and worn > 0
            to[8] = worn * how_many(count.unseen, ranks_among(only)) / view.decks
            to[9] = worn * how_many(count.unseen, plain_cards_of(suit)) / view.decks
            to[14] = worn * view.draw_two * (only & cards_of_rank(TWO) != 0)
            to[15] = worn * (only & again_cards(view) != 0)


@compiled
def wear(view: Record, owner: int) -> float:
    """How far its holder's choices have shaped a hand: 0 before the first play."""
    return math.log(1 + view.played[owner].sum() / view.hand_sizes[owner])


def pair_clues(cards: Ints) -> Array:
    """Cards × cards × 2: whether they are plain cards of one suit, and of one rank."""
    plain = WILD_CARDS >> cards & 1 == 0
    alike = [(each[:, None] == each) & plain[:, None] & plain for each in divmod(cards, 13)]
    return np.stack(alike, axis=2).astype(float)
