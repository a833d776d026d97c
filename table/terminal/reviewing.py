"""Looking back at a round, or at a saved game, in a terminal."""

import time
from collections.abc import Callable

from cardnight.table.game.table_game import TableGame
from cardnight.table.presenters.presenter import Shown
from cardnight.table.terminal.screen import Screen


def step_through(
    game: TableGame, number: int, screen: Screen, ask: Callable[[], str]
) -> int | None:
    """Returns the step to play on from, if the person asks for that."""
    review, step = game.review(number), 0
    screen.say(review.summary())
    while review.unjudged:
        known = len(review.marks_so_far)
        review.judge_more()
        for at, mark in [*review.marks_so_far.items()][known:]:
            screen.say(f"  Move {at + 1}: {mark['text']}", "magenta")
        if not review.unjudged:
            screen.say(review.summary(), "bold")
    screen.say(
        "Enter: next move, b: back, m: next mark, play: play on from here, done: leave the review",
        "dim",
    )
    while step <= review.steps:
        _show_frame(game, screen, review.frame(step), review.steps)
        later_marks = (mark for mark in review.marks if mark > step)
        steps = {
            **dict.fromkeys(("", "1", "n", "next"), step + 1),
            **dict.fromkeys(("b", "back"), max(step - 1, 0)),
            **dict.fromkeys(("m", "mark"), next(later_marks, max(review.steps, step + 1))),
            "done": review.steps + 1,
        }
        while (word := ask().lower()) not in steps:
            if word in ("p", "play", "play on", "play on from here"):
                return step
            screen.say("Press Enter, or type b, m, play or done.", "yellow")
        step = steps[word]
    return None


def _show_frame(game: TableGame, screen: Screen, frame: Shown, steps: int) -> None:
    screen.events(frame["events"])
    title = f"Move {frame['step']} of {steps}"
    screen.table(title, game.seats, frame["view"] | {"choices": []})
    if frame["mark"]:
        screen.say(frame["mark"]["text"], "magenta")


def replay(game: TableGame, screen: Screen, seconds: float) -> None:
    """Show a saved game from start to end."""
    screen.say(str(game.rules), "bold")
    for number in range(1, game.finished_rounds + 1):
        review = game.review(number)
        for frame in review.frames():
            _show_frame(game, screen, frame, review.steps)
            time.sleep(seconds)
        screen.say(review.summary(), "bold")
    if not game.finished:
        screen.say("The game was saved here, unfinished. --resume FILE plays on.", "bold")
