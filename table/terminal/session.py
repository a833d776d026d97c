"""Playing in a terminal, or through a pipe."""

import io
import sys
import time
from collections.abc import Sequence
from datetime import datetime
from pathlib import Path

from rich.console import Console

from cardnight.errors import InputError
from cardnight.table.games.presenter import Shown
from cardnight.table.host import Host
from cardnight.table.plan import PACES, Plan
from cardnight.table.terminal.screen import Screen
from cardnight.table.terminal.typed import read_move
from cardnight.table.turns import TableGame, Waiting

_QUIT = ("quit", "q", "exit")
_COMMANDS = {
    "1, 2, 3": "a move from the menu",
    "hint": "what the coach would do",
    "slow, normal, fast": "the pace of the other players",
    "help, quit": "this list; leave the table",
}


class _Leaving(Exception):
    """The person typed quit, or the input ended."""


def play_in_terminal(host: Host, plan: Plan, save_to: Path | None = None) -> None:
    """With `save_to`, the last game is saved however it ends."""
    if isinstance(sys.stdin, io.TextIOWrapper):
        sys.stdin.reconfigure(errors="replace")
    screen = Screen(Console(highlight=False))
    pace = plan.pace or ("normal" if screen.console.is_terminal else "instant")
    terminal = None
    try:
        if plan.replay:
            return _Terminal(host.replay(plan.replay, plan.coach), screen, pace).replay()
        while True:
            game = host.new_game(plan.rules, plan.lineup, plan.name)
            terminal = _Terminal(game, screen, terminal.pace if terminal else pace)
            terminal.play()
    except _Leaving:
        pass
    except KeyboardInterrupt:
        screen.say("")
    finally:
        if terminal and save_to:
            terminal.game.record().save(save_to)
            screen.say(f"Saved to {save_to}.")
    screen.say("Goodbye!")


