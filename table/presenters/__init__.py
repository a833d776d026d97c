"""Each game's part of the card table."""

from cardnight.envs.crazy_eights import CRAZY_EIGHTS
from cardnight.envs.engine.game import Game
from cardnight.envs.old_maid import OLD_MAID
from cardnight.table.presenters.crazy_eights import CrazyEightsPresenter
from cardnight.table.presenters.old_maid import OldMaidPresenter
from cardnight.table.presenters.presenter import Presenter

PRESENTERS: dict[Game, type[Presenter]] = {
    CRAZY_EIGHTS: CrazyEightsPresenter,
    OLD_MAID: OldMaidPresenter,
}
