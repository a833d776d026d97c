"""An evening goes from game to game, through restarts, and shows no hand that was not asked for."""

import random
from collections import Counter
from contextlib import ExitStack
from itertools import zip_longest
from types import SimpleNamespace

import pytest
from helpers.card_table import (
    ScriptedRoom,
    at_table,
    cards_named,
    connect,
    draft,
    eights,
    listening,
    maid,
    move,
    new_game,
    play_out,
    serving,
)
from helpers.deals import CrazyEights

from cardnight.table.evening import state
from cardnight.table.evening.plan import Plan
from cardnight.table.evening.view import in_progress
from cardnight.table.web import channel
from cardnight.table.web.invitations import Keys

KEYS = Keys("the-hosts-key", "the-invitation")
MIA, BEN, MUM = ({"name": name, "elsewhere": name != "Mia"} for name in ("Mia", "Ben", "Mum"))


@pytest.fixture(scope="module")
def night():
    room, plan = ScriptedRoom(), Plan(eights(), (None, "champion"), lan=True)
    with serving(room, plan, keys=KEYS) as address, ExitStack() as clients:
        host, ben, mum = (clients.enter_context(connect(address)) for _ in range(3))
        host.get(f"/?key={KEYS.host}")
        for guest in ben, mum:
            guest.get(f"/?invitation={KEYS.invitation}")
        yield SimpleNamespace(room=room, restart=room.restart, host=host, ben=ben, mum=mum)


def path_of(table):
    return f"/api/games/{table['id']}"


def deal(night, game, people, evening=""):
    return play(night, draft(*people, "random", game=game, evening=evening))


def play(night, asked):
    return night.host.post("/api/games", json=asked).raise_for_status().json()


def form(night, table, *changes, **others):
    """The start screen after `table`'s game, with these changes to its seats."""
    asked = night.host.get(f"/api/setup?after={table['id']}").json()["draft"] | others
    asked["seats"] = [old | new for old, new in zip_longest(asked["seats"], changes, fillvalue={})]
    return night.host.post("/api/form", json=asked).raise_for_status().json()


def finish(night, table):
    opened = night.room.find(table["id"]).opened
    play_out(opened.game), opened.keep()
    return [opened.game.seats[seat].name for seat in opened.game.view()["result"]["winners"]]


def by_name(table, field):
    return {seat["name"]: seat[field] for seat in table["seats"]}


@pytest.fixture
def first(night):
    table = deal(night, "crazy-eights", [MIA, BEN, MUM])
    for seat, guest in (1, night.ben), (2, night.mum):
        guest.post(f"{path_of(table)}/seats/{seat}/join").raise_for_status()
    return table


def test_screens_faces_and_wins_go_along_to_another_game_and_through_a_restart(night, first):
    winners = finish(night, first)
    night.restart()
    shown = form(night, first)
    assert dict(shown["wins"]) == dict.fromkeys(winners, 1)
    assert by_name(shown, "elsewhere") == {"Mia": False, "Ben": True, "Mum": True, "Fox": False}
    second = deal(night, "old-maid", [MUM, MIA, BEN], shown["draft"]["evening"])
    night.restart()
    assert night.ben.get(path_of(first)).json()["now_at"] == second["id"]
    assert night.ben.get("/api/lobby").json()["expected"]["id"] == second["id"]
    screens = [each.get(path_of(second)).json() for each in (night.mum, night.host, night.ben)]
    assert [each["here"] for each in screens] == [[0], [1], [2]]
    assert by_name(second, "face") == by_name(first, "face")
    winners += finish(night, second)
    assert dict(night.ben.get(path_of(second)).json()["wins"]) == Counter(winners)


def test_a_guest_who_sits_a_game_out_watches_and_has_a_seat_in_the_next(night, first):
    without = deal(night, "old-maid", [MIA, BEN], first["evening"])
    watched = night.mum.get(path_of(without)).json()
    assert (watched["here"], cards_named(watched["view"]["hands"])) == ([], set())
    back = deal(night, "old-maid", [MIA, BEN, MUM], first["evening"])
    assert night.mum.get(path_of(back)).json()["here"] == [2]


