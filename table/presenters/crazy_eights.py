"""Crazy Eights at the card table."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any, ClassVar, cast

from cardnight.envs.cards import SUIT_LETTERS, SUIT_NAMES
from cardnight.envs.compiled.compiling import Struct
from cardnight.envs.crazy_eights import rule_book
from cardnight.envs.crazy_eights.options import SEVEN_RULES, SPECIAL_POWERS, CrazyEightsOptions
from cardnight.envs.crazy_eights.table import (
    CALL,
    CARD_NAMES,
    CATCH,
    PASS,
    card_points,
    wild_cards,
)
from cardnight.envs.crazy_eights.wording import UNNAMED
from cardnight.envs.engine.events import EVERYONE, Event
from cardnight.envs.games import Rules
from cardnight.envs.language.vocabulary import CARD_WORDS, SUIT_WORDS, counted, the
from cardnight.envs.language.wording import RuleLine
from cardnight.table.presenters.onlooker import Onlooker
from cardnight.table.presenters.presenter import Presenter, Shown, Span, State, event, moving

# The chance that an easy bot forgets to call, or misses a catch. `random` does both by itself.
LAPSES = {"greedy": {CALL: 0.4, CATCH: 0.5}, "heuristic": {CALL: 0.15, CATCH: 0.25}}

_TOLD_AS = {"round": "deal", "penalty": "draw", "shuffle": "draw"}
_WHEN_TO_SHOUT = (
    "Call “Last card!” when you play your last card but one: just before it, or just after.",
    "If someone is down to one card and has not called, be quick to say “Caught you!”",
)


class LastCard:
    call, catch = CALL, CATCH
    says: Mapping[int, str] = {CALL: "Last card!", CATCH: "Caught you!"}
    lapses: Mapping[str, Mapping[int, float]] = LAPSES

    def open(self, state: State) -> int | None:
        return {"last_card": CALL, "catch": CATCH}.get(state["phase"])

    def may_call_early(self, state: State) -> bool:
        """A call may come just before the card is played, or before a wild card's suit is named."""
        return len(state["hands"][state["seat"]]) == (1 if state["phase"] == "name_suit" else 2)

    def may_catch_early(self, state: State, seat: int) -> bool:
        player = state["player"]
        about_to = state["phase"] in ("name_suit", "last_card")
        return about_to and seat != player and len(state["hands"][player]) == 1

    def is_safe(self, state: State, seat: int) -> bool:
        at_risk = state["player"] == seat and state["phase"] in ("name_suit", "last_card", "catch")
        return len(state["hands"][seat]) == 1 and not at_risk

    def refusal(self, state: State, action: int, seat: int) -> str:
        if action == CATCH:
            return "There is nobody to catch just now."
        if action != CALL:
            calling = state["phase"] == "last_card"
            return "One card left! Call it first." if calling else "Wait a moment."
        if (held := len(state["hands"][seat])) == 1:
            return "The moment to call has gone by."
        if held == 2:
            return "Not yet: call on your turn, when you play one of your two cards."
        return f"Not yet: you hold {counted(held, 'card')}."


