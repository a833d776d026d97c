"""A family's own rules, from the start screen to a hint."""

import pytest
from helpers.browser import PHONE, SIDEWAYS, afresh, button, card, game_id, press, settled, unfold
from helpers.card_table import ScriptedRoom, at_table, eights, serving
from helpers.deals import CrazyEights
from playwright.sync_api import expect

from cardnight.agents.loading import SHIPPED_WEIGHTS
from cardnight.agents.weights_file import WEIGHTS_FILE, Trained, load_weights, save_weights
from cardnight.envs.crazy_eights_v0 import RULE_SETS
from cardnight.table.evening.organiser import Organiser

QUEENS = {"powers": {"Q": "skip", "QS": "draw 5"}}


def test_a_parent_gives_cards_powers_by_tapping_and_they_are_remembered(phone, address, room):
    page = phone
    page.goto(address), unfold(page)
    expect(page.get_by_label("Basic")).to_be_checked()
    for label in (
        "Every queen: no power",
        "Skip",
        "The queen of spades: skips the next player",
        "Draw 5",
        "Done",
    ):
        press(page, label)
    expect(page.get_by_label("Our own rules")).to_be_checked()
    expect(page.locator(".rule-book")).to_contain_text("queen of spades, the next player takes 5")
    press(page, "Play")
    settled(page)
    assert room.game(game_id(page)).rules == eights(**QUEENS)

    page.goto(f"{address}#new"), unfold(page)
    page.get_by_label("Mau-Mau").check()
    expect(page.get_by_label("Every 2: not in the deck")).to_be_visible()
    press(page, "Play")
    settled(page)
    assert room.game(game_id(page)).rules == eights(**RULE_SETS["mau-mau"])

    page.goto(f"{address}#new")
    page.reload(), unfold(page)
    page.get_by_label("Our own rules").check()
    expect(page.get_by_label("The queen of spades: makes the next player draw 5")).to_be_visible()


def test_a_published_game_is_chosen_by_name_and_a_rule_is_offered_with_what_it_needs(
    desktop, address, room
):
    desktop.goto(address), unfold(desktop)
    expect(desktop.get_by_label("Play any card")).to_have_count(0)
    desktop.get_by_label("Classic").check()
    expect(desktop.get_by_label("Play any card")).to_be_checked()
    desktop.get_by_label("Free draw").uncheck()
    expect(desktop.get_by_label("You may play it")).to_be_checked()
    desktop.get_by_label("Prší").check()
    expect(desktop.locator(".rule-book")).to_contain_text("which passes the skip on")
    desktop.get_by_label("A match", exact=True).check()
    desktop.get_by_label("The losers: lowest wins").check()
    press(desktop, "Play")
    settled(desktop)
    rules = eights(**RULE_SETS["prsi"], match=True, scoring="penalty")
    assert room.game(game_id(desktop)).rules == rules
    expect(desktop.get_by_text("lowest wins at 100")).to_be_visible()


def test_impossible_rules_are_named_as_they_are_chosen(desktop, address):
    desktop.goto(address), unfold(desktop)
    desktop.get_by_label("Tiny").check()
    press(desktop, "More players")
    expect(desktop.locator(".problem")).to_contain_text("too few cards")
    press(desktop, "Fewer players")
    expect(desktop.locator(".problem")).to_be_empty()


def test_a_hand_shows_its_powers_and_the_rules_have_their_pictures(phone, sit):
    sit(phone, at_table(CrazyEights("QD QS 3D", "4C 4S 8C", starter="QC", **QUEENS)))
    expect(card(phone, "QS").locator("svg")).to_contain_text("+5")
    expect(card(phone, "QD")).to_have_attribute("title", "skips the next player")
    assert card(phone, "3D").get_attribute("title") is None
    press(phone, "Rules")
    rules = phone.locator("dialog")
    expect(rules.locator("li", has_text="takes 5 cards").locator("svg")).to_contain_text("+5")
    expect(rules).not_to_contain_text("joker")
    expect(rules).not_to_contain_text("Last card")


