"""An agent's mistakes, by kind."""

import re
from pathlib import Path

import pytest
from helpers.commands import refusal, scores, succeed
from helpers.opponents import with_a_habit

from cardnight.envs import crazy_eights_v0, old_maid_v0
from cardnight.envs.records import load_record
from cardnight.evaluation import Contest, review
from cardnight.table.game.board import Board

pytestmark = pytest.mark.usefixtures("empty_folder")


@pytest.fixture(autouse=True)
def little_work(monkeypatch):
    monkeypatch.setattr("cardnight.agents.costs._MOST_WORK", 4000)
    monkeypatch.setattr(review, "_WORK_TO_PICK", 100)


@pytest.mark.parametrize(
    ("habit", "kind"),
    [("suit", "names a suit that it holds fewer cards of"), ("wild", "plays a wild card too soon")],
)
def test_a_bad_habit_comes_first(habit, kind):
    env = crazy_eights_v0.env()
    top, *others = Contest(env, 40).review(with_a_habit(env, habit), "heuristic").rows()
    assert (top["kind"], top["times"] > 10) == (kind, True)
    assert 0 < top["low"] < top["cost"] < top["high"] < 25
    assert sum(abs(row["cost"]) for row in others) < top["cost"] / 4


def test_old_maids_mistakes_are_those_against_this_opponent():
    contest = Contest(old_maid_v0.env(players=2, tease=True), 40)
    top = contest.review("hopeful", "hopeful").rows()[0]
    assert (top["kind"], top["low"] > 0) == ("takes the raised card", True)
    assert {row["times"] for row in Contest(old_maid_v0.env(), 4).review("sly").rows()} == {0}


def test_the_worst_positions_are_saved_and_found_again_in_the_replay():
    words = "random", "--review", "--games", 6, "--match", "--target", 30, "--workers", 1
    worst = scores(*words, "--save-games", "worst")["worst"]
    assert 0 < len(worst) == len([*Path("worst").iterdir()]) <= 5
    assert [each["cost"] for each in worst] == sorted(
        (each["cost"] for each in worst), reverse=True
    )
    for number, position in enumerate(worst, 1):
        record = load_record(Path(f"worst/game-{number}.json"))
        board = Board.of(record, open_hands=True)
        made = [0, *board.fast_forward(record.moves)][position["round"] - 1] + position["move"] - 1
        board = board.rewound(made, board.eyes)
        assert board.choice(record.moves[made])["label"] == position["made"] != position["better"]
        assert (record.seats[board.seat].agent, f"player_{board.seat}") == (
            "random",
            position["seat"],
        )
    printed = succeed("evaluate", *words, "--csv", "a.csv", "--report", "a.html")
    first = re.search(r"--replay (reviews/\S+)", printed)[1]
    assert Path(first).read_bytes() == Path("worst/game-1.json").read_bytes()
    assert Path("a.csv").read_text().startswith("kind,times,cost,low,high,")


def test_a_long_games_sampled_decisions_stand_for_the_rest(monkeypatch):
    def times():
        found = Contest(crazy_eights_v0.env(free_draw=True), 10).review("random")
        return sum(row["times"] for row in found.rows())

    monkeypatch.setattr(review, "_WORK_TO_MEASURE", 1)
    monkeypatch.setattr(review, "_MOST_DECISIONS", 999)
    counted = times()
    monkeypatch.setattr(review, "_MOST_DECISIONS", 6)
    assert 6 * 10 < times() == pytest.approx(counted, rel=0.25)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("--vs random greedy", "one opponent"),
        ("--games 20000", "from 1 to 10,000"),
        ("--save-games a --save-count 3", "cannot be used with --save-count"),
    ],
)
def test_bad_input_is_one_message(words, message):
    assert message in refusal("evaluate", "greedy", "--review", *words.split())
