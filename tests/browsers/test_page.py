"""The page, clicked through in a real Chromium. Any console error fails a test."""

import os
import re
import shutil
from itertools import count
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect, sync_playwright
from table_helpers import NO_RUNS, eights, maid, new_game, next_move, play_out, scripted, serving

from cardnight.agents import load_agent
from cardnight.table.coach import Coach
from cardnight.table.host import Host
from cardnight.table.plan import Plan
from cardnight.table.records import load_record
from cardnight.table.turns import Waiting
from cardnight.table.web.room import Room

BROWSERS = ("chromium", "chromium-browser", "google-chrome", "chrome")
OFFLINE_FLAGS = [
    *("--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"),
    *("--disable-background-networking", "--disable-component-update"),
]
PHONE, DESKTOP = {"width": 375, "height": 667}, {"width": 1280, "height": 800}
COMPILE_MS = 180_000
CORNER = {"x": 10, "y": 18}  # The part of a card that no other covers.
expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def browser():
    path = next(filter(None, map(shutil.which, BROWSERS)), None)
    if path is None:
        required = os.environ.get("CARDNIGHT_REQUIRE_BROWSER") == "1"
        (pytest.fail if required else pytest.skip)("there is no Chromium or Chrome on PATH")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path, args=OFFLINE_FLAGS)
        yield browser
        browser.close()


@pytest.fixture(scope="module")
def room():
    return Room()


@pytest.fixture(scope="module")
def host():
    return Host(0, NO_RUNS)


@pytest.fixture
def next_seed(host):
    """Fix the seed of the next game that the page starts, to keep that game short."""
    return lambda seed: setattr(host, "_seeds", count(seed))


@pytest.fixture(scope="module")
def address(browser, host, room):
    with serving(host, Plan(eights(), (None, "champion"), pace="instant"), room) as address:
        yield address


@pytest.fixture(scope="module")
def tabs(browser):
    """Opening a tab is costly, so the tests share a phone's and a desktop's."""
    phone = browser.new_context(viewport=PHONE, has_touch=True, reduced_motion="reduce")
    desktop = browser.new_context(viewport=DESKTOP, reduced_motion="reduce")
    return {"phone": watched(phone.new_page()), "desktop": watched(desktop.new_page())}


def watched(page):
    page.faults = []
    page.set_default_timeout(COMPILE_MS)
    page.on("console", lambda line: line.type == "error" and page.faults.append(line.text))
    page.on("pageerror", lambda error: page.faults.append(error.stack))
    return page


def in_use(page):
    yield page
    faults, page.faults = page.faults, []
    assert faults == []


@pytest.fixture
def phone(tabs):
    yield from in_use(tabs["phone"])


@pytest.fixture
def desktop(tabs):
    yield from in_use(tabs["desktop"])


@pytest.fixture
def sit(address, room):
    def at(page, game):
        page.goto(f"{address}#game={(game_id := room.add(game).id)}")
        page.wait_for_selector(f"[data-id='{game_id}']")
        return game

    return at


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def settled(page):
    """Waits until the table needs the person, and says what for."""
    return page.evaluate(
        """async (limit) => {
            for (const end = Date.now() + limit; Date.now() < end; ) {
                const waiting = document.querySelector(".table")?.dataset.waiting;
                if (["person", "moment", "next_round", "nothing"].includes(waiting)) return waiting;
                await new Promise((wake) => setTimeout(wake, 20));
            }
            throw new Error("the table never came to rest");
        }""",
        COMPILE_MS,
    )


def play_to_the_end(page, touch="click"):
    while (waiting := settled(page)) != "nothing":
        if waiting == "next_round":
            press(page, "Next round")
        elif waiting == "moment":
            press(page, "Caught you!" if page.locator(".prompt").inner_text() else "Last card!")
        else:
            getattr(page.locator(".legal, .actions .gold").first, touch)(position=CORNER)


def hand(page):
    return page.locator(".hand .card").evaluate_all("cards => cards.map(c => c.dataset.card)")


def card(page, name):
    return page.locator(f".hand [data-card='{name}']")


def game_on(page, room):
    return room.find(re.search(r"#game=(.+)", page.url)[1]).game


