"""Crazy Eights."""

from cardnight.envs.crazy_eights import (
    description,
    events,
    features,
    known,
    refusals,
    rule_sets,
    rules,
    table,
    view,
)
from cardnight.envs.crazy_eights.options import CrazyEightsOptions
from cardnight.envs.crazy_eights.wording import CrazyEightsWording
from cardnight.envs.engine.game import Game

CRAZY_EIGHTS = Game(
    name="crazy-eights",
    title="Crazy Eights",
    version=0,
    options=CrazyEightsOptions,
    table=table.TABLE,
    view=view.VIEW,
    state=view.STATE,
    action_names=table.ACTION_NAMES,
    idle_action=table.PASS,
    default_opponent="heuristic",
    start=rules.start,
    step=rules.step,
    observe=view.observe,
    set_rules=table.set_rules,
    card_names=lambda options: table.CARD_NAMES,
    deck=table.deck,
    write_state=view.write_state,
    describe=description.describe,
    scene=description.scene,
    why_illegal=refusals.why_illegal,
    events=events.KINDS,
    options_in=known.options_in,
    lay_out=known.lay_out,
    wording=CrazyEightsWording,
    menu=features.MENU,
    rule_sets=rule_sets.RULE_SETS,
    random_rules=rule_sets.random_rules,
)
