"""What one seat sees of an Old Maid table, and the whole table for a centralised critic."""

from cardnight.envs.compiled import bitset, blocks
from cardnight.envs.compiled.arrays import Floats
from cardnight.envs.compiled.compiling import Struct, compiled
from cardnight.envs.engine.episode import places_left, seat_at
from cardnight.envs.layouts.layout import Field, Layout
from cardnight.envs.old_maid.memory import MOST_COUNTED, holds_old_maid, old_maids
from cardnight.envs.old_maid.options import MAX_PLAYERS
from cardnight.envs.old_maid.table import (
    CARDS,
    KINDS,
    MAX_HAND,
    NONE,
    PHASE_NAMES,
    PRIVATE_COUNTS,
    PUBLIC_COUNTS,
    TAKING,
    cards_in_fan,
    raisable,
)

_BY_PLACE = (MAX_PLAYERS,)

_OWN_FIELDS = (
    Field("hand", (CARDS,), 1, "the cards in this seat's hand"),
    Field("old_maid_at", (MAX_HAND,), 1, "the Old Maid's index in this seat's sorted hand, if any"),
    Field("gave", (KINDS,), 1, "the kind of the last card taken from this seat, one-hot"),
    Field("took", (KINDS,), 1, "the kind of the last card that this seat took, one-hot"),
    Field(
        "maid_odds",
        _BY_PLACE,
        1,
        "this seat's probability that each place holds the Old Maid, if takers pick at random",
    ),
    *(Field(name, _BY_PLACE, MOST_COUNTED, meaning) for name, meaning in PRIVATE_COUNTS.items()),
)
_PUBLIC_FIELDS = (
    Field("pairs", (KINDS,), 2, "pairs laid down of each kind"),
    Field("phase", (len(PHASE_NAMES),), 1, f"one-hot: {', '.join(PHASE_NAMES)}"),
    Field("raised_at", (MAX_HAND,), 1, "the position that sticks up from the fan, if any"),
    Field("offerer", (), MAX_PLAYERS - 1, "the place that offers its fan"),
    Field("taker", (), MAX_PLAYERS - 1, "the place that takes from the fan"),
    Field("hand_sizes", _BY_PLACE, MAX_HAND, "cards held, by place", widest=KINDS),
    *(Field(name, _BY_PLACE, MOST_COUNTED, meaning) for name, meaning in PUBLIC_COUNTS.items()),
    Field("players", (), MAX_PLAYERS, "seats at the table"),
    *(
        Field(name, (), 1, "1 if this rule is in force")
        for name in ("picture_deck", "any_queen", "tease")
    ),
)
VIEW = Layout(*_OWN_FIELDS, *_PUBLIC_FIELDS)
_VIEW_DTYPE = VIEW.dtype

STATE = Layout(
    *_PUBLIC_FIELDS,
    Field("hands", (MAX_PLAYERS, CARDS), 1, "the cards held, by seat"),
    Field("fan", (MAX_HAND,), CARDS, "1 + the number of the card at each position; then zeros"),
)


@compiled
def as_view(observation: Floats) -> Struct:
    return observation.view(_VIEW_DTYPE)[0]


@compiled
def observe(table: Struct, seat: int, observation: Floats) -> None:
    blocks.clear(observation)
    view = as_view(observation)
    _show_own_cards(view, table, seat)
    _show_play(view, table, seat)
    for place in range(table.players):
        _show_player(view, place, table, seat)
    view.players = table.players
    view.picture_deck = table.picture_deck
    view.any_queen = table.any_queen
    view.tease = table.tease


@compiled
def _show_own_cards(view: Struct, table: Struct, seat: int) -> None:
    hand = table.hands[seat]
    blocks.mark(view.hand, hand, CARDS)
    if holds_old_maid(table, seat):
        old_maid = bitset.lowest(hand & old_maids(table))
        view.old_maid_at[bitset.position_of(raisable(hand), old_maid)] = 1
    if table.gave[seat] != NONE:
        view.gave[table.gave[seat]] = 1
    if table.took[seat] != NONE:
        view.took[table.took[seat]] = 1


@compiled
def _show_play(view: Struct, table: Struct, seat: int) -> None:
    blocks.copy(view.pairs, table.pairs, KINDS)
    view.phase[table.phase] = 1
    if table.raised_position != NONE:
        view.raised_at[table.raised_position] = 1
    view.offerer = places_left(table, seat, table.offerer)
    view.taker = places_left(table, seat, table.taker)


@compiled
def _show_player(view: Struct, place: int, table: Struct, observer: int) -> None:
    seat = seat_at(table, observer, place)
    view.hand_sizes[place] = bitset.size(table.hands[seat])
    view.offers[place] = table.offers[seat]
    view.raised[place] = table.raised[seat]
    view.raised_taken[place] = table.raised_taken[seat]
    view.raised_paired[place] = table.raised_paired[seat]
    view.tempted[place] = table.tempted[seat]
    view.grabbed[place] = table.grabbed[seat]
    view.lured[place] = table.lured[observer, seat]
    view.spared[place] = table.spared[observer, seat]
    view.tricked[place] = table.tricked[observer, seat]
    view.maid_odds[place] = table.maid_odds[observer, seat]


def write_state(table: Struct, state: Struct) -> None:
    """Write the hidden part of `state`. The caller copies the rest from seat 0's observation."""
    for seat in range(table.players):
        state.hands[seat, bitset.members_of(table.hands[seat])] = 1
    if table.phase == TAKING:
        fan_size = cards_in_fan(table)
        state.fan[:fan_size] = table.fan[:fan_size] + 1
