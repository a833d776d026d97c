"""Calling "Last card!" and catching those who forget: who has shouted, and when that counts."""

import random
from collections.abc import Sequence

from msgspec import Struct

from cardnight.errors import IllegalMoveError
from cardnight.table.game.board import Board

# For a call by someone who is safe, by whether they called in time. `None`: they have moved since.
_NEEDLESS = {True: "Called already", False: "Too late, but safe", None: "No call is due now"}


class Heard(Struct):
    """The shouts that have been heard, but have not counted yet."""

    called: bool = False
    catchers: list[int] = []  # In the order that they shouted.
    claimed: bool = False  # Someone has caught, but who?


class Shouting:
    """A shout is a call or a catch. People shout at any time, but the rules accept a shout only in
    a step of its own, when it is "open". So a shout that comes a little early is kept until then.

    In a game without such a rule, no shout is ever open.
    """

    def __init__(self, board: Board, seed: int) -> None:
        self._board, self._shouts = board, board.presenter.shouts
        self._attention = random.Random(f"lapses {seed}")
        # Whether a seat made the call that was due, until that seat's next move.
        self._was_in_time: dict[int, bool] = {}
        self.heard = Heard()

    def note(self, action: int) -> None:
        """Follow a step that is about to be made."""
        if self.call_is_open:
            self._was_in_time[self._board.seat] = action == self.open
        elif not self.open:
            self._was_in_time.pop(self._board.seat, None)

    def new_round(self) -> None:
        self._was_in_time.clear()

    @property
    def open(self) -> int | None:
        """The action of the shout that the rules would accept now, or `None`."""
        return self._shouts.open(self._board.state) if self._shouts else None

    @property
    def call_is_open(self) -> bool:
        return self._shouts is not None and self.open == self._shouts.call

    @property
    def catch_is_open(self) -> bool:
        return self._shouts is not None and self.open == self._shouts.catch

    @property
    def silence(self) -> int:
        """The action of a seat that does not shout."""
        assert self._board.presenter.pass_move is not None
        return self._board.presenter.pass_move

    def is_shout(self, move: object) -> bool:
        shouts, names = self._shouts, self._board.rules.game.action_names
        return shouts is not None and move in (names[shouts.call], names[shouts.catch])

    def shouter(self, move: object, seats: Sequence[int], playing: Sequence[int]) -> int | None:
        """The seat among a screen's `seats` to credit with a shout. `None`: the seat on show."""
        board, shouts = self._board, self._shouts
        if not (shouts and self.is_shout(move)):
            return None
        others = [seat for seat in seats if seat != board.turn and seat in playing]
        if move == board.rules.game.action_names[shouts.call]:  # Perhaps a repeat of a past call.
            due = board.turn in seats and (self.open or shouts.may_call_early(board.state))
            late = [seat for seat in others if self._was_in_time.get(seat) is False]
            safe = [seat for seat in others if shouts.is_safe(board.state, seat)]
            others = [] if due else [*late, *safe]
        return next(iter(others), None)

    def hear(self, action: int, seat: int, is_choosing: bool) -> str:
        """Keep a person's shout and say what came of it, or raise. A repeated shout is no error.

        The words are never the shout's own, which are said only by the step in which it counts.
        """
        board, shouts = self._board, self._shouts
        assert shouts
        if action == shouts.catch:
            if self._may_catch(seat):
                if seat not in self.heard.catchers:
                    self.heard.catchers.append(seat)
                return "Ready to catch…"
            if board.moves[-1:] == [action]:
                return "Caught already"
        elif (self.open == action and seat == board.seat) or (is_choosing and self.call_early()):
            self.heard.called = True
            return "Ready to call…"
        elif shouts.is_safe(board.state, seat):
            return _NEEDLESS[self._was_in_time.get(seat)]
        elif self._was_in_time.get(seat) is False:
            raise IllegalMoveError("Too late: the moment to call has gone by.")
        raise IllegalMoveError(shouts.refusal(board.state, action, seat))

    def _may_catch(self, seat: int) -> bool:
        board, shouts = self._board, self._shouts
        is_early = shouts is not None and shouts.may_catch_early(board.state, seat)
        return is_early or (self.catch_is_open and seat != board.turn)

    def claim(self, seat: int) -> bool:
        """Note a catch whose maker is not known yet, if one by `seat` would count."""
        self.heard.claimed |= (allowed := self._may_catch(seat))
        return allowed

    def call_early(self) -> bool:
        """Keep a call for the move that is about to be made, if that move will need one."""
        allowed = self._may_call_early
        self.heard.called |= allowed
        return allowed

    @property
    def _may_call_early(self) -> bool:
        return self._shouts is not None and self._shouts.may_call_early(self._board.state)

    @property
    def reminder(self) -> str:
        """What the person to act is told of a call that is being kept."""
        return " Your call is ready, for this move." * (self.heard.called and self._may_call_early)

    def require_none_open(self, action: int, seat: int) -> None:
        """Raise if the player whose turn it is tries another move while a shout is open."""
        if self._shouts and self.open and seat == self._board.turn:
            raise IllegalMoveError(self._shouts.refusal(self._board.state, action, seat))

    def kept_move(self) -> int | None:
        """The next action, if the shouts that have been kept decide it."""
        if self.call_is_open and self.heard.called:
            return self.open
        if self.catch_is_open and self.heard.catchers:
            # The rules ask the seats in order, so those before the first catcher must pass.
            return self.open if self._board.seat == self.heard.catchers[0] else self.silence
        return None

    def lapses(self, agent_name: str) -> bool:
        """Whether this agent misses the open shout, as the easier ones sometimes do."""
        if not (self._shouts and (shout := self.open)):
            return False
        return self._attention.random() < self._shouts.lapses.get(agent_name, {}).get(shout, 0)
