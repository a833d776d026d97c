"""Determinizations of Old Maid: whole tables that agree with what one seat has seen."""

import numpy as np

from cardnight.agents.determinizer import BaseDeterminizer
from cardnight.envs.compiled import bitset
from cardnight.envs.compiled.arrays import Array, Ints
from cardnight.envs.compiled.compiling import Struct, compiled, kernel
from cardnight.envs.compiled.rng import next_bits, pick, roll, uniform
from cardnight.envs.old_maid import OLD_MAID, memory, rules
from cardnight.envs.old_maid.table import KINDS, NONE, RAISING, TAKING, cards_in_fan, kind_of

_SWAPS_PER_CARD = 20
_MOST_TRIES = 2000


class OldMaidDeterminizer(BaseDeterminizer):
    """Samples the Old Maid's holder from `maid_odds`, and gives no hand two cards of one kind."""

    game = OLD_MAID

    def _prepare(self, beliefs: bool) -> bool:
        view, table = self.known.view, self.known.table
        self._sizes = np.roll(view.hand_sizes[: table.players].astype(np.int64), self._seat)
        self._sizes[self._seat] = 0
        unseen = self.game.deck(self.options)
        for card in bitset.members_of(table.hands[self._seat]):
            if card not in unseen:
                return False
            unseen.remove(card)
        kinds = [kind_of(table, card) for card in unseen]
        self._left = np.bincount(kinds, minlength=KINDS) - 2 * table.pairs
        self._cards = np.zeros(KINDS, np.int64)  # For each kind, a bit set of the possible cards.
        for kind, card in zip(kinds, unseen, strict=True):
            self._cards[kind] |= bitset.only(card)
        # With `any_queen`, no queen is the Old Maid until the other two have paired.
        odd = self._cards & memory.old_maids(table) != 0
        lone = np.flatnonzero(odd & (self._left == 1) & (not view.old_maid_at.any()))
        self._maid = int(lone[0]) if len(lone) else NONE
        # If both neighbours are in, a raiser just took from the right, so that hand lacks the kind.
        beside = view.hand_sizes[[1, table.players - 1]]
        just_took = table.phase == RAISING and beside.all() and table.took[self._seat] != NONE
        self._lacked = np.zeros(table.players, np.int64)
        self._lacked[self._seat - 1] = bitset.only(table.took[self._seat]) if just_took else 0
        in_fan = view.hand_sizes[int(view.offerer)]
        raised_fits = table.raised_position < in_fan
        return bool(self._left.min() >= 0 and self._left.sum() == self._sizes.sum() and raised_fits)

    def _deal(self, structs: Array) -> bool:
        hidden = self._sizes, self._left, self._cards, self._maid, self._lacked
        scratch = np.empty(len(self._sizes), np.int64), np.empty(len(self._sizes), np.int64)
        return _deal(self.known.structs, *hidden, *scratch, self._rng, structs)

    def in_hindsight(self, truth: Array, deals: int) -> Array:
        """The true hands and raised card: a sampled deal knows nothing of the others' tells."""
        structs, rng = truth.repeat(deals), np.random.default_rng(self.tables(1).structs["rng"][0])
        structs["rng"][:, 0] = rng.integers(2**63, size=deals)
        level = np.setdiff1d(np.arange(cards_in_fan(truth[0])), truth["raised_position"])
        structs["fan"][:, level] = rng.permuted(structs["fan"][:, level], axis=1)
        return structs


@kernel
def _deal(
    known: Array,
    sizes: Ints,
    left: Ints,
    cards: Ints,
    maid: int,
    lacked: Ints,
    kinds: Ints,
    room: Ints,
    rng: Array,
    tables: Array,
) -> bool:
    """`kinds` and `room` are scratch space: each hand's kinds as a bit set, and its free slots."""
    for index in range(len(tables)):
        tables[index] = known[0]
        table, tries, agrees = tables[index], 0, False
        while not agrees:
            if (tries := tries + 1) == _MOST_TRIES:
                return False
            agrees = _arrange(table, sizes, left, maid, kinds, room, rng)
            _mix(kinds, maid, _SWAPS_PER_CARD * sizes.sum(), rng)
            for seat in range(len(kinds)):
                agrees &= kinds[seat] & lacked[seat] == bitset.EMPTY
        _choose_cards(table, kinds, cards, rng)
        _fill_in(table, rng)
    return True


@compiled
def _arrange(
    table: Struct, sizes: Ints, left: Ints, maid: int, kinds: Ints, room: Ints, rng: Array
) -> bool:
    """Give each kind to the hands with most room. This greedy order finds a deal if one exists."""
    for seat in range(len(sizes)):
        kinds[seat], room[seat] = bitset.EMPTY, sizes[seat]
    if maid != NONE:
        holder, odds = 0, uniform(rng)
        while holder < len(sizes) - 1 and (odds := odds - table.maid_odds[table.seat, holder]) >= 0:
            holder += 1
        kinds[holder], room[holder] = bitset.only(maid), room[holder] - 1
    for kind in range(KINDS):
        for _ in range(left[kind] * (kind != maid)):
            best = NONE
            for seat in range(len(sizes)):
                if not bitset.has(kinds[seat], kind) and (best == NONE or room[seat] > room[best]):
                    best = seat
            kinds[best], room[best] = kinds[best] | bitset.only(kind), room[best] - 1
    return not room.any()


@compiled
def _mix(kinds: Ints, maid: int, swaps: int, rng: Array) -> None:
    """Swap kinds between hands. Swaps are symmetric, so all arrangements are equally likely."""
    fixed = bitset.EMPTY if maid == NONE else bitset.only(maid)
    for _ in range(swaps * len(kinds) // 2):
        one, other = roll(rng, len(kinds)), roll(rng, len(kinds))
        given, taken = kinds[one] & ~kinds[other] & ~fixed, kinds[other] & ~kinds[one] & ~fixed
        if given and taken and roll(rng, 4):  # Skip some, or the chain could be periodic.
            swapped = bitset.only(pick(rng, given)) | bitset.only(pick(rng, taken))
            kinds[one] ^= swapped
            kinds[other] ^= swapped


@compiled
def _choose_cards(table: Struct, kinds: Ints, cards: Ints, rng: Array) -> None:
    for kind in range(KINDS):
        free = cards[kind]
        for seat in range(len(kinds)):
            if bitset.has(kinds[seat], kind):
                card = bitset.only(pick(rng, free))
                table.hands[seat] |= card
                free &= ~card if not table.picture_deck else free


@compiled
def _fill_in(table: Struct, rng: Array) -> None:
    """Fill in the fan, and set the other seats' odds as if these hands had just been dealt."""
    table.rng[0], table.deal_rng[0] = next_bits(rng), next_bits(rng)
    if table.phase == TAKING:
        rules.shuffle_fan(table, bitset.EMPTY, rng)
    for observer in range(table.players):
        if observer != table.seat:
            memory.guess_odds(table, observer)
