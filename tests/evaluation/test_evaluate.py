import csv
import os
import shutil
import sys
import tracemalloc
from html.parser import HTMLParser

import pytest
from helpers.commands import refusal, run, scores, succeed

from cardnight.agents.loading import SHIPPED_WEIGHTS
from cardnight.agents.weights_file import Trained, load_weights, save_weights
from cardnight.envs import crazy_eights_v0
from cardnight.envs.games import Rules
from cardnight.evaluation import Contest

OWN_AGENTS = """
class First:
    def __init__(self):
        print("An agent's own chatter must not spoil the JSON.")

    def act(self, observation):
        return observation["action_mask"].argmax()

class Cheat:
    def act_batch(self, observations, masks):
        return masks.argmin(axis=1)

def crashing(env, seed):
    assert env.possible_agents and 0 <= seed < 2**32
    return lambda observation: 1 / 0

def vague():
    return lambda observation: "seven"
"""


@pytest.fixture(autouse=True)
def own_agents(empty_folder, tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", sys.path[:])
    monkeypatch.delitem(sys.modules, "own_agents", raising=False)
    (tmp_path / "own_agents.py").write_text(OWN_AGENTS)


def stored_run(folder, game="crazy-eights"):
    folder.mkdir(parents=True)
    return shutil.copy(SHIPPED_WEIGHTS / f"{game}.safetensors", folder / "agent.safetensors")


def test_with_no_run_it_scores_champion_against_each_bot():
    output = scores("--games", 101)
    assert list(output) == ["results"]
    rows = output["results"]
    assert [row["opponent"] for row in rows] == ["random", "greedy", "heuristic", "expert"]
    for row in rows:
        assert (row["agent"], row["games"], row["par"]) == ("champion", 102, 0.5)
        assert row["ci95"][0] < row["win_rate"] < row["ci95"][1]


def test_a_run_trained_on_matches_can_be_scored_on_rounds(tmp_path):
    rules = Rules.of(crazy_eights_v0.env(match=True, target=30))
    weights = load_weights(SHIPPED_WEIGHTS / "crazy-eights.safetensors").weights
    save_weights(tmp_path / "a.safetensors", Trained(rules, weights), steps=1)
    asked = "a.safetensors", "--vs", "random", "--games", 10
    assert "2 players, match, target 30" in succeed("evaluate", *asked)
    assert "match" not in succeed("evaluate", *asked, "--no-match")


def test_it_passes_over_untrained_and_damaged_runs_and_tells_of_an_unfinished_one(tmp_path):
    champion = load_weights(SHIPPED_WEIGHTS / "crazy-eights.safetensors")
    for age, (name, steps) in enumerate([("empty", 9), ("new", 0), ("stopped", 1234)]):
        file = stored_run(tmp_path / "runs" / name)
        save_weights(file, champion, steps)
        file.with_name("run.json").write_text('{"results": []}')
        os.truncate(file, 0 if name == "empty" else file.stat().st_size)
        os.utime(file, (9 - age, 9 - age))
    finished = run("evaluate", "--games", 4)
    assert (finished.code, "runs/stopped" in finished.out) == (0, True)
    for told in ("runs/empty: ", "runs/new: it has had no", "unfinished, at step 1,234"):
        assert told in finished.err
    assert scores("--game", "old-maid", "--games", 4)["results"][0]["agent"] == "champion"
    (tmp_path / "runs/stopped/run.json").write_text('{"results": [{}]}')
    assert "unfinished" not in run("evaluate", "--games", 4).err


def test_it_scores_the_newest_run_under_that_runs_rules(tmp_path):
    os.utime(stored_run(tmp_path / "runs/z"), (1, 1))
    stored_run(tmp_path / "runs/a", "old-maid")
    row = scores("--games", 8, "--players", 5)["results"][0]
    assert (row["agent"][-1], row["game"], row["par"]) == ("a", "old-maid", 0.8)
    assert row["options"]["tease"]
    assert scores("--games", 8, "--game", "crazy-eights")["results"][0]["agent"][-1] == "z"


def test_the_table_has_every_figure():
    out = succeed("evaluate", "greedy", "--vs", "random", "--games", 500, "--by-seat")
    row = scores("greedy", "--vs", "random", "--games", 500)["results"][0]
    figures = f"{row['win_rate']:.2%}", f"{row['ci95'][0]:.2%}", f"{row['round_length']:.1f}"
    for text in (*figures, "par", "points", "truncated", "player_1"):
        assert text in out


def test_every_deal_is_replayed_from_every_seat():
    # Equal players with no randomness of their own: each deal is won from exactly one seat.
    row = scores("own_agents:First", "--vs", "own_agents:First", "--players", 3, "--games", 90)
    assert row["results"][0]["win_rate"] == pytest.approx(1 / 3, abs=1e-12)


def test_a_mixed_table_shares_out_the_wins():
    rows = scores("--table", "expert", "random", "greedy", "random", "--games", 4000)["results"]
    rates = {row["agent"]: row["win_rate"] for row in rows}
    assert rates["expert"] + rates["greedy"] + 2 * rates["random"] == pytest.approx(1)
    assert max(rates, key=rates.get) == "expert"
    for row in rows:
        assert sum(seat["win_rate"] for seat in row["by_seat"]) == pytest.approx(
            4 * row["win_rate"]
        )


@pytest.mark.parametrize("players", [2, 3])
def test_a_round_robin_ranks_the_bots(players):
    field = "heuristic", "random", "expert"
    output = scores("--round-robin", *field, "--games", 6000, "--players", players)
    assert [row["agent"] for row in output["ratings"]] == ["expert", "heuristic", "random"]
    assert len({(row["agent"], row["opponent"]) for row in output["results"]}) == 6


def test_a_comparison_names_the_better_one_only_if_it_can_tell():
    def better(*pair):
        output = scores(pair[0], "--compare", pair[1], "--vs", "random", "--games", 4000)
        return output["comparisons"][0]["better"]

    assert better("random", "heuristic") == better("heuristic", "random") == "heuristic"
    assert better("heuristic", "heuristic") is None


def test_a_truncated_game_is_nobodys_win():
    row = scores("random", "--vs", "random", "--max-steps", 3, "--games", 50)["results"][0]
    assert (row["win_rate"], row["truncations"], row["round_length"]) == (0, 50, 3)


def test_results_depend_on_the_seed_alone():
    words = "heuristic", "--vs", "random", "--games", 9000
    alone = scores(*words, "--workers", 1)
    assert scores(*words, "--workers", 2) == alone
    assert scores(*words, "--vs", "greedy")["results"][0] == alone["results"][0]
    assert scores(*words, "--seed", 1)["results"][0]["win_rate"] != alone["results"][0]["win_rate"]


def test_memory_does_not_grow_with_the_games():
    def peak(games):
        tracemalloc.start()
        Contest(crazy_eights_v0.env(hand_size=2), games).versus("greedy", ["greedy"])
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most

    peak(2)
    assert peak(120_000) < 1.1 * peak(12_000)


@pytest.mark.parametrize(
    ("agent", "cause"),
    [("Cheat", "is illegal"), ("crashing", "ZeroDivisionError"), ("vague", "'seven'")],
)
def test_a_faulty_agent_is_reported_with_its_seed(agent, cause):
    message = refusal("evaluate", f"own_agents:{agent}", "--games", 10, "--seed", 42)
    for text in (f"own_agents:{agent}", cause, "--seed 42"):
        assert text in message


def test_plain_old_maid_is_called_pure_chance():
    words = "--game", "old-maid", "--games", 8
    assert "pure chance" in succeed("evaluate", *words)
    assert "--tease" in run("evaluate", *words, "--json").err
    assert "pure chance" not in succeed("evaluate", *words, "--tease")


def test_names_stay_text_in_the_report_and_the_csv(tmp_path):
    name = "=1+1 $_$ &lt; [bold]é" if os.name == "nt" else "=1+1 $_$ <script> [bold]é"
    stored_run(tmp_path / name)
    words = "--round-robin", name, "random", "--games", 50, "--csv", "a.csv", "--report", "a.html"
    assert name in succeed("evaluate", *words)
    with (tmp_path / "a.csv").open(encoding="utf-8-sig", newline="") as file:
        row = next(csv.DictReader(file))
    assert row["agent"] == f"'{name}"
    assert float(row["ci95_low"]) < float(row["win_rate"])
    tags, texts, page = [], [], HTMLParser()
    page.handle_starttag = lambda tag, attributes: tags.append((tag, dict(attributes)))
    page.handle_data = texts.append
    page.feed((tmp_path / "a.html").read_text(encoding="utf-8"))
    assert name in texts
    assert not {"script", "link"} & {tag for tag, _ in tags}
    assert [each["src"][:5] for tag, each in tags if tag == "img"] == ["data:"] * 2


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("nobody", "Choose from: random, greedy"),
        ("--players 9", "from 2 to 8"),
        ("--game old-maid --players 1", "from 2 to 12"),
        ("--tease", "option of Old Maid"),
        ("--special skipp", "Did you mean 'skip'"),
        ("--target 50", "needs match"),
        ("--games 0", "from 1 to 10,000,000,000"),
        ("--seed -1", "seed must be"),
        ("--workers 0", "workers must be"),
        ("--ray nowhere", "HOST:PORT"),
        ("random --table random greedy", "give one of"),
        ("--table random greedy --players 3", "needs 3 agents"),
        ("--round-robin random random", "each named once"),
        ("--report missing/a.html", "no folder"),
        ("--csv .", "is a folder"),
    ],
)
def test_bad_input_is_one_message(words, message):
    assert message in refusal("evaluate", *words.split())