def test_crazy_eights_from_the_start_screen_to_a_replay(
    desktop, address, room, next_seed, tmp_path
):
    next_seed(146)  # A joker, a skip, a reverse, an eight, a call and a catch.
    page = desktop
    page.goto(address)
    expect(page.get_by_label("Seat 2")).to_have_value("champion")
    press(page, "More players")
    page.get_by_label("Seat 2").select_option("heuristic")
    page.get_by_label("Seat 3").select_option("greedy")
    page.get_by_label("All of them").check()
    page.get_by_label("Hand size").fill("4")
    page.get_by_label("Your name").fill("<img src=x>&amp;")
    press(page, "Play")
    play_to_the_end(page)
    game = game_on(page, room)
    assert game.rules == eights(players=3, special=True, hand_size=4)
    assert [seat.agent for seat in game.seats] == [None, "heuristic", "greedy"]
    result = game.view()["result"]
    expect(page.locator(".result")).to_contain_text(result["headline"] + result["detail"])
    expect(page.locator(".sum b")).to_have_count(2)
    expect(page.locator(".mine .who b")).to_have_text("<img src=x>&amp;")
    elsewhere = "performance.getEntriesByType('resource').filter(r => !r.name.startsWith(origin))"
    assert page.evaluate(f"{elsewhere}.length") == 0

    with page.expect_download() as download:
        press(page, "Save")
    download.value.save_as(tmp_path / "game.json")
    assert load_record(tmp_path / "game.json") == game.record()
    press(page, "Leave")
    page.locator("[type=file]").set_input_files(tmp_path / "game.json")
    expect(page.locator(".reviewing .result")).to_contain_text(result["headline"])


def test_old_maid_with_pictures_by_touch(phone, address, room, next_seed):
    next_seed(39)
    phone.goto(f"{address}#new")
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
    press(phone, "Play again")
    expect(phone.locator(".result")).to_have_count(0)
    assert (game_on(phone, room).rules, game_on(phone, room) is game) == (game.rules, False)


def test_a_match_by_keyboard_alone(desktop, sit):
    game = sit(desktop, scripted(["3H 4H", "5H 8C"], "9H", seed=80, match=True, target=51))
    settled(desktop)
    desktop.keyboard.press("ArrowRight")
    expect(desktop.get_by_role("button", name="3 of hearts, playable")).to_be_focused()
    desktop.keyboard.press("ArrowRight")
    expect(card(desktop, "4H")).to_be_focused()
    desktop.keyboard.press("h")
    expect(desktop.locator(".share")).to_have_count(2)
    while settled(desktop) != "nothing":
        desktop.keyboard.press("Enter")
    assert game.finished_rounds > 1
    expect(desktop.locator(".result")).to_contain_text("the match!")


def test_each_game_has_its_own_keys_and_style(desktop, sit):
    keys, log = desktop.get_by_role("dialog").locator(".aside"), desktop.get_by_role("log")
    sit(desktop, scripted(["3S 4S", "5C 6C"], "9H 2H"))
    for key, line in (("d", "You draw the 2 of hearts."), ("p", "You pass.")):
        settled(desktop)
        desktop.keyboard.press(key)
        expect(log).to_contain_text(line)
    expect(desktop.locator(".piles")).to_have_css("display", "flex")
    press(desktop, "Rules")
    expect(keys).to_contain_text("D draws, P passes")
    press(desktop, "OK")

    sit(desktop, new_game(maid(players=3), "random", 2, seat=1))
    settled(desktop)
    desktop.keyboard.press("h")
    expect(desktop.locator(".prompt")).to_contain_text("pure chance")
    expect(desktop.locator(".fan")).to_have_css("display", "flex")
    press(desktop, "Rules")
    expect(keys).to_have_text("Keys: ← → choose, Enter plays, H asks for a hint")
    press(desktop, "OK")


def test_the_special_rules_show_on_the_table(phone, sit):
    hands = ["AH 7H 8C 3S KD", "4C 5C 6C JK TC", "2H 4D 5D 6D TD"]
    sit(phone, scripted(hands, "9H 3C 3D", special=True))
    prompt = phone.locator(".prompt")
    card(phone, "3S").tap(position=CORNER)
    expect(prompt).to_have_text("The 3 of spades does not fit. You need a heart, a 9 or an 8.")
    card(phone, "7H").tap(position=CORNER)
    expect(prompt).to_have_text("Play one more card, or pass.")
    card(phone, "8C").tap(position=CORNER)
    press(phone, "Name hearts")
    expect(phone.get_by_role("log")).to_contain_text("Fox plays the joker.Owl takes 5 cards.")

    sit(phone, scripted(["AH 3S KD", "2D 5C 6C", "2H 4D 5D"], "9H", special=True))
    card(phone, "AH").tap(position=CORNER)
    expect(phone.locator(".penalty")).to_have_text("+4")
    expect(phone.locator(".direction")).to_have_text("anticlockwise")
    expect(phone.locator(".suit")).to_have_text("diamonds")
    expect(phone.locator("[aria-current=true]")).to_have_attribute("aria-label", "You")


def forgetful_fox():
    for seed in range(50):
        game = scripted(["3H 4C", "5H 6C"], "9H", "greedy", seed, special="last_card")
        game.play("3H", calling=True), game.go_on()
        if game.waiting is Waiting.MOMENT:
            return game


