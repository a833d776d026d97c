"""Every game as it stands after its last move, with its party, in one SQLite file."""

import secrets
import sqlite3
import sys
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path

from platformdirs import user_data_path

from cardnight.envs.records import read_record
from cardnight.errors import InputError
from cardnight.table.party.organiser import Organiser
from cardnight.table.party.party import About, Party
from cardnight.table.party.rows import Row, sealed
from cardnight.table.party.store_file import OWNER_ONLY, VERSION, StoreError, connect, mend, prepare

MAX_STORED_GAMES = 500
STALE_DAYS = 90
_BUSY_SECONDS = 1
_DAMAGED = "damaged-"  # With its row's number, the id of a game whose own id cannot be trusted.
_ROW = "SELECT rowid, id, revision, finished, about, record FROM games"


class OvertakenError(InputError):
    """Another process that shares the store has stored a newer revision of this game."""


def default_path() -> Path:
    return user_data_path("cardnight", appauthor=False) / "games.sqlite3"


class Store:
    """Stored games. Threads and processes may share the file.

    Every call opens the file afresh, so none goes on using a file that was deleted or replaced.
    """

    def __init__(self, path: Path, organiser: Organiser) -> None:
        self.path, self._organiser = path, organiser
        self._secrets: dict[str, str] = {}
        self._is_checked = False  # For damage, since the last error.
        self._lock = threading.Lock()  # SQLite's own lock makes the loser sleep.

    @contextmanager
    def _transaction(self, writing: bool = False) -> Iterator[sqlite3.Connection]:
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            if not self.path.exists():
                self.path.touch(OWNER_ONLY)
            with self._lock, self._connection() as db, db:
                prepare(db, writing)
                if writing:
                    db.execute("BEGIN IMMEDIATE")
                    keys = "INSERT OR IGNORE INTO secrets VALUES (?, ?)"
                    db.executemany(keys, self._secrets.items())
                yield db
        except (sqlite3.Error, OSError, UnicodeError, StoreError) as error:
            self._is_checked = False
            why = getattr(error, "strerror", None) or error
            raise StoreError(f"Games cannot be stored in {self.path}: {why}.") from None

    def _connection(self) -> closing[sqlite3.Connection]:
        if not self._is_checked:
            mend(self.path, _BUSY_SECONDS)
            self._is_checked = True
        return connect(self.path, _BUSY_SECONDS)

    def check(self) -> None:
        """Raise unless the store can be written."""
        with self._transaction(writing=True) as db:
            db.execute(f"PRAGMA user_version = {VERSION}")

    def secret(self, name: str) -> str:
        """The secret called `name`, made on first use. Every later write stores it if need be."""
        query = "SELECT CAST(value AS TEXT) FROM secrets WHERE name = ? AND value != ''"
        for writing in False, True:
            try:
                with self._transaction(writing) as db:
                    for (value,) in db.execute(query, (name,)).fetchall():
                        self._secrets[name] = value.decode("ascii")
                        return self._secrets[name]
            except StoreError as error:
                if writing:
                    print(f"{error} So the {name} key is a new one.", file=sys.stderr, flush=True)
            self._secrets.setdefault(name, secrets.token_urlsafe(16))
        return self._secrets[name]

    def keep(self, party: Party) -> None:
        """Store the party's game, or put the reason for failing in its `unsaved`."""
        about, record, revision = party.about(), party.game.record().to_json(), party.revision
        try:
            with self._transaction(writing=True) as db:
                if (row := _find(db, party.id)) is None:
                    _make_way(db)
                elif row.revision != revision and row.checked():
                    raise OvertakenError("That game has been played on at another table.")
                _write(db, party.id, revision + 1, about, record)
            party.revision, party.unsaved = revision + 1, None
        except StoreError as error:
            party.unsaved = str(error)

    def load(self, game_id: str, agents: Sequence[str] = ()) -> Party | None:
        """The party at a stored game. `agents` are from `--vs`, and may be ones that it names."""
        with self._transaction() as db:
            row = _find(db, game_id)
        if row is None or ((about := row.checked()) and about["ended"]):
            return None
        if about is None:
            raise InputError(f"{row.title()}: the stored game is damaged, and can only be ended.")
        organiser, record = self._organiser, read_record(row.record, "the stored game")
        if about["replay"]:
            game = organiser.replay(record)
        else:
            game = organiser.play_on(record, agents, about["notices"], about["hand_overs"])
        party = Party.restored(game_id, game, about, organiser)
        party.revision = row.revision
        return party

    def _rows(self) -> Iterator[tuple[Row, About | None]]:
        with self._transaction() as db:
            rows = [Row(*found) for found in db.execute(_ROW)]
        return ((row, row.checked()) for row in rows)

    def contents(self) -> tuple[dict[str, About], dict[str, str]]:
        """Each sound game's `about`, and each damaged game's title, by their ids."""
        games, damaged = {}, {}
        for row, about in self._rows():
            if about:
                games[row.id.decode()] = about
            else:
                damaged[f"{_DAMAGED}{row.rowid}"] = row.title()
        return games, damaged

    def finished(self) -> Iterator[tuple[float, bytes]]:
        """When each game that was played to its end finished, and its record."""
        for row, about in self._rows():
            if about is None:
                print(f"Left out, as it is damaged: {row.title()}", file=sys.stderr)
            elif about["finished"] and not (about["replay"] or about["ended"]):
                yield about["moved"], row.record

    def forget(self, game_id: str) -> None:
        """Delete a game's record. Its `about` stays, for the party to go on from."""
        with self._transaction(writing=True) as db:
            if (row := _find(db, game_id)) and (about := row.checked()):
                _write(db, game_id, row.revision + 1, as_ended(about), "")
            elif row:
                db.execute("DELETE FROM games WHERE rowid = ?", (row.rowid,))


def as_ended(about: About) -> About:
    return about | {"finished": True, "ended": True}


def unfinished_among(games: dict[str, About]) -> dict[str, About]:
    newest_first = sorted(games.items(), key=lambda each: -each[1]["moved"])
    return {game_id: about for game_id, about in newest_first if not about["finished"]}


def _find(db: sqlite3.Connection, game_id: str) -> Row | None:
    column = "rowid" if game_id.startswith(_DAMAGED) else "id"
    found = db.execute(f"{_ROW} WHERE {column} = ?", (game_id.removeprefix(_DAMAGED),)).fetchone()
    row = Row(*found) if found else None
    # A new game may since have got a damaged one's number.
    return None if column == "rowid" and row and row.checked() else row


def _write(db: sqlite3.Connection, game_id: str, revision: int, about: About, record: str) -> None:
    text = sealed(game_id, revision, about, record)
    values = game_id, revision, about["moved"], about["finished"], text, record
    db.execute("REPLACE INTO games VALUES (?, ?, ?, ?, ?, ?)", values)


def _make_way(db: sqlite3.Connection) -> None:
    if db.execute("SELECT count(*) FROM games").fetchone()[0] < MAX_STORED_GAMES:
        return
    spare = "SELECT id FROM games WHERE finished OR moved < ? ORDER BY finished DESC, moved LIMIT 1"
    stale = time.time() - STALE_DAYS * 24 * 3600
    if not db.execute(f"DELETE FROM games WHERE id = ({spare})", (stale,)).rowcount:
        raise StoreError(f"it holds {MAX_STORED_GAMES} unfinished games, the limit. End some")
