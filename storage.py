"""Reading a path that a user typed, reading a TOML file, and writing a file atomically."""

import json
import os
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from cardnight.errors import InputError

MAX_CONFIG_BYTES = 2**20


def typed_path(text: str | os.PathLike[str]) -> Path:
    """Expand `~`, which is still there in a config file's path, or in `--flag=~/path`."""
    return Path(os.path.expanduser(text))  # noqa: PTH111  # Path's own raises for "~nobody".


def read_toml(path: Path) -> dict[str, Any]:
    if not path.is_file():
        raise InputError(f"there is no config file at {path}")
    if path.stat().st_size > MAX_CONFIG_BYTES:
        raise InputError(f"{path} is too large for a config file, which has at most 1 MB")
    content = path.read_bytes()
    try:
        values = tomllib.loads(content.decode(json.detect_encoding(content)))
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text: save it as UTF-8") from None
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{path} is not valid TOML: {error}") from None
    if not values:
        raise InputError(f"{path} is empty: it sets no option")
    return values


def write_atomically(path: Path, content: bytes | str, mode: int = 0o666) -> None:
    """Replace `path` atomically. Text is written as UTF-8, with its line endings unchanged."""
    data = content.encode() if isinstance(content, str) else content
    draft = path.with_name(f".{path.name}.{os.getpid()}.part")
    try:
        with errors_naming(path):
            draft.touch(mode)
            with draft.open("wb") as file:
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
            draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def errors_naming(path: Path) -> Iterator[None]:
    """The error of a failed write names no file, or only a temporary one."""
    try:
        yield
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from error
