"""Reading a path that a user typed, and writing a file atomically."""

import os
from pathlib import Path


def typed_path(text: str | os.PathLike[str]) -> Path:
    """Expand `~`, which is still there in a config file's path, or in `--flag=~/path`."""
    return Path(os.path.expanduser(text))  # noqa: PTH111  # Path's own raises for "~nobody".


def write_atomically(path: Path, content: bytes | str) -> None:
    """Replace `path` atomically. Text is written as UTF-8, with its line endings unchanged."""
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
