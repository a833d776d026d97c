"""What each person at a table has been told."""

from collections import Counter, deque
from collections.abc import Callable, Mapping

from cardnight.table.presenters.onlooker import Onlooker
from cardnight.table.presenters.presenter import Shown

LOG_LINES = 40
_STEPS_KEPT = 32  # A screen that is further behind is given only the log.


class Audience:
    """Each seat's `Onlooker`, with its own log and its own version of the latest events."""

    def __init__(self, eyes: Mapping[int, Onlooker]) -> None:
        self.eyes = eyes
        self.logs = {seat: deque[str](maxlen=LOG_LINES) for seat in eyes}
        self.logged = Counter[int]()  # How many lines each log has ever had.
        self._news: deque[tuple[int, dict[int, list[Shown]]]] = deque(maxlen=_STEPS_KEPT)

    def tell(self, version: int, events_for: Callable[[Onlooker], list[Shown]]) -> None:
        told = {seat: events_for(eyes) for seat, eyes in self.eyes.items()}
        self._news.append((version, told))
        for seat, events in told.items():
            self.logs[seat].extend(lines := [each["text"] for each in events if each["text"]])
            self.logged[seat] += len(lines)

    def skip_ahead(self) -> None:
        """Leave all steps but the last to the log, so that no screen acts them out."""
        self._news = deque([self._news[-1]], _STEPS_KEPT)

    def since(self, version: int, seat: int) -> list[Shown]:
        """The events after `version` as `seat` saw them, or [] if some are no longer kept."""
        if self._news[0][0] > version + 1:
            return []
        return [each for at, told in self._news if at > version for each in told[seat]]
