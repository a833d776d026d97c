"""The learning curve as TensorBoard events, which can be watched as they are written."""

import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

Point = Mapping[str, float]


@contextmanager
def tensorboard_log(folder: Path, log: Sequence[Point]) -> Iterator[Callable[[Point], None]]:
    """Write the points in `log` to a new events file, and yield a function that adds a point.

    TensorBoard then drops earlier files' points, which may be from past the resumed checkpoint.
    Those files stay, because deleting one stalls a TensorBoard that is reading it.
    """
    from torch.utils.tensorboard import SummaryWriter

    started = time.time() - (log[-1]["seconds"] if log else 0)
    with SummaryWriter(folder, purge_step=0) as writer:

        def add(point: Point) -> None:
            for name in point.keys() - {"steps", "seconds"}:
                writer.add_scalar(name, point[name], point["steps"], started + point["seconds"])
            writer.flush()

        for point in log:
            add(point)
        yield add
