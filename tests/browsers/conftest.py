"""A real Chromium and a server. Any console error fails a test."""

from itertools import count

import pytest
from helpers.browser import CHROMIUMS, DESKTOP, OFFLINE_FLAGS, PHONE, new_device, program
from helpers.card_table import NO_RUNS, ScriptedRoom, eights, new_dealer, serving
from playwright.sync_api import sync_playwright

from cardnight.table.evening.organiser import Organiser
from cardnight.table.evening.plan import Plan
from cardnight.table.web import channel


@pytest.fixture(scope="session")
def playwright():
    with sync_playwright() as playwright:
        yield playwright


@pytest.fixture(scope="session")
def browser(playwright):
    browser = playwright.chromium.launch(executable_path=program(*CHROMIUMS), args=OFFLINE_FLAGS)
    yield browser
    browser.close()


@pytest.fixture(scope="module")
def room(organiser):
    return ScriptedRoom(organiser=organiser)


@pytest.fixture(autouse=True)
def no_earlier_evening(room):
    """The start screen would carry on with the last test's people and rules."""
    room.restart()
    room.dealer.store.path = new_dealer().store.path


@pytest.fixture(scope="module")
def organiser():
    return Organiser(0, NO_RUNS)


@pytest.fixture
def next_seed(organiser):
    """Fix the seed of the next game that the page starts, to keep that game short."""
    return lambda seed: setattr(organiser, "_seeds", count(seed))


@pytest.fixture
def moments_last(monkeypatch):
    return lambda seconds: monkeypatch.setattr(channel, "SHORTEST_MOMENT", seconds)


@pytest.fixture(scope="module")
def address(room):
    with serving(room, Plan(eights(), (None, "champion"), pace="instant")) as address:
        yield address


@pytest.fixture(scope="session")
def tabs(browser):
    """Opening a tab is costly, so the tests share a phone's and a desktop's."""
    return {"phone": new_device(browser, PHONE), "desktop": new_device(browser, DESKTOP)}


def in_use(page):
    yield page
    page.evaluate("() => { try { localStorage.clear(), sessionStorage.clear() } catch {} }")
    page.goto("about:blank")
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
        page.goto(f"{address}#game={(game_id := room.add(game, pace='instant').id)}")
        page.wait_for_selector(f"[data-id='{game_id}']")
        return game

    return at
