"""One game at the card table, wherever it is shown: whose move it is, and what a person may do."""

from collections import deque
from collections.abc import Mapping, Sequence
from dataclasses import replace
from enum import StrEnum

from cardnight.agents import Agent
from cardnight.envs.language.vocabulary import counted
from cardnight.envs.records import MAX_MOVES, GameRecord, Seat
from cardnight.errors import AgentError, IllegalMoveError, blamed_on, unknown
from cardnight.table.game.audience import LOG_LINES, Audience
from cardnight.table.game.board import Board
from cardnight.table.game.coach import Coach
from cardnight.table.game.review import Review
from cardnight.table.game.shouting import Heard, Shouting
from cardnight.table.presenters.onlooker import NOBODY, Onlooker
from cardnight.table.presenters.presenter import Presenter, Shown, event

Notice = tuple[int, int, str]  # A line of the log that no move gives: moves made, round, and text.


class Waiting(StrEnum):
    """What the game waits for. Call `go_on` for `AGENT`, `PASS` and `MOMENT`."""

    PERSON = "person"
    AGENT = "agent"
    PASS = "pass"  # The person can only pass.
    MOMENT = "moment"  # A short pause in which people may call or catch.
    NEXT_ROUND = "next_round"
    NOTHING = "nothing"
    OTHER = "other"  # Shown to the other seats for both `PERSON` and `PASS`, to hide which.