class CrazyEightsPresenter(Presenter):
    titles: ClassVar = {
        "match": "Match",
        "target": "Target",
        "scoring": "Who scores",
        "winner": "The winner",
        "penalty": "The losers: lowest wins",
        "powers": "What the cards do",
        "special": "Special rules",
        "call_penalty": "Cards when caught",
        "hand_size": "Hand size",
        "draw": "Drawing",
        "one": "One card",
        "until_playable": "Until one fits",
        "after_draw": "After drawing",
        "may_play": "You may play it",
        "must_play": "You must play it",
        "pass": "Your turn ends",
        "any": "Play any card",
        "starter": "If the first card is wild or has a power",
        "plain": "It does nothing",
        "bury": "Turn up another",
        "acts": "It acts",
        "stacking": "Penalties add up",
        "stack_skips": "Skips pass on",
        "last-card": "Last Card",
        "prsi": "Prší",
        "tschau-sepp": "Tschau Sepp",
        "queens-skip": "Queens skip",
        "mau-mau": "Mau-Mau",
    }
    # Whether a two can be passed on is another option's to say.
    explanations = SEVEN_RULES | {"draw_two": "After a two the next player takes two cards."}
    gives = SPECIAL_POWERS
    levels: ClassVar = {
        "greedy": "Easy",
        "heuristic": "Medium",
        "expert": "Hard",
        "generalist": "Very hard",
        "search": "Hardest",
    }
    placing = ("pile", "stock")
    beats: ClassVar = {"deal": 1.2}
    pass_move = PASS
    marks_playable, empty_hand = True, "0 cards"

    def __init__(self, rules: Rules, table: Struct) -> None:
        super().__init__(rules, table)
        cards, wild = "7h, 10h, th" + ", joker" * bool(table.jokers), self.options.wild.lower()
        self.commands = {
            cards: "play that card (* marks those that you can play)",
            "draw, pass": "draw or take cards; end your turn",
            "clubs, c": f"name a suit; {wild}d c plays a wild card and names one",
        }
        if "last_card" in self.options.special:
            self.shouts = LastCard()
            self.commands["7h last"] = "play a card and call Last card!"
            self.commands["catch"] = "catch someone who did not call"

    @property
    def options(self) -> CrazyEightsOptions:
        return cast(CrazyEightsOptions, self.rules.options)

    def rules_in_force(self) -> list[RuleLine]:
        shouting = [RuleLine(rule_book.LAST_CARD, text) for text in _WHEN_TO_SHOUT if self.shouts]
        return [*super().rules_in_force(), *shouting]

    @property
    def implied(self) -> dict[str, int]:
        return {"target": self.options.points_to_win}

    @cached_property
    def signs(self) -> dict[str, str]:
        wild = {card: "wild" for card in self.options.cards if card[0] == self.options.wild}
        return wild | self.options.card_powers

    def whose_turn(self, state: State) -> int:
        return int(state["player"])

    def who_is_next(self, state: State) -> int:
        return int((state["player"] + state["direction"]) % self.options.players)

    def middle(self, state: State, eyes: Onlooker) -> Shown:
        target, low_wins = self.options.points_to_win, self.options.low_scores_win
        return {
            "pile": state["discards"][-3:],
            "stock": len(state["stock"]),
            "suit": None if state["phase"] in UNNAMED else state["suit"],
            "direction": state["direction"],
            "penalty": state["penalty"],
            "drawn": state["drawn"] if eyes.sees(state["player"]) else None,
            "target": target,
            "low_wins": low_wins,
            "goal": f"lowest wins at {target}" if low_wins else f"first to {target}",
            "shouts": self.shouts is not None,
        }

    def prompt(self, state: State, eyes: Onlooker) -> str:
        mine = state["player"] == eyes.me
        return self.wording.prompt(eyes.name) if mine else f"{eyes.whose(state['player'])} turn"

    def deed(self, state: State, action: int, eyes: Onlooker) -> str:
        if action != PASS or state["phase"] not in ("last_card", "catch"):
            return super().deed(state, action, eyes)
        if state["phase"] == "last_card":
            return f"{eyes.does(state['seat'], 'forget')} to call the last card"
        return f"{eyes.does(state['seat'], 'miss')} a chance to catch {eyes.name(state['player'])}"

    def result(self, state: State, eyes: Onlooker) -> Shown | None:
        winner = state["winner"]
        if winner is None:
            return None
        points, ends_match = self._points(state), bool(self.options.match and self.table.won.any())
        # The round's winner may lose a match that the lowest score wins.
        first = cast(int, self._reported(EVERYONE, deal=False)[-1].seat) if ends_match else winner
        lost = {seat: sum(hand) for seat, hand in enumerate(points) if seat != first}
        detail = "Nobody can play, and the fewest points win. " * bool(points[first])
        if self.options.low_scores_win:
            detail += f"{eyes.does(first, 'win')} the round. " * (first != winner)
            detail += " ".join(
                f"{eyes.does(seat, 'take')} {counted(lost[seat], 'point')}." for seat in lost
            )
            detail += " The lowest score wins." * ends_match
        else:
            adding = f"{' + '.join(map(str, lost.values()))} = " * (len(lost) > 1)
            detail += f"{eyes.does(first, 'score')} {adding}{counted(sum(lost.values()), 'point')}."
        return {
            "headline": f"{eyes.does(winner, 'win')} the {'match' if ends_match else 'round'}!",
            "detail": detail,
            "winners": [winner],
            "points": points,
            "ends_match": ends_match,
        }

    def _points(self, state: State) -> list[list[int]]:
        wild, number = wild_cards(int(self.table.wild)), CARD_NAMES.index
        return [[card_points(number(card), wild) for card in hand] for hand in state["hands"]]

    # What happened

    def together(self, event: Event) -> object:
        return _TOLD_AS.get(event.kind, event.kind)

    def narrate(self, state: State, events: list[Event], eyes: Onlooker) -> list[Shown]:
        kind, seat, card, other, number = cast(Any, events[0])
        match kind:
            case "round":
                return [event("deal", seat, after={"suit": None})]
            case "bury":
                return [event(kind, None, f"The {CARD_WORDS[card]} goes under the stock.")]
            case "starter":
                dealer = state["dealer"]
                text = f"{eyes.does(dealer, 'deal')}, and the first card is {the(card)}."
                return [event(kind, dealer, text, **moving([card], "stock", "pile"))]
            case "play":
                text, sign = f"{eyes.does(seat, 'play')} {the(card)}.", self.signs.get(card)
                return [event(kind, seat, text, sign=sign, **moving([card], seat, "pile"))]
            case "name":
                suit = SUIT_NAMES[number]
                text = f"{eyes.does(seat, 'name')} {suit}."
                return [event("suit", seat, text, says=f"{suit.title()}!")]
            case "draw" | "penalty" | "shuffle":
                return self._drawing(state["player"], events, eyes)
            case "pass":
                return [event(kind, seat, f"{eyes.does(seat, 'pass')}.", says="Pass")]
            case "reverse":
                return [event(kind, None, "Play changes direction.")]
            case "skip":
                text = f"{eyes.does(seat, 'miss')} a turn."
                return [event(kind, seat, text, says="Skipped!", moods={seat: "sad"})]
            case "call":
                says = LastCard.says[CALL]
                return [event(kind, seat, f"{eyes.does(seat, 'call')}: {says}", says=says)]
            case "forget" if eyes.open_hands:  # A player has to notice for themselves.
                return [event(kind, seat, f"{eyes.does(seat, 'forget')} to call.")]
            case "catch":
                text = f"{eyes.does(seat, 'catch')} {eyes.name(other)} not calling!"
                moods = {seat: "glad", other: "shocked"}
                return [event(kind, seat, text, says=LastCard.says[CATCH], moods=moods)]
            case "unnoticed":
                return [event(kind, seat, f"Nobody noticed that {eyes.name(seat)} forgot to call.")]
        return []

    def _drawing(self, seat: int, events: list[Event], eyes: Onlooker) -> list[Shown]:
        kinds = {each.kind for each in events}
        drawn = [each.card for each in events if each.kind == "draw"]
        cards = drawn if None in drawn else self.in_order(drawn)
        what = counted(len(cards), "card")
        if len(cards) == 1:
            what = the(cards[0]) if cards[0] else "a card"
        text = f"{eyes.does(seat, 'take' if 'penalty' in kinds else 'draw')} {what}."
        shuffled = event("shuffle", None, "The discards are shuffled into a new stock.")
        moods = {seat: "shocked"} if "penalty" in kinds else {}
        drawing = event("draw", seat, text, moods=moods, **moving(cards, "stock", seat))
        return [shuffled, drawing] if "shuffle" in kinds else [drawing]

    def follow(self, state: State, event: Event) -> None:
        """Only the stock's size is tracked here: its cards are `None`."""
        kind, seat, card, _, number = cast(Any, event)
        hands, pile = state["hands"], state["discards"]
        match kind:
            case "round":
                stock = [None] * self.table.deck_size
                state.update(hands=[[] for _ in hands], discards=[], stock=stock)
            case "deal" | "draw":
                state["stock"].pop()
                hands[seat] = self.in_order([*hands[seat], card])
            case "starter" | "play":
                state["stock"].pop() if kind == "starter" else hands[seat].remove(card)
                state.update(discards=[*pile, card], suit=SUIT_LETTERS[number])
            case "shuffle":
                state.update(discards=pile[-1:], stock=[None] * number)
            case "win":
                state["scores"][seat] += number
                for loser, hand in enumerate(self._points(state)):
                    if self.options.low_scores_win and loser != seat:
                        state["scores"][loser] += sum(hand)
                state.update(winner=seat, phase="over", penalty=0, drawn=None)

    # In a terminal

    @staticmethod
    def middle_line(view: Shown) -> list[Span]:
        line = [Span("Top card   "), Span(view["pile"][-1], "card"), Span("  ")]
        if suit := view["suit"]:
            line += [Span("suit "), Span(suit, "suit"), Span(f" {SUIT_WORDS[suit]}, ")]
        line.append(Span(f"stock {view['stock']}"))
        if len(view["hands"]) > 2:
            line.append(Span(f", play goes {'down' if view['direction'] > 0 else 'up'} the list"))
        return [*line, Span(f", {view['penalty']} to take" if view["penalty"] else "", "bold red")]
