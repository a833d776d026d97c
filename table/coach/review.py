"""The review of a finished round, with the coach's verdict on each move."""

import threading
from collections.abc import Iterator, Sequence
from functools import cached_property

from cardnight.envs.language.vocabulary import counted
from cardnight.envs.records import GameRecord
from cardnight.table.board import Board
from cardnight.table.coach.coach import Coach, cost_in_words
from cardnight.table.presenters.presenter import Shown
from cardnight.validation import whole_number


class Review:
    """One round with all hands open. Step `n` is the table after `n` of the round's moves.

    The coach judges the moves of `seat`; by default of all people or, if none played, all agents.
    """

    def __init__(
        self, record: GameRecord, number: int, span: range, coach: Coach, seat: int | None = None
    ) -> None:
        self.round, self.steps, self._seat = number, len(span), seat
        self._record, self._span, self._coach = record, span, coach
        self._judged: dict[int, Shown | None] = {}
        self._lock = threading.Lock()

    def _board_at(self, step: int) -> Board:
        board = Board.of(self._record, open_hands=True, seat=self._seat)
        board.fast_forward(self._record.moves[: self._span.start + step])
        return board

    def _moves(self) -> tuple[int, ...]:
        return self._record.moves[self._span.start : self._span.stop]

    @cached_property
    def _choosers(self) -> dict[int, int]:
        """The seat to act, by step, for the steps in which a judged seat had a choice."""
        board, seats = self._board_at(0), {}
        judged = self._record.people if board.eyes.me is None else [board.eyes.me]
        for step, action in enumerate(self._moves()):
            if (board.seat in judged or not judged) and len(board.legal) > 1:
                seats[step] = board.seat
            board.fast_forward([action])
        return seats

    def _mark(self, step: int) -> Shown | None:
        with self._lock:
            if step in self._choosers and step not in self._judged:
                self._judged[step] = self._coach.disagreement(
                    self._board_at(step), self._moves()[step]
                )
            return self._judged.get(step)

    @property
    def unjudged(self) -> list[int]:
        return [step for step in self._choosers if step not in self._judged]

    def judge_more(self) -> None:
        """Judge moves up to the next mark, so that a screen can show the marks as they come."""
        next(filter(self._mark, self.unjudged), None)

    @property
    def marks_so_far(self) -> dict[int, Shown]:
        return {step: mark for step in self._choosers if (mark := self._judged.get(step))}

    @property
    def marks(self) -> dict[int, Shown]:
        """The coach's comment, by step, wherever it would not have made the next move."""
        while self.unjudged:
            self.judge_more()
        return self.marks_so_far

    def summary(self) -> str:
        """A few sentences on what the moves cost in all, and whether a loss was down to luck."""
        coach = f"Coach {self._coach.name}"
        if self.unjudged:
            return f"{coach} is going through the round."
        end = self._board_at(self.steps)
        if end.rules.options.pure_chance:
            return "This game is pure chance, so no move was better than another."
        marks = self.marks
        told = f"{coach} would change nothing in this round."
        if marks:
            told = f"{coach} would have played {counted(len(marks), 'move')} otherwise."
        costs: dict[int, list[float]] = {}
        for step, mark in marks.items():
            costs.setdefault(self._choosers[step], []).append(mark["cost"])
        if (me := end.eyes.me) is None:
            return " ".join(
                [told, *(_in_all(end.eyes.whose(seat), costs[seat]) for seat in sorted(costs))]
            )
        lines = [told, _in_all("Your", costs[me])] if marks else [told]
        winners = end.view()["result"]["winners"] if end.round_over else []
        if winners and me not in winners:
            lines.append(_luck_or_play(sum(costs.get(me, []))))
        return " ".join(lines)

    def frame(self, step: int) -> Shown:
        """The table at one step, with the events that led there."""
        whole_number("step", step, 0, self.steps)
        board = self._board_at(max(step - 1, 0))
        events = board.step(self._moves()[step - 1]) if step else board.dealing()
        return self._frame(board, step, events)

    def frames(self) -> Iterator[Shown]:
        board = self._board_at(0)
        yield self._frame(board, 0, board.dealing())
        for step, action in enumerate(self._moves(), 1):
            yield self._frame(board, step, board.step(action))

    def _frame(self, board: Board, step: int, events: list[Shown]) -> Shown:
        return {"step": step, "view": board.view(), "events": events, "mark": self._mark(step)}


def _in_all(whose: str, costs: Sequence[float]) -> str:
    if abs(total := sum(costs)) < 1:
        return f"{whose} moves were about as good."
    return f"{whose} moves {cost_in_words(total)} in all."


def _luck_or_play(cost: float) -> str:
    if cost < 3:
        return "This round was lost to bad luck."
    return "This round was lost mostly to luck." if cost < 15 else "Better play might have won it."
