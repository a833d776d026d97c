"""Every game as it stands after its last move, in one SQLite file."""

import json
import secrets
import sqlite3
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from platformdirs import user_data_path

from cardnight.envs.records import read_record
from cardnight.errors import InputError
from cardnight.table.game.table_game import Waiting
from cardnight.table.sitting.organiser import Organiser
from cardnight.table.sitting.sitting import Sitting

VERSION = 1
MAX_STORED_GAMES = 500
STALE_DAYS = 90
_APPLICATION = int.from_bytes(b"card")  # So that another program's database is never written to.
_BUSY_SECONDS = 1
_TABLES = f"""
    BEGIN IMMEDIATE;
    CREATE TABLE IF NOT EXISTS games (
        id TEXT PRIMARY KEY, revision INTEGER, moved REAL, finished INTEGER, about TEXT, record TEXT
    );
    CREATE TABLE IF NOT EXISTS secrets (name TEXT PRIMARY KEY, value TEXT);
    PRAGMA application_id = {_APPLICATION};
    PRAGMA user_version = {VERSION};
    COMMIT;
"""


class StoreError(InputError):
    """The store cannot be read or written. A game can go on without being stored."""


class OvertakenError(InputError):
    """Another process that shares the store has stored a newer revision of this game."""


def default_path() -> Path:
    return user_data_path("cardnight", appauthor=False) / "games.sqlite3"


class Store:
    """Stored games. Threads and processes may share the file. After an error, a call reconnects."""

    def __init__(self, path: Path, organiser: Organiser) -> None:
        self.path, self._organiser = path, organiser
        self._connection: sqlite3.Connection | None = None
        self._lock = threading.Lock()

    def _connect(self) -> sqlite3.Connection:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        if not self.path.exists():
            self.path.touch(0o600)  # It holds every hand.
        db = self._connection = sqlite3.connect(self.path, _BUSY_SECONDS, check_same_thread=False)
        owner, version, tables = db.execute(
            "SELECT *, (SELECT count(*) FROM sqlite_master)"
            " FROM pragma_application_id, pragma_user_version"
        ).fetchone()
        if tables and owner != _APPLICATION:
            raise StoreError("it is another program's database")
        if version > VERSION:
            raise StoreError(f"it has version {version}, and this cardnight reads up to {VERSION}")
        db.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL;")
        return db if tables else db.executescript(_TABLES).connection

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        with self._lock:
            try:
                if not self.path.exists():  # SQLite would go on writing to the deleted file.
                    self.close()
                with self._connection or self._connect() as db:
                    yield db
            except (sqlite3.Error, OSError, StoreError) as error:
                self.close()
                why = getattr(error, "strerror", None) or error
                raise StoreError(f"Games cannot be stored in {self.path}: {why}.") from None

    def close(self) -> None:
        if self._connection:
            self._connection.close()
        self._connection = None

    def check(self) -> None:
        with self._transaction():
            pass

    def secret(self, name: str) -> str:
        """The secret called `name`, made on first use. It lasts only if the store is writable."""
        value = secrets.token_urlsafe(16)
        with suppress(StoreError), self._transaction() as db:
            db.execute("INSERT OR IGNORE INTO secrets VALUES (?, ?)", (name, value))
            (value,) = db.execute("SELECT value FROM secrets WHERE name = ?", (name,)).fetchone()
        return value

    def keep(self, sitting: Sitting) -> None:
        """Store the sitting, or put the reason for failing in its `unsaved`."""
        game, revision = sitting.game, sitting.revision
        finished = game.waiting is Waiting.NOTHING
        about, record = json.dumps(sitting.about()), game.record().to_json()
        try:
            with self._transaction() as db:
                db.execute("BEGIN IMMEDIATE")
                known = db.execute("SELECT revision FROM games WHERE id = ?", (sitting.id,))
                if (row := known.fetchone()) is None:
                    _make_way(db)
                elif row[0] != revision:
                    raise OvertakenError("That game has been played on at another table.")
                values = (sitting.id, revision + 1, sitting.moved, finished, about, record)
                db.execute("REPLACE INTO games VALUES (?, ?, ?, ?, ?, ?)", values)
            sitting.revision, sitting.unsaved = revision + 1, None
        except StoreError as error:
            sitting.unsaved = str(error)

    def load(self, game_id: str, agents: Sequence[str] = ()) -> Sitting | None:
        """The stored sitting, if any. `agents` are from `--vs`, and may be ones that it names."""
        with self._transaction() as db:
            query = "SELECT revision, about, record FROM games WHERE id = ? AND json_valid(about)"
            if (row := db.execute(query, (game_id,)).fetchone()) is None:
                return None
        organiser, about = self._organiser, json.loads(row[1])
        record = read_record(row[2].encode(), "the stored game")
        game = organiser.replay(record) if about["replay"] else organiser.play_on(record, agents)
        if game.waiting is Waiting.NEXT_ROUND and not about["between_rounds"]:
            game.next_round()
        for seat, label in about["stand_ins"]:
            organiser.hand_over(game, seat, organiser.key_of(record.rules.game, label))
        game.version = max(game.version, about["version"])
        kept = {name: about[name] for name in ("setup", "pace", "moved")}
        return Sitting(game_id, game, devices=dict(about["devices"]), revision=row[0], **kept)

    def unfinished(self) -> dict[str, dict[str, Any]]:
        """Each unfinished game's `Sitting.about`, by its id, the most recently played first."""
        query = "SELECT id, about FROM games WHERE NOT finished AND json_valid(about)"
        with self._transaction() as db:
            rows = db.execute(f"{query} ORDER BY moved DESC")
            return {game_id: json.loads(about) for game_id, about in rows}

    def finished(self) -> list[tuple[float, str]]:
        """When each game that was played to its end finished, and its record."""
        query = "SELECT moved, about, record FROM games WHERE finished AND json_valid(about)"
        with self._transaction() as db:
            rows = db.execute(f"{query} ORDER BY moved").fetchall()
        return [(moved, record) for moved, about, record in rows if not json.loads(about)["replay"]]

    def forget(self, game_id: str) -> None:
        with self._transaction() as db:
            db.execute("DELETE FROM games WHERE id = ?", (game_id,))


def _make_way(db: sqlite3.Connection) -> None:
    if db.execute("SELECT count(*) FROM games").fetchone()[0] < MAX_STORED_GAMES:
        return
    spare = "SELECT id FROM games WHERE finished OR moved < ? ORDER BY finished DESC, moved LIMIT 1"
    stale = time.time() - STALE_DAYS * 24 * 3600
    if not db.execute(f"DELETE FROM games WHERE id = ({spare})", (stale,)).rowcount:
        raise StoreError(f"it holds {MAX_STORED_GAMES} unfinished games, the limit. End some")
