"""A run's files, each written atomically. The checkpoint alone is enough to resume."""

import json
import platform
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, field
from importlib.metadata import version
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np
from filelock import FileLock, Timeout

from cardnight import __version__
from cardnight.agents.weights_file import (
    CHECKSUM,
    NETWORK,
    RECORD_FILE,
    RUNS_FOLDER,
    WEIGHTS_FILE,
    load_weights,
    read_tensors,
    steps_of,
    write_tensors,
)
from cardnight.envs.compiled.arrays import Array
from cardnight.errors import InputError
from cardnight.storage import write_atomically
from cardnight.training.config import Config
from cardnight.training.schedule import Schedule
from cardnight.training.wording import spelt

FORMAT_VERSION = 1
CONFIG_FILE = "config.toml"
CHECKPOINT_FILE = "checkpoint.safetensors"
LOG_FILE = "log.csv"
EVENTS_FILE = "events.out.tfevents.cardnight"  # In a run of release 0.1.0.
CURVE_FILE = "learning_curve.png"
_LOCK_FILE = ".lock"
_DRAFTS = ".*.[0-9]*.part"  # Temporary files left by a run that was killed as it wrote.

_LIBRARIES = ("numpy", "numba", "torch", "gymnasium", "stable-baselines3", "sb3-contrib")


@dataclass
class Checkpoint:
    config: Config
    commands: list[str]  # The command line or call that started the run, then each that resumed it.
    schedule: Schedule = field(default_factory=Schedule)
    log: list[dict[str, float]] = field(default_factory=list)
    state: dict[str, Array] = field(default_factory=dict)

    def save(self, folder: Path) -> None:
        parts = {
            "config": self.config.as_dict(),
            "commands": self.commands,
            "schedule": asdict(self.schedule),
            "log": self.log,
            **({NETWORK: network} if (network := self.config.settings.network) else {}),
        }
        metadata = {name: json.dumps(part) for name, part in parts.items()}
        metadata["format_version"] = str(FORMAT_VERSION)
        write_tensors(folder / CHECKPOINT_FILE, self.state, metadata)

    @classmethod
    def load(cls, folder: Path) -> "Checkpoint":
        path = folder / CHECKPOINT_FILE
        state, metadata = read_tensors(path, "checkpoint", FORMAT_VERSION)
        try:
            parts = {name: json.loads(text) for name, text in metadata.items() if name != CHECKSUM}
            config, schedule = Config.of(parts["config"]), Schedule(**parts["schedule"])
            if CHECKSUM not in metadata and state:
                _compare_with_weights(folder, state, schedule.steps)
            return cls(config, parts["commands"], schedule, parts["log"], state)
        except (KeyError, TypeError, ValueError) as error:
            raise InputError(f"{path} is damaged or not a checkpoint: {error}") from None


def _compare_with_weights(folder: Path, state: dict[str, Array], steps: int) -> None:
    """A checkpoint with no checksum has a second copy of its actor, in the weights file."""
    try:
        weights = load_weights(folder).weights if steps_of(folder) == steps else {}
    except InputError:
        return
    if not all(np.array_equal(state[f"policy/actor.{name}"], weights[name]) for name in weights):
        raise ValueError(f"it differs from {WEIGHTS_FILE} at the same step")


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Lock the folder against other runs. The OS frees the lock however this process ends."""
    lock = FileLock(folder / _LOCK_FILE, timeout=0)
    try:
        lock.acquire()
    except Timeout:
        raise InputError(
            f"{folder} is in use by another training. Wait for it, or stop it."
        ) from None
    try:
        for draft in filter(Path.is_file, folder.glob(_DRAFTS)):
            draft.unlink()
        yield
    finally:
        with suppress(OSError):  # Windows cannot delete an open file.
            (folder / _LOCK_FILE).unlink()
        lock.release()


def require_unused(folder: Path) -> None:
    def is_content(path: Path) -> bool:
        return not (path.name == _LOCK_FILE or path.match(_DRAFTS))

    if folder.exists() and (not folder.is_dir() or any(map(is_content, folder.iterdir()))):
        raise InputError(
            f"{folder} already exists, and is never overwritten. "
            f"Choose another {spelt('out')}, or continue a run there with {spelt('resume')}."
        )


def new_folder(wanted: Path | None, label: str) -> Path:
    """Make `wanted`, or else a folder under `runs` that is named after the time."""
    if wanted is not None:
        require_unused(wanted)
        wanted.mkdir(parents=True, exist_ok=True)
        return wanted
    RUNS_FOLDER.mkdir(exist_ok=True)
    name = f"{label}-{time.strftime('%Y%m%d-%H%M%S')}"
    for number in count(1):
        folder = RUNS_FOLDER / (name if number == 1 else f"{name}-{number}")
        try:
            folder.mkdir()
        except FileExistsError:
            continue
        break
    return folder


def write_record(folder: Path, checkpoint: Checkpoint, results: list[dict[str, Any]]) -> None:
    """Write run.json. `results` is empty until the run has finished."""
    config = checkpoint.config
    versions = {"cardnight": __version__, "python": platform.python_version()}
    record = {
        "format_version": FORMAT_VERSION,
        "game": config.rules.game.name,
        "env_version": config.rules.game.env_name,
        "options": config.rules.options.as_dict(),
        "seed": config.settings.seed,
        "commands": checkpoint.commands,
        "versions": versions | {name: version(name) for name in _LIBRARIES},
        "steps": checkpoint.schedule.steps,
        "seconds": round(checkpoint.schedule.seconds, 1),
        "results": results,
    }
    write_atomically(folder / RECORD_FILE, json.dumps(record, indent=2) + "\n")
