"""Every screen of the table, in windows from a small phone to a large desktop."""

from pathlib import Path

import pytest
from helpers.browser import DESKTOP, card, press, settled
from helpers.card_table import at_table, eights, maid, new_game, next_move, play_out
from helpers.deals import CrazyEights
from playwright.sync_api import expect

from cardnight.table.game.table_game import Waiting

OUT_OF_SIGHT = Path(__file__).with_name("out_of_sight.js").read_text()
SIZES = [
    (360, 640),
    (667, 331),
    (844, 390),
    (412, 915),
    (600, 600),
    (820, 1180),
    (1280, 720),
    (2560, 1440),
]
LONG_NAME = "Wilhelmina Margareta"


def until(game, waiting=Waiting.PERSON):
    while game.waiting is not waiting:
        next_move(game)
    return game


def thirty_cards():
    game = new_game(eights(players=8, free_draw=True, special=True, match=True), "random", seed=4)
    while len((view := game.view())["hands"][0]) < 30 or "card" not in [*view["choices"], {}][0]:
        game.play(view["choices"][-1]["move"]) if view["choices"] else game.go_on()
    return game


def naming_a_suit():
    game = at_table(CrazyEights("8C 3C", "4C 5C", starter="9H", special=True))
    game.play("8C")
    return game


def end_of_a_round():
    rules = eights(players=8, special=True, match=True, target=2000)
    return until(new_game(rules, name=LONG_NAME), Waiting.NEXT_ROUND)


def resize(page, width, height):
    page.set_viewport_size({"width": width, "height": height})
    page.evaluate("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")


@pytest.fixture
def page(desktop):
    yield desktop
    resize(desktop, **DESKTOP)


def assert_fits(page):
    complaints = {size: resize(page, *size) or page.evaluate(OUT_OF_SIGHT) for size in SIZES}
    assert {size: wrong for size, wrong in complaints.items() if wrong} == {}


TABLES = {
    "two seats": lambda: new_game(eights(special=True, match=True), name=LONG_NAME),
    "five seats": lambda: until(new_game(eights(players=5), seat=3)),
    "thirty cards": thirty_cards,
    "naming a suit": naming_a_suit,
    "a curtain": lambda: new_game(eights(players=3, special=True), people=(0, 1)),
    "a round's end": end_of_a_round,
    "three with pictures": lambda: until(new_game(maid(players=3, deck="picture"), "sly", seat=1)),
    "twelve, raising": lambda: until(new_game(maid(players=12, tease=True), "sly", 1)),
    "twelve, taking": lambda: until(new_game(maid(players=12), "sly", 1, seat=1)),
    "twelve, at the end": lambda: play_out(new_game(maid(players=12), "sly", 1)),
}


@pytest.mark.parametrize("name", TABLES)
def test_hand_prompt_and_buttons_are_in_view_and_uncovered(page, sit, name):
    game = sit(page, TABLES[name]())
    settled(page)
    expect(page.locator(".seat")).to_have_count(len(game.seats))
    assert_fits(page)


@pytest.mark.parametrize(
    "start", [end_of_a_round, lambda: play_out(new_game(maid(players=12, tease=True), "sly", 1))]
)
def test_a_review_leaves_room_for_the_coach(page, sit, start):
    sit(page, start())
    press(page, "Review"), press(page, "Next mark")
    expect(page.locator(".prompt")).to_contain_text("Coach")
    assert_fits(page)
    page.get_by_role("slider").press("End")
    expect(page.locator(".result")).to_be_visible()
    assert_fits(page)


def test_the_longest_hint_leaves_the_cards_in_reach(page, sit):
    game = until(new_game(eights(players=8, special=True, match=True)))
    text = (
        "It is best to play the king of diamonds. Coach champion would wrongly play the queen of "
        "diamonds. 2 other moves are about as good. To play the queen of diamonds would cost "
        "about 12 points of the chance of winning the round."
    )
    game.coach.hint = lambda _: {"text": text, "moves": []}
    sit(page, game), settled(page), press(page, "Hint")
    expect(page.locator(".prompt")).to_have_text(text)
    assert_fits(page)


