"""Crazy Eights in words."""

import re
from collections.abc import Callable
from typing import Any

import numpy as np

from cardnight.envs.cards import SUIT_LETTERS, SUIT_NAMES
from cardnight.envs.compiled import bitset
from cardnight.envs.compiled.arrays import Floats
from cardnight.envs.compiled.compiling import Struct
from cardnight.envs.crazy_eights import rule_book
from cardnight.envs.crazy_eights.counting import top_of
from cardnight.envs.crazy_eights.refusals import (
    barred_last_card,
    what_answers,
    what_fits,
    what_it_costs,
)
from cardnight.envs.crazy_eights.table import (
    ACTION_NAMES,
    ANSWERING,
    CALL,
    CARD_NAMES,
    CARDS,
    CATCH,
    DRAW,
    LEFT,
    MAY_PLAY_ANY,
    MUST_PASS,
    NAME_SUIT,
    PASS,
    PHASE_NAMES,
    rank_or_joker,
    top_card,
)
from cardnight.envs.crazy_eights.view import SCORE_UNIT
from cardnight.envs.language.parser import TYPED_CARDS, Choices, Typed, from_menu
from cardnight.envs.language.vocabulary import counted, listed, the
from cardnight.envs.language.wording import RuleLine, Wording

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


def _cards(copies: Floats) -> list[str]:
    return [CARD_NAMES[card] for card in np.arange(CARDS).repeat(copies.astype(int)).tolist()]


class CrazyEightsWording(Wording):
    how_to_play = (
        "Be the first to get rid of all your cards.",
        "On your turn, play a card that fits: one of the same suit or rank as the top card.",
    )

    def rules_in_force(self) -> list[RuleLine]:
        return rule_book.rules_in_force(self.options)

    def facts(self, view: Struct, name_of: Callable[[int], str]) -> list[str]:
        table, places = self.table, range(self.options.players)
        hand, discards = _cards(view.hand), _cards(view.discards)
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
            lines.append(f"The penalty to be taken is {counted(table.penalty, 'card')}.")
        if table.target:
            scores = [f"{name_of(place)} has {table.scores[place]}" for place in places]
            points = "penalty points" if self.options.low_scores_win else "scores"
            lines.append(f"The {points}: {listed(scores)}.")
        return lines

    @staticmethod
    def data(view: Struct, options: Any) -> dict[str, Any]:
        phase, places = PHASE_NAMES[view["phase"].argmax()], slice(options.players)
        return {
            "hand": _cards(view["hand"]),
            "top": CARD_NAMES[top_of(view)],
            "suit": None if phase in UNNAMED else SUIT_NAMES[view["suit"].argmax()],
            "phase": phase,
            "wild": options.wild,
            "powers": dict(options.card_powers),
            **{name: int(view[name]) for name in ("penalty", "direction", "stock_size")},
            "discards": _cards(view["discards"]),
            "hand_sizes": view["hand_sizes"][places].astype(int).tolist(),
            "scores": [round(SCORE_UNIT * each) for each in view["scores"][places].tolist()],
        }

    def prompt(self, name_of: Callable[[int], str]) -> str:
        table, phase = self.table, PHASE_NAMES[self.table.phase]
        legal = bitset.members_of(table.legal)
        can_play = legal[0] < CARDS
        if phase in NAMING:
            return "Name a suit."
        if phase in ("last_card", "catch"):
            return ""  # A prompt would spoil the rule: players must remember for themselves.
        if table.penalty or table.phase == ANSWERING:
            if can_play:
                return f"Play {what_answers(table)}, or {what_it_costs(table)}."
            return f"{barred_last_card(table)} {what_it_costs(table).capitalize()}.".strip()
        if phase == "play_again":
            if can_play:
                return "Play one more card, or pass."
            return barred_last_card(table) or "Nothing more fits."
        if phase == "drawn":
            return self._after_a_draw(legal)
        if can_play:
            return f"Your turn. Play {what_fits(table)}."
        why = barred_last_card(table) or "Nothing fits."
        return f"{why} {'Draw a card' if DRAW in legal else 'There is no card to draw'}."

    def _after_a_draw(self, legal: list[int]) -> str:
        table = self.table
        if table.after_draw == MUST_PASS:
            return "Drawing ends your turn."
        is_any = table.after_draw == MAY_PLAY_ANY
        if legal[0] < CARDS:
            other = {DRAW: ", or draw again", PASS: ", or pass"}.get(legal[-1], "")
            return f"Play {what_fits(table) if is_any else the(CARD_NAMES[table.drawn])}{other}."
        why = "Nothing fits." if is_any else "You cannot play that one."
        return why + " Draw again." * (DRAW in legal)

    def choice(self, action: int) -> dict[str, Any]:
        name = ACTION_NAMES[action]
        if action < CARDS:
            is_wild = rank_or_joker(action) == self.table.wild
            return {"label": f"play {the(name)}", "card": name} | (
                {"wild": True} if is_wild else {}
            )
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
        plain = {choice.get("card") for choice in choices if "wild" not in choice}
        if card in _CARDS and _CARDS[card] not in plain and suit in _SUITS:
            return Typed(_CARDS[card], calling, _SUITS[suit])
        return None
