"""What every kind of result has, and the parts that a terminal or a page shows it in."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from html import escape
from typing import Any, NamedTuple

from cardnight.envs.records import GameRecord
from cardnight.evaluation.statistics import Estimate

Row = dict[str, Any]


class Sheet(NamedTuple):
    """Rows and columns of text."""

    title: str
    columns: list[str]
    rows: list[list[str]]
    name_columns: int = 1  # How many leading columns hold names rather than figures.

    def as_html(self) -> str:
        def row(tag: str, cells: list[str]) -> str:
            kinds = [' class="name"' * (number < self.name_columns) for number in range(len(cells))]
            pairs = zip(kinds, map(escape, cells), strict=True)
            return f"<tr>{''.join(f'<{tag}{kind}>{cell}</{tag}>' for kind, cell in pairs)}</tr>"

        rows = "\n".join([row("th", self.columns), *(row("td", cells) for cells in self.rows)])
        return f"<section><h2>{escape(self.title)}</h2><table>{rows}</table></section>"


class Dots(NamedTuple):
    """A plot with a dot and a bar for each estimate, and a line at `par`."""

    unit: str
    labels: Sequence[str]
    estimates: Sequence[Estimate]
    par: float | list[float] = 0.0
    percent: bool = False


class HeatMap(NamedTuple):
    """A `sheet` of win rates, whose cells are coloured by their `leads` over par."""

    sheet: Sheet
    leads: list[list[float]]


def spread(name: str, estimate: Estimate) -> Row:
    return {name: estimate.value, "ci95": [estimate.low, estimate.high]}


def flat(name: str, estimate: Estimate, prefix: str = "") -> Row:
    return dict(zip((name, f"{prefix}low", f"{prefix}high"), estimate, strict=True))


class Findings(ABC):
    games: list[GameRecord]

    def as_dict(self) -> Row:
        """The result as JSON-ready data, as `evaluate.py --json` prints it.

        >>> games = found.as_dict()["results"][0]["games"]
        """
        return self._parts()

    def tables(self, by_seat: bool = False) -> list[Sheet]:
        """The sheets of text that `evaluate.py` prints. `by_seat` adds the win rates by seat.

        >>> cells = found.tables()[0].rows
        """
        return self._sheets(by_seat)

    @property
    @abstractmethod
    def heading(self) -> str: ...

    @abstractmethod
    def rows(self) -> list[Row]: ...

    @abstractmethod
    def _parts(self) -> Row: ...

    @abstractmethod
    def _sheets(self, by_seat: bool) -> list[Sheet]: ...

    @abstractmethod
    def _plots(self) -> list[Dots | HeatMap]: ...

    def _csv_rows(self) -> list[Row]:
        return self.rows()

    def _repr_html_(self) -> str:
        return f"{''.join(map(Sheet.as_html, self.tables()))}<p>{escape(self.heading)}</p>"
