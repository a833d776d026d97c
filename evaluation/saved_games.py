"""Some of an evaluation's games, as records that the card table replays."""

from dataclasses import dataclass, replace
from pathlib import Path

from cardnight.envs.compiled import bitset
from cardnight.envs.compiled.arrays import Array, Ints
from cardnight.envs.language.vocabulary import counted
from cardnight.envs.records import MAX_MOVES, GameRecord
from cardnight.evaluation.forfeits import Umpire
from cardnight.validation import whole_number

DEFAULT_SAVED, MOST_SAVED = 20, 10_000


@dataclass(frozen=True)
class Keep:
    """Save each line-up's first `count` games. `only_lost` skips those that its first agent won.

    >>> contest = Contest(crazy_eights_v0.env(), 40, keep=Keep(3, only_lost=True))
    >>> records = contest.versus("greedy", ["expert"]).games
    """

    count: int = DEFAULT_SAVED
    only_lost: bool = False

    def __post_init__(self) -> None:
        whole_number("the number of games to save", self.count, 1, MOST_SAVED)


class Noting(Umpire):
    """Logs the agents' choices, from which a game's record can be rebuilt by replaying it."""

    def play(self, indices: Ints, actions: Ints) -> None:
        self._noted: list[tuple[Ints, Ints]] = []
        while len(indices):
            indices, actions = self.play_once(indices, actions)
            self._noted.append((indices, actions))

    def game_at(self, index: int, start: GameRecord) -> GameRecord:
        """The record of table `index`. A forfeited game's record ends before the first fault."""
        rows: list[Array] = [actions[indices == index] for indices, actions in self._noted]
        choices, replay, moves = (int(row[0]) for row in rows if len(row)), start.played(), []
        steps = self.fair_steps.get(index, self.tables.structs["episode_steps"][index])
        for _ in range(steps):
            legal = bitset.members_of(replay.structs["legal"][0])
            moves.append(legal[0] if len(legal) == 1 else next(choices))
            replay.make_move(moves[-1])
        return replace(start, moves=tuple(moves))


def save_games(folder: Path, games: list[GameRecord]) -> str:
    """Returns a sentence that says how many were saved."""
    folder.mkdir(parents=True, exist_ok=True)
    saved = [game for game in games if len(game.moves) <= MAX_MOVES]
    for number, game in enumerate(saved, 1):
        game.save(folder / f"game-{number:0{len(str(len(saved)))}}.json")
    told = f"Saved {counted(len(saved), 'game')} in {folder}."
    if too_long := len(games) - len(saved):
        told += f" Left out {too_long}, since a saved game has at most {MAX_MOVES:,} moves."
    return told
