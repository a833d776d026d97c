"""A saved game: its rules, seed and moves, as a small JSON file."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any, Self

import numpy as np
import regex

from cardnight.envs.engine.seeds import Purpose
from cardnight.envs.engine.tables import Tables
from cardnight.envs.games import Rules, game_named
from cardnight.errors import InputError
from cardnight.storage import write_atomically
from cardnight.validation import whole_number

FORMAT = "cardnight-game"
VERSION = 3  # Each version has only added optional fields.
MAX_RECORD_BYTES = 1_000_000
MAX_MOVES = 50_000
MAX_HAND_OVERS = 200
MAX_NAME_LENGTH = 20
MAX_AGENT_LENGTH = 100
_MOST_CODE_POINTS = 10  # In the longest emoji.
UNPRINTABLE = regex.compile(r"[\p{Cc}\p{Cs}\p{Zl}\p{Zp}\p{Bidi_Control}]")
_REQUIRED = ("game", "rules_version", "options", "seed", "seats", "moves")


@dataclass(frozen=True)
class Seat:
    """Who has a seat at the deal. `agent` is only a label, and is `None` for a person."""

    name: str
    agent: str | None

    def __post_init__(self) -> None:
        _check_text("a name", self.name, MAX_NAME_LENGTH)
        if self.agent is not None:
            _check_text("an agent's name", self.agent, MAX_AGENT_LENGTH)


@dataclass(frozen=True)
class HandOver:
    """`after` that many moves, `agent` takes a `seat` over. With `None`, its person is back."""

    after: int
    seat: int
    agent: str | None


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
    hand_overs: tuple[HandOver, ...] = ()
    taken_back: int = 0  # How many times moves were taken back.

    @property
    def people(self) -> list[int]:
        return [number for number, seat in enumerate(self.seats) if seat.agent is None]

    def agent_in(self, seat: int, after: int | None = None) -> str | None:
        """Who plays a seat `after` that many moves, or after all. `None` is the seat's person."""
        so_far = (each for each in self.hand_overs if after is None or each.after <= after)
        return [self.seats[seat].agent, *(each.agent for each in so_far if each.seat == seat)][-1]

    @property
    def seats_now(self) -> list[Seat]:
        """As at the deal, but each agent's seat has the agent that plays it now."""
        seats = [*self.seats]
        for each in self.hand_overs:
            if seats[each.seat].agent:
                seats[each.seat] = replace(seats[each.seat], agent=each.agent)
        return seats

    def handed_over(self, seat: int, agent: str | None) -> Self:
        """This record, with `agent` in the seat from the next move on."""
        now = len(self.moves)
        kept = [each for each in self.hand_overs if (each.after, each.seat) != (now, seat)]
        if self.agent_in(seat, now - 1) != agent:
            kept.append(HandOver(now, seat, agent))
        whole_number("the number of hand-overs in a game", len(kept), 0, MAX_HAND_OVERS)
        return replace(self, hand_overs=(*kept,))

    def taken_back_to(self, made: int) -> Self:
        """This record with only its first `made` moves. Whoever has a seat now keeps it."""
        earlier = (*(each for each in self.hand_overs if each.after < made),)
        times = self.taken_back + (made < len(self.moves))
        record = replace(self, moves=self.moves[:made], hand_overs=earlier, taken_back=times)
        for seat in range(len(self.seats)):
            record = record.handed_over(seat, self.agent_in(seat))
        return record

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
            **({"hand_overs": [*map(asdict, self.hand_overs)]} if self.hand_overs else {}),
            **({"taken_back": self.taken_back} if self.taken_back else {}),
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
        record = record_in(json_object(content))
        if len(record.seats) != (players := record.rules.options.players):
            raise InputError(f"{players} players need {players} seats, not {len(record.seats)}")
        record.played()
    except InputError as error:
        raise InputError(f"cannot replay {name}: {error}") from None
    return record


def record_in(fields: dict[str, Any]) -> GameRecord:
    """The record that a file's fields describe. Its moves are not checked against the rules."""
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
    seats = _listed(Seat, "seats", fields["seats"])
    hand_overs, after = _listed(HandOver, "hand_overs", fields.get("hand_overs", [])), 0
    whole_number("the number of hand_overs", len(hand_overs), 0, MAX_HAND_OVERS)
    for each in hand_overs:
        after = whole_number("a hand-over's after", each.after, after, len(moves))
        seat = seats[whole_number("a hand-over's seat", each.seat, 0, len(seats) - 1)]
        if seat.agent is not None or each.agent is not None:
            _check_text("an agent's name", each.agent, MAX_AGENT_LENGTH)
    taken_back = whole_number("taken_back", fields.get("taken_back", 0), low=0)
    return GameRecord(rules, seed, seats, moves, fields.get("deck"), deal, hand_overs, taken_back)


def _listed(kind: type, name: str, given: object) -> tuple[Any, ...]:
    keys = [*kind.__annotations__]
    if not isinstance(given, list) or not all(
        isinstance(each, dict) and each.keys() == {*keys} for each in given
    ):
        raise InputError(f"{name} must be a list of objects, each with {', '.join(keys)}")
    return tuple(kind(**each) for each in given)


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
