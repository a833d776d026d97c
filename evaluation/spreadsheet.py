"""CSV that a spreadsheet opens safely."""

import csv
import io
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from cardnight.storage import write_atomically

_FORMULA_STARTS = ("=", "+", "-", "@")


def write_csv(path: Path, rows: Sequence[Mapping[str, Any]]) -> None:
    text = io.StringIO()
    writer = csv.DictWriter(text, list(dict.fromkeys(name for row in rows for name in row)))
    writer.writeheader()
    writer.writerows({name: _as_text(value) for name, value in row.items()} for row in rows)
    content = text.getvalue()
    # Excel needs a byte-order mark to read UTF-8. Plain ASCII is more portable without one.
    write_atomically(path, content if content.isascii() else f"\ufeff{content}")


def _as_text(value: Any) -> Any:
    """A leading apostrophe stops a spreadsheet from running a name as a formula."""
    risky = isinstance(value, str) and (
        value.lstrip().startswith(_FORMULA_STARTS) or value.startswith(("\t", "\r"))
    )
    return f"'{value}" if risky else value
