"""What the table does besides the moves: sounds, faces, pauses, and what a screen reader hears."""

import re

import pytest
from helpers.browser import (
    CORNER,
    afresh,
    button,
    card,
    forgive,
    game_id,
    hand,
    press,
    set_pace,
    settled,
    take_a_step,
    unfold,
)
from helpers.card_table import at_table, eights, maid, new_game, next_move, play_out
from helpers.deals import CrazyEights
from playwright.sync_api import expect

from cardnight.envs.records import load_record
from cardnight.table.game.table_game import Waiting

LISTEN = """() => {
    const heard = { sounds: 0, buzzes: 0 };
    const { start } = OscillatorNode.prototype;
    OscillatorNode.prototype.start = function (at) { heard.sounds += 1; start.call(this, at); };
    navigator.vibrate = () => (heard.buzzes += 1);
    return heard;
}"""


def sights(page, look):
    """Every value that the function `look` has from now on, as the page changes."""
    watch = f"""() => {{
        const [look, seen] = [{look}, []];
        const note = () => seen.at(-1) === look() || seen.push(look());
        const all = {{ childList: true, subtree: true, attributes: true }};
        new MutationObserver(note).observe(document.body, all);
        note();
        return seen;
    }}"""
    return page.evaluate_handle(watch).json_value


def hearts():
    return at_table(CrazyEights("3H 4H 7H KS", "5H 6H TH 4C", starter="9H"))


def test_your_turn_sounds_until_it_is_muted_which_is_remembered(phone, sit):
    sit(phone, hearts()), settled(phone)
    heard = phone.evaluate_handle(LISTEN)
    press(phone, "Rules"), press(phone, "OK"), take_a_step(phone), settled(phone)
    assert (heard.json_value(), phone.title()) == (
        {"sounds": 2, "buzzes": 1},
        "● Your turn · Crazy Eights",
    )
    press(phone, "Mute"), phone.reload(), settled(phone)
    expect(button(phone, "Mute")).to_have_attribute("aria-pressed", "true")
    heard = phone.evaluate_handle(LISTEN)
    take_a_step(phone), settled(phone)
    assert heard.json_value() == {"sounds": 0, "buzzes": 1}


def test_your_turn_sounds_when_the_move_and_its_reply_come_together(phone, sit):
    sit(phone, hearts()), settled(phone)
    heard = phone.evaluate_handle(LISTEN)
    phone.evaluate("""async () => {
        const { YourTurn } = await import(document.querySelector("script[type=module]").src
            .replace("main.js", "screens/your-turn.js"));
        const [call, view] = [new YourTurn(), { waiting: "person", turn: 0 }];
        const table = { view, curtain: null, here: [0], seats: [{}] };
        for (const movers of [[], [0], [0, 1]])
            call.show({ ...table, events: movers.map((seat) => ({ seat })) });
    }""")
    assert heard.json_value()["buzzes"] == 2  # Not for a seat's own moves in a row.


def test_the_faces_tell_a_penalty_a_loss_a_win_and_a_match(desktop, sit):
    sit(desktop, at_table(CrazyEights("2H 4H KS", "5C 6C 7C", starter="9H", special="draw_two")))
    reactions = sights(
        desktop, "() => document.querySelector('[data-seat=\"1\"]')?.dataset.reaction"
    )
    card(desktop, "2H").click(position=CORNER)
    expect(desktop.get_by_role("log")).to_contain_text("Fox takes 2 cards.")
    assert "shocked" in reactions()
    for game, ending, moods in (
        (new_game(maid(), "sly", 1), "loss", ["glad", "glad", "glad", "sad"]),
        (hearts(), "win", ["glad", "sad"]),
        (new_game(eights(match=True, target=5)), "match", ["crowned", "sad"]),
    ):
        sit(desktop, play_out(game))
        expect(desktop.locator(".result")).to_have_attribute("data-ending", ending)
        shown = desktop.locator(".seat").evaluate_all("all => all.map(each => each.dataset.mood)")
        assert sorted(shown) == moods


def before_a_last_take():
    """The person's take makes a pair, which ends the game."""
    for seed in range(200):
        game, twin = (new_game(maid(players=3), "random", seed) for _ in range(2))
        for _ in play_out(game).record().moves[1:]:
            next_move(twin)
        if twin.waiting is Waiting.PERSON and game.view()["hands"][0]:
            return twin


