"""The page for one person, clicked through."""

import re
from threading import Thread
from urllib.parse import urlsplit

import pytest
from helpers.browser import (
    CORNER,
    button,
    card,
    forgive,
    game_id,
    hand,
    play_to_the_end,
    press,
    set_pace,
    settled,
    unfold,
)
from helpers.card_table import (
    ScriptedRoom,
    at_table,
    eights,
    maid,
    new_game,
    next_move,
    play_out,
    serving,
)
from helpers.deals import CrazyEights
from playwright.sync_api import expect

from cardnight.agents import load_agent
from cardnight.envs.records import load_record
from cardnight.table.evening.plan import Plan
from cardnight.table.game.coach import Coach
from cardnight.table.game.table_game import Waiting
from cardnight.table.web import lobby_api


def game_on(page, room):
    return room.game(game_id(page))


def test_crazy_eights_from_the_start_screen_to_a_replay(
    desktop, address, room, next_seed, tmp_path
):
    next_seed(146)  # A joker, a skip, a reverse, an eight, a call and a catch.
    page = desktop
    page.goto(address)
    for title in ("Players", "Rules"):
        page.locator("summary", has_text=title).click()
    expect(page.get_by_label("Seat 2")).to_have_value("heuristic")
    press(page, "More players")
    page.get_by_label("Seat 2").select_option("heuristic")
    page.get_by_label("Seat 3").select_option("greedy")
    page.get_by_label("All of them").check()
    page.get_by_label("Hand size").fill("4")
    page.get_by_label("Your name").press_sequentially("<img src=x>&amp;")
    press(page, "Play")
    play_to_the_end(page)
    game = game_on(page, room)
    assert game.rules == eights(players=3, special=True, hand_size=4)
    assert [seat.agent for seat in game.seats] == [None, "heuristic", "greedy"]
    result = game.view()["result"]
    expect(page.locator(".result")).to_contain_text(result["headline"] + result["detail"])
    expect(page.locator(".sum b")).to_have_count(2)
    expect(page.locator("[data-seat='0'] .who > b")).to_have_text("<img src=x>&amp;")
    elsewhere = "performance.getEntriesByType('resource').filter(r => !r.name.startsWith(origin))"
    assert page.evaluate(f"{elsewhere}.length") == 0

    with page.expect_download() as download:
        press(page, "Save"), page.get_by_label("The file's name").press("Enter")
    download.value.save_as(tmp_path / "game.json")
    assert load_record(tmp_path / "game.json") == game.record()
    press(page, "Leave")
    page.locator("[type=file]").set_input_files(tmp_path / "game.json")
    expect(page.locator(".reviewing .result")).to_contain_text(result["headline"])


def test_old_maid_with_pictures_by_touch(phone, address, room, next_seed):
    next_seed(39)
    phone.goto(f"{address}#new"), unfold(phone)
    phone.get_by_label("Old Maid").tap()
    phone.get_by_label("Any queen").tap()
    phone.get_by_label("Pictures").tap()
    phone.get_by_label("Tease").first.tap()
    press(phone, "Fewer players")
    phone.get_by_label("All opponents").select_option("sly")
    press(phone, "Play")
    play_to_the_end(phone, "tap")
    game = game_on(phone, room)
    assert game.rules == maid(players=3, deck="picture", tease=True)
    expect(phone.locator(".result").get_by_role("img", name="Old Maid")).to_be_visible()
    count_screens = """() => {
        const screens = [];
        new MutationObserver((changes) => screens.push(...changes))
            .observe(document.querySelector("#screen"), { childList: true });
        return screens;
    }"""
    screens = phone.evaluate_handle(count_screens)
    press(phone, "Play again")
    expect(phone.locator(".result")).to_be_hidden()
    assert (settled(phone), screens.evaluate("all => all.length")) == ("person", 1)
    assert (game_on(phone, room).rules, game_on(phone, room) is game) == (game.rules, False)


