"""`train`: starting or resuming a run or a sweep."""

import os
import shlex
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from cardnight.agents.sweeps import SWEEP_FILE
from cardnight.agents.weights_file import WEIGHTS_FILE
from cardnight.commandline import IN_A_COMMAND
from cardnight.envs.typed_rules import Values
from cardnight.errors import DivergedError, InputError, needing_packages
from cardnight.evaluation import Workers
from cardnight.evaluation.results import PURE_CHANCE
from cardnight.storage import read_toml, typed_path
from cardnight.training import run_folder, sweep
from cardnight.training.config import SWEEP_KEYS, Config, overridden, read_config
from cardnight.training.first_weights import first_weights, new_config
from cardnight.training.opponents import load_opponents
from cardnight.training.own_network import Networks, name_for, own_network
from cardnight.training.run import Run
from cardnight.training.run_folder import Checkpoint
from cardnight.training.wording import spelt, way_to_train

if TYPE_CHECKING:
    from cardnight.training.trainer import Trainer

_MAY_CHANGE = ("minutes", "steps", "learning_rate", "games", "device", "threads", "network")

PathLike = str | os.PathLike[str]


def train(
    *,
    out: PathLike | None = None,
    resume: PathLike | None = None,
    config: PathLike | None = None,
    callback: Any = None,
    workers: int | None = None,
    ray: str | None = None,
    quiet: bool = False,
    **keys: Any,
) -> Any:
    """Train an agent with MaskablePPO, and score it. Returns a `Run`, or a `Sweep` of runs.

    Args:
        out: The folder to make. By default it is a new one in `runs`.
        resume: The folder of a run or sweep to continue.
        config: A TOML file of keys. The `keys` given here win.
        callback: What Stable-Baselines3's `learn` takes. If it stops the run, that can be resumed.
        workers: The processes for a sweep. By default one for each core, or none with a `callback`.
        ray: The address of a Ray cluster for a sweep.
        quiet: Print nothing.
        **keys: Any keys of a config file: the game's options, and settings such as `steps`,
            `opponents`, `self_play` and `network`, which may be a class. `seeds` or `grid` makes
            a sweep. `python train.py --help` lists them all.

    >>> run = train(rules="mau-mau", players=3, steps=1, tables=128, games=100, quiet=True)
    >>> agent, win_rate = run.agent, run.result["win_rate"]
    """
    networks: Networks = {}
    keys, where = _plain(keys, networks), Workers(workers, ray)
    paths = _paths(out=out, resume=resume, config=config)
    _check_callback(callback)
    if resumed := paths.get("resume"):
        is_sweep = (resumed / SWEEP_FILE).is_file()
        _refuse_changes([*keys, *paths.keys() - {"resume"}], is_sweep)
        values = sweep.saved_values(resumed, keys.get("network"), networks) if is_sweep else keys
    else:
        values = sweep.with_flags(read_config(paths["config"]) if config else {}, keys)
        is_sweep = bool(values.keys() & SWEEP_KEYS)
    folder = resumed or paths.get("out")
    if is_sweep:
        return sweep.run_sweep(values, folder, where, networks, callback, quiet)
    if where != Workers():
        given = f"{spelt('workers')} and {spelt('ray')}"
        raise InputError(f"{given} are for a sweep: add {spelt('seeds')}, or a grid")
    typed = shlex.join([Path(sys.argv[0]).name, *sys.argv[1:]])
    command = typed if IN_A_COMMAND.get() else way_to_train(**paths, **keys)
    job = _Job(command, networks, callback, quiet)
    return job.resume(resumed, keys) if resumed else job.start(new_config(values), folder)


def _plain(value: Any, networks: Networks, key: str = "") -> Any:
    """A value as a config file would hold it. A network's class goes into `networks`."""
    if isinstance(value, Mapping):
        return {k: _plain(v, networks, k) for k, v in value.items() if v is not None}
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    if isinstance(value, list | tuple | range | set):
        return [_plain(each, networks, key) for each in value]
    if key == "network" and callable(value):
        return name_for(value, networks)
    return os.fspath(value) if isinstance(value, os.PathLike) else value


def _paths(**given: PathLike | None) -> dict[str, Path]:
    for name, path in given.items():
        if path is not None and not (path and isinstance(path, str | os.PathLike)):
            raise InputError(f"{name} must be a path, not {path!r}")
    return {name: typed_path(path) for name, path in given.items() if path}


def _check_callback(callback: Any) -> None:
    if callback is None or (callable(callback) and not isinstance(callback, type)):
        return  # SB3 also takes a function of its local and global variables.
    for each in callback if isinstance(callback, list) else [callback]:
        if isinstance(each, type) or not hasattr(each, "on_step"):
            raise InputError(f"callback must be an SB3 callback or a list of them, not {each!r}")


def _refuse_changes(given: list[str], is_sweep: bool) -> None:
    allowed = ("network", "workers", "ray") if is_sweep else _MAY_CHANGE
    if refused := [spelt(name.removeprefix("more_")) for name in given if name not in allowed]:
        raise InputError(
            f"{spelt('resume')} keeps the saved {', '.join(refused)}; "
            f"it takes only {', '.join(map(spelt, allowed))}"
        )


