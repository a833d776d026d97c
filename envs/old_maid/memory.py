"""What each player remembers of a game of Old Maid."""

from cardnight.envs.cards import QUEEN, cards_of_rank
from cardnight.envs.compiled import bitset, blocks
from cardnight.envs.compiled.arrays import Array
from cardnight.envs.compiled.compiling import Struct, compiled
from cardnight.envs.old_maid.table import NONE, OLD_MAID_KIND, QUEEN_OF_SPADES, kind_of

MOST_COUNTED = 100


@compiled
def old_maids(table: Struct) -> int:
    """The cards that can lose the game."""
    if table.picture_deck:
        return bitset.only(OLD_MAID_KIND)
    return cards_of_rank(QUEEN) if table.any_queen else bitset.only(QUEEN_OF_SPADES)


@compiled
def holds_old_maid(table: Struct, seat: int) -> bool:
    return bool(table.hands[seat] & old_maids(table))


@compiled
def note_deal(table: Struct) -> None:
    blocks.clear(table.offers)
    blocks.clear(table.raised)
    blocks.clear(table.raised_taken)
    blocks.clear(table.raised_paired)
    blocks.clear(table.tempted)
    blocks.clear(table.grabbed)
    blocks.clear(table.lured)
    blocks.clear(table.spared)
    blocks.clear(table.tricked)
    table.gave[:] = table.took[:] = NONE
    for observer in range(table.players):
        guess_odds(table, observer)


@compiled
def guess_odds(table: Struct, observer: int) -> None:
    """Set `observer`'s odds of who holds the Old Maid, from the sizes of the hands alone."""
    for seat in range(table.players):
        table.maid_odds[observer, seat] = bitset.size(table.hands[seat])
    _settle_odds(table, observer)


@compiled
def note_take(table: Struct, card: int, was_raised: bool, paired: bool) -> None:
    """Call this once the card has moved."""
    offerer, taker = table.offerer, table.taker
    fan_size = bitset.size(table.hands[offerer]) + 1
    is_old_maid = bitset.has(old_maids(table), card)
    table.gave[offerer] = table.took[taker] = kind_of(table, card)
    _count(table.offers, offerer, True)
    if table.raised_position != NONE:
        _count(table.raised, offerer, True)
        _count(table.raised_taken, offerer, was_raised)
        _count(table.raised_paired, offerer, was_raised and paired)
    if table.raised_position != NONE and fan_size > 1:
        _count(table.tempted, taker, True)
        _count(table.grabbed, taker, was_raised)
        _count(table.lured[taker], offerer, was_raised and is_old_maid)
        _count(table.spared[taker], offerer, was_raised and not is_old_maid)
        _count(table.tricked[taker], offerer, not was_raised and is_old_maid)
    for observer in range(table.players):
        odds = table.maid_odds[observer]
        share = odds[offerer] / fan_size
        odds[offerer] = share * (fan_size - 1)
        if observer == offerer and is_old_maid and not paired:
            odds[taker] = 1
        elif observer != offerer and not paired:
            odds[taker] += share
        _settle_odds(table, observer)


@compiled
def _count(counts: Array, seat: int, happened: bool) -> None:
    counts[seat] = min(counts[seat] + happened, MOST_COUNTED)


@compiled
def _settle_odds(table: Struct, observer: int) -> None:
    """Fit the odds to the observer's own hand and to who is out, and make them sum to one."""
    odds, mine = table.maid_odds[observer], holds_old_maid(table, observer)
    total = 0.0
    for seat in range(table.players):
        suspect = seat == observer if mine else seat != observer and table.hands[seat] != 0
        # The floor is for `any_queen`: the queen that was tracked may pair, leaving another one.
        odds[seat] = max(odds[seat], 1e-9) if suspect else 0
        total += odds[seat]
    for seat in range(table.players):
        odds[seat] /= total
