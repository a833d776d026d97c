"""Crazy Eights once more, in plain Python and in the order of the rules, to check the engine by.

It is a generator that yields the seat to act and its legal moves, and is sent the move made. It
takes each shuffle's order from the env, which has always made that move already.
"""

from collections import Counter

from helpers.deals import SUITS
from helpers.random_play import SPECIAL_RULES

POWERS = {"A": "reverse", "J": "skip", "7": "play_again", "2": "draw_two", "JK": "jokers"}
POINTS = {"8": 50, "JK": 50, "A": 1, "T": 10, "J": 10, "Q": 10, "K": 10}


def rank(card):
    return card if card == "JK" else card[0]


def points(hand):
    return sum(POINTS.get(rank(card)) or int(rank(card)) for card in hand)


class Round:
    def __init__(self, env, options):
        self.env, table = env, env.describe()
        self.hands, self.stock, self.discards = table["hands"], table["stock"], table["discards"]
        self.suit, self.direction, self.dealer = self.discards[-1][1], 1, table["dealer"]
        self.rules = SPECIAL_RULES if options["special"] is True else options["special"] or []
        self.free_draw, self.until_playable = options["free_draw"], options["draw"] != "one"

    def after(self, seat):
        return (seat + self.direction) % len(self.hands)

    def has_power(self, card):
        return POWERS.get(rank(card)) in self.rules

    def fitting(self, seat):
        hand = self.hands[seat]
        if "no_special_finish" in self.rules and len(hand) == 1 and self.has_power(hand[0]):
            return set()
        ranks = {"8", "JK", rank(self.discards[-1])}
        return {card for card in hand if rank(card) in ranks or card[1] == self.suit}

    def can_draw(self):
        return len(self.stock) + len(self.discards) > 1

    def take(self, seat, count):
        """Hands keep the order in which their cards came."""
        for _ in range(count):
            if not self.stock and self.can_draw():
                self.reshuffle()
            if self.stock:
                self.hands[seat].append(self.stock.pop(0))

    def reshuffle(self):
        left = self.env.describe()["stock"]
        taken = Counter(self.discards[:-1]) - Counter(left)
        assert taken.total() + len(left) == len(self.discards) - 1
        self.stock, self.discards = [*taken.elements(), *left], self.discards[-1:]

    def name_suit(self, seat):
        self.suit = (yield seat, set(SUITS))[0].upper()

    def turn(self, seat):
        """Returns the card chosen, or `pass`."""
        moves = self.fitting(seat)
        if self.can_draw() and (self.free_draw or not moves):
            moves.add("draw")
        move = yield seat, moves or {"pass"}
        while move == "draw":
            self.take(seat, 1)
            if (card := self.hands[seat][-1]) in self.fitting(seat):
                move = yield seat, {card, "pass"}
                if move == card:  # Of two copies it is the new one that goes, so put it first.
                    self.hands[seat].insert(0, self.hands[seat].pop())
            else:
                move = yield seat, {"draw" if self.until_playable and self.can_draw() else "pass"}
        return move

    def last_card(self, seat):
        if (yield seat, {"call", "pass"}) == "pass":
            other = seat
            while (other := self.after(other)) != seat:
                if (yield other, {"catch", "pass"}) == "catch":
                    self.take(seat, 5)
                    return

    def play(self):
        """Returns the winner."""
        seat, power, penalty = self.after(self.dealer), None, 0
        while True:
            if power == "2":
                twos = {card for card in self.fitting(seat) if rank(card) == "2"}
                card = yield seat, {*twos, "draw"}
            elif power == "7":
                card = yield seat, {*self.fitting(seat), "pass"}
            else:
                if power == "JK":
                    yield seat, {"draw"}
                    self.take(seat, 5)
                    yield from self.name_suit(seat)
                card = yield from self.turn(seat)
            if card in ("draw", "pass"):
                self.take(seat, penalty)
                seat, power, penalty = self.after(seat), None, 0
                continue
            self.hands[seat].remove(card)
            self.discards.append(card)
            self.suit = self.suit if card == "JK" else card[1]
            if not self.hands[seat]:
                return seat
            power = rank(card) if self.has_power(card) else None
            if power == "A":
                self.direction *= -1
            if rank(card) == "8":
                yield from self.name_suit(seat)
            if "last_card" in self.rules and len(self.hands[seat]) == 1:
                yield from self.last_card(seat)
            penalty += 2 * (power == "2")
            for _ in range({"7": 0, "J": 2}.get(power, 1)):
                seat = self.after(seat)
