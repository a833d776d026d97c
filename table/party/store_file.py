"""The store as an SQLite file: its tables, its version, and mending it when it is damaged."""

import sqlite3
import sys
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

from cardnight.errors import InputError
from cardnight.storage import write_atomically

VERSION = 2  # Adds the party and a checksum to `about`. Rows of version 1 stay as they are.
OWNER_ONLY = 0o600  # The file holds every hand.
_APPLICATION = b"card"  # So that another program's database is never written to.
_GAMES = """games (
        id TEXT PRIMARY KEY, revision INTEGER, moved REAL, finished INTEGER, about TEXT, record TEXT
    )"""
# With a rollback journal, the one file holds everything whenever no write is under way.
_SET_UP = f"""
    PRAGMA journal_mode = DELETE;
    BEGIN IMMEDIATE;
    CREATE TABLE IF NOT EXISTS {_GAMES};
    CREATE TABLE IF NOT EXISTS secrets (name TEXT PRIMARY KEY, value TEXT);
    PRAGMA application_id = {int.from_bytes(_APPLICATION)};
    PRAGMA user_version = {VERSION};
    COMMIT;
"""
# Places in SQLite's header. Its first page holds only that header and the list of tables.
_PAGE, _PAGE_COUNT, _USER_VERSION, _OWNER = 4096, slice(28, 32), slice(60, 64), slice(68, 72)
_TEXT = "CAST(? AS TEXT)"
_COPY = {"games": (_TEXT, "?", "?", "?", _TEXT, _TEXT), "secrets": (_TEXT, _TEXT)}
_DAMAGE = (sqlite3.DatabaseError, MemoryError, UnicodeError)


class StoreError(InputError):
    """The store cannot be read or written. A game can go on without being stored."""


def connect(path: Path | str, wait: float = 0) -> closing[sqlite3.Connection]:
    db = sqlite3.connect(path, wait)
    db.text_factory = bytes  # Damaged text may not be UTF-8.
    return closing(db)


def prepare(db: sqlite3.Connection, writing: bool) -> None:
    """Refuse a file that is not a store which this release can use. Set a new one up."""
    owner, version, tables = db.execute(
        "SELECT *, (SELECT count(*) FROM sqlite_master)"
        " FROM pragma_application_id, pragma_user_version"
    ).fetchone()
    if tables and owner != int.from_bytes(_APPLICATION):
        raise StoreError("it is another program's database")
    if version > VERSION:
        raise StoreError(f"it has version {version}, and this cardnight reads up to {VERSION}")
    if not tables or (writing and version < VERSION):
        db.executescript(_SET_UP)


def mend(path: Path, wait: float) -> None:
    """If SQLite's own structure is damaged, copy every row that can be read into a new file.

    A damaged game's own text is not noticed here, but by its checksum.
    """
    with connect(":memory:") as new:
        new.executescript(_SET_UP)
        with connect(path, wait) as db:
            if _is_sound(db, new):
                return
        old = path.read_bytes()
        is_ours = old[_OWNER] == _APPLICATION or _GAMES.encode() in old[:_PAGE]
        is_all_here = not Path(f"{path}-wal").exists()  # Version 1 kept a second file.
        if not (is_ours and is_all_here) or int.from_bytes(old[_USER_VERSION]) > VERSION:
            return
        image = bytearray(new.serialize()[:_PAGE] + old[_PAGE:])
        image[_PAGE_COUNT] = (len(image) // _PAGE).to_bytes(4)
        with connect(":memory:") as db, new:
            db.deserialize(image)
            for table, columns in _COPY.items():
                insert = f"INSERT OR IGNORE INTO {table} VALUES ({', '.join(columns)})"
                new.executemany(insert, _readable_rows(db, table, len(columns)))
        write_atomically(aside := Path(f"{path}.damaged"), old, OWNER_ONLY)
        write_atomically(path, new.serialize(), OWNER_ONLY)
    print(f"{path} was damaged, and is mended. The old file is {aside}.", file=sys.stderr)


def _is_sound(db: sqlite3.Connection, model: sqlite3.Connection) -> bool:
    checks = "SELECT * FROM sqlite_master", "PRAGMA application_id", "PRAGMA integrity_check"
    try:
        db.execute("SELECT max(length(record)) FROM games").fetchall()
        return all(db.execute(sql).fetchall() == model.execute(sql).fetchall() for sql in checks)
    except _DAMAGE as error:
        if getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_BUSY:
            raise
        return False


def _readable_rows(db: sqlite3.Connection, table: str, width: int) -> list[tuple[Any, ...]]:
    """A row that only the index still knows of keeps its key, so that its loss can be told."""
    keys: dict[int, Any] = {}
    rows: dict[int, tuple[Any, ...]] = {}
    with suppress(*_DAMAGE):
        for rowid, *values in db.execute(f"SELECT rowid, * FROM {table} NOT INDEXED"):
            rows[rowid] = (*values,)
    with suppress(*_DAMAGE):
        key = "id" if table == "games" else "name"
        keys.update(db.execute(f"SELECT rowid, {key} FROM {table} ORDER BY {key}"))
    for rowid in keys.keys() - rows.keys():
        row = None
        with suppress(*_DAMAGE):
            row = db.execute(f"SELECT * FROM {table} WHERE rowid = ?", (rowid,)).fetchone()
        rows[rowid] = row or (keys[rowid], *[None] * (width - 1))
    return list(rows.values())
