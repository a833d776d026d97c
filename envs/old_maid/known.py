"""Rebuilds Old Maid's options and table from an observation."""

import numpy as np

from cardnight.envs.compiled import bitset
from cardnight.envs.compiled.compiling import Struct
from cardnight.envs.old_maid.options import OldMaidOptions
from cardnight.envs.old_maid.table import KINDS, NONE, PRIVATE_COUNTS, PUBLIC_COUNTS, RAISING


def options_in(view: Struct) -> OldMaidOptions:
    options = {
        "players": int(view.players),
        "deck": "picture" if view.picture_deck else "standard",
        "any_queen": bool(view.any_queen),
        "tease": bool(view.tease),
    }
    return OldMaidOptions.of(options)


def lay_out(table: Struct, view: Struct, seat: int) -> bool:
    """Fill in `table`, except the other hands and the fan. Returns whether `view` is possible."""
    players = int(table.players)
    seats = (seat + np.arange(players)) % players  # The seat at each place.
    if max(view.offerer, view.taker) >= players or (table.picture_deck and view.hand[KINDS:].any()):
        return False
    for name in PUBLIC_COUNTS:
        table[name][seats] = view[name][:players]
    for name in (*PRIVATE_COUNTS, "maid_odds"):
        table[name][seat, seats] = view[name][:players]
    table.gave[:] = table.took[:] = NONE
    table.gave[seat], table.took[seat] = _marked(view.gave), _marked(view.took)
    table.hands[seat] = bitset.set_of(view.hand.nonzero()[0].tolist())
    table.pairs, table.cards_left = view.pairs, view.hand_sizes.sum()
    table.phase, table.raised_position = view.phase.argmax(), _marked(view.raised_at)
    table.offerer, table.taker = seats[int(view.offerer)], seats[int(view.taker)]
    table.seat = table.offerer if table.phase == RAISING else table.taker
    return bool(view.hand.sum() == view.hand_sizes[0])


def _marked(one_hot: Struct) -> int:
    return int(one_hot.argmax()) if one_hot.any() else NONE
