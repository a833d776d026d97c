"""How long a run lasts, and how its learning rate falls."""

import math
from dataclasses import dataclass, replace

from cardnight.training.settings import DEFAULT_MINUTES, Settings

_CRITIC_ONLY_UPDATES = 10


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
        if self.steps == self.half_time_steps:  # However slow the machine, there is a second half.
            return by_steps
        return min(max(self.seconds / _time_limit(settings), by_steps), 1)

    def _decay_from(self, settings: Settings) -> float:
        if settings.steps is not None:
            return settings.decay_from or settings.steps / 2
        return self.half_time_steps or math.inf

    def learning_rate(self, settings: Settings) -> float:
        return settings.learning_rate * min(2 - self.steps / self._decay_from(settings), 1)

    def trains_the_actor(self, settings: Settings) -> bool:
        """Whether the next update does. After `init`, the new critic's advantages are noise."""
        frozen = min(_CRITIC_ONLY_UPDATES * settings.steps_per_update, self._decay_from(settings))
        is_last = self.steps + settings.steps_per_update >= (settings.steps or math.inf)
        never_waits = settings.init is None or settings.network is not None
        return never_waits or is_last or self.steps + settings.steps_per_update > frozen

    def as_counted(self, settings: Settings) -> Settings:
        """Settings that repeat this finished run on a machine of any speed."""
        if settings.steps is not None:
            return settings
        return replace(settings, minutes=None, steps=self.steps, decay_from=self.half_time_steps)


def _time_limit(settings: Settings) -> float:
    return 60 * (settings.minutes or DEFAULT_MINUTES)
