"""The store as an SQLite file: its table, its check, its backup, and rebuilding it if damaged."""

import shutil
import sqlite3
import time
import zlib
from collections.abc import Iterable, Iterator
from contextlib import closing, suppress
from itertools import count
from pathlib import Path
from typing import NamedTuple

from msgspec import json

from cardnight.envs.language.vocabulary import counted
from cardnight.errors import InputError
from cardnight.storage import write_atomically
from cardnight.table.evening.earlier_stores import states_in
from cardnight.table.evening.state import Stored, StoredGame

VERSION = 3
OWNER_ONLY = 0o600  # The file holds every hand.
BUSY_SECONDS = 1
_APPLICATION = int.from_bytes(b"card")  # So that another program's database is never written to.
_SET_UP = (
    "CREATE TABLE IF NOT EXISTS states (serial INTEGER PRIMARY KEY, id TEXT UNIQUE, shelf TEXT,"
    " revision INTEGER, state TEXT, checksum INTEGER)",
    "CREATE INDEX IF NOT EXISTS shelves ON states (shelf, serial)",
    f"PRAGMA application_id = {_APPLICATION}",
    f"PRAGMA user_version = {VERSION}",
)
_DAMAGE = (sqlite3.DatabaseError, MemoryError, UnicodeError)
# SQLite's errors that say nothing against the file's content.
_OBSTACLES = ("BUSY", "LOCKED", "READONLY", "CANTOPEN", "IOERR", "FULL", "PERM")
_GAMES = (b"unfinished", b"finished")
_NAMED = 5


class StoreError(InputError):
    """The store cannot be read or written. A game can go on without being stored."""


class Row(NamedTuple):
    """Text is in bytes, since damaged text may not be UTF-8."""

    serial: int | None  # Each write gives its row the highest, so no order depends on the clock.
    id: bytes
    shelf: bytes
    revision: int
    state: bytes
    checksum: int

    @classmethod
    def of(cls, state: Stored) -> "Row":
        row = cls(
            None, state.id.encode(), state.shelf.encode(), state.revision, json.encode(state), 0
        )
        return row._replace(checksum=row._crc)

    @property
    def _crc(self) -> int:
        return zlib.crc32(self.state, zlib.crc32(repr(self[1:4]).encode()))

    @property
    def is_sound(self) -> bool:
        """SQLite checks its own structure, but not what a row says."""
        return isinstance(self.state, bytes) and self.checksum == self._crc


def _open(path: Path | str) -> sqlite3.Connection:
    db = sqlite3.connect(path, BUSY_SECONDS, isolation_level=None, check_same_thread=False)
    db.text_factory = bytes
    return db


def connect(path: Path | str) -> closing[sqlite3.Connection]:
    return closing(_open(path))


def version_of(db: sqlite3.Connection) -> int:
    return int(db.execute("PRAGMA user_version").fetchone()[0])


def select(db: sqlite3.Connection, which: str = "", *values: object) -> Iterator[Row]:
    for found in db.execute(f"SELECT {', '.join(Row._fields)} FROM states {which}", values):
        if not (row := Row(*found)).is_sound:
            raise sqlite3.DatabaseError("a row is damaged")
        yield row


def write(db: sqlite3.Connection, rows: Iterable[Row]) -> None:
    columns, text = ", ".join(Row._fields[1:]), "CAST(? AS TEXT)"
    replace = f"REPLACE INTO states ({columns}) VALUES ({text}, {text}, ?, {text}, ?)"
    db.executemany(replace, (row[1:] for row in rows))


def _set_up(db: sqlite3.Connection, rows: Iterable[Row]) -> None:
    for statement in _SET_UP:
        db.execute(statement)
    write(db, rows)