def test_the_special_rules_show_on_the_table(phone, sit):
    hands = ["AH 7H 8C 3S KD", "4C 5C 6C JK TC", "2H 4D 5D 6D TD"]
    sit(phone, at_table(CrazyEights(*hands, starter="9H", stock="3C 3D", special=True)))
    prompt = phone.locator(".prompt")
    card(phone, "3S").tap(position=CORNER)
    expect(prompt).to_have_text("The 3 of spades does not fit. You need a heart, a 9 or an 8.")
    card(phone, "7H").tap(position=CORNER)
    expect(prompt).to_have_text("Play one more card, or pass.")
    card(phone, "8C").tap(position=CORNER)
    press(phone, "Name hearts")
    expect(phone.get_by_role("log")).to_contain_text("Fox plays the joker.Owl takes 5 cards.")

    sit(
        phone, at_table(CrazyEights("AH 3S KD", "2D 5C 6C", "2H 4D 5D", starter="9H", special=True))
    )
    card(phone, "AH").tap(position=CORNER)
    expect(phone.locator(".penalty")).to_have_text("+4")
    expect(phone.locator(".direction")).to_have_text("anticlockwise")
    expect(phone.locator(".suit")).to_have_text("diamonds")
    expect(phone.locator("[aria-current=true]")).to_have_attribute("aria-label", "You")


def test_a_double_click_a_reload_and_a_second_tab(desktop, phone, sit):
    game = sit(
        desktop, at_table(CrazyEights("JH JS 3S 4S", "5C 6C 7C 9C", starter="9H", special="skip"))
    )
    other = sit(phone, new_game(eights(), seed=1))
    settled(desktop)
    card(desktop, "JH").dblclick(delay=60)
    settled(desktop)
    desktop.reload()
    settled(desktop), settled(phone)
    assert (hand(desktop), game.version) == (["3S", "4S", "JS"], 1)
    assert (hand(phone), other.version) == (other.view()["hands"][0], 0)
    phone.goto(desktop.url)
    card(phone, "JS").tap()
    expect(card(desktop, "JS")).to_have_count(0)
    assert hand(desktop) == ["3S", "4S"]


@pytest.mark.parametrize(
    "start",
    [
        lambda: at_table(CrazyEights("3H 4H", "5C 6C", starter="9H")),
        lambda: new_game(maid(players=3), "random", 2, seat=1),
    ],
    ids=["crazy-eights", "old-maid"],
)
def test_cards_fly_unless_motion_is_reduced(phone, sit, start):
    count_flights = """() => {
        window.flights = window.strays = 0;
        const count = () => {
            for (const card of document.querySelectorAll(".flying")) {
                const ends = card.getAnimations().flatMap((each) => each.effect.getKeyframes());
                window.flights += 1;
                window.strays += ends.some((end) => Number(end.scale) === 0);
            }
        };
        new MutationObserver(count).observe(document.body, { childList: true });
    }"""
    page = phone
    for motion, flies in (("no-preference", True), ("reduce", False)):
        page.emulate_media(reduced_motion=motion)
        game = sit(page, start())
        page.evaluate(count_flights)
        set_pace(page, "fast")
        page.locator(".legal").first.click(position=CORNER)
        settled(page)
        set_pace(page, "instant")
        assert (page.evaluate("window.flights") > 0) == flies
        assert page.evaluate("window.strays") == 0
        assert hand(page) == game.view()["hands"][game.me]


def seen_at_take_off(page, move, lying):
    """The cards that match `lying`, each time that `move` and what follows it set cards flying."""
    watch = """(lying) => {
        const names = () => [...document.querySelectorAll(lying)].map((each) => each.dataset.card);
        const sights = [];
        new MutationObserver((changes) => {
            const added = changes.flatMap((change) => [...change.addedNodes]);
            if (added.some((node) => node.matches(".flying"))) sights.push(names());
        }).observe(document.body, { childList: true });
        return sights;
    }"""
    page.emulate_media(reduced_motion="no-preference")
    set_pace(page, "fast")
    sights = page.evaluate_handle(watch, lying)
    move()
    settled(page)
    set_pace(page, "instant")
    page.emulate_media(reduced_motion="reduce")
    return sights.json_value()


def test_a_deal_is_acted_out_before_the_first_card_is_turned(desktop, sit):
    game = at_table(CrazyEights("3H 4H", "5H 8C", starter="9H", seed=80, match=True, target=500))
    while game.waiting is not Waiting.NEXT_ROUND:
        next_move(game)
    sit(desktop, game)
    settled(desktop)
    sights = seen_at_take_off(desktop, lambda: press(desktop, "Next round"), ".pile .card")
    assert [len(pile) for pile in sights[:2]] == [0, 1]


