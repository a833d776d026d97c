"""Old Maid as the network sees it. Divisors only bring the values near 1."""

from cardnight.agents.features import Features, feature_record
from cardnight.agents.old_maid.tells import marked_positions
from cardnight.envs.compiled import bitset
from cardnight.envs.compiled.arrays import Array, Floats, Ints
from cardnight.envs.compiled.compiling import Record, compiled
from cardnight.envs.old_maid.options import MAX_PLAYERS
from cardnight.envs.old_maid.table import RAISE_NONE, RAISING
from cardnight.envs.old_maid.view import as_view

# Each record is given twice: for the player across the fan, and for all the others together.
_RECORD = "offers held_back paired tempted grabs lured spared tricked"
ACROSS, EVERYONE = range(2)

SITUATION = feature_record(
    "raising holds_maid maid_across hand_size per_card across_size across_per_card "
    "still_in two_left cards_left one_raised",
    **dict.fromkeys(_RECORD.split(), 2),
)
MOVE = feature_record("takes_raised takes_other raises_maid raises_other raises_none")


@compiled
def write(observation: Floats, actions: Ints, situation: Record, moves: Array) -> None:
    view = as_view(observation)
    raising = view.phase[RAISING] > 0
    old_maid, raised = marked_positions(view.old_maid_at), marked_positions(view.raised_at)
    _write_situation(situation, view, int(view.taker if raising else view.offerer))
    situation.raising = raising
    situation.holds_maid = old_maid != bitset.EMPTY
    situation.one_raised = raised != bitset.EMPTY
    for index in range(len(actions)):
        move, action = moves[index], actions[index]
        if not raising:
            move.takes_raised = bitset.has(raised, action)
            move.takes_other = not bitset.has(raised, action)
        elif action == RAISE_NONE:
            move.raises_none = 1
        else:
            move.raises_maid = bitset.has(old_maid, action)
            move.raises_other = not bitset.has(old_maid, action)


@compiled
def _write_situation(to: Record, view: Record, across: int) -> None:
    to.maid_across = 2 * view.maid_odds[across]
    to.hand_size, to.per_card = view.hand_sizes[0] / 4, 2 / max(view.hand_sizes[0], 1)
    to.across_size = view.hand_sizes[across] / 4
    to.across_per_card = 2 / max(view.hand_sizes[across], 1)
    still_in = 0
    for place in range(MAX_PLAYERS):
        still_in += view.hand_sizes[place] > 0
        to.cards_left += view.hand_sizes[place] / 12
        if place > 0:
            _add_record(to, EVERYONE, view, place, 1 / max(view.players - 1, 1) ** 0.5)
    to.still_in, to.two_left = still_in / 4, still_in == 2
    _add_record(to, ACROSS, view, across, 1.0)


@compiled
def _add_record(to: Record, at: int, view: Record, place: int, weight: float) -> None:
    to.offers[at] += weight * _damped(view.offers[place])
    to.held_back[at] += weight * _damped(view.offers[place] - view.raised[place])
    to.paired[at] += weight * _damped(view.raised_paired[place])
    to.tempted[at] += weight * _damped(view.tempted[place])
    to.grabs[at] += weight * _damped(2 * view.grabbed[place] - view.tempted[place])
    to.lured[at] += weight * _damped(2 * view.lured[place])
    to.spared[at] += weight * _damped(view.spared[place])
    to.tricked[at] += weight * _damped(2 * view.tricked[place])


@compiled
def _damped(count: float) -> float:
    return 3 * count / (4 + abs(count))


FEATURES = Features("old_maid", SITUATION, MOVE, write)
