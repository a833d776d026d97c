"""An evaluation as one HTML page that needs no other file."""

from base64 import b64encode
from html import escape
from pathlib import Path

from cardnight import __version__
from cardnight.evaluation import plots
from cardnight.evaluation.findings import Dots, Findings, HeatMap, Sheet
from cardnight.storage import write_atomically

_STYLE = """
body { font: 16px/1.5 system-ui, sans-serif; max-width: 62rem; margin: 2rem auto; padding: 0 1rem }
section { overflow-x: auto }
table { border-collapse: collapse; font-variant-numeric: tabular-nums }
th, td { padding: .25rem .7rem; border-bottom: 1px solid #ddd; text-align: right }
td { white-space: nowrap }
.name { text-align: left; white-space: normal }
img { max-width: 100%; width: 50rem }
"""
_METHOD = (
    "Intervals are 95% and count a deal, with all its replays, as one sample. "
    "Par is the win rate of a player who is as good as the others. "
    "A truncated game is nobody's win."
)


def write_report(path: Path, findings: Findings, notes: list[str], by_seat: bool) -> None:
    parts = [
        '<!doctype html><html lang="en"><meta charset="utf-8">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        f"<title>cardnight evaluation</title><style>{_STYLE}</style><h1>cardnight evaluation</h1>",
        *(f"<p>{escape(note)}</p>" for note in [*findings.heading.splitlines(), _METHOD, *notes]),
        *map(_picture, findings._plots()),
        *map(Sheet.as_html, findings.tables(by_seat)),
        f"<p>Made by cardnight {__version__}.</p></html>",
    ]
    write_atomically(path, "\n".join(parts))


def _picture(plot: Dots | HeatMap) -> str:
    if isinstance(plot, Dots):
        words, axes = f"Plot: {plot.unit}", plots.intervals(plot)
    else:
        words, axes = f"Heat map: {plot.sheet.title}", plots.heat_map(plot)
    png = b64encode(plots.as_png(axes)).decode()
    return f'<img alt="{escape(words)}" src="data:image/png;base64,{png}">'
