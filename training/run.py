"""One training run, from a checkpoint (perhaps an empty one) to its result."""

import time
from collections.abc import Callable, Sequence
from copy import copy
from dataclasses import replace
from pathlib import Path

from cardnight.agents import Agent, bot_names
from cardnight.agents.network import Network, Weights
from cardnight.agents.weights_file import WEIGHTS_FILE, Trained, save_weights
from cardnight.envs.engine.seeds import Purpose
from cardnight.errors import InputError
from cardnight.evaluation import Contest, Evaluation
from cardnight.evaluation.statistics import Estimate
from cardnight.storage import write_atomically
from cardnight.training import run_folder
from cardnight.training.curve import draw_curve
from cardnight.training.learner import Learner
from cardnight.training.run_folder import Checkpoint

SECONDS_BETWEEN_CHECKPOINTS = 10
POINTS_ON_CURVE = 25
GAMES_PER_POINT = 4096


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
        self._opponents = opponents
        # Measuring must not disturb the generators of the learner's opponents.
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
        settings, schedule, log = self.config.settings, self.schedule, self.checkpoint.log
        write_atomically(self.folder / run_folder.CONFIG_FILE, self.config.as_toml())
        self.checkpoint.save(self.folder)
        if not log:
            self._add_point({})
        self._save()
        point = int(schedule.share_done(settings) * POINTS_ON_CURVE)
        while schedule.share_done(settings) < 1 and not should_stop():
            started, rate = time.monotonic(), schedule.learning_rate(settings)
            measures = self.learner.update(rate)
            schedule.note_update(settings, time.monotonic() - started)
            share = schedule.share_done(settings)
            if int(share * POINTS_ON_CURVE) > point:
                point = int(share * POINTS_ON_CURVE)
                self._add_point({"learning_rate": rate, **measures})
            if time.monotonic() - self._saved_at > SECONDS_BETWEEN_CHECKPOINTS:
                self._save()
            wins = f"wins {log[-1]['win_rate']:.1%} against {self._yardstick.name}"
            progress(share, f"{wins} after {schedule.steps:,} steps")
        self._save()
        write_atomically(self.folder / run_folder.MODEL_FILE, self.learner.model_zip())
        return self._finish() if schedule.share_done(settings) == 1 else None

    def _agent(self) -> Agent:
        return Network(self.folder.name, self.config.rules.game, 0, self.learner.weights())

    def _measure(self, agent: Agent | str, games: int) -> Estimate:
        """On deals that neither training nor the final evaluation uses."""
        settings = self.config.settings
        contest = Contest(
            self.config.rules, min(games, settings.games), settings.seed, purpose=Purpose.PROGRESS
        )
        return contest.versus(agent, [self._yardstick]).results[0].win_rate

    def _add_point(self, measures: dict[str, float]) -> None:
        rate = self._measure(self._agent(), GAMES_PER_POINT)
        point = {"steps": self.schedule.steps, "seconds": round(self.schedule.seconds, 2)}
        point |= {"win_rate": rate.value, "ci95_low": rate.low, "ci95_high": rate.high}
        self.checkpoint.log.append(point | measures)

    def _save(self) -> None:
        self.checkpoint.state = self.learner.state()
        self.checkpoint.save(self.folder)
        trained = Trained(self.config.rules, self.learner.weights())
        save_weights(self.folder / WEIGHTS_FILE, trained, self.schedule.steps)
        run_folder.write_logs(self.folder, self.checkpoint.log)
        run_folder.write_record(self.folder, self.checkpoint, [])
        self._saved_at = time.monotonic()

    def _finish(self) -> Evaluation:
        rules, settings = self.config.rules, self.config.settings
        counted = replace(self.config, settings=self.schedule.as_counted(settings))
        write_atomically(self.folder / run_folder.CONFIG_FILE, counted.as_toml())
        baselines = {
            bot: self._measure(bot, 4 * GAMES_PER_POINT).value for bot in bot_names(rules.game)
        }
        curve = draw_curve(self.checkpoint.log, rules, self._yardstick.name, baselines)
        write_atomically(self.folder / run_folder.CURVE_FILE, curve)
        evaluation = Contest(rules, settings.games).versus(self._agent(), self._opponents)
        run_folder.write_record(self.folder, self.checkpoint, evaluation.as_dict()["results"])
        return evaluation
