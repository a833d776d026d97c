"""Hints during a round, and the review after it."""

import threading
from collections.abc import Iterator, Sequence
from functools import cached_property
from operator import itemgetter
from typing import Any

from cardnight.agents import Agent
from cardnight.aliases import keep_old_attributes
from cardnight.envs.engine.options import whole_number
from cardnight.envs.engine.words import counted
from cardnight.errors import blamed_on
from cardnight.table.board import Board
from cardnight.table.costs import chances_of
from cardnight.table.games.presenter import Shown
from cardnight.table.records import GameRecord

_ANSWERS_KEPT = 500


class Coach:
    """An agent's opinion, formed from what the seat to act has seen and from nothing else."""

    def __init__(self, name: str, agent: Agent) -> None:
        self.name, self._agent = name, agent
        self._lock = threading.Lock()
        # An agent may answer by chance, and the review must say what the hint said.
        self._answers: dict[Any, list[float]] = {}

    def preferences(self, board: Board) -> list[Shown]:
        """The legal moves with their `share`, the favourite first."""
        legal = board.legal
        if len(legal) == 1 or board.rules.options.pure_chance:
            shares = dict.fromkeys(legal, 1 / len(legal))
        else:
            shares = dict(enumerate(self._liking(board)))
        ranked = sorted(legal, key=lambda action: -shares[action])
        return [board.choice(action) | {"share": round(shares[action], 4)} for action in ranked]

    def _liking(self, board: Board) -> list[float]:
        agent, seen = self._agent, board.observation(self._agent.history)
        key = len(board.moves), seen["observation"].tobytes()
        with self._lock, blamed_on(self.name):
            if key not in self._answers:
                player = board.player_of(agent)  # Never one that is playing.
                self._answers[key] = player.preferences(seen).tolist()
                if len(self._answers) > _ANSWERS_KEPT:
                    del self._answers[next(iter(self._answers))]
            return self._answers[key]

    def _advice(self, board: Board) -> list[Shown]:
        """`preferences`, with what each move costs beside the favourite, in points of chance."""
        moves = self.preferences(board)
        if len(moves) == 1 or board.rules.options.pure_chance:
            return moves
        actions = [board.rules.game.action_names.index(move["move"]) for move in moves]
        chances = chances_of(board.rules, board.observation(), actions)
        for move, cost in zip(moves, chances.costs, strict=True):
            move |= {"cost": cost, "verdict": _verdict(cost)}
        moves[0]["verdict"] = f"wins about {chances.of_first:.0%}"
        return moves

    def hint(self, board: Board) -> Shown:
        best, *others = moves = self._advice(board)
        if not others:
            return {"text": f"There is only one move: {best['label']}.", "moves": moves}
        if board.rules.options.pure_chance:
            text = "This game is pure chance: one card is as good as another."
            return {"text": text, "moves": moves}
        lines = [f"Coach {self.name} would {best['label']}."]
        if alike := sum(move["cost"] == 0 for move in others):
            lines.append(
                f"{counted(alike, 'other move')} {'is' if alike == 1 else 'are'} about as good."
            )
        if (worst := max(others, key=itemgetter("cost")))["cost"] > 0:
            lines.append(f"To {worst['label']} would cost {_of_chance(worst['cost'])}.")
        return {"text": " ".join(lines), "moves": moves}

    def disagreement(self, board: Board, action: int) -> Shown | None:
        """What the hint says in place of `action`, if that is something else, and what it cost."""
        name = board.choice(action)["move"]
        if board.rules.options.pure_chance or self.preferences(board)[0]["move"] == name:
            return None
        moves = self._advice(board)
        cost = next(move["cost"] for move in moves if move["move"] == name)
        text = (
            f"{board.presenter.deed(board.state, action, board.eyes)}. "
            f"Coach {self.name} would {moves[0]['label']}. "
            + (f"The move {_cost(cost)}." if cost else "The two are about as good.")
        )
        return {"text": text, "played": name, "moves": moves, "cost": cost}


def _points(points: float) -> str:
    return counted(max(round(abs(points)), 1), "point")


def _of_chance(points: float) -> str:
    return f"about {_points(points)} of winning chance"


def _cost(points: float) -> str:
    return f"{'cost' if points > 0 else 'gained'} {_of_chance(points)}"


def _verdict(points: float) -> str:
    return f"{_points(points)} {'worse' if points > 0 else 'better'}" if points else "about as good"


class Review:
    """One round with all hands open. Step `n` is the table after `n` of the round's moves.

    It judges the moves of the `seat` that it is for, or else all the people's, or else everyone's.
    """

    def __init__(
        self, record: GameRecord, number: int, span: range, coach: Coach, seat: int | None = None
    ) -> None:
        self.round, self.steps, self._seat = number, len(span), seat
        self._record, self._span, self._coach = record, span, coach
        self._judged: dict[int, Shown | None] = {}
        self._lock = threading.Lock()

    def _board_at(self, step: int) -> Board:
        board = self._record.deal(open_hands=True, seat=self._seat)
        board.fast_forward(self._record.moves[: self._span.start + step])
        return board

    def _moves(self) -> tuple[int, ...]:
        return self._record.moves[self._span.start : self._span.stop]

    @cached_property
    def _choosers(self) -> dict[int, int]:
        """The steps at which a seat that is judged had a choice, and that seat."""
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
        """Go on as far as the next mark. A screen can show what there is in between."""
        next(filter(self._mark, self.unjudged), None)

    @property
    def marks_so_far(self) -> dict[int, Shown]:
        return {step: mark for step in self._choosers if (mark := self._judged.get(step))}

    @property
    def marks(self) -> dict[int, Shown]:
        """The steps whose next move the coach would not have made."""
        while self.unjudged:
            self.judge_more()
        return self.marks_so_far

    def summary(self) -> str:
        """What the moves cost in all, beside how the round ended."""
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
    total = sum(costs)
    return f"{whose} moves {f'{_cost(total)} in all' if abs(total) >= 1 else 'were about as good'}."


def _luck_or_play(cost: float) -> str:
    if cost < 3:
        return "This round was lost to bad luck."
    return "This round was lost mostly to luck." if cost < 15 else "Better play might have won it."


keep_old_attributes(__name__)