def test_a_special_rule_is_ticked_just_when_it_is_in_force(desktop, address):
    def give_jacks(what):
        afresh(desktop), desktop.get_by_role("button", name="Every jack:").click()
        press(desktop, what), press(desktop, "Done")

    desktop.goto(address), unfold(desktop)
    skip = desktop.get_by_role("checkbox", name="Skip", exact=False).first
    skip.check()
    give_jacks("Draw 2")
    expect(skip).not_to_be_checked()
    give_jacks("Skip")
    expect(skip).to_be_checked()
    afresh(desktop), skip.uncheck()
    expect(desktop.get_by_label("Every jack: no power")).to_be_visible()
    afresh(desktop), skip.check(), give_jacks("Wild")
    expect(skip).not_to_be_checked()
    expect(skip.locator("..")).to_have_text("Skip Every jack is wild.")
    expect(desktop.locator("form")).not_to_contain_text("miss a turn")


def test_ticking_a_rule_moves_nothing_and_the_arrows_stay_among_the_rule_sets(phone, address):
    phone.add_init_script("delete Array.prototype.toSorted")
    phone.goto(address), unfold(phone)
    for name, sign in ("Free draw", "Play any card"), ("Last card Call", "Cards when caught"):
        box = phone.get_by_role("checkbox", name=name)
        box.focus(), box.evaluate("box => box.scrollIntoView({ block: 'center' })")
        before = box.bounding_box()["y"]
        afresh(phone), phone.keyboard.press("Space")
        expect(phone.get_by_label(sign)).to_be_visible()
        assert box.bounding_box()["y"] == pytest.approx(before, abs=1)
        expect(box).to_be_focused()
    phone.get_by_role("radio", name="Basic").focus()
    for title in "Special rules", "Classic", "Last Card":
        phone.keyboard.press("ArrowDown")
        expect(phone.locator("summary").last).to_contain_text(title)
        expect(phone.get_by_role("radio", name=title, exact=True)).to_be_focused()


def test_rules_are_named_kept_for_any_browser_and_forgotten(desktop, phone, address):
    desktop.goto(address), unfold(desktop)
    for size, name in ("5", "Gran's <b>"), ("4", "Holiday"):
        desktop.get_by_label("Hand size").fill(size)
        desktop.get_by_label("A name for these rules").fill(name)
        press(desktop, "Keep")
        expect(desktop.get_by_role("radio", name=name)).to_be_checked()
    phone.goto(address), unfold(phone)
    phone.get_by_role("radio", name="Gran's <b>").check()
    expect(phone.get_by_label("Hand size")).to_have_value("5")
    press(phone, "Forget"), press(phone, "Forget them")
    expect(phone.get_by_role("radio", name="Gran's <b>")).to_have_count(0)
    expect(phone.get_by_role("radio", name="Holiday")).to_have_count(1)


def test_a_trained_agent_offers_its_own_rules(desktop, tmp_path):
    rules, run = eights(players=3, wild="J", special="draw_two"), tmp_path / "mine"
    weights = load_weights(SHIPPED_WEIGHTS / "crazy-eights.safetensors").weights
    run.mkdir(), save_weights(run / WEIGHTS_FILE, Trained(rules, weights), steps=1)
    with serving(room := ScriptedRoom(organiser=Organiser(0, tmp_path))) as address:
        desktop.goto(address), unfold(desktop)
        desktop.get_by_label("Seat 2").select_option("mine")
        press(desktop, "Play by its rules")
        expect(desktop.get_by_label("Seat 3")).to_have_value("mine")
        expect(button(desktop, "Play by its rules")).to_have_count(0)
        press(desktop, "Play"), settled(desktop)
        assert room.game(game_id(desktop)).rules == rules
        desktop.goto("about:blank")


def test_all_of_the_card_editor_is_in_sight_on_a_phone(phone, address):
    phone.goto(address), unfold(phone), press(phone, "Every queen: no power")
    for size in PHONE, SIDEWAYS, PHONE:
        phone.set_viewport_size(size)
        assert (
            phone.locator("dialog .content").evaluate("box => box.scrollHeight - box.clientHeight")
            == 0
        )
