"""The page holds nothing of its own: its log, seats and wins are the evening's."""

from helpers.browser import (
    CORNER,
    MOVE,
    afresh,
    button,
    card,
    game_id,
    hand,
    press,
    settled,
    unfold,
)
from helpers.card_table import at_table, eights, new_game, next_move, play_out
from helpers.deals import CrazyEights
from playwright.sync_api import expect

from cardnight.table.presenters.onlooker import NOBODY


def test_a_long_log_at_a_shared_screen_is_only_what_was_last_sent(phone, sit):
    game = new_game(eights(free_draw=True), people=(0, 1))
    while game.view(0)["logged"] < 45 or not game.view(game.turn)["choices"][1:]:
        choices = game.view(game.turn)["choices"]
        game.play(choices[-1]["move"], seat=game.turn) if choices else next_move(game)
    sit(phone, game)
    for _ in range(4):
        settled(phone, ["curtain"])
        expect(phone.locator("[role=log] li")).to_have_text(game.view(NOBODY)["log"])
        turn = game.turn
        while settled(phone) and game.turn == turn:
            afresh(phone)
            phone.locator(".curtain .gold, .stock .legal, .actions .gold").first.click(
                position=CORNER
            )


def test_two_tabs_after_a_game_have_a_game_each(desktop, phone, address, sit):
    sit(desktop, play_out(new_game(eights())))
    for page in desktop, phone:
        page.goto(f"{address}#new"), button(page, "Play").wait_for()
    for page in desktop, phone:
        press(page, "Play"), settled(page)
    before = game_id(desktop)
    afresh(desktop), desktop.locator(MOVE).first.click(position=CORNER), settled(desktop)
    assert before == game_id(desktop) != game_id(phone)


def test_seats_holds_after_the_start_screen_was_left(desktop, sit, room):
    sit(desktop, play_out(new_game(eights(players=3), people=(0, 1))))
    press(desktop, "Change game"), unfold(desktop)
    desktop.get_by_label("Seat 3").select_option("random"), desktop.go_back()
    press(desktop, "Seats")
    for name in "Mia", "Fox":
        with desktop.expect_response("**/agent"):
            desktop.get_by_label(f"Who plays for {name}").select_option("expert")
    press(desktop, "OK"), press(desktop, "Change game"), unfold(desktop)
    expect(desktop.locator(".lineup")).to_contain_text("expert stands in for Mia.")
    desktop.get_by_label("Seat 1").select_option("person here")
    press(desktop, "Play"), settled(desktop)
    assert [*map(room.game(game_id(desktop)).agent_in, range(3))] == [None, None, "expert"]


def test_a_move_is_taken_back_and_a_review_is_played_on_from(phone, sit, room):
    def play(name):
        afresh(phone), card(phone, name).tap(position=CORNER)
        expect(card(phone, name)).to_have_count(0)
        return settled(phone)

    game = sit(phone, at_table(CrazyEights("3H 4H", "5H 8C", starter="9H")))
    expect(button(phone, "Take back")).to_be_disabled()
    assert (play("3H"), play("4H")) == ("person", "nothing")
    expect(phone.locator(".wins")).to_contain_text("You")
    for held in ["4H"], ["3H", "4H"]:
        press(phone, "Take back")
        expect(phone.locator(".hand .card")).to_have_count(len(held))
        assert (settled(phone), hand(phone)) == ("person", held)
    expect(phone.get_by_role("log")).not_to_contain_text("Fox plays")
    play("4H"), play("3H")
    expect(phone.locator(".result")).to_contain_text("Moves were taken back")
    expect(phone.locator(".wins")).to_have_count(0)
    first = game_id(phone)
    press(phone, "Review"), press(phone, "Play on from here")
    assert (settled(phone), hand(phone), game_id(phone) != first) == ("person", ["3H", "4H"], True)
    assert (room.game(first).finished, room.game(game_id(phone)).rules) == (True, game.rules)
