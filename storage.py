"""Paths as people type them, and writing so that a reader finds the old content or the new."""

import os
from pathlib import Path


def typed_path(text: str | os.PathLike[str]) -> Path:
    """A shell leaves `~` alone after `=`, and so does a config file."""
    return Path(os.path.expanduser(text))  # noqa: PTH111  # Path's own raises for "~nobody".


def write_atomically(path: Path, content: bytes | str) -> None:
    """Replace `path` in one step. Text is written as UTF-8, its line ends as given."""
    data = content.encode() if isinstance(content, str) else content
    draft = path.with_name(f".{path.name}.{os.getpid()}.part")
    try:
        with draft.open("wb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from error
    finally:
        draft.unlink(missing_ok=True)
