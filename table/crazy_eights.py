"""Crazy Eights at the table."""

from collections import Counter
from typing import ClassVar, cast

from cardnight.envs import bitset
from cardnight.envs.cards import SUIT_LETTERS
from cardnight.envs.crazy_eights.options import SPECIAL_RULES, CrazyEightsOptions
from cardnight.envs.crazy_eights.rules import cards_that_fit, playable_cards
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
from cardnight.table.presenter import Presenter, Shown, State, event, moving
from cardnight.table.words import CARD_WORDS, RANK_WORDS, SUIT_WORDS, Onlooker, counted, listed, the

_NAMING = ("name_suit", "joker_suit")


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

    @property
    def options(self) -> CrazyEightsOptions:
        return cast(CrazyEightsOptions, self.rules.options)

    def as_round_ended(self, before: State, action: int, after: State) -> State:
        if after["round"] == before["round"]:
            return after
        card, winner = CARD_NAMES[action], before["player"]
        return before | {
            "hands": [[] if seat == winner else hand for seat, hand in enumerate(before["hands"])],
            "discards": [*before["discards"], card],
            "suit": before["suit"] if card == "JK" else card[1],
            "scores": after["scores"],
            "phase": "over",
            "penalty": 0,
            "drawn": None,
            "winner": winner,
        }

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
            "shouts": "last_card" in self.options.special,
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
            return f"Your turn. Play {self._what_fits(state)}."
        return "Nothing fits. Draw a card." if DRAW in legal else "Nothing to play or draw."

    def _what_fits(self, state: State) -> str:
        rank = RANK_WORDS[state["discards"][-1][0]]
        ranks = ["8"] if state["discards"][-1] == "JK" else dict.fromkeys([rank, "8"])
        kinds = [SUIT_WORDS[state["suit"]].removesuffix("s"), *ranks]
        if "JK" in state["hands"][state["player"]][1:]:
            kinds.append("joker")
        return listed([f"{'an' if kind in ('ace', '8') else 'a'} {kind}" for kind in kinds], "or")

    def choice(self, state: State, action: int) -> Shown:
        name = ACTION_NAMES[action]
        if action < CARDS:
            return {"label": f"play {the(name)}", "card": name}
        if action < DRAW:
            return {"label": f"name {name}", "suit": SUIT_LETTERS[action - NAME_SUIT]}
        if action == DRAW and state["penalty"]:
            return {"label": f"take {counted(state['penalty'], 'card')}"}
        return {"label": {CALL: "call Last card!", CATCH: "call Caught you!"}.get(action, name)}

    def refusal(self, state: State, action: int) -> str:
        phase = state["phase"]
        if phase in _NAMING:
            return "Name a suit first."
        if action < CARDS:
            return self._card_refusal(state, CARD_NAMES[action])
        if action < DRAW:
            return "A suit is named only after an 8 or a joker."
        if state["penalty"]:
            return f"You cannot pass: there are {counted(state['penalty'], 'card')} to take."
        if action == PASS:
            can_play = phase == "turn" and playable_cards(self.table)
            return "You have a card that fits." if can_play else "Draw a card before you pass."
        if phase == "play_again":
            return "You cannot draw after a 7. Play one more card, or pass."
        if phase == "drawn":
            return "You have drawn already. Play that card, or pass."
        if playable_cards(self.table) and not self.options.free_draw:
            return "You have a card that fits, so you must play."
        return "There is no card left to draw."

    def _card_refusal(self, state: State, card: str) -> str:
        phase, penalty = state["phase"], counted(state["penalty"], "card")
        if card not in state["hands"][state["seat"]]:
            return f"You do not hold {the(card)}."
        if phase == "joker_penalty":
            return f"Nothing answers a joker. Take {penalty}."
        if phase == "two_penalty" and not card.startswith("2"):
            return f"Only a 2 answers a 2. Otherwise take {penalty}."
        if phase == "drawn" and card != state["drawn"]:
            return "After drawing you may play only the card that you drew."
        top = CARD_NAMES.index(state["discards"][-1])
        fitting = cards_that_fit(SUIT_LETTERS.index(state["suit"]), top)
        if bitset.has(fitting, CARD_NAMES.index(card)):
            return f"You cannot go out on {the(card)}, because it has a special power."
        return f"The {CARD_WORDS[card]} does not fit. You need {self._what_fits(state)}."

    def dealing(self, state: State, eyes: Onlooker) -> list[Shown]:
        starter = state["discards"][-1]
        hands = [eyes.shown(hand, seat) for seat, hand in enumerate(state["hands"])]
        dealer = state["dealer"]
        text = f"{eyes.does(dealer, 'deal')}, and the first card is {the(starter)}."
        return [
            event("deal", dealer, hands=hands),
            event("starter", dealer, text, **moving([starter], "stock", "pile")),
        ]

    def events(self, before: State, action: int, after: State, eyes: Onlooker) -> list[Shown]:
        events = self._move_events(before, action, after, eyes)
        if after["direction"] != before["direction"]:
            events.append(event("reverse", None, "Play changes direction."))
        following = (before["player"] + after["direction"]) % self.options.players
        new_turn = after["phase"] == "turn" and before["phase"] != "joker_suit"
        if new_turn and after["player"] != following:
            text = f"{eyes.does(following, 'miss')} a turn."
            events.append(event("skip", following, text, says="Skipped!"))
        return events

    def _move_events(self, before: State, action: int, after: State, eyes: Onlooker) -> list[Shown]:
        seat, player, name = before["seat"], before["player"], ACTION_NAMES[action]
        if action < CARDS:
            text = f"{eyes.does(seat, 'play')} {the(name)}."
            return [event("play", seat, text, **moving([name], seat, "pile"))]
        if action < DRAW:
            return [
                event("suit", seat, f"{eyes.does(seat, 'name')} {name}.", says=f"{name.title()}!")
            ]
        if action == DRAW:
            return self._drawing(before, after, eyes, "take" if before["penalty"] else "draw")
        if action == CALL:
            return [
                event("call", seat, f"{eyes.does(seat, 'call')}: Last card!", says="Last card!")
            ]
        if action == CATCH:
            text = f"{eyes.does(seat, 'catch')} {eyes.name(player)} not calling!"
            caught = event("catch", seat, text, says="Caught you!")
            return [caught, *self._drawing(before, after, eyes, "take")]
        if before["phase"] == "last_card":
            forgot = event("forget", seat, f"{eyes.does(seat, 'forget')} to call.")
            return [forgot] if eyes.open_hands else []  # A player has to notice for themselves.
        if before["phase"] == "catch":
            text = f"Nobody noticed that {eyes.name(player)} forgot to call."
            return [] if after["phase"] == "catch" else [event("unnoticed", player, text)]
        return [event("pass", seat, f"{eyes.does(seat, 'pass')}.", says="Pass")]

    def _drawing(self, before: State, after: State, eyes: Onlooker, verb: str) -> list[Shown]:
        seat = before["player"]
        cards = list((Counter(after["hands"][seat]) - Counter(before["hands"][seat])).elements())
        what = counted(len(cards), "card")
        if len(cards) == 1:
            what = the(cards[0]) if eyes.sees(seat) else "a card"
        text = f"{eyes.does(seat, verb)} {what}."
        drawn = event("draw", seat, text, **moving(eyes.shown(cards, seat), "stock", seat))
        if len(after["discards"]) < len(before["discards"]):
            return [event("shuffle", None, "The discards are shuffled into a new stock."), drawn]
        return [drawn]

    def result(self, state: State, eyes: Onlooker) -> Shown | None:
        winner, target = state["winner"], self.options.points_to_win
        if winner is None:
            return None
        points = [[int(POINTS[CARD_NAMES.index(card)]) for card in hand] for hand in state["hands"]]
        sums = [sum(hand) for hand in points]
        prize = "the match" if target and state["scores"][winner] >= target else "the round"
        parts = [str(each) for each in sums if each]
        adding = f"{' + '.join(parts)} = " if parts[1:] else ""
        return {
            "headline": f"{eyes.does(winner, 'win')} {prize}!",
            "detail": f"{eyes.does(winner, 'score')} {adding}{counted(sum(sums), 'point')}.",
            "winners": [winner],
            "points": points,
        }
