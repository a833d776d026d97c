"""One bad agent does not spoil an evaluation."""

import json
import multiprocessing
import subprocess
import sys
from pathlib import Path

import pytest
from helpers.commands import refusal, scores, succeed

import cardnight
from cardnight.agents import load_agent
from cardnight.envs import crazy_eights_v0, replay
from cardnight.errors import AgentError, InputError
from cardnight.evaluation import Contest, Keep, Workers

FIRST = "observation['action_mask'].argmax()"


@pytest.fixture(autouse=True)
def own_imports(empty_folder, monkeypatch):
    monkeypatch.setattr(sys, "path", sys.path[:])


def bot(name, *lines, top=""):
    """A file whose `act` has these lines, from line 4 on."""
    path = Path("bots", name)
    path.parent.mkdir(exist_ok=True)
    body = "".join(f"    {line}\n" for line in (*lines, f"return {FIRST}"))
    start = f"import os, re, sys, time; calls = []\n{top}\ndef act(observation):\n"
    path.write_text(f"{start}{body}def make():\n    return act\n")
    return path.as_posix()


def by_agent(rows):
    return {row["agent"]: row for row in rows}


def always_57(_observation):
    return 57


def test_an_offender_is_rated_last_and_the_others_as_without_it():
    contest = Contest(crazy_eights_v0.env(players=4), 2000, illegal="forfeit")
    fair = dict(contest.round_robin(["expert", "heuristic", "random"]).ratings)
    ratings = dict(contest.round_robin([always_57, "expert", "heuristic", "random"]).ratings)
    assert [*ratings] == ["expert", "heuristic", "random", "always_57"]
    assert ratings["always_57"].high < ratings["random"].low
    for name, elo in fair.items():
        assert ratings[name].value == pytest.approx(elo.value, abs=5)
        assert ratings[name].high - ratings[name].low < 1.2 * (elo.high - elo.low)


@pytest.mark.parametrize("options", [{}, {"match": True, "special": True}])
def test_the_others_play_on_at_a_table(options):
    env = crazy_eights_v0.env(players=4, **options)
    contest = Contest(env, 1200, illegal="forfeit", keep=Keep(4))
    evaluation = contest.table([always_57, "expert", "random", "random"])
    offender, expert, random = (row.win_rate for row in evaluation.results)
    assert offender.value < 0.01 < random.high < expert.low
    assert offender.value + expert.value + 2 * random.value == pytest.approx(1)
    assert evaluation.results[0].points < 1
    for game in evaluation.games:  # Each record ends before the offender's first fault.
        seat = [each.agent for each in game.seats].index("always_57")
        for step in (step for step in replay(game) if step.seat == seat):
            assert step.action == 57 or step.observation["action_mask"].sum() == 1
        assert game.played().structs["seat"] == seat


@pytest.mark.parametrize(
    ("line", "cause"),
    [("sys.exit()", "SystemExit"), ("int('x')", "ValueError"), ("re.compile('(')", "missing )")],
)
def test_a_failure_stops_the_command_and_names_the_line(line, cause):
    said = refusal("evaluate", bot("a.py", line), "--vs", "random", "--games", 4)
    assert cause in said and "a.py, line 4" in said


def test_an_exit_while_loading_is_an_error_too():
    assert "a.py, line 2" in refusal("evaluate", bot("a.py", top="sys.exit(0)"))


def test_nothing_that_an_agent_prints_gets_into_the_json():
    noise = "print('a'); os.write(1, b'b'); print('c', file=sys.__stdout__); os.system('echo d')"
    script = Path(cardnight.__file__).with_name("evaluate.py")
    words = bot("a.py", noise, top=noise), "--vs", "random", "--games", "2", "--json"
    printed = subprocess.run([sys.executable, script, *words], capture_output=True, check=True)
    assert json.loads(printed.stdout)["results"][0]["games"] == 2
    assert b"d" in printed.stderr


@pytest.mark.parametrize("name", ["my-bot.py", "random.py", "Zoë's bot v1.2.PY"])
def test_a_python_file_is_an_agent_whatever_its_name(name):
    Path(path := bot(name)).write_bytes(
        b"\xef\xbb\xbf" + Path(path).read_bytes().replace(b"\n", b"\r\n")
    )
    assert scores(path, "--vs", "random", "--games", 4)["results"][0]["agent"] == path
    assert hasattr(sys.modules["random"], "shuffle")


