"""Hints during a round, and the review after it."""

from collections.abc import Iterator
from functools import cached_property

from cardnight.agents import Agent
from cardnight.envs.engine.options import whole_number
from cardnight.envs.engine.words import counted
from cardnight.errors import blamed_on
from cardnight.table.board import Board
from cardnight.table.games.presenter import Shown
from cardnight.table.records import GameRecord

# A move that the coach likes at least this much, against its favourite, is no disagreement.
CLOSE_ENOUGH = 0.6


class Coach:
    """An agent's opinion, formed from the view of the seat to act and from nothing else."""

    def __init__(self, name: str, agent: Agent) -> None:
        self.name, self._agent = name, agent

    def preferences(self, board: Board) -> list[Shown]:
        """The legal moves with their `share`, the favourite first."""
        legal = board.legal
        if len(legal) == 1 or board.rules.options.pure_chance:
            shares = dict.fromkeys(legal, 1 / len(legal))
        else:
            with blamed_on(self.name):
                liked = self._agent.new_game().preferences(board.observation())
            shares = dict(enumerate(liked.tolist()))
        ranked = sorted(legal, key=lambda action: -shares[action])
        return [board.choice(action) | {"share": round(shares[action], 4)} for action in ranked]

    def hint(self, board: Board) -> Shown:
        moves = self.preferences(board)
        text = f"Coach {self.name} would {moves[0]['label']}."
        ties = sum(move["share"] == moves[0]["share"] for move in moves[1:])
        if len(moves) == 1:
            text = f"There is only one move: {moves[0]['label']}."
        elif board.rules.options.pure_chance:
            text = "This game is pure chance: one card is as good as another."
        elif ties:
            text += f" It likes {counted(ties, 'other move')} just as much."
        return {"text": text, "moves": moves}

    def disagreement(self, board: Board, action: int) -> Shown | None:
        """What the coach would have done in place of `action`, if that is something else."""
        moves = self.preferences(board)
        played = next(each for each in moves if each["move"] == board.choice(action)["move"])
        if played["share"] >= CLOSE_ENOUGH * moves[0]["share"]:
            return None
        choosing = board.eyes.does(board.seat, "choose")
        text = (
            f"{choosing} to {played['label']} ({played['share']:.0%}). "
            f"Coach {self.name} would {moves[0]['label']} ({moves[0]['share']:.0%})."
        )
        return {"text": text, "played": played["move"], "moves": moves}


class Review:
    """One round with all hands open. Step `n` is the table after `n` of the round's moves."""

    def __init__(self, record: GameRecord, number: int, span: range, coach: Coach) -> None:
        self.round, self.steps = number, len(span)
        self._record, self._span, self._coach = record, span, coach

    def _board_at(self, step: int) -> Board:
        board = self._record.deal(open_hands=True)
        board.fast_forward(self._record.moves[: self._span.start + step])
        return board

    def _moves(self) -> tuple[int, ...]:
        return self._record.moves[self._span.start : self._span.stop]

    @cached_property
    def marks(self) -> dict[int, Shown]:
        """The steps whose next move the coach would not have made: the person's, if one played."""
        board, marks = self._board_at(0), {}
        for step, action in enumerate(self._moves()):
            judged = board.eyes.me in (None, board.seat)
            if judged and (mark := self._coach.disagreement(board, action)):
                marks[step] = mark
            board.step(action)
        return marks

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
        return {"step": step, "view": board.view(), "events": events, "mark": self.marks.get(step)}
