"""Several people: round one screen, and on devices across a network, with a real `play.py`."""

import json
import re
import subprocess
import sys
from contextlib import contextmanager
from itertools import cycle
from pathlib import Path

import psutil
import pytest
from helpers.browser import (
    CHROMIUMS,
    DESKTOP,
    OFFLINE_FLAGS,
    PHONE,
    TABLET,
    afresh,
    button,
    card,
    forgive,
    game_id,
    hand,
    needs,
    new_device,
    play_to_the_end,
    press,
    program,
    settled,
    take_a_step,
    unfold,
)
from helpers.card_table import assert_no_secret_in, at_table, cards_named, new_dealer
from helpers.deals import CrazyEights
from playwright.sync_api import expect

PLAY = Path(__file__).parents[2] / "play.py"
LAPTOP, OTHER_DEVICE = "192.168.77.1", "192.168.77.2"


def assert_sent_no_secret(page, record, seats):
    sent = [json.loads(text) for text in page.evaluate("sent")]
    assert_no_secret_in([each for each in sent if "view" in each], record, seats)
    # The rest is pings, the start screen's rules, and lists that name every card or none.
    rest = [each | {"cards": 0} if "host" in each else each for each in sent if "view" not in each]
    assert not cards_named([each for each in rest if "draft" not in each])


def test_a_curtain_hides_each_hand_from_the_next_person(phone, sit):
    sit(phone, at_table(CrazyEights("3H 4H 7S", "5H 6H 9S", starter="9H"), people=(0, 1)))
    for name, held in (("Mia", ["3H", "4H", "7S"]), ("Ben", ["5H", "6H", "9S"])):
        assert (settled(phone), hand(phone)) == ("curtain", [None] * 3)
        press(phone, f"I am {name}: show my cards")
        expect(card(phone, held[0])).to_be_visible()
        assert hand(phone) == held
        afresh(phone), card(phone, held[0]).tap()
    phone.reload()
    assert (settled(phone), hand(phone)) == ("curtain", [None] * 2)


def test_a_lifted_curtain_falls_when_asked_on_leaving_and_for_a_change_of_seats(phone, sit):
    sit(phone, at_table(CrazyEights("3H 4H 7S", "5H 6H 9S", starter="9H"), people=(0, 1)))
    for presses in (["Hide my cards"], ["Leave", "Play on"], ["Seats", "OK"], []):
        press(phone, "I am Mia: show my cards")
        expect(card(phone, "3H")).to_be_visible()
        for name in presses:
            press(phone, name)
        if not presses:
            phone.reload()
        assert (settled(phone), hand(phone)) == ("curtain", [None] * 3)


def test_three_at_one_screen_say_who_made_the_catch_and_see_no_cards(phone, sit, moments_last):
    moments_last(3600)
    hands = ["3H 4C", "5C 6C", "5D 6D"]
    game = at_table(CrazyEights(*hands, starter="9H", special="last_card"), people=(0, 1, 2))
    game.play("3H", seat=0), game.go_on()
    sit(phone, game)
    assert (settled(phone), hand(phone)) == ("moment", [None])
    press(phone, "Caught you!")
    expect(phone.locator(".prompt")).to_have_text("Who made the catch?")
    press(phone, "Mum")
    expect(phone.get_by_role("log")).to_contain_text("Mum catches Mia not calling!")
    assert (settled(phone), {*hand(phone)}) == ("curtain", {None})


def test_two_people_at_one_screen_play_a_whole_game(desktop, address, room, next_seed):
    next_seed(918_273_645)
    desktop.goto(f"{address}#new"), unfold(desktop)
    press(desktop, "More players")
    desktop.get_by_label("Seat 3").select_option("person here")
    desktop.get_by_label("Name of player 3").fill("Zoë 👩‍🚀")
    desktop.get_by_label("Hand size").fill("3")
    press(desktop, "Play")
    play_to_the_end(desktop)
    record = room.game(game_id(desktop)).record()
    assert [seat.name for seat in record.seats] == ["Player 1", "Fox", "Zoë 👩‍🚀"]
    assert_sent_no_secret(desktop, record, [0, 2])


