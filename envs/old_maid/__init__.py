"""Old Maid."""

from cardnight.envs.engine.game import Game
from cardnight.envs.old_maid import (
    description,
    events,
    features,
    known,
    refusals,
    rules,
    table,
    view,
)
from cardnight.envs.old_maid.options import OldMaidOptions
from cardnight.envs.old_maid.wording import OldMaidWording

OLD_MAID = Game(
    name="old-maid",
    title="Old Maid",
    version=0,
    options=OldMaidOptions,
    table=table.TABLE,
    view=view.VIEW,
    state=view.STATE,
    action_names=table.ACTION_NAMES,
    idle_action=table.RAISE_NONE,
    default_opponent="random",
    start=rules.start,
    step=rules.step,
    observe=view.observe,
    set_rules=table.set_rules,
    card_names=table.card_names,
    deck=table.deck,
    write_state=view.write_state,
    describe=description.describe,
    scene=description.scene,
    why_illegal=refusals.why_illegal,
    events=events.KINDS,
    options_in=known.options_in,
    lay_out=known.lay_out,
    wording=OldMaidWording,
    menu=features.MENU,
)
