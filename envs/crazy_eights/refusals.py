"""Explains why a move of Crazy Eights is illegal. Only rules.py decides whether it is."""

from cardnight.envs.cards import RANK_LETTERS, SUIT_NAMES
from cardnight.envs.compiled import bitset
from cardnight.envs.compiled.compiling import Struct
from cardnight.envs.crazy_eights.rules import (
    answers_to_penalty,
    fitting_cards,
    must_draw_again,
    playable_cards,
)
from cardnight.envs.crazy_eights.table import (
    CALL,
    CARD_NAMES,
    CARDS,
    CATCH,
    DRAW,
    JOKER,
    NAME_SUIT,
    PASS,
    PHASE_NAMES,
    top_card,
)
from cardnight.envs.language.vocabulary import CARD_WORDS, a_card_of, any_of, counted, listed, the

_FIRST = {
    "name_suit": "Name a suit first.",
    "joker_suit": "Name a suit first.",
    "last_card": "Call your last card first, or pass.",
    "catch": "Catch the player who did not call, or pass.",
}


def why_illegal(table: Struct, action: int) -> str:
    phase, penalty = PHASE_NAMES[table.phase], counted(table.penalty, "card")
    if action in (CALL, CATCH) and not table.last_card:
        return "The last-card rule is not in this game."
    if NAME_SUIT + table.suits <= action < DRAW:
        return f"There are no {SUIT_NAMES[action - NAME_SUIT]} in this deck."
    if phase in _FIRST:
        return _FIRST[phase]
    if action == CALL:
        return "The last card is called just after the play that leaves it."
    if action == CATCH:
        return "There is nobody to catch just now."
    if action < CARDS:
        return _why_not_card(table, action)
    if action < DRAW:
        return (
            f"A suit is named only after {_wild_rank(table)}{' or a joker' * bool(table.jokers)}."
        )
    if table.penalty:
        return f"You cannot pass: you have {penalty} to take."
    if action == PASS:
        can_play = phase == "turn" and playable_cards(table)
        return "You have a card that fits." if can_play else "Draw a card before you pass."
    if phase == "play_again":
        top = the(CARD_NAMES[top_card(table)])
        return f"You cannot draw after {top}. Play one more card, or pass."
    if phase == "drawn" and bitset.has(table.legal, table.drawn):
        return "You have drawn already. Play that card, or pass."
    if phase == "drawn" and not table.until_playable:
        return "You have drawn already, so you must pass."
    if phase == "drawn" and not must_draw_again(table):
        return f"You have drawn {table.draw_limit} cards, which is the limit, so you must pass."
    if phase == "turn" and playable_cards(table) and not table.free_draw:
        return "You have a card that fits, so you must play."
    return "There is no card left to draw."


def _why_not_card(table: Struct, card: int) -> str:
    phase, name = PHASE_NAMES[table.phase], CARD_NAMES[card]
    penalty = counted(table.penalty, "card")
    if card != JOKER and not bitset.has(table.deck_cards, card):
        return f"The {CARD_WORDS[name]} is not in this deck."
    if not table.hands[table.seat, card]:
        return f"You do not hold {the(name)}."
    if table.penalty and not bitset.has(answers_to_penalty(table), card):
        top = CARD_NAMES[top_card(table)]
        if answers := what_answers(table):
            return f"Only {answers} answers {a_card_of(top[0])}. Otherwise take {penalty}."
        return f"Nothing answers {'a joker' if top == 'JK' else the(top)}. Take {penalty}."
    if phase == "drawn" and card != table.drawn:
        return "After drawing you may play only the card that you drew."
    if bitset.has(fitting_cards(table), card):
        return f"You cannot go out on {the(name)}, because it has a special power."
    return f"The {CARD_WORDS[name]} does not fit. You need {what_fits(table)}."


def barred_last_card(table: Struct) -> str:
    """Why the seat's only card cannot be played although it fits, or "" if that is not so."""
    card, *others = bitset.members_of(table.holds[table.seat])
    fits = bitset.has(fitting_cards(table), card)
    answers = not table.penalty or bitset.has(answers_to_penalty(table), card)
    barred = fits and answers and not others and not playable_cards(table)
    return _why_not_card(table, card) if barred else ""


def what_fits(table: Struct) -> str:
    """The cards that fit, in words, such as "a heart, a 9 or an 8"."""
    top = top_card(table)
    ranks = [] if top == JOKER else [a_card_of(CARD_NAMES[top][0])]
    kinds = [f"a {SUIT_NAMES[table.suit].removesuffix('s')}", *ranks, _wild_rank(table)]
    if bitset.has(playable_cards(table), JOKER):
        kinds.append("a joker")
    return listed([*dict.fromkeys(kinds)], "or")


def what_answers(table: Struct) -> str:
    """The cards that pass the penalty on, in words, or "" if the deck has none but the top card."""
    answers = answers_to_penalty(table)
    if bitset.size(answers) * table.decks < 2:
        return ""
    return any_of(_names(answers), _names(table.deck_cards & ~bitset.only(JOKER)))


def _names(cards: int) -> list[str]:
    return [CARD_NAMES[card] for card in bitset.members_of(cards)]


def _wild_rank(table: Struct) -> str:
    return a_card_of(RANK_LETTERS[table.wild])
