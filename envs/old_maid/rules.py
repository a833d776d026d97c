"""The rules of Old Maid."""

from cardnight.envs.cards import cards_of_rank
from cardnight.envs.compiled import bitset, blocks
from cardnight.envs.compiled.arrays import Array
from cardnight.envs.compiled.compiling import Struct, compiled
from cardnight.envs.compiled.rng import pick, shuffle
from cardnight.envs.engine import episode
from cardnight.envs.engine.events import DEAL, ROUND, if_reporting, report
from cardnight.envs.old_maid import events, memory
from cardnight.envs.old_maid.table import (
    CARDS,
    KINDS,
    MAX_HAND,
    NONE,
    OVER,
    RAISE_NONE,
    RAISING,
    TAKING,
    cards_in_fan,
    copies_in_deck,
    kind_of,
    raisable,
)


@compiled
def start(table: Struct) -> None:
    episode.begin_episode(table)
    episode.begin_round(table)
    deal(table)
    while table.cards_left == 1:
        deal(table)
    memory.note_deal(table)
    dealer = table.players - 1
    report_deal(table, dealer)
    begin_offer(table, next_with_cards(table, dealer))


@compiled
def deal(table: Struct) -> None:
    if not table.stacked:
        shuffle_deck(table)
    table.stacked = False
    blocks.clear(table.hands)
    blocks.clear(table.pairs)
    table.cards_left = table.deck_size
    for dealt in range(table.deck_size):
        receive(table, dealt % table.players, card_dealt(table, dealt))


@compiled
def card_dealt(table: Struct, number: int) -> int:
    return int(table.stock[table.deck_size - 1 - number])


@if_reporting
def report_deal(table: Struct, dealer: int) -> None:
    """Report the deal, then the pairs by kind: the order of pairing would leak hidden cards."""
    report(table, ROUND, dealer)
    for dealt in range(table.deck_size):
        report(table, DEAL, dealt % table.players, card_dealt(table, dealt), secret=True)
    for seat in range(table.players):
        paired = bitset.EMPTY
        for dealt in range(seat, table.deck_size, table.players):
            paired |= bitset.only(card_dealt(table, dealt)) & ~table.hands[seat]
        for kind in range(KINDS):
            cards = paired & (bitset.only(kind) if table.picture_deck else cards_of_rank(kind))
            paired &= ~cards
            while cards:
                card, cards = bitset.lowest(cards), bitset.without_lowest(cards)
                for _ in range(copies_in_deck(card, table.picture_deck)):
                    report(table, events.PAIR, seat, card)
        note_if_safe(table, seat)


@compiled
def note_if_safe(table: Struct, seat: int) -> None:
    if table.hands[seat] == bitset.EMPTY:
        report(table, events.SAFE, seat)


@compiled
def shuffle_deck(table: Struct) -> None:
    place = 0
    for card in range(CARDS):
        for _ in range(copies_in_deck(card, table.picture_deck)):
            table.stock[place] = card
            place += 1
    shuffle(table.rng, table.stock, place)


@compiled
def receive(table: Struct, seat: int, card: int) -> bool:
    """Add a card to a hand, or lay down the pair that it makes. Returns whether it paired."""
    rest = table.hands[seat]
    while rest:
        held = bitset.lowest(rest)
        if kind_of(table, held) == kind_of(table, card):
            table.hands[seat] &= ~bitset.only(held)
            table.pairs[kind_of(table, card)] += 1
            table.cards_left -= 2
            return True
        rest = bitset.without_lowest(rest)
    table.hands[seat] |= bitset.only(card)
    return False


@compiled
def next_with_cards(table: Struct, seat: int) -> int:
    seat = episode.seat_at(table, seat, 1)
    while table.hands[seat] == bitset.EMPTY:
        seat = episode.seat_at(table, seat, 1)
    return seat


@compiled
def begin_offer(table: Struct, offerer: int) -> None:
    table.offerer = offerer
    table.taker = next_with_cards(table, offerer)
    table.raised_position = NONE
    report(table, events.OFFER, offerer, other=table.taker)
    if table.tease:
        table.phase = RAISING
        table.seat = offerer
        table.legal = bitset.below(cards_in_fan(table)) | bitset.only(RAISE_NONE)
    else:
        spread_fan(table, RAISE_NONE)


@compiled
def spread_fan(table: Struct, raised_in_hand: int) -> None:
    """Shuffle the offerer's cards into a fan. `raised_in_hand` is an index into the sorted hand."""
    raised, fan_size = bitset.EMPTY, cards_in_fan(table)
    if raised_in_hand != RAISE_NONE:
        hand = raisable(table.hands[table.offerer])
        raised = bitset.only(bitset.at_position(hand, raised_in_hand))
    shuffle_fan(table, raised, table.rng)
    for position in range(fan_size):
        if bitset.has(raised, table.fan[position]):
            table.raised_position = position
            card = int(table.fan[position])
            report(table, events.RAISE, table.offerer, card, number=position, secret=True)
    if table.tease and table.raised_position == NONE:
        report(table, events.NO_RAISE, table.offerer)
    table.phase = TAKING
    table.seat = table.taker
    table.legal = bitset.below(fan_size)


@compiled
def shuffle_fan(table: Struct, raised: int, rng: Array) -> None:
    """A very big hand keeps random cards back, so each is still as likely to be taken."""
    cards = table.hands[table.offerer]
    while bitset.size(cards) > MAX_HAND:
        cards &= ~bitset.only(pick(rng, cards & ~raised))
    for position in range(bitset.size(cards)):
        table.fan[position] = bitset.at_position(cards, position)
    shuffle(rng, table.fan, bitset.size(cards))


@compiled
def take(table: Struct, position: int) -> None:
    card, offerer, taker = int(table.fan[position]), table.offerer, table.taker
    table.hands[offerer] &= ~bitset.only(card)
    report(table, events.TAKE, taker, card, offerer, position, secret=True)
    held = table.hands[taker]
    paired = receive(table, taker, card)
    if paired:
        report(table, events.PAIR, taker, bitset.lowest(held & ~table.hands[taker]))
        report(table, events.PAIR, taker, card)
    note_if_safe(table, offerer)
    note_if_safe(table, taker)
    memory.note_take(table, card, position == table.raised_position, paired)
    holder = taker if table.hands[taker] else next_with_cards(table, taker)
    if table.cards_left == 1:
        lose(table, holder)
    else:
        begin_offer(table, holder)


@compiled
def lose(table: Struct, loser: int) -> None:
    report(table, events.LOSE, loser)
    episode.pay(table, loser, -1.0)
    for seat in range(table.players):
        table.won[seat] = seat != loser
    table.phase = OVER
    table.raised_position = NONE
    episode.end_episode(table, episode.TERMINATED)


@compiled
def step(table: Struct, action: int) -> None:
    """Make a legal move for the seat to act."""
    episode.begin_step(table)
    if table.phase == RAISING:
        spread_fan(table, action)
    else:
        take(table, action)
    episode.truncate_if_endless(table)