def test_calling_and_catching_are_left_to_memory(desktop, sit):
    log, shouts = desktop.get_by_role("log"), "e => e.map(button => button.outerHTML)"
    sit(desktop, scripted(["3H 4C", "5D 6D"], "9H", special="last_card"))
    settled(desktop)
    # A tab that is out of sight holds the moment, however slow this machine is.
    hide = "void Object.defineProperty(document, 'hidden', {value: true, configurable: true})"
    desktop.evaluate(hide)
    usual = desktop.locator(".shout").evaluate_all(shouts)
    card(desktop, "3H").click()
    assert settled(desktop) == "moment"
    assert desktop.locator(".shout").evaluate_all(shouts) == usual
    expect(desktop.locator(".prompt")).to_be_empty()
    press(desktop, "Last card!")
    expect(log).to_contain_text("You call: Last card!")

    sit(desktop, forgetful_fox())
    press(desktop, "Caught you!")
    expect(desktop.get_by_role("group", name="Fox").get_by_label("6 cards")).to_be_visible()
    desktop.evaluate("delete document.hidden")
    sit(desktop, forgetful_fox())
    expect(log).to_contain_text("Nobody noticed that Fox forgot to call.")


def test_a_double_click_a_reload_and_a_second_tab(desktop, phone, sit):
    game = sit(desktop, scripted(["JH JS 3S 4S", "5C 6C 7C 9C"], "9H", special="skip"))
    other = sit(phone, new_game(eights(), seed=1))
    settled(desktop)
    card(desktop, "JH").dblclick(delay=60)
    settled(desktop)
    desktop.reload()
    settled(desktop), settled(phone)
    assert (hand(desktop), game.version) == (["3S", "4S", "JS"], 1)
    assert (hand(phone), other.version) == (other.view()["hands"][0], 0)
    game.play("JS")  # As another tab on the same game would.
    card(desktop, "3S").click()
    expect(card(desktop, "JS")).to_have_count(0)
    assert hand(desktop) == ["3S", "4S"]


@pytest.mark.parametrize(
    "start",
    [
        lambda: scripted(["3H 4H", "5C 6C"], "9H"),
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
        page.get_by_label("Pace").select_option("fast")
        page.locator(".legal").first.click(position=CORNER)
        settled(page)
        page.get_by_label("Pace").select_option("instant")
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
    page.get_by_label("Pace").select_option("fast")
    sights = page.evaluate_handle(watch, lying)
    move()
    settled(page)
    page.get_by_label("Pace").select_option("instant")
    page.emulate_media(reduced_motion="reduce")
    return sights.json_value()


def test_a_deal_is_acted_out_before_the_first_card_is_turned(desktop, sit):
    game = scripted(["3H 4H", "5H 8C"], "9H", seed=80, match=True, target=500)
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
    game = scripted(["3H 4H 8S", "5H 6C 7C", "6H 6D 7D"], "9H")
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
    expect(desktop.locator(".summary")).to_contain_text("Your moves cost about")
    desktop.reload()
    expect(desktop.locator(".bar small")).to_contain_text("Move 3 of")
    press(desktop, "Back to the game")
    expect(desktop.locator(".result")).to_be_visible()


def thirty_cards():
    game = new_game(eights(players=8, free_draw=True, special=True, match=True), "random", seed=4)
    while len((view := game.view())["hands"][0]) < 30 or "card" not in [*view["choices"], {}][0]:
        game.play(view["choices"][-1]["move"]) if view["choices"] else game.go_on()
    return game


@pytest.mark.parametrize(
    "start", [thirty_cards, lambda: new_game(maid(players=12, tease=True), "sly", 1)]
)
def test_a_crowded_table_fits_and_every_card_can_be_touched(desktop, phone, sit, start):
    covered = """elements => elements.filter((element) => {
        element.scrollIntoView({ block: "center" });
        const { left, right, top } = element.getBoundingClientRect();
        const reached = (x) => element.contains(document.elementFromPoint(left + x, top + 14));
        return left < 0 || right > innerWidth || !reached(8) || !reached(24);
    }).length"""
    for page in (desktop, phone):
        game = sit(page, start())
        settled(page)
        assert hand(page) == game.view()["hands"][0]
        expect(page.locator(".seat")).to_have_count(len(game.seats))
        assert page.locator(".hand .card, .seat, .button").evaluate_all(covered) == 0
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_watching_and_a_damaged_record(desktop, address, room, next_seed):
    next_seed(3)
    desktop.goto(f"{address}#new")
    damaged = {"name": "game.json", "mimeType": "application/json", "buffer": b'{"format": 1}'}
    desktop.locator("[type=file]").set_input_files(damaged)
    expect(desktop.locator(".problem")).to_contain_text("it is not a saved game")
    assert ["400" in fault for fault in desktop.faults] == [True]
    desktop.faults.clear()
    desktop.reload()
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
    with serving(Host(0, NO_RUNS), port=urlsplit(address).port):
        expect(desktop.get_by_role("dialog")).to_contain_text("That game is no longer open.")
        expect(desktop.get_by_text("The table is not answering.")).to_be_hidden()
        press(desktop, "OK")
        expect(desktop.get_by_role("button", name="Play", exact=True)).to_be_visible()
        desktop.goto("about:blank")
    desktop.faults = [fault for fault in desktop.faults if "Failed to load" not in fault]
