"""Agents across rule sets, sweeps as agents, labels and flat rows."""

import csv
import shutil
from pathlib import Path
from statistics import fmean, stdev

import pytest
from helpers.commands import TINY_KEYS, refusal, run, scores

from cardnight.envs import crazy_eights_v0, old_maid_v0
from cardnight.envs.crazy_eights_v0 import RULE_SETS, random_rules
from cardnight.errors import InputError
from cardnight.evaluation import Contest, across, exploitability
from cardnight.training import train

pytestmark = pytest.mark.usefixtures("empty_folder")


@pytest.fixture(scope="module")
def sweep(tmp_path_factory):
    grid, out = {"rules": ["basic", "mau-mau"]}, tmp_path_factory.mktemp("runs") / "sweep"
    return train(**TINY_KEYS, steps=512, seeds=[1, 2, 3], grid=grid, workers=1, out=out)


def test_each_cell_is_what_a_contest_under_those_rules_gives(sweep):
    agents = {"mine": sweep.runs[3].folder, "shipped": "champion", "bot": "greedy"}
    rows = across(agents, ["basic", "mau-mau", random_rules(2)], "heuristic", 200, seed=4).rows()
    assert [*rows[0]][:8] == [
        "agent",
        "rules",
        "opponent",
        "games",
        "win_rate",
        "low",
        "high",
        "par",
    ]
    assert [row["rules"] for row in rows[:6]] == ["basic"] * 3 + ["mau-mau"] * 3
    assert [row["agent"] for row in rows] == [*agents] * 3
    trained = [False, True, None, True, False, None, False, False, None]
    assert [row["trained"] for row in rows] == trained
    for row, rules in zip(rows[1::3], ({}, RULE_SETS["mau-mau"], random_rules(2)), strict=True):
        alone = Contest(crazy_eights_v0.env(**rules), 200, 4).versus("champion", "heuristic")
        assert (row["win_rate"], row["low"], row["high"]) == alone.results[0].win_rate


def test_a_rule_set_is_a_name_a_file_options_or_an_env():
    Path("ours.toml").write_text("free_draw = true")
    forms = ["Mau Mau", Path("ours.toml"), {"hand_size": 3}, crazy_eights_v0.env(wild="J")]
    found = across("greedy", forms, games=3, players=3)
    assert [*found.evaluations] == [
        "Mau Mau",
        "ours.toml",
        "hand_size=3",
        "Crazy Eights, 3 players, wild J",
    ]
    assert {(row["par"], row["opponent"]) for row in found.rows()} == {(1 / 3, "heuristic")}
    assert [*across("greedy", {"players": 4}, games=4).evaluations] == ["players=4"]
    assert [*across("sly", {"a": old_maid_v0.env(tease=True)}, games=4).evaluations] == ["a"]


def test_a_sweep_is_summed_up_across_its_seeds(sweep):
    found = Contest(crazy_eights_v0.env(), 400).versus([sweep.folder, "greedy"], "heuristic")
    assert [each.agent for each in found.results][2:4] == [
        'rules="basic", seed 3',
        'rules="mau-mau", seed 1',
    ]
    basic, mau_mau, greedy = found.rows()
    assert (basic["agent"], basic["seeds"], basic["games"]) == ('rules="basic"', 3, 400)
    assert (basic["trained"], mau_mau["trained"], greedy["seeds"]) == (True, False, 1)
    rates = [each.win_rate for each in found.results[3:6]]
    values, luck = [each.value for each in rates], fmean((h - low) / 2 for _, low, h in rates)
    assert mau_mau["win_rate"] == pytest.approx(fmean(values))
    reach = (4.3027**2 * stdev(values) ** 2 / 3 + luck**2) ** 0.5
    assert mau_mau["high"] - mau_mau["win_rate"] == pytest.approx(reach, rel=1e-3)


def test_the_command_prints_a_grid_and_draws_a_heat_map(sweep):
    Path("ours.toml").write_text("free_draw = true")
    words = (
        sweep.folder,
        "$base$=greedy",
        "--across",
        "basic",
        "mau-mau",
        "ours.toml",
        "--games",
        20,
    )
    finished = run("evaluate", *words, "--csv", "a.csv", "--report", "a.html")
    with Path("a.csv").open() as file:
        rows = [*csv.DictReader(file)]
    assert [row["agent"] for row in rows] == ['rules="basic"', 'rules="mau-mau"', "$base$"] * 3
    [line] = [each for each in finished.out.splitlines() if 'rules="mau-mau" (3 seeds)' in each]
    cells = line.split("%")
    assert ["*" in cell for cell in cells[1:]] == [False, True, False]
    assert f"{float(rows[4]['win_rate']):.1%} ±" in line
    assert 'alt="Heat map: Win rate against heuristic' in Path("a.html").read_text("utf-8")
    assert [len(part) for part in scores(*words).values()] == [21, 9]


def test_an_unfinished_sweep_says_so_and_two_sweeps_are_told_apart(sweep):
    shutil.copytree(sweep.folder, "b", ignore=shutil.ignore_patterns("point-2-*"))
    finished = run("evaluate", f"a={sweep.folder}", "b", "--vs", "random", "--games", 2)
    assert "Only 3 of the 6 runs of b" in finished.err
    assert 'a, rules="mau-mau"' in finished.out and 'b, rules="basic"' in finished.out


def test_an_exact_figure_takes_a_label_too():
    assert scores("mine=random", "--rules", "tiny", "--exact")["results"][0]["agent"] == "mine"


def test_every_result_has_flat_rows(sweep):
    contest = Contest(crazy_eights_v0.env(hand_size=2), 4)
    results = [
        contest.versus("greedy", "random"),
        contest.table({"a": "greedy", "b": "greedy"}),
        contest.compare("greedy", "expert", "random"),
        contest.round_robin(["greedy", "random"]),
        contest.tournament(["greedy", "random"]),
        contest.review("greedy"),
        across("greedy", "basic", games=2),
        exploitability(crazy_eights_v0.env(**RULE_SETS["tiny"]), "champion"),
        sweep,
        sweep.runs[0],
    ]
    for result in results:
        assert all("trained" in row for row in result.rows())
        kinds = {type(value) for row in result.rows() for value in row.values()}
        assert {str, float} <= kinds <= {str, float, int, bool, type(None)}
    assert [row["agent"] for row in results[1].rows()] == ["a", "b"]
    assert results[2].rows()[0]["compared_with"] == "expert"


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("greedy --across basic basic", "given twice"),
        ("greedy --across basic mau-mao", "Did you mean 'mau-mau'"),
        ("greedy --across basic --rules prsi", "cannot be used with --rules"),
        ("greedy --across basic --game old-maid", "not Old Maid"),
        ("SWEEP --compare greedy", "two agents, not 7"),
        ("SWEEP --review", "one agent"),
        ("SWEEP --rules tiny --exact", "one agent, not 6"),
    ],
)
def test_bad_input_is_one_message(sweep, words, message):
    words = [sweep.folder if word == "SWEEP" else word for word in words.split()]
    assert message in refusal("evaluate", *words)


def test_one_seat_cannot_take_a_sweep_and_one_grid_cannot_take_two_games(sweep):
    assert "is a sweep" in refusal("play", "--terminal", "--vs", sweep.folder)
    with pytest.raises(InputError, match="all of one game"):
        across("random", ["basic", old_maid_v0.env()])
