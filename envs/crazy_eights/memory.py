"""What an attentive player remembers of a round. All of it follows from public events.

Think of a hand as ordered from the card held longest to the newest. A player who has to draw
shows that none of their cards has the suit or rank in play, and cards taken later are free of
that. So one number says what is known of a suit or rank: how many of the oldest cards lack it.
"""

from cardnight.envs.arrays import Array
from cardnight.envs.cards import EIGHT, RANKS, SUITS, rank_of, suit_of
from cardnight.envs.compiling import Record, compiled
from cardnight.envs.crazy_eights.table import CARDS, DRAWN, JOKER, TURN, top_card

MOST_COUNTED = 100
LEFT_BY_RANK, LEFT_BY_WILD_CARD = 1, 2


@compiled
def forget_round(table: Record) -> None:
    table.in_hands[:] = 0
    table.lacks_rank[:] = 0
    table.lacks_suit[:] = 0
    table.drew_on[:] = 0
    table.named[:] = 0
    table.played[:] = 0
    table.left_suit[:] = 0


@compiled
def note_empty_stock(table: Record) -> None:
    """With no stock, every card that is not in the pile is in somebody's hand."""
    table.in_hands[:] = 0
    for seat in range(table.players):
        for card in range(CARDS):
            table.in_hands[card] += table.hands[seat, card]


@compiled
def note_no_play(table: Record, had_no_choice: bool) -> None:
    """The player draws or passes. Only a forced one proves anything about the hand."""
    seat, top = table.seat, top_card(table)
    held = table.hand_sizes[seat]
    table.drew_on[seat, table.suit] = held
    table.named[seat, table.suit] = 0
    may_be_barred = table.no_special_finish and held == 1
    if had_no_choice and not may_be_barred:
        table.lacks_suit[seat, table.suit] = held
        table.lacks_rank[seat, EIGHT] = held
        if top != JOKER:
            table.lacks_rank[seat, rank_of(top)] = held


@compiled
def note_named(table: Record, suit: int) -> None:
    for other in range(SUITS):
        table.named[table.seat, other] = other == suit


@compiled
def note_play(table: Record, card: int) -> None:
    """Call this before the card leaves the hand."""
    seat = table.seat
    if table.in_hands[card] > 0:
        table.in_hands[card] -= 1
    if table.phase != DRAWN:  # A card played as it is drawn says nothing of the others.
        _note_card_leaves_hand(table, card)
    if card == JOKER or rank_of(card) == EIGHT:
        if table.phase == TURN:
            table.left_suit[seat, table.suit] = LEFT_BY_WILD_CARD
    elif table.phase != DRAWN:
        suit = suit_of(card)
        if table.phase == TURN:
            table.left_suit[seat, table.suit] = LEFT_BY_RANK
        table.left_suit[seat, suit] = 0
        table.played[seat, suit] = min(table.played[seat, suit] + 1, MOST_COUNTED)


@compiled
def _note_card_leaves_hand(table: Record, card: int) -> None:
    """Count it as the oldest card that it could have been, which rules out no possible hand."""
    seat = table.seat
    older = table.lacks_rank[seat, EIGHT]  # A joker is ruled out whenever an eight is.
    likely_older = older
    if card != JOKER:
        suit = suit_of(card)
        older = max(table.lacks_suit[seat, suit], table.lacks_rank[seat, rank_of(card)])
        if table.drew_on[seat, suit] == table.hand_sizes[seat]:  # They kept a card that fitted.
            table.drew_on[seat, suit] = table.lacks_suit[seat, suit]
        likely_older = max(older, table.drew_on[seat, suit])
    _close_gap(table.lacks_rank[seat], RANKS, older)
    _close_gap(table.lacks_suit[seat], SUITS, older)
    _close_gap(table.drew_on[seat], SUITS, min(likely_older, table.hand_sizes[seat] - 1))


@compiled
def _close_gap(counts: Array, length: int, older: int) -> None:
    for index in range(length):
        counts[index] -= counts[index] > older
