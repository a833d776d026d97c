"""Explains why a move of Crazy Eights is illegal. Only rules.py decides whether it is."""

from cardnight.envs.cards import SUIT_NAMES
from cardnight.envs.compiled import bitset
from cardnight.envs.compiled.compiling import Struct
from cardnight.envs.crazy_eights.rules import cards_that_fit, playable_cards
from cardnight.envs.crazy_eights.table import (
    CALL,
    CARD_NAMES,
    CARDS,
    CATCH,
    DRAW,
    JOKER,
    PASS,
    PHASE_NAMES,
    top_card,
)
from cardnight.envs.language.vocabulary import CARD_WORDS, RANK_WORDS, counted, listed, the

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
    if phase in _FIRST:
        return _FIRST[phase]
    if action == CALL:
        return "The last card is called just after the play that leaves it."
    if action == CATCH:
        return "There is nobody to catch just now."
    if action < CARDS:
        return _why_not_card(table, action)
    if action < DRAW:
        return "A suit is named only after an 8 or a joker."
    if table.penalty:
        return f"You cannot pass: there are {penalty} to take."
    if action == PASS:
        can_play = phase == "turn" and playable_cards(table)
        return "You have a card that fits." if can_play else "Draw a card before you pass."
    if phase == "play_again":
        return "You cannot draw after a 7. Play one more card, or pass."
    if phase == "drawn" and bitset.has(table.legal, table.drawn):
        return "You have drawn already. Play that card, or pass."
    if phase == "drawn" and not table.until_playable:
        return "You have drawn already, so you must pass."
    if phase == "turn" and playable_cards(table) and not table.free_draw:
        return "You have a card that fits, so you must play."
    return "There is no card left to draw."


def _why_not_card(table: Struct, card: int) -> str:
    phase, name = PHASE_NAMES[table.phase], CARD_NAMES[card]
    penalty = counted(table.penalty, "card")
    if not table.hands[table.seat, card]:
        return f"You do not hold {the(name)}."
    if phase == "joker_penalty":
        return f"Nothing answers a joker. Take {penalty}."
    if phase == "two_penalty" and not name.startswith("2"):
        return f"Only a 2 answers a 2. Otherwise take {penalty}."
    if phase == "drawn" and card != table.drawn:
        return "After drawing you may play only the card that you drew."
    if bitset.has(cards_that_fit(table.suit, top_card(table)), card):
        return f"You cannot go out on {the(name)}, because it has a special power."
    return f"The {CARD_WORDS[name]} does not fit. You need {what_fits(table)}."


def barred_last_card(table: Struct) -> str:
    """Why the seat's only card cannot be played although it fits, or "" if that is not so."""
    card, *others = bitset.members_of(table.holds[table.seat])
    fits = bitset.has(cards_that_fit(table.suit, top_card(table)), card)
    answers = not table.penalty or (top_card(table) != JOKER and CARD_NAMES[card][0] == "2")
    barred = fits and answers and not others and not playable_cards(table)
    return _why_not_card(table, card) if barred else ""


def what_fits(table: Struct) -> str:
    """The cards that fit, in words, such as "a heart, a 9 or an 8"."""
    top = top_card(table)
    ranks = ["8"] if top == JOKER else dict.fromkeys([RANK_WORDS[CARD_NAMES[top][0]], "8"])
    kinds = [SUIT_NAMES[table.suit].removesuffix("s"), *ranks]
    if bitset.has(playable_cards(table), JOKER):
        kinds.append("joker")
    return listed([f"{'an' if kind in ('ace', '8') else 'a'} {kind}" for kind in kinds], "or")
