"""A press answers the question that was on the screen, and no later one.

The page's clock for presses is set by the test, so that a slow machine changes no result.
"""

import pytest
from helpers.browser import CORNER, button, card, hand, set_pace, settled
from helpers.card_table import at_table, maid, new_game, next_move
from helpers.deals import CrazyEights
from playwright.sync_api import expect

from cardnight.table.game.table_game import Waiting

CLOCK = """() => {
    window.now = 0;
    Object.defineProperty(Event.prototype, "timeStamp", { get: () => now, configurable: true });
}"""
SEVENS = {"starter": "9H", "special": "play_again"}


@pytest.fixture(params=["reduce", "no-preference"])
def page(request, phone):
    phone.emulate_media(reduced_motion=request.param)
    yield phone
    phone.unroute_all()
    phone.emulate_media(reduced_motion="reduce")


def begin(page, sit, game):
    sit(page, game), settled(page), set_pace(page, "fast"), page.evaluate(CLOCK)
    return game


def spot_on(element, x=CORNER["x"], y=CORNER["y"]):
    box = element.bounding_box()
    return box["x"] + x, box["y"] + y


def tap(page, spot, after=1000):
    page.evaluate("ms => now += ms", after)
    page.touchscreen.tap(*spot)


def hold_moves(page):
    """A slow network: no move reaches the server until the function that this returns is called."""
    held = []
    page.route("**/moves", lambda route: held.append(route))
    return lambda: page.unroute("**/moves")


def moves_of(game):
    return [game.rules.game.action_names[move] for move in game.record().moves]


def test_three_taps_on_a_jokers_penalty_name_no_suit(page, sit):
    game = at_table(CrazyEights("3H 5H 2S", "JK 4C 5C", starter="9H", special="jokers"))
    game.play("3H"), game.go_on(), begin(page, sit, game)
    x, y = spot_on(page.locator(".stock .card"), 30, 45)
    tap(page, (x, y))
    expect(button(page, "Name diamonds")).to_be_visible()
    assert (
        page.evaluate("([x, y]) => document.elementFromPoint(x, y).ariaLabel", [x, y])[:4] == "Name"
    )
    tap(page, (x, y), 400), tap(page, (x + 28, y), 400)
    assert (settled(page), moves_of(game)[-1]) == ("person", "draw")
    tap(page, (x, y), 900)
    expect(page.get_by_role("log")).to_contain_text("You name")


def test_two_taps_on_a_seven_play_one_card_and_the_others_stay_put(page, sit):
    game = begin(page, sit, at_table(CrazyEights("7H TH KH 3S", "5C 6C 4C 3C", **SEVENS)))
    seven, king = spot_on(card(page, "7H")), spot_on(card(page, "KH"))
    tap(page, seven)
    expect(page.locator(".prompt")).to_have_text("Play one more card, or pass.")
    tap(page, seven, 450)
    assert (settled(page), moves_of(game)) == ("person", ["7H"])
    assert spot_on(card(page, "KH"))[0] == king[0]
    tap(page, king, 150)
    expect(page.get_by_role("log")).to_contain_text("You play the king of hearts.")


def test_on_a_slow_network_a_seven_and_a_card_count_but_no_card_for_the_next_turn(page, sit):
    game = begin(page, sit, at_table(CrazyEights("7H TH KH 3S", "5H 6H 4C 3C", **SEVENS)))
    release = hold_moves(page)
    for name in ("7H", "KH", "TH"):
        tap(page, spot_on(card(page, name)), 200)
    release()
    expect(page.get_by_role("log")).to_contain_text("Fox plays")
    assert (settled(page), moves_of(game)[:2], hand(page)) == ("person", ["7H", "KH"], ["TH", "3S"])


def test_on_a_slow_network_a_second_tap_on_the_fan_raises_no_card(page, sit):
    game = new_game(maid(players=3, tease=True), "sly", 2, seat=1)
    while game.waiting is not Waiting.PERSON:
        next_move(game)
    begin(page, sit, game)
    made, release = len(moves_of(game)), hold_moves(page)
    first, last = (spot_on(page.locator(".fan .card").nth(n), 15, 25) for n in (0, 2))
    tap(page, first), tap(page, first, 100), tap(page, last, 100)
    release()
    expect(page.locator(".prompt")).to_contain_text("Push a card up")
    assert (settled(page), len(moves_of(game))) == ("person", made + 1)


