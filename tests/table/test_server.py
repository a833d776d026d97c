"""The JSON API and its guards."""

import json
import shutil
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from helpers.card_table import (
    ScriptedRoom,
    at_table,
    connect,
    draft,
    eights,
    listening,
    play_out,
    serving,
)
from helpers.deals import CrazyEights

from cardnight.agents.loading import SHIPPED_WEIGHTS
from cardnight.agents.weights_file import WEIGHTS_FILE
from cardnight.envs.records import MAX_RECORD_BYTES, read_record
from cardnight.table.evening.organiser import Organiser
from cardnight.table.web.guards import OwnPagesOnly
from cardnight.table.web.routes import MAX_BODY_BYTES

SEED = 918_273_645
TWO = draft(None, "heuristic")
JSON = {"content-type": "application/json"}


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("runs")
    for name, game in (("mine", "crazy-eights"), ("maids", "old-maid"), ("broken", None)):
        (folder / name).mkdir()
        (folder / name / WEIGHTS_FILE).write_text("damaged")
        if game:
            shutil.copy(SHIPPED_WEIGHTS / f"{game}.safetensors", folder / name / WEIGHTS_FILE)
    return folder


@pytest.fixture(scope="module")
def room(runs):
    return ScriptedRoom(organiser=Organiser(SEED, runs))


@pytest.fixture(scope="module")
def client(room):
    with serving(room) as address, connect(address) as client:
        yield client


def start(client, *seats, **options):
    asked = draft(*(seats or (None, "heuristic")), **options)
    return client.post("/api/games", json=asked).raise_for_status().json()


def move(client, table, name=None):
    view = table["view"]
    automatic = "next round" if view["waiting"] == "next_round" else "go on"
    name = name or (view["choices"][0]["move"] if view["choices"] else automatic)
    body = {"move": name, "version": view["version"]}
    return client.post(f"/api/games/{table['id']}/moves", json=body).raise_for_status().json()


def test_no_reply_tells_a_hidden_card_or_the_seed_until_the_match_is_over(client, room):
    table = start(client, match=True, special=True)
    path, seed = f"/api/games/{table['id']}", room.game(table["id"]).record().seed
    while (view := table["view"])["waiting"] != "nothing":
        assert str(seed)[:6] not in json.dumps(table)
        assert view["result"] or set(view["hands"][1]) == {None}
        if view["result"] or view["version"] % 20 == 0:
            unfinished = view["round"] + bool(view["result"])
            assert client.get(f"{path}/review/{unfinished}/0").status_code == 400
        table = move(client, table)
    assert view["round"] > 1
    assert read_record(client.get(f"{path}/record").content).seed == seed
    assert None not in client.get(f"{path}/review/1/0").json()["view"]["hands"][1]


def test_a_game_is_saved_and_ended(client):
    table = move(client, start(client))
    record = client.get(f"/api/games/{table['id']}/record").content
    client.post(f"/api/games/{table['id']}/end", json={"version": 1}).raise_for_status()
    assert client.get(f"/api/games/{table['id']}").json() == {
        "error": "That game is no longer open."
    }
    replay = client.post("/api/replays", content=record, headers=JSON).json()
    assert client.get(f"/api/games/{replay['id']}/review/1/1").json()["steps"] == 1


def test_a_move_sent_twice_is_made_once(client):
    table, other = start(client), start(client)
    with ThreadPoolExecutor(4) as pool:
        replies = list(pool.map(lambda _: move(client, table), range(4)))
    assert sorted(reply.get("stale", False) for reply in replies) == [False, True, True, True]
    assert client.get(f"/api/games/{table['id']}").json()["view"]["version"] == 1
    assert client.get(f"/api/games/{other['id']}").json()["view"] == other["view"]


def test_a_refused_move_changes_nothing(client):
    table = start(client)
    reply = move(client, table, "go on")
    assert (reply["refused"], reply["view"]) == ("The table is waiting for you.", table["view"])


def test_the_page_may_choose_only_listed_agents(client, runs):
    forms = [form(client, None, "random", game=game) for game in ("crazy-eights", "old-maid")]
    own = [[agent["label"] for agent in each["agents"] if agent["own"]] for each in forms]
    assert own == [["mine"], ["maids"]]
    assert str(runs) not in json.dumps(forms)
    table = start(client, None, "mine")
    assert (table["seats"][1]["agent"], table["coach"]) == ("mine", "mine")
    for agent in str(runs / "mine"), "random:Random", "../mine", "broken":
        reply = client.post("/api/games", json=draft(None, agent))
        assert (reply.status_code, reply.json()["error"][:13]) == (400, "unknown agent")