class TableGame:
    """People and agents at a `Board`. A move returns its events; a refused move changes nothing.

    A `seat` argument is the person who acts or looks, or `NOBODY` for a spectator. It defaults to
    `me`, which is the person's seat if the game has exactly one person.

    `agents` has a player for each seat that the record gives an agent. A replay has none, and can
    only be reviewed.
    """

    def __init__(
        self,
        start: GameRecord,
        agents: Mapping[int, Agent],
        coach: Coach,
        is_replay: bool = False,
        notices: Sequence[Notice] = (),
    ) -> None:
        self.rules, self.people = start.rules, start.people
        self._agents, self.coach, self.is_replay = dict(agents), coach, is_replay
        self._board = Board.of(start, open_hands=False)
        self.presenter: Presenter = self._board.presenter
        self.me = self._board.eyes.me
        self.version = 0  # Counts changes, so that a move made on a stale view can be refused.
        eyes = {seat: Onlooker.of(start, seat) for seat in (*self.people, NOBODY)}
        self._audience = Audience(eyes)
        self._audience.tell(0, self._board.dealing)
        self.is_resumed = bool(start.moves)
        self.shouting = Shouting(self._board, start.seed)
        self.turns_ended = 0
        self._reviews: dict[int, Review] = {}
        self.notices = deque[Notice](maxlen=LOG_LINES)
        self._to_repeat = deque(notices)
        self._catch_up(start.moves)

    def _catch_up(self, moves: Sequence[int]) -> None:
        """Make a record's moves. In a game that goes on, narrate the last ones, for the log."""
        quiet = moves if self.is_replay else moves[:-LOG_LINES]
        deals = self._board.fast_forward(quiet)
        self._round_starts = [0, *(made for made in deals if made < len(moves))]
        self.version = 0 if self.is_replay else len(quiet) + len(deals)
        self._repeat_notices()
        for action in moves[len(quiet) :]:
            if self._board.round_over:
                self.next_round()
            self._step(action)

    def _repeat_notices(self) -> None:
        """Put a stored game's notices back into the log, each in its place."""
        due, now = self._to_repeat, (len(self._board.moves), self._board.round)
        while due and (due[0][0], due[0][1]) <= now:
            made, number, text = due.popleft()
            if made == now[0]:
                self.announce(text)
            else:
                self.notices.append((made, number, text))

    @property
    def waiting(self) -> Waiting:
        board = self._board
        if board.over or self.is_replay:
            return Waiting.NOTHING
        if board.round_over:
            return Waiting.NEXT_ROUND
        if self.shouting.open and self.playing:
            return Waiting.MOMENT
        if board.seat in self._agents:
            return Waiting.AGENT
        return Waiting.PASS if board.legal == [self.presenter.pass_move] else Waiting.PERSON

    @property
    def finished(self) -> bool:
        """Whether the game was played to its end. A replay's record may stop earlier."""
        return self._board.over

    @property
    def winners(self) -> list[int]:
        """The winners of the whole game, once it is finished."""
        result = self.finished and not self.is_replay and self._board.view()["result"]
        return list(result["winners"]) if result else []

    @property
    def standing(self) -> list[str]:
        """How far each seat has got, in words: its cards or, in a match, its score."""
        view = self._board.view()
        if view.get("target"):
            return [counted(score, "point") for score in view["scores"]]
        return [counted(len(hand), "card") for hand in view["hands"]]

    @property
    def seats(self) -> list[Seat]:
        return self._board.record.seats_now

    def agent_in(self, seat: int) -> str | None:
        """The label of the agent that plays this seat now, or `None` if its person does."""
        return self._board.record.agent_in(seat)

    @property
    def last_move(self) -> int | None:
        """Where the record has the last move that can be taken back: that of a person alone."""
        board, me = self._board, self.me
        if self.is_replay or me is None or self.playing != [me]:
            return None
        asked = (made for made in reversed(range(len(board.moves))) if board.asked[made] == me)
        return next((made for made in asked if not board.record.agent_in(me, made)), None)

    @property
    def turn(self) -> int | None:
        return self._board.turn

    @property
    def person_to_act(self) -> int | None:
        """The seat of the person whose turn it is. `None` while the others may catch them."""
        return self.turn if self.turn in self.playing and not self.shouting.catch_is_open else None

    @property
    def thinks_slowly(self) -> bool:
        """Whether `go_on` will take a noticeable time."""
        return self.waiting is Waiting.AGENT and self._agents[self._board.seat].slow

    @property
    def playing(self) -> list[int]:
        """The people whose seats no agent has taken over."""
        return [seat for seat in self.people if seat not in self._agents]

    @property
    def may_skip(self) -> bool:
        """Whether all the people are out of cards, and only agents are left to play."""
        hands, people = self._board.state["hands"], self.playing
        is_out = bool(people) and not any(hands[seat] for seat in people)
        return is_out and self.waiting is Waiting.AGENT

    def _or_me(self, seat: int | None) -> int:
        return next(each for each in (seat, self.me, NOBODY) if each is not None)

    # What each person is shown

    def view(self, seat: int | None = None) -> Shown:
        """Everything that the person in `seat` may know of the game now."""
        board, waiting, seat = self._board, self.waiting, self._or_me(seat)
        if waiting in (Waiting.PERSON, Waiting.PASS) and seat != board.seat:
            waiting = Waiting.OTHER
        choices = board.legal if waiting is Waiting.PERSON else []
        view = board.view(self._audience.eyes[seat])
        if board.has_stand_in(seat) and view["prompt"]:
            view["prompt"] = f"{self.agent_in(seat)} is playing for you"
        elif choices:
            view["prompt"] += self.shouting.reminder
        return {
            **view,
            "version": self.version,
            "waiting": waiting.value,
            "choices": [board.choice(action) for action in choices],
            "may_skip": self.may_skip,
            "may_take_back": seat == self.me and self.last_move is not None,
            "log": list(self._audience.logs[seat]),
            "logged": self._audience.logged[seat],
        }

    def events_since(self, version: int, seat: int | None = None) -> list[Shown]:
        return self._audience.since(version, self._or_me(seat))

    def rules_in_words(self) -> list[str]:
        groups = self.presenter.rule_book()["groups"]
        return [line["text"] for group in groups for line in group["lines"]]

    def announce(self, text: str) -> None:
        self.notices.append((len(self._board.moves), self._board.round, text))
        self.version += 1
        self._audience.tell(self.version, lambda _: [event("notice", None, text)])

    # What a person does

    def play(self, move: str, calling: bool = False, seat: int | None = None) -> list[Shown]:
        """Make a move by its name. `calling` also calls "Last card!" as the card is played."""
        names, board, seat = self.rules.game.action_names, self._board, self._or_me(seat)
        if move not in names:
            raise unknown("move", move, names)
        action, version = names.index(move), self.version
        self._require_playing(seat)
        is_choosing = self.waiting is Waiting.PERSON and seat == board.seat
        if self.shouting.is_shout(move):
            says = self.shouting.hear(action, seat, is_choosing)
            self._settle_shouts()
            return self.events_since(version, seat) or [event("ready", seat, says=says)]
        self.shouting.require_none_open(action, seat)
        if (self.waiting, seat) != (Waiting.PASS, board.seat) or action not in board.legal:
            self._require_turn(seat)
        if action not in board.legal:
            raise IllegalMoveError(self.rules.game.why_illegal(self.presenter.table, action))
        if calling and is_choosing:
            self.shouting.call_early()
        self._step(action)
        self._settle_shouts()
        return self.events_since(version, seat)

    def _require_playing(self, seat: int) -> None:
        if self.waiting in (Waiting.NOTHING, Waiting.NEXT_ROUND):
            raise IllegalMoveError("The round is over.")
        if self._board.has_stand_in(seat):
            raise IllegalMoveError(f"{self.agent_in(seat)} is playing for you.")
        if seat not in self.people:
            raise IllegalMoveError("It is not your turn.")

    def _require_turn(self, seat: int) -> None:
        self._require_playing(seat)
        if seat != self._board.seat or self.waiting is Waiting.MOMENT:
            raise IllegalMoveError("It is not your turn.")
        if self.waiting is Waiting.PASS:
            raise IllegalMoveError("You have nothing to play, so your turn passes.")

    def next_round(self) -> list[Shown]:
        if self.waiting is not Waiting.NEXT_ROUND:
            raise IllegalMoveError("There is no new round to deal now.")
        version, self.version = self.version, self.version + 1
        self._round_starts.append(len(self._board.moves))
        self._board.next_round()
        self.shouting.new_round()
        self._audience.tell(self.version, self._board.dealing)
        self._repeat_notices()
        return self.events_since(version)

    def skip_to_end(self) -> None:
        if not self.may_skip:
            raise IllegalMoveError("The game can be skipped only when every person is out of it.")
        while self.may_skip:
            self.go_on()
        self._audience.skip_ahead()

    def hand_over(self, seat: int, agent: Agent | None, label: str | None) -> None:
        """Let an agent play a seat from now on or, with `None`, its person again."""
        self._board.record = self.record().handed_over(seat, label)
        self._agents.pop(seat, None)
        self._agents |= {seat: agent} if agent else {}

    # What happens by itself

    def go_on(self) -> list[Shown]:
        """Make the next move that no person chooses, or end the pause for shouts."""
        if self.waiting not in (Waiting.AGENT, Waiting.PASS, Waiting.MOMENT):
            raise IllegalMoveError("The table is waiting for you.")
        version, shouting = self.version, self.shouting
        was_open, was_call = shouting.open, shouting.call_is_open
        self._step(self._unprompted_move())
        # After the pause to call, any other people get a pause to catch, before any agent may.
        if was_open and not (was_call and set(self.playing) - {self.turn}):
            while shouting.open:
                self._step(self._unprompted_move())
        self._settle_shouts()
        return self.events_since(version)

    def _settle_shouts(self) -> None:
        """Make the steps that need no waiting: an agent's call, and what people have shouted."""
        shouting = self.shouting
        is_agents = shouting.call_is_open and self._board.seat in self._agents
        if is_agents and shouting.kept_move() is None:
            self._step(self._unprompted_move())
        while (action := shouting.kept_move()) is not None:
            self._step(action)

    def _unprompted_move(self) -> int:
        board = self._board
        if board.seat not in self._agents:
            return self.shouting.silence
        if len(board.legal) == 1:
            return board.legal[0]
        agent = self._agents[board.seat]
        if self.shouting.lapses(agent.name):
            return self.shouting.silence
        with blamed_on(agent.name):
            if agent.remembers:
                agent = self._agents[board.seat] = board.player_of(agent)
            action = agent.act(board.observation(agent.history))
        if action not in board.legal:
            raise AgentError(f"{agent.name} made a wrong move: action {action} is illegal")
        return action

    def _step(self, action: int) -> None:
        board, turn, shout = self._board, self.turn, self.shouting.open
        self.shouting.note(action)
        board.make(action)
        self.version += 1
        if len(board.moves) == MAX_MOVES:
            board.cut_off()
        self._audience.tell(self.version, board.last_step)
        self._repeat_notices()
        # A chance to catch is everyone's, so it interrupts the turn.
        self.turns_ended += self.turn != turn or self.shouting.catch_is_open
        if self.turn != turn or (shout and not self.shouting.open):
            self.shouting.heard = Heard()

    # Looking back

    def hint(self, seat: int | None = None) -> Shown:
        self._require_turn(self._or_me(seat))
        return self.coach.hint(self._board)

    def record(self) -> GameRecord:
        """The game so far. Its seed reveals every card, even those of rounds to come."""
        return replace(self._board.record, moves=tuple(self._board.moves))

    @property
    def finished_rounds(self) -> int:
        return len(self._round_starts) - (not self._board.round_over and not self.is_replay)

    def review(self, number: int, seat: int | None = None) -> Review:
        """The review of finished round `number`, counted from 1."""
        if not 1 <= number <= self.finished_rounds:
            raise IllegalMoveError(f"Round {number} has not been played to its end.")
        seat = self._or_me(seat)
        if seat not in self._reviews or self._reviews[seat].round != number:
            first, last = [*self._round_starts, len(self._board.moves)][number - 1 : number + 1]
            span = range(first, last)
            self._reviews[seat] = Review(self.record(), number, span, self.coach, seat, self._board)
        return self._reviews[seat]
