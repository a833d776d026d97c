"""A tournament of folders and programs, and its gradebook."""

import csv
import json
import pickle
import shlex
import shutil
import sys
from pathlib import Path

import gymnasium
import numpy as np
import pytest
from helpers.commands import refusal, run, scores, succeed

from cardnight.agents import isolated, load_agent, processes
from cardnight.agents.loading import SHIPPED_WEIGHTS
from cardnight.envs import crazy_eights_v0, old_maid_v0
from cardnight.errors import AgentError, InputError
from cardnight.evaluation import Contest

STARTER = Path(__file__).resolve().parents[2] / "examples" / "starter"
FIRST = "def act(observation):\n    return observation['action_mask'].argmax()\n"
ENV = crazy_eights_v0.env()


@pytest.fixture(autouse=True)
def own_imports(empty_folder, monkeypatch):
    monkeypatch.setattr(sys, "path", sys.path[:])


def student(name, code=FIRST):
    (folder := Path(name)).mkdir(parents=True)
    (folder / "bot.py").write_text(code)
    return name


def program(name, *lines, top=""):
    """It runs these lines for each decision, and then answers with the first legal move."""
    body = "".join(f"    {line}\n" for line in (*lines, "print(seen['legal'][0])"))
    start = f"import json, os, sys, time\n{top}\nfor seen in map(json.loads, sys.stdin):\n"
    Path(f"{name}.py").write_text(start + body)
    return f"cmd:{shlex.quote(sys.executable)} -S {name}.py"


