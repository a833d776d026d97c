"""The list of games."""

from cardnight.envs.crazy_eights import CRAZY_EIGHTS
from cardnight.envs.game import Game
from cardnight.envs.old_maid import OLD_MAID
from cardnight.envs.options import one_of

GAMES = {game.name: game for game in (CRAZY_EIGHTS, OLD_MAID)}
DEFAULT_GAME = CRAZY_EIGHTS


def game_named(name: object) -> Game:
    return GAMES[one_of("game", name, list(GAMES))]
