"""A saved game: its rules, seed and moves, as a small JSON file."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from cardnight.envs.engine.options import whole_number
from cardnight.envs.games import Rules, game_named
from cardnight.errors import InputError
from cardnight.storage import write_atomically
from cardnight.table.board import Board
from cardnight.table.onlooker import Onlooker

FORMAT = "cardnight-game"
VERSION = 2  # It adds `evaluation_deal`. A record with none is written as version 1.
MAX_RECORD_BYTES = 1_000_000
MAX_MOVES = 50_000
MAX_NAME_LENGTH = 20
MAX_AGENT_LENGTH = 100
_REQUIRED = ("game", "rules_version", "options", "seed", "seats", "moves")


@dataclass(frozen=True)
class Seat:
    """Who sits there. `agent` is only a label, and is `None` for the person."""

    name: str
    agent: str | None

    def __post_init__(self) -> None:
        _check_text("a name", self.name, MAX_NAME_LENGTH)
        if self.agent is not None:
            _check_text("an agent's name", self.agent, MAX_AGENT_LENGTH)


def _check_text(what: str, text: object, longest: int) -> None:
    if not isinstance(text, str) or not text.strip() or len(text) > longest:
        raise InputError(f"{what} must be text of 1 to {longest} characters")
    if not text.isprintable():
        raise InputError(f"{what} must have only printable characters, unlike {text!r}")


def label_of(name: str, longest: int = MAX_AGENT_LENGTH) -> str:
    """An agent's name or path, cut to what a seat can hold."""
    last = Path(name).absolute().name[:longest]
    return "".join(letter if letter.isprintable() else "?" for letter in last).strip() or "run"


def person_among(seats: Sequence[Seat], players: int) -> int | None:
    """The person's seat, or `None` if agents play in all of them."""
    people = [number for number, seat in enumerate(seats) if seat.agent is None]
    if len(seats) != players:
        raise InputError(f"{players} players need {players} seats, not {len(seats)}")
    if people[1:]:
        raise InputError("only one seat can be a person's")
    return people[0] if people else None


@dataclass(frozen=True)
class GameRecord:
    rules: Rules
    seed: int
    seats: tuple[Seat, ...]
    moves: tuple[int, ...] = ()
    deck: Sequence[str] | None = None
    evaluation_deal: int | None = None  # Its number among the seed's deals for evaluation.

    def deal(self, open_hands: bool) -> Board:
        """The table before the first move. With no person at it, no hand is hidden."""
        me = person_among(self.seats, self.rules.options.players)
        eyes = Onlooker(tuple(seat.name for seat in self.seats), me, open_hands or me is None)
        return Board(self.rules, self.seed, eyes, self.deck, self.evaluation_deal)

    def to_json(self) -> str:
        game, deal = self.rules.game, self.evaluation_deal
        fields = {
            "format": FORMAT,
            "version": 1 if deal is None else VERSION,
            "game": game.name,
            "rules_version": game.version,
            "options": self.rules.options.as_dict(),
            "seed": self.seed,
            **({} if self.deck is None else {"deck": list(self.deck)}),
            **({} if deal is None else {"evaluation_deal": deal}),
            "seats": [asdict(seat) for seat in self.seats],
            "moves": [game.action_names[move] for move in self.moves],
        }
        lines = (f"  {json.dumps(name)}: {json.dumps(value)}" for name, value in fields.items())
        return "{\n" + ",\n".join(lines) + "\n}\n"

    def save(self, path: Path) -> None:
        write_atomically(path, self.to_json())


def json_object(content: bytes) -> dict[str, Any]:
    try:
        fields = json.loads(content)
    except RecursionError:
        raise InputError("its JSON is nested too deeply") from None
    except ValueError as error:
        raise InputError(f"it is not valid JSON ({error})") from None
    if not isinstance(fields, dict):
        raise InputError("it is not a JSON object")
    return fields


def rules_in(fields: dict[str, Any]) -> Rules:
    game = game_named(fields.get("game"))
    if not isinstance(fields.get("options", {}), dict):
        raise InputError("options must be a JSON object")
    return Rules(game, game.options_from(fields.get("options", {})))


def load_record(path: Path) -> GameRecord:
    with path.open("rb") as file:
        return read_record(file.read(MAX_RECORD_BYTES + 1), str(path))


def read_record(content: bytes, name: str = "that record") -> GameRecord:
    """A record whose every move has been checked against the rules."""
    try:
        if len(content) > MAX_RECORD_BYTES:
            raise InputError(f"it is larger than the limit of {MAX_RECORD_BYTES:,} bytes")
        record = _from_fields(json_object(content))
        record.deal(open_hands=True).fast_forward(record.moves)
    except InputError as error:
        raise InputError(f"cannot replay {name}: {error}") from None
    return record


def _from_fields(fields: dict[str, Any]) -> GameRecord:
    if fields.get("format") != FORMAT:
        raise InputError(f"it is not a saved game, whose format is {FORMAT!r}")
    if (version := whole_number("version", fields.get("version"), low=1)) > VERSION:
        raise InputError(f"it has version {version}, and this cardnight reads up to {VERSION}")
    if missing := [name for name in _REQUIRED if name not in fields]:
        raise InputError(f"it has no {', '.join(missing)}")
    rules = rules_in(fields)
    if fields["rules_version"] != rules.game.version:
        raise InputError(
            f"it was played under version {fields['rules_version']!r} of the rules, "
            f"and the table has version {rules.game.version}"
        )
    seed = whole_number("seed", fields["seed"], low=0)
    moves = _moves(fields["moves"], rules.game.action_names)
    if (deal := fields.get("evaluation_deal")) is not None:
        whole_number("evaluation_deal", deal, 0, 2**53)
    return GameRecord(rules, seed, _seats(fields["seats"]), moves, fields.get("deck"), deal)


def _seats(seats: object) -> tuple[Seat, ...]:
    if not isinstance(seats, list) or not all(
        isinstance(seat, dict) and seat.keys() == {"name", "agent"} for seat in seats
    ):
        raise InputError("seats must be a list, with a name and an agent for each")
    return tuple(Seat(**seat) for seat in seats)


def _moves(moves: object, names: Sequence[str]) -> tuple[int, ...]:
    if not isinstance(moves, list):
        raise InputError("moves must be a list")
    if len(moves) > MAX_MOVES:
        raise InputError(f"it has {len(moves):,} moves, and the limit is {MAX_MOVES:,}")
    for number, move in enumerate(moves, 1):
        if move not in names:
            raise InputError(f"move {number} is {move!r}, which is no move of this game")
    return tuple(names.index(move) for move in moves)