def test_no_fault_stops_a_tournament_and_the_gradebook_has_a_row_for_each():
    shutil.copytree(STARTER, "bots/Zoë Lee")
    student("bots/=raises", "def act(observation):\n    return 1 / 0\n")
    student("bots/typo", "def (")
    student("bots/cheat", "def act(observation):\n    return 'catch'\n")
    student("bots/random")
    for empty in "bots/nothing", "bots/__pycache__":
        Path(empty).mkdir()
    shutil.copy(SHIPPED_WEIGHTS / "old-maid.safetensors", "bots")
    words = "bots/*", f"first={program('first')}", "random", "--games", 8, "--csv", "grades.csv"
    finished = run("evaluate", "--tournament", *words, "--report", "a.html", "--workers", 1)
    assert finished.code == 0, finished.err
    with Path("grades.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = {row["agent"]: row for row in csv.DictReader(file)}
    assert {*[*rows][:4]} == {"Zoë Lee", "bots/random", "first", "random"}
    faulty = {
        "'=raises": ("errors", "bot.py, line 2"),
        "typo": ("errors", "SyntaxError"),
        "cheat": ("illegal", "wrong move"),
        "bots/nothing": ("errors", "no bot.py"),
        "bots/old-maid.safetensors": ("errors", "plays Old Maid"),
    }
    assert {*[*rows][4:]} == faulty.keys()
    for name, (kind, cause) in faulty.items():
        assert int(rows[name]["forfeits"]) == int(rows[name][kind]) > 32
        assert cause in rows[name]["cause"]
    best = next(iter(rows.values()))
    assert (best["rank"], best["games"], best["forfeits"]) == ("1", "64", "0")
    assert float(best["low"]) < float(best["rating"]) < float(best["high"])
    assert float(best["ms_per_move"]) > 0
    assert all(
        text in finished.out for text in ("Standings: 64 games each", "ms a move", "Zoë Lee")
    )


@pytest.mark.parametrize("players", [2, 5])
def test_the_standings_win_rates_are_over_every_seat_that_an_agent_had(players):
    env, field = crazy_eights_v0.env(players=players), ["random", "expert", "greedy"]
    found = Contest(env, 1000).tournament(field)
    rows = {row["agent"]: row for row in found.rows()}
    assert [*rows] == ["expert", "greedy", "random"]
    for name, elo in Contest(env, 1000).round_robin(field).ratings:
        assert rows[name]["rating"] == pytest.approx(elo.value, abs=elo.high - elo.low)
    alone = sum(each.win_rate.value for each in found.results if each.agent == "expert")
    against = sum(1 - each.win_rate.value for each in found.results if each.opponent == "expert")
    assert rows["expert"]["win_rate"] == pytest.approx((alone + against / (players - 1)) / 4)
    assert rows["expert"]["games"] == (2000 if players == 2 else 4000)


def test_few_agents_have_a_process_at_once_and_that_changes_no_result(monkeypatch):
    bots, most, tell = [student(f"s{n}") for n in range(10)], [0], processes._tell_keeper
    monkeypatch.setattr(
        processes, "_tell_keeper", lambda pid: (tell(pid), most.append(len(processes._KEPT)))
    )
    found = Contest(ENV, 4).tournament([*bots, "greedy"])
    assert (max(most) - most[-1], most[1] - most[-1]) == (8, 1)
    alone = Contest(ENV, 4).tournament(["s9", "greedy"]).results[0]
    assert alone in found.results


def test_the_order_of_the_entries_does_not_rank_bots_that_play_by_chance():
    rows = Contest(ENV, 8).tournament(dict.fromkeys(range(30), "random")).rows()
    ratings = [row["rating"] for row in sorted(rows, key=lambda row: int(row["agent"]))]
    assert abs(np.corrcoef(ratings, range(30))[0, 1]) < 0.6


@pytest.mark.skipif(sys.platform != "linux", reason="needs a name that is not UTF-8")
def test_no_name_or_error_spoils_the_gradebook():
    loud = student("Zo\udceb", "def act(seen):\n    raise ValueError('\\x1b[2J\\udcff\\n' * 10**5)")
    printed = succeed("evaluate", "--tournament", loud, "random", "--games", 2, "--csv", "a.csv")
    _, _, last = Path("a.csv").read_text("utf-8-sig").splitlines()
    assert last.startswith("2,Zo?,") and "line 2" in last
    assert len(printed) < 5000 and "\x1b[2J" not in printed


def test_a_folder_is_named_after_itself_and_is_never_taken_for_a_run():
    assert load_agent(Path(student("class/ann")), ENV).name == "ann"
    assert scores("class/ann/", "--vs", "random", "--games", 2)["results"][0]["agent"] == "ann"
    shutil.copy(SHIPPED_WEIGHTS / "crazy-eights.safetensors", "class/ann/agent.safetensors")
    assert "holds two agents: name class/ann/bot.py or" in refusal("evaluate", "class/ann")


def test_two_agents_of_one_name_are_told_apart():
    one, two = (lambda seen: seen["action_mask"].argmax() for _ in range(2))
    found = Contest(ENV, 2).round_robin([one, two, student("a/ann"), student("b/ann")])
    assert {name for name, _ in found.ratings} == {"<lambda>", "<lambda> (2)", "a/ann", "b/ann"}


@pytest.mark.skipif(not shutil.which("node"), reason="needs Node")
@pytest.mark.parametrize("options", [{}, {"players": 3, "special": True, "wild": "J"}])
def test_the_two_starter_bots_make_the_same_moves(options):
    agents = [STARTER, f"cmd:node {shlex.quote(str(STARTER / 'bot.js'))}"]
    python, script = Contest(crazy_eights_v0.env(**options), 60).versus(agents, "random").results
    assert python[1:] == script[1:]


def test_the_starter_bot_beats_random():
    assert Contest(ENV, 600).versus(STARTER, "random").results[0].win_rate.low > 0.5


def test_a_program_is_told_what_its_seat_sees_and_nothing_else():
    agent = program("spy", "print(json.dumps(seen), file=open('told', 'w'), flush=True)")
    (env := crazy_eights_v0.env(players=3, history=40, powers={"QS": "draw 5"})).reset(seed=3)
    for _ in range(12):
        env.step(env.last()[0]["action_mask"].argmax())
    seen, table = env.last()[0], env.describe()
    assert load_agent(agent, env).act(seen) == seen["action_mask"].argmax()
    told, seat = json.loads(Path("told").read_text()), table["seat"]
    hands = table["hands"][seat:] + table["hands"][:seat]
    assert (told["hand"], told["hand_sizes"]) == (hands[0], [*map(len, hands)])
    assert (told["top"], told["stock_size"]) == (table["discards"][-1], len(table["stock"]))
    assert (told["suit"][0].upper(), told["powers"]) == (table["suit"], {"QS": "draw 5"})
    assert told["legal"] == [env.game.action_names[at] for at in seen["action_mask"].nonzero()[0]]
    assert "play" in {event["kind"] for event in told["history"]}
    hidden = {*hands[1], *hands[2], *table["stock"]} - {"QS"}
    assert not [card for card in hidden if f'"{card}"' in Path("told").read_text()]


def test_an_old_maid_observation_as_data():
    (env := old_maid_v0.env(players=3, tease=True)).reset(seed=0)
    env.step(0)
    told, table = old_maid_v0.as_data(env.last()[0]), env.describe()
    assert (told["phase"], told["raised_at"], told["offerer"]) == ("take", table["raised"], 2)
    assert (told["hand"], told["pairs"]) == (table["hands"][table["seat"]], len(table["pairs"]))
    assert json.loads(json.dumps(told))["legal"][-1] == f"position {len(table['fan']) - 1}"


def test_a_program_plays_in_an_env_that_can_be_pickled():
    env = gymnasium.make("cardnight/CrazyEights-v0", opponents=[program("first")]).unwrapped
    env.reset(seed=1)
    pickled = pickle.dumps(env)
    assert b"_Pipes" not in pickled
    ends = []
    for each in env, pickle.loads(pickled):
        while not (step := each.step(each.action_masks().argmax()))[2]:
            pass
        ends.append((step[1], each.describe()))
    assert ends[0] == ends[1]


@pytest.mark.parametrize(
    ("fault", "kind", "cause"),
    [
        ("time.sleep(99)", "timeouts", "must flush"),
        ("sys.exit(3)", "errors", "ended, with status 3"),
        ("os.write(1, b'x' * 10**6)", "errors", "more than a move"),
        ("os.write(1, b'draw\\n' * 10**6)", "errors", "more than a move"),
        ("print(1); continue", "illegal", "'1', which is not in"),
        ("os.write(1, b'\\xff\\n'); continue", "illegal", "not in"),
    ],
)
def test_one_fault_of_a_program_costs_one_game(fault, kind, cause):
    once = f"if next(calls) == 3 and not os.path.exists('failed'): open('failed', 'w'); {fault}"
    agent = program("faulty", once, top="calls = iter(range(999))")
    conduct = Contest(ENV, 6, move_time=0.3).tournament([agent, "random"]).conduct[agent]
    assert (conduct.forfeits, getattr(conduct, kind)) == (1, 1)
    assert cause in conduct.cause


def test_a_program_may_start_slowly_and_answer_as_windows_or_json_would():
    answer = "os.write(1, f'\\ufeff{json.dumps(seen[\"legal\"][0])} \\r\\n'.encode()); continue"
    agent = program("slow", answer, top="time.sleep(0.6)")
    assert Contest(ENV, 4, move_time=0.4).tournament([agent, "random"]).forfeits[agent] == 0


def test_one_that_always_dies_is_not_started_for_ever(monkeypatch):
    monkeypatch.setitem(isolated.MOST_IN_A_ROW, isolated.ERROR, 3)
    agent = program("dies", top="print(file=open('starts', 'a')); sys.exit()")
    assert "failed 3 times" in Contest(ENV, 40).tournament([agent, "random"]).conduct[agent].cause
    assert 3 <= len(Path("starts").read_text()) < 20  # Of 40 games.


def test_outside_a_tournament_a_programs_fault_is_an_error():
    with pytest.raises(AgentError, match="ended, with status 0"):
        Contest(ENV, 2).versus(program("quits", "break"), "random")
    with pytest.raises(InputError, match="no program 'nodee'"):
        Contest(ENV, 2).tournament(["cmd:nodee bot.js", "random"])


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["bot.js"], '"cmd:node bot.js"'),
        (["cmd:"], "no program"),
        (["cmd:node 'bot.js"], "No closing quotation"),
        (["--tournament", "random"], "from 2 to 200"),
        (["--tournament", "random", "nobody"], "unknown"),
        (["--tournament", "random", "greedy", "--errors", "raise"], "use --round-robin"),
        (["--tournament", "random", "greedy", "--review"], "cannot be used with --review"),
    ],
)
def test_bad_input_is_one_message(words, message):
    Path("bot.js").write_text("console.log('draw');")
    assert message in refusal("evaluate", *words)
