"""The rules of Crazy Eights."""

from cardnight.envs.cards import cards_of_rank, cards_of_suit, suit_of
from cardnight.envs.compiled import bitset
from cardnight.envs.compiled.bitset import only
from cardnight.envs.compiled.compiling import Struct, compiled
from cardnight.envs.crazy_eights import events, memory, piles
from cardnight.envs.crazy_eights.table import (
    CALL,
    CARDS,
    CATCH,
    CATCHING,
    DRAW,
    DRAW_PENALTY,
    DRAWN,
    DRAWS,
    GOES_AGAIN,
    JOKER,
    JOKER_PENALTY,
    JOKER_SUIT,
    LAST_CARD,
    LEFT,
    MAX_DECK,
    NAME_SUIT,
    OVER,
    PASS,
    PLAY_AGAIN,
    REVERSES,
    SKIPS,
    TURN,
    WILD_SUIT,
    card_points,
    cards_drawn,
    rank_or_joker,
    top_card,
    wild_cards,
)
from cardnight.envs.engine import episode
from cardnight.envs.engine.events import DEAL, ROUND, report

CARDS_FOR_A_JOKER = 5
CARDS_WHEN_CAUGHT = 5
POINTS_PER_REWARD = 50


# The deal


@compiled
def start(table: Struct) -> None:
    episode.begin_episode(table)
    table.dealer = table.players - 1
    deal(table)
    table.legal = legal_moves(table)


@compiled
def deal(table: Struct) -> None:
    episode.begin_round(table)
    report(table, ROUND, table.dealer)
    piles.gather_cards(table)
    memory.forget_round(table)
    table.direction = LEFT
    table.penalty = table.passes = 0
    seat = table.dealer
    for _ in range(table.deal_size * table.players):
        seat, card = after(table, seat), piles.turn_up(table)
        piles.add_to_hand(table, seat, card)
        report(table, DEAL, seat, card, secret=True)
    starter = piles.turn_up(table)
    while starter == JOKER:
        piles.put_under_stock(table, starter)
        report(table, events.BURY, card=starter)
        starter = piles.turn_up(table)
    piles.discard(table, starter)
    table.suit = suit_of(starter)
    report(table, events.STARTER, card=starter, number=table.suit)
    give_turn(table, after(table, table.dealer), TURN)


@compiled
def after(table: Struct, seat: int) -> int:
    """The next seat in the direction of play."""
    return episode.seat_at(table, seat, table.direction)


@compiled
def give_turn(table: Struct, seat: int, phase: int) -> None:
    table.player = table.seat = seat
    table.phase = phase


# Legal moves


@compiled
def cards_that_fit(suit: int, top: int, wild: int) -> int:
    return cards_of_suit(suit) | same_rank_as(top) | wild


@compiled
def same_rank_as(card: int) -> int:
    return bitset.EMPTY if card == JOKER else cards_of_rank(rank_or_joker(card))


@compiled
def fitting_cards(table: Struct) -> int:
    return cards_that_fit(table.suit, top_card(table), wild_cards(table.wild))


@compiled
def playable_cards(table: Struct) -> int:
    hand: int = table.holds[table.seat]
    if table.no_special_finish and table.hand_sizes[table.seat] == 1:
        hand &= ~table.power_cards
    return hand & fitting_cards(table)


@compiled
def answers_to_penalty(table: Struct) -> int:
    """The cards that would pass on the top card's penalty."""
    return same_rank_as(top_card(table)) & table.draw_cards if table.stacking else bitset.EMPTY


@compiled
def must_draw_again(table: Struct) -> bool:
    return bool(table.until_playable and cards_drawn(table) != table.draw_limit)


@compiled
def legal_moves(table: Struct) -> int:
    phase, playable = table.phase, playable_cards(table)
    draw_if_possible = only(DRAW) if piles.can_draw(table) else bitset.EMPTY
    if phase == TURN:
        if playable:
            return playable | draw_if_possible if table.free_draw else playable
        return draw_if_possible or only(PASS)
    if phase == DRAWN:
        if bitset.has(playable, table.drawn):
            return only(table.drawn) | only(PASS)
        return draw_if_possible if must_draw_again(table) and draw_if_possible else only(PASS)
    if phase == PLAY_AGAIN:
        return playable | only(PASS)
    if phase == DRAW_PENALTY:
        return playable & answers_to_penalty(table) | only(DRAW)
    if phase == JOKER_PENALTY:
        return only(DRAW)
    if phase == LAST_CARD:
        return only(CALL) | only(PASS)
    if phase == CATCHING:
        return only(CATCH) | only(PASS)
    return bitset.below(table.suits) << NAME_SUIT


# Making moves


@compiled
def step(table: Struct, action: int) -> None:
    """Make a legal move for the seat to act."""
    episode.begin_step(table)
    if action < CARDS:
        play_card(table, action)
    elif action < DRAW:
        name_suit(table, action - NAME_SUIT)
    elif action == DRAW:
        draw(table)
    elif table.phase == LAST_CARD:
        call_or_forget(table, action == CALL)
    elif table.phase == CATCHING:
        catch_or_miss(table, action == CATCH)
    else:
        pass_turn(table)
    if table.status == episode.PLAYING:
        table.legal = legal_moves(table)
    episode.truncate_if_endless(table)


