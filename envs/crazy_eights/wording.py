"""Crazy Eights in words."""

import re
from collections.abc import Callable
from typing import Any

import numpy as np

from cardnight.envs.cards import SUIT_LETTERS, SUIT_NAMES
from cardnight.envs.compiled import bitset
from cardnight.envs.compiled.compiling import Struct
from cardnight.envs.crazy_eights.options import SPECIAL_RULES
from cardnight.envs.crazy_eights.refusals import barred_last_card, what_fits
from cardnight.envs.crazy_eights.table import (
    ACTION_NAMES,
    CALL,
    CARD_NAMES,
    CARDS,
    CATCH,
    DRAW,
    LEFT,
    NAME_SUIT,
    PHASE_NAMES,
    top_card,
)
from cardnight.envs.language.parser import TYPED_CARDS, Choices, Typed, from_menu
from cardnight.envs.language.vocabulary import counted, listed, the
from cardnight.envs.language.wording import Wording

NAMING = ("name_suit", "joker_suit")
UNNAMED = (*NAMING, "joker_penalty")  # The phases with no suit to follow.

_CALL = re.compile(r"\s*\b(call last|last|call)\b")
_CARDS = {text: card for text, card in TYPED_CARDS.items() if card in CARD_NAMES}
_SUITS = {word: name for name in SUIT_NAMES for word in (name, name[:-1], name[0])}
_WORDS = {
    **_SUITS,
    **dict.fromkeys(("draw", "take", "d"), "draw"),
    **dict.fromkeys(("pass", "p"), "pass"),
    **dict.fromkeys(("catch", "caught", "caught you"), "catch"),
}


class CrazyEightsWording(Wording):
    how_to_play = (
        "Play a card of the same suit or the same rank as the top card.",
        "An eight always fits, and you name the next suit.",
        "If nothing fits, draw a card. You may play it if it fits.",
        "Empty your hand first to score the cards that the others still hold.",
    )

    def rules_in_force(self) -> list[str]:
        options = self.options
        lines = [SPECIAL_RULES[rule] for rule in options.special]
        if options.draw == "until_playable":
            lines.append("When you draw, go on drawing until a card fits.")
        if options.free_draw:
            lines.append("You may draw although a card fits.")
        if options.match:
            lines.append(f"The first to reach {options.points_to_win} points wins the match.")
        return lines

    def facts(self, view: Struct, name_of: Callable[[int], str]) -> list[str]:
        table, places = self.table, range(self.options.players)
        hand, discards = (
            np.repeat(CARD_NAMES, each.astype(int)) for each in (view.hand, view.discards)
        )
        lines = [f"You hold {listed([*map(the, hand)] or ['no card'])}."]
        lines += [
            f"{name_of(at)} holds {counted(int(view.hand_sizes[at]), 'card')}." for at in places[1:]
        ]
        lines.append(f"The top card is {the(CARD_NAMES[top_card(table)])}.")
        if PHASE_NAMES[table.phase] not in UNNAMED:
            lines.append(f"The suit to follow is {SUIT_NAMES[table.suit]}.")
        lines.append(f"The discards are {' '.join(discards).replace('T', '10')}.")
        lines.append(f"The stock has {counted(table.stock_size, 'card')}.")
        if len(places) > 2:
            lines.append(f"Play goes to the {'left' if table.direction == LEFT else 'right'}.")
        if table.player:
            lines.append(f"It is {name_of(table.player)}'s turn.")
        if table.penalty:
            lines.append(f"{counted(table.penalty, 'card')} are waiting to be taken.")
        if table.target:
            scores = [f"{name_of(place)} has {table.scores[place]}" for place in places]
            lines.append(f"The scores: {listed(scores)}.")
        return lines

    def prompt(self, name_of: Callable[[int], str]) -> str:
        table, phase = self.table, PHASE_NAMES[self.table.phase]
        legal = bitset.members_of(table.legal)
        can_play, penalty = legal[0] < CARDS, counted(table.penalty, "card")
        if phase in NAMING:
            return "Name a suit."
        if phase in ("last_card", "catch"):
            return ""  # A prompt would spoil the rule: players must remember for themselves.
        if table.penalty:
            if can_play:
                return f"Play a 2, or take {penalty}."
            return f"{barred_last_card(table)} Take {penalty}.".strip()
        if phase == "play_again":
            if can_play:
                return "Play one more card, or pass."
            return barred_last_card(table) or "Nothing more fits."
        if phase == "drawn" and can_play:
            return f"Play {the(CARD_NAMES[table.drawn])}, or pass."
        if phase == "drawn":
            return "You cannot play that one." + (" Draw again." if DRAW in legal else "")
        if can_play:
            return f"Your turn. Play {what_fits(table)}."
        why = barred_last_card(table) or "Nothing fits."
        return f"{why} {'Draw a card' if DRAW in legal else 'There is no card to draw'}."

    def choice(self, action: int) -> dict[str, Any]:
        name = ACTION_NAMES[action]
        if action < CARDS:
            return {"label": f"play {the(name)}", "card": name}
        if action < DRAW:
            return {"label": f"name {name}", "suit": SUIT_LETTERS[action - NAME_SUIT]}
        if action == DRAW and self.table.penalty:
            return {"label": f"take {counted(self.table.penalty, 'card')}"}
        return {"label": {CALL: "call Last card!", CATCH: "call Caught you!"}.get(action, name)}

    @staticmethod
    def read_move(text: str, choices: Choices) -> Typed | None:
        text, calls = _CALL.subn("", text)
        text, calling = text.strip(), calls > 0
        if calling and not text:
            return Typed("call")
        words = _WORDS | _SUITS if any("suit" in choice for choice in choices) else _WORDS
        if move := _CARDS.get(text) or words.get(text) or from_menu(text, choices):
            return Typed(move, calling)
        card, _, suit = text.rpartition(" ")
        if _CARDS.get(card, "").startswith("8") and suit in _SUITS:
            return Typed(_CARDS[card], calling, _SUITS[suit])
        return None
