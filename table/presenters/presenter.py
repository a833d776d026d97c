"""The base class that turns a game into sentences and views. The rules stay in `envs`."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from copy import deepcopy
from functools import cached_property
from itertools import groupby
from typing import Any, ClassVar, NamedTuple, Protocol

from cardnight.envs.compiled.compiling import Struct
from cardnight.envs.engine.events import EVERYONE, Event
from cardnight.envs.games import Rules
from cardnight.envs.language.wording import HOW_TO_PLAY, RuleLine
from cardnight.table.presenters.onlooker import Onlooker

# The whole table as `describe()` gives it, hidden cards included. It never leaves the server.
State = dict[str, Any]
# JSON-ready data that holds only what one onlooker may see.
Shown = dict[str, Any]
# A seat's number, or the name of a place between the players, such as "stock".
Place = int | str

_BEATS = 0.5


def event(kind: str, seat: int | None, text: str = "", **details: Any) -> Shown:
    """Something that happened. `text` goes in the log, and `says` in a speech bubble.

    `moods` has the faces that react to it, by seat: "glad", "sad" or "shocked".
    """
    return {"kind": kind, "seat": seat, "text": text, **details}


def moving(cards: Sequence[str | None], source: Place, target: Place) -> Shown:
    """The details of an event in which cards move. A face-down card is `None`."""
    return {"cards": list(cards), "source": source, "target": target}


class Span(NamedTuple):
    """Terminal text in one of rich's styles. With style "card" or "suit", `text` names one."""

    text: str
    style: str = ""


class Shouts(Protocol):
    """A game's call and catch, which people must make unprompted. Not shouting is `pass_move`."""

    call: int
    catch: int
    says: Mapping[int, str]
    lapses: Mapping[str, Mapping[int, float]]  # The chance of missing each shout, by agent.

    def open(self, state: State) -> int | None:
        """The shout that the seat to act may make now, if any."""

    def may_call_early(self, state: State) -> bool:
        """Whether the seat to act may call now for the move that it is about to make."""

    def may_catch_early(self, state: State, seat: int) -> bool:
        """Whether `seat` may catch ahead of time: another player is about to need a call."""

    def is_safe(self, state: State, seat: int) -> bool:
        """Whether `seat` is past the time for its call, and can no longer be caught."""

    def refusal(self, state: State, action: int, seat: int) -> str:
        """Why `action` is refused: a shout at the wrong time, or a move while a shout is open."""