@compiled
def play_card(table: Struct, card: int) -> None:
    player, table.passes = table.player, 0
    memory.note_play(table, card)
    piles.remove_from_hand(table, player, card)
    piles.discard(table, card)
    if card != JOKER:
        table.suit = suit_of(card)
    report(table, events.PLAY, player, card, number=table.suit)
    if table.hand_sizes[player] == 0:
        win_round(table, player)
        return
    if table.powers[card] == REVERSES:
        table.direction = -table.direction
        report(table, events.REVERSE, player)
    if rank_or_joker(card) == table.wild:
        table.phase = WILD_SUIT
    else:
        check_last_card(table)


@compiled
def name_suit(table: Struct, suit: int) -> None:
    table.suit = suit
    memory.note_named(table, suit)
    report(table, events.NAME, table.seat, number=suit)
    if table.phase == JOKER_SUIT:
        table.phase = TURN
    else:
        check_last_card(table)


@compiled
def check_last_card(table: Struct) -> None:
    if table.last_card and table.hand_sizes[table.player] == 1:
        table.phase = LAST_CARD
    else:
        use_power(table)


@compiled
def call_or_forget(table: Struct, called: bool) -> None:
    report(table, events.CALL if called else events.FORGET, table.player)
    if called:
        use_power(table)
    else:
        table.phase = CATCHING
        table.seat = after(table, table.player)


@compiled
def catch_or_miss(table: Struct, caught: bool) -> None:
    report(table, events.CATCH if caught else events.MISS, table.seat, other=table.player)
    table.seat = after(table, table.seat)
    if caught:
        take_penalty(table, CARDS_WHEN_CAUGHT)
    elif table.seat == table.player:
        report(table, events.UNNOTICED, table.player)
    if caught or table.seat == table.player:
        use_power(table)


@compiled
def use_power(table: Struct) -> None:
    """Apply the power, if any, of the card just played, and give out the next turn."""
    top, player = top_card(table), table.player
    power, next_player = table.powers[top], after(table, player)
    if top == JOKER:
        table.penalty = CARDS_FOR_A_JOKER
        report(table, events.OWE, next_player, number=table.penalty)
        give_turn(table, next_player, JOKER_PENALTY)
    elif power == DRAWS:
        table.penalty = min(table.penalty + table.draws[top], MAX_DECK)
        report(table, events.OWE, next_player, number=table.penalty)
        give_turn(table, next_player, DRAW_PENALTY)
    elif power == GOES_AGAIN:
        give_turn(table, player, PLAY_AGAIN)
    elif power == SKIPS:
        report(table, events.SKIP, next_player)
        give_turn(table, after(table, next_player), TURN)
    else:
        give_turn(table, next_player, TURN)


@compiled
def draw(table: Struct) -> None:
    player = table.player
    if table.penalty == 0:
        memory.note_no_play(table, not table.free_draw)
        piles.take_cards(table, player, 1)
        table.phase = DRAWN
        return
    take_penalty(table, table.penalty)
    table.penalty = 0
    if table.phase == JOKER_PENALTY:
        table.phase = JOKER_SUIT
    else:
        give_turn(table, after(table, player), TURN)


@compiled
def take_penalty(table: Struct, cards: int) -> None:
    report(table, events.PENALTY, table.player, number=cards)
    piles.take_cards(table, table.player, cards)


@compiled
def pass_turn(table: Struct) -> None:
    report(table, events.PASS, table.player)
    if table.phase != PLAY_AGAIN:
        memory.note_no_play(table, table.phase == TURN)
    table.passes += table.phase == TURN
    if table.passes == table.players:  # The round is blocked.
        win_round(table, holder_of_fewest_points(table))
    else:
        give_turn(table, after(table, table.player), TURN)


# Scoring


@compiled
def points_in_hand(table: Struct, seat: int) -> int:
    points, cards = 0, table.holds[seat]
    while cards:
        card, cards = bitset.lowest(cards), bitset.without_lowest(cards)
        points += table.hands[seat, card] * card_points(card, wild_cards(table.wild))
    return points


@compiled
def holder_of_fewest_points(table: Struct) -> int:
    """Between equals, the one who was dealt to last."""
    winner: int = table.dealer
    for places_right in range(1, table.players):
        seat = episode.seat_at(table, table.dealer, -places_right)
        if points_in_hand(table, seat) < points_in_hand(table, winner):
            winner = seat
    return winner


@compiled
def win_round(table: Struct, winner: int) -> None:
    total = 0
    for seat in range(table.players):
        points = 0 if seat == winner else points_in_hand(table, seat)
        total += points
        if table.pays_points:
            table.rewards[seat] -= points / POINTS_PER_REWARD
            table.rewards[winner] += points / POINTS_PER_REWARD
    table.scores[winner] += total
    report(table, events.WIN, winner, number=total)
    if table.scores[winner] < table.target:
        table.dealer = episode.seat_at(table, table.dealer, LEFT)
        deal(table)
        return
    if not table.pays_points:
        episode.pay(table, winner, 1.0)
    table.won[winner] = True
    table.phase = OVER
    table.penalty = 0
    episode.end_episode(table, episode.TERMINATED)