class _Terminal:
    def __init__(self, game: TableGame, screen: Screen, pace: str) -> None:
        self.game, self.screen, self.pace = game, screen, pace

    def play(self) -> None:
        """Returns if the person wants another game."""
        game = self.game
        self.screen.say(str(game.rules), "bold")
        for line in game.rules_in_words():
            self.screen.say(line, "dim")
        if game.me is not None:
            self.screen.say("Type help to see what you can type.", "dim")
        self.screen.events(game.opening)
        while True:
            if game.waiting is Waiting.PERSON:
                self._take_turn()
            elif game.waiting is Waiting.NEXT_ROUND:
                self._after_round(["next round", "review", "save", "quit"])
                self.screen.events(game.next_round())
            elif game.waiting is Waiting.NOTHING:
                self._after_round(["quit", "review", "save", "play again"])
                return
            else:
                self._go_on()

    def _show(self, view: Shown) -> None:
        self.screen.table(self.game.rules.game.title, self.game.seats, view)

    def _go_on(self) -> None:
        game = self.game
        if game.waiting is not Waiting.MOMENT:
            time.sleep(PACES[self.pace])
        events = game.go_on()
        self.screen.events(events)
        view = game.view()
        if game.me is None and any(event["kind"] in ("play", "take") for event in events):
            if not view["result"]:
                self._show(view)
        elif game.presenter.shouts and self._left_one_card(events, view):
            self._pause(view)

    def _left_one_card(self, events: list[Shown], view: Shown) -> bool:
        """Whether an opponent has just had to call, whether or not they did."""
        called = any(each["kind"] == "call" and each["seat"] != view["me"] for each in events)
        return called or self.game.waiting is Waiting.MOMENT

    def _pause(self, view: Shown) -> None:
        """The same pause after a call and after a silence, so that it gives nothing away."""
        self._show(view | {"choices": [], "turn": None})
        self.screen.menu(["go on (Enter)"])
        while (line := self._ask()).lower() not in ("", "1", "go on", "go", "pass"):
            if line.lower().rstrip("!") not in ("catch", "caught", "caught you"):
                self.screen.say("Press Enter to go on, or type help.", "yellow")
                continue
            try:
                return self.screen.events(self.game.play("catch"))
            except InputError as refusal:
                self.screen.say(str(refusal), "yellow")

    def _take_turn(self) -> None:
        game, view = self.game, self.game.view()
        self._show(view)
        self.screen.say(view["prompt"], "bold")
        self.screen.menu([choice["label"] for choice in view["choices"]])
        while game.version == view["version"]:
            line = self._ask()
            try:
                if line.lower() == "hint":
                    self.screen.hint(game.hint())
                elif line:
                    self._move(line, view)
            except InputError as refusal:
                self.screen.say(str(refusal), "yellow")

    def _move(self, line: str, view: Shown) -> None:
        typed = read_move(line, view)
        events = self.game.play(typed.move, typed.calling)
        if typed.suit and self.game.waiting is Waiting.PERSON:
            events += self.game.play(typed.suit)
        if events and events[0]["kind"] == "ready":
            self.screen.say(f"{events[0]['says']} Now make your move.", "bold yellow")
        self.screen.events(events)

    def _ask(self) -> str:
        """The next line that is not one of the commands that work everywhere."""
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

    def _after_round(self, menu: Sequence[str]) -> None:
        """Returns when the person wants to go on playing."""
        self._show(self.game.view())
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
                self._review(self.game.finished_rounds)
            elif choice == "save":
                self._save(rest.strip())
            elif choice in menu:
                return
            else:
                self.screen.say("Type a number from the menu.", "yellow")

    def _save(self, name: str) -> None:
        stamp = f"{self.game.rules.game.name}-{datetime.now():%Y%m%d-%H%M%S}.json"
        try:
            path = Path(name or stamp).expanduser()
            if path.exists():
                return self.screen.say(f"{path} exists already. Give another name.", "yellow")
            self.game.record().save(path)
        except (OSError, ValueError, RuntimeError) as error:
            why = getattr(error, "strerror", None) or error
            return self.screen.say(f"Cannot save to {name or stamp!r}: {why}.", "yellow")
        self.screen.say(f"Saved to {path}.")

    def _review(self, number: int) -> None:
        review, step = self.game.review(number), 0
        self.screen.say(review.summary())
        while review.unjudged:
            known = len(review.marks_so_far)
            review.judge_more()
            for at, mark in [*review.marks_so_far.items()][known:]:
                self.screen.say(f"  Move {at + 1}: {mark['text']}", "magenta")
            if not review.unjudged:
                self.screen.say(review.summary(), "bold")
        self.screen.say("Enter: next move, b: back, m: next mark, done: leave the review", "dim")
        while step <= review.steps:
            self._show_frame(review.frame(step), review.steps)
            later_marks = (mark for mark in review.marks if mark > step)
            steps = {
                **dict.fromkeys(("", "1", "n", "next"), step + 1),
                **dict.fromkeys(("b", "back"), max(step - 1, 0)),
                **dict.fromkeys(("m", "mark"), next(later_marks, max(review.steps, step + 1))),
                "done": review.steps + 1,
            }
            while (word := self._ask().lower()) not in steps:
                self.screen.say("Press Enter, or type b, m or done.", "yellow")
            step = steps[word]

    def _show_frame(self, frame: Shown, steps: int) -> None:
        self.screen.events(frame["events"])
        title = f"Move {frame['step']} of {steps}"
        self.screen.table(title, self.game.seats, frame["view"] | {"choices": []})
        if frame["mark"]:
            self.screen.say(frame["mark"]["text"], "magenta")

    def replay(self) -> None:
        """Show a saved game from start to end."""
        self.screen.say(str(self.game.rules), "bold")
        for number in range(1, self.game.finished_rounds + 1):
            review = self.game.review(number)
            for frame in review.frames():
                self._show_frame(frame, review.steps)
                time.sleep(PACES[self.pace])
            self.screen.say(review.summary(), "bold")
