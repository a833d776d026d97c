"""One training run, from a checkpoint (perhaps an empty one) to its result."""

import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from stable_baselines3.common.logger import Logger

from cardnight.agents import Agent
from cardnight.agents.network import Weights
from cardnight.agents.weights_file import MODEL_FILE, WEIGHTS_FILE, Trained, save_weights
from cardnight.envs.compiled.disk_cache import working_time
from cardnight.errors import DivergedError, InputError
from cardnight.evaluation import Evaluation
from cardnight.evaluation.console import progress_bar
from cardnight.evaluation.game_tree import tree_of
from cardnight.evaluation.spreadsheet import write_csv
from cardnight.integrations.portable import Portable
from cardnight.storage import write_atomically
from cardnight.training import curve, run_folder
from cardnight.training.config import Config
from cardnight.training.dashboard import Dashboard
from cardnight.training.learner import Learner, borrowed_globals
from cardnight.training.plot import draw_curve
from cardnight.training.run_folder import Checkpoint
from cardnight.training.wording import spelt

SECONDS_BETWEEN_CHECKPOINTS = 10


class Trainer:
    """`checkpoint` is always that of the last whole update, so a run can stop at any moment."""

    def __init__(
        self,
        checkpoint: Checkpoint,
        opponents: Sequence[Agent],
        init: Weights | None,
        network: Portable | None,
    ) -> None:
        self.checkpoint, self.config = checkpoint, checkpoint.config
        self.settings, self.saved_step = self.config.settings, checkpoint.schedule.steps
        self._found_in_use: set[str] = set()
        self._statistics: dict[str, float] = {}
        self._curve = curve.Curve(self.config, opponents)
        self.learner = Learner(self.config, opponents, network, self.saved_step)
        try:
            if init is not None:
                self.learner.policy.start_from(init)
            if checkpoint.state:
                self.learner.restore(checkpoint.state)
        except (RuntimeError, ValueError) as error:
            what = f"do not fit {self.settings.network}" if network else "are damaged"
            raise InputError(f"the stored weights {what}: {error}") from None
        checkpoint.state = self.learner.state()

    def train(self, folder: Path, callback: Any = None, quiet: bool = True) -> Evaluation:
        """Train to the end, or until the `callback` stops it, and evaluate."""
        self.folder, self._quiet = folder, quiet
        with borrowed_globals(self.learner.seed):
            try:
                self._begin()
                self._learn(callback)
                self._save()
            except DivergedError:
                raise  # The weights of the update before are likely to be ruined as well.
            except BaseException:
                self.learner.restore(self.checkpoint.state)
                with suppress(OSError):
                    self._save()
                raise
            return self._finish()

    @property
    def is_done(self) -> bool:
        return self._share_done() == 1

    def _share_done(self) -> float:
        return self.checkpoint.schedule.share_done(self.settings)

    def _begin(self) -> None:
        self._save()  # First, so that the run can always be resumed.
        self._write_config(self.config)
        with self._unless_in_use():  # TensorBoard sorts by name, and would think this file newest.
            (self.folder / run_folder.EVENTS_FILE).unlink(missing_ok=True)
        self._dashboard = Dashboard(self.folder, self.checkpoint.log)
        self._began = working_time()
        if self._curve.is_small:  # The last point needs the whole tree, and the others share it.
            with progress_bar("Solving", self._quiet) as show:
                tree_of(self._curve.rules).walk(show)
        if not self.checkpoint.log:
            self._add_point_if_there_is_time()

    def _learn(self, callback: Any) -> None:
        model, settings = self.learner.model, self.settings
        model.set_logger(Logger(str(self.folder), [self._dashboard]))
        model.lr_schedule = lambda _: self.checkpoint.schedule.learning_rate(settings)
        steps = (settings.steps or sys.maxsize // 2) - model.num_timesteps
        with progress_bar("Training", self._quiet) as show:
            model.before_update = self._before_update
            model.after_update = lambda: self._after_update(show)
            try:
                model.learn(steps, callback, reset_num_timesteps=False)
            except DivergedError as error:
                if not model.policy.optimizer.state:  # Nothing has been learnt yet.
                    raise InputError(str(error)) from None
                raise DivergedError(
                    f"training diverged by step {model.num_timesteps:,}: {error}. "
                    f"The learning rate, {settings.learning_rate:g}, may be too high"
                ) from None
        self.checkpoint.state = self.learner.state()  # A callback may have changed the weights.

    def _before_update(self) -> bool:
        self._update_began = working_time()
        self.learner.model._current_progress_remaining = 1 - self._share_done()
        self.learner.prepare_update(self.checkpoint.schedule.trains_the_actor(self.settings))
        return not self.is_done

    def _after_update(self, show: Callable[[float, str], None]) -> None:
        before, schedule = self._share_done(), replace(self.checkpoint.schedule)
        self._statistics = self.learner.check_update()
        state = self.learner.state()
        schedule.note_update(self.settings, max(working_time() - self._update_began, 0))
        self.checkpoint = replace(self.checkpoint, schedule=schedule, state=state)
        share = self._share_done()
        if int(before * curve.POINTS) < int(share * curve.POINTS) < curve.POINTS:
            self._add_point_if_there_is_time()
        if time.monotonic() - self._saved_at > SECONDS_BETWEEN_CHECKPOINTS:
            with self._unless_in_use():
                self._save()
        note = f"{schedule.steps:,} steps"
        for last in self.checkpoint.log[-1:]:
            note += f", wins {last['win_rate']:.1%} against {self._curve.yardstick.name}"
            if "exploitability" in last:
                note += f", exploitability {last['exploitability']:.3f}"
        show(share, note)

    def _add_point_if_there_is_time(self) -> None:
        elapsed = working_time() - self._began
        if figures := self._curve.point(self.learner.agent(self.folder.name), elapsed):
            self._add_point(figures)

    def _add_point(self, figures: dict[str, float]) -> None:
        schedule, log = self.checkpoint.schedule, self.checkpoint.log
        when = {"steps": schedule.steps, "seconds": round(schedule.seconds, 2)}
        log.append(when | figures | self._statistics)
        self._dashboard.add(log[-1])

    def _save(self) -> None:
        checkpoint, folder, self._saved_at = self.checkpoint, self.folder, time.monotonic()
        checkpoint.save(folder)
        self.saved_step = self.learner.model.num_timesteps = checkpoint.schedule.steps
        # Clear run.json's results first, so that new weights never look like a finished run's.
        run_folder.write_record(folder, checkpoint, [])
        trained = Trained(self.config.rules, self.learner.weights())
        save_weights(folder / WEIGHTS_FILE, trained, self.saved_step, self.settings.network)
        write_atomically(folder / MODEL_FILE, self.learner.model_zip())
        with self._unless_in_use():
            write_csv(folder / run_folder.LOG_FILE, checkpoint.log)

    def _write_config(self, config: Config) -> None:
        with self._unless_in_use():
            write_atomically(self.folder / run_folder.CONFIG_FILE, config.as_toml())

    @contextmanager
    def _unless_in_use(self) -> Iterator[None]:
        """Warn, and go on, if a file is open in another program: Windows cannot replace it."""
        try:
            yield
        except PermissionError as error:
            if error.filename not in self._found_in_use:
                self._found_in_use.add(error.filename)
                print(
                    f"{error.filename} cannot be updated: is it open in another program? "
                    f"Training goes on, and {spelt('resume')} writes it again.",
                    file=sys.stderr,
                )

    def _finish(self) -> Evaluation:
        schedule, log = self.checkpoint.schedule, self.checkpoint.log
        agent = self.learner.agent(self.folder.name)
        if self.is_done:
            self._write_config(replace(self.config, settings=schedule.as_counted(self.settings)))
        with progress_bar("Scoring", self._quiet) as show:
            evaluation = self._curve.final_evaluation(agent, show)
            if not log or log[-1]["steps"] < schedule.steps:
                rate = evaluation.results[0].win_rate
                self._add_point(curve.figures_of(rate) | self._curve.exact(agent, show))
                self._save()
        baselines = self._curve.baselines(schedule.seconds)
        plot = draw_curve(log, self._curve.rules, self._curve.yardstick.name, baselines)
        with self._unless_in_use():
            write_atomically(self.folder / run_folder.CURVE_FILE, plot)
        run_folder.write_record(self.folder, self.checkpoint, evaluation.as_dict()["results"])
        return evaluation
