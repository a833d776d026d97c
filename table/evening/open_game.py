"""One game of an evening, as it is played: whose hand a screen shows, and who sits where."""

import time

from msgspec import json

from cardnight.errors import IllegalMoveError, InputError
from cardnight.table.evening.organiser import DEFAULT_AGENT, Organiser
from cardnight.table.evening.state import HOST, Evening, Player, StoredGame, file_name
from cardnight.table.evening.store import OvertakenError, Store
from cardnight.table.evening.store_file import StoreError
from cardnight.table.game.table_game import TableGame, Waiting
from cardnight.table.presenters.onlooker import NOBODY
from cardnight.table.presenters.presenter import Shown

NOTHING_TO_TAKE_BACK = (
    "Only someone who plays alone against agents, and has moved, can take a move back."
)
_MINUTE = 60  # An evening's time is stored only this often, so that its games seldom clash over it.


class OpenGame:
    """Call `refresh`, make a change, and then `keep` it. The store has the last word."""

    def __init__(
        self,
        store: Store,
        organiser: Organiser,
        stored: StoredGame,
        evening: Evening,
        game: TableGame | None = None,
    ) -> None:
        self._store, self._organiser = store, organiser
        self.id, self.stored, self.game = stored.id, stored, game or self._set_up(stored)
        self.evening = self._with_these_players(evening)
        self.unsaved: str | None = None  # Why the last change could not be stored.
        self.fault: str | None = None  # The error, if the agent that is to move has failed.
        self.parting: tuple[int, int] | None = None  # The seat and version of a showing's end.
        self._begun: int | None = None  # `game.turns_ended` when the curtain was last lifted.
        self._as_read = self._as_kept = b""  # The evening and the game, to tell what has changed.

    # The store

    def _set_up(self, stored: StoredGame) -> TableGame:
        if stored.status == "replay":
            return self._organiser.replay(stored.read(), stored.coach or DEFAULT_AGENT)
        game = self._organiser.play_on(stored.read(), stored.notices, stored.coach)
        if game.waiting is Waiting.NEXT_ROUND and not stored.between_rounds:
            game.next_round()
        game.version, game.shouting.heard = max(game.version, stored.version), stored.heard
        return game

    def refresh(self, is_overtaken: bool = False) -> bool:
        """Load whatever has been stored since, by another game or table. Says if there was any."""
        before, stored = self._as_read, self._store.get(StoredGame, self.id)
        if stored and (is_overtaken or stored.revision > self.stored.revision):
            before = b""
            self.game, self.stored = self._set_up(stored), stored
            self._begun = self.parting = self.fault = self.unsaved = None
        self._read_evening()
        return self._as_read != before

    def _read_evening(self) -> None:
        stored = self._store.get(Evening, self.evening.id)
        evening = stored if stored and stored.revision >= self.evening.revision else self.evening
        self.evening = self._with_these_players(evening).after_any_break()
        self._as_read = json.encode(evening)

    def _with_these_players(self, evening: Evening) -> Evening:
        """A saved game brings its own players, and so does one whose evening has been lost."""
        for number, (id, seat) in enumerate(zip(self.stored.seats, self.game.seats, strict=True)):
            face = number if seat.agent is None else None
            evening.players.setdefault(id, Player(seat.name, face, self.game.agent_in(number)))
        return evening

    def keep(self) -> None:
        """Store any change, or say in `unsaved` why not. If another table was first, load that."""
        stored, game, now = self.stored, self.game, time.time()
        was = stored.status
        stored.status = (
            "replay" if game.is_replay else "finished" if game.finished else "unfinished"
        )
        if (record := game.record().to_json()) != stored.record:
            stored.record, stored.moved = record, now
        stored.coach, stored.version, stored.standing = game.coach.name, game.version, game.standing
        stored.between_rounds = game.turn is None
        stored.round = game.finished_rounds + (not stored.between_rounds)
        stored.heard, stored.notices = game.shouting.heard, [*game.notices]
        if json.encode(self.evening) == self._as_read:
            if json.encode(stored) == self._as_kept and not self.unsaved:
                return
            self._read_evening()
        evening = self.evening
        evening.moved = evening.moved if abs(now - evening.moved) < _MINUTE else now
        if stored.status != was:
            stored.file_name = file_name(now, record)
            evening.wins.pop(self.id, None)
            if game.winners and not game.record().taken_back:
                evening.wins[self.id] = [stored.seats[seat] for seat in game.winners]
        try:
            self._store.keep(stored, *[evening] * (not game.is_replay))
            self.unsaved = None
        except StoreError as error:
            self.unsaved = str(error)
        except OvertakenError:
            self.refresh(is_overtaken=True)
            raise
        self._as_read, self._as_kept = json.encode(evening), json.encode(stored)

    def bring_evening_here(self) -> None:
        """Make this the game that the evening's guests are shown, and that the next starts from."""
        evening, game = self.evening, self.game
        # Seats may have changed while the evening was at another game.
        if evening.at != self.id and self.stored.revision and not game.finished:
            for seat in game.people:
                if (agent := self.player_in(seat).agent) != game.agent_in(seat):
                    fitting = agent and self._organiser.fitting(game.rules.game, agent)
                    self._organiser.hand_over(game, seat, fitting)
            if len(game.people) > 1:
                self.hide_cards()
        evening.at, evening.seats, evening.game = self.id, self.stored.seats, game.rules.game.name
        evening.options[evening.game] = game.rules.options.as_dict()

    @property
    def now_at(self) -> str | None:
        """The game that its screens are to show instead, if the evening's guests are there."""
        return self.evening.at if self.evening.has_guests and self.evening.at != self.id else None

    # Who is at which screen

    def player_in(self, seat: int) -> Player:
        if not 0 <= seat < len(self.stored.seats):
            raise InputError("There is no such seat.")
        return self.evening.players[self.stored.seats[seat]]

    def next_agent(self, seat: int) -> str | None:
        """Who is to play a seat from now on: in this game or, if that is over, in the next."""
        game = self.game
        agent = self.stored.opponents.get(self.stored.seats[seat], self.player_in(seat).agent)
        if not game.finished or agent == game.agent_in(seat):  # `fitting` may search for runs.
            return game.agent_in(seat)
        return agent and self._organiser.fitting(game.rules.game, agent)

    def seats_of(self, screen: str | None) -> list[int]:
        return [seat for seat in self.game.people if self.player_in(seat).screen == screen]

    @property
    def is_all_here(self) -> bool:
        return self.seats_of(HOST) == self.game.people

    @property
    def is_private(self) -> bool:
        """Whether there are no guests and at most one person, so no cards need be kept secret."""
        return len(self.game.people) < 2 and self.is_all_here

    @property
    def can_save(self) -> bool:
        """Whether the game's record, which tells every card, would spoil nobody else's game."""
        return self.is_private or self.game.waiting is Waiting.NOTHING

    def join(self, seat: int, guest: str) -> None:
        if guest == HOST or self.seats_of(guest) not in ([], [seat]):
            raise InputError("This device has its place at that game already.")
        if seat not in (*self.seats_of(None), *self.seats_of(guest)):
            raise InputError("That seat is taken. The host can free it.")
        if not self.seats_of(guest):
            for player in self.evening.players.values():  # The device may have been another's.
                player.screen = None if player.screen == guest else player.screen
            self.move_seat(seat, guest)
            self.hand_over(seat, None)

    def move_seat(self, seat: int, screen: str | None) -> None:
        """Whoever has a seat sees its hand, so everyone is told."""
        if not (player := self.player_in(seat)).is_person:
            raise InputError("That is not a person's seat.")
        self.bring_evening_here()  # A device must be offered this game, and no other.
        if HOST in (player.screen, screen):
            self.hide_cards()
        player.screen = screen
        news = {None: "'s seat is free for another device", HOST: " moves to the host's screen"}
        self.game.announce(f"{self.game.seats[seat].name}{news.get(screen, ' sits down')}.")

    def hand_over(self, seat: int, agent: str | None) -> None:
        """Let an agent play a seat, or its person again: in this game, and in those to come."""
        player, game = self.player_in(seat), self.game
        if agent is not None:
            self._organiser.require(agent, game.rules.game)
        elif not player.is_person:
            raise InputError(f"{player.name}'s seat is an agent's, and needs one")
        if not game.finished and (agent or game.agent_in(seat)):
            self._organiser.hand_over(game, seat, agent)
            self._begun = self.fault = None
        if agent and not player.is_person:
            self.stored.opponents[self.stored.seats[seat]] = agent
        player.agent = agent

    # The curtain. A hand is on a shared screen only while its owner has asked for it. Among several
    # people, an asking lasts for one turn. Any asking ends at `hide_cards` or a change of seats.

    def shown_to(self, screen: str) -> int:
        """The seat whose cards the screen shows, or `NOBODY`."""
        here, seat = self.seats_of(screen), self.game.person_to_act
        if len(here) == 1:
            return NOBODY if screen == HOST and self.stored.covered else here[0]
        has_asked = seat in here and self._begun == self.game.turns_ended
        return seat if has_asked and seat is not None else NOBODY

    def behind_curtain(self, screen: str) -> int | None:
        """The seat at the screen that may ask for its cards now, if any."""
        here, game = self.seats_of(screen), self.game
        seat = here[0] if len(here) == 1 and game.turn is not None else game.person_to_act
        return seat if seat in here and self.shown_to(screen) == NOBODY else None

    def begin_turn(self) -> None:
        self._begun, self.stored.covered = self.game.turns_ended, False

    def hide_cards(self) -> None:
        self._begun, self.stored.covered, self.parting = None, True, None

    # Moves

    def mover(self, screen: str, move: object) -> int:
        """The seat that made `move` at the screen. A shout may be from a hidden hand."""
        game, here = self.game, self.seats_of(screen)
        if not game.shouting.is_shout(move):
            return self.shown_to(screen)
        seats = game.shouting.shouter(move, here, game.playing), game.turn
        return next((seat for seat in seats if seat is not None and seat in here), NOBODY)

    def catchers(self, screen: str) -> list[int]:
        """The people at a screen who could catch the player whose turn it is."""
        game = self.game
        return [seat for seat in self.seats_of(screen) if seat in {*game.playing} - {game.turn}]

    def claim_catch(self, screen: str) -> bool:
        """Hold a catch that several at this screen could have made, until they say who did."""
        catchers = self.catchers(screen)
        return len(catchers) > 1 and self.game.shouting.claim(catchers[0])

    @property
    def who_may_have_caught(self) -> list[int]:
        shouting = self.game.shouting
        return self.catchers(HOST) if shouting.heard.claimed and shouting.catch_is_open else []

    def play(self, screen: str, move: str, catcher: int | None = None) -> list[Shown]:
        if catcher is not None and not (
            self.game.shouting.is_shout(move) and catcher in self.catchers(screen)
        ):
            raise InputError("a seat is given only with a catch, and must be at this screen")
        shown, seat = self.shown_to(screen), self.mover(screen, move)
        events = self.game.play(move, seat=seat if catcher is None else catcher)
        if seat == shown != self.shown_to(screen):
            self.parting = seat, self.game.version
        return events

    def take_back(self, screen: str) -> None:
        """Go back to just before the person's last move. The agents' replies are undone too."""
        old = self.game
        if (made := old.last_move) is None or old.me not in self.seats_of(screen):
            raise IllegalMoveError(NOTHING_TO_TAKE_BACK)
        notices = [notice for notice in old.notices if notice[0] <= made]
        game = self._organiser.play_on(old.record().taken_back_to(made), notices, old.coach.name)
        if game.waiting is Waiting.NEXT_ROUND:
            game.next_round()
        self.game, self.fault, game.version = game, None, max(game.version, old.version)
        game.announce("A move is taken back.")