def test_with_reduced_motion_a_take_is_seen_told_once_and_moves_no_seat(phone, sit):
    game = sit(phone, before_a_last_take())
    settled(phone), set_pace(phone, "fast")
    expect(card(phone, "QS")).to_have_attribute("aria-label", "queen of spades, the Old Maid")
    expect(phone.locator(".owner svg")).to_be_visible()
    held = len(hand(phone))
    sizes = sights(phone, "() => document.querySelectorAll('.hand .card').length")
    layouts = sights(phone, "() => document.querySelector('.felt').classList.contains('open')")
    prompts = sights(phone, "() => document.querySelector('.prompt').textContent")
    aloud = sights(phone, "() => document.querySelector('.aloud').textContent")
    take_a_step(phone)
    expect(phone.locator(".result")).to_be_visible()
    assert (sizes(), layouts()) == ([held, held + 1, held - 1, 0], [False])
    assert [bool(text) for text in prompts()] == [True, True, True, False]
    assert aloud()[1:] == ["", game.view()["result"]["detail"]]
    expect(phone.locator("[role=log] li")).to_have_text(game.view()["log"])


def test_forced_colours_mark_the_playable_cards_and_the_turn(desktop, sit):
    sit(desktop, hearts()), settled(desktop)
    desktop.emulate_media(forced_colors="active")
    lined = "all => all.map(each => getComputedStyle(each).outlineStyle === 'solid')"
    marked = [desktop.locator(each).evaluate_all(lined) for each in (".hand .card", ".seat")]
    desktop.emulate_media(forced_colors="none")
    assert marked == [[True, True, True, False], [False, True]]


def test_someone_who_is_safe_skips_to_the_end(phone, address, room):
    game = new_game(maid(players=6), "random", 1)
    while not game.may_skip:
        next_move(game)
    version = game.version
    phone.goto(f"{address}#game={room.add(game, pace='slow').id}")
    press(phone, "Skip to the end")
    expect(phone.locator(".result")).to_contain_text("You are safe.")
    assert game.events_since(version) == []


def test_an_unfinished_game_is_saved_under_the_name_that_is_typed(desktop, sit):
    game = sit(desktop, hearts())
    press(desktop, "Save")
    name = desktop.get_by_label("The file's name")
    expect(name).to_have_value(re.compile(r"Crazy-Eights-You-Fox-[\d-]{10}-\d{6}"))
    name.fill("Zoë's game.json")
    with desktop.expect_download() as download:
        name.press("Enter")
    assert download.value.suggested_filename == "Zoë's game.json"
    assert load_record(download.value.path()).deck == [*game.record().deck]


def test_seats_and_pause_hold_the_game_on_every_screen_and_over_a_reload(
    desktop, phone, address, room
):
    opened = room.add(new_game(maid(), seat=None, agent="random"), pace="slow")
    for page in desktop, phone:
        page.goto(f"{address}#game={opened.id}")
    for start, stop in (("Seats", "OK"), ("Pause", "Go on")):
        press(desktop, start)
        expect(phone.locator(".prompt")).to_contain_text("Paused")
        if start == "Pause":
            desktop.reload()
            expect(desktop.locator(".prompt")).to_contain_text("Paused")
        assert room.find(opened.id)._clock.done()
        press(desktop, stop)
        expect(phone.locator(".prompt")).not_to_contain_text("Paused")


def test_back_closes_the_rules_and_stops_the_game(desktop, address, room):
    desktop.goto(f"{address}#new")
    press(desktop, "Play"), press(desktop, "Rules")
    expect(desktop.get_by_role("dialog")).to_be_visible()
    opened = room.find(game_id(desktop))
    desktop.go_back()
    expect(button(desktop, "Watch")).to_be_visible()
    expect(desktop.get_by_role("dialog")).to_have_count(0)
    with desktop.expect_response("**/ping"):
        pass
    assert opened.listeners == []


def test_a_pace_that_did_not_reach_the_server_is_not_shown(desktop, sit):
    sit(desktop, hearts()), settled(desktop)
    desktop.route("**/pace", lambda request: request.abort())
    desktop.get_by_label("Pace").select_option("slow")
    expect(desktop.get_by_label("Pace")).to_have_value("instant")
    desktop.unroute("**/pace"), forgive(desktop, "Failed to load")