def test_a_press_that_began_before_the_question_changed_is_no_answer(desktop, phone, sit):
    game = sit(desktop, at_table(CrazyEights("3H 4H 7H", "5H 6H 4C", starter="9H")))
    phone.goto(desktop.url), settled(desktop), settled(phone)
    desktop.mouse.move(*spot_on(card(desktop, "7H"), 20, 60)), desktop.mouse.down()
    card(phone, "3H").tap(position=CORNER)
    expect(desktop.get_by_role("log")).to_contain_text("Fox plays")
    settled(desktop)
    with desktop.expect_response("**/moves") as reply:
        desktop.mouse.up()
    assert (reply.value.json()["stale"], len(moves_of(game))) == (True, 2)


def test_a_card_is_played_by_dragging_it_to_the_pile_and_only_there(desktop, sit):
    game = sit(desktop, at_table(CrazyEights("3H 4H 7S", "5H 6H 4C", starter="9H")))
    settled(desktop)
    card(desktop, "4H").drag_to(card(desktop, "7S"))
    assert (settled(desktop), moves_of(game)) == ("person", [])
    card(desktop, "3H").drag_to(desktop.locator(".pile"))
    expect(desktop.get_by_role("log")).to_contain_text("Fox plays")
    assert (settled(desktop), hand(desktop)) == ("person", ["4H", "7S"])


def box_of(element):
    box = element.bounding_box()
    return box["x"], box["y"], box["width"], box["height"]


@pytest.mark.parametrize("drift", [(25, 0), (0, 45), (30, 30), (44, 10)], ids=str)
def test_a_second_tap_that_drifts_across_a_card_plays_no_neighbour(phone, sit, drift):
    hands = "3H 4H 5H 6H 7H TH JH QH KH", "2C 3C 4C 5C 6C 7C TC JC QC"
    game = begin(phone, sit, at_table(CrazyEights(*hands, **SEVENS)))
    x, y, width, _ = box_of(card(phone, "7H"))
    assert width > 6 + drift[0]
    tap(phone, (x + 6, y + 20))
    expect(phone.locator(".prompt")).to_have_text("Play one more card, or pass.")
    tap(phone, (x + 6 + drift[0], y + 20 + drift[1]), 300)
    assert (settled(phone), moves_of(game)) == ("person", ["7H"])


@pytest.mark.parametrize("drift", [-40, 25, 45])
def test_a_second_tap_on_a_dialogs_button_plays_no_card_behind_it(phone, sit, drift):
    game = begin(phone, sit, at_table(CrazyEights("3H 4H 5H 6H", "2C 3C 4C 5C", starter="9H")))
    tap(phone, spot_on(button(phone, "Rules")))
    left, top, *_ = box_of(card(phone, "4H"))
    button(phone, "OK").evaluate(
        "(ok, [x, y]) => (ok.style = `position: fixed; left: ${x}px; top: ${y}px; width: 9em`)",
        [left - 30, top + 20],
    )
    tap(phone, (left + 30, top + 40))
    expect(phone.get_by_role("dialog")).to_have_count(0)
    tap(phone, (left + 30 + drift, top + 40), 250)
    assert (settled(phone), moves_of(game)) == ("person", [])
    tap(phone, (left + 30 + drift, top + 40), 700)
    expect(phone.get_by_role("log")).to_contain_text("You play")


def test_a_child_who_taps_twice_a_second_is_heard_at_every_other_tap(phone, sit):
    game = at_table(
        CrazyEights("3S 4S", "5D 6D", starter="9H", stock="2C 3C 4C 5C 6C 7C TC JC QC KC")
    )
    begin(phone, sit, game), set_pace(phone, "instant")
    x, y = spot_on(phone.locator(".stock .card"), 25, 35)
    for number in range(8):
        tap(phone, (x + 9 * (number % 3), y + 14 * (number % 2)), 500), settled(phone)
    assert len(game.view()["hands"][0]) == 2 + 4


def test_a_double_tap_on_the_start_screen_does_not_undo_itself(phone, address):
    phone.goto(f"{address}#new"), button(phone, "Play").wait_for(), phone.evaluate(CLOCK)
    for target in phone.locator("summary").last, phone.locator(".rule", has_text="Free draw"):
        target.evaluate("each => each.scrollIntoView({ block: 'center' })")
        x, y = spot_on(target, 12, 16)
        tap(phone, (x, y)), tap(phone, (x + 40, y + 4), 300)
    expect(phone.locator("summary").last).to_contain_text("Our own rules")
    expect(phone.get_by_label("Free draw")).to_be_checked()
