"""What the engine asks of a game, and of a rule that is added to one."""

from dataclasses import replace

import numpy as np
import pytest

from cardnight.envs import crazy_eights_v0
from cardnight.envs.crazy_eights.options import CrazyEightsOptions
from cardnight.envs.engine import events, history, kernels


def test_a_game_may_have_63_actions_and_no_more():
    names = tuple(map(str, range(64)))
    assert replace(crazy_eights_v0.GAME, action_names=names[:63]).actions == 63
    with pytest.raises(ValueError, match="64 actions, and the limit is 63"):
        replace(crazy_eights_v0.GAME, action_names=names)


def test_rules_that_pay_within_a_round_are_stopped():
    def step(table, _action):
        table.rewards[0] = 1

    game = crazy_eights_v0.GAME
    loops = kernels.build_kernels("paying", game.actions, game.start, step, game.observe, 1, 1)
    structs = game.new_table(game.options())
    structs["legal"] = 1
    with pytest.raises(RuntimeError, match="paid a reward before the round's end"):
        loops.step_one.py_func(
            structs, 0, np.zeros(game.view.size, np.float32), np.zeros(61, np.int8)
        )


def test_rules_that_report_too_much_are_stopped():
    table = np.zeros(1, crazy_eights_v0.GAME.reporting_table)[0]
    for _ in range(events.RING + 1):
        events.report(table, events.CUT_OFF)
    with pytest.raises(RuntimeError, match="more events in one step"):
        history.collect(table, history.new_log(1, 0)[0])


def test_special_true_is_the_seven_rules_whatever_else_can_be_chosen():
    spec = CrazyEightsOptions.specs()["special"]
    wider = replace(spec, choices=(*spec.choices, "queens"))
    seven = "reverse skip play_again draw_two jokers last_card no_special_finish"
    assert wider.checked("special", True) == tuple(seven.split())
    assert wider.checked("special", "queens") == ("queens",)
