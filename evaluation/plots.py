"""Plots, drawn without a display."""

import io
import warnings

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from cardnight.evaluation.findings import Dots, HeatMap

INK, GREY = "#1b6ca8", "#666666"
_LONGEST_LABEL = 60
_MOST_WRITTEN = 12  # Columns of a heat map. With more, its cells have no room for their figures.


def new_axes(height: float, width: float = 8) -> Axes:
    axes = Figure(figsize=(width, height), layout="constrained").subplots()
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(alpha=0.25)
    return axes


def literal(text: str) -> str:
    """A label, shortened to fit a plot and escaped so that Matplotlib sees no mathtext."""
    if len(text) > _LONGEST_LABEL:
        text = f"{text[: _LONGEST_LABEL // 2]}…{text[-_LONGEST_LABEL // 2 :]}"
    return text.replace("$", r"\$")


def intervals(dots: Dots) -> Axes:
    unit, labels, estimates, par, percent = dots
    axes = new_axes(1.1 + 0.32 * len(labels))
    rows = np.arange(len(labels))
    axes.hlines(rows, [each.low for each in estimates], [each.high for each in estimates], INK)
    axes.plot([each.value for each in estimates], rows, "o", color=INK, markersize=4)
    axes.vlines(np.resize(par, len(rows)), rows - 0.5, rows + 0.5, GREY, "dashed", linewidth=1)
    axes.set_yticks(rows, map(literal, labels))
    axes.set_ylim(len(labels) - 0.5, -0.5)
    axes.figure.supxlabel(unit, fontsize="medium")  # Long names make the axes too narrow.
    if percent:
        axes.xaxis.set_major_formatter(PercentFormatter(1))
    return axes


def heat_map(plot: HeatMap) -> Axes:
    (title, (_, *columns), rows, _), leads = plot.sheet, 100 * np.array(plot.leads)
    is_written = len(columns) <= _MOST_WRITTEN
    high, wide = (0.5, 1.15) if is_written else (0.16, 0.16)
    axes = new_axes(2.4 + high * len(rows), max(5 + wide * len(columns), 8))
    most = np.abs(leads).max() or 1
    cells = axes.imshow(leads, "RdBu", aspect="auto", vmin=-most, vmax=most)
    axes.figure.colorbar(cells, label="points above par")
    axes.set_xticks(
        range(len(columns)),
        map(literal, columns),
        rotation=30 if is_written else 90,
        ha="right" if is_written else "center",
    )
    axes.set_yticks(range(len(rows)), [literal(row[0]) for row in rows])
    axes.figure.suptitle(title.replace("$", r"\$"), fontsize="medium", wrap=True)
    axes.grid(False)
    for row, column in np.ndindex(leads.shape if is_written else (0, 0)):
        ink = "white" if abs(leads[row, column]) > 0.65 * most else "black"
        axes.text(column, row, rows[row][column + 1], c=ink, ha="center", va="center", size="small")
    return axes


def as_png(axes: Axes) -> bytes:
    picture = io.BytesIO()
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # The tables give names in full.
        figure = axes.figure
        assert isinstance(figure, Figure)
        figure.savefig(picture, format="png", dpi=130, metadata={"Software": None})
    return picture.getvalue()
