"""Calling, catching, and taps that come early, late or fast."""

import pytest
from helpers.browser import CORNER, button, card, hand, press, set_pace, settled
from helpers.card_table import at_table
from helpers.deals import CrazyEights
from playwright.sync_api import expect

from cardnight.table.game.table_game import Waiting


@pytest.fixture(autouse=True)
def endless_moments(moments_last):
    """However slow this machine is."""
    moments_last(3600)


def forgetful_fox():
    for seed in range(50):
        game = at_table(
            CrazyEights("3H 4C", "5H 6C", starter="9H", seed=seed, special="last_card"), "greedy"
        )
        game.play("3H", calling=True), game.go_on()
        if game.waiting is Waiting.MOMENT:
            return game


def middle_of(element):
    box = element.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def test_calling_and_catching_are_left_to_memory(desktop, sit, moments_last):
    log, shouts = desktop.get_by_role("log"), "e => e.map(button => button.outerHTML)"
    sit(desktop, at_table(CrazyEights("3H 4C", "5D 6D", starter="9H", special="last_card")))
    settled(desktop)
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
    moments_last(0)
    sit(desktop, forgetful_fox())
    expect(log).to_contain_text("Nobody noticed that Fox forgot to call.")


def test_a_seven_a_nine_and_late_taps_leave_the_win_on_show(phone, sit):
    prompt, special = phone.locator(".prompt"), ["last_card", "play_again"]
    sit(phone, at_table(CrazyEights("7C 9C", "5D 6D", starter="3C", special=special), "champion"))
    card(phone, "7C").tap(position=CORNER)
    assert settled(phone) == "moment"
    card(phone, "9C").tap()
    expect(prompt).to_have_text("One card left! Call it first.")
    spot, url = middle_of(button(phone, "Last card!")), phone.url
    for _ in range(2):
        with phone.expect_response("**/moves"):
            press(phone, "Last card!")
        assert (settled(phone), prompt.inner_text()) == ("person", "Play one more card, or pass.")
    first_sight = """() => new Promise((done) => new MutationObserver(() => {
        const again = document.querySelector(".result .gold");
        if (again) done(again.getAttribute("aria-disabled"));
    }).observe(document.querySelector(".result"), { childList: true, subtree: true }))"""
    phone.evaluate(f"() => {{ window.firstSight = ({first_sight})() }}")
    card(phone, "9C").tap()
    assert phone.evaluate("firstSight") == "true"
    expect(button(phone, "Play again")).to_be_enabled()
    assert middle_of(button(phone, "Last card!")) == spot
    phone.touchscreen.tap(*spot)
    assert (settled(phone), phone.url) == ("nothing", url)


def test_six_quick_taps_on_the_stock_draw_six_cards(desktop, sit):
    stock = "2C 3C 4C 5C 6C 7C TC"
    sit(
        desktop,
        at_table(CrazyEights("3S 4S", "5D 6D", starter="9H", stock=stock, draw="until_playable")),
    )
    settled(desktop)
    desktop.emulate_media(reduced_motion="no-preference")
    set_pace(desktop, "normal")
    desktop.mouse.move(*middle_of(desktop.locator(".stock .card")))
    for taps in range(1, 7):
        desktop.mouse.down(click_count=taps)
        desktop.wait_for_timeout(60)
        desktop.mouse.up(click_count=taps)
    settled(desktop)
    desktop.emulate_media(reduced_motion="reduce")
    assert len(hand(desktop)) == 8


def test_the_prompt_comes_back_after_a_refusal(phone, sit):
    sit(phone, at_table(CrazyEights("3S 4H", "5D 6D", starter="9H")))
    card(phone, "3S").tap()
    expect(phone.locator(".prompt")).to_contain_text("does not fit")
    expect(phone.locator(".prompt")).to_have_text("Your turn. Play a heart, a 9 or an 8.")
