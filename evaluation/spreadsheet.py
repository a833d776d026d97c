"""CSV that a spreadsheet opens safely."""

import csv
import io
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from cardnight.evaluation.results import Evaluation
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


def write_results(path: Path, evaluation: Evaluation) -> None:
    """A row for each result, with its agent's rating and its comparison where there are any."""
    ratings = {rating.agent: rating.elo for rating in evaluation.ratings}
    differences = {(each.agent, each.opponent): each for each in evaluation.comparisons}
    rows = []
    for result, data in zip(evaluation.results, evaluation.as_dict()["results"], strict=True):
        row = {name: value for name, value in data.items() if not isinstance(value, list | dict)}
        row |= {"ci95_low": result.win_rate.low, "ci95_high": result.win_rate.high}
        row["rules"] = str(evaluation.rules)
        row |= {f"seat_{seat}": rate.value for seat, rate in enumerate(result.by_seat)}
        if elo := ratings.get(result.agent):
            row |= dict(zip(("elo", "elo_low", "elo_high"), elo, strict=True))
        if paired := differences.get((result.agent, result.opponent)):
            names = ("compared_with", "difference", "difference_low", "difference_high")
            row |= dict(zip(names, (paired.other, *paired.difference), strict=True))
        rows.append(row)
    write_csv(path, rows)
