"""The keys, and where the focus is."""

import pytest
from helpers.browser import afresh, button, card, press, set_pace, settled
from helpers.card_table import at_table, eights, maid, new_game
from helpers.deals import CrazyEights
from playwright.sync_api import expect

FOCUS_IN_SIGHT = """() => {
    const element = document.activeElement;
    const { left, top, right, bottom, width } = element.getBoundingClientRect();
    const inside = left >= 0 && top >= 0 && right <= innerWidth && bottom <= innerHeight;
    const ringed = getComputedStyle(element).outlineStyle !== "none";
    return element !== document.body && width > 0 && inside && ringed;
}"""


def key(page, name):
    afresh(page)
    page.keyboard.press(name)


@pytest.mark.parametrize(
    "start",
    [
        lambda: at_table(
            CrazyEights("3H 4H", "5H 8C", starter="9H", seed=80, match=True, target=51)
        ),
        lambda: new_game(maid(players=3, tease=True), "sly", 39),
    ],
    ids=["match", "old-maid"],
)
def test_a_whole_game_by_enter_alone_with_the_focus_always_in_sight(desktop, sit, start):
    game = sit(desktop, start())
    key(desktop, "Shift")
    while (waiting := settled(desktop)) != "nothing":
        assert desktop.evaluate(FOCUS_IN_SIGHT)
        if waiting == "next_round":
            expect(button(desktop, "Next round")).to_be_enabled()
        key(desktop, "Enter")
    assert game.finished
    expect(button(desktop, "Play again")).to_be_focused()
    button(desktop, "Leave").focus()
    key(desktop, "Enter")
    expect(button(desktop, "Play")).to_be_focused()
    assert desktop.evaluate(FOCUS_IN_SIGHT)


def test_the_arrows_reach_every_control(desktop, sit):
    sit(desktop, at_table(CrazyEights("3H 4H", "5H 8C", starter="9H", special=True)))
    expect(desktop.get_by_role("button", name="3 of hearts, playable")).to_be_focused()
    key(desktop, "ArrowRight")
    expect(card(desktop, "4H")).to_be_focused()
    reached = []
    for _ in range(14):
        key(desktop, "ArrowRight")
        assert desktop.evaluate(FOCUS_IN_SIGHT)
        reached.append(
            desktop.evaluate("document.activeElement.ariaLabel ?? document.activeElement.innerText")
        )
    assert reached[:10] == [
        *("Last card!", "Caught you!", "Pass", "Hint", "What happened"),
        *("Take back", "Save", "Mute", "Leave", "Pace"),
    ]
    expect(desktop.get_by_label("Pace")).to_have_value("instant")
    key(desktop, "h")
    expect(desktop.locator(".share")).to_have_count(2)


def test_the_pace_menu_and_a_disabled_button_keep_no_keys(desktop, sit):
    log = desktop.get_by_role("log")
    sit(desktop, at_table(CrazyEights("3S 4S", "5C 6C", starter="9H", stock="2H 4D 6D")))
    settled(desktop)
    desktop.get_by_label("Pace").focus()
    key(desktop, "d")
    expect(log).to_contain_text("You draw the 2 of hearts.")
    set_pace(desktop, "fast")
    expect(card(desktop, "2H")).to_be_focused()
    button(desktop, "Pass").focus()
    key(desktop, "p")
    expect(button(desktop, "Pass")).to_be_disabled()
    assert desktop.evaluate(FOCUS_IN_SIGHT)
    expect(log).to_contain_text("You pass.")


def test_each_game_has_its_own_keys_and_style(desktop, sit):
    keys = desktop.get_by_role("dialog").locator(".aside")
    sit(desktop, at_table(CrazyEights("3S 4S", "5C 6C", starter="9H", stock="2H")))
    expect(desktop.locator(".piles")).to_have_css("display", "flex")
    press(desktop, "Rules")
    expect(keys).to_contain_text("D draws, P passes")
    press(desktop, "OK")

    sit(desktop, new_game(maid(players=3), "random", 2, seat=1))
    settled(desktop)
    key(desktop, "h")
    expect(desktop.locator(".prompt")).to_contain_text("pure chance")
    expect(desktop.locator(".offers")).to_have_css("display", "flex")
    press(desktop, "Rules")
    expect(keys).to_have_text("Keys: the arrows choose, Enter plays, H asks for a hint")
    press(desktop, "OK")


def test_the_down_arrow_passes_over_a_menu_without_changing_it(desktop, sit):
    game = sit(desktop, new_game(eights(players=3)))
    press(desktop, "Seats")
    expect(button(desktop, "OK")).to_be_focused()
    reached = set()
    for _ in range(8):
        key(desktop, "ArrowDown")
        reached.add(desktop.evaluate("document.activeElement.ariaLabel"))
    assert reached >= {f"Who plays for {seat.name}" for seat in game.seats}
    menus = desktop.locator("dialog select").evaluate_all("all => all.map(each => each.value)")
    assert (menus, game.version) == (["", "heuristic", "heuristic"], 0)


def test_the_focus_starts_on_a_card_that_fits_and_shows_only_for_keys(desktop, sit):
    sit(desktop, at_table(CrazyEights("3S 4H", "5C 6C", starter="9H", free_draw=True)))
    expect(card(desktop, "4H")).to_be_focused()
    expect(card(desktop, "4H")).to_have_css("outline-style", "none")
    key(desktop, "Shift")
    expect(card(desktop, "4H")).to_have_css("outline-style", "dashed")


def test_enter_that_is_held_down_plays_one_card_and_leaves_the_result(desktop, sit):
    game = at_table(CrazyEights("3H 4H", "5H 6C", starter="9H"))
    game.play("3H"), game.go_on(), sit(desktop, game)
    settled(desktop)
    url = desktop.url
    for _ in range(12):
        desktop.keyboard.down("Enter")
        desktop.wait_for_timeout(120)
    desktop.keyboard.up("Enter")
    expect(button(desktop, "Play again")).to_be_focused()
    assert (game.finished, desktop.url) == (True, url)
