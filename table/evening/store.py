"""Keeping and finding the table's state. Threads and processes may share the file."""

import secrets
import sqlite3
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from copy import deepcopy
from pathlib import Path
from typing import TypeVar

from msgspec import ValidationError, json, structs
from platformdirs import user_data_path

from cardnight.errors import InputError
from cardnight.storage import write_atomically
from cardnight.table.evening import store_file
from cardnight.table.evening.state import Key, Stored, StoredGame
from cardnight.table.evening.store_file import VERSION, Row, StoreError, connect, select, version_of

S = TypeVar("S", bound=Stored)

BACKUP_SECONDS = 2


class OvertakenError(InputError):
    """Another table that shares the store has stored a newer revision."""

    def __init__(self, news: str = "That game has been played on at another table.") -> None:
        super().__init__(news)


def default_path() -> Path:
    return user_data_path("cardnight", appauthor=False) / "games.sqlite3"


class Store:
    """What cannot be written is held in memory, and is read from there.

    Every call opens the file afresh, so none goes on using a file that was deleted or replaced.
    """

    def __init__(self, path: Path) -> None:
        self.path = path
        self.notice: str | None = None  # What damage has cost, if the file had any.
        self._unsaved: dict[str, Stored] = {}
        self._keys: dict[str, Key] = {}
        self._converted: sqlite3.Connection | None = None
        self._is_checked = self._is_backed_up = False
        self._lock = threading.RLock()  # SQLite's own lock makes the loser sleep.

    @contextmanager
    def _transaction(self, writing: bool = False) -> Iterator[sqlite3.Connection]:
        try:
            with self._lock:
                if not (self._is_checked and self.path.exists()):
                    self._tell(store_file.check(self.path))
                with connect(self.path) as db, db:
                    if not self._is_checked or version_of(db) != VERSION:
                        self._tell(store_file.upgrade(db))
                    self._is_checked = True
                    db.execute("BEGIN IMMEDIATE" if writing else "BEGIN")
                    if writing:  # A file that has been made anew gets the keys that are in use.
                        lacking = [key for key in self._keys.values() if not _row(db, key.id)]
                        store_file.write(db, map(Row.of, lacking))
                        self._is_backed_up = False
                    yield db
        except (sqlite3.Error, OSError, UnicodeError, StoreError) as error:
            self._is_checked = False
            why = getattr(error, "strerror", None) or error
            raise StoreError(f"Games cannot be stored in {self.path}: {why}.") from None

    def _tell(self, notice: str | None) -> None:
        if notice:
            self.notice = notice
            print(notice, file=sys.stderr, flush=True)

    def check(self) -> None:
        """Raise unless the store can be written."""
        with self._transaction(writing=True) as db:
            db.execute(f"PRAGMA user_version = {VERSION}")

    def _read(self, which: str, *values: object) -> list[Row]:
        for _ in range(2):  # Any damage that the first attempt meets is mended before the second.
            with suppress(StoreError), self._transaction() as db:
                return [*select(db, which, *values)]
        with suppress(sqlite3.Error, OSError, StoreError), self._lock:
            # An earlier release's file that cannot be written cannot be converted in place.
            self._converted = self._converted or self._in_memory(only_if_earlier=True)
            return [*select(self._converted, which, *values)]
        return []

    def _in_memory(self, only_if_earlier: bool = False) -> sqlite3.Connection:
        """A copy of the store in this version. The file's own version stays as it is."""
        self._tell(store_file.check(self.path))
        with connect(self.path) as db, db:
            db.execute("BEGIN")
            if only_if_earlier and not 0 < version_of(db) < VERSION:
                raise StoreError("it needs no converting")
            copy = store_file.copy_of(db)
        self._tell(store_file.upgrade(copy))
        return copy

    def get(self, kind: type[S], id: str) -> S | None:
        unsaved = self._unsaved.get(id)
        rows = [Row.of(unsaved)] if unsaved else self._read("WHERE id = ?", id)
        with suppress(ValidationError):  # The id may be another kind's.
            return json.decode(rows[0].state, type=kind) if rows else None
        return None

    def newest(self, kind: type[S], shelf: str, count: int, skip: int = 0) -> list[S]:
        """The states on a shelf, the last one written first."""
        unsaved = {**self._unsaved}
        rows = [Row.of(each) for each in reversed(unsaved.values()) if each.shelf == shelf]
        which = "WHERE shelf = ? ORDER BY serial DESC LIMIT ?"
        stored = self._read(which, shelf, skip + count + len(unsaved))
        rows += [row for row in stored if row.id.decode() not in unsaved]
        return [json.decode(row.state, type=kind) for row in rows[skip : skip + count]]

    def keep(self, *states: Stored) -> None:
        """Write those that have changed: all of them, or none."""
        with self._lock:
            for state in states:
                self._unsaved.pop(state.id, None)
            try:
                with self._transaction(writing=True) as db:
                    changed = [each for each in states if _has_changed(db, each)]
                    newer = (structs.replace(each, revision=each.revision + 1) for each in changed)
                    store_file.write(db, map(Row.of, newer))
            except StoreError:
                self._unsaved |= {state.id: deepcopy(state) for state in states}
                raise
        for state in changed:
            state.revision += 1

    def delete(self, state: Stored) -> None:
        if state.revision or state.id not in self._unsaved:
            with self._transaction(writing=True) as db:
                _has_changed(db, state)
                db.execute("DELETE FROM states WHERE id = ?", (state.id,))
        self._unsaved.pop(state.id, None)

    def secret(self, name: str) -> str:
        """The secret called `name`, made on first use."""
        key = self.get(Key, name) or Key(secrets.token_urlsafe(16), id=name)
        try:
            if not key.revision:
                self.keep(key)
        except OvertakenError:
            return self.secret(name)
        except StoreError as error:
            print(f"{error} So the {name} key is a new one.", file=sys.stderr, flush=True)
        self._keys[name] = key
        return key.value

    def finished(self) -> list[StoredGame]:
        """Every game that was played to its end. An earlier release's file is left as it is."""
        try:
            with closing(self._in_memory()) as db:
                rows = select(db, "WHERE shelf = 'finished'")
                return [json.decode(row.state, type=StoredGame) for row in rows]
        except (sqlite3.Error, StoreError) as error:
            raise StoreError(f"cannot read games from {self.path}: {error}") from None

    def back_up(self) -> None:
        """Copy the store, if it has changed. Only a sound copy replaces the last one."""
        if self._is_backed_up:
            return
        try:
            with self._transaction() as db:
                copy, self._is_backed_up = store_file.copy_of(db), True
            with closing(copy):
                store_file.require_sound(copy)
                write_atomically(
                    store_file.backup_of(self.path), copy.serialize(), store_file.OWNER_ONLY
                )
        except (sqlite3.Error, OSError, UnicodeError, StoreError):
            self._is_checked = self._is_backed_up = False

    @contextmanager
    def in_use(self) -> Iterator[None]:
        """Make backups meanwhile. At the end, try what is unsaved again, and name what is lost."""
        done = threading.Event()

        def back_up_now_and_then() -> None:
            took = 0.0
            while not done.wait(BACKUP_SECONDS + 100 * took):  # A large store is copied less often.
                began = time.monotonic()
                self.back_up()
                took = time.monotonic() - began

        (copier := threading.Thread(target=back_up_now_and_then, daemon=True)).start()
        try:
            yield
        finally:
            done.set()
            copier.join()
            for state in [*self._unsaved.values()]:
                try:
                    self.keep(state)
                except InputError as error:
                    if isinstance(state, StoredGame):
                        lost = f"The last moves of {state} are" if state.revision else f"{state} is"
                        print(f"{error} {lost} lost.", file=sys.stderr, flush=True)
            self.back_up()


def _row(db: sqlite3.Connection, id: str) -> Row | None:
    rows = [*select(db, "WHERE id = ?", id)]
    return rows[0] if rows else None


def _has_changed(db: sqlite3.Connection, state: Stored) -> bool:
    """Raises if the store has a newer revision."""
    if (row := _row(db, state.id)) and row.revision > state.revision:
        raise OvertakenError
    return not row or row.state != json.encode(state)