def test_a_card_that_is_taken_joins_the_hand_before_its_pair_goes_down(desktop, sit):
    def before_and_after_a_take():
        for seed in range(50):
            game, twin = (new_game(maid(players=3), "random", seed, seat=1) for _ in range(2))
            if twin.waiting is Waiting.PERSON and "pair" in [e["kind"] for e in next_move(twin)]:
                return game, twin.view()["hands"][1]

    game, left = before_and_after_a_take()
    held = game.view()["hands"][1]
    sit(desktop, game)
    settled(desktop)
    first = desktop.locator(".fan .legal").first
    sights = seen_at_take_off(desktop, lambda: first.click(position=CORNER), ".hand .card")
    assert (len(sights[0]), sights[1]) == (len(held) + 1, left)


@pytest.mark.full_coach
def test_the_review_opens_the_hands_and_finds_the_marks(desktop, sit):
    game = at_table(CrazyEights("3H 4H 8S", "5H 6C 7C", "6H 6D 7D", starter="9H"))
    game.coach = Coach("heuristic", load_agent("heuristic", game.rules, 0))
    game.play("3H"), game.go_on(), game.go_on(), game.play("8S")
    sit(desktop, play_out(game))
    press(desktop, "Review")
    expect(desktop.locator(".faces .card")).to_have_count(6)
    press(desktop, "Next move")
    expect(desktop.locator(".bar small")).to_contain_text("Move 1 of")
    expect(desktop.locator(".idle, .legal")).to_have_count(0)
    press(desktop, "Next mark")
    expect(desktop.locator(".prompt")).to_contain_text("would play the 4 of hearts. The move cost")
    expect(card(desktop, "8S").locator(".played")).to_have_text(re.compile(r"−\d\d"))
    expect(desktop.locator(".summary")).to_contain_text("your moves cost about")
    expect(desktop).to_have_url(re.compile("step=3"))
    desktop.reload()
    expect(desktop.locator(".bar small")).to_contain_text("Move 3 of")
    press(desktop, "Back to the game")
    expect(desktop.locator(".result")).to_be_visible()


def test_watching_and_a_damaged_record(desktop, address, room, next_seed):
    next_seed(3)
    desktop.goto(f"{address}#new")
    damaged = {"name": "game.json", "mimeType": "application/json", "buffer": b'{"format": 1}'}
    desktop.locator("[type=file]").set_input_files(damaged)
    expect(desktop.locator(".problem")).to_contain_text("it is not a saved game")
    assert ["400" in fault for fault in desktop.faults] == [True]
    desktop.faults.clear()
    desktop.reload(), unfold(desktop)
    desktop.get_by_label("Hand size").fill("2")
    for seat in ("Seat 1", "Seat 2"):
        desktop.get_by_label(seat).select_option("heuristic")
    press(desktop, "Watch")
    expect(desktop.locator(".result")).to_contain_text("wins the round!")
    assert game_on(desktop, room).me is None
    press(desktop, "Leave"), press(desktop, "Play")
    assert (settled(desktop), game_on(desktop, room).me) == ("person", 0)


def test_the_page_goes_straight_to_a_game_and_says_when_the_server_has_gone(desktop):
    plan = Plan(maid(), ("sly", None, "sly", "sly"), pace="instant", skip_start_screen=True)
    with serving(plan=plan) as address:
        desktop.goto(address)
        assert settled(desktop) == "person"
    expect(desktop.get_by_text("The table is not answering.")).to_be_visible()
    with serving(port=urlsplit(address).port):
        expect(desktop.get_by_role("dialog")).to_contain_text("That game is no longer open.")
        expect(desktop.get_by_text("The table is not answering.")).to_be_hidden()
        press(desktop, "OK")
        expect(desktop.get_by_role("button", name="Play", exact=True)).to_be_visible()
        desktop.goto("about:blank")
    forgive(desktop, "Failed to load")


def test_the_page_says_when_it_is_waiting_for_the_compiler(desktop, address, monkeypatch):
    waiting = [Thread(name=lobby_api.WARM_UP), Thread(name="a request")]
    monkeypatch.setattr(lobby_api, "waiting_for_compiler", lambda: waiting)
    desktop.goto(f"{address}#new")
    expect(desktop.get_by_text("the game is being compiled")).to_be_visible()
    waiting.pop()
    expect(desktop.get_by_text("the game is being compiled")).to_be_hidden()


def test_a_server_that_hangs_is_reported_until_it_answers_again(desktop, sit):
    sit(desktop, new_game(eights()))
    desktop.route("**/api/ping", lambda request: None)
    expect(desktop.get_by_text("The table is not answering.")).to_be_visible()
    desktop.unroute("**/api/ping")
    expect(desktop.get_by_text("The table is not answering.")).to_be_hidden()
    play_to_the_end(desktop)


