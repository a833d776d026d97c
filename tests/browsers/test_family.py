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
)
from helpers.card_table import NO_RUNS, assert_no_secret_in, at_table, cards_named
from helpers.deals import CrazyEights
from playwright.sync_api import expect

from cardnight.table.sitting.organiser import Organiser
from cardnight.table.sitting.store import Store

PLAY = Path(__file__).parents[2] / "play.py"
LAPTOP, OTHER_DEVICE = "192.168.77.1", "192.168.77.2"


def assert_sent_no_secret(page, record, seats):
    sent = [json.loads(text) for text in page.evaluate("sent")]
    assert_no_secret_in([each for each in sent if "view" in each], record, seats)
    # The rest is pings, the start screen's rules, and lists that name every card or none.
    rest = [each | {"cards": 0} for each in sent if "view" not in each]
    assert not cards_named([each for each in rest if each.keys() != {"groups", "signs", "cards"}])


def test_a_curtain_hides_each_hand_from_the_next_person(phone, sit):
    sit(phone, at_table(CrazyEights("3H 4H 7S", "5H 6H 9S", starter="9H"), people=(0, 1)))
    for name, held in (("Mia", ["3H", "4H", "7S"]), ("Ben", ["5H", "6H", "9S"])):
        assert (settled(phone), hand(phone)) == ("curtain", [None] * 3)
        press(phone, f"I am {name}: show my cards")
        expect(card(phone, held[0])).to_be_visible()
        assert hand(phone) == held
        card(phone, held[0]).tap()
    phone.reload()
    assert (settled(phone), hand(phone)) == ("curtain", [None] * 2)


def test_two_people_at_one_screen_play_a_whole_game(desktop, address, room, next_seed):
    next_seed(918_273_645)
    desktop.goto(f"{address}#new")
    press(desktop, "More players")
    desktop.get_by_label("Seat 3").select_option("person here")
    desktop.get_by_label("Name of player 3").fill("Zoë 👩‍🚀")
    desktop.get_by_label("Hand size").fill("3")
    press(desktop, "Play")
    play_to_the_end(desktop)
    record = room.find(game_id(desktop)).game.record()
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
        while take_a_step(next(turns)) != "nothing":
            pass
        first = game_id(laptop)
        record = Store(store, Organiser(0, NO_RUNS)).load(first).game.record()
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
