"""Old Maid at the card table."""

from collections import Counter
from collections.abc import Iterable
from functools import cached_property
from itertools import count
from typing import Any, ClassVar, cast

from cardnight.envs.engine.events import Event
from cardnight.envs.language.vocabulary import CARD_WORDS, RANK_WORDS, counted, the
from cardnight.envs.old_maid.options import OldMaidOptions
from cardnight.envs.old_maid.table import card_names, deck, kind_of
from cardnight.table.presenters.onlooker import Onlooker
from cardnight.table.presenters.presenter import Presenter, Shown, Span, State, event, moving


class OldMaidPresenter(Presenter):
    titles: ClassVar = {
        "standard": "Playing cards",
        "picture": "Pictures",
    }
    levels = dict.fromkeys(("hopeful", "wary", "bluffer", "sly"), "Easy")
    aim = "ending up safe"
    placing = ("pairs", "fan", "raised", "offerer")
    beats: ClassVar = {"deal": 2.2, "take": 0.9}  # Time to see the hand, and a new pair's cards.
    commands = {"7h, none": "with tease: raise that card, or none"}  # noqa: RUF012
    marks_playable, empty_hand = False, "safe"

    @property
    def options(self) -> OldMaidOptions:
        return cast(OldMaidOptions, self.rules.options)

    @cached_property
    def _deck(self) -> Counter[str]:
        names = card_names(self.options)
        return Counter(names[card] for card in deck(self.options))

    @cached_property
    def _kinds(self) -> dict[str, int]:
        """Each card's kind, by its name. Two cards of one kind make a pair."""
        names = card_names(self.options)
        return {name: kind_of(self.table, card) for card, name in enumerate(names)}

    @cached_property
    def _old_maid(self) -> str | None:
        return None if self.options.any_queen else "OM" if "OM" in self._deck else "QS"

    @cached_property
    def signs(self) -> dict[str, str]:
        """The picture deck's Old Maid needs none."""
        return {"QS": "Old Maid"} if self._old_maid == "QS" else {}

    def whose_turn(self, state: State) -> int:
        return int(state["seat"])

    def who_is_next(self, state: State) -> int:
        hands, seat = state["hands"], self.whose_turn(state)
        return next(at % len(hands) for at in count(seat + 1) if hands[at % len(hands)])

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
            "old_maid": self._old_maid,
        }

    def _pairs(self, cards: Iterable[str]) -> list[list[str]]:
        ordered = sorted(cards, key=self._kinds.__getitem__)
        return [ordered[first : first + 2] for first in range(0, len(ordered), 2)]

    def prompt(self, state: State, eyes: Onlooker) -> str:
        offerer, taker = state["offerer"], state["taker"]
        if state["seat"] != eyes.me:
            return f"{eyes.does(offerer, 'offer')} the fan to {eyes.name(taker)}"
        return self.wording.prompt(eyes.name)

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

    # What happened

    def together(self, event: Event) -> object:
        return "deal" if event.kind in ("round", "deal") else (event.kind, event.seat)

    def narrate(self, state: State, events: list[Event], eyes: Onlooker) -> list[Shown]:
        kind, seat, card, other, number = cast(Any, events[0])
        cards = [each.card for each in events]
        match kind:
            case "round":
                return [event("deal", seat, f"{eyes.does(seat, 'deal')} all the cards.")]
            case "pair" if state["phase"] == "deal":
                text = f"{eyes.does(seat, 'lay')} down {counted(len(cards) // 2, 'pair')}."
                return [event("pairs", seat, text, **moving(cards, seat, "pairs"))]
            case "pair":
                word = CARD_WORDS[card] if self.options.deck == "picture" else RANK_WORDS[card[0]]
                text = f"{eyes.does(seat, 'lay')} down a pair of {_plural(word)}."
                return [event(kind, seat, text, says="A pair!", **moving(cards, seat, "pairs"))]
            case "safe":
                text = f"{eyes.does(seat, 'are')} out of cards, and safe."
                return [event(kind, seat, text, says="Safe!", moods={seat: "glad"})]
            case "raise" | "no_raise":
                what = the(card) if card else "a card" if kind == "raise" else "no card"
                return [event("raise", seat, f"{eyes.does(seat, 'raise')} {what}.")]
            case "take":
                what = the(card) + " (Old Maid)" * (card in self.signs) if card else "a card"
                if number == state["raised"]:
                    what = f"the raised card, {what}," if card else "the raised card"
                text = f"{eyes.does(seat, 'take')} {what} from {eyes.name(other)}."
                # A face on one person's screen would give the card away to the next person.
                shows = card and card == self._old_maid and (eyes.open_hands or eyes.is_only_person)
                moods = {seat: "shocked", other: "glad"} if shows else {}
                flight = moving(cards, "fan", seat)
                return [event(kind, seat, text, position=number, moods=moods, **flight)]
        return []

    def follow(self, state: State, event: Event) -> None:
        kind, seat, card, other, _ = cast(Any, event)
        hands = state["hands"]
        if kind == "round":
            state.update(hands=[[] for _ in hands], phase="deal", offerer=None)
        if kind in ("round", "take"):
            state.update(fan=[], raised=None)
        if kind in ("take", "pair"):
            hands[other if kind == "take" else seat].remove(card)
        if kind in ("deal", "take"):
            hands[seat] = self.in_order([*hands[seat], card])

    # In a terminal

    @staticmethod
    def middle_line(view: Shown) -> list[Span]:
        line = [Span(f"{counted(len(view['pairs']), 'pair')} down")]
        if view["fan"] and view["offerer"] != view["me"]:
            line.append(Span("\nThe fan   "))
            for position, card in enumerate(view["fan"]):
                shown = Span(card, "card") if card else Span(f"[{position + 1}]", "white on blue")
                line += [Span(" "), shown, Span("^" * (position == view["raised"]), "bold yellow")]
        return line


def _plural(word: str) -> str:
    return word if word == "fish" else f"{word[:-1]}ies" if word.endswith("y") else f"{word}s"
