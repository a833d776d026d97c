"""A table under --lan: invitations, seats on other devices, and the server's own clock."""

from contextlib import ExitStack
from types import SimpleNamespace

import pytest
from helpers.card_table import (
    ScriptedRoom,
    at_table,
    connect,
    eights,
    listening,
    move,
    new_game,
    play_out,
    serving,
)
from helpers.deals import CrazyEights

from cardnight.table.game.table_game import Waiting
from cardnight.table.web import channel
from cardnight.table.web.invitations import Keys
from cardnight.table.web.server import new_app

KEYS = Keys("the-hosts-key", "the-invitation")
HANDS = ["3H 4H 7S", "5H 6H 9S", "TH QH KS", "2H 2D 2C"]


@pytest.fixture(scope="module")
def lan():
    room = ScriptedRoom()
    with serving(room, keys=KEYS) as address, ExitStack() as clients:

        def visitor(query=""):
            client = clients.enter_context(connect(address))
            client.get(f"/?{query}")
            return client

        guest = lambda: visitor(f"invitation={KEYS.invitation}")  # noqa: E731
        people = {"host": visitor(f"key={KEYS.host}"), "ben": guest(), "mum": guest()}
        yield SimpleNamespace(room=room, visitor=visitor, guest=guest, **people)


def seated(lan, game):
    """Mia is the host, and Ben and Mum are guests. Gives the game's path."""
    path = f"/api/games/{lan.room.add(game, pace='instant', elsewhere=(1, 2)).id}"
    for seat, guest in ((1, lan.ben), (2, lan.mum)):
        guest.post(f"{path}/seats/{seat}/join").raise_for_status()
    return path


@pytest.fixture
def path(lan):
    return seated(lan, at_table(CrazyEights(*HANDS, starter="9H"), people=(0, 1, 2)))


def every_route(path):
    for route in new_app(ScriptedRoom(), None).routes:
        url = route.path.replace("/api/games/{id}", path).replace("/static", "/static/main.js")
        for part in ("{round:int}", "{step:int}", "{seat:int}", "{number:int}", "{id}"):
            url = url.replace(part, "0")
        yield "POST" if "POST" in (getattr(route, "methods", None) or ()) else "GET", url


def test_a_stranger_is_served_nothing(lan, path):
    name = next(iter(lan.host.cookies))
    wrong = ["", "invitation=guess", f"key={KEYS.invitation}", f"invitation={KEYS.host}", "key=é"]
    strangers = list(map(lan.visitor, wrong))
    for value in ("host", KEYS.invitation, f"{KEYS.invitation}.host", f"x.{'y' * 22}"):
        strangers.append(lan.visitor())
        strangers[-1].cookies.set(name, value)
    for stranger in strangers:
        for method, url in every_route(path):
            assert stranger.request(method, url, json={}).status_code == 403, url


def test_a_guest_is_served_only_the_page_and_their_own_game(lan, path):
    def served(client):
        body = {"move": "draw", "version": 0, "agent": "random", "pace": "slow"}
        answers = {}
        for method, url in every_route(path):
            with client.stream(method, url, json=body) as reply:
                answers[url.replace(path, "GAME")] = reply.status_code
        return {url for url, status in answers.items() if status == 200}

    anyone = {"/", "/static/main.js", "/api/ping", "/api/lobby"}
    assert served(lan.guest()) == anyone
    own_game = {"GAME", "GAME/glance", "GAME/events", "GAME/moves", "GAME/hint", "GAME/rules"}
    assert served(lan.ben) == anyone | own_game


def test_a_credential_shows_and_moves_one_seat(lan, path):
    for seat, client in enumerate((lan.host, lan.ben, lan.mum)):
        hands = client.get(path).json()["view"]["hands"]
        assert [set(hand) for hand in hands] == [
            set(HANDS[n].split()) if n == seat else {None} for n in range(4)
        ]
    assert lan.ben.get(f"{path}/hint").json()["moves"] == []
    for name in ("3H", "5H", "draw", "go on", "begin turn", "next round"):
        assert "refused" in move(lan.ben, path, name)
    assert "refused" not in move(lan.host, path, "3H")
    assert lan.host.get(f"{path}/hint").json()["moves"] == []
    assert "refused" in move(lan.host, path, "5H")
    assert "refused" in move(lan.host, path, "go on")


def test_a_host_with_no_seat_sees_no_cards(lan):
    opened = lan.room.add(new_game(eights()), elsewhere=[0])
    path = f"/api/games/{opened.id}"
    assert lan.host.get(path).json()["view"]["hands"] == [[None] * 7] * 2
    assert lan.host.get(f"{path}/hint").json()["moves"] == []
    assert lan.host.post(f"{path}/seats/0/join").status_code == 400
    assert lan.host.get(f"{path}/record").status_code == 409


def test_ending_tells_the_host_no_cards_and_ends_the_guests_streams(lan, path):
    with listening(lan.ben, path) as until:
        seen = {"version": until()["view"]["version"]}
        assert lan.host.get(f"{path}/record").status_code == 409
        assert lan.host.post(f"{path}/end", json=seen).json() == {}
        assert until(lambda table: False) is None
    assert lan.ben.get(path).status_code == 404


def test_a_seat_is_taken_once_until_the_host_frees_it(lan, path):
    tablet = lan.guest()
    for client, seat in ((tablet, 0), (tablet, 1), (tablet, 3), (tablet, 99), (lan.ben, 2)):
        assert client.post(f"{path}/seats/{seat}/join").status_code == 400
    with listening(lan.mum, path) as until:
        until()
        lan.host.post(f"{path}/seats/2/free")
        assert until(lambda table: table["seats"][2]["device"] == "free") is None
    assert lan.ben.post(f"{path}/seats/2/join").status_code == 400
    listed = tablet.get("/api/lobby").json()["games"][0]
    assert (listed["free"], listed["seated"]) == ([2], False)
    assert tablet.post(f"{path}/seats/2/join").json()["view"]["log"][-2:] == [
        "Mum's seat is free for another device.",
        "Mum sits down.",
    ]
    assert lan.mum.get(path).status_code == 404