class _Job:
    """One call's work on one run."""

    def __init__(self, command: str, networks: Networks, callback: Any, quiet: bool) -> None:
        self._command, self._networks = command, networks
        self._callback, self._quiet = callback, quiet

    def _say(self, text: str, file: Any = None) -> None:
        if not self._quiet:
            print(text, file=file, flush=True)

    def start(self, config: Config, wanted: Path | None) -> Run:
        if wanted:
            run_folder.require_unused(wanted)
        trainer = self._trainer(Checkpoint(config, []))  # It may refuse, so no folder is made yet.
        folder = run_folder.new_folder(wanted, config.rules.game.name)
        with run_folder.locked(folder):
            run_folder.require_unused(folder)  # Another run may have used it before the lock.
            self._say(f"Training {config.rules}, in {folder}")
            return self._run(trainer, folder)

    def resume(self, folder: Path, changes: Values) -> Run:
        if not folder.is_dir():
            raise InputError(f"there is no checkpoint in {folder}: it is not a folder")
        with run_folder.locked(folder):
            checkpoint = _last_checkpoint(folder)
            self._change(checkpoint, changes, folder)
            trainer, step = self._trainer(checkpoint), checkpoint.schedule.steps
            self._say(f"Training {checkpoint.config.rules}, from step {step:,} in {folder}")
            return self._run(trainer, folder)

    def _change(self, checkpoint: Checkpoint, changes: Values, folder: Path) -> None:
        before, schedule = checkpoint.config.settings, checkpoint.schedule
        if "network" in changes and not before.network:
            raise InputError(f"{folder} has the default network, and cannot go on with another")
        checkpoint.config = Config.of(overridden(checkpoint.config.as_dict(), changes))
        after, length = checkpoint.config.settings, f"{spelt('steps')} or {spelt('minutes')}"
        if (before.minutes, before.steps) != (after.minutes, after.steps):
            schedule.half_time_steps = None
            if schedule.share_done(after) == 1:
                raise InputError(
                    f"{length} counts the whole run, and {folder} already has "
                    f"{schedule.steps:,} steps in {schedule.seconds / 60:.2f} minutes"
                )
        elif schedule.share_done(after) == 1:
            self._say(f"{folder} has finished training. Give more {length} to go further.")

    def _trainer(self, checkpoint: Checkpoint) -> "Trainer":
        config = checkpoint.config
        opponents = load_opponents(config)
        init = None if checkpoint.state else first_weights(config)
        network = own_network(config.settings.network, self._networks)
        if config.rules.options.pure_chance:
            self._say(PURE_CHANCE)
        if IN_A_COMMAND.get():
            self._say("Loading torch and stable-baselines3.", sys.stderr)
        with needing_packages():
            from cardnight.training.trainer import Trainer

        checkpoint.commands.append(self._command)
        return Trainer(checkpoint, opponents, init, network)

    def _run(self, trainer: "Trainer", folder: Path) -> Run:
        def way_on(**changes: object) -> str:
            return f"To continue:\n  {way_to_train(resume=folder, **changes)}"

        try:
            evaluation = trainer.train(folder, self._callback, self._quiet)
        except KeyboardInterrupt:
            self._say(f"Stopped and saved at step {trainer.saved_step:,}. {way_on()}")
            raise
        except (DivergedError, OSError) as error:
            slower = {"learning_rate": float(f"{trainer.settings.learning_rate / 10:g}")}
            if (folder / run_folder.CHECKPOINT_FILE).is_file():
                kept = f"The last good checkpoint, of step {trainer.saved_step:,}, is kept."
                error.add_note(f"{kept} {way_on(**{} if isinstance(error, OSError) else slower)}")
            raise
        schedule, par = trainer.checkpoint.schedule, evaluation.rules.options.par
        self._say(f"Trained on {schedule.steps:,} decisions in {schedule.seconds:.0f} s.")
        for result in evaluation.results:
            self._say(
                f"Against {result.opponent} it wins {result.win_rate.percent()} of "
                f"{result.games:,} new games, {result.truncations:,} truncated."
            )
        self._say(f"Par is {par:.1%}. Seats are rotated; the interval is 95%.")
        if not trainer.is_done:
            self._say(f"The callback stopped it early. {way_on()}")
        run = Run(folder)
        _ = run.agent  # Loaded now, since resuming the run would change its files.
        return run


def _last_checkpoint(folder: Path) -> Checkpoint:
    if [file.name for file in folder.glob("[!.]*")] == [run_folder.CONFIG_FILE]:
        # A run of release 0.1.0 that was killed as it began has no other file.
        return Checkpoint(new_config(read_toml(folder / run_folder.CONFIG_FILE)), [])
    try:
        return Checkpoint.load(folder)
    except InputError as error:
        if not (folder / WEIGHTS_FILE).is_file():
            raise
        raise InputError(
            f"{error}\nNothing was changed. To train on from its agent: {way_to_train(init=folder)}"
        ) from None
