"""Observations in words, and replies as actions."""

import random
import re

import pytest
from helpers.deals import MOVES, CrazyEights, OldMaid
from helpers.random_play import any_setting, examples, random_moves, seeds, started
from hypothesis import given

from cardnight.envs import crazy_eights_v0, old_maid_v0
from cardnight.errors import InputError


def seen(script):
    return script.env.last()[0]


def position(**options):
    return CrazyEights("8C 7H TH AH 2S", "9S TS JS QS KS", starter="5H", **options)


@examples(12)
@given(any_setting, seeds)
def test_each_move_in_the_text_is_read_back(setting, seed):
    game, options = setting
    env = started(game, options | {"history": 30}, seed)
    for _ in random_moves(env, random.Random(seed), 60):
        observation = env.observe(env.agent_selection)
        legal = observation["action_mask"].nonzero()[0].tolist()
        offered = re.findall(r"(?m)^(\d+)\. (.*)", game.text(observation))
        for form in ("{0}", "{1}", "{0}. {1}", "I will {1}."):
            assert [game.parse_move(form.format(*each), observation) for each in offered] == legal
        assert game.text(env.observe("player_1")).startswith("The rules of")


def test_the_text_tells_the_rules_the_view_and_the_history():
    game = position(special="skip", history=8, stock="KD").do("7H draw pass")
    told = crazy_eights_v0.text(seen(game))
    for part in ("jack", "the 8 of clubs", "player_1 holds 6 cards", "top card is the 7 of hearts"):
        assert part in told
    assert "player_1 draws" in told
    assert "king of diamonds" not in told
    assert "player_1 draws" not in crazy_eights_v0.text(seen(position().do("7H draw pass")))


def test_hidden_cards_do_not_change_the_text():
    games = [
        CrazyEights("8C 7H", theirs, starter="5H", history=40) for theirs in ("9S TS", "2D 3C")
    ]
    assert len({crazy_eights_v0.text(seen(game.do("7H draw"))) for game in games}) == 2
    assert len({crazy_eights_v0.text(game.env.observe("player_0")) for game in games}) == 1


@pytest.mark.parametrize(
    ("reply", "move"),
    [
        ("I play the 8 of clubs", "8C"),
        ("8♣", "8C"),
        ("**Ten of Hearts**.", "TH"),
        ("10h", "TH"),
        ("AH", "AH"),
        ('{"move": "7H"}', "7H"),
        ("The 8 of clubs is too good to spend.\nAnswer: 7 of hearts", "7H"),
        ("A of hearts", "AH"),
        ("Answer: A ♥", "AH"),
    ],
)
def test_a_reply_is_read(reply, move):
    assert MOVES[crazy_eights_v0.parse_move(reply, seen(position()))] == move


@pytest.mark.parametrize(
    ("reply", "why"),
    [
        ("", "is not a move. The legal moves: play the 8 of clubs"),
        ("the 2 of spades", "2 of spades"),
        ("king of spades", "do not hold"),
        ("draw", "you must play"),
        ("9", "no number 9"),
        ("Either the 7 of hearts or the 8 of clubs", "is not a move"),
        ("I will not play the 8 of clubs", "is not a move"),
        ("x" * 30_000, "at most"),
        (None, "is a str"),
    ],
    ids=lambda each: str(each)[:20],
)
def test_a_wrong_reply_is_told_why(reply, why):
    with pytest.raises(ValueError, match=why):
        crazy_eights_v0.parse_move(reply, seen(position()))


def on_the_king_of_hearts():
    """The menu is 1 KC, 2 3H, 3 9H, 4 8S."""
    return seen(CrazyEights("2C KC 4D 3H 9H 8S JS", "3C 4C 5C 6C 7C 9C TC", starter="KH"))


@pytest.mark.parametrize(
    "reply",
    [
        "The 8 of spades can wait.\n\\boxed{3}",
        "$\\boxed{\\text{9H}}$ beats the 8 of spades",
        "\\boxed{1}, or rather \\boxed{3}",
        '{"move": "9H", "confidence": 1}',
        '```json\n{\n "reason": "keep the 8 of spades",\n "move": 3,\n "confidence": 1\n}\n```',
        "{'action': 'play', 'card': '9H'}",
        "<answer>9H</answer>",
        "<answer>\n3\n</answer>\nThe king of clubs was close.",
        "Option 3",
        "3. play the 9 of hearts",
        f"<think>{'the 8 of spades ' * 1400}</think>9H",
        "the 3 of hearts, perhaps</think>\n\n9H",
        "9H <think>or the 8 of spades",
        "**Answer:** 3\nConfidence: 1",
        "Answer:\n3",
        "Answer: 2\nWait, that is weak.\nFinal answer: 3",
        "Answer: I play 9H because it keeps the 8 of spades",
        "Answer: 3 (9 of hearts)",
        "Here is my move: 3",
        "[THINK]Let me play 3H. Hmm, the nine sheds more.[/THINK]Answer: 3",
        "I'll play 3H. Hmm, the nine sheds more. So answer: 3",
        "Answer: 2. Hmm. The nine is better answer: 3",
        "<|channel|>analysis<|message|>Answer: 3H<|end|>"
        "<|start|>assistant<|channel|>final<|message|>9H<|return|>",
        "analysisAnswer: 3H.assistantfinal9H",
        "Analysis: the 3H is weak.\nAnswer: 9H",
        "<|im_start|>assistant\n9H<|im_end|>",
        "Answer: 3</s>",
        "Answer: 9H<|im_end|>",
        "9H<end_of_turn><eos>",
        "<action>9H</action>",
        "<answer>2</answer> No. Answer: 3",
        '{"reason": "answer: 3H is bad", "move": "9H"}',
        "Answer: 9H\nAlternative answer: 8S",
        "Answer: 3. That keeps my 8 of spades.",
        "It is close. The final answer is 9H.",
        "So I\u2019ll play the nine of hearts.",
        "Let's play 9 \u2665",
        "The answer is 9H",
    ],
    ids=lambda reply: reply[:40],
)
def test_the_move_that_a_reply_chooses_is_played(reply):
    assert MOVES[crazy_eights_v0.parse_move(reply, on_the_king_of_hearts())] == "9H"