def test_the_lobby_tells_a_guest_no_secret_and_no_private_game(lan, path):
    private = lan.room.add(new_game(eights())).id
    bens, hosts = (client.get("/api/lobby").text for client in (lan.ben, lan.host))
    assert (private in bens, private in hosts, path.rpartition("/")[2] in bens) == (
        False,
        True,
        True,
    )
    secret = next(iter(lan.mum.cookies.values())).partition(".")[2]
    assert secret not in bens + hosts + lan.host.get(path).text


def test_the_server_moves_the_agents_while_anyone_is_looking(lan, path):
    for client, card in ((lan.host, "3H"), (lan.ben, "5H"), (lan.mum, "TH")):
        assert "refused" not in move(client, path, card)
    with listening(lan.mum, path, "paused") as until:
        assert until()["view"]["waiting"] == lan.mum.get(path).json()["view"]["waiting"] == "agent"
        with listening(lan.ben, path):
            table = until(lambda table: table["events"])
    assert [event["text"] for event in table["events"]] == ["Fox plays the 2 of hearts."]


def test_an_agent_plays_for_a_sleeping_phone_until_the_host_hands_the_seat_back(lan, path):
    with listening(lan.host, path) as until:
        move(lan.host, path, "3H")
        table = until(lambda table: table["view"]["turn"] == 1)
        assert (table["seats"][1]["device"], table["view"]["waiting"]) == ("away", "other")
        lan.host.post(f"{path}/seats/1/agent", json={"agent": "expert"})
        assert until(lambda table: table["view"]["turn"] == 2)["view"]["hands"][1] == [None] * 2
        lan.host.post(f"{path}/seats/1/agent", json={"agent": None})
        with listening(lan.ben, path):
            assert (
                until(lambda t: t["seats"][1]["device"] == "there")["seats"][1]["stand_in"] is None
            )
    for seat, agent in ((9, "expert"), (1, "random:Random"), (1, ["x"]), (3, None)):
        assert lan.host.post(f"{path}/seats/{seat}/agent", json={"agent": agent}).status_code == 400


def test_the_clock_ends_both_moments_and_a_late_shout_still_counts(lan, monkeypatch):
    def mia_forgets():
        hands = ["3H 4C", "5C 6C", "5D 6D", "5S 6S"]
        path = seated(
            lan,
            at_table(
                CrazyEights(*hands, starter="9H", special="last_card"), "expert", people=(0, 1, 2)
            ),
        )
        move(lan.host, path, "3H")
        return path

    monkeypatch.setattr(channel, "SHORTEST_MOMENT", 0)
    for catches, told in ((False, "Fox catches Mia"), (True, "Mum catches Mia")):
        path = mia_forgets()
        if catches:
            lan.mum.post(f"{path}/moves", json={"move": "catch", "version": 0})
        with listening(lan.ben, path) as until:
            assert until(lambda table: table["view"]["turn"] == 1)["view"]["log"][-2].startswith(
                told
            )


def test_a_moment_is_as_long_at_any_pace():
    game = at_table(CrazyEights("3H 4C", "5C 6C", starter="9H", special="last_card"))
    game.play("3H")
    room, paces = ScriptedRoom(), ("instant", "fast", "slow")
    waits = [room.find(room.add(game, pace).id)._seconds_to_wait(0) for pace in paces]
    assert (game.waiting, waits) == (Waiting.MOMENT, [3, 3.25, 6])


def test_a_shared_screen_is_told_the_end_of_a_turn_before_the_curtain_falls(lan):
    game = at_table(CrazyEights(*HANDS, starter="9H"), people=(0, 1))
    path = f"/api/games/{lan.room.add(game).id}"
    with listening(lan.host, path) as until:
        assert (until()["curtain"], "refused" in move(lan.host, path, "3H")) == (0, True)
        move(lan.host, path, "begin turn")
        assert until()["view"]["me"] == 0
        reply = move(lan.host, path, "3H")
        assert [(t["view"]["me"], t["curtain"]) for t in (until(), until(), reply)] == [
            (0, None),
            (None, 1),
            (None, 1),
        ]


def test_an_agents_error_stops_the_clock_and_tells_a_guest_no_cards(lan):
    def fail(_observation):
        raise KeyError("I hold the 2 of hearts")

    game = at_table(
        CrazyEights("2H KH", *[hand[:5] for hand in HANDS[:3]], starter="9H"), people=(1, 2)
    )
    game._agents[0].act = fail
    path = seated(lan, game)
    with listening(lan.ben, path) as until:
        assert until(lambda table: table["fault"])["fault"] == "An agent has failed."
        lan.host.post(f"{path}/seats/0/agent", json={"agent": "expert"})
        assert until(lambda table: table["view"]["turn"] == 1)["fault"] is None


def test_guests_keep_their_seats_for_another_game(lan):
    path = seated(lan, game := new_game(eights(players=4), people=(0, 1, 2)))
    assert lan.host.post(f"{path}/again").status_code == 409
    play_out(game)
    assert lan.ben.get(f"{path}/record").status_code == 403
    again = lan.host.post(f"{path}/again").json()
    assert lan.ben.get(path).json()["now_at"] == again["id"]
    assert lan.host.post(f"{path}/again").json()["id"] == again["id"]
    assert lan.ben.get(f"/api/games/{again['id']}").json()["here"] == [1]
