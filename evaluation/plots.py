"""Plots, drawn without a display."""

import io
import warnings
from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from cardnight.evaluation.statistics import Estimate

INK, GREY = "#1b6ca8", "#666666"
_LONGEST_LABEL = 60


def new_axes(height: float) -> Axes:
    axes = Figure(figsize=(8, height), layout="constrained").subplots()
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(alpha=0.25)
    return axes


def literal(text: str) -> str:
    """A label, shortened to fit a plot and escaped so that Matplotlib sees no mathtext."""
    if len(text) > _LONGEST_LABEL:
        text = f"{text[: _LONGEST_LABEL // 2]}…{text[-_LONGEST_LABEL // 2 :]}"
    return text.replace("$", r"\$")


def intervals(
    labels: Sequence[str],
    estimates: Sequence[Estimate],
    par: float | list[float],
    unit: str,
    percent: bool = True,
) -> Axes:
    """A dot and a bar for each estimate, top to bottom, with a line at `par`."""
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


def as_png(axes: Axes) -> bytes:
    picture = io.BytesIO()
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # The tables give names in full.
        figure = axes.figure
        assert isinstance(figure, Figure)
        figure.savefig(picture, format="png", dpi=130, metadata={"Software": None})
    return picture.getvalue()