def upgrade(db: sqlite3.Connection) -> str | None:
    """Give a new file, or an earlier release's, this version. Says what could not be brought."""
    if version_of(db) == VERSION:
        return None
    # With a rollback journal, the one file holds everything whenever no write is under way.
    db.execute("PRAGMA journal_mode = DELETE")
    with db:
        db.execute("BEGIN IMMEDIATE")
        is_earlier = 0 < version_of(db) < VERSION
        _set_up(db, [])  # A file that cannot be written fails here, before any work is done.
        states, damaged = states_in(db) if is_earlier else ([], [])
        write(db, map(Row.of, states))
    return f"These stored games were damaged: {'; '.join(damaged)}." if damaged else None


def copy_of(db: sqlite3.Connection) -> sqlite3.Connection:
    """A copy in memory. Call this inside a transaction."""
    version_of(db)  # This takes the lock, for which a backup would wait for ever.
    db.backup(copy := _open(":memory:"))
    return copy


def backup_of(path: Path) -> Path:
    return Path(f"{path}.backup")


def require_sound(db: sqlite3.Connection) -> None:
    if db.execute("PRAGMA integrity_check(1)").fetchall() != [(b"ok",)]:
        raise sqlite3.DatabaseError("it is damaged")
    if version_of(db) == VERSION:
        sum(1 for _ in select(db))
    else:
        db.execute("SELECT record FROM games LIMIT 0")


def check(path: Path) -> str | None:
    """Refuse a file that this release cannot use. Rebuild a damaged store, and say what it lost."""
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch(OWNER_ONLY)
        return None
    is_ours = backup_of(path).exists()
    try:
        with connect(path) as db:
            if db.execute("PRAGMA application_id").fetchone()[0] != _APPLICATION:
                if is_ours:
                    raise sqlite3.DatabaseError("its header is damaged")
                if db.execute("SELECT 1 FROM sqlite_master").fetchone():
                    raise StoreError("it is another program's database")
                return None
            is_ours = True
            if (version := version_of(db)) > VERSION:
                raise StoreError(
                    f"it has version {version}, and this cardnight reads up to {VERSION}"
                )
            require_sound(db)
            return None
    except _DAMAGE as error:
        if not is_ours or any(
            each in getattr(error, "sqlite_errorname", "") for each in _OBSTACLES
        ):
            raise
    return _rebuild(path)


def _readable(path: Path) -> dict[bytes, Row]:
    """The sound rows. They are read from both ends, since a bad page ends each reading."""
    found: list[Row] = []
    for order in ("ASC", "DESC") if path.exists() else ():
        with suppress(*_DAMAGE), connect(path) as db:
            query = f"SELECT {', '.join(Row._fields)} FROM states ORDER BY serial {order}"
            found.extend(Row(*each) for each in db.execute(query))
    if path.exists() and not found:
        with suppress(*_DAMAGE), connect(path) as db:
            found += map(Row.of, states_in(db)[0] if version_of(db) < VERSION else ())
    return {row.id: row for row in found if row.is_sound}


def _rebuild(path: Path) -> str:
    backup = backup_of(path)
    rows, earlier = _readable(path), _readable(backup)
    read = sum(row.shelf in _GAMES for row in rows.values())
    restored = [row for row in earlier.values() if row.id not in rows]
    with connect(":memory:") as new:
        _set_up(new, sorted([*restored, *rows.values()], key=lambda row: row.serial or 0))
        aside = next(each for n in count(1) if not (each := Path(f"{path}.damaged-{n}")).exists())
        shutil.copy(path, aside)
        write_atomically(path, new.serialize(), OWNER_ONLY)
    news = f"{path} was damaged, and is kept as {aside.name}."
    news += f" {counted(read, 'game')} could be read from it."
    if not earlier:
        return f"{news} It had no backup, so any other game is lost."
    games = [row.state for row in reversed(restored) if row.shelf in _GAMES]
    titles = [str(json.decode(each, type=StoredGame)) for each in games[:_NAMED]]
    named = f" ({'; '.join(titles + ['and more'] * (len(games) > _NAMED))})" * bool(games)
    when = time.strftime("%Y-%m-%d at %H:%M:%S", time.localtime(backup.stat().st_mtime))
    return (
        f"{news} {counted(len(games), 'game')} came from the backup{named}, which was made on "
        f"{when}. Anything else that was played after that time is lost."
    )
