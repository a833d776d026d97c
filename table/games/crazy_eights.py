"""Crazy Eights at the card table."""

import re
from collections.abc import Mapping
from typing import Any, ClassVar, cast

from cardnight.envs.cards import SUIT_LETTERS, SUIT_NAMES
from cardnight.envs.compiled import bitset
from cardnight.envs.compiled.compiling import Record
from cardnight.envs.crazy_eights.options import SPECIAL_RULES, CrazyEightsOptions
from cardnight.envs.crazy_eights.refusals import what_fits
from cardnight.envs.crazy_eights.table import (
    ACTION_NAMES,
    CALL,
    CARD_NAMES,
    CARDS,
    CATCH,
    DRAW,
    NAME_SUIT,
    PASS,
    POINTS,
)
from cardnight.envs.engine.events import Event
from cardnight.envs.engine.words import SUIT_WORDS, counted, the
from cardnight.envs.games import Rules
from cardnight.table.games.console import TYPED_CARDS, Span, Typed, from_menu
from cardnight.table.games.presenter import Presenter, Shown, State, event, moving
from cardnight.table.onlooker import Onlooker

# How often an easy opponent forgets to call, and fails to notice. `random` needs no help.
LAPSES = {"greedy": {CALL: 0.4, CATCH: 0.5}, "heuristic": {CALL: 0.15, CATCH: 0.25}}

_NAMING = ("name_suit", "joker_suit")
_TOLD_AS = {"round": "deal", "penalty": "draw", "shuffle": "draw"}

_CALL = re.compile(r"\s*\b(last card|last|call)\b")
_CARDS = {text: card for text, card in TYPED_CARDS.items() if card in CARD_NAMES}
_SUITS = {word: name for name in SUIT_NAMES for word in (name, name[:-1], name[0])}
_WORDS = {
    **_SUITS,
    **dict.fromkeys(("draw", "take", "d"), "draw"),
    **dict.fromkeys(("pass", "p"), "pass"),
    **dict.fromkeys(("catch", "caught", "caught you"), "catch"),
}


class LastCard:
    call, catch, says = CALL, CATCH, "Last card!"
    lapses: Mapping[str, Mapping[int, float]] = LAPSES

    def open(self, state: State) -> int | None:
        return {"last_card": CALL, "catch": CATCH}.get(state["phase"])

    def may_call_early(self, state: State) -> bool:
        """Just before the card is played, or before an eight's suit is named."""
        return len(state["hands"][state["seat"]]) == (1 if state["phase"] == "name_suit" else 2)

    def refusal(self, state: State, action: int, seat: int) -> str:
        if action == CATCH:
            return "There is nobody to catch just now."
        if (held := len(state["hands"][seat])) == 1:
            return "The moment to call has gone by."
        return f"Not yet: you hold {counted(held, 'card')}."


