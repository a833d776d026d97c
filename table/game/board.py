"""One table of the engine, and what an onlooker sees of it."""

from bisect import bisect_right
from collections.abc import Iterable
from dataclasses import replace
from operator import itemgetter
from typing import Self

import numpy as np

from cardnight.agents import Agent
from cardnight.envs.compiled import bitset
from cardnight.envs.compiled.arrays import Array
from cardnight.envs.engine import episode
from cardnight.envs.records import GameRecord, deal_table
from cardnight.table.presenters import PRESENTERS
from cardnight.table.presenters.onlooker import Onlooker
from cardnight.table.presenters.presenter import Shown, event

_TAKEN_BACK = " Moves were taken back, so this game is not counted among the wins."
_CUT_OFF = {
    "headline": "Nobody wins.",
    "detail": "The game went on for too long, and was cut off.",
    "winners": [],
}


class Board:
    """Deals as `env.reset(seed=seed)` does. A finished round stays on show until `next_round`.

    Events and views are made for the onlooker `eyes`, unless a method is given another.
    """

    def __init__(self, record: GameRecord, eyes: Onlooker) -> None:
        """The record gives the deal, and says who plays. Its moves are not made."""
        self.record, self.eyes = record, eyes
        self.rules = rules = record.rules
        self.moves: list[int] = []
        # For each move, the seat that was asked for it. Nobody is for a shout, or for a lone pass.
        self.asked: list[int | None] = []
        self._tables = deal_table(rules, record.seed, record.deck, record.evaluation_deal)
        self._table = self._tables.structs[0]
        self.presenter = PRESENTERS[rules.game](rules, self._table)
        self.state = self._before = self._tables.describe(0)
        self.round = 1
        self._cut_off = False
        self._stood_in: int | None = None  # The seat of the last move, if a stand-in made that.
        shouts = self.presenter.shouts
        self._unasked = {self.presenter.pass_move, *((shouts.call, shouts.catch) if shouts else ())}
        self._deals = [(0, self._tables.structs.copy())]  # Moves made, and the table, at each deal.

    @classmethod
    def of(cls, record: GameRecord, open_hands: bool, seat: int | None = None) -> Self:
        """A record's table before its first move, for the onlooker that `Onlooker.of` gives."""
        return cls(record, Onlooker.of(record, seat, open_hands))

    def rewound(self, made: int, eyes: Onlooker) -> "Board":
        """A new board as this one was after `made` moves. Only that round is played again."""
        rounds = bisect_right(self._deals, made, key=itemgetter(0))
        dealt, structs = self._deals[rounds - 1]
        board = Board(self.record, eyes)
        assert self._tables.logs is not None
        board._tables.structs[:], board._tables.logs = structs, self._tables.logs.copy()
        board.moves, board.asked = self.moves[:dealt], self.asked[:dealt]
        board._deals = self._deals[:rounds]
        board.fast_forward(self.moves[dealt:made])
        return board

    @property
    def turn(self) -> int | None:
        """Whose turn it is. While the others may catch that player, this differs from `seat`."""
        return None if self.round_over else self.presenter.whose_turn(self.state)

    @property
    def seat(self) -> int:
        return int(self._table.seat)

    def has_stand_in(self, seat: int) -> bool:
        return seat in self.record.people and bool(self.record.agent_in(seat, len(self.moves)))

    @property
    def legal(self) -> list[int]:
        return bitset.members_of(self._table.legal)

    @property
    def round_over(self) -> bool:
        return bool(self.state["phase"] == "over")

    @property
    def over(self) -> bool:
        return self._cut_off or bool(self._table.status != episode.PLAYING)

    def observation(self, history: int = 0) -> dict[str, Array]:
        """What the seat to act sees: all that an agent or the coach is ever given."""
        tables = self._tables
        seen = tables.observation_of(self.seat)
        if history:
            seen["history"] = tables.recall(tables.all, np.array([self.seat]), history)[0]
        return seen

    def player_of(self, agent: Agent) -> Agent:
        """A player for the seat to act. One that `remembers` is shown that seat's past turns."""
        player = agent.new_game()
        if agent.remembers:
            board = self.rewound(0, self.eyes)
            for action in self.moves:
                if board.seat == self.seat and len(board.legal) > 1:
                    player.act(board.observation(agent.history))
                board._step(action)
        return player

    def dealing(self, eyes: Onlooker | None = None) -> list[Shown]:
        return self.presenter.tell(self.state, eyes or self.eyes, deal=True)

    def step(self, action: int) -> list[Shown]:
        self.make(action)
        return self.last_step(self.eyes)

    def make(self, action: int) -> None:
        before = self.state
        self._stood_in = self.seat if self.has_stand_in(self.seat) else None
        self._step(action)
        self._before = before
        self.state = self.presenter.as_round_ended(before, action, self._tables.describe(0))

    def last_step(self, eyes: Onlooker) -> list[Shown]:
        events = self.presenter.tell(self._before, replace(eyes, stood_in=self._stood_in), False)
        ending = [event("end", None, self._result(eyes)["headline"])] if self.round_over else []
        return events + ending

    def cut_off(self) -> None:
        """End the game where it stands."""
        self._cut_off = True
        self.state = self.state | {"phase": "over"}

    def next_round(self) -> None:
        self.fast_forward([])

    def fast_forward(self, actions: Iterable[int]) -> list[int]:
        """Make moves without narrating them. Returns the number made so far at each new deal."""
        before, rounds = len(self.moves), len(self._deals)
        for action in actions:
            self._step(action)
        self.state, self.round = self._tables.describe(0), int(self._table.rounds)
        return [made - before for made, _ in self._deals[rounds:]]

    def _step(self, action: int) -> None:
        seat = None if self._unasked.issuperset(self.legal) else self.seat
        self._tables.make_move(action)
        self.asked.append(seat)
        self.moves.append(action)
        if self._table.rounds > len(self._deals):
            self._deals.append((len(self.moves), self._tables.structs.copy()))

    def _result(self, eyes: Onlooker) -> Shown:
        result = self.presenter.result(self.state, eyes) or _CUT_OFF
        return result | {
            "detail": f"{result['detail']}{_TAKEN_BACK * bool(self.record.taken_back)}"
        }

    def choice(self, action: int) -> Shown:
        name = self.rules.game.action_names[action]
        return {"move": name, **self.presenter.wording.choice(action)}

    def view(self, eyes: Onlooker | None = None) -> Shown:
        """The table as the onlooker sees it. Hands are shown once the round is over."""
        state, eyes, over = self.state, eyes or self.eyes, self.round_over
        hands = list(map(list, state["hands"])) if over else eyes.hands(state["hands"])
        return {
            "game": self.rules.game.name,
            "me": eyes.me,
            "round": self.round,
            **self.presenter.with_signs(hands),
            "scores": state.get("scores"),
            "open": eyes.open_hands or over,
            "turn": self.turn,
            "next": None if over else self.presenter.who_is_next(state),
            "prompt": "" if over else self.presenter.prompt(state, eyes),
            "result": self._result(eyes) if over else None,
            **self.presenter.middle(state, eyes),
        }