@pytest.fixture(scope="session")  # Taking the cable away would disturb the next test.
def far_browser(playwright, tmp_path_factory):
    """A Chromium in a network namespace of its own, with a cable to this one."""
    running = [name for name, stats in psutil.net_if_stats().items() if stats.isup]
    needs(running == ["lo"], "a network namespace that has only loopback: run it under .ci/offline")
    holding = ["unshare", "--net", "sh", "-c", "echo && exec cat"]
    with subprocess.Popen(holding, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        holder.stdout.readline()
        there = f"nsenter --target {holder.pid} --net"
        for command in (
            f"ip link add laptop type veth peer name device netns {holder.pid}",
            f"ip address add {LAPTOP}/24 dev laptop",
            "ip link set laptop up",
            f"{there} ip address add {OTHER_DEVICE}/24 dev device",
            f"{there} ip link set device up",
        ):
            subprocess.run(command.split(), check=True)
        chromium = tmp_path_factory.mktemp("far") / "chromium"
        chromium.write_text(f'#!/bin/sh\nexec {there} {program(*CHROMIUMS)} "$@"\n')
        chromium.chmod(0o755)
        flags = [*OFFLINE_FLAGS, "--no-proxy-server"]
        browser = playwright.chromium.launch(executable_path=chromium, args=flags)
        yield browser
        browser.close()


@contextmanager
def table_until_killed(store, *flags):
    """Gives the host's address, and the invitation."""
    command = [sys.executable, PLAY, "--lan", "--no-browser", "--store", store, *flags]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield [re.search(r"http://\S+", server.stdout.readline())[0] for _ in range(2)]
        finally:
            server.kill()


@pytest.mark.parametrize(
    "rules",
    ["--special --match --target 150 --hand-size 4", "--game old-maid --deck picture --tease"],
    ids=["match", "old-maid"],
)
def test_a_family_plays_on_three_devices_and_finishes_after_a_kill(
    browser, far_browser, tmp_path, rules
):
    store = tmp_path / "games.sqlite3"
    laptop = new_device(browser, DESKTOP)
    tablet, phone = (new_device(far_browser, size) for size in (TABLET, PHONE))
    family, pages = "--people Mum Mia Ben --vs champion", (laptop, tablet, phone)
    turns = cycle(pages)

    flags = f"{rules} {family} --pace instant --seed 918273645".split()
    with table_until_killed(store, *flags) as (hosts_address, invitation):
        assert invitation.startswith(f"http://{LAPTOP}:")
        assert phone.goto(invitation.partition("?")[0]).status == 403
        laptop.goto(hosts_address)
        expect(laptop.get_by_role("link")).to_have_text(invitation)
        expect(laptop.get_by_role("img", name="QR code")).to_have_js_property("complete", True)
        for page, name in ((tablet, "Mia"), (phone, "Ben")):
            page.goto(invitation)
            press(page, f"I am {name}")
        expect(laptop.get_by_role("dialog")).to_be_hidden()
        for _ in range(20):
            take_a_step(next(turns))
    for page in pages:
        expect(page.get_by_text("The table is not answering.")).to_be_visible()

    with table_until_killed(store) as addresses:
        assert addresses == [hosts_address, invitation]
        for page in pages:
            expect(page.get_by_text("The table is not answering.")).to_be_hidden()
        play_on_all(*pages)
        first = game_id(laptop)
        record = new_dealer(store).open(first).game.record()
        for seat, page in enumerate(pages):
            expect(page.locator(".result")).to_contain_text(re.compile("the match!|Old Maid!"))
            assert_sent_no_secret(page, record, [seat])
        assert (button(phone, "Save").count(), button(phone, "Seats").count()) == (0, 0)
        press(laptop, "Play again")
        for page in pages:
            expect(page.locator(".result")).to_be_hidden()
            assert game_id(page) == game_id(laptop) != first
        for page in pages:
            forgive(page, "Failed to load")
            assert page.faults == []
            page.context.close()


def play_on_all(*pages):
    turns = cycle(pages)
    while take_a_step(next(turns)) != "nothing":
        pass


def assert_together(host, *guests):
    for guest in guests:
        expect(guest.locator(".table")).to_have_attribute("data-id", game_id(host))


def test_a_whole_evening(browser, far_browser, tmp_path):
    store = tmp_path / "games.sqlite3"
    pages = laptop, tablet, phone = (
        new_device(browser, DESKTOP),
        *(new_device(far_browser, size) for size in (TABLET, PHONE)),
    )
    flags = ["--people", "Mum", "Mia", "Ben", "--hand-size=2", "--pace=instant", "--seed=3"]
    with table_until_killed(store, *flags) as (hosts_address, invitation):
        laptop.goto(hosts_address)
        expect(laptop.get_by_role("img", name="QR code")).to_be_visible()
        assert (settled(laptop), hand(laptop)) == ("curtain", [None] * 2)
        tablet.goto(invitation), phone.goto(invitation)
        for name in ("I am Mia", "I am not Mia", "Give it up", "I am Ben"):
            press(phone, name)
        press(tablet, "I am Mia")
        expect(laptop.get_by_role("dialog")).to_be_hidden()
        assert (phone.url.startswith(invitation), "key=" in laptop.url) == (True, False)
        play_on_all(*pages)
        expect(phone.locator(".wins")).to_have_text(re.compile(r"Wins tonight: \w+\s1"))

        # Mia looks at the review and Ben's phone sleeps, while Mum changes the game.
        press(tablet, "Review")
        asleep_at = phone.url
        phone.goto("about:blank")
        press(laptop, "Change game"), unfold(laptop)
        laptop.get_by_role("radio", name="Old Maid").check()
        laptop.get_by_label("Pictures").check()
        expect(laptop.get_by_label("Name of player 3")).to_have_value("Ben")
        press(laptop, "Play")
        settled(laptop, ["person", "other"])
        press(tablet, "Go to the table")
        assert_together(laptop, tablet)
        second = game_id(laptop)

    with table_until_killed(store, *flags):
        phone.goto(asleep_at)
        laptop.goto(hosts_address)
        expect(laptop.get_by_role("dialog")).to_contain_text(
            re.compile(r"Old Maid.*Ben: \d+ cards")
        )
        laptop.get_by_role("dialog").get_by_role("button", name="Play on").click()
        settled(laptop, ["person", "other"])
        assert_together(laptop, tablet, phone)
        assert game_id(laptop) == second

        # Ben goes to bed, and Mia's battery runs out.
        press(laptop, "Seats")
        laptop.get_by_label("Who plays for Ben").select_option("random")
        laptop.locator("li", has_text="Mia").get_by_role("button", name="To this screen").click()
        expect(tablet.get_by_role("dialog")).to_contain_text("has no seat in that game")
        press(laptop, "OK")
        assert (settled(laptop), {*hand(laptop)}) == ("curtain", {None})
        play_to_the_end(laptop)
        wins = re.findall(r"\d+", laptop.locator(".wins").inner_text())
        assert sum(map(int, wins)) == 1 + 2
        steps_back = phone.evaluate("history.length")
        press(laptop, "Play again")
        expect(laptop.locator(".result")).to_be_hidden()
        assert_together(laptop, phone)
        expect(phone.get_by_role("group", name="Ben")).to_contain_text("stand-in")
        assert phone.evaluate("history.length") == steps_back
        for page in pages:
            forgive(page, "Failed to load")
            assert page.faults == []
            page.context.close()


def test_a_phone_that_drops_off_the_network_is_away_and_comes_back_to_its_seat(
    browser, far_browser, tmp_path
):
    def neighbour(words):
        subprocess.run(f"ip neighbour {words} dev laptop".split(), check=True)

    laptop, phone = new_device(browser, DESKTOP), new_device(far_browser, PHONE)
    flags = "--people", "Mum", "Ben", "--pace=instant", "--seed=3"
    with table_until_killed(tmp_path / "games.sqlite3", *flags) as (hosts_address, invitation):
        phone.goto(invitation.partition("?")[0])
        expect(phone.get_by_role("heading", name="by invitation")).to_be_visible()
        expect(phone.locator("meta[name=viewport]")).to_have_count(1)
        laptop.goto(hosts_address), phone.goto(invitation), press(phone, "I am Ben")
        expect(laptop.get_by_role("dialog")).to_be_hidden()
        settled(phone, ["other"])
        # Packets for the phone now go astray, and neither end is told.
        neighbour(f"replace {OTHER_DEVICE} lladdr 02:00:00:00:00:01")
        try:
            expect(laptop.get_by_role("group", name="Ben")).to_contain_text("away", timeout=60_000)
            expect(phone.get_by_text("The table is not answering.")).to_be_visible()
            press(laptop, "Seats")
            laptop.get_by_label("Who plays for Ben").select_option("random"), press(laptop, "OK")
            while "stand-in" not in laptop.get_by_role("log").inner_text():
                take_a_step(laptop)
        finally:
            neighbour(f"delete {OTHER_DEVICE}")
        press(phone, "I am back: let me play")
        expect(laptop.get_by_role("log")).to_contain_text("Ben has the seat back.")
        expect(laptop.get_by_role("group", name="Ben")).not_to_contain_text("away")
        assert None not in hand(phone)
        for page in laptop, phone:
            forgive(page, "Failed to load")
            assert page.faults == []
            page.context.close()
