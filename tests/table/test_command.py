"""play.py's flags, and the server that it starts."""

import os
import re
import shutil
import signal
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace

import pytest
from helpers.card_table import NO_RUNS, connect, draft, eights, maid, move, new_dealer
from starlette.testclient import TestClient

from cardnight import commandline
from cardnight.agents import agent_names
from cardnight.agents.loading import SHIPPED_WEIGHTS
from cardnight.agents.weights_file import WEIGHTS_FILE, Trained, load_weights, save_weights
from cardnight.envs.games import GAMES
from cardnight.envs.records import load_record
from cardnight.errors import InputError
from cardnight.table import command
from cardnight.table.evening.organiser import Organiser
from cardnight.table.evening.plan import Plan
from cardnight.table.evening.start_screen import start_screen
from cardnight.table.web import launch
from cardnight.table.web.invitations import Keys

PLAY = str(Path(__file__).parents[2] / "play.py")


def parsed(*words):
    parser = commandline.new_parser("", command.add_arguments)
    return parser.parse_args(map(str, words))


def test_vs_a_run_goes_straight_to_a_game_under_its_rules(tmp_path):
    rules = eights(players=3, special="skip")
    weights = load_weights(SHIPPED_WEIGHTS / "crazy-eights.safetensors").weights
    save_weights(tmp_path / WEIGHTS_FILE, Trained(rules, weights), steps=1)
    organiser = Organiser(0, NO_RUNS)
    plan = command.plan_from(parsed("--vs", tmp_path, "--seat", 1), organiser)
    assert (plan.rules, plan.skip_start_screen) == (rules, True)
    game = new_dealer(organiser=organiser).deal(plan.draft()).game
    assert [seat.agent for seat in game.seats] == [tmp_path.name, None, tmp_path.name]
    changed = command.plan_from(parsed("--vs", tmp_path, "--players", 5), organiser)
    assert changed.rules == eights(players=5, special="skip")


def test_the_default_is_the_start_screen_with_the_champion():
    plan = command.plan_from(parsed(), Organiser(0, NO_RUNS))
    assert (plan.lineup, plan.skip_start_screen) == ((None, "champion"), False)
    watching = command.plan_from(
        parsed("--watch", "--players", 3, "--vs", "random", "greedy"), Organiser()
    )
    assert watching.lineup == ("random", "greedy", "random")


def test_people_get_a_table_that_is_large_enough():
    organiser = Organiser(0, NO_RUNS)
    plan = command.plan_from(
        parsed("--lan", "--people", "Mum", "Mia", "Ben", "--vs", "expert"), organiser
    )
    seats = start_screen(new_dealer(), plan.draft(), lan=True)["seats"]
    assert [(each["name"], each["agent"], each["elsewhere"]) for each in seats] == [
        ("Mum", None, False),
        ("Mia", None, True),
        ("Ben", None, True),
        ("Fox", "expert", False),
    ]


def test_every_run_is_listed_under_a_name_of_its_own(tmp_path):
    files = [f"runs/{run}/{WEIGHTS_FILE}" for run in ("sweep/seed-1", "other/seed-1", "expert")]
    given = [f"{name}/{file}" for file in (WEIGHTS_FILE, "best.safetensors") for name in "ab"]
    for file in map(tmp_path.joinpath, files + given):
        file.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(SHIPPED_WEIGHTS / "crazy-eights.safetensors", file)
    organiser = Organiser(0, tmp_path / "runs")
    for file in given:
        organiser.add_agent(str(tmp_path / file), eights())
    assert {each.label for each in organiser.agents(eights().game).values() if each.own} == {
        *("a", "b", "best.safetensors", "b/best.safetensors"),
        *("sweep/seed-1", "other/seed-1", "runs/expert"),
    }


def test_the_start_screen_offers_every_rule_of_play():
    everything = eights(match=True, special=True, draw="until_playable")
    for rules in everything, maid(players=2):
        form = start_screen(new_dealer(), Plan(rules, (None, "champion")).draft(), lan=False)
        left_out = rules.options.specs().keys() - {field["name"] for field in form["fields"]}
        assert left_out <= {"players", "reward", "max_steps", "show_rules"}
        published = [each for each in form["rule_sets"] if each["id"] is None]
        assert len(published) == len(rules.game.rule_sets)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("--vs champoin", "Did you mean 'champion'"),
        ("--vs random greedy", "room for 1"),
        ("--seat 2", "--seat must be"),
        ("--seed -1", "seed must be"),
        ("--port 70000", "port must be"),
        ("--tease", "option of Old Maid"),
        ("--watch --seat 0", "--watch seats none"),
        ("--terminal --port 0", "--port is for the browser"),
        ("--save game.json", "needs --terminal"),
        ("--terminal --save no/such/game.json", "folder that exists"),
        ("--people Mia Ben Mum --players 2", "3 people, but the table has 2 seats"),
        ("--people Mia mia", "two people are called mia"),
        ("--people Mia Ben --name Mum", "--people names them all"),
        ("--terminal --lan", "--lan is for the browser"),
        ("--resume --match", "--match cannot change a saved game"),
        ("--resume --store {}/none.sqlite3", "holds no unfinished game"),
        ("--replay game.json --players 3", "--players cannot change a saved game"),
    ],
)
def test_a_wrong_flag_is_refused(words, message, tmp_path):
    with pytest.raises(InputError, match=message):
        command.play(parsed(*(word.format(tmp_path) for word in words.split())))


