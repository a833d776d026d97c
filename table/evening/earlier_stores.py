"""Reading a store of version 1 or 2, whose every game had its own copy of its party."""

import json
import sqlite3
import zlib
from collections import Counter
from contextlib import suppress
from dataclasses import replace
from operator import attrgetter
from typing import Any

from msgspec import convert

from cardnight.envs.games import game_named
from cardnight.envs.language.vocabulary import counted
from cardnight.envs.records import GameRecord, Seat, read_record, record_in
from cardnight.table.evening.rule_sets import OUR_OWN, published, rules_among
from cardnight.table.evening.state import (
    HOST,
    Evening,
    Key,
    Player,
    RuleSet,
    Stored,
    StoredGame,
    file_name,
)

About = dict[str, Any]

# Whatever reading a damaged row can raise, since any of its values may have any type.
_DAMAGE = (ValueError, TypeError, LookupError, AttributeError, RecursionError)
_UNNAMED_STAND_IN = "a stand-in"


def states_in(db: sqlite3.Connection) -> tuple[list[Stored], list[str]]:
    """All that the store holds, oldest first, and the title of each game that is damaged."""
    rows: list[Any] = []
    damaged = []
    try:
        rows.extend(db.execute("SELECT id, revision, finished, about, record FROM games"))
    except sqlite3.DatabaseError as error:
        if error.sqlite_errorcode != sqlite3.SQLITE_CORRUPT:
            raise
    read = []
    for row in rows:
        try:
            about = _about(*row)
            read.append((about, _evening(about), None if about["ended"] else _game(about)))
        except _DAMAGE:
            damaged.append(_title(row[-1]))
    evenings: dict[str, Evening] = {}
    # The game that a party is at comes last, and so has the last word on its people.
    for _, evening, _ in sorted(read, key=lambda each: (each[0]["arrival"], each[0]["moved"])):
        evening.players = evenings.get(evening.id, evening).players | evening.players
        evenings[evening.id] = evening
    games = sorted((game for *_, game in read if game), key=attrgetter("moved"))
    states: list[Stored] = [*sorted(evenings.values(), key=attrgetter("moved")), *games]
    # The browser used to keep the last rules that had no name.
    own = {}
    for rules in (game.read().rules for game in games if game.status != "replay"):
        options = rules_among(rules.game, rules.options.as_dict())
        if rules.game.rule_sets and options not in published(rules.game).values():
            own[rules.game] = RuleSet(rules.game.name, OUR_OWN, options)
    with suppress(sqlite3.DatabaseError, *_DAMAGE):
        for name, value in db.execute("SELECT name, value FROM secrets WHERE value != ''"):
            states.append(Key(value.decode("ascii"), id=name.decode(), revision=1))
    return [*states, *own.values()], damaged


def _about(id: bytes, revision: int, finished: int, text: bytes, record: bytes) -> About:
    about: About = json.loads(text)
    if "party" in about:
        checksum, sealed = about.pop("checksum"), json.dumps([id.decode(), revision, about])
        if checksum != zlib.crc32(record, zlib.crc32(sealed.encode())):
            raise ValueError
    else:
        read_record(record)  # Version 1 had no checksum, so its moves must show that it is sound.
    screens = dict(about["devices"])
    people = {
        seat["name"]: {"face": number, "screen": screens.get(number, HOST)}
        for number, seat in enumerate(about["seats"])
        if seat["agent"] is None
    }
    version_1 = {"party": id.decode(), "people": people, "finished": finished, "ended": False}
    version_1 |= {"arrival": 0, "tally": {}, "wins": {}, "next_agents": {}, "rules": None}
    return version_1 | about | {"id": id.decode(), "record": record.decode()}


def _evening_id(about: About) -> str:
    return f"evening-{about['party']}"


def _seats(about: About) -> list[str]:
    """The players' ids. Two of one name can have come from a saved game."""
    names = [f"{'agent' if seat['agent'] else 'person'} {seat['name']}" for seat in about["seats"]]
    return [name + " again" * names[:seat].count(name) for seat, name in enumerate(names)]


def _players(about: About) -> dict[str, Player]:
    people, stand_ins = about["people"], dict(about["stand_ins"])
    players = {f"agent {name}": Player(name) for name in about["tally"].keys() - people}
    players |= {f"person {name}": Player(name, **person) for name, person in people.items()}
    for number, (id, seat) in enumerate(zip(_seats(about), about["seats"], strict=True)):
        name, agent = seat["name"], seat["agent"]
        agent = agent and about["next_agents"].get(name, agent)
        players[id] = Player(
            name, agent=agent or stand_ins.get(number), **({} if agent else people[name])
        )
    return players


def _evening(about: About) -> Evening:
    def ids(wins: Counter[str]) -> list[str]:
        return [
            f"{'person' if name in about['people'] else 'agent'} {name}" for name in wins.elements()
        ]

    rules, before = about["rules"] or json.loads(about["record"]), Counter[str](about["wins"])
    return Evening(
        players=_players(about),
        at=about["id"],
        seats=_seats(about) * (not about["replay"]),
        game=rules["game"],
        options={rules["game"]: rules["options"]},
        wins={"earlier": ids(before), about["id"]: ids(Counter[str](about["tally"]) - before)},
        moved=about["moved"],
        id=_evening_id(about),
    )


def _game(about: About) -> StoredGame:
    record = record_in(json.loads(about["record"]))
    # Only the last stand-in's name was stored and, at first, not when it took over.
    labels, now = dict(about["stand_ins"]), len(record.moves)
    for made, seat, is_in in [
        *about.get("hand_overs", ()),
        *((now, seat, True) for seat in labels),
    ]:
        label = labels.get(seat, _UNNAMED_STAND_IN) if is_in else None
        so_far: GameRecord = replace(record, moves=record.moves[:made])
        record = replace(record, hand_overs=so_far.handed_over(seat, label).hand_overs)
    standing = [
        counted(each["cards"], "card") if each["score"] is None else counted(each["score"], "point")
        for each in about.get("standing") or ()
    ]
    fields = about | {
        "evening": _evening_id(about),
        "seats": _seats(about),
        "record": record.to_json(),
        "file_name": file_name(about["moved"], about["record"]),
        "status": "replay"
        if about["replay"]
        else "finished"
        if about["finished"]
        else "unfinished",
        "opponents": {
            id: each.agent
            for id, each in _players(about).items()
            if each.agent and not each.is_person
        },
        "heard": about.get("shouts", {}),
        "standing": standing,
    }
    return convert(fields, StoredGame)


def _title(record: Any) -> str:
    with suppress(*_DAMAGE):
        fields = json.loads(record)
        names = ", ".join(Seat(**seat).name for seat in fields["seats"])
        return f"{game_named(fields['game']).title} with {names}"
    return "a game whose players cannot be read"