def test_stand_ins_and_seats_changed_at_a_result_hold_for_the_next_game(night, first):
    path = path_of(first)
    night.host.post(f"{path}/seats/1/agent", json={"agent": "expert"})
    finish(night, first)
    night.host.post(f"{path}/seats/2/here").raise_for_status()
    night.host.post(f"{path}/seats/3/agent", json={"agent": "greedy"}).raise_for_status()
    night.restart()
    assert night.host.get(f"{path}/record").json()["seats"][3]["agent"] == "random"
    again = night.host.post(f"{path}/again").json()
    assert (by_name(again, "stand_in")["Ben"], by_name(again, "agent")["Fox"]) == (
        "expert",
        "greedy",
    )
    assert (again["here"], again["view"]["me"]) == ([0, 2], None)


def test_the_next_evening_starts_with_no_wins_or_stand_ins(night, first, monkeypatch):
    night.host.post(f"{path_of(first)}/seats/1/agent", json={"agent": "expert"})
    finish(night, first)
    monkeypatch.setattr(state, "EVENING_HOURS", 0)
    again = night.host.post(f"{path_of(first)}/again").json()
    assert not any([*again["wins"], *by_name(again, "stand_in").values()])
    assert night.ben.get(path_of(again)).json()["here"] == [1]


def test_the_evening_goes_back_to_a_game_that_it_left(night, first):
    second = deal(night, "old-maid", [MIA, BEN, MUM], first["evening"])
    assert move(night.host, path_of(first), "draw")["stale"]
    with listening(night.ben, path_of(second), "paused") as until:
        until()
        assert night.host.post(f"{path_of(first)}/play-on").json()["now_at"] is None
        assert until(lambda table: table["now_at"])["now_at"] == first["id"]


def test_guests_stay_in_the_evening_when_its_game_is_ended(night, first):
    night.host.post(f"{path_of(first)}/end", json={"version": 2}).raise_for_status()
    night.restart()
    second = play(night, night.host.get("/api/setup").json()["draft"])
    assert night.ben.get("/api/lobby").json()["expected"]["id"] == second["id"]


def test_a_guest_gives_up_their_own_seat_and_no_other(night, first):
    path = path_of(first)
    assert night.ben.post(f"{path}/seats/2/free").status_code == 403
    assert night.ben.post(f"{path}/seats/1/here").status_code == 403
    assert night.ben.post(f"{path}/seats/1/free").json() == {}
    assert "has no seat in that game" in night.ben.get(path).json()["error"]
    night.restart()
    assert night.ben.post(f"{path}/seats/1/join").json()["view"]["log"][-4:] == [
        *("Ben sits down.", "Mum sits down."),
        *("Ben's seat is free for another device.", "Ben sits down."),
    ]


def test_a_screen_that_stops_pinging_is_away_and_so_is_a_host_who_has_left(
    night, first, monkeypatch
):
    monkeypatch.setattr(channel, "AWAY_SECONDS", 0.3)
    path = path_of(first)
    with listening(night.mum, path, "paused") as until, listening(night.ben, path, "paused&pings"):
        assert until(lambda table: not by_name(table, "away")["Ben"])["seats"][0]["away"]
        assert until(lambda table: by_name(table, "away")["Ben"])["seats"][1]["device"] == "away"


def test_two_tabs_that_were_opened_after_one_game_have_a_game_each_and_share_the_wins(night):
    winners = finish(night, before := play(night, draft(None, "random")))
    drafts = [form(night, before)["draft"] for _ in range(2)]
    tables = [play(night, each) for each in drafts]
    assert len({each["id"] for each in (before, *tables)}) == 3
    for table in tables:
        assert night.host.get(path_of(table)).json()["now_at"] is None
        assert "refused" not in move(
            night.host, path_of(table), table["view"]["choices"][0]["move"]
        )
    for table in tables:
        winners += finish(night, table)
    for table in before, *tables:
        assert dict(night.host.get(path_of(table)).json()["wins"]) == Counter(winners)


def test_each_tab_keeps_its_own_game_and_opponents_for_its_next_deal(night):
    easy = play(night, draft(None, "greedy", hand_size=3))
    hard = play(night, form(night, easy, {}, {"agent": "champion"}, game="old-maid")["draft"])
    for table, agent in (easy, "greedy"), (hard, "champion"):
        finish(night, table)
        shown, again = form(night, table), night.host.post(f"{path_of(table)}/again").json()
        assert shown["seats"][1]["agent"] == again["seats"][1]["agent"] == agent
        assert shown["draft"]["game"] == table["view"]["game"]


def test_what_is_changed_under_seats_holds_although_a_start_screen_was_open(night, first):
    finish(night, first)
    opened_earlier = form(night, first)["draft"]
    night.host.post(f"{path_of(first)}/seats/1/here").raise_for_status()
    night.host.post(f"{path_of(first)}/seats/0/free").raise_for_status()
    second = play(night, opened_earlier)
    assert [seat["device"] for seat in second["seats"]] == ["free", None, "away", None]
    assert night.ben.get("/api/lobby").json()["expected"]["free"] == [0]