def test_a_review_goes_on_judging_after_a_break(desktop, sit):
    sit(desktop, play_out(new_game(eights(), seed=2)))
    desktop.route("**/marks", lambda request: request.abort(), times=1)
    press(desktop, "Review")
    expect(desktop.locator(".summary")).to_contain_text(re.compile("has marked|change nothing"))
    forgive(desktop, "Failed to load")


def test_a_newcomer_is_one_tap_from_a_fair_game_and_two_from_an_easy_one(phone, address, room):
    for level, agent in (("Medium", "heuristic"), ("Easy", "greedy")):
        phone.goto(f"{address}#new")
        expect(phone.get_by_role("radio", name="Medium")).to_be_checked()
        expect(phone.get_by_role("combobox")).to_have_count(0)
        afresh(phone), phone.get_by_role("radio", name=level).check()
        press(phone, "Play")
        expect(phone.get_by_role("group", name="Fox")).to_contain_text(level)
        assert room.game(game_id(phone)).seats[1].agent == agent


def test_the_start_screen_shows_the_real_target_and_refuses_a_long_name_at_once(desktop, address):
    desktop.goto(f"{address}#new"), unfold(desktop)
    desktop.get_by_role("radio", name="A match").check()
    expect(desktop.get_by_label("Target")).to_have_value("100")
    press(desktop, "More players")
    expect(desktop.get_by_label("Target")).to_have_value("150")
    expect(desktop.locator("summary").last).to_contain_text("a match to 150 points")
    desktop.get_by_label("Your name").fill("Wilhelmina Margaretha")
    expect(desktop.locator(".problem")).to_contain_text("1 to 20 characters")
    desktop.get_by_label("Your name").press("Backspace")
    expect(desktop.locator(".problem")).to_be_empty()


TUNES = """() => {
    const [notes, { start }] = [[], OscillatorNode.prototype];
    OscillatorNode.prototype.start = function (at) {
        notes.push(Math.round(12 * Math.log2(this.frequency.value / 261.6)));
        start.call(this, at);
    };
    return notes;
}"""


def test_each_person_has_their_own_chime_and_the_curtain_points_at_its_button(phone, sit):
    sit(phone, at_table(CrazyEights("3H 4H 7S", "5H 6H 9S", starter="9H"), people=(0, 1)))
    expect(phone.locator(".curtain .pointing")).to_be_visible()
    notes, chimes = phone.evaluate_handle(TUNES), []
    for _ in range(2):
        take_a_step(phone), take_a_step(phone), settled(phone, ["curtain"])
        chimes.append(notes.evaluate("notes => notes.splice(0)"))
    assert [] != chimes[0] != chimes[1] != []


def test_a_loss_at_a_shared_screen_has_the_losers_tune(phone, sit):
    game, twin = (new_game(maid(players=2), seed=1, people=(0, 1)) for _ in range(2))
    for _ in play_out(twin).record().moves[1:]:
        next_move(game)
    sit(phone, game)
    notes = phone.evaluate_handle(TUNES)
    take_a_step(phone), take_a_step(phone)
    expect(phone.locator(".result")).to_have_attribute("data-ending", "loss")
    assert notes.json_value()[-4:] == [7, 6, 5, 4]


@pytest.mark.full_coach
def test_every_move_has_a_badge_and_the_timeline_tells_a_mistake_from_a_harmless_mark(phone, sit):
    hands = "3H 4H 5H 7H 8C 8S", "5C 6C 7C 2C 3C 4C"
    game = at_table(CrazyEights(*hands, starter="9H", special="play_again"), "champion")
    sit(phone, game), settled(phone), press(phone, "Hint")
    expect(phone.locator(".hand .share")).to_have_count(6)
    game = at_table(CrazyEights(*hands, starter="9H", special="play_again"), "champion")
    game.play("7H"), game.play("pass")
    while game.waiting is not Waiting.PERSON:
        next_move(game)
    game.play("8S"), game.play("clubs")
    marks = play_out(game).review(1).marks
    sit(phone, game), press(phone, "Review")
    expect(phone.locator(".ticks i")).to_have_count(len(marks))
    expect(phone.locator(".ticks .costly")).to_have_count(
        sum(m["cost"] > 0 for m in marks.values())
    )
    for move in "pass", "clubs":
        step = next(step for step, mark in marks.items() if mark["played"] == move)
        phone.get_by_role("slider").fill(str(step))
        expect(phone.locator(f"[data-move={move}] .share")).to_be_visible()
