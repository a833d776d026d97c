"""A seat's observation, worked out from its history and the options, and from nothing else."""

from collections import Counter, defaultdict

import numpy as np
from envs_play import SPECIAL_RULES
from envs_scripts import CARDS, MOVES, PICTURES, crazy_eights_deck

RANKS, SUITS = "A23456789TJQK", "CDHS"
PHASES = "turn drawn name_suit play_again two_penalty joker_penalty joker_suit last_card catch over"
EIGHT = RANKS.index("8")


def counts(cards, names):
    return list(map(Counter(cards).__getitem__, names))


def one_hot(value, choices):
    return [each == value for each in choices]


class Onlooker:
    def __init__(self, me, options):
        self.me, self.options, self.players = me, options, options["players"]
        self.scores, self.followed = np.zeros(self.players), 0

    def follow(self, history):
        for event in history[self.followed :]:
            getattr(self, f"on_{event.kind}", lambda _: None)(event)
        self.followed = len(history)

    def gets(self, seat, card):
        self.sizes[seat] += 1
        if seat == self.me:
            self.hand.append(card)

    def loses(self, seat, card):
        self.sizes[seat] -= 1
        if seat == self.me:
            self.hand.remove(card)

    def place(self, seat):
        return (seat - self.me) % self.players

    def by_place(self, values, places):
        rows = np.roll(values, -self.me, axis=0)
        return np.concatenate([rows, np.zeros((places - self.players, *rows.shape[1:]))])


class CrazyEightsOnlooker(Onlooker):
    def on_round(self, event):
        special = self.options["special"]
        self.rules = SPECIAL_RULES if special is True else special or []
        self.deck = Counter(crazy_eights_deck(**self.options))
        self.stock, self.in_hands = self.deck.total(), Counter()
        self.hand, self.pile, self.sizes = [], [], np.zeros(self.players, int)
        self.dealer, self.direction, self.penalty, self.owed = event.seat, 1, 0, 0
        self.memory = defaultdict(lambda: np.zeros((self.players, 4), int))
        self.memory["lacks_rank"] = np.zeros((self.players, 13), int)
        self.give_turn(self.after(event.seat))

    def after(self, seat):
        return (seat + self.direction) % self.players

    def give_turn(self, seat, phase="turn"):
        self.player, self.to_act, self.phase = seat, seat, phase

    def on_deal(self, event):
        self.stock -= 1
        self.gets(event.seat, event.card)

    def on_starter(self, event):
        self.stock, self.pile, self.suit = self.stock - 1, [event.card], event.number

    def on_play(self, event):
        self.remember_play(event.seat, event.card)
        self.loses(event.seat, event.card)
        self.pile, self.suit, self.mover = [*self.pile, event.card], event.number, event.seat
        self.phase = "name_suit"
        if event.card[0] != "8":
            self.after_card()

    def after_card(self):
        if "last_card" in self.rules and self.sizes[self.mover] == 1:
            self.give_turn(self.mover, "last_card")
        else:
            self.go_on()

    def go_on(self, _=None):
        """A skip or a penalty has an event of its own, which corrects this."""
        if "play_again" in self.rules and self.pile[-1][0] == "7":
            self.give_turn(self.mover, "play_again")
        else:
            self.give_turn(self.after(self.mover))

    on_call = on_catch = on_unnoticed = go_on

    def on_reverse(self, _):
        self.direction *= -1
        self.after_card()

    def on_name(self, event):
        self.suit = event.number
        self.memory["named"][event.seat] = one_hot(event.number, range(4))
        if self.phase == "joker_suit":
            self.phase = "turn"
        else:
            self.after_card()

    def on_forget(self, event):
        self.to_act, self.phase = self.after(event.seat), "catch"

    on_miss = on_forget

    def on_skip(self, event):
        self.give_turn(self.after(event.seat))

    def on_owe(self, event):
        self.penalty = event.number
        self.give_turn(event.seat, "joker_penalty" if self.pile[-1] == "JK" else "two_penalty")

    def on_penalty(self, event):
        self.owed = min(event.number, self.stock + len(self.pile) - 1)
        if self.phase == "joker_penalty":
            self.penalty, self.phase = 0, "joker_suit"
        elif self.phase == "two_penalty":
            self.penalty = 0
            self.give_turn(self.after(event.seat))

    def on_shuffle(self, event):
        self.in_hands = self.deck - Counter(self.pile)
        self.stock, self.pile = event.number, self.pile[-1:]

    def on_draw(self, event):
        if self.owed:
            self.owed -= 1
        else:
            self.remember_no_play(event.seat, not self.options["free_draw"])
            self.phase = "drawn"
        self.on_deal(event)

    def on_pass(self, event):
        if self.phase != "play_again":
            self.remember_no_play(event.seat, self.phase == "turn")
        self.give_turn(self.after(event.seat))

    def on_win(self, event):
        self.scores[event.seat] += event.number
        self.penalty = 0
        self.give_turn(event.seat, "over")

    def remember_no_play(self, seat, forced):
        memory, held = self.memory, self.sizes[seat]
        memory["drew_on"][seat, self.suit], memory["named"][seat, self.suit] = held, 0
        if self.phase == "turn":
            self.began_with = held
        if forced and not ("no_special_finish" in self.rules and self.began_with == 1):
            ranks = [EIGHT] if self.pile[-1] == "JK" else [EIGHT, RANKS.index(self.pile[-1][0])]
            memory["lacks_suit"][seat, self.suit] = memory["lacks_rank"][seat, ranks] = held

    def remember_play(self, seat, card):
        self.in_hands -= Counter([card])
        if self.phase == "drawn":
            return
        names = "lacks_suit", "lacks_rank", "drew_on", "left_suit", "played"
        lacks_suit, lacks_rank, drew_on, left, played = (self.memory[name][seat] for name in names)
        older = likely = lacks_rank[EIGHT]
        if card != "JK":
            suit = SUITS.index(card[1])
            older = max(lacks_suit[suit], lacks_rank[RANKS.index(card[0])])
            if drew_on[suit] == self.sizes[seat]:
                drew_on[suit] = lacks_suit[suit]
            likely = max(older, drew_on[suit])
        lacks_suit -= lacks_suit > older
        lacks_rank -= lacks_rank > older
        drew_on -= drew_on > min(likely, self.sizes[seat] - 1)
        wild = card == "JK" or card[0] == "8"
        if self.phase == "turn":
            left[self.suit] = 1 + wild
        if not wild:
            left[suit], played[suit] = 0, min(played[suit] + 1, 100)

    def fields(self):
        top, cards = self.pile[-1], MOVES[:53]
        remembered = "lacks_suit", "lacks_rank", "drew_on", "named", "played", "left_suit"
        return {
            "hand": counts(self.hand, cards),
            "discards": counts(self.pile, cards),
            "in_hands": counts(self.in_hands, cards),
            "top_rank": one_hot(top if top == "JK" else top[0], [*RANKS, "JK"]),
            "top_suit": one_hot(top[1], SUITS),
            "suit": one_hot(self.suit, range(4)),
            "phase": one_hot(self.phase, PHASES.split()),
            "direction": self.direction,
            "penalty": self.penalty,
            "stock_size": self.stock,
            **{name: self.place(getattr(self, name)) for name in ("to_act", "player", "dealer")},
            "hand_sizes": self.by_place(self.sizes, 8),
            "scores": self.by_place(self.scores / 100, 8),
            **{name: self.by_place(self.memory[name], 8) for name in remembered},
        }