def test_a_badge_stays_on_its_own_card_in_a_hand_of_several_rows(page, sit):
    sit(page, thirty_cards()), press(page, "Hint")
    expect(page.locator(".hand .share").first).to_be_visible()
    assert_fits(page)


@pytest.mark.parametrize("name", ["two seats", "thirty cards", "twelve, taking"])
def test_nothing_that_is_said_covers_a_name_or_a_count(page, sit, name):
    speak = """async () => {
        const { speak } = await import("/static/felt/bubble.js");
        for (const tile of document.querySelectorAll(".seat")) speak(tile, "Caught you!", "catch");
    }"""
    sit(page, TABLES[name]())
    settled(page)
    for size in SIZES:
        resize(page, *size), page.evaluate(speak)
        assert (size, page.evaluate(OUT_OF_SIGHT)) == (size, [])


def test_the_seats_go_round_in_the_order_of_play_and_keep_their_places(page, sit):
    places = """() => [...document.querySelectorAll(".seats .seat")].map((seat) =>
        [Number(seat.dataset.seat), seat.offsetLeft, seat.offsetTop])"""
    few = until(new_game(eights(players=8, special=True, match=True), "random", seed=4))
    seen = []
    for game in few, thirty_cards():
        resize(page, 360, 640), sit(page, game), settled(page)
        seen.append(page.evaluate(places))
        expect(page.locator(".seat:has(.next)")).to_have_attribute(
            "data-seat", str(game.view()["next"])
        )
    numbers, lefts, tops = zip(*seen[0], strict=True)
    assert (seen[1], numbers) == (seen[0], (1, 2, 3, 4, 5, 6, 7))
    assert [*lefts] == sorted(lefts)
    assert tops[0] > tops[3] == 0 < tops[6]


def test_the_check_notices_a_covered_hand(page, sit):
    sit(page, TABLES["two seats"]())
    settled(page)
    page.locator(".actions").evaluate(
        "bar => bar.style.cssText = 'position: fixed; inset: 70% 0 0'"
    )
    assert any("is covered" in each for each in page.evaluate(OUT_OF_SIGHT))


def test_a_tablet_has_large_pictures_and_a_large_loser(page, sit):
    game = until(new_game(maid(players=3, deck="picture"), "sly", 3, seat=1))
    resize(page, 820, 1180), sit(page, game), settled(page)
    held = game.view()["hands"][1]
    assert (len(held), card(page, held[0]).bounding_box()["width"] > 116) == (8, True)
    sit(page, play_out(game))
    (loser,) = {0, 1, 2} - {*game.view()["result"]["winners"]}
    for name in (game.seats[loser].name, "Old Maid"):
        assert page.locator(".result").get_by_role("img", name=name).bounding_box()["width"] > 250


def test_a_matchs_result_has_the_totals(page, sit):
    game = sit(page, play_out(new_game(eights(players=3, match=True))))
    totals = sorted(zip(game.view()["scores"], game.seats, strict=True), key=lambda each: -each[0])
    expect(page.locator(".totals li")).to_have_text([f"{s.name} {score}" for score, s in totals])


@pytest.mark.parametrize("size", SIZES[:3], ids=str)
def test_a_phone_shows_the_next_players_score_and_twelve_whole_names(page, sit, size):
    def names_cut():
        cut = "(name) => name.scrollWidth > name.clientWidth"
        return [each.inner_text() for each in page.locator(".who > b").all() if each.evaluate(cut)]

    resize(page, *size), sit(page, thirty_cards()), settled(page)
    expect(page.locator(".seat:has(.next) .score")).to_be_visible()
    for name in "twelve, taking", "twelve, at the end":
        sit(page, TABLES[name]()), settled(page)
        assert (name, names_cut()) == (name, [])
    press(page, "Review"), expect(page.locator(".faces")).to_have_count(11)
    assert names_cut() == []
