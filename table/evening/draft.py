"""What is asked of the next game, and whom that seats. Whatever is not asked stays as it is."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from typing import Annotated, Any

from msgspec import UNSET, Meta, Struct, UnsetType

from cardnight.envs.engine.options import Need
from cardnight.envs.games import Rules, game_named
from cardnight.envs.records import Seat
from cardnight.errors import InputError
from cardnight.table.evening.organiser import FAIR_AGENT
from cardnight.table.evening.state import HOST, Evening, Player, new_id

DEFAULT_NAME = "You"
ANIMALS = (
    *("Fox", "Owl", "Frog", "Cat", "Bear", "Rabbit"),
    *("Pig", "Panda", "Lion", "Mouse", "Penguin", "Koala"),
)
_FACES = len(ANIMALS)  # As many as the largest table has seats.


class Wish(Struct, omit_defaults=True):  # type: ignore[call-arg, unused-ignore]
    """One seat: the `id` of the player who has it, if any, and what is to change."""

    id: str = ""
    agent: str | UnsetType | None = UNSET  # `None` asks for a person.
    name: str | None = None
    renames: bool = False  # Otherwise another name is another person.
    elsewhere: bool | None = None


class Draft(Struct):
    game: str
    seats: Annotated[list[Wish], Meta(max_length=_FACES)]
    options: dict[str, dict[str, Any]] = {}  # By a game's name.
    players: int | None = None  # Seats are added or taken away, to make this many.
    evening: str = ""
    pace: str | None = None
    unnamed_rules: dict[str, Any] | None = None  # The last that were no set, to come back to.
    rules_name: str | None = None  # Keep rules that are no set, under this name or a free one.

    def options_for(self, name: str) -> dict[str, Any]:
        """Every option of a game, as chosen or by default."""
        return game_named(name).options().in_full() | self.options.get(name, {})

    def meets(self, need: Need) -> bool:
        spec = game_named(self.game).options.specs()[need.option]
        return need.is_met_by(spec.checked(need.option, self.options_for(self.game)[need.option]))

    @property
    def in_force(self) -> dict[str, Any]:
        """The options, with the default for each that is not on offer beside the others."""
        game, options = game_named(self.game), self.options_for(self.game)
        for name, spec in game.options.specs().items():
            if (need := spec.need_of(options[name])) and not self.meets(need):
                options[name] = getattr(game.options, name)
        return options | {"players": len(self.seats)}

    @property
    def rules(self) -> Rules:
        return Rules(game := game_named(self.game), game.options_from(self.in_force))

    def fit_seats(self, evening: Evening) -> None:
        """A new seat gets the last opponent's agent. Agents are the first to lose their seats."""
        limits, seats = game_named(self.game).options.specs()["players"], self.seats
        if self.players is not None:
            self.players = int(min(max(self.players, limits.low), limits.high))
        while self.players not in (None, len(seats)):
            agents = {
                n: agent for n, wish in enumerate(seats) if (agent := _agent_of(wish, evening))
            }
            if len(seats) < (self.players or 0):
                seats.append(Wish(agent=[FAIR_AGENT, *agents.values()][-1]))
            else:
                del seats[max(agents, default=-1)]


def is_unnamed(name: str) -> bool:
    return bool(re.fullmatch(rf"{DEFAULT_NAME}|Player \d+", name))


def _agent_of(wish: Wish, evening: Evening) -> str | None:
    """The seat's agent, or `None` if it is a person's, even one who has a stand-in."""
    if wish.agent is not UNSET:
        return wish.agent
    player = evening.players.get(wish.id)
    return player.agent if player and not player.is_person else None


def seat(wishes: list[Wish], evening: Evening) -> list[str]:
    """The id of each seat's player. Newcomers join the `evening`, and the others change there."""
    players, agents = evening.players, [_agent_of(wish, evening) for wish in wishes]
    people = {id: player for id, player in players.items() if player.is_person}
    named = {id: person.name for id, person in people.items() if not is_unnamed(person.name)}
    typed = {
        n: named.get(wish.id, "") if wish.name is None else wish.name
        for n, wish in enumerate(wishes)
        if not agents[n]
    }
    names = dict(zip(typed, names_of([*typed.values()]), strict=True))
    ids: dict[int, str] = {}

    def give(
        seats: Collection[int], among: dict[str, Player], fits: Callable[[int, str], bool]
    ) -> None:
        for n in seats:
            free = (id for id in among if id not in ids.values() and fits(n, id))
            if n not in ids and (found := next(free, None)):
                ids[n] = found

    def is_called(n: int, id: str) -> bool:
        return players[id].name.casefold() == names[n].casefold()

    def stays(n: int, id: str) -> bool:
        is_still_unnamed = is_unnamed(players[id].name) and is_unnamed(names[n])
        return id == wishes[n].id and (wishes[n].renames or is_called(n, id) or is_still_unnamed)

    give(names, people, stays)
    give(names, people, is_called)
    give(names, people, lambda n, id: id == wishes[n].id and is_unnamed(players[id].name))
    # Newcomers come last, so that nobody who is known loses their face to one.
    faces: set[int | None] = set()
    for n in sorted(names, key=lambda n: n not in ids):
        player = players.setdefault(ids.setdefault(n, new_id()), Player(names[n]))
        if not player.is_person or player.face in faces:
            used = Counter(each.face for each in players.values())
            player.face = min({*range(_FACES)} - faces, key=lambda face: (used[face], face))
        faces.add(player.face)
        player.name, wish = names[n], wishes[n]
        player.agent = player.agent if wish.agent is UNSET else None
        if wish.elsewhere not in (None, player.screen != HOST):
            player.screen = None if wish.elsewhere else HOST

    known = {player.name for player in players.values() if not player.is_person}
    newcomers = {new_id(): Player(name) for name in ANIMALS if name not in known}
    animals = {
        id: player
        for id, player in (players | newcomers).items()
        if not player.is_person and player.name.casefold() not in map(str.casefold, names.values())
    }
    others = [n for n, agent in enumerate(agents) if agent]
    give(others, animals, lambda n, id: id == wishes[n].id)
    give(others, animals, lambda n, id: True)
    for n in others:
        players.setdefault(ids[n], animals[ids[n]]).agent = agents[n]
    return [ids[n] for n in range(len(wishes))]


def names_of(typed: Sequence[str]) -> list[str]:
    """The names of the people at one game. Among several, one with no name is "Player N"."""
    names = [unicodedata.normalize("NFC", name.strip()) or DEFAULT_NAME for name in typed]
    return [
        f"Player {number}" if name == DEFAULT_NAME and names[1:] else name
        for number, name in enumerate(names, 1)
    ]


def require_good_names(names: list[str]) -> None:
    for n, name in enumerate(names):
        if Seat(name, None).name.casefold() in map(str.casefold, names[:n]):
            raise InputError(f"two people are called {name}: give one of them another name")
