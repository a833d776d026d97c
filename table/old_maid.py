"""Old Maid at the table."""

from collections import Counter
from collections.abc import Iterable
from functools import cached_property
from typing import ClassVar, cast

from cardnight.envs.old_maid.options import OldMaidOptions
from cardnight.envs.old_maid.table import RAISE_NONE, card_names, deck, kind_of
from cardnight.table.presenter import Presenter, Shown, State, event, moving
from cardnight.table.words import CARD_WORDS, RANK_WORDS, Onlooker, counted, the


class OldMaidPresenter(Presenter):
    how_to_play = (
        "All the cards are dealt, and pairs go down on the table.",
        "On your turn, take one card from your neighbour's fan without seeing it.",
        "When you have no cards left, you are safe.",
        "One card has no partner. Whoever is left with that Old Maid loses.",
    )
    titles: ClassVar = {
        "deck": "Deck",
        "standard": "Playing cards",
        "picture": "Pictures",
        "tease": "Tease",
        "any_queen": "Any queen",
    }

    @property
    def options(self) -> OldMaidOptions:
        return cast(OldMaidOptions, self.rules.options)

    @cached_property
    def _deck(self) -> Counter[str]:
        names = card_names(self.options)
        return Counter(names[card] for card in deck(self.options))

    @cached_property
    def _kinds(self) -> dict[str, int]:
        """Two cards of one kind make a pair."""
        names = card_names(self.options)
        return {name: kind_of(self.table, card) for card, name in enumerate(names)}

    def rules_in_force(self) -> list[str]:
        options = self.options
        lines = []
        if options.any_queen:
            lines.append("Any two queens pair, and the odd queen loses.")
        elif options.deck == "standard":
            lines.append("Cards pair by rank. The queen of spades is the Old Maid.")
        if options.tease:
            return [*lines, "Before you offer your fan, you may push one card up as a tease."]
        return [*lines, "Every fan is shuffled, so the game is pure chance."]

    def whose_turn(self, state: State) -> int:
        return int(state["seat"])

    def middle(self, state: State, eyes: Onlooker) -> Shown:
        held = Counter(card for hand in state["hands"] for card in hand)
        down = self._deck - held
        playing = state["phase"] != "over"
        return {
            "pairs": self._pairs(down.elements()),
            "fan": eyes.shown(state["fan"], state["offerer"]) if playing else [],
            "raised": state["raised"] if playing else None,
            "offerer": state["offerer"] if playing else None,
            "taker": state["taker"] if playing else None,
            "old_maid": None if self.options.any_queen else "OM" if "OM" in self._deck else "QS",
        }

    def _pairs(self, cards: Iterable[str]) -> list[list[str]]:
        ordered = sorted(cards, key=self._kinds.__getitem__)
        return [ordered[first : first + 2] for first in range(0, len(ordered), 2)]

    def prompt(self, state: State, eyes: Onlooker) -> str:
        offerer, taker = state["offerer"], state["taker"]
        if state["seat"] != eyes.me:
            return f"{eyes.does(offerer, 'offer')} the fan to {eyes.name(taker)}"
        if state["phase"] == "raise":
            return f"Push a card up to tease {eyes.name(taker)}, or none."
        return f"Your turn. Take a card from {eyes.name(offerer)}."

    def choice(self, state: State, action: int) -> Shown:
        if state["phase"] == "take":
            raised = ", the raised one" if action == state["raised"] else ""
            return {"label": f"take card {action + 1}{raised}", "position": action}
        if action == RAISE_NONE:
            return {"label": "raise none"}
        card = state["hands"][state["seat"]][action]
        return {"label": f"raise {the(card)}", "card": card}

    def refusal(self, state: State, action: int) -> str:
        cards = counted(len(state["hands"][state["offerer"]]), "card")
        if state["phase"] == "take":
            return f"Take one card from the fan, which has {cards}."
        return f"You hold only {cards}."

    def dealing(self, state: State, eyes: Onlooker) -> list[Shown]:
        names, players = card_names(self.options), self.options.players
        # Old Maid never draws from the stock, so it still holds the order of the deal.
        order = self.table.stock[: self.table.deck_size][::-1].tolist()
        dealt = [[names[card] for card in sorted(order[seat::players])] for seat in range(players)]
        hands = [eyes.shown(hand, seat) for seat, hand in enumerate(dealt)]
        dealer = state["dealer"]
        events = [event("deal", dealer, f"{eyes.does(dealer, 'deal')} all the cards.", hands=hands)]
        for seat, hand in enumerate(state["hands"]):
            pairs = self._pairs((Counter(dealt[seat]) - Counter(hand)).elements())
            if pairs:
                text = f"{eyes.does(seat, 'lay')} down {counted(len(pairs), 'pair')}."
                cards = [card for pair in pairs for card in pair]
                events.append(event("pairs", seat, text, **moving(cards, seat, "pairs")))
            if not hand:
                events.append(_safe(seat, eyes))
        return events

    def events(self, before: State, action: int, after: State, eyes: Onlooker) -> list[Shown]:
        offerer, taker = before["offerer"], before["taker"]
        if before["phase"] == "raise":
            what = "no card" if action == RAISE_NONE else "a card"
            if action != RAISE_NONE and eyes.sees(offerer):
                what = the(before["hands"][offerer][action])
            return [event("raise", offerer, f"{eyes.does(offerer, 'raise')} {what}.")]
        card, raised = before["fan"][action], action == before["raised"]
        what = "the raised card" if raised else "a card"
        if eyes.sees(offerer, taker):
            what = f"{what}, {the(card)}," if raised else the(card)
        text = f"{eyes.does(taker, 'take')} {what} from {eyes.name(offerer)}."
        taken = moving(eyes.shown([card], offerer, taker), "fan", taker)
        events = [event("take", taker, text, position=action, **taken)]
        for partner in set(before["hands"][taker]) - set(after["hands"][taker]):
            word = CARD_WORDS[card] if self.options.deck == "picture" else RANK_WORDS[card[0]]
            text = f"{eyes.does(taker, 'lay')} down a pair of {_plural(word)}."
            pair = moving([partner, card], taker, "pairs")
            events.append(event("pair", taker, text, says="A pair!", **pair))
        return events + [_safe(seat, eyes) for seat in (offerer, taker) if not after["hands"][seat]]

    def result(self, state: State, eyes: Onlooker) -> Shown | None:
        loser = state["loser"]
        if loser is None:
            return None
        detail = "Everyone else is safe." if eyes.me is None else "You are safe. Well done!"
        return {
            "headline": f"{eyes.does(loser, 'have')} the Old Maid!",
            "detail": "She likes you best. Try again?" if loser == eyes.me else detail,
            "winners": [seat for seat in range(self.options.players) if seat != loser],
        }


def _safe(seat: int, eyes: Onlooker) -> Shown:
    return event("safe", seat, f"{eyes.does(seat, 'are')} out of cards, and safe.", says="Safe!")


def _plural(word: str) -> str:
    return word if word == "fish" else f"{word[:-1]}ies" if word.endswith("y") else f"{word}s"
