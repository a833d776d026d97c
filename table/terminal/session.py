"""Playing in a terminal, or through a pipe."""

import io
import sys
import time
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from rich.console import Console

from cardnight.errors import IllegalMoveError, InputError
from cardnight.storage import typed_path
from cardnight.table.evening.dealer import Dealer
from cardnight.table.evening.open_game import NOTHING_TO_TAKE_BACK, OpenGame
from cardnight.table.evening.plan import DEFAULT_PACE, PACES, Plan
from cardnight.table.evening.state import HOST
from cardnight.table.evening.store import OvertakenError
from cardnight.table.game.table_game import TableGame, Waiting
from cardnight.table.presenters.onlooker import NOBODY
from cardnight.table.presenters.presenter import Shown
from cardnight.table.terminal.reviewing import replay, step_through
from cardnight.table.terminal.screen import Screen
from cardnight.table.terminal.typed import read_move, unquoted

_RECALLED = 6  # Lines of the log to repeat after a resume, or after the screen is wiped.
_QUIT = ("quit", "q", "exit")
_TAKE_BACK = ("undo", "take back")
_COMMANDS = {
    "1, 2, 3": "a move from the menu",
    "hint": "what the coach would do",
    "undo": "take your last move back, if you play alone against agents",
    "slow, normal, fast": "the pace of the other players",
    "help, quit": "this list; leave the table",
}


class _Leaving(Exception):
    """The person typed quit, or the input ended."""


class _TakingBack(Exception):
    """The person typed undo."""


def play_in_terminal(
    dealer: Dealer, plan: Plan, save_to: Path | None = None, resumed: OpenGame | None = None
) -> None:
    """Play until the user leaves. With `save_to`, the last game is saved however it ends."""
    if isinstance(sys.stdin, io.TextIOWrapper):
        sys.stdin.reconfigure(errors="replace")
    screen = Screen(Console(highlight=False))
    pace = plan.pace or (DEFAULT_PACE if screen.console.is_terminal else "instant")
    if plan.replay:
        with suppress(KeyboardInterrupt):
            replay(dealer.organiser.replay(plan.replay, plan.coach), screen, PACES[pace])
        return
    opened, terminal = resumed or dealer.deal(plan.draft()), None
    with dealer.store.in_use():
        try:
            while True:
                terminal = _Terminal(dealer, opened, screen, terminal.pace if terminal else pace)
                opened = terminal.play()
        except _Leaving:
            pass
        except KeyboardInterrupt:
            screen.say("")
        finally:
            if save_to:
                opened.game.record().save(save_to)
                screen.say(f"Saved to {save_to}.")
    if not (opened.game.finished or opened.unsaved):
        screen.say("The game is kept: --resume plays on.")
    screen.say("Goodbye!")


