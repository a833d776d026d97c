"""The learning curve as TensorBoard events, which can be watched as they are written."""

import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

Point = Mapping[str, float]

_SUFFIX = ".cardnight"


@contextmanager
def tensorboard_log(folder: Path, log: Sequence[Point]) -> Iterator[Callable[[Point], None]]:
    """Begins with the points in `log`, and gives a function that adds one.

    The new file replaces earlier ones, which may have steps that the run has gone back on.
    """
    from torch.utils.tensorboard import SummaryWriter

    for earlier in folder.glob(f"events.out.tfevents*{_SUFFIX}"):
        with suppress(PermissionError):  # On Windows, while TensorBoard has it open.
            earlier.unlink()
    started = time.time() - (log[-1]["seconds"] if log else 0)
    with SummaryWriter(folder, purge_step=0, filename_suffix=_SUFFIX) as writer:

        def add(point: Point) -> None:
            for name in point.keys() - {"steps", "seconds"}:
                writer.add_scalar(name, point[name], point["steps"], started + point["seconds"])
            writer.flush()

        for point in log:
            add(point)
        yield add
