"""The train command."""

import argparse
import shlex
import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from cardnight import commandline
from cardnight.agents.weights_file import WEIGHTS_FILE
from cardnight.commandline import command_line
from cardnight.envs.typed_rules import Values
from cardnight.errors import DivergedError, InputError
from cardnight.evaluation import Workers
from cardnight.evaluation.command import add_worker_arguments
from cardnight.evaluation.console import progress_bar
from cardnight.evaluation.matches import checked_games
from cardnight.evaluation.results import PURE_CHANCE
from cardnight.storage import read_toml
from cardnight.training import run_folder, sweep
from cardnight.training.config import SWEEP_KEYS, Config, overridden, read_config
from cardnight.training.first_weights import first_weights, new_config
from cardnight.training.opponents import load_opponents
from cardnight.training.run_folder import Checkpoint
from cardnight.training.settings import Settings

if TYPE_CHECKING:
    from cardnight.training.run import Run

_MAY_CHANGE = ("minutes", "steps", "learning_rate", "games", "device", "threads")  # On --resume.


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--out", type=Path, metavar="DIR", help="the run's folder (default: a new one in runs)")
    add("--resume", type=Path, metavar="DIR", help="continue the run or sweep in this folder")
    add("--config", type=Path, metavar="FILE", help="a TOML file of options; flags win")
    add(
        "--seeds", type=int, nargs="+", metavar="N", help="a sweep: one run for each of these seeds"
    )
    add_worker_arguments(parser)
    group, defaults = parser.add_argument_group("training"), Settings().as_dict()
    for name, spec in Settings.specs().items():
        aliases = ["--vs"] if name == "opponents" else []
        commandline.add_flag(group, name, spec, defaults.get(name), aliases)


def train(arguments: argparse.Namespace) -> None:
    flags = commandline.given_options(arguments)
    flags |= commandline.given_values(arguments, Settings.specs())
    flags |= {"seeds": arguments.seeds} if arguments.seeds else {}
    workers = Workers(arguments.workers, arguments.ray)
    if arguments.resume:
        _resume(arguments, flags, workers)
        return
    values = sweep.with_flags(read_config(arguments.config) if arguments.config else {}, flags)
    if values.keys() & SWEEP_KEYS:
        sweep.run_sweep(values, arguments.out, workers)
        return
    _refuse_workers(workers)
    config = new_config(values)
    if arguments.out:
        run_folder.require_unused(arguments.out)
    start = _prepare(Checkpoint(config, []))
    folder = run_folder.new_folder(arguments.out, config.rules.game.name)
    with run_folder.locked(folder):
        run_folder.require_unused(folder)  # Another run may have used it before the lock.
        print(f"Training {config.rules}, in {folder}", flush=True)
        _run(start(folder))


def _resume(arguments: argparse.Namespace, flags: Values, workers: Workers) -> None:
    folder, is_sweep = arguments.resume, (arguments.resume / sweep.SWEEP_FILE).is_file()
    allowed = () if is_sweep else _MAY_CHANGE
    given = [*flags, *(name for name in ("out", "config") if vars(arguments)[name])]
    if refused := [
        commandline.flag_of(name.removeprefix("more_")) for name in given if name not in allowed
    ]:
        others = ", ".join(map(commandline.flag_of, allowed or ("workers", "ray")))
        raise InputError(f"--resume keeps the saved {', '.join(refused)}; it takes only {others}")
    if is_sweep:
        sweep.run_sweep(read_toml(folder / sweep.SWEEP_FILE), folder, workers)
        return
    _refuse_workers(workers)
    if not folder.is_dir():
        raise InputError(f"there is no checkpoint in {folder}: it is not a folder")
    with run_folder.locked(folder):
        checkpoint = _last_checkpoint(folder)
        _change(checkpoint, flags, folder)
        start, step = _prepare(checkpoint), checkpoint.schedule.steps
        print(f"Training {checkpoint.config.rules}, from step {step:,} in {folder}", flush=True)
        _run(start(folder))