class OldMaidOnlooker(Onlooker):
    COUNTS = "offers", "raised", "raised_taken", "raised_paired", "tempted", "grabbed"

    def on_round(self, _):
        self.names = [*PICTURES, "OM"] if self.options["deck"] == "picture" else CARDS
        self.hand, self.down, self.sizes = [], [], np.zeros(self.players, int)
        self.counts = {name: np.zeros(self.players) for name in self.COUNTS}
        self.raised_from = None

    def on_deal(self, event):
        self.gets(event.seat, event.card)

    def on_pair(self, event):
        self.loses(event.seat, event.card)
        self.down.append(event.card)
        if self.raised_from is not None:
            self.counts["raised_paired"][self.raised_from] += 0.5

    def on_offer(self, event):
        self.offerer, self.taker, self.raised = event.seat, event.other, None
        self.phase = "raise" if self.options["tease"] else "take"

    def on_raise(self, event):
        self.raised, self.phase = event.number, "take"

    on_no_raise = on_raise

    def on_take(self, event):
        raised, taken = self.raised is not None, self.raised == event.number
        tempted = raised and self.sizes[event.other] > 1
        for name, happened in {"offers": 1, "raised": raised, "raised_taken": taken}.items():
            self.counts[name][event.other] += happened
        self.counts["tempted"][event.seat] += tempted
        self.counts["grabbed"][event.seat] += tempted and taken
        self.raised_from = event.other if taken else None
        self.loses(event.other, event.card)
        self.gets(event.seat, event.card)

    def on_lose(self, _):
        self.raised, self.phase = None, "over"

    def fields(self):
        kinds = [PICTURES.index(c) if c in PICTURES else RANKS.index(c[0]) for c in self.down]
        return {
            "hand": counts(map(self.names.index, self.hand), range(52)),
            "pairs": np.bincount(kinds, minlength=19) / 2,
            "phase": one_hot(self.phase, ["raise", "take", "over"]),
            "raised_at": one_hot(self.raised, range(14)),
            "offerer": self.place(self.offerer),
            "taker": self.place(self.taker),
            "hand_sizes": self.by_place(self.sizes, 12),
            **{name: self.by_place(each.clip(0, 100), 12) for name, each in self.counts.items()},
        }
