"""Old Maid in words."""

import re
from collections.abc import Callable
from typing import Any

from cardnight.envs.compiled import bitset
from cardnight.envs.compiled.compiling import Struct
from cardnight.envs.language.parser import TYPED_CARDS, Choices, Typed, from_menu
from cardnight.envs.language.vocabulary import counted, listed, the
from cardnight.envs.language.wording import RuleLine, Wording
from cardnight.envs.old_maid.table import (
    MAX_HAND,
    NONE,
    PHASE_NAMES,
    RAISE_NONE,
    RAISING,
    card_names,
)
from cardnight.errors import InputError


class OldMaidWording(Wording):
    how_to_play = (
        "All the cards are dealt, and pairs go down on the table.",
        "On your turn, take one card from your neighbour's fan without seeing it.",
        "When you have no cards left, you are safe.",
        "One card has no partner. Whoever is left with that Old Maid loses.",
    )

    def rules_in_force(self) -> list[RuleLine]:
        options, cards = self.options, ["QS"]
        pairs = "Cards pair by rank. The queen of spades is the Old Maid."
        if options.any_queen:
            pairs = "Cards pair by rank. Any two queens pair, and the odd queen loses."
        elif options.deck == "picture":
            pairs, cards = "Two cards with the same picture make a pair.", ["P7", "OM"]
        fan = "Every fan is shuffled, so the game is pure chance."
        if options.tease:
            fan = "Before you offer your fan, you may push one card up as a tease."
        return [RuleLine("The cards", pairs, cards), RuleLine("The fan", fan)]

    def _hand(self, seat: int) -> list[str]:
        return [
            card_names(self.options)[card] for card in bitset.members_of(self.table.hands[seat])
        ]

    def facts(self, view: Struct, name_of: Callable[[int], str]) -> list[str]:
        table = self.table
        lines = [f"You hold {listed([*map(the, self._hand(0))] or ['no card'])}."]
        for place in range(1, self.options.players):
            held = counted(int(view.hand_sizes[place]), "card")
            lines.append(
                f"{name_of(place)} {f'holds {held}' if view.hand_sizes[place] else 'is safe'}."
            )
        lines.append(f"Pairs laid down: {table.pairs.sum()}.")
        if not view.phase[-1]:
            lines.append(f"{name_of(table.offerer)} offers the fan to {name_of(table.taker)}.")
        if table.raised_position != NONE:
            lines.append(f"Card {table.raised_position + 1} of the fan is raised.")
        return lines

    @staticmethod
    def data(view: Struct, options: Any) -> dict[str, Any]:
        return {
            "hand": [card_names(options)[card] for card in view["hand"].nonzero()[0]],
            "phase": PHASE_NAMES[view["phase"].argmax()],
            **{
                name: int(view[name].argmax()) if view[name].any() else None
                for name in ("old_maid_at", "raised_at")
            },
            **{name: int(view[name].sum()) for name in ("offerer", "taker", "pairs")},
            "hand_sizes": view["hand_sizes"][: options.players].astype(int).tolist(),
        }

    def prompt(self, name_of: Callable[[int], str]) -> str:
        if self.table.phase == RAISING:
            return f"Push a card up to tease {name_of(self.table.taker)}, or none."
        return f"Your turn. Take a card from {name_of(self.table.offerer)}."

    def choice(self, action: int) -> dict[str, Any]:
        if self.table.phase != RAISING:
            raised = ", the raised one" if action == self.table.raised_position else ""
            return {"label": f"take card {action + 1}{raised}", "position": action}
        if action == RAISE_NONE:
            return {"label": "raise none"}
        card = self._hand(self.table.seat)[-MAX_HAND:][action]
        return {"label": f"raise {the(card)}", "card": card}

    @staticmethod
    def read_move(text: str, choices: Choices) -> Typed | None:
        taking = "position" in choices[0]
        if move := from_menu(text.removeprefix("take ") if taking else text, choices):
            return Typed(move)
        if taking:
            raised = [each for each in choices if "raised" in each["label"]]
            return Typed(raised[0]["move"]) if raised and text == "raised" else None
        if text in ("none", "no", "pass"):
            return Typed("raise none")
        if text not in TYPED_CARDS:
            return None
        for choice in choices:
            if choice.get("card") == TYPED_CARDS[text]:
                return Typed(choice["move"])
        raise InputError(f"You do not hold {the(TYPED_CARDS[text])}.")

    @staticmethod
    def advice(choices: Choices) -> str:
        if "position" in choices[0]:
            return f"Type the number of a card in the fan, from 1 to {len(choices)}."
        return Wording.advice(choices)

    @staticmethod
    def retold(sentence: str) -> str:
        return re.sub(r"at position (\d+)", lambda at: f"(card {int(at[1]) + 1})", sentence)