def form(client, *seats, **options):
    return client.post("/api/form", json=draft(*seats, **options)).raise_for_status().json()


def named(name, **more):
    return draft({"name": name, **more}, "random")


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"game": "snap"}, "unknown game"),
        (draft(*["random"] * 9), "“Players” must be"),
        (draft(*["random"] * 13), "length <= 12"),
        (draft(None, "random", hand_size=1), "“Hand size” must be"),
        (draft(None, "random", colour=1), "unknown Crazy Eights option"),
        (draft(None, "random", **{"\ud800": 1}), "cannot read the request"),
        ({"options": 3}, "$.options"),
        ({"seats": ["Mia"]}, "$.seats[0]"),
        (draft(None, 3), "$.seats[1].agent"),
        (draft({"name": "Mia"}, {"name": "Mia"}), "two people are called Mia"),
        (named("Mia", elsewhere=True), "start the table with --lan"),
        ({"pace": "warp"}, "unknown pace"),
        (named("e" + "\u0301" * 500), "1 to 20 characters"),
        (named("\u200d"), "1 to 20 characters"),
        (named("a\u202eb"), "printable"),
        (named("x" * 21), "1 to 20 characters"),
        (named(["x"]), "$.seats[0].name"),
        (named("a\nb"), "printable"),
    ],
)
def test_a_wrong_request_is_told_why(client, changes, message):
    reply = client.post("/api/games", content=json.dumps(TWO | changes), headers=JSON)
    assert reply.status_code == 400
    assert message in reply.json()["error"]


@pytest.mark.parametrize(
    ("typed", "seated"),
    [
        ("👨‍👩‍👧‍👦" * 20, "👨‍👩‍👧‍👦" * 20),
        ("🏴󠁧󠁢󠁷󠁬󠁳󠁿 \U0001fa77", "🏴󠁧󠁢󠁷󠁬󠁳󠁿 \U0001fa77"),
        ("e\u0301" * 20, "é" * 20),
        (" Mia\u00a0Rose ", "Mia\u00a0Rose"),
    ],
    ids=["joined", "flag and new", "decomposed", "spaces"],
)
def test_a_name_is_counted_as_it_is_read(client, typed, seated):
    table = start(client, {"name": typed}, "random")
    record = read_record(client.get(f"/api/games/{table['id']}/record").content)
    assert table["seats"][0]["name"] == record.seats[0].name == seated


@pytest.mark.parametrize(
    "where", ["1/9999", "7/0", "0/0", "1/-1", "1/x", f"1/{'9' * 5000}"], ids=len
)
def test_a_review_step_that_does_not_exist_is_refused(client, room, where):
    game_id = room.add(play_out(at_table(CrazyEights("3H 4H", "5H 8C", starter="9H")))).id
    assert client.get(f"/api/games/{game_id}/review/{where}").status_code in (400, 403, 404)


@pytest.mark.parametrize("body", ["", "[]", '{"move": "draw"}', '{"version": 0, "move": [1]}'])
def test_a_malformed_move_is_refused(client, body):
    path = f"/api/games/{start(client)['id']}"
    assert client.post(f"{path}/moves", content=body, headers=JSON).status_code == 400
    assert client.get(path).json()["view"]["version"] == 0


def test_bodies_have_a_type_and_a_limit(client):
    assert client.post("/api/games", content=json.dumps(TWO)).status_code == 415
    for path, limit in (("/api/games", MAX_BODY_BYTES), ("/api/replays", MAX_RECORD_BYTES)):
        assert client.post(path, content=b" " * limit, headers=JSON).status_code == 400
        reply = client.post(path, content=iter([b" " * limit, b" "]), headers=JSON)
        assert (reply.status_code, f"{limit:,} bytes" in reply.text) == (413, True)


@pytest.mark.parametrize(
    "headers",
    [
        {"host": "cards.example"},
        {"host": "localhost.cards.example"},
        {"host": "cards.example@localhost"},
        {"host": "192.0.2.1"},
        {"origin": "http://cards.example"},
        {"origin": "http://127.0.0.1:1"},
        {"origin": "null"},
        {"sec-fetch-site": "cross-site"},
    ],
    ids=str,
)
def test_a_foreign_host_or_origin_is_refused(client, headers):
    assert client.get("/api/setup", headers=headers).status_code == 403
    assert client.post("/api/games", json=TWO, headers=headers).status_code == 403


