"""A saved game: its rules, seed and moves, as a small JSON file."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np
import regex

from cardnight.envs.engine.seeds import Purpose
from cardnight.envs.engine.tables import Tables
from cardnight.envs.games import Rules, game_named
from cardnight.errors import InputError
from cardnight.storage import write_atomically
from cardnight.validation import whole_number

FORMAT = "cardnight-game"
VERSION = 2  # Version 1 is the same, but has no `evaluation_deal` and at most one person.
MAX_RECORD_BYTES = 1_000_000
MAX_MOVES = 50_000
MAX_NAME_LENGTH = 20
MAX_AGENT_LENGTH = 100
_MOST_CODE_POINTS = 10  # In the longest emoji.
UNPRINTABLE = regex.compile(r"[\p{Cc}\p{Cs}\p{Zl}\p{Zp}\p{Bidi_Control}]")
_REQUIRED = ("game", "rules_version", "options", "seed", "seats", "moves")


@dataclass(frozen=True)
class Seat:
    """Who sits in one seat. `agent` is only a label, and is `None` for a person."""

    name: str
    agent: str | None

    def __post_init__(self) -> None:
        _check_text("a name", self.name, MAX_NAME_LENGTH)
        if self.agent is not None:
            _check_text("an agent's name", self.agent, MAX_AGENT_LENGTH)


def _check_text(what: str, text: object, longest: int) -> None:
    """Length is counted in graphemes, so a joined emoji or an accented letter is one character."""
    if (
        not isinstance(text, str)
        or len(text) > longest * _MOST_CODE_POINTS
        or len(regex.findall(r"\X", text)) > longest
        or not regex.search(r"[^\s\p{Cf}]", text)
    ):
        raise InputError(f"{what} must be text of 1 to {longest} characters")
    if UNPRINTABLE.search(text):
        raise InputError(f"{what} must have only printable characters, unlike {text!r}")


def deal_table(
    rules: Rules, seed: int, deck: Sequence[str] | None, evaluation_deal: int | None
) -> Tables:
    """A single table before its first move, which keeps all its events."""
    tables = Tables(rules.game, [rules.options], 1)
    tables.keep_events(whole_episode=True)
    if deck is not None:
        tables.stack(deck)
    purpose = Purpose.DEALS if evaluation_deal is None else Purpose.EVALUATION
    tables.seed(seed, purpose, np.array([evaluation_deal or 0]))
    tables.start(tables.all)
    return tables


@dataclass(frozen=True)
class GameRecord:
    rules: Rules
    seed: int
    seats: tuple[Seat, ...]
    moves: tuple[int, ...] = ()
    deck: Sequence[str] | None = None
    evaluation_deal: int | None = None  # The deal's index, if the game is from an evaluation.

    @property
    def people(self) -> list[int]:
        return [number for number, seat in enumerate(self.seats) if seat.agent is None]

    def played(self) -> Tables:
        """The table after the record's moves. An illegal move raises."""
        tables = deal_table(self.rules, self.seed, self.deck, self.evaluation_deal)
        for move in self.moves:
            tables.make_move(move)
        return tables

    def to_json(self) -> str:
        game, deal = self.rules.game, self.evaluation_deal
        fields = {
            "format": FORMAT,
            "version": VERSION,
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
        _require_short(self.moves)
        write_atomically(path, self.to_json())


def json_object(content: bytes) -> dict[str, Any]:
    try:
        fields = json.loads(content)
    except RecursionError:
        raise InputError("its JSON is nested too deeply") from None
    except json.JSONDecodeError as error:
        text = error.doc.strip()
        why = f"it goes wrong at line {error.lineno}, column {error.colno}"
        if not text or text.count("{") > text.count("}"):
            why = "it is cut short" if text else "it is empty"
        raise InputError(f"{why}, so it is not valid JSON") from None
    except ValueError:
        raise InputError("it is not valid JSON") from None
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
        if len(record.seats) != (players := record.rules.options.players):
            raise InputError(f"{players} players need {players} seats, not {len(record.seats)}")
        record.played()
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


def _require_short(moves: Sequence[object]) -> None:
    if len(moves) > MAX_MOVES:
        raise InputError(f"the game has {len(moves):,} moves, and the limit is {MAX_MOVES:,}")


def _moves(moves: object, names: Sequence[str]) -> tuple[int, ...]:
    if not isinstance(moves, list):
        raise InputError("moves must be a list")
    _require_short(moves)
    for number, move in enumerate(moves, 1):
        if move not in names:
            raise InputError(f"move {number} is {move!r}, which is no move of this game")
    return tuple(names.index(move) for move in moves)
