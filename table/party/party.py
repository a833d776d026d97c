"""The people of a card night: who is at which screen, the game that they are at, and their wins."""

import secrets
import time
from collections import Counter
from collections.abc import Mapping
from dataclasses import KW_ONLY, InitVar, asdict, dataclass, field, replace
from itertools import count
from typing import Any, Self

from cardnight.envs.records import Seat
from cardnight.errors import InputError
from cardnight.table.game.table_game import TableGame, Waiting
from cardnight.table.party.organiser import Organiser, level_of
from cardnight.table.presenters.onlooker import NOBODY
from cardnight.table.presenters.presenter import Shown

HOST = "host"  # The visitor id of the host. A guest's id is their device's secret.
DEFAULT_PACE = "normal"
EVENING_HOURS = 6  # After a break this long, wins and stand-ins are forgotten.

# What is stored with a game's record: see `Party.about`.
About = dict[str, Any]


def new_id() -> str:
    return secrets.token_urlsafe(12)


@dataclass
class Person:
    face: int
    screen: str | None = HOST  # A visitor id, or `None` while the seat is on offer to a device.


@dataclass
class Party:
    """A party at the game `id`. When it moves on, this stays behind as that game's last state.

    People are known by their names. One who sits a game out stays in the party, and watches.
    """

    id: str
    game: TableGame
    _: KW_ONLY
    pace: str | None = None
    devices: InitVar[Mapping[int, str | None] | None] = None  # Screens to start with, by seat.
    begun: int | None = None  # `game.turns_ended` when the curtain was last lifted.
    revision: int = 0  # How many times this game has been stored.
    moved: float = field(default_factory=time.time)
    unsaved: str | None = None  # Why its last change could not be stored.
    key: str = ""  # The party's own id, which is that of its first game.
    arrival: int = 0  # Counts the party's moves from game to game. It is at the highest.
    people: dict[str, Person] = field(default_factory=dict)
    wins: dict[str, int] = field(default_factory=dict)  # By name, before this game.
    next_agents: dict[str, str] = field(default_factory=dict)  # Chosen at a result, by name.
    covered: bool = False  # The host's screen hides even a lone hand.
    parting: tuple[int, int] | None = None  # The seat and version of a move that ended a showing.

    def __post_init__(self, devices: Mapping[int, str | None] | None) -> None:
        self.key = self.key or self.id
        for seat in self.game.people:
            self.people.setdefault(self.game.seats[seat].name, Person(seat))
        for seat, screen in (devices or {}).items():
            self.person_in(seat).screen = screen

    def person_in(self, seat: int) -> Person:
        if seat not in self.game.people:
            raise InputError("That is not a person's seat.")
        return self.people[self.game.seats[seat].name]

    def seats_of(self, visitor: str | None) -> list[int]:
        return [seat for seat in self.game.people if self.person_in(seat).screen == visitor]

    def includes(self, visitor: str) -> bool:
        return visitor in (HOST, *(person.screen for person in self.people.values()))

    @property
    def elsewhere(self) -> dict[int, str | None]:
        """The screen of each seat that is not at the host's."""
        screens = {seat: self.person_in(seat).screen for seat in self.game.people}
        return {seat: screen for seat, screen in screens.items() if screen != HOST}

    @property
    def is_private(self) -> bool:
        """Whether there are no guests and at most one person, so no cards need be kept secret."""
        return len(self.game.people) < 2 and not self.elsewhere

    @property
    def can_save(self) -> bool:
        """Whether the game's record, which tells every card, would spoil nobody else's game."""
        return self.is_private or self.game.waiting is Waiting.NOTHING

    # The curtain. A hand is on a shared screen only while its owner has asked for it. Among several
    # people, an asking lasts for one turn. Any asking ends at `hide_cards` or a change of seats.

    def shown_to(self, visitor: str) -> int:
        """The seat whose cards the visitor's screen shows, or `NOBODY`."""
        here, seat = self.seats_of(visitor), self.game.person_to_act
        if len(here) == 1:
            return NOBODY if visitor == HOST and self.covered else here[0]
        has_asked = seat in here and self.begun == self.game.turns_ended
        return seat if has_asked and seat is not None else NOBODY

    def behind_curtain(self, visitor: str) -> int | None:
        """The seat at the visitor's screen that may ask for its cards now, if any."""
        here, game = self.seats_of(visitor), self.game
        seat = here[0] if len(here) == 1 and game.turn is not None else game.person_to_act
        return seat if seat in here and self.shown_to(visitor) == NOBODY else None

    def begin_turn(self) -> None:
        self.begun, self.covered = self.game.turns_ended, False

    def hide_cards(self) -> None:
        self.begun, self.covered, self.parting = None, True, None

    # Moves

    def mover(self, visitor: str, move: object) -> int:
        """The seat that made `move` at the visitor's screen. A shout may be from a hidden hand."""
        game, here = self.game, self.seats_of(visitor)
        if not game.shouting.is_shout(move):
            return self.shown_to(visitor)
        seats = game.shouting.shouter(move, here, game.playing), game.turn
        return next((seat for seat in seats if seat is not None and seat in here), NOBODY)

    def catchers(self, visitor: str) -> list[int]:
        """The people at a screen who could catch the player whose turn it is."""
        game = self.game
        return [seat for seat in self.seats_of(visitor) if seat in {*game.playing} - {game.turn}]

    def claim_catch(self, visitor: str) -> bool:
        """Hold a catch that several at this screen could have made, until they say who did."""
        catchers = self.catchers(visitor)
        return len(catchers) > 1 and self.game.shouting.claim(catchers[0])

    @property
    def who_may_have_caught(self) -> list[int]:
        shouting = self.game.shouting
        return self.catchers(HOST) if shouting.claimed and shouting.catch_is_open else []

    def play(self, visitor: str, move: str, catcher: int | None = None) -> list[Shown]:
        if catcher is not None and not (
            self.game.shouting.is_shout(move) and catcher in self.catchers(visitor)
        ):
            raise InputError("a seat is given only with a catch, and must be at this screen")
        shown, seat = self.shown_to(visitor), self.mover(visitor, move)
        events = self.game.play(move, seat=seat if catcher is None else catcher)
        if seat == shown != self.shown_to(visitor):
            self.parting = seat, self.game.version
        return events

    # Who sits where

    def join(self, seat: int, guest: str) -> None:
        if guest == HOST or self.seats_of(guest) not in ([], [seat]):
            raise InputError("This device has its place at that game already.")
        if seat not in (*self.seats_of(None), *self.seats_of(guest)):
            raise InputError("That seat is taken. The host can free it.")
        if not self.seats_of(guest):
            for person in self.people.values():  # This device may have been someone else's.
                person.screen = None if person.screen == guest else person.screen
            self._move_seat(seat, guest, "{} sits down.")

    def free(self, seat: int) -> None:
        self._move_seat(seat, None, "{}'s seat is free for another device.")

    def bring_to_host(self, seat: int) -> None:
        self._move_seat(seat, HOST, "{} moves to the host's screen.")

    def _move_seat(self, seat: int, screen: str | None, news: str) -> None:
        """Whoever has a seat sees its hand, so everyone is told."""
        person, name = self.person_in(seat), self.game.seats[seat].name
        if self.game.seats.count(Seat(name, None)) > 1:
            raise InputError(f"Two people are called {name}, so both must stay at this screen.")
        if HOST in (person.screen, screen):
            self.hide_cards()
        person.screen = screen
        self.game.announce(news.format(name))

    def hand_over(self, seat: int, agent: object, organiser: Organiser) -> None:
        """As `Organiser.hand_over`. A finished game keeps the names of the agents that played."""
        game, self.begun = self.game, None
        if game.finished and seat not in game.people and agent is not None:
            self.next_agents[game.seats[seat].name] = organiser.listed(game.rules.game, agent).name
        else:
            organiser.hand_over(game, seat, agent)

    @property
    def lineup(self) -> tuple[Seat, ...]:
        """The seats of the next game."""
        agents = self.next_agents
        return (*(Seat(each.name, agents.get(each.name, each.agent)) for each in self.game.seats),)

    # From game to game

    @property
    def tally(self) -> dict[str, int]:
        """The evening's wins by name, with this game's."""
        winners = [self.game.seats[seat].name for seat in self.game.winners]
        return dict(Counter(self.wins) + Counter(winners))

    def again(self, organiser: Organiser) -> "Party":
        """A new deal of this game. The party is at it once that has `come_from` here."""
        record = replace(self.game.record(), seats=self.lineup)
        return Party(new_id(), organiser.again(record), pace=self.pace)

    def come_from(self, earlier: About, organiser: Organiser, as_seated: bool = False) -> Self:
        """Take over the party of an `earlier` game. With `as_seated`, this game says who is where.

        That is, whether each person is at the host's screen. A guest keeps their device anyway.
        """
        tonight, seated = is_tonight(earlier), self.people
        self.key, self.arrival = earlier["party"], earlier["arrival"] + 1
        self.wins, self.moved = earlier["tally"] if tonight else {}, time.time()
        self.begun, self.covered = None, earlier["covered"] and not as_seated
        self.people = {
            name: Person(**person)
            for name, person in earlier["people"].items()
            if name in seated or name in self.wins or person["screen"] not in (HOST, None)
        }
        for name, wish in seated.items():
            taken, is_here = {each.face for each in self.people.values()}, wish.screen == HOST
            face = next(face for face in count(wish.face) if face not in taken)
            person = self.people.setdefault(name, Person(face, HOST if is_here else None))
            if as_seated and is_here != (person.screen == HOST):
                person.screen = HOST if is_here else None
        self._seat_stand_ins(earlier if tonight else {"stand_ins": []}, organiser)
        return self

    def _seat_stand_ins(self, about: About, organiser: Organiser) -> None:
        game = self.game
        labels = {about["seats"][seat]["name"]: label for seat, label in about["stand_ins"]}
        for seat in game.people:
            label = labels.get(game.seats[seat].name)
            key = label and organiser.key_of(game.rules.game, label)
            organiser.hand_over(game, seat, key, quietly=True)

    # What is stored

    def about(self) -> About:
        """All that is stored besides the record. It has guests' secrets, so no page gets it."""
        game = self.game
        return {
            "title": game.rules.game.title,
            "rules": {"game": game.rules.game.name, "options": game.rules.options.as_dict()},
            "seats": [asdict(seat) for seat in game.seats],
            "standing": game.standing,
            "devices": list(self.elsewhere.items()),
            "stand_ins": sorted(game.stand_ins.items()),
            "hand_overs": list(game.hand_overs),
            "coach": game.coach.name,
            "levels": [level_of(seat.agent, game.rules) for seat in game.seats],
            "can_save": self.is_private,
            "round": game.finished_rounds + (game.turn is not None),
            "between_rounds": game.turn is None,
            "finished": game.waiting is Waiting.NOTHING,
            "ended": False,
            "version": game.version,
            "replay": game.is_replay,
            "shouts": game.shouting.kept,
            "notices": list(game.notices),
            "party": self.key,
            "people": {name: asdict(person) for name, person in self.people.items()},
            "tally": self.tally,
            **{name: getattr(self, name) for name in _STORED_AS_THEY_ARE},
            "next_agents": dict(self.next_agents),
        }

    def loss_in_words(self) -> str:
        """What is lost if the table closes while this game is `unsaved`."""
        game = self.game
        what = f"{game.rules.game.title} with {', '.join(seat.name for seat in game.seats)}"
        lost = f"The last moves of {what} are" if self.revision else f"{what} is"
        return f"{self.unsaved} {lost} lost."

    @classmethod
    def restored(cls, game_id: str, game: TableGame, about: About, organiser: Organiser) -> Self:
        """The party that `about` describes, round a game that has been set up from its record."""
        if game.waiting is Waiting.NEXT_ROUND and not about["between_rounds"]:
            game.next_round()
        if about["coach"]:
            organiser.bring_back_coach(game, about["coach"])
        game.version = max(game.version, about["version"])
        game.shouting.kept = about["shouts"]
        people = {name: Person(**person) for name, person in about["people"].items()}
        fields = {name: about[name] for name in _STORED_AS_THEY_ARE}
        party = cls(game_id, game, key=about["party"], people=people, **fields)
        if not game.is_replay:
            party._seat_stand_ins(about, organiser)
        return party


_STORED_AS_THEY_ARE = ("pace", "moved", "arrival", "wins", "next_agents", "covered")


def is_tonight(about: About) -> bool:
    return bool(time.time() - about["moved"] < EVENING_HOURS * 3600)


def where_parties_are(games: Mapping[str, About]) -> dict[str, str]:
    """The id of the game that each party is at, by the party's key."""
    in_order = sorted(games, key=lambda each: (games[each]["arrival"], games[each]["moved"]))
    return {games[game_id]["party"]: game_id for game_id in in_order}
