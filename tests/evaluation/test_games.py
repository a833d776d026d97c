"""Forfeits, and games kept to look at."""

import io
import json
import sys

import pytest
from helpers.commands import refusal, run, scores, succeed

from cardnight.envs import crazy_eights_v0, old_maid_v0
from cardnight.envs.records import load_record
from cardnight.evaluation import Contest, Keep, Workers
from cardnight.table.game.board import Board

OWN_AGENTS = """
from cardnight.envs import crazy_eights_v0

def babbler():
    return lambda observation: "What a nice day."

def reader():
    return lambda observation: crazy_eights_v0.text(observation).splitlines()[-3]

def last():
    return lambda observation: observation["action_mask"].nonzero()[0][-1]
"""


@pytest.fixture(autouse=True)
def talkers(empty_folder, tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", sys.path[:])
    monkeypatch.delitem(sys.modules, "talkers", raising=False)
    (tmp_path / "talkers.py").write_text(OWN_AGENTS)


def test_an_answer_in_words_is_the_move_that_it_names():
    words, numbers = (
        scores(f"talkers:{name}", "--vs", "greedy", "--games", 20)["results"][0]
        for name in ("reader", "last")
    )
    assert words | {"agent": ""} == numbers | {"agent": ""}


def test_an_unreadable_answer_stops_the_run_or_forfeits():
    words = "talkers:babbler", "--vs", "greedy", "--games", 40
    assert "is not a move" in refusal("evaluate", *words)
    output = scores(*words, "--illegal", "forfeit")
    forfeits = {row["agent"]: row["games"] for row in output["forfeits"]}
    assert forfeits["greedy"] == 0
    assert 30 < forfeits["talkers:babbler"] <= round(40 * (1 - output["results"][0]["win_rate"]))
    assert "forfeit" in succeed("evaluate", *words, "--illegal", "forfeit").lower()


@pytest.mark.parametrize("wrong", [-1, 99, None, 2.5, "?", 13])
def test_only_the_offender_loses_a_forfeit(wrong):
    contest = Contest(old_maid_v0.env(tease=True, players=6), 60, illegal="forfeit")
    evaluation = contest.table([lambda _: wrong, *["random"] * 5])
    offender, others = evaluation.results
    forfeits = evaluation.forfeits[offender.agent]
    assert forfeits > 50
    assert offender.win_rate.value == pytest.approx(1 - forfeits / 60)
    assert others.win_rate.value > 0.95


def test_forfeits_change_nothing_for_legal_agents():
    env = crazy_eights_v0.env(players=3, special=True)
    plain, lenient = (
        Contest(env, 300, illegal=how, keep=keep).versus("expert", ["random"]).results
        for how, keep in (("raise", None), ("forfeit", Keep(2)))
    )
    assert plain == lenient


def winners(record):
    board = Board.of(record, open_hands=True)
    board.fast_forward(record.moves)
    return [record.seats[seat].agent for seat in board.view()["result"]["winners"]]


@pytest.mark.parametrize(
    "env", [crazy_eights_v0.env(players=3, special=True, match=True), old_maid_v0.env(tease=True)]
)
def test_the_kept_games_are_those_that_were_scored(env):
    evaluation = Contest(env, 24, keep=Keep(100)).versus("champion", ["random"])
    assert len(evaluation.games) == 24
    won = sum("champion" in winners(game) for game in evaluation.games)
    assert won == round(24 * evaluation.results[0].win_rate.value)


def test_workers_keep_the_same_games():
    one, two = (
        Contest(crazy_eights_v0.env(), 9000, 1, Workers(count), keep=Keep(3, True))
        .versus("expert", ["random"])
        .games
        for count in (1, 2)
    )
    assert one == two


def test_lost_games_are_saved_and_reviewed_by_the_named_coach(tmp_path, monkeypatch):
    words = "greedy", "--vs", "expert", "--games", 200, "--save-games", "lost/games"
    assert "Saved 3 games" in succeed("evaluate", *words, "--save-count", 3, "--save-lost")
    files = sorted((tmp_path / "lost/games").iterdir())
    assert [winners(load_record(file)) for file in files] == [["expert"]] * 3
    assert json.loads(files[0].read_text())["version"] == 3
    assert "no saved games in it" in refusal("evaluate", *words)
    monkeypatch.setattr("sys.stdin", io.StringIO("\n" * 200))
    shown = run("play", "--terminal", "--replay", files[0], "--vs", "heuristic")
    assert "Coach heuristic would" in shown.out


def test_flags_that_would_be_ignored_are_refused():
    assert "need --save-games" in refusal("evaluate", "--save-lost")
    assert "games to save" in refusal("evaluate", "--save-games", "a", "--save-count", 0)


def test_a_game_that_is_too_long_to_save_is_left_out_after_the_results(monkeypatch, tmp_path):
    games = Contest(crazy_eights_v0.env(), 6, keep=Keep(6)).versus("greedy", "random").games
    limit = sorted(len(game.moves) for game in games)[3]
    monkeypatch.setattr("cardnight.evaluation.saved_games.MAX_MOVES", limit)
    words = "greedy", "--vs", "random", "--games", 6, "--csv", "a.csv", "--save-games"
    short = [game for game in games if len(game.moves) <= limit]
    assert f"Left out {6 - len(short)}, since" in succeed("evaluate", *words, "games")
    saved = [load_record(path) for path in sorted(tmp_path.glob("games/*"))]
    assert saved == short
    assert all(game.played().structs["won"].any() for game in saved)
    (tmp_path / "a.csv").unlink()
    monkeypatch.setattr("cardnight.evaluation.command.save_games", lambda *_: tmp_path.mkdir())
    refusal("evaluate", *words, "others")
    assert (tmp_path / "a.csv").is_file()