def _last_checkpoint(folder: Path) -> Checkpoint:
    if [file.name for file in folder.glob("[!.]*")] == [run_folder.CONFIG_FILE]:
        # A run of release 0.1.0 that was killed as it began has no other file.
        return Checkpoint(new_config(read_toml(folder / run_folder.CONFIG_FILE)), [])
    try:
        return Checkpoint.load(folder)
    except InputError as error:
        if not (folder / WEIGHTS_FILE).is_file():
            raise
        way_on = command_line("train", "--init", folder)
        raise InputError(
            f"{error}\nNothing was changed. To train on from its agent: {way_on}"
        ) from None


def _change(checkpoint: Checkpoint, flags: Values, folder: Path) -> None:
    config = Config.of(overridden(checkpoint.config.as_dict(), flags))
    schedule = checkpoint.schedule
    checked_games(config.settings.games)
    before, after = checkpoint.config.settings, config.settings
    if (before.minutes, before.steps) != (after.minutes, after.steps):
        schedule.half_time_steps = None
        if schedule.share_done(after) == 1:
            raise InputError(
                f"--steps and --minutes count the whole run, and {folder} already has "
                f"{schedule.steps:,} steps in {schedule.seconds / 60:.2f} minutes"
            )
    elif schedule.share_done(after) == 1:
        print(f"{folder} has finished training. Give more --steps or --minutes to go further.")
    checkpoint.config = config


def _refuse_workers(workers: Workers) -> None:
    if workers != Workers():
        raise InputError("--workers and --ray are for a sweep: add --seeds, or a grid in --config")


def _prepare(checkpoint: Checkpoint) -> Callable[[Path], "Run"]:
    """Check the run before any folder is made. Returns a function from folder to `Run`."""
    config = checkpoint.config
    opponents, init = load_opponents(config), None if checkpoint.state else first_weights(config)
    if config.rules.options.pure_chance:
        print(PURE_CHANCE)
    print("Loading torch and stable-baselines3.", file=sys.stderr, flush=True)
    from cardnight.training.learner import checked_device
    from cardnight.training.run import Run

    checked_device(config.settings.device)
    checkpoint.commands.append(shlex.join([Path(sys.argv[0]).name, *sys.argv[1:]]))
    return lambda folder: Run(folder, checkpoint, opponents, init)


def _run(run: "Run") -> None:
    folder, config, schedule = run.folder, run.config, run.schedule
    try:
        with _catching_signals() as signals, progress_bar("Training") as show:
            evaluation = run.train(show, lambda: bool(signals))
    except DivergedError as error:
        slower = "--learning-rate", f"{config.settings.learning_rate / 10:g}"
        raise DivergedError(
            f"{error}.\nThe last good checkpoint, of step {run.saved_step:,}, is kept. To continue:"
            f"\n  {command_line('train', '--resume', folder, *slower)}"
        ) from None
    if evaluation is None:
        print(f"Stopped and saved at step {schedule.steps:,}. To continue:")
        print(f"  {command_line('train', '--resume', folder)}")
        sys.exit(128 + signals[0])
    print(f"Trained on {schedule.steps:,} decisions in {schedule.seconds:.0f} s.")
    for result in evaluation.results:
        print(
            f"Against {result.opponent} it wins {result.win_rate.percent()} of {result.games:,} "
            f"new games, {result.truncations:,} truncated."
        )
    print(f"Par is {config.rules.options.par:.1%}. Seats are rotated; the interval is 95%.")
    print(f"To evaluate it:  {command_line('evaluate', folder)}")
    print(f"To play it:      {command_line('play', '--vs', folder)}")


@contextmanager
def _catching_signals() -> Iterator[list[int]]:
    """Catch Ctrl-C and SIGTERM, so that the run stops between updates. A second one aborts."""
    caught: list[int] = []

    def note(number: int, _frame: object) -> None:
        if caught:
            raise KeyboardInterrupt
        caught.append(number)

    before = {number: signal.signal(number, note) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield caught
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
