"""Many runs from one config: every seed for every point of a grid of settings."""

import json
import shutil
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

import tomli_w

from cardnight.agents import Agent
from cardnight.agents.network import Weights
from cardnight.errors import InputError
from cardnight.evaluation import Workers
from cardnight.evaluation.console import progress_bar
from cardnight.evaluation.results import PURE_CHANCE
from cardnight.storage import write_atomically
from cardnight.training import run_folder
from cardnight.training.config import (
    FORMAT_VERSION,
    SWEEP_KEYS,
    Config,
    Values,
    overridden,
    read_toml,
)
from cardnight.training.first_weights import first_weights, new_config
from cardnight.training.opponents import load_opponents
from cardnight.training.run_folder import Checkpoint

SWEEP_FILE = "sweep.toml"


class Planned(NamedTuple):
    name: str  # Of its folder.
    point: str  # The grid's values, in words.
    config: Config


@dataclass(frozen=True)
class TrainingJob:
    """Trains in a scratch folder and returns its files, since workers may share no disk."""

    run: Planned
    opponents: Sequence[Agent]
    init: Weights | None = None

    def __call__(self) -> tuple[str, dict[str, bytes]]:
        from cardnight.training.run import Run

        with tempfile.TemporaryDirectory() as scratch:
            folder = run_folder.new_folder(Path(scratch, self.run.name), "")
            command = f"train.py --config {run_folder.CONFIG_FILE}"
            Run(folder, Checkpoint(self.run.config, [command]), self.opponents, self.init).train()
            return self.run.name, {file.name: file.read_bytes() for file in folder.iterdir()}


def with_flags(values: Values, flags: Values) -> Values:
    """Flags win over a config file: over its seeds and the axes of its grid too."""
    dropped = {"seed": "seeds", "seeds": "seed"}
    values = {name: value for name, value in values.items() if dropped.get(name) not in flags}
    if isinstance(grid := values.get("grid"), dict):
        values["grid"] = {
            name: [_unflagged(point, flags) for point in axis] if isinstance(axis, list) else axis
            for name, axis in _unflagged(grid, flags).items()
        }
    return overridden(values, flags)


def _unflagged(values: Any, flags: Values) -> Any:
    if not isinstance(values, dict):
        return values
    return {name: value for name, value in overridden(values, flags).items() if name not in flags}


def plan(values: Values) -> list[Planned]:
    if "seed" in values and "seeds" in values:
        raise InputError("give seed or seeds, not both")
    base = {name: value for name, value in values.items() if name not in SWEEP_KEYS}
    seeds, grid = values.get("seeds", [base.get("seed", 0)]), values.get("grid", {})
    if not isinstance(grid, dict) or "seed" in grid:
        raise InputError("grid is a table of lists, such as entropy = [0, 0.01]; seeds go in seeds")
    for name, axis in {"seeds": seeds, **grid}.items():
        if not isinstance(axis, list) or not axis or len({*map(repr, axis)}) < len(axis):
            raise InputError(f"{name} must be a list of different values to try, not {axis!r}")
    runs = []
    for number, point in enumerate(product(*grid.values()), 1):
        changes: Values = {}
        for name, value in zip(grid, point, strict=True):
            # A table sets several keys together, and its axis may have any name.
            changes |= value if isinstance(value, dict) else {name: value}
        label = _in_words(changes) or "as configured"
        for seed in seeds:
            config = new_config(overridden(base, changes) | {"seed": seed})
            runs.append(Planned(f"point-{number}-seed-{seed}", label, config))
    return runs


def _in_words(changes: Mapping[str, Any]) -> str:
    return ", ".join(f"{name}={json.dumps(value, default=str)}" for name, value in changes.items())


def run_sweep(values: Values, wanted: Path | None, workers: Workers) -> None:
    """Run what is not yet finished. A folder that holds this very sweep is continued."""
    from cardnight.training.summary import summarise  # Matplotlib is slow to import.

    values = {"format_version": FORMAT_VERSION, **values}
    runs = plan(values)
    jobs = [TrainingJob(run, load_opponents(run.config), first_weights(run.config)) for run in runs]
    if any(run.config.rules.options.pure_chance for run in runs):
        print(PURE_CHANCE)
    if wanted and (wanted / SWEEP_FILE).is_file() and read_toml(wanted / SWEEP_FILE) == values:
        folder = wanted
    else:
        folder = run_folder.new_folder(wanted, "sweep")
        write_atomically(folder / SWEEP_FILE, tomli_w.dumps(values))
    jobs = [job for job in jobs if not (folder / job.run.name).is_dir()]
    done = len(runs) - len(jobs)
    print(f"Sweep in {folder}: {len(runs)} runs, {done} finished before.", flush=True)
    with progress_bar("Sweep") as show:
        show(done / len(runs), f"{done} of {len(runs)} runs")
        for name, files in workers.run(jobs, len(jobs), long=True):
            _store(folder / name, files)
            done += 1
            show(done / len(runs), f"{done} of {len(runs)} runs")
    summarise(folder, [(run.point, folder / run.name) for run in runs])


def _store(folder: Path, files: Mapping[str, bytes]) -> None:
    """The folder appears whole or not at all, so one that exists is finished."""
    draft = folder.with_name(f".{folder.name}.part")
    shutil.rmtree(draft, ignore_errors=True)
    draft.mkdir()
    for name, content in files.items():
        write_atomically(draft / name, content)
    draft.rename(folder)
