"""How long a run lasts, and how its learning rate falls."""

from dataclasses import dataclass, replace

from cardnight.training.settings import DEFAULT_MINUTES, Settings


@dataclass
class Schedule:
    """The learning rate is constant for the first half of a run, then falls linearly to zero.

    The rate depends only on the step count. A run limited by time fixes its decay from the steps
    made by half-time, so the config that it saves, which gives steps, repeats it exactly.
    """

    steps: int = 0
    seconds: float = 0.0
    half_time_steps: int | None = None  # A timed run's step count at half-time, once reached.

    def note_update(self, settings: Settings, seconds: float) -> None:
        self.steps += settings.steps_per_update
        self.seconds += seconds
        past_half_time = settings.steps is None and self.seconds >= _time_limit(settings) / 2
        if past_half_time and self.half_time_steps is None:
            self.half_time_steps = self.steps

    def share_done(self, settings: Settings) -> float:
        if settings.steps is not None:
            return min(self.steps / settings.steps, 1)
        by_steps = self.steps / (2 * self.half_time_steps) if self.half_time_steps else 0
        return min(max(self.seconds / _time_limit(settings), by_steps), 1)

    def learning_rate(self, settings: Settings) -> float:
        if settings.steps is not None:
            decay_from = settings.decay_from or settings.steps / 2
        elif self.half_time_steps is not None:
            decay_from = self.half_time_steps
        else:
            return settings.learning_rate
        return settings.learning_rate * min(2 - self.steps / decay_from, 1)

    def as_counted(self, settings: Settings) -> Settings:
        """Settings that repeat this finished run on a machine of any speed."""
        if settings.steps is not None:
            return settings
        return replace(settings, minutes=None, steps=self.steps, decay_from=self.half_time_steps)


def _time_limit(settings: Settings) -> float:
    return 60 * (settings.minutes or DEFAULT_MINUTES)
