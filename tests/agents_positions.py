"""Positions for the agents' tests."""

from cardnight.envs import crazy_eights_v0
from cardnight.envs.crazy_eights.table import ACTION_NAMES

RULE_SETS = [
    {},
    {"players": 3, "special": True, "match": True, "target": 60},
    {"players": 5, "hand_size": 9, "draw": "until_playable", "special": True},
    {"players": 8, "special": True, "free_draw": True, "reward": "points"},
]


def dealt(mine, theirs, starter, stock="", moves="", **options):
    """A two-player env with these cards, after these moves."""
    env = crazy_eights_v0.env(hand_size=len(mine.split()), illegal="raise", **options)
    deck = [card for pair in zip(mine.split(), theirs.split(), strict=True) for card in pair]
    deck += [starter, *stock.split()]
    rest = [ACTION_NAMES[card] for card in env.game.deck(env.options)]
    for card in deck:
        rest.remove(card)
    env.reset(seed=0, options={"deck": deck + rest})
    for move in moves.split():
        env.step(ACTION_NAMES.index(move))
    return env


def choices(agent, env):
    """The names of all the moves that the agent makes here."""
    seen = env.observe(env.agent_selection)
    rows = [seen["observation"]] * 200, [seen["action_mask"]] * 200
    return {ACTION_NAMES[move] for move in agent.act_batch(*rows)}
