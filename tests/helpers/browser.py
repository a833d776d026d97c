"""Driving the page as a person would."""

import os
import re
import shutil

import pytest
from playwright.sync_api import expect

CHROMIUMS = ("chromium", "chromium-browser", "google-chrome", "chrome")
OFFLINE_FLAGS = [
    *("--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"),
    *("--disable-background-networking", "--disable-component-update"),
]
PHONE, SIDEWAYS = {"width": 360, "height": 640}, {"width": 667, "height": 331}
TABLET, DESKTOP = {"width": 820, "height": 1180}, {"width": 1280, "height": 800}
COMPILE_MS = 180_000
CORNER = {"x": 10, "y": 18}  # The part of a card that no other covers.
MOVE = ".curtain .gold, .legal, .actions .gold"
expect.set_options(timeout=60_000)

_KEEP_ALL_THAT_IS_SENT = """
    window.sent = [];
    const [plainFetch, PlainSource] = [fetch, EventSource];
    window.fetch = async (...request) => {
        const reply = await plainFetch(...request);
        sent.push(await reply.clone().text());
        return reply;
    };
    window.EventSource = function (address) {
        const source = new PlainSource(address);
        source.addEventListener("message", ({ data }) => sent.push(data));
        return source;
    };
"""


def needs(is_there, what):
    if not is_there:
        required = os.environ.get("CARDNIGHT_REQUIRE_BROWSER") == "1"
        (pytest.fail if required else pytest.skip)(f"this needs {what}")


def program(*names):
    path = next(filter(None, map(shutil.which, names)), None)
    needs(path, f"{' or '.join(names)} on PATH")
    return path


def new_device(browser, size):
    """A page with its own cookies. It notes its errors in `faults`, and its replies in `sent`."""
    context = browser.new_context(viewport=size, has_touch=size != DESKTOP, reduced_motion="reduce")
    context.add_init_script(_KEEP_ALL_THAT_IS_SENT)
    page = context.new_page()
    page.faults = []
    page.set_default_timeout(COMPILE_MS)
    page.on("console", lambda line: line.type == "error" and page.faults.append(line.text))
    page.on("pageerror", lambda error: page.faults.append(error.stack))
    return page


def forgive(page, *expected):
    """The browser logs every request that fails."""
    page.faults = [fault for fault in page.faults if not any(each in fault for each in expected)]


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def afresh(page):
    """A person pauses between two presses on one spot. A key in between does as well, at once."""
    page.keyboard.press("Shift")


def unfold(page):
    """Open the start screen's details."""
    page.locator("details").first.wait_for()
    page.locator("details").evaluate_all("all => all.forEach(each => each.open = true)")


def press(page, name):
    afresh(page)
    button(page, name).click()


def settled(page, states=("person", "curtain", "moment", "next_round", "nothing")):
    """Waits until the table needs this screen, and says what for."""
    return page.evaluate(
        """async ([states, limit]) => {
            for (const end = Date.now() + limit; Date.now() < end; ) {
                const waiting = document.querySelector(".table")?.dataset.waiting;
                if (states.includes(waiting)) return waiting;
                await new Promise((wake) => setTimeout(wake, 10));
            }
            throw new Error("the table never came to rest");
        }""",
        [states, COMPILE_MS],
    )


def take_a_step(page, touch="click"):
    """Does whatever the table wants of this screen, if anything, and says what that was."""
    at_rest = ("person", "curtain", "moment", "next_round", "nothing", "other", "agent", "pass")
    waiting = settled(page, at_rest)
    if waiting == "next_round" and button(page, "Seats").count():
        press(page, "Next round")
    elif waiting == "moment":
        press(page, "Caught you!" if page.locator(".prompt").inner_text() else "Last card!")
    elif waiting in ("person", "curtain"):
        afresh(page)
        getattr(page.locator(MOVE).first, touch)(position=CORNER)
    return waiting


def play_to_the_end(page, touch="click"):
    while take_a_step(page, touch) != "nothing":
        pass


def hand(page):
    return page.locator(".hand .card").evaluate_all("cards => cards.map(c => c.dataset.card)")


def card(page, name):
    return page.locator(f".hand [data-card='{name}']")


def game_id(page):
    return re.search(r"#game=(.+)", page.url)[1]


def set_pace(page, pace):
    with page.expect_response("**/pace"):
        page.get_by_label("Pace").select_option(pace)
