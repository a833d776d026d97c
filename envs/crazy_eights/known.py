"""From an observation of Crazy Eights back to its options and its table."""

import numpy as np

from cardnight.envs.compiled import bitset
from cardnight.envs.compiled.compiling import Record
from cardnight.envs.crazy_eights import rules
from cardnight.envs.crazy_eights.counting import marked, top_of
from cardnight.envs.crazy_eights.options import SEVEN_RULES, CrazyEightsOptions
from cardnight.envs.crazy_eights.table import CARDS, DRAWN, JOKER, OVER
from cardnight.envs.crazy_eights.view import SCORE_UNIT

_BY_PLACE = ("lacks_suit", "lacks_rank", "drew_on", "named", "played", "left_suit")


def options_in(view: Record) -> CrazyEightsOptions:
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


def lay_out(table: Record, view: Record, seat: int) -> bool:
    """All but the other hands and the stock. Says whether the rules could have led to it."""
    players, top = int(table.players), top_of(view)
    seats = (seat + np.arange(players)) % players  # Of each place.
    if max(view.to_act, view.player, view.dealer) >= players or view.decks != table.decks:
        return False
    for name in _BY_PLACE:
        table[name][seats] = view[name][:players]
    table.scores[seats] = np.round(view.scores[:players] * SCORE_UNIT)
    table.seat, table.player, table.dealer = (
        seats[int(place)] for place in (view.to_act, view.player, view.dealer)
    )
    table.phase, table.suit, table.penalty = marked(view.phase), marked(view.suit), view.penalty
    table.direction = 1 if view.direction >= 0 else -1
    table.hands[seat], table.discards, table.in_hands = view.hand, view.discards, view.in_hands
    table.hand_sizes[seat] = table.hands[seat].sum()
    table.holds[seat] = bitset.set_of(table.hands[seat].nonzero()[0].tolist())
    pile = sorted(np.repeat(np.arange(CARDS), table.discards).tolist(), key=top.__eq__)
    if not (view.discards[top] and len(pile) <= table.deck_size):
        return False
    table.pile[: len(pile)], table.pile_size, table.stock_size = pile, len(pile), view.stock_size
    table.held_at_turn = table.hand_sizes[seat] - (table.phase == DRAWN)
    if table.phase == OVER or not table.legal:
        return True
    table.drawn = _drawn_card(table)
    return not table.legal & ~rules.legal_moves(table)


def _drawn_card(table: Record) -> int:
    """The mask shows it if it fits. If it does not, any other that does not will do."""
    unplayable = table.holds[table.seat] & ~rules.playable_cards(table)
    fits = bitset.lowest(table.legal) < CARDS
    return bitset.lowest(table.legal if fits else unplayable or bitset.only(JOKER))
