"""The learning curve and the logger's values as TensorBoard events, written as they come."""

import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from stable_baselines3.common.logger import TensorBoardOutputFormat
from tensorboard.compat.proto.event_pb2 import Event, SessionLog
from tensorboard.summary.writer.record_writer import RecordWriter
from torch.utils.tensorboard import FileWriter, SummaryWriter

from cardnight.storage import errors_naming

Point = Mapping[str, float]


class Dashboard(TensorBoardOutputFormat):
    """Starts a new events file with the points in `log`.

    TensorBoard then drops earlier files' points, which may be from past the resumed checkpoint.
    Those files stay, because deleting one stalls a TensorBoard that is reading it.
    """

    def __init__(self, folder: Path, log: Sequence[Point]) -> None:
        self.writer, self._is_closed = _Writer(folder), False
        self._started = time.time() - (log[-1]["seconds"] if log else 0)
        for point in log:
            self.add(point)

    def add(self, point: Point) -> None:
        when = point["steps"], self._started + point["seconds"]
        for name in point.keys() - {"steps", "seconds"}:
            self.writer.add_scalar(name, point[name], *when)


class _Writer(SummaryWriter):
    """The usual one writes on a thread of its own, which prints a traceback on a full disk."""

    file_writer: Any

    def _get_file_writer(self) -> Any:
        self.file_writer = self.file_writer or _File(Path(self.log_dir))
        return self.file_writer


class _File(FileWriter):
    def __init__(self, folder: Path) -> None:
        self._path = folder / f"events.out.tfevents.{time.time():.6f}"
        self.add_event(Event(file_version="brain.Event:2"))
        self.add_event(Event(session_log=SessionLog(status=SessionLog.START)))

    def add_event(self, event: Any, step: Any = None, walltime: float | None = None) -> None:
        event.wall_time, event.step = walltime or time.time(), int(step or 0)
        with errors_naming(self._path), self._path.open("ab") as file:
            RecordWriter(file).write(event.SerializeToString())
