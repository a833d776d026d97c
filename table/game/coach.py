"""The coach: which move it would make, and what each move costs."""

import threading
from operator import itemgetter
from typing import Any

from cardnight.agents import Agent
from cardnight.agents.costs import chances_of
from cardnight.envs.language.vocabulary import counted
from cardnight.errors import blamed_on
from cardnight.table.game.board import Board
from cardnight.table.presenters.presenter import Presenter, Shown

_ANSWERS_KEPT = 500


class Coach:
    """An agent's opinion, formed from what the seat to act has seen and from nothing else."""

    def __init__(self, name: str, agent: Agent) -> None:
        self.name, self._agent = name, agent
        self._lock = threading.Lock()
        # Cached, since an agent may be stochastic, and the review must agree with the hint.
        self._answers: dict[Any, list[float]] = {}

    def preferences(self, board: Board) -> list[Shown]:
        """The legal moves, each with its probability (`share`), the coach's favourite first."""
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
                player = board.player_of(agent)  # A new player, so no seat's memory changes.
                self._answers[key] = player.preferences(seen).tolist()
                if len(self._answers) > _ANSWERS_KEPT:
                    del self._answers[next(iter(self._answers))]
            return self._answers[key]

    def _advice(self, board: Board) -> list[Shown]:
        """`preferences` with each move's `cost`. The first is the coach's pick of the best ones."""
        moves = self.preferences(board)
        if len(moves) == 1 or board.rules.options.pure_chance:
            return moves
        actions = [board.rules.game.action_names.index(move["move"]) for move in moves]
        chances = chances_of(board.rules, board.observation(), actions)
        for move, cost in zip(moves, chances.costs, strict=True):
            move["cost"] = cost
            move["verdict"] = f"{counted(cost, 'point')} worse" if cost else "about as good"
        moves.sort(key=itemgetter("cost"))
        moves[0]["verdict"] = f"the chance of {board.presenter.aim} is about {chances.of_first:.0%}"
        return moves

    def _opinion(self, moves: list[Shown]) -> str:
        liked = max(moves, key=itemgetter("share"))
        if not liked["cost"]:
            return f"Coach {self.name} would {liked['label']}."
        return (
            f"It is best to {moves[0]['label']}. Coach {self.name} would wrongly {liked['label']}."
        )

    def hint(self, board: Board) -> Shown:
        best, *others = moves = self._advice(board)
        if not others:
            return {"text": f"There is only one move: {best['label']}.", "moves": moves}
        if board.rules.options.pure_chance:
            text = "This game is pure chance: one card is as good as another."
            return {"text": text, "moves": moves}
        lines = [self._opinion(moves)]
        if alike := sum(move["cost"] == 0 for move in others):
            lines.append(
                f"{counted(alike, 'other move')} {'is' if alike == 1 else 'are'} about as good."
            )
        if cost := others[-1]["cost"]:
            lines.append(
                f"To {others[-1]['label']} would {cost_in_words(cost, board.presenter.aim)}."
            )
        return {"text": " ".join(lines), "moves": moves}

    def disagreement(self, board: Board, action: int) -> Shown | None:
        """The advice and the cost of `action`, or `None` if a hint would have starred it."""
        name, moves = board.choice(action)["move"], self._advice(board)
        if board.rules.options.pure_chance or moves[0]["move"] == name:
            return None
        cost = next(move["cost"] for move in moves if move["move"] == name)
        verdict = cost_in_words(cost, board.presenter.aim) if cost else "was about as good"
        deed = board.presenter.deed(board.state, action, board.eyes)
        text = f"{deed}. {self._opinion(moves)} The move {verdict}."
        return {"text": text, "played": name, "moves": moves, "cost": cost}


def cost_in_words(points: float, aim: str = Presenter.aim) -> str:
    return f"cost about {counted(round(points), 'point')} of the chance of {aim}"
