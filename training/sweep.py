"""Many runs from one config: every seed for every point of a grid of settings."""

import shutil
import sys
import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import tomli_w

from cardnight.agents import Agent
from cardnight.agents.network import Weights
from cardnight.agents.sweeps import SWEEP_FILE, runs_of, sets_several
from cardnight.envs.games import GAMES, whole
from cardnight.envs.typed_rules import Values, rule_set_of
from cardnight.errors import AgentError, InputError, WorkerError, needing_packages
from cardnight.evaluation import Workers
from cardnight.evaluation.console import progress_bar
from cardnight.evaluation.results import PURE_CHANCE
from cardnight.integrations.portable import Portable
from cardnight.storage import read_toml, write_atomically
from cardnight.training import run_folder
from cardnight.training.config import FORMAT_VERSION, SWEEP_KEYS, Config, overridden
from cardnight.training.first_weights import first_weights, new_config
from cardnight.training.opponents import load_opponents
from cardnight.training.own_network import Networks, own_network
from cardnight.training.run import Sweep
from cardnight.training.run_folder import Checkpoint
from cardnight.training.wording import spelt, way_to_train


class Planned(NamedTuple):
    name: str  # The name of the run's folder.
    point: str  # The grid's values, in words.
    config: Config


Outcome = tuple[Planned, dict[str, bytes] | str]  # A run's files, or the message of its error.


@dataclass(frozen=True)
class TrainingJob:
    """Trains in a scratch folder and returns its files, since workers may share no disk."""

    run: Planned
    opponents: Sequence[Agent]
    init: Weights | None
    network: Portable | None
    callback: Any

    def __call__(self) -> Outcome:
        from cardnight.training.trainer import Trainer

        checkpoint = Checkpoint(self.run.config, [f"train.py --config {run_folder.CONFIG_FILE}"])
        try:
            with tempfile.TemporaryDirectory() as scratch:
                folder = run_folder.new_folder(Path(scratch, self.run.name), "")
                trainer = Trainer(checkpoint, self.opponents, self.init, self.network)
                trainer.train(folder, self.callback)
                return self.run, {file.name: file.read_bytes() for file in folder.iterdir()}
        except Exception as error:
            return self.failed(error)

    def failed(self, error: Exception) -> Outcome:
        is_plain = isinstance(error, InputError | AgentError | WorkerError)
        return self.run, str(error) if is_plain else f"{type(error).__name__}: {error}"


