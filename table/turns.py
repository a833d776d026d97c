"""One game at the card table, wherever it is shown: whose move it is, and what a person may do."""

import random
from collections import deque
from collections.abc import Callable, Mapping
from dataclasses import replace
from enum import StrEnum

from cardnight.agents import Agent
from cardnight.errors import AgentError, IllegalMoveError, blamed_on, unknown
from cardnight.table.coach import Coach, Review
from cardnight.table.games.presenter import Presenter, Shouts, Shown, event
from cardnight.table.records import MAX_MOVES, GameRecord

LOG_LINES = 40


class Waiting(StrEnum):
    """What the table waits for. Call `go_on` for `AGENT`, `PASS` and `MOMENT`."""

    PERSON = "person"
    AGENT = "agent"
    PASS = "pass"  # The person can only pass.
    MOMENT = "moment"  # The person has a moment to call or to catch, if they think of it.
    NEXT_ROUND = "next_round"
    NOTHING = "nothing"


class TableGame:
    """Every method that moves returns its events. A refused move changes nothing.

    A game made from a record that has moves is a replay: it can only be reviewed.
    """

    def __init__(self, start: GameRecord, agents: Mapping[int, Agent], coach: Coach) -> None:
        self.rules, self.seats, self.coach = start.rules, start.seats, coach
        self._start, self._agents = start, agents
        self._board = start.deal(open_hands=False)
        self.presenter: Presenter = self._board.presenter
        self.me = self._board.eyes.me
        self.is_replay = not agents
        self.version = 0  # Counts changes, so that a screen can tell a stale move.
        self._log: deque[str] = deque(maxlen=LOG_LINES)
        self.opening = self._noted(self._board.dealing())
        deals = self._board.fast_forward(start.moves)
        self._round_starts = [0, *(made for made in deals if made < len(start.moves))]
        self._attention = random.Random(f"lapses {start.seed}")
        self._called_early = False
        self._review: Review | None = None

    @property
    def waiting(self) -> Waiting:
        board = self._board
        if board.over or self.is_replay:
            return Waiting.NOTHING
        if board.round_over:
            return Waiting.NEXT_ROUND
        if self._shout_open() and self.me is not None:
            return Waiting.MOMENT
        if board.seat != self.me:
            return Waiting.AGENT
        return Waiting.PASS if board.legal == [self.presenter.pass_move] else Waiting.PERSON

    @property
    def thinks_slowly(self) -> bool:
        """Whether `go_on` will take a noticeable time."""
        return self.waiting is Waiting.AGENT and self._agents[self._board.seat].slow

    def view(self) -> Shown:
        """All that the person may know."""
        board, waiting = self._board, self.waiting
        choices = board.legal if waiting is Waiting.PERSON else []
        return {
            **board.view(),
            "version": self.version,
            "waiting": waiting.value,
            "choices": [board.choice(action) for action in choices],
            "log": list(self._log),
        }

    def rules_in_words(self) -> list[str]:
        return [*self.presenter.how_to_play, *self.presenter.rules_in_force()]

    # What the person does

    def play(self, move: str, calling: bool = False) -> list[Shown]:
        """Make a move by its name. With `calling`, the call is made as the card goes down."""
        names, board = self.rules.game.action_names, self._board
        if move not in names:
            raise unknown("move", move, names)
        action, shouts = names.index(move), self.presenter.shouts
        if shouts and action in (shouts.call, shouts.catch):
            return self._shout(shouts, action)
        if self.waiting is not Waiting.PASS or action not in board.legal:
            self._require_turn()
        if action not in board.legal:
            raise IllegalMoveError(self.presenter.refusal(board.state, action))
        self._called_early |= calling and self._may_call_early()
        return self._make(action)

    def _require_turn(self) -> None:
        if self.waiting in (Waiting.NOTHING, Waiting.NEXT_ROUND):
            raise IllegalMoveError("The round is over.")
        if self.waiting is Waiting.PASS:
            raise IllegalMoveError("You have nothing to play, so your turn passes.")
        if self.waiting is not Waiting.PERSON:
            raise IllegalMoveError("It is not your turn.")

    def _shout(self, shouts: Shouts, action: int) -> list[Shown]:
        if self.me is None or self.waiting in (Waiting.NOTHING, Waiting.NEXT_ROUND):
            self._require_turn()
        assert self.me is not None
        if action == shouts.call and self._may_call_early():
            self._called_early = True
            return [event("ready", self.me, says=shouts.says)]
        if self._shout_open() != action:
            raise IllegalMoveError(shouts.refusal(self._board.state, action, self.me))
        events = []
        # The person spoke first, so the seats before theirs did not notice in time.
        while self._shout_open() and self._board.seat != self.me:
            events += self._step(self._silence)
        return events + self._step(action) if self._shout_open() else events

    def _may_call_early(self) -> bool:
        shouts, choosing = self.presenter.shouts, self.waiting is Waiting.PERSON
        return bool(shouts and choosing and shouts.may_call_early(self._board.state))

    def next_round(self) -> list[Shown]:
        if self.waiting is not Waiting.NEXT_ROUND:
            raise IllegalMoveError("There is no new round to deal now.")
        self.version += 1
        self._round_starts.append(len(self._board.moves))
        return self._noted(self._board.next_round())

    # What happens by itself

    def go_on(self) -> list[Shown]:
        """Make the next move that is not the person's to choose."""
        if self.waiting not in (Waiting.AGENT, Waiting.PASS, Waiting.MOMENT):
            raise IllegalMoveError("The table is waiting for you.")
        if not self._shout_open():
            return self._make(self._unprompted_move())
        return self._step_while(lambda: bool(self._shout_open()))

    def _shout_open(self) -> int | None:
        shouts = self.presenter.shouts
        return shouts.open(self._board.state) if shouts else None

    def _call_open(self) -> bool:
        shouts = self.presenter.shouts
        return bool(shouts and self._shout_open() == shouts.call)

    @property
    def _silence(self) -> int:
        assert self.presenter.pass_move is not None
        return self.presenter.pass_move

    def _unprompted_move(self) -> int:
        board, shouts, shout = self._board, self.presenter.shouts, self._shout_open()
        if board.seat == self.me:
            return shout if shout and self._call_open() and self._called_early else self._silence
        if len(board.legal) == 1:
            return board.legal[0]
        agent = self._agents[board.seat]
        if shouts and shout:
            lapse = shouts.lapses.get(agent.name, {}).get(shout, 0)
            if self._attention.random() < lapse:
                return self._silence
        with blamed_on(agent.name):
            action = agent.act(board.observation(agent.history))
        if action not in board.legal:
            raise AgentError(f"{agent.name} made a wrong move: action {action} is illegal")
        return action

    def _make(self, action: int) -> list[Shown]:
        """A move, and the call or the silence that goes with it."""

        def call_is_decided() -> bool:
            by_agent = self._board.seat != self.me
            return self._call_open() and (by_agent or self._called_early)

        return self._step(action) + self._step_while(call_is_decided)

    def _step_while(self, condition: Callable[[], bool]) -> list[Shown]:
        events = []
        while condition():
            events += self._step(self._unprompted_move())
        return events

    def _step(self, action: int) -> list[Shown]:
        board, at_call = self._board, self._call_open()
        events = board.step(action)
        self.version += 1
        if len(self._board.moves) == MAX_MOVES:
            events += board.cut_off()
        if board.seat != self.me or board.round_over or at_call:
            self._called_early = False
        return self._noted(events)

    def _noted(self, events: list[Shown]) -> list[Shown]:
        self._log.extend(each["text"] for each in events if each["text"])
        return events

    # Looking back

    def hint(self) -> Shown:
        self._require_turn()
        return self.coach.hint(self._board)

    def record(self) -> GameRecord:
        """The game so far. Its seed tells every card, those of rounds to come included."""
        return replace(self._start, moves=tuple(self._board.moves))

    @property
    def finished_rounds(self) -> int:
        return len(self._round_starts) - (not self._board.round_over and not self.is_replay)

    def review(self, number: int) -> Review:
        """A finished round, counted from 1."""
        if not 1 <= number <= self.finished_rounds:
            raise IllegalMoveError(f"Round {number} has not been played to its end.")
        if self._review is None or self._review.round != number:
            first, last = [*self._round_starts, len(self._board.moves)][number - 1 : number + 1]
            self._review = Review(self.record(), number, range(first, last), self.coach)
        return self._review