def test_the_tables_own_names_are_accepted(client):
    for host in ("localhost:8808", "127.0.0.1", "[::1]:80"):
        reply = client.get("/", headers={"host": host, "origin": f"http://{host}"})
        assert reply.status_code == 200
        assert "default-src 'self'" in reply.headers["content-security-policy"]
    on_the_network = OwnPagesOnly(None, "0.0.0.0")
    assert on_the_network._is_own("192.0.2.1:8808")
    assert not on_the_network._is_own("cards.example:8808")


def test_the_machines_own_name_is_accepted_on_the_network(monkeypatch):
    monkeypatch.setattr("socket.gethostname", lambda: "Kitchen.home")
    assert OwnPagesOnly(None, "0.0.0.0")._is_own("kitchen.local:8808")
    assert not OwnPagesOnly(None, "0.0.0.0")._is_own("attic.local:8808")
    assert not OwnPagesOnly(None, "127.0.0.1")._is_own("kitchen.local:8808")


def test_only_the_static_folder_is_served(client):
    assert client.get("/static/main.js").headers["content-type"].startswith("text/javascript")
    assert client.get("/static/%2e%2e/server.py").status_code == 404


def test_open_games_have_a_limit_and_only_one_that_no_screen_shows_makes_way():
    with serving(room := ScriptedRoom(limit=2)) as url, connect(url) as client:
        shown, left = (f"/api/games/{start(client)['id']}" for _ in range(2))
        with listening(client, shown) as read:
            before, third = read(), f"/api/games/{start(client)['id']}"
            assert [f"/api/games/{each.opened.id}" for each in room.channels] == [shown, third]
            with listening(client, left) as read_too:
                read_too()
                assert (client.get(third).status_code, before["view"]["version"]) == (429, 0)


def test_a_thinking_agent_does_not_hold_up_another_game(client, room):
    thinking, done = threading.Event(), threading.Event()

    def think(_observation):
        thinking.set()
        assert done.wait(60)
        return eights().game.action_names.index("5H")

    game = at_table(CrazyEights("3H 4H", "5H 6H", starter="9H"))
    game._agents[1].slow, game._agents[1].act = True, think
    game.play("3H")
    slow = client.get(f"/api/games/{room.add(game).id}").json()
    with ThreadPoolExecutor(1) as pool:
        thought = pool.submit(move, client, slow)
        assert thinking.wait(60)
        table = start(client)
        while table["view"]["waiting"] != "nothing":
            table = move(client, table)
        assert not thought.done()
        done.set()
        assert thought.result()["view"]["pile"][-1] == "5H"


def test_an_unfinished_game_is_saved_only_if_it_is_one_persons(client):
    for lineup, status in (([None, "heuristic"], 200), ([None, None], 409)):
        table = start(client, *lineup)
        path = f"/api/games/{table['id']}/record"
        assert table["can_save"] == (status == 200)
        assert client.get(path).status_code == status


def test_the_start_screen_is_told_the_levels_the_target_and_what_is_wrong_with_a_name(client):
    match = form(client, None, "greedy", "greedy", match=True)
    assert [*match["levels"].values()] == ["greedy", "heuristic", "expert", "champion"]
    assert [seat["level"] for seat in start(client)["seats"]] == [None, "Medium"]
    assert match["book"]["implied"] == {"target": 150}
    problems = [
        form(client, {"name": "Mia"}, {"name": name})["problem"]
        for name in ("👩‍🚀" * 20, "x" * 21, "MIA")
    ]
    assert [bool(each) for each in problems] == [False, True, True]


def test_the_start_screens_errors_use_its_own_words(client):
    too_few = form(client, None, "random", ranks="678", hand_size=9)["problem"]
    assert "with a “Hand size” of 9" in too_few
    assert form(client, None, "random", match=True, target=0)["problem"].startswith("“Target” must")


def test_a_hidden_tab_moves_the_agents_only_while_no_screen_shows_the_game(client):
    path = f"/api/games/{start(client, 'heuristic', 'heuristic')['id']}"
    assert client.post(f"{path}/glance").json()["view"]["version"] == 1
    with listening(client, path, "paused") as read:
        assert read()["view"]["version"] == 1
        assert client.post(f"{path}/glance").json()["view"]["version"] == 1