@contextmanager
def _naming(point: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{error} (sweep point: {point})") from None


def with_flags(values: Values, flags: Values) -> Values:
    """Apply flags to a config file's values. They override its seeds and grid axes too."""
    values = _unflagged(values, flags)
    if isinstance(grid := values.get("grid"), dict):
        values["grid"] = {
            name: [_unflagged(at, flags) if sets_several(name, at) else at for at in axis]
            if isinstance(axis, list)
            else axis
            for name, axis in _unflagged(grid, flags).items()
        }
    return values | flags


def _unflagged(values: Values, flags: Values) -> Values:
    """The values that no flag replaces. `--rules` replaces every rule."""
    replaced = {*flags, *({"seed", "seeds"} if flags.keys() & {"seed", "seeds"} else ())}
    if "rules" in flags:
        rule_set = rule_set_of(flags["rules"])
        replaced |= {name for game in GAMES.values() for name in whole(game, rule_set)}
    return {name: each for name, each in overridden(values, flags).items() if name not in replaced}


def plan(values: Values) -> list[Planned]:
    base, runs = {name: value for name, value in values.items() if name not in SWEEP_KEYS}, []
    for run in runs_of(values):
        point = run.point or "as configured"
        with _naming(point):
            config = new_config({"threads": 1} | overridden(base, run.changes) | {"seed": run.seed})
        runs.append(Planned(run.name, point, config))
    return runs


def saved_values(folder: Path, network: str | None, networks: Networks) -> Values:
    """A sweep's config. A `network` that is given stands for the one that the config names."""
    values = read_toml(folder / SWEEP_FILE)
    if network and "network" not in values:
        raise InputError(f"{folder} has no single network: to continue it, repeat its first call")
    if network:
        networks[values["network"]] = networks.get(network, network)
    return values


def run_sweep(
    values: Values,
    wanted: Path | None,
    workers: Workers,
    networks: Networks,
    callback: Any,
    quiet: bool,
) -> Sweep:
    """Train the sweep's unfinished runs. If `wanted` already holds this sweep, continue it."""
    with needing_packages():  # Matplotlib is slow to import.
        from cardnight.training.summary import summarise

    if callback is not None:
        if workers not in (Workers(), Workers(1)):
            raise InputError(
                f"a callback runs in this process: leave out {spelt('workers')} and {spelt('ray')}"
            )
        workers = Workers(1)
    values = {"format_version": FORMAT_VERSION, **values}
    if "rules" in values:  # Store a file's rules, so that editing it changes no resumed sweep.
        values["rules"] = rule_set_of(values["rules"])
    runs = plan(values)
    continued = (
        wanted and (wanted / SWEEP_FILE).is_file() and read_toml(wanted / SWEEP_FILE) == values
    )
    found = cache(lambda name: own_network(name, networks))
    left = [run for run in runs if not (wanted and (wanted / run.name).is_dir())]
    jobs = [_job(run, found, callback) for run in left]
    if not quiet and any(run.config.rules.options.pure_chance for run in runs):
        print(PURE_CHANCE)
    folder = wanted if wanted and continued else run_folder.new_folder(wanted, "sweep")
    with run_folder.locked(folder):
        if not continued:
            run_folder.require_unused(folder)
            write_atomically(folder / SWEEP_FILE, tomli_w.dumps(values))
        jobs = [job for job in jobs if not (folder / job.run.name).is_dir()]
        failures = _train(folder, jobs, len(runs), workers, quiet)
        finished = [(run.point, folder / run.name) for run in runs if run.name not in failures]
        summary = summarise(folder, finished, quiet) if finished else []
    if failures:
        first = min(failures)
        raise InputError(
            f"{len(failures)} of {len(runs)} runs failed, and are not in the summary: "
            f"{', '.join(sorted(failures))}. The cause in {first}: {failures[first]}\n"
            f"To try them again: {way_to_train(resume=folder)}"
        )
    return Sweep(folder, summary, [run.name for run in runs])


def _job(run: Planned, found: Callable[[Any], Portable | None], callback: Any) -> TrainingJob:
    with _naming(run.point):
        opponents, init = load_opponents(run.config), first_weights(run.config)
        return TrainingJob(run, opponents, init, found(run.config.settings.network), callback)


def _train(
    folder: Path, jobs: Sequence[TrainingJob], total: int, workers: Workers, quiet: bool
) -> dict[str, str]:
    """Returns the error of each run that failed, by the run's name."""
    failures, before = {}, total - len(jobs)
    if not quiet:
        print(f"Sweep in {folder}: {total} runs, {before} finished before.", flush=True)
    outcomes = workers.run(jobs, len(jobs), long=True, if_lost=TrainingJob.failed)
    with progress_bar("Sweep", quiet) as show:
        show(before / total, f"{before} of {total} runs")
        for done, (run, outcome) in enumerate(outcomes, before + 1):
            if isinstance(outcome, str):
                failures[run.name] = outcome
                if not quiet:
                    print(f"{run.name} ({run.point}) failed: {outcome}", file=sys.stderr)
            else:
                _store(folder / run.name, outcome)
            show(done / total, f"{done} of {total} runs")
    return failures


def _store(folder: Path, files: Mapping[str, bytes]) -> None:
    """Write a run's folder atomically, so that any folder that exists is a finished run."""
    draft = folder.with_name(f".{folder.name}.part")
    shutil.rmtree(draft, ignore_errors=True)
    draft.mkdir()
    for name, content in files.items():
        write_atomically(draft / name, content)
    draft.rename(folder)
