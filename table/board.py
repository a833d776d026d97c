"""The cards on one table: the engine, and what an onlooker sees of it."""

from collections.abc import Iterable, Sequence

import numpy as np

from cardnight.agents import Agent
from cardnight.envs.compiled import bitset
from cardnight.envs.compiled.arrays import Array
from cardnight.envs.engine import episode
from cardnight.envs.engine.kernels import ILLEGAL
from cardnight.envs.engine.seeds import Purpose
from cardnight.envs.engine.tables import Tables
from cardnight.envs.games import Rules
from cardnight.errors import IllegalMoveError
from cardnight.table.games import PRESENTERS
from cardnight.table.games.presenter import Shown, event
from cardnight.table.onlooker import Onlooker

_CUT_OFF = {
    "headline": "Nobody wins.",
    "detail": "The game went on for too long, and was cut off.",
    "winners": [],
}


class Board:
    """Deals as `env.reset(seed=seed)` does. A finished round stays on show until `next_round`.

    It speaks to `eyes`, unless it is given another onlooker.
    """

    def __init__(
        self,
        rules: Rules,
        seed: int,
        eyes: Onlooker,
        deck: Sequence[str] | None = None,
        evaluation_deal: int | None = None,
    ) -> None:
        self.rules, self.eyes = rules, eyes
        self._dealt_from = seed, eyes, deck, evaluation_deal
        self.moves: list[int] = []
        self._tables = Tables(rules.game, [rules.options], 1)
        self._tables.keep_events(whole_episode=True)
        if deck is not None:
            self._tables.stack(deck)
        purpose = Purpose.DEALS if evaluation_deal is None else Purpose.EVALUATION
        self._tables.seed(seed, purpose, np.array([evaluation_deal or 0]))
        self._tables.start(self._tables.all)
        self._table = self._tables.records[0]
        self.presenter = PRESENTERS[rules.game](rules, self._table)
        self.state = self._before = self._tables.describe(0)
        self.round = 1
        self._cut_off = False

    @property
    def seat(self) -> int:
        return int(self._table.seat)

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
        seen = tables.show_one(self.seat)
        if history:
            seen["history"] = tables.recall(tables.all, np.array([self.seat]), history)[0]
        return seen

    def player_of(self, agent: Agent) -> Agent:
        """A player for the seat to act. One that remembers is shown that seat's choices so far."""
        player = agent.new_game()
        if agent.remembers:
            board = Board(self.rules, *self._dealt_from)
            for action in self.moves:
                if board.seat == self.seat and len(board.legal) > 1:
                    player.act(board.observation(agent.history))
                board._step(action)
        return player

    def dealing(self, eyes: Onlooker | None = None) -> list[Shown]:
        return self.presenter.dealing(self.state, eyes or self.eyes)

    def step(self, action: int) -> list[Shown]:
        self.make(action)
        return self.last_step(self.eyes)

    def make(self, action: int) -> None:
        before = self.state
        self._step(action)
        self._before = before
        self.state = self.presenter.as_round_ended(before, action, self._tables.describe(0))

    def last_step(self, eyes: Onlooker) -> list[Shown]:
        events = self.presenter.events(self._before, self.moves[-1], self.state, eyes)
        return events + self._ending(eyes) if self.round_over else events

    def cut_off(self) -> list[Shown]:
        """End the game where it stands."""
        already_said = self.round_over
        self._cut_off = True
        self.state = self.state | {"phase": "over"}
        return [] if already_said else self._ending(self.eyes)

    def next_round(self) -> list[Shown]:
        self.fast_forward([])
        return self.dealing()

    def fast_forward(self, actions: Iterable[int]) -> list[int]:
        """Make moves without a word. Returns how many had been made at each new deal."""
        deals = []
        for made, action in enumerate(actions, 1):
            rounds = self._table.rounds
            self._step(action)
            if self._table.rounds != rounds:
                deals.append(made)
        self.state, self.round = self._tables.describe(0), int(self._table.rounds)
        return deals

    def _step(self, action: int) -> None:
        game, tables = self.rules.game, self._tables
        if tables.kernels.step_one(tables.records, action, *tables.new_view())[1] == ILLEGAL:
            why = "the game was over" if self.over else "the rules do not allow it"
            number = self._table.episode_steps + 1
            raise IllegalMoveError(f"move {number} is {game.action_names[action]!r}, but {why}")
        tables.collect(tables.all)
        self.moves.append(action)

    def _result(self, eyes: Onlooker) -> Shown:
        return self.presenter.result(self.state, eyes) or dict(_CUT_OFF)

    def _ending(self, eyes: Onlooker) -> list[Shown]:
        return [event("end", None, self._result(eyes)["headline"])]

    def choice(self, action: int) -> Shown:
        name = self.rules.game.action_names[action]
        return {"move": name, **self.presenter.choice(self.state, action)}

    def view(self, eyes: Onlooker | None = None) -> Shown:
        """The table as the onlooker sees it. Hands are shown once the round is over."""
        state, eyes, over = self.state, eyes or self.eyes, self.round_over
        return {
            "game": self.rules.game.name,
            "me": eyes.me,
            "round": self.round,
            "hands": list(map(list, state["hands"])) if over else eyes.hands(state["hands"]),
            "scores": state.get("scores"),
            "turn": None if over else self.presenter.whose_turn(state),
            "prompt": "" if over else self.presenter.prompt(state, eyes),
            "result": self._result(eyes) if over else None,
            **self.presenter.middle(state, eyes),
        }
