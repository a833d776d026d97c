"""What `train` returns: a run or a sweep, as its folder holds it."""

import json
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from cardnight.agents import Agent, load_agent
from cardnight.agents.weights_file import MODEL_FILE, RECORD_FILE
from cardnight.evaluation.findings import Row
from cardnight.evaluation.results import flattened
from cardnight.training.run_folder import Checkpoint


@dataclass
class Run:
    """A run in its `folder`. `curve` has the rows of `log.csv`, as dicts.

    `results` has the final evaluation's row for each opponent, as `evaluate.py --json` gives it.

    >>> run = train(steps=1, tables=128, games=100, quiet=True)
    >>> run.result["games"], run.curve[-1]["steps"]
    (100, 2048)
    """

    folder: Path
    curve: list[dict[str, float]] = field(init=False, repr=False)
    results: list[dict[str, Any]] = field(init=False, repr=False)

    def __post_init__(self) -> None:
        checkpoint, self._at = Checkpoint.load(self.folder), self.folder.absolute()
        self._config, self.curve = checkpoint.config, checkpoint.log
        self.results = json.loads((self.folder / RECORD_FILE).read_bytes())["results"]

    @property
    def result(self) -> dict[str, Any]:
        """The row against the first opponent."""
        return self.results[0]

    def rows(self) -> list[Row]:
        """The `results` as flat dicts.

        >>> run.rows()[0]["trained"]
        True
        """
        return [flattened(each, self._config.rules) | {"trained": True} for each in self.results]

    @cached_property
    def agent(self) -> Agent:
        """The trained agent, ready to play."""
        config = self._config
        form = f"sb3:{self._at / MODEL_FILE}" if config.settings.network else self._at
        agent = load_agent(form, config.rules, config.settings.seed)
        agent.name = str(self.folder)
        return agent


@dataclass
class Sweep:
    """A sweep in its `folder`: its `runs`, their `names`, and the rows of its `summary`.

    >>> sweep = train(seeds=[1, 2], steps=1, tables=128, games=100, workers=1, quiet=True)
    >>> len(sweep.runs), sweep.summary[0]["seeds"]
    (2, 2)
    """

    folder: Path
    summary: list[dict[str, Any]] = field(repr=False)
    names: list[str] = field(repr=False)

    def rows(self) -> list[Row]:
        """The rows of the `summary`: each point of the grid, under the rules that it trained on.

        >>> sweep.rows()[0]["low"] < sweep.rows()[0]["mean"]
        True
        """
        return [row | {"trained": True} for row in self.summary]

    @cached_property
    def runs(self) -> list[Run]:
        """The run of each seed, for each point of the grid in turn."""
        return [Run(self.folder / name) for name in self.names]
