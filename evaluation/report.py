"""An evaluation as one HTML page that needs no other file."""

from base64 import b64encode
from html import escape
from pathlib import Path

from cardnight import __version__
from cardnight.evaluation import plots
from cardnight.evaluation.results import PURE_CHANCE, Evaluation, TextTable
from cardnight.storage import write_atomically

_STYLE = """
body { font: 16px/1.5 system-ui, sans-serif; max-width: 62rem; margin: 2rem auto; padding: 0 1rem }
section { overflow-x: auto }
table { border-collapse: collapse; font-variant-numeric: tabular-nums }
th, td { padding: .25rem .7rem; border-bottom: 1px solid #ddd; text-align: right }
td { white-space: nowrap }
.name { text-align: left }
img { max-width: 100%; width: 50rem }
"""
_METHOD = (
    "Intervals are 95% and count a deal, with all its replays, as one sample. "
    "Par is the win rate of a player who is as good as the others. "
    "A truncated game is nobody's win."
)


def write_report(path: Path, evaluation: Evaluation) -> None:
    notes = [evaluation.heading, _METHOD]
    if evaluation.rules.options.pure_chance:
        notes.append(PURE_CHANCE)
    parts = [
        '<!doctype html><html lang="en"><meta charset="utf-8">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        f"<title>cardnight evaluation</title><style>{_STYLE}</style><h1>cardnight evaluation</h1>",
        *(f"<p>{escape(note)}</p>" for note in notes),
        *_plots(evaluation),
        *map(TextTable.as_html, evaluation.tables(by_seat=True)),
        f"<p>Made by cardnight {__version__}.</p></html>",
    ]
    write_atomically(path, "\n".join(parts))


def _plots(evaluation: Evaluation) -> list[str]:
    results, ratings, pairs = evaluation.results, evaluation.ratings, evaluation.comparisons
    drawn = {
        "win rate; the dashed line is par": (
            [f"{each.agent} against {each.opponent}" for each in results],
            [each.win_rate for each in results],
            evaluation.rules.options.par,
        ),
        "difference in win rate": (
            [f"{each.agent} minus {each.other}, against {each.opponent}" for each in pairs],
            [each.difference for each in pairs],
            0.0,
        ),
        "Elo": ([each.agent for each in ratings], [each.elo for each in ratings], 0.0),
    }
    pictures = {
        unit: plots.as_png(plots.intervals(labels, estimates, par, unit, unit != "Elo"))
        for unit, (labels, estimates, par) in drawn.items()
        if labels
    }
    return [
        f'<img alt="Plot: {unit}" src="data:image/png;base64,{b64encode(png).decode()}">'
        for unit, png in pictures.items()
    ]