def test_the_start_screen_keeps_its_choices_over_a_reload_and_a_cut(desktop, address):
    def assert_kept():
        unfold(desktop)
        expect(desktop.get_by_label("Seat 3")).to_have_value("wary")
        expect(desktop.get_by_label("Your name")).to_have_value("Mia")
        expect(desktop.get_by_label("Tease").first).to_be_checked()

    desktop.goto(f"{address}#new"), unfold(desktop)
    desktop.get_by_role("radio", name="Old Maid").check()
    desktop.get_by_label("Seat 3").select_option("wary")
    desktop.get_by_label("Tease").first.check()
    desktop.get_by_label("Your name").press_sequentially("Mia")
    desktop.reload()
    assert_kept()
    for is_cut in (True, False):
        desktop.context.set_offline(is_cut)
        expect(desktop.get_by_text("The table is not answering.")).to_be_visible(visible=is_cut)
    assert_kept()
    forgive(desktop, "Failed to load")


def test_a_game_that_is_left_is_listed_saved_and_played_on(desktop, tmp_path):
    room = ScriptedRoom(tmp_path / "games.sqlite3")
    with serving(room=room, plan=Plan(eights(), (None, "greedy"), pace="instant")) as address:
        desktop.goto(address)
        press(desktop, "Play")
        desktop.locator(".legal").first.click(position=CORNER)
        settled(desktop)
        held = hand(desktop)
        press(desktop, "Leave"), press(desktop, "Play on")
        assert (settled(desktop), hand(desktop)) == ("person", held)
        press(desktop, "Leave"), press(desktop, "End this game")
        with desktop.expect_download() as download:
            press(desktop, "Save and end it"), press(desktop, "Save")
        expect(desktop.get_by_text("Unfinished games")).to_be_hidden()
        desktop.locator("[type=file]").set_input_files(download.value.path())
        press(desktop, "Replay")
        expect(desktop.locator(".prompt")).to_contain_text("saved here, unfinished")
        press(desktop, "Play on from here")
        assert (settled(desktop), hand(desktop)) == ("person", held)
        desktop.goto("about:blank")


def test_the_page_says_when_games_are_not_stored(desktop, tmp_path):
    with serving(ScriptedRoom(tmp_path)) as address:
        desktop.goto(address)
        press(desktop, "Play")
        expect(desktop.locator(".notice")).to_contain_text("Games cannot be stored in")
        assert settled(desktop) == "person"
        desktop.goto("about:blank")


def test_a_watched_game_says_that_its_bot_has_failed(desktop, sit):
    game = new_game(eights(), seat=None)
    game._agents[0].act = lambda observation: 1 / 0
    sit(desktop, game)
    expect(desktop.locator(".notice")).to_contain_text("heuristic raised ZeroDivisionError")
    press(desktop, "Change agent")
    for name in ("Fox", "Owl"):
        with desktop.expect_response("**/agent"):
            desktop.get_by_label(f"Who plays for {name}").select_option("greedy")
    press(desktop, "OK")
    expect(desktop.locator(".result")).to_contain_text("wins the round!")
    expect(desktop.locator(".notice")).to_be_hidden()


def test_a_watched_game_is_paused_and_stepped(desktop, address, room):
    opened = room.add(new_game(maid(), seat=None, agent="random"), pace="fast")
    desktop.goto(f"{address}#game={opened.id}")
    with desktop.expect_response(re.compile("events.*holds")):
        press(desktop, "Pause")
    set_pace(desktop, "instant")
    version = opened.game.version
    with desktop.expect_response("**/moves"):
        press(desktop, "One move")
    assert (settled(desktop, ["agent"]), opened.game.version) == ("agent", version + 1)
    press(desktop, "Go on")
    expect(desktop.locator(".result")).to_contain_text("has the Old Maid!")


@pytest.mark.parametrize("where", ["round=1&step=999", "round=4&step=0", "round=1&step=-1.5"])
def test_a_review_step_that_does_not_exist_leads_to_the_first(desktop, address, room, where):
    opened = room.add(play_out(at_table(CrazyEights("3H 4H", "5H 8C", starter="9H"))))
    desktop.goto(f"{address}#review={opened.id}&{where}")
    expect(desktop.get_by_role("dialog")).to_contain_text("This game has no move")
    press(desktop, "OK"), press(desktop, "Next move")
    expect(desktop.locator(".bar small")).to_have_text("Move 1 of 3")
    expect(button(desktop, "Previous move")).to_be_enabled()
    forgive(desktop, "Failed to load")
