"""What the command line asked for."""

from dataclasses import dataclass

from cardnight.envs.games import DEFAULT_GAME, Rules
from cardnight.envs.records import GameRecord
from cardnight.table.evening.draft import DEFAULT_NAME, Draft, Wish
from cardnight.table.evening.organiser import DEFAULT_AGENT

# Seconds for an opponent's move.
PACES = {"slow": 2.0, "normal": 1.1, "fast": 0.5, "instant": 0.0}
DEFAULT_PACE = "normal"


@dataclass(frozen=True)
class Plan:
    rules: Rules
    lineup: tuple[str | None, ...]  # A listed agent's label for each seat, or `None` for a person.
    pace: str | None = None
    skip_start_screen: bool = False
    replay: GameRecord | None = None
    coach: str = DEFAULT_AGENT  # The agent that comments on the replay.
    people: tuple[str, ...] = (DEFAULT_NAME,)  # Their names, in the order of their seats.
    lan: bool = False  # If set, all the people but the first play on other devices.

    @property
    def has_flags(self) -> bool:
        """Whether the command line chose any of what the start screen asks."""
        usual = Rules(DEFAULT_GAME, DEFAULT_GAME.options()), (DEFAULT_NAME,)
        return self.skip_start_screen or (self.rules, self.people) != usual

    def draft(self) -> Draft:
        people = (
            Wish(agent=None, name=name * (name != DEFAULT_NAME), elsewhere=self.lan and n > 0)
            for n, name in enumerate(self.people)
        )
        seats = [Wish(agent=agent) if agent else next(people) for agent in self.lineup]
        game = self.rules.game.name
        return Draft(game, seats, {game: self.rules.options.as_dict()}, pace=self.pace)
