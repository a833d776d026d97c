"""Calling "Last card!" and catching those who forget: who has shouted, and when that counts."""

import random
from collections.abc import Mapping, Sequence
from typing import Any

from cardnight.errors import IllegalMoveError
from cardnight.table.board import Board


class Shouting:
    """A shout is a call or a catch. People shout at any time, but the rules accept a shout only in
    a step of its own, when it is "open". So a shout that comes a little early is kept until then.

    In a game without such a rule, no shout is ever open.
    """

    def __init__(self, board: Board, seed: int) -> None:
        self._board, self._shouts = board, board.presenter.shouts
        self._attention = random.Random(f"lapses {seed}")
        self.forget()

    def forget(self) -> None:
        self.kept = {}

    @property
    def kept(self) -> Mapping[str, Any]:
        """The shouts that have been heard but have not counted yet, as JSON-ready data."""
        return {"called": self._called, "catchers": [*self._catchers], "claimed": self.claimed}

    @kept.setter
    def kept(self, shouts: Mapping[str, Any]) -> None:
        self._called: bool = shouts.get("called", False)
        self._catchers: list[int] = [*shouts.get("catchers", ())]  # In the order that they shouted.
        self.claimed: bool = shouts.get("claimed", False)  # Someone has caught, but who?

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
            others = [seat for seat in others if shouts.is_safe(board.state, seat) and not due]
        return next(iter(others), None)

    def hear(self, action: int, seat: int, is_choosing: bool) -> str:
        """Keep a person's shout and return its words, or raise. A repeated shout is no error."""
        board, shouts, is_open = self._board, self._shouts, self.open == action
        assert shouts
        if action == shouts.call:
            self._called |= (on_time := is_open and seat == board.seat)
            early = is_choosing and self.call_early()
            allowed = on_time or early or shouts.is_safe(board.state, seat)
        elif self._may_catch(seat):
            allowed = True
            if seat not in self._catchers:
                self._catchers.append(seat)
        else:
            allowed = board.moves[-1:] == [action]
        if not allowed:
            raise IllegalMoveError(shouts.refusal(board.state, action, seat))
        return shouts.says[action]

    def _may_catch(self, seat: int) -> bool:
        board, shouts = self._board, self._shouts
        is_early = shouts is not None and shouts.may_catch_early(board.state, seat)
        return is_early or (self.catch_is_open and seat != board.turn)

    def claim(self, seat: int) -> bool:
        """Note a catch whose maker is not known yet, if one by `seat` would count."""
        self.claimed |= (allowed := self._may_catch(seat))
        return allowed

    def call_early(self) -> bool:
        """Keep a call for the move that is about to be made, if that move will need one."""
        allowed = self._shouts is not None and self._shouts.may_call_early(self._board.state)
        self._called |= allowed
        return allowed

    def require_none_open(self, action: int, seat: int) -> None:
        """Raise if the player whose turn it is tries another move while a shout is open."""
        if self._shouts and self.open and seat == self._board.turn:
            raise IllegalMoveError(self._shouts.refusal(self._board.state, action, seat))

    def kept_move(self) -> int | None:
        """The next action, if the shouts that have been kept decide it."""
        if self.call_is_open and self._called:
            return self.open
        if self.catch_is_open and self._catchers:
            # The rules ask the seats in order, so those before the first catcher must pass.
            return self.open if self._board.seat == self._catchers[0] else self.silence
        return None

    def lapses(self, agent_name: str) -> bool:
        """Whether this agent misses the open shout, as the easier ones sometimes do."""
        if not (self._shouts and (shout := self.open)):
            return False
        return self._attention.random() < self._shouts.lapses.get(agent_name, {}).get(shout, 0)