def test_a_stand_in_is_shown_on_the_start_screen_and_leaves_when_the_person_is_chosen(night, first):
    night.host.post(f"{path_of(first)}/seats/0/agent", json={"agent": "expert"})
    finish(night, first)
    assert by_name(form(night, first), "stand_in")["Mia"] == "expert"
    second = play(night, form(night, first, {"agent": None, "elsewhere": False})["draft"])
    assert (second["seats"][0]["stand_in"], second["view"]["waiting"]) == (None, "person")


def test_a_guest_who_returns_asks_for_their_own_seat_and_no_other(night, first):
    path = path_of(first)
    for seat in 1, 2:
        night.host.post(f"{path}/seats/{seat}/agent", json={"agent": "expert"})
    assert night.ben.post(f"{path}/seats/2/agent", json={"agent": None}).status_code == 403
    back = night.ben.post(f"{path}/seats/1/agent", json={"agent": None}).json()
    assert [seat["stand_in"] for seat in back["seats"]] == [None, None, "expert", None]
    night.host.post(f"{path}/seats/2/free")
    assert night.mum.post(f"{path}/seats/2/join").json()["seats"][2]["stand_in"] is None


def test_wins_follow_the_player(night):
    table = play(night, draft({"name": "Mia"}, {"name": "Ben"}, "random", game="old-maid"))
    wins = Counter(finish(night, table))
    for changes, names in (
        ([{"agent": "sly"}], ["Owl", "Ben", "Fox"]),  # Mia sits out, for an agent before Fox.
        ([{}, {"name": "ben"}], ["Owl", "ben", "Fox"]),
        ([{"agent": None, "name": "Gran"}, {"name": "Mia"}], ["Gran", "Mia", "Fox"]),
        ([{"name": "Ben"}, {"name": "Mia Rose", "renames": True}], ["Ben", "Mia Rose", "Fox"]),
    ):
        shown = form(night, table, *changes)
        table = play(night, shown["draft"])
        assert [*by_name(shown, "face")] == [*by_name(table, "face")] == names
        wins += Counter(name.split()[0].title() for name in finish(night, table))
        for screen in night.host.get(path_of(table)).json(), form(night, table):
            assert {name.split()[0].title(): count for name, count in screen["wins"]} == wins


def test_the_table_gives_the_faces_that_the_start_screen_showed(night):
    finish(night, table := play(night, draft("random", None)))
    shown = form(night, table, {"agent": None, "name": "Mia"}, {"name": "Ben"})
    faces = by_name(shown, "face")
    assert by_name(play(night, shown["draft"]), "face") == faces
    assert faces["Mia"] != faces["Ben"] == by_name(table, "face")["You"]


def test_medium_and_the_rules_come_back_after_a_game_of_old_maid(night):
    table = play(night, draft(None, "heuristic", hand_size=4))
    maids = play(night, form(night, table, game="old-maid", players=4)["draft"])
    assert [seat["agent"] for seat in maids["seats"]] == [None, *["hopeful"] * 3]
    back = form(night, maids, game="crazy-eights", players=2)
    assert (back["seats"][1]["agent"], back["in_force"]["hand_size"]) == ("heuristic", 4)


def test_a_family_names_and_keeps_several_sets_of_rules(night):
    def own():
        sets = night.host.post("/api/form", json=draft(None, "random")).json()["rule_sets"]
        return {each["title"]: each for each in sets if each["id"]}

    def keep(name, **options):
        asked = draft(None, "random", **options) | {"rules_name": name}
        return night.host.post("/api/rule-sets", json=asked)

    for options in (
        {"wild": "J"},
        {"wild": "Q"},
        {"wild": "J", "match": True, "scoring": "penalty"},
        {},
    ):
        play(night, draft(None, "random", **options) | {"rules_name": ""})
    keep("Gran's", wild="J"), keep("<Holiday>", hand_size=3), night.restart()
    assert {title: each["options"]["wild"] for title, each in own().items()} == {
        "<Holiday>": "8",
        "Gran's": "J",
        "Our own rules 2": "Q",
    }
    for taken in "gran's", "Mau-Mau":
        assert "already" in keep(taken, wild="K").json()["error"]
    night.host.post(f"/api/rule-sets/{own()['<Holiday>']['id']}/forget").raise_for_status()
    assert [*own()] == ["Gran's", "Our own rules 2"]