@pytest.mark.parametrize(
    "reply",
    [
        "I should avoid the 8 of spades.",
        "I want to keep the 8 of spades.",
        "The 8 of spades can wait.",
        "The 8 of spades is wild. I will not play it.",
        "The 8 of spades fits, but it would be a waste.",
        "Should I play the 8 of spades?",
        "Avoid: 8S",
        "Confidence: 1",
        "<think>I could start with the 3 of hearts, but then",
        "<think>9H</think>",
        "The 9 of hearts fits.\n\\boxed{JS}",
        "The 9 of hearts fits.\nAnswer: 7",
        "JS\nThe 9 of hearts also fits.",
        "<answer>whichever</answer>\n9H",
        '{"move": null, "reason": "the 8 of spades is wild"}',
        '{"move": "9H", "others": [{"move": "8S"}]}',
        "1. play the king of clubs\n2. play the 3 of hearts",
        "I play the 8 of spades or the 9 of hearts.",
        "I would play 8S.\nHowever, the 9 of hearts is better.",
        "Answer: 3. play the 3 of hearts",
        "Answer: 8S. No wait, 9H",
        "Answer: 8S or 9H",
        "Answer: 8S?",
        "Second best move: 8S",
        "I play 9H. In the endgame, I will play 8S.",
        "Best move: 9H\nSecond best: 3H",
        "I play the nine. That leaves me the 3 of hearts.",
        "[THINK]Answer: 3H",
        "<|channel|>analysis<|message|>Answer: 3H",
        "analysisWe could say Answer: 3H",
        # Prose, in which a person could find the move.
        "3\n\nThat keeps my 8 of spades for later.",
        "3\r\n\r\nMy 8 of spades will be useful, but only later.",
        "9H. That keeps my 8 of spades.",
        '{"pick":"9H","confidence":1}',
        "The 8 of spades can wait.\nSo I will play the 9 of hearts.",
        "The 8 of spades can wait, so I play the 9 of hearts.",
        "I will play the 9 of hearts because it keeps my 8 of spades.",
        "I\u2019ll play the 9 of hearts and save the 8 of spades for later.",
        "The 9 of hearts is best because it keeps my options open.",
        "I do not have many options. The 9 of hearts looks best.",
        "The best move is the 9 of hearts, since the 8 of spades is wild.",
        "The 9 of hearts looks best.\nConfidence: 1",
        "9H\nAlternative:\n8S",
        "9H\nIf they draw, I will play the 8 of spades.",
        "9H\nNext turn, I will play the 8 of spades.",
        "1. KC\n2. 3H\n3. 9H\n4. 8S\n\n3",
        "8S? No.\nAfter some thought: 9H",
    ],
    ids=lambda reply: reply[:40],
)
def test_a_reply_that_chooses_no_legal_move_is_refused(reply):
    with pytest.raises(InputError):
        crazy_eights_v0.parse_move(reply, on_the_king_of_hearts())


def test_a_rank_may_be_its_letter():
    assert MOVES[crazy_eights_v0.parse_move("Answer: K of clubs", on_the_king_of_hearts())] == "KC"


def test_the_text_ends_by_saying_how_to_answer_and_an_echo_of_it_is_no_move():
    told = crazy_eights_v0.text(on_the_king_of_hearts())
    assert '"Answer:"' in told.splitlines()[-1]
    with pytest.raises(InputError):
        crazy_eights_v0.parse_move(told, on_the_king_of_hearts())


def test_old_maid_counts_the_fan_from_one():
    game = OldMaid("P1 P2", "OM P3 P4", "P1 P3 P5", "P2 P4 P5", deck="picture", tease=True)
    assert old_maid_v0.parse_move("the moon", seen(game)) == 1
    game.push_up("P2")
    raised = game["fan"].index("P2")
    assert f"Card {raised + 1} of the fan is raised" in old_maid_v0.text(seen(game))
    assert old_maid_v0.parse_move(f"take card {raised + 1}", seen(game)) == raised
    assert "moon" not in old_maid_v0.text(seen(game))