def test_a_file_may_name_a_factory_and_import_its_neighbour():
    bot("neighbour_of_a.py")
    top = "import neighbour_of_a\ndef other(word): assert word == 'x:y'; return neighbour_of_a.act"
    env, path = crazy_eights_v0.env(), bot("a.py", "1 / 0", top=top)
    env.reset(seed=0)
    seen = env.last()[0]
    assert load_agent(f"{path}:other:x:y", env).act(seen) == seen["action_mask"].argmax()
    assert load_agent(Path(path), env).name == str(Path(path))
    with pytest.raises(InputError, match="no function or class named 'third'"):
        load_agent(f"{path}:third", env)
    assert "no Python file at bots/b.py" in refusal("evaluate", "bots/b.py", "--errors", "forfeit")


def test_workers_need_no_copy_of_a_file():
    agent = load_agent(path := bot("a.py"), env := crazy_eights_v0.env(hand_size=2))
    Path(path).unlink()
    one, two = (Contest(env, 4100, 0, Workers(n)).versus(agent, ["random"]) for n in (1, 2))
    assert one == two


def test_each_kind_of_fault_is_counted_and_the_sound_agent_plays_as_ever():
    sound = bot("sound.py")
    Path("bots/damaged.safetensors").write_text("oops")
    kinds = {
        bot("babbles.py", "return 'hello'"): ("illegal", "is not a move"),
        bot("exits.py", "input()"): ("errors", "exits.py, line 4"),
        bot("typo.py", top="def ("): ("errors", "SyntaxError"),
        "bots/damaged.safetensors": ("errors", "did not load"),
        bot("slow.py", "time.sleep(0.3)"): ("timeouts", "late 5 times in a row"),
    }
    flags = "--games", 8, "--illegal", "forfeit", "--errors", "forfeit", "--move-time", 0.25
    output = scores("--round-robin", sound, "random", *kinds, *flags)
    rows = by_agent(output["forfeits"])
    for name, (kind, cause) in kinds.items():
        assert rows[name]["games"] == rows[name][kind] > 16
        assert cause in rows[name]["cause"]
    assert rows[sound]["games"] == 0 < rows[sound]["moves"] and rows[sound]["seconds"] > 0
    assert {row["agent"] for row in output["ratings"][:2]} == {sound, "random"}
    assert output["results"][0] == scores(sound, "--vs", "random", "--games", 8)["results"][0]
    assert multiprocessing.active_children() == []


@pytest.mark.parametrize(
    ("fault", "kind"),
    [("re.match('(a+)+b', 'a' * 99)", "timeouts"), ("os._exit(3)", "errors"), ("1 / 0", "errors")],
)
def test_one_bad_move_costs_one_game_and_the_other_games_keep_their_memory(fault, kind):
    Path("a.py").write_text(f"""
import os, re
class Player:
    history, played = 200, 0
    def new_game(self):
        return Player()
    def act(self, observation):
        if self.played == 2 and not os.path.exists("failed"):
            open("failed", "w").close()
            {fault}
        mine = (observation["history"][:, 1] == 1).sum()
        assert self.played or mine < 10, "it has lost its memory"
        self.played += 1
        return {FIRST}
make = Player
""")
    contest = Contest(crazy_eights_v0.env(free_draw=True), 12, errors="forfeit", move_time=0.5)
    conduct = contest.versus("a.py", ["heuristic"]).conduct["a.py"]
    assert (conduct.forfeits, getattr(conduct, kind)) == (1, 1)


def test_each_flag_forgives_only_its_own_fault():
    env = crazy_eights_v0.env()
    with pytest.raises(AgentError, match="ZeroDivisionError"):
        Contest(env, 4, illegal="forfeit", move_time=9).versus(lambda _: 1 / 0, ["random"])
    with pytest.raises(AgentError, match="wrong move: 'no' is not a move"):
        Contest(env, 4, errors="forfeit").versus(lambda _: "no", ["random"])
    assert "SyntaxError" in refusal("evaluate", bot("a.py", top="def ("), "--move-time", 1)
    assert "unknown" in refusal("evaluate", "heuristc", "--errors", "forfeit")
    assert "move time must be" in refusal("evaluate", "random", "--move-time", 0)


def test_the_report_gives_the_kinds_the_time_and_a_cause():
    words = bot("a.py", "[][0]"), "--vs", "random", "--games", 4, "--errors", "forfeit"
    report = succeed("evaluate", *words)
    assert all(part in report for part in ("out of time", "ms a move", "IndexError", "line 4"))


def test_under_penalty_scoring_a_forfeit_is_the_worst_score():
    env = crazy_eights_v0.env(players=3, match=True, scoring="penalty", target=40)
    evaluation = Contest(env, 600, illegal="forfeit").table([always_57, "expert", "random"])
    offender, expert, random = evaluation.results
    assert (offender.win_rate.value, round(offender.points)) == (0, 40)
    assert expert.points < random.points
    assert expert.win_rate.low > random.win_rate.high
    assert "penalty points" in evaluation.tables(by_seat=False)[0].columns