class Presenter(ABC):
    """Turns a table, and the events that its rules report, into what an onlooker is shown."""

    # For the start screen: a title for any option or choice whose own name will not do.
    titles: ClassVar[Mapping[str, str]]
    explanations: ClassVar[Mapping[str, str]] = {}  # Help text, for the choices that need it.
    gives: ClassVar[Mapping[str, object]] = {}  # What a choice sets, for a game's own editor.
    levels: ClassVar[Mapping[str, str]]  # How hard each of the game's own agents is.
    aim: ClassVar[str] = "winning the round"  # The coach measures the chance of this.
    placing: ClassVar[tuple[str, ...]]  # The keys of `middle` that say where cards lie.
    # How long each kind of event is animated, in units of an agent's move. The default is `_BEATS`.
    beats: ClassVar[Mapping[str, float]]
    pass_move: ClassVar[int | None] = None  # Played automatically when it is the only legal move.
    shouts: Shouts | None = None

    def __init__(self, rules: Rules, table: Struct) -> None:
        self.rules = rules
        self.table = table
        self.wording = rules.game.wording(rules.options, table)

    # The table as it stands

    def rules_in_force(self) -> list[RuleLine]:
        return self.wording.rules_in_force()

    def rule_book(self) -> Shown:
        """The rules in `groups` of a `heading` and `lines`, with the `signs` for their `cards`."""
        lines = [RuleLine(HOW_TO_PLAY, text) for text in self.wording.how_to_play]
        by_heading: dict[str, list[Shown]] = {}
        for line in [*lines, *self.rules_in_force()]:
            by_heading.setdefault(line.heading, []).append({"text": str(line), "cards": line.cards})
        groups = [{"heading": heading, "lines": lines} for heading, lines in by_heading.items()]
        return {"groups": groups, "signs": self.signs}

    @property
    def implied(self) -> dict[str, int]:
        """The values in force of the options that follow from others, unless they are given."""
        return {}

    @cached_property
    def signs(self) -> dict[str, str]:
        """The word for the sign on each card that does something, such as "skip"."""
        return {}

    @abstractmethod
    def whose_turn(self, state: State) -> int: ...

    def who_is_next(self, state: State) -> int | None:
        """Whose turn follows this one, unless a card changes that."""
        return None

    @abstractmethod
    def middle(self, state: State, eyes: Onlooker) -> Shown:
        """The game's own fields of the view: what lies between the players."""

    @abstractmethod
    def prompt(self, state: State, eyes: Onlooker) -> str:
        """The line above the hand, which says what the game is waiting for."""

    def deed(self, state: State, action: int, eyes: Onlooker) -> str:
        """A move by the seat to act, in words, for the coach: "You choose to draw"."""
        return f"{eyes.does(state['seat'], 'choose')} to {self.wording.choice(action)['label']}"

    @abstractmethod
    def result(self, state: State, eyes: Onlooker) -> Shown | None:
        """A finished round's `headline`, `detail` and `winners`, or `None` if it was cut off."""

    # What happened

    @abstractmethod
    def together(self, event: Event) -> object:
        """A grouping key: consecutive events with the same key are narrated together."""

    @abstractmethod
    def narrate(self, state: State, events: list[Event], eyes: Onlooker) -> list[Shown]:
        """Narrate one group of events, as the onlooker saw them. `state` is from before them."""

    @abstractmethod
    def follow(self, state: State, event: Event) -> None:
        """Move the cards in `state` as the event says."""

    def as_round_ended(self, before: State, action: int, after: State) -> State:
        """The state after the last step, but before any new deal that the step made."""
        if not self._reported(EVERYONE, deal=True):
            return after
        state = deepcopy(before)
        for each in self._reported(EVERYONE, deal=False):
            self.follow(state, each)
        return state

    def _reported(self, observer: int, deal: bool) -> list[Event]:
        events = self.rules.game.last_step(self.table, self.rules.options, observer)
        cut = next((at for at, each in enumerate(events) if each.kind == "round"), len(events))
        return events[cut:] if deal else events[:cut]

    def tell(self, state: State, eyes: Onlooker, deal: bool) -> list[Shown]:
        """The events of the last step up to any new deal or, with `deal`, those of that deal.

        `state` is the table before the step, or after the deal.
        """
        state, told, whole = deepcopy(state), [], iter(self._reported(EVERYONE, deal))
        for _, group in groupby(self._reported(eyes.observer, deal), self.together):
            seen = list(group)
            news = self.narrate(state, seen, eyes)
            for _ in seen:
                self.follow(state, next(whole))
            for each in news:
                if "cards" in each or each["kind"] == "deal":
                    each["after"] = self._placed(state, eyes) | each.get("after", {})
                    each["beats"] = self.beats.get(each["kind"], _BEATS)
            told += news
        return told

    def _placed(self, state: State, eyes: Onlooker) -> Shown:
        middle = self.middle(state, eyes)
        return self.with_signs(eyes.hands(state["hands"])) | {
            key: middle[key] for key in self.placing
        }

    def with_signs(self, hands: Sequence[Sequence[str | None]]) -> Shown:
        """The fields of a view for these hands, and for the signs on their face-up cards."""
        signs = {card: self.signs[card] for hand in hands for card in hand if card in self.signs}
        return {"hands": hands, "signs": signs}

    def in_order(self, cards: Iterable[Any]) -> list[str]:
        """The cards, sorted as the engine sorts a hand."""
        return sorted(cards, key=self.rules.game.card_names(self.rules.options).index)

    # In a terminal

    commands: Mapping[str, str]  # What can be typed, and what it does.
    marks_playable: ClassVar[bool]
    empty_hand: ClassVar[str]

    @staticmethod
    @abstractmethod
    def middle_line(view: Shown) -> list[Span]: ...
