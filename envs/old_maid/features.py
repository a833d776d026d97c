"""The features of Old Maid that a network sees. Divisors only scale the values to about 1."""

from cardnight.envs.compiled import bitset
from cardnight.envs.compiled.arrays import Array, Floats, Ints
from cardnight.envs.compiled.compiling import Struct, compiled
from cardnight.envs.layouts.menu import Menu, features
from cardnight.envs.old_maid.options import MAX_PLAYERS
from cardnight.envs.old_maid.table import ACTION_NAMES, RAISE_NONE, RAISING
from cardnight.envs.old_maid.view import as_view

# Each habit is given twice: for the player across the fan, and for all the others together.
ACROSS, EVERYONE = range(2)

_SITUATION = [
    *features(
        raising="this seat offers its fan, and does not take",
        holds_maid="this seat holds the Old Maid",
        maid_across="the chance that the player across the fan holds the Old Maid",
        hand_size="cards held",
        per_card="the reciprocal of `hand_size`",
        across_size="cards held by the player across the fan",
        across_per_card="the reciprocal of `across_size`",
        still_in="players who hold cards",
        two_left="only two players hold cards",
        cards_left="cards in all the hands",
        one_raised="a card sticks up from the fan",
    ),
    *features(
        (2,),
        offers="fans offered: by the player across the fan, and by all the others together",
        held_back="their offers with no card raised",
        paired="their raised cards that were taken and made a pair",
        tempted="their choices between a raised card and others",
    ),
    *features((2,), True, grabs="how much more often they took the raised card than another"),
    *features(
        (2,),
        lured="times that this seat took their raised card and got the Old Maid",
        spared="times that this seat took their raised card and did not get the Old Maid",
        tricked="times that this seat passed over their raised card and got the Old Maid",
    ),
]
_MOVE = features(
    takes_raised="takes the raised card",
    takes_other="takes a card that is not raised",
    raises_maid="raises the Old Maid",
    raises_other="raises a card other than the Old Maid",
    raises_none="raises none",
)


@compiled
def write(observation: Floats, actions: Ints, situation: Struct, moves: Array) -> None:
    view = as_view(observation)
    raising = view.phase[RAISING] > 0
    old_maid, raised = bitset.marked(view.old_maid_at), bitset.marked(view.raised_at)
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
def _write_situation(to: Struct, view: Struct, across: int) -> None:
    to.maid_across = 2 * view.maid_odds[across]
    to.hand_size, to.per_card = view.hand_sizes[0] / 4, 2 / max(view.hand_sizes[0], 1)
    to.across_size = view.hand_sizes[across] / 4
    to.across_per_card = 2 / max(view.hand_sizes[across], 1)
    still_in = 0
    for place in range(MAX_PLAYERS):
        still_in += view.hand_sizes[place] > 0
        to.cards_left += view.hand_sizes[place] / 12
        if place > 0:
            _add_habits(to, EVERYONE, view, place, 1 / max(view.players - 1, 1) ** 0.5)
    to.still_in, to.two_left = still_in / 4, still_in == 2
    _add_habits(to, ACROSS, view, across, 1.0)


@compiled
def _add_habits(to: Struct, at: int, view: Struct, place: int, weight: float) -> None:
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


MENU = Menu("old_maid", _SITUATION, _MOVE, len(ACTION_NAMES), write)