class CrazyEightsPresenter(Presenter):
    how_to_play = (
        "Play a card of the same suit or the same rank as the top card.",
        "An eight always fits, and you name the next suit.",
        "If nothing fits, draw a card. You may play it if it fits.",
        "Empty your hand first to score the cards that the others still hold.",
    )
    titles: ClassVar = {
        "match": "Match",
        "target": "Points to win",
        "special": "Special rules",
        "reverse": "Reverse",
        "skip": "Skip",
        "play_again": "Play again",
        "draw_two": "Draw two",
        "jokers": "Jokers",
        "last_card": "Last card",
        "no_special_finish": "No special finish",
        "hand_size": "Hand size",
        "draw": "Drawing",
        "one": "One card",
        "until_playable": "Until one fits",
        "free_draw": "Free draw",
    }
    explanations = SPECIAL_RULES
    levels: ClassVar = {
        "greedy": "Easy",
        "heuristic": "Medium",
        "expert": "Hard",
        "search": "Hardest",
    }
    placing = ("pile", "stock")
    pass_move = PASS
    marks_playable, empty_hand = True, "0 cards"

    def __init__(self, rules: Rules, table: Record) -> None:
        super().__init__(rules, table)
        self.commands = {
            "7h, 10h, th, joker": "play that card (* marks those that you can play)",
            "draw, pass": "draw or take cards; end your turn",
            "hearts, h": "name a suit; 8c h plays an eight and names one",
        }
        if "last_card" in self.options.special:
            self.shouts = LastCard()
            self.commands["7h last"] = "play a card and call Last card!"
            self.commands["catch"] = "catch someone who did not call"

    @property
    def options(self) -> CrazyEightsOptions:
        return cast(CrazyEightsOptions, self.rules.options)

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

    def whose_turn(self, state: State) -> int:
        return int(state["player"])

    def middle(self, state: State, eyes: Onlooker) -> Shown:
        unnamed = state["phase"] in (*_NAMING, "joker_penalty")
        return {
            "pile": state["discards"][-3:],
            "stock": len(state["stock"]),
            "suit": None if unnamed else state["suit"],
            "direction": state["direction"],
            "penalty": state["penalty"],
            "drawn": state["drawn"] if eyes.sees(state["player"]) else None,
            "target": self.options.points_to_win,
            "shouts": self.shouts is not None,
        }

    def prompt(self, state: State, eyes: Onlooker) -> str:
        player, phase = state["player"], state["phase"]
        if player != eyes.me:
            return f"{eyes.whose(player)} turn"
        legal = bitset.members_of(self.table.legal)
        can_play, penalty = legal[0] < CARDS, counted(state["penalty"], "card")
        if phase in _NAMING:
            return "Name a suit."
        if state["phase"] in ("last_card", "catch"):
            return ""  # Remembering to call is the game.
        if state["penalty"]:
            return f"Play a 2, or take {penalty}." if can_play else f"Take {penalty}."
        if phase == "play_again":
            return "Play one more card, or pass." if can_play else "Nothing more fits."
        if phase == "drawn" and can_play:
            return f"Play {the(state['drawn'])}, or pass."
        if phase == "drawn":
            return "You cannot play that one." + (" Draw again." if DRAW in legal else "")
        if can_play:
            return f"Your turn. Play {what_fits(self.table)}."
        return "Nothing fits. Draw a card." if DRAW in legal else "Nothing to play or draw."

    def choice(self, state: State, action: int) -> Shown:
        name = ACTION_NAMES[action]
        if action < CARDS:
            return {"label": f"play {the(name)}", "card": name}
        if action < DRAW:
            return {"label": f"name {name}", "suit": SUIT_LETTERS[action - NAME_SUIT]}
        if action == DRAW and state["penalty"]:
            return {"label": f"take {counted(state['penalty'], 'card')}"}
        return {"label": {CALL: "call Last card!", CATCH: "call Caught you!"}.get(action, name)}

    def result(self, state: State, eyes: Onlooker) -> Shown | None:
        winner = state["winner"]
        if winner is None:
            return None
        points = [[int(POINTS[CARD_NAMES.index(card)]) for card in hand] for hand in state["hands"]]
        sums = [sum(hand) for hand in points]
        prize = "the match" if self.options.match and self.table.won[winner] else "the round"
        parts = [str(each) for each in sums if each]
        adding = f"{' + '.join(parts)} = " if parts[1:] else ""
        return {
            "headline": f"{eyes.does(winner, 'win')} {prize}!",
            "detail": f"{eyes.does(winner, 'score')} {adding}{counted(sum(sums), 'point')}.",
            "winners": [winner],
            "points": points,
        }

    # What happened

    def together(self, event: Event) -> object:
        return _TOLD_AS.get(event.kind, event.kind)

    def narrate(self, state: State, events: list[Event], eyes: Onlooker) -> list[Shown]:
        kind, seat, card, other, number = cast(Any, events[0])
        match kind:
            case "round":
                return [event("deal", seat, after={"suit": None})]
            case "starter":
                dealer = state["dealer"]
                text = f"{eyes.does(dealer, 'deal')}, and the first card is {the(card)}."
                return [event(kind, dealer, text, **moving([card], "stock", "pile"))]
            case "play":
                text = f"{eyes.does(seat, 'play')} {the(card)}."
                return [event(kind, seat, text, **moving([card], seat, "pile"))]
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
                return [event(kind, seat, f"{eyes.does(seat, 'miss')} a turn.", says="Skipped!")]
            case "call":
                says = LastCard.says
                return [event(kind, seat, f"{eyes.does(seat, 'call')}: {says}", says=says)]
            case "forget" if eyes.open_hands:  # A player has to notice for themselves.
                return [event(kind, seat, f"{eyes.does(seat, 'forget')} to call.")]
            case "catch":
                text = f"{eyes.does(seat, 'catch')} {eyes.name(other)} not calling!"
                return [event(kind, seat, text, says="Caught you!")]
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
        drawing = event("draw", seat, text, **moving(cards, "stock", seat))
        return [shuffled, drawing] if "shuffle" in kinds else [drawing]

    def follow(self, state: State, event: Event) -> None:
        """The stock keeps only its size."""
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

    @staticmethod
    def read_move(text: str, choices: list[Shown]) -> Typed | None:
        text, calls = _CALL.subn("", text)
        text, calling = text.strip().removeprefix("play "), calls > 0
        if calling and not text:
            return Typed("call")
        words = _WORDS | _SUITS if any("suit" in choice for choice in choices) else _WORDS
        if move := from_menu(text, choices) or _CARDS.get(text) or words.get(text):
            return Typed(move, calling)
        card, _, suit = text.rpartition(" ")
        if _CARDS.get(card, "").startswith("8") and suit in _SUITS:
            return Typed(_CARDS[card], calling, _SUITS[suit])
        return None
