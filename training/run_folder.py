"""A run's files, each replaced in one step. The checkpoint alone is enough to resume."""

import io
import json
import platform
import time
from dataclasses import asdict, dataclass, field
from importlib.metadata import version
from itertools import count
from pathlib import Path
from typing import Any

from cardnight import __version__
from cardnight.agents.weights_file import RUNS_FOLDER, read_tensors, write_tensors
from cardnight.envs.compiled.arrays import Array
from cardnight.errors import InputError
from cardnight.evaluation.spreadsheet import write_csv
from cardnight.storage import write_atomically
from cardnight.training.config import Config
from cardnight.training.schedule import Schedule

FORMAT_VERSION = 1
CONFIG_FILE = "config.toml"
RECORD_FILE = "run.json"
CHECKPOINT_FILE = "checkpoint.safetensors"
LOG_FILE = "log.csv"
EVENTS_FILE = "events.out.tfevents.cardnight"
CURVE_FILE = "learning_curve.png"
MODEL_FILE = "model.zip"

_LIBRARIES = ("numpy", "numba", "torch", "gymnasium", "stable-baselines3", "sb3-contrib")


@dataclass
class Checkpoint:
    config: Config
    commands: list[str]  # The one that started the run, then each that resumed it.
    schedule: Schedule = field(default_factory=Schedule)
    log: list[dict[str, float]] = field(default_factory=list)
    state: dict[str, Array] = field(default_factory=dict)

    def save(self, folder: Path) -> None:
        parts = {
            "config": self.config.as_dict(),
            "commands": self.commands,
            "schedule": asdict(self.schedule),
            "log": self.log,
        }
        metadata = {name: json.dumps(part) for name, part in parts.items()}
        metadata["format_version"] = str(FORMAT_VERSION)
        write_tensors(folder / CHECKPOINT_FILE, self.state, metadata)

    @classmethod
    def load(cls, folder: Path) -> "Checkpoint":
        path = folder / CHECKPOINT_FILE
        state, metadata = read_tensors(path, "checkpoint", FORMAT_VERSION)
        try:
            parts = {name: json.loads(text) for name, text in metadata.items()}
            config, schedule = Config.of(parts["config"]), Schedule(**parts["schedule"])
            return cls(config, parts["commands"], schedule, parts["log"], state)
        except (KeyError, TypeError, ValueError) as error:
            raise InputError(f"{path} is damaged or not a checkpoint: {error}") from None


def require_unused(folder: Path) -> None:
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(
            f"{folder} already exists, and is never overwritten. "
            "Choose another --out, or continue a run there with --resume."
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
    """`results` is empty until the run has finished."""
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


def write_logs(folder: Path, log: list[dict[str, float]]) -> None:
    """The log as CSV and as TensorBoard events.

    Both are written whole, so a resumed run leaves no steps in them that it has gone back on.
    """
    from tensorboard.compat.proto.event_pb2 import Event
    from tensorboard.summary.writer.record_writer import RecordWriter

    write_csv(folder / LOG_FILE, log)
    events = io.BytesIO()
    writer, started = RecordWriter(events), time.time() - log[-1]["seconds"]
    writer.write(Event(wall_time=started, file_version="brain.Event:2").SerializeToString())
    for row in log:
        event = Event(wall_time=started + row["seconds"], step=int(row["steps"]))
        for name in row.keys() - {"steps", "seconds"}:
            event.summary.value.add(tag=name, simple_value=row[name])
        writer.write(event.SerializeToString())
    write_atomically(folder / EVENTS_FILE, events.getvalue())
