"""One training run, from a checkpoint (perhaps an empty one) to its result."""

import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from copy import copy
from dataclasses import replace
from pathlib import Path

from cardnight.agents import Agent, bot_names
from cardnight.agents.network import Network, Weights
from cardnight.agents.weights_file import WEIGHTS_FILE, Trained, save_weights
from cardnight.envs.engine.seeds import Purpose
from cardnight.errors import InputError
from cardnight.evaluation import Contest, Evaluation, exploitability
from cardnight.evaluation.game_tree import is_small
from cardnight.evaluation.matches import Progress
from cardnight.evaluation.spreadsheet import write_csv
from cardnight.evaluation.statistics import Estimate
from cardnight.storage import write_atomically
from cardnight.training import run_folder
from cardnight.training.config import Config
from cardnight.training.curve import draw_curve
from cardnight.training.dashboard import Point, tensorboard_log
from cardnight.training.learner import Learner
from cardnight.training.run_folder import Checkpoint

SECONDS_BETWEEN_CHECKPOINTS = 10
POINTS_ON_CURVE = 25
GAMES_PER_POINT = 4096


class _Stopped(Exception):
    """The user asked to stop during the final evaluation."""


class Run:
    def __init__(
        self,
        folder: Path,
        checkpoint: Checkpoint,
        opponents: Sequence[Agent],
        init: Weights | None = None,
    ) -> None:
        self.folder, self.checkpoint = folder, checkpoint
        self.config, self.schedule = checkpoint.config, checkpoint.schedule
        self.saved_step = self.schedule.steps
        self._opponents = opponents
        self._found_in_use: set[str] = set()
        self._rules = replace(self.config.rules, mix=())  # The run is evaluated under these.
        self._is_small = is_small(self._rules)
        # A copy, so that evaluating does not advance the random generator of a training opponent.
        self._yardstick = copy(opponents[0])
        self.learner = Learner(self.config, opponents, self.schedule.steps)
        if init is not None:
            self.learner.policy.start_from(init)
        if checkpoint.state:
            try:
                self.learner.restore(checkpoint.state)
            except (RuntimeError, ValueError) as error:
                raise InputError(f"the checkpoint in {folder} is damaged: {error}") from None

    def train(
        self,
        progress: Callable[[float, str], None] = lambda share, note: None,
        should_stop: Callable[[], bool] = lambda: False,
    ) -> Evaluation | None:
        """Train to the end and evaluate. If told to stop, save and return `None`."""
        self.checkpoint.save(self.folder)  # First, so that the run can always be resumed.
        self._write_config(self.config)
        with self._unless_in_use():  # TensorBoard sorts by name, and would think this file newest.
            (self.folder / run_folder.EVENTS_FILE).unlink(missing_ok=True)
        with tensorboard_log(self.folder, self.checkpoint.log) as show_point:
            self._learn(progress, should_stop, show_point)
        self._save()
        write_atomically(self.folder / run_folder.MODEL_FILE, self.learner.model_zip())

        def tell(done: int, total: int) -> None:
            progress(done / total, f"is done. Scoring: {done:,} of {total:,} games")
            if should_stop() and done < total:
                raise _Stopped

        with suppress(_Stopped):
            if self.schedule.share_done(self.config.settings) == 1 and not should_stop():
                return self._finish(tell)
        return None

    def _learn(
        self,
        progress: Callable[[float, str], None],
        should_stop: Callable[[], bool],
        show_point: Callable[[Point], None],
    ) -> None:
        settings, schedule, log = self.config.settings, self.schedule, self.checkpoint.log
        if not log:
            show_point(self._add_point({}))
        self._save()
        point = int(schedule.share_done(settings) * POINTS_ON_CURVE)
        while schedule.share_done(settings) < 1 and not should_stop():
            started, rate = time.monotonic(), schedule.learning_rate(settings)
            measures = self.learner.update(rate, schedule.trains_the_actor(settings))
            schedule.note_update(settings, time.monotonic() - started)
            share = schedule.share_done(settings)
            if int(share * POINTS_ON_CURVE) > point:
                point = int(share * POINTS_ON_CURVE)
                show_point(self._add_point({"learning_rate": rate, **measures}))
            if time.monotonic() - self._saved_at > SECONDS_BETWEEN_CHECKPOINTS:
                with self._unless_in_use():
                    self._save()
            wins = f"wins {log[-1]['win_rate']:.1%} against {self._yardstick.name}"
            if "exploitability" in log[-1]:
                wins += f", exploitability {log[-1]['exploitability']:.3f},"
            progress(share, f"{wins} after {schedule.steps:,} steps")

    def _agent(self) -> Agent:
        return Network(self.folder.name, self.config.rules.game, 0, self.learner.weights())

    def _measure(self, agent: Agent | str, games: int, tell: Progress | None = None) -> Estimate:
        """The win rate on deals that neither training nor the final evaluation uses."""
        settings = self.config.settings
        contest = Contest(
            self._rules,
            min(games, settings.games),
            settings.seed,
            progress=tell,
            purpose=Purpose.PROGRESS,
        )
        return contest.versus(agent, [self._yardstick]).results[0].win_rate

    def _add_point(self, measures: dict[str, float]) -> Point:
        agent = self._agent()
        rate = self._measure(agent, GAMES_PER_POINT)
        point = {"steps": self.schedule.steps, "seconds": round(self.schedule.seconds, 2)}
        point |= {"win_rate": rate.value, "ci95_low": rate.low, "ci95_high": rate.high}
        if self._is_small:
            point["exploitability"] = exploitability(self._rules, agent).exploitability
        self.checkpoint.log.append(point | measures)
        return self.checkpoint.log[-1]

    def _save(self) -> None:
        self._saved_at = time.monotonic()
        self.checkpoint.state = self.learner.state()
        self.checkpoint.save(self.folder)
        self.saved_step = self.schedule.steps
        # Clear run.json's results first, so that new weights never look like a finished run's.
        run_folder.write_record(self.folder, self.checkpoint, [])
        trained = Trained(self.config.rules, self.learner.weights())
        save_weights(self.folder / WEIGHTS_FILE, trained, self.schedule.steps)
        with self._unless_in_use():
            write_csv(self.folder / run_folder.LOG_FILE, self.checkpoint.log)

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
                    "Training goes on, and --resume writes it again.",
                    file=sys.stderr,
                )

    def _finish(self, tell: Progress) -> Evaluation:
        rules, settings = self._rules, self.config.settings
        self._write_config(replace(self.config, settings=self.schedule.as_counted(settings)))
        baselines = {
            bot: self._measure(bot, 4 * GAMES_PER_POINT, tell).value
            for bot in bot_names(rules.game)
        }
        curve = draw_curve(self.checkpoint.log, rules, self._yardstick.name, baselines)
        with self._unless_in_use():
            write_atomically(self.folder / run_folder.CURVE_FILE, curve)
        contest = Contest(rules, settings.games, progress=tell)
        evaluation = contest.versus(self._agent(), self._opponents)
        run_folder.write_record(self.folder, self.checkpoint, evaluation.as_dict()["results"])
        return evaluation
