"""Sheets and progress bars in a terminal."""

import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stdout

from rich import box
from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn
from rich.table import Table
from rich.text import Text

from cardnight.evaluation.findings import Sheet

_SECONDS_BETWEEN_LINES = 10
_SECONDS_BETWEEN_REDRAWS = 0.5


def print_sheet(sheet: Sheet) -> None:
    drawn = Table(box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True)
    for number, column in enumerate(sheet.columns):
        drawn.add_column(Text(column), justify="left" if number < sheet.name_columns else "right")
    for row in sheet.rows:
        drawn.add_row(*map(Text, row))
    # Rich would cut figures short to fit a narrow terminal.
    console = Console(width=10_000, highlight=False)
    console.print(Text(f"\n{sheet.title}", "bold"), end="")
    console.print()
    console.print(drawn)


@contextmanager
def only_to_stderr() -> Iterator[None]:
    """Keep out of the results whatever Ray or an agent prints, even from C or a child process."""
    stdout = sys.stdout
    stdout.flush()
    saved = os.dup(1)
    os.dup2(2, 1)
    try:
        with redirect_stdout(sys.stderr):
            yield
    finally:
        stdout.flush()
        os.dup2(saved, 1)
        os.close(saved)


@contextmanager
def progress_bar(title: str, quiet: bool = False) -> Iterator[Callable[[float, str], None]]:
    """Yield `show(fraction_done, note)`. It redraws a line in a notebook, and adds to a log."""
    console = Console(stderr=True, markup=False, highlight=False, soft_wrap=True)
    in_notebook = console.is_jupyter and not quiet
    is_drawn = console.is_terminal and not (quiet or in_notebook)
    columns = (
        TextColumn(title),
        BarColumn(20),
        TaskProgressColumn(),
        TimeRemainingColumn(),
        TextColumn("{task.description}", markup=False),
    )
    gap = _SECONDS_BETWEEN_REDRAWS if in_notebook else _SECONDS_BETWEEN_LINES
    last_line, line = time.monotonic(), ""
    with Progress(*columns, console=console, transient=True, disable=not is_drawn) as bar:
        task = bar.add_task("", total=1)

        def show(share: float, note: str) -> None:
            nonlocal last_line, line
            bar.update(task, completed=share, description=note)
            line = f"{title} {share:4.0%}  {note}".ljust(len(line) * in_notebook)
            if not (quiet or is_drawn) and time.monotonic() - last_line > gap:
                last_line = time.monotonic()
                if in_notebook:
                    print(f"\r{line}", end="", flush=True)
                else:
                    print(line, file=sys.stderr, flush=True)

        try:
            yield show
        finally:
            if in_notebook:
                print(f"\r{line}")
