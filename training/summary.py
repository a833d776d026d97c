"""A sweep's summary and plot, with the spread across seeds."""

import json
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from statistics import stdev

from cardnight.agents.weights_file import RECORD_FILE
from cardnight.errors import InputError
from cardnight.evaluation import plots
from cardnight.evaluation.console import print_sheet
from cardnight.evaluation.findings import Dots, Row, Sheet
from cardnight.evaluation.spreadsheet import write_csv
from cardnight.evaluation.statistics import Estimate, across_seeds
from cardnight.storage import write_atomically


def summarise(folder: Path, runs: Sequence[tuple[str, Path]], quiet: bool) -> list[Row]:
    """Print and write the summary. `runs` has each run's grid point, in words, and folder."""
    rows = [row for point, run in runs for row in _rows_of(point, run)]
    groups: dict[tuple[str, str], list[Row]] = defaultdict(list)
    for row in rows:
        groups[row["settings"], row["opponent"]].append(row)
    summary = [_across_seeds(group) for group in groups.values()]
    if not quiet:  # First, in case a file cannot be written.
        print_sheet(_sheet(summary))
    write_csv(folder / "runs.csv", rows)
    write_csv(folder / "summary.csv", summary)
    write_atomically(folder / "summary.png", _plot(summary, list(groups.values())))
    if not quiet:
        print(f"In {folder}, runs.csv has each run's interval, and summary.png is the plot.")
    return summary


def _rows_of(point: str, run: Path) -> list[Row]:
    try:
        record = json.loads((run / RECORD_FILE).read_bytes())
        about = {name: record[name] for name in ("seed", "steps", "seconds")}
        kept = ("opponent", "games", "par", "truncations", "win_rate")
        rows = [
            {"settings": point, "run": run.name, **about}
            | {name: result[name] for name in kept}
            | dict(zip(("ci95_low", "ci95_high"), result["ci95"], strict=True))
            for result in record["results"]
        ]
    except (KeyError, TypeError, ValueError, FileNotFoundError):
        rows = []
    if not rows:
        raise InputError(f"{run / RECORD_FILE} holds no results: remove {run} to train it again")
    return rows


def _across_seeds(group: list[Row]) -> Row:
    rates = [row["win_rate"] for row in group]
    spans = [Estimate(row["win_rate"], row["ci95_low"], row["ci95_high"]) for row in group]
    mean, low, high = across_seeds(spans)
    return {
        **{name: group[0][name] for name in ("settings", "opponent", "games", "par")},
        "seeds": len(rates),
        "mean": mean,
        "low": low,
        "high": high,
        "sd": stdev(rates) if len(rates) > 1 else None,
        "lowest": min(rates),
        "highest": max(rates),
        "ci95_reach": max(row["ci95_high"] - row["ci95_low"] for row in group) / 2,
        "truncations": sum(row["truncations"] for row in group),
    }


def _sheet(summary: list[Row]) -> Sheet:
    columns = ["settings", "opponent", "seeds", "mean (95%)", "sd", "lowest to highest"]
    rows = [
        [
            row["settings"],
            row["opponent"],
            str(row["seeds"]),
            Estimate(row["mean"], row["low"], row["high"]).percent(),
            "" if row["sd"] is None else f"{row['sd']:.2%}",
            f"{row['lowest']:.2%} to {row['highest']:.2%}",
            f"{row['games']:,} (±{row['ci95_reach']:.2%})",
            f"{row['par']:.1%}",
            f"{row['truncations']:,}",
        ]
        for row in summary
    ]
    columns += ["games a run (95%)", "par", "truncated"]
    return Sheet("Win rate across seeds", columns, rows, 2)


def _plot(summary: list[Row], groups: list[list[Row]]) -> bytes:
    labels = [f"{row['settings']}, against {row['opponent']}" for row in summary]
    spans = [Estimate(row["mean"], row["lowest"], row["highest"]) for row in summary]
    unit = "win rate: the mean (dot), each seed (tick) and par (dashes)"
    axes = plots.intervals(Dots(unit, labels, spans, [row["par"] for row in summary], percent=True))
    for place, group in enumerate(groups):
        axes.plot([row["win_rate"] for row in group], [place] * len(group), "|", color=plots.INK)
    return plots.as_png(axes)