def test_warming_up_asks_every_agent_and_the_slow_ones_last(monkeypatch):
    asked = []

    def load(name, _rules):
        def act(observation):
            assert observation["action_mask"].sum() > 1
            asked.append(name)

        return SimpleNamespace(slow=name == "search", act=act, preferences=act)

    monkeypatch.setattr(launch, "load_agent", load)
    launch._warm_up(eights())
    assert set(asked) == {name for game in GAMES.values() for name in agent_names(game)}
    assert set(asked[asked.index("search") :]) == {"search"}


def test_the_addresses_for_other_devices_come_from_the_interfaces(monkeypatch):
    found = {
        "lo": "127.0.0.1",
        "docker0": "172.17.0.1",
        "wlan0": "192.168.1.20",
        "eth0": "10.0.0.5",
    }
    addresses = {
        name: [SimpleNamespace(family=socket.AF_INET, address=at)] for name, at in found.items()
    }
    monkeypatch.setattr("psutil.net_if_addrs", lambda: addresses)
    stats = {name: SimpleNamespace(isup=name != "eth0") for name in found}
    monkeypatch.setattr("psutil.net_if_stats", lambda: stats)
    *joining, warning = launch._directions("0.0.0.0", 8808, keys := Keys("secret", "open"))
    assert [line.split()[-1] for line in joining] == [
        "http://192.168.1.20:8808/?invitation=open",
        "http://172.17.0.1:8808/?invitation=open",
    ]
    assert warning.startswith("Keep the first address to yourself")
    stats.clear()
    assert "on no network" in launch._directions("0.0.0.0", 8808, keys)[0]


@pytest.mark.parametrize(("address", "status"), [("0.0.0.0", 403), ("localhost", 200)])
def test_beyond_loopback_a_visitor_needs_a_key(address, status, monkeypatch, capsys):
    def visit(server, listeners):
        listeners[0].close()
        client = TestClient(server.config.app, "http://127.0.0.1")
        assert client.get("/api/lobby").status_code == status
        client.get(
            re.search(r"http://\S+", capsys.readouterr().out)[0].replace("localhost", "127.0.0.1")
        )
        visited.append(client.get("/api/lobby").json()["host"])

    visited = []
    monkeypatch.setattr(launch._Server, "run", visit)
    monkeypatch.setattr(launch, "_warm_up", lambda _: None)
    command.play(parsed("--host", address, "--port", "0", "--no-browser"))
    assert visited == [True]


def test_before_installing_it_says_how_to(tmp_path):
    result = subprocess.run([sys.executable, "-IS", PLAY], capture_output=True, cwd=tmp_path)
    assert result.returncode == 1
    assert b"pip install" in result.stderr
    assert b"Traceback" not in result.stderr


@pytest.mark.skipif(sys.platform != "linux", reason="needs a second loopback address")
def test_a_port_that_is_in_use_on_another_address_counts_as_taken():
    with socket.create_server(("127.0.0.2", 0)) as other_table:
        taken = other_table.getsockname()[1]
        with launch.listen("127.0.0.1", taken) as listener:
            assert listener.getsockname()[1] != taken


posix_signals = pytest.mark.skipif(sys.platform == "win32", reason="sends POSIX signals")
STUCK_BOT = """
import time

def make(env):
    def act(observation):
        print("thinking", flush=True)
        time.sleep(600)
    return act
"""


@contextmanager
def running(folder, *words, **environment):
    with subprocess.Popen(
        [sys.executable, "-X", "importtime", PLAY, *map(str, words)],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=(folder / "stderr").open("w"),
        text=True,
        cwd=folder,
        env=os.environ | environment,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        try:
            yield process
        finally:
            process.kill()
    assert not re.search(r"Traceback|\| +torch\b", (folder / "stderr").read_text())


@posix_signals
def test_the_server_avoids_a_taken_port_opens_the_browser_and_stops_behind_a_slow_agent(tmp_path):
    (browser := tmp_path / "browser").write_text('#!/bin/sh\necho "opened $1"\n')
    browser.chmod(0o755)
    (tmp_path / "stuck.py").write_text(STUCK_BOT)
    with launch.listen("127.0.0.1", 0) as other_program, ThreadPoolExecutor() as pool:
        taken = other_program.getsockname()[1]
        words = "--port", taken, "--vs", "stuck.py", "--seed", 0
        with running(tmp_path, *words, BROWSER=str(browser)) as server:
            assert f"Port {taken} is taken" in server.stdout.readline()
            address = re.search(r"http://127\.0\.0\.1:\d+/", server.stdout.readline())[0]
            assert server.stdout.readline() == f"opened {address}\n"
            with connect(address) as client:
                assert "cardnight" in client.get("/").text
                setup = draft("stuck.py", None, free_draw=True)  # So that the bot has a choice.
                game = client.post("/api/games", json=setup).json()["id"]
                pool.submit(move, client, f"/api/games/{game}", "go on")
                assert server.stdout.readline() == "thinking\n"
                server.send_signal(signal.SIGINT)
                assert (server.stdout.read(), server.wait(120)) == ("The table is closed.\n", 0)


@posix_signals
def test_the_terminal_saves_when_it_is_told_to_stop(tmp_path):
    words = "--terminal", "--vs", "random", "--seed", 5, "--save", "game.json"
    with running(tmp_path, *words, PYTHONUNBUFFERED="1") as terminal:
        assert any("Your turn" in line for line in terminal.stdout)
        terminal.terminate()
        assert "Saved to game.json." in terminal.stdout.read()
    assert load_record(tmp_path / "game.json").seed == 5
