"""The review of a finished round, with the coach's verdict on each move."""

import threading
from collections import Counter
from collections.abc import Iterator
from functools import cached_property

from cardnight.envs.language.vocabulary import counted
from cardnight.envs.records import GameRecord
from cardnight.table.game.board import Board
from cardnight.table.game.coach import Coach, cost_in_words
from cardnight.table.presenters.onlooker import Onlooker
from cardnight.table.presenters.presenter import Shown
from cardnight.validation import whole_number


class Review:
    """One round with all hands open. Step `n` is the table after `n` of the round's moves.

    The coach judges the moves of `seat`; by default of all people or, if none played, all agents.
    A stand-in's moves are not the person's. `board` is the game's own.
    """

    def __init__(
        self,
        record: GameRecord,
        number: int,
        span: range,
        coach: Coach,
        seat: int,
        board: Board,
    ) -> None:
        self.round, self.start, self.steps = number, span.start, len(span)
        self._record, self._coach = record, coach
        self._eyes = Onlooker.of(record, seat, open_hands=True)
        self._board = board
        self._judged: dict[int, Shown | None] = {}
        self._lock = threading.Lock()

    def _board_at(self, step: int) -> Board:
        return self._board.rewound(self.start + step, self._eyes)

    def _moves(self) -> tuple[int, ...]:
        return self._record.moves[self.start : self.start + self.steps]

    @cached_property
    def _choices(self) -> dict[int, tuple[int, bool]]:
        """By step, each judged seat that had a choice, and whether a stand-in made it."""
        board, choices = self._board_at(0), {}
        judged = self._record.people if self._eyes.me is None else [self._eyes.me]
        for step, action in enumerate(self._moves()):
            if (board.seat in judged or not judged) and len(board.legal) > 1:
                choices[step] = board.seat, board.has_stand_in(board.seat)
            board.fast_forward([action])
        return choices

    @cached_property
    def _choosers(self) -> dict[int, int]:
        return {step: seat for step, (seat, stood_in) in self._choices.items() if not stood_in}

    def _mark(self, step: int) -> Shown | None:
        if step in self._choosers and step not in self._judged:
            with self._lock:
                if step not in self._judged:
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
        """The coach's comment, by step, wherever the next move is not the one it advises."""
        while self.unjudged:
            self.judge_more()
        return self.marks_so_far

    def summary(self) -> str:
        """A few sentences on what the moves cost in all, and whether a loss was down to luck."""
        coach = f"Coach {self._coach.name}"
        if self.unjudged:
            return f"{coach} is going through the round."
        if self._record.rules.options.pure_chance:
            return "This game is pure chance, so no move was better than another."
        marks, eyes, aim = self.marks, self._eyes, self._board.presenter.aim
        lines = [f"{coach} would change nothing in this round."]
        if marks:
            lines = [f"{coach} has marked {counted(len(marks), 'move')}."]
        costs = Counter[int]()
        for step, mark in marks.items():
            costs[self._choosers[step]] += mark["cost"]
        for seat, cost in sorted(costs.items()):
            verdict = cost_in_words(cost, aim) if cost else "were about as good"
            lines.append(f"In all, {eyes.whose(seat, inside=True)} moves {verdict}.")
        result = self._reach(self.steps)[0].view()["result"]
        winners = result["winners"] if result else []
        if theirs := len(self._choices) - len(self._choosers):
            lines.append(f"That leaves out {counted(theirs, 'move')} that a stand-in chose.")
        elif eyes.me is not None and winners and eyes.me not in winners:
            lines.append(_luck_or_play(costs[eyes.me]))
        return " ".join(lines)

    def _reach(self, step: int) -> tuple[Board, list[Shown]]:
        """The table at a step and the events that led there. The last step shows the result."""
        board = self._board_at(max(step - 1, 0))
        return board, board.step(self._moves()[step - 1]) if step else board.dealing()

    def frame(self, step: int) -> Shown:
        """The table at one step, with the events that led there."""
        board, events = self._reach(whole_number("step", step, 0, self.steps))
        return self._frame(board, step, events)

    def frames(self) -> Iterator[Shown]:
        board = self._board_at(0)
        yield self._frame(board, 0, board.dealing())
        for step, action in enumerate(self._moves(), 1):
            yield self._frame(board, step, board.step(action))

    def _frame(self, board: Board, step: int, events: list[Shown]) -> Shown:
        return {"step": step, "view": board.view(), "events": events, "mark": self._mark(step)}


def _luck_or_play(cost: float) -> str:
    if cost < 3:
        return "This round was lost to bad luck."
    return "This round was lost mostly to luck." if cost < 15 else "Better play might have won it."