class _Terminal:
    def __init__(self, dealer: Dealer, opened: OpenGame, screen: Screen, pace: str) -> None:
        self._dealer, self._opened, self.screen, self.pace = dealer, opened, screen, pace
        self._seat = opened.shown_to(HOST)  # Whose cards may be on the screen.
        self._told = self.game.version if self.game.is_resumed else -1
        self._unsaved: str | None = None

    @property
    def game(self) -> TableGame:
        return self._opened.game

    def play(self) -> OpenGame:
        """Play one game. Returns the next that the people want, or else raises `_Leaving`."""
        self.screen.say(str(self.game.rules), "bold")
        for line in self.game.rules_in_words():
            self.screen.say(line, "dim")
        if self.game.people:
            self.screen.say("Type help to see what you can type.", "dim")
        if self.game.is_resumed:
            self._recall()
        while True:
            try:
                if following := self._step():
                    return following
            except _TakingBack:
                self._opened.take_back(HOST)
            except OvertakenError as error:
                self.screen.say(f"{error} This is how it stands now.", "yellow")
                self._seat = self._seat if len(self.game.people) == 1 else NOBODY
                self._told = self.game.version
                self._recall()

    def _step(self) -> OpenGame | None:
        self._tell()
        self._change_places()
        if self.game.waiting is Waiting.PERSON:
            self._take_turn()
        elif self.game.waiting is Waiting.NEXT_ROUND:
            return self._after_round(["next round", "review", "save", "quit"])
        elif self.game.waiting is Waiting.NOTHING:
            return self._after_round(["quit", "review", "save", "play again"])
        else:
            self._go_on()
        return None

    def _tell(self) -> list[Shown]:
        """Store the game, and then say what has happened in it."""
        self._opened.keep()
        known, self._unsaved = self._unsaved, self._opened.unsaved
        if self._unsaved not in (None, known):
            self.screen.say(f"{self._unsaved} The game goes on.", "yellow")
        events, self._told = self.game.events_since(self._told, self._seat), self.game.version
        self.screen.events(events)
        return events

    def _change_places(self) -> None:
        """On a shared screen, hide the last person's cards, and wait for the next person."""
        game, opened = self.game, self._opened
        if self._seat != opened.shown_to(HOST):
            self._hide_cards()
        if (seat := opened.behind_curtain(HOST)) is not None:
            name = game.seats[seat].name
            self._ask_for_enter(f"{name}'s turn. Press Enter when only {name} is looking.")
            opened.begin_turn()
            self._seat = seat

    def _hide_cards(self) -> None:
        if self._seat != NOBODY and len(self.game.people) > 1:
            self._ask_for_enter("Press Enter to hide your cards.")
            self.screen.wipe()
            self._seat = NOBODY
            self._opened.hide_cards()
            self._recall()

    def _recall(self) -> None:
        for line in self.game.view(self._seat)["log"][-_RECALLED:]:
            self.screen.say(f"  {line}")

    def _ask_for_enter(self, why: str) -> None:
        self.screen.say(why, "bold")
        self._ask()

    def _show(self, view: Shown) -> None:
        self.screen.table(self.game.rules.game.title, self.game.seats, view)

    def _go_on(self) -> None:
        game = self.game
        if game.waiting is not Waiting.MOMENT:
            time.sleep(PACES[self.pace])
        game.go_on()
        events, view = self._tell(), game.view(self._seat)
        if not game.people and any(event["kind"] in ("play", "take") for event in events):
            if not view["result"]:
                self._show(view)
        elif game.waiting is Waiting.MOMENT or self._heard_a_call(events):
            self._pause()

    def _heard_a_call(self, events: list[Shown]) -> bool:
        """Whether there was a call that a person here could have caught, had it been forgotten."""
        return any(
            each["kind"] == "call" and {*self.game.people} - {each["seat"]} for each in events
        )

    def _pause(self) -> None:
        """Let people catch. The pause is the same with or without a call, so it gives no clue."""
        game = self.game
        self._hide_cards()
        self._show(game.view(self._seat) | {"choices": [], "turn": None})
        self.screen.menu(["go on (Enter)"])
        while (line := self._ask()).lower() not in ("", "1", "go on", "go", "pass"):
            if line.lower().rstrip("!") not in ("catch", "caught", "caught you"):
                self.screen.say("Press Enter to go on, or type help.", "yellow")
                continue
            try:
                self._opened.play(HOST, "catch", self._ask_who_caught())
            except InputError as refusal:
                self.screen.say(str(refusal), "yellow")
            else:
                self._tell()
                return

    def _ask_who_caught(self) -> int | None:
        if not self._opened.claim_catch(HOST):
            return None
        catchers = self._opened.catchers(HOST)
        names = [self.game.seats[seat].name for seat in catchers]
        answers = {name.casefold(): seat for name, seat in zip(names, catchers, strict=True)}
        answers |= {str(number): seat for number, seat in enumerate(catchers, 1)}
        while True:
            self.screen.say("Who made the catch?", "bold")
            self.screen.menu(names)
            if (answer := self._ask().casefold()) in answers:
                return answers[answer]

    def _take_turn(self) -> None:
        game, view = self.game, self.game.view(self._seat)
        self._show(view)
        self.screen.say(view["prompt"], "bold")
        self.screen.menu([choice["label"] for choice in view["choices"]])
        while game.version == view["version"]:
            line = self._ask()
            try:
                if line.lower() == "hint":
                    self.screen.hint(game.hint(self._seat))
                elif line:
                    self._move(line, view)
            except OvertakenError:
                raise
            except InputError as refusal:
                self.screen.say(str(refusal), "yellow")

    def _move(self, line: str, view: Shown) -> None:
        game, typed = self.game, read_move(line, view)
        events = game.play(typed.move, typed.calling, self._seat)
        if typed.suit and game.waiting is Waiting.PERSON and game.turn == self._seat:
            game.play(typed.suit, seat=self._seat)
        if events and events[0]["kind"] == "ready":
            self.screen.say(f"{events[0]['says'].rstrip('…')}. Now make your move.", "bold yellow")
        if self._heard_a_call(self._tell()):
            self._pause()

    def _ask(self) -> str:
        """Read the next line, after handling any of the commands that work at every prompt."""
        while True:
            self.screen.say("> ", "bold cyan", end="")
            line = sys.stdin.readline() if sys.stdin else ""
            if not line or not sys.stdin.isatty():
                self.screen.say("".join(filter(str.isprintable, line[:80])))
            word = line.strip().lower()
            if not line or word in _QUIT:
                raise _Leaving
            if word in ("help", "?"):
                self._help()
            elif word in _TAKE_BACK:
                if self.game.last_move is not None:
                    raise _TakingBack
                self.screen.say(NOTHING_TO_TAKE_BACK, "yellow")
            elif word in PACES:
                self.pace = word
                self.screen.say(f"The pace is now {word}.")
            else:
                return line.strip()

    def _help(self) -> None:
        for line in self.game.rules_in_words():
            self.screen.say(line)
        for typed, meaning in {**self.game.presenter.commands, **_COMMANDS}.items():
            self.screen.say(f"  {typed:<20}{meaning}", "cyan")

    def _after_round(self, menu: Sequence[str]) -> OpenGame | None:
        """Returns when the person wants to go on playing: in this game, or in the one given."""
        self._show(self.game.view())
        if self.game.finished and self._opened.evening.wins.keys() - {self._opened.id}:
            wins = self._opened.evening.tally
            self.screen.say(f"Wins so far: {', '.join(f'{name} {n}' for name, n in wins)}.", "bold")
        while True:
            self.screen.menu(menu)
            word, _, rest = self._ask().partition(" ")
            names = {"": menu[0], "again": "play again"}
            for number, label in enumerate(menu, 1):
                names |= {str(number): label, label.split()[0]: label}
            choice = names.get(word.lower())
            if choice == "quit":
                raise _Leaving
            if choice == "review":
                if following := self._review():
                    return following
            elif choice == "save":
                self._save(unquoted(rest.strip()))
            elif choice == "play again" and choice in menu:
                self._opened.refresh()
                return self._dealer.again(self._opened)
            elif choice in menu:
                self.game.next_round()
                return None
            else:
                self.screen.say("Type a number from the menu.", "yellow")

    def _review(self) -> OpenGame | None:
        number = self.game.finished_rounds
        step = step_through(self.game, number, self.screen, self._ask)
        try:
            return None if step is None else self._dealer.play_on_from(self._opened, number, step)
        except IllegalMoveError as refusal:
            self.screen.say(str(refusal), "yellow")
            return None

    def _save(self, name: str) -> None:
        stamp = f"{self.game.rules.game.name}-{datetime.now():%Y%m%d-%H%M%S}.json"
        try:
            path = typed_path(name or stamp)
            if path.exists():
                return self.screen.say(f"{path} exists already. Give another name.", "yellow")
            self.game.record().save(path)
        except (OSError, ValueError, RuntimeError) as error:
            why = getattr(error, "strerror", None) or error
            return self.screen.say(f"Cannot save to {name or stamp!r}: {why}.", "yellow")
        self.screen.say(f"Saved to {path}.")