def one_card_soon(night):
    hands = ["3H 4C", "5C 6C", "5D 6D", "5S 6S"]
    game = at_table(CrazyEights(*hands, starter="9H", special="last_card"), people=(0, 1, 2))
    path = f"/api/games/{night.room.add(game).id}"
    move(night.host, path, "begin turn")
    return path


def test_an_early_call_counts_after_a_restart(night):
    move(night.host, path := one_card_soon(night), "call")
    night.restart()
    move(night.host, path, "begin turn")
    assert move(night.host, path, "3H")["view"]["log"][-1] == "Mia calls: Last card!"


def test_three_at_one_screen_are_asked_who_made_the_catch(night):
    move(night.host, path := one_card_soon(night), "3H")
    assert move(night.host, path, "go on")["view"]["hands"][0] == [None]
    assert move(night.host, path, "catch")["catchers"] == [1, 2]
    night.restart()
    assert night.room.find(path.rpartition("/")[2])._seconds_to_wait(0) is None
    assert "error" in move(night.host, path, "catch", seat=0)
    view = move(night.host, path, "catch", seat=2)["view"]
    assert (view["log"][-2], view["hands"][0]) == ("Mum catches Mia not calling!", [None] * 6)


def test_the_game_in_the_command_line_is_found_if_it_is_in_progress():
    room = ScriptedRoom()
    alone = room.add(new_game(eights(), "greedy")).id
    family = room.add(new_game(maid(), "sly", people=(0, 1))).id
    room.add(play_out(new_game(eights(), "expert")))
    plans = {
        Plan(eights(), (None, "greedy")): alone,
        Plan(eights(), (None, "expert")): None,
        Plan(eights(special=True), (None, "greedy")): None,
        Plan(eights(), (None, None), people=("Mia", "Ben")): family,
        Plan(eights(), (None, None), people=("Mia", "Dad")): None,
    }
    assert {plan: in_progress(room.dealer.store, plan) for plan in plans} == plans


def anything(night, rng, path, table):
    """Does something that could happen at the host's screen, and gives its name."""
    view, seat = table["view"], rng.randrange(3)
    others = ["call", "catch", "hide cards", "free", "here", "agent", "restart", "begin turn"]
    due = "begin turn" if table["curtain"] is not None else "go on"
    due = rng.choice(view["choices"])["move"] if view["choices"] else due
    act = "next round" if view["result"] else rng.choice(others) if rng.random() < 0.25 else due
    if act == "restart":
        night.restart()
    elif act in ("free", "here", "agent"):
        night.host.post(f"{path}/seats/{seat}/{act}", json={"agent": rng.choice(["random", None])})
    else:
        body = {"move": act, "version": view["version"]}
        reply = night.host.post(f"{path}/moves", json=body).json()
        if act == "go on" and "refused" in reply:  # The game waits for another device.
            for each in {0, 1, 2} - {*table["here"]}:
                night.host.post(f"{path}/seats/{each}/here")
    return act


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize(
    "rules",
    [eights(players=4, special=True, hand_size=2, match=True, target=900), maid(tease=True)],
    ids=["crazy-eights", "old-maid"],
)
def test_a_hand_is_on_a_shared_screen_only_while_its_owner_has_asked_for_it(night, rules, seed):
    path = f"/api/games/{night.room.add(new_game(rules, 'random', seed, people=(0, 1, 2))).id}"
    rng, table, asked, showings = random.Random(seed), night.host.get(path).json(), None, 0
    for _ in range(150):
        before, act = table, anything(night, rng, path, table)
        table = night.host.get(path).json()
        view, is_shared = table["view"], len(table["here"]) > 1
        if table["finished"]:
            break
        has_lapsed = is_shared and (act == "restart" or view["turn"] != asked)
        if act == "begin turn" and before["curtain"] is not None:
            asked, showings = before["curtain"], showings + 1
        elif act == "hide cards" or table["here"] != before["here"] or has_lapsed:
            asked = None
        if not view["result"]:
            assert view["me"] in (None, asked), act
            hands = night.room.game(table["id"])._board.state["hands"]
            secret = {card for seat, hand in enumerate(hands) if seat != asked for card in hand}
            # A joker has a twin, and the log may name a card that was played before a reshuffle.
            assert cards_named(view | {"log": [], "old_maid": None}) & secret <= {"JK"}
    assert showings > 5
