"""Bad input gets a clear error, never reaches compiled code, and changes nothing."""

import pickle
import warnings
from contextlib import contextmanager

import gymnasium
import numpy as np
import pytest
from helpers.deals import CARDS, MOVES, CrazyEights
from helpers.random_play import IDS

from cardnight.envs import crazy_eights_v0, old_maid_v0
from cardnight.errors import IllegalMoveError, InputError

EIGHTS = IDS[crazy_eights_v0]
MAKERS = {
    "aec": lambda game, **arguments: game.env(**arguments),
    "parallel": lambda game, **arguments: game.parallel_env(**arguments),
    "one-seat": lambda game, **arguments: gymnasium.make(IDS[game], **arguments).unwrapped,
    "vector": lambda game, **arguments: gymnasium.make_vec(IDS[game], 3, **arguments),
    "batch": lambda game, **arguments: game.batch(3, **arguments),
}
ENVS = [api for api in MAKERS if api != "batch"]
SINGLE, MANY = ["aec", "parallel", "one-seat"], ["vector", "batch"]


def in_play(api, **arguments):
    env = MAKERS[api](crazy_eights_v0, **arguments)
    env.reset(seed=0)
    return env


def step(env, api, action):
    return env.step({"player_0": action} if api == "parallel" else action)


@contextmanager
def refused(env, message, error=InputError):
    """Generators and opponents included, the env is as it was."""
    before = pickle.dumps(env)
    with pytest.raises(error, match=message):
        yield
    assert pickle.dumps(env) == before


@pytest.mark.parametrize(
    ("game", "options", "message"),
    [
        (crazy_eights_v0, {"players": 1}, "players must be a whole number from 2 to 8, not 1"),
        (crazy_eights_v0, {"players": 9}, "from 2 to 8"),
        (crazy_eights_v0, {"players": 2.0}, "whole number"),
        (crazy_eights_v0, {"players": "4"}, "not '4'"),
        (crazy_eights_v0, {"players": None}, "not None"),
        (crazy_eights_v0, {"player": 4}, "Did you mean 'players'"),
        (crazy_eights_v0, {"tease": True}, "unknown Crazy Eights option 'tease'"),
        (crazy_eights_v0, {"special": "joker"}, "Did you mean 'jokers'"),
        (crazy_eights_v0, {"special": ["skip", 3]}, "any of reverse, skip"),
        (crazy_eights_v0, {"special": {"skip": False}}, "any of reverse"),
        (crazy_eights_v0, {"special": 1}, "true, false or any of"),
        (crazy_eights_v0, {"special": np.array(3)}, "true, false or any of"),
        (crazy_eights_v0, {"match": "no"}, "match must be true or false"),
        (crazy_eights_v0, {"target": 100}, "target needs match"),
        (crazy_eights_v0, {"match": True, "target": 0}, "from 1 to 10,000"),
        (crazy_eights_v0, {"hand_size": 1}, "from 2 to 9"),
        (crazy_eights_v0, {"hand_size": 10}, "from 2 to 9"),
        (crazy_eights_v0, {"draw": "two"}, "Choose from: one, until_playable"),
        (crazy_eights_v0, {"reward": None}, "Choose from: win, points"),
        (crazy_eights_v0, {"max_steps": 0}, "max_steps"),
        (crazy_eights_v0, {"max_steps": 2**31}, "max_steps"),
        (crazy_eights_v0, {"max_steps": True}, "max_steps"),
        (crazy_eights_v0, {"powers": {"8": "skip"}}, "cannot name 8, because a wild card"),
        (crazy_eights_v0, {"powers": {"JS": "none"}, "wild": "J"}, "cannot name JS"),
        (crazy_eights_v0, {"powers": {"JK": "skip"}}, "cannot name the joker"),
        (crazy_eights_v0, {"powers": {"QS": "skip"}, "suits": 3}, "QS, which is not in the deck"),
        (crazy_eights_v0, {"powers": {"2": "skip"}, "ranks": "3456789"}, "2, which is not in"),
        (crazy_eights_v0, {"powers": {"Q": "draw 0"}}, "draw in the power of Q .* 1 to 9, not 0"),
        (crazy_eights_v0, {"powers": {"Q": "draw 10"}}, "from 1 to 9, not 10"),
        (crazy_eights_v0, {"powers": {"Q": "draw -1"}}, "from 1 to 9, not -1"),
        (crazy_eights_v0, {"powers": {"Q": "draw"}}, "power of Q must be skip, reverse"),
        (crazy_eights_v0, {"powers": {"Q": 2}}, "power of Q must be skip, reverse"),
        (crazy_eights_v0, {"powers": {"X": "skip"}}, "a rank such as Q or a card such as QS"),
        (crazy_eights_v0, {"powers": {"q": "skip", "Q": "again"}}, "gives Q two powers"),
        (crazy_eights_v0, {"powers": ["Q", "skip"]}, "as in Q=skip"),
        (crazy_eights_v0, {"wild": "JK"}, "wild must be one of the ranks"),
        (crazy_eights_v0, {"ranks": "9TJQKA"}, "wild rank 8 is not among the ranks"),
        (crazy_eights_v0, {"ranks": "8"}, "at least two ranks"),
        (crazy_eights_v0, {"ranks": "7789"}, "has 7 more than once"),
        (crazy_eights_v0, {"ranks": "7-A"}, "each of ranks must be one of the ranks"),
        (crazy_eights_v0, {"ranks": "2345678", "suits": 2}, "too few cards.* 14 .* make 14"),
        (crazy_eights_v0, {"suits": 1}, "suits must be a whole number from 2 to 4"),
        (crazy_eights_v0, {"draw_limit": 3}, "draw_limit needs draw until_playable"),
        (old_maid_v0, {"players": 1}, "from 2 to 12"),
        (old_maid_v0, {"players": 13}, "from 2 to 12"),
        (old_maid_v0, {"deck": "pictures"}, "Did you mean 'picture'"),
        (old_maid_v0, {"deck": "picture", "any_queen": True}, "any_queen needs the standard deck"),
        (old_maid_v0, {"reward": "points"}, "unknown Old Maid option 'reward'"),
    ],
)
def test_a_wrong_option_is_refused_by_every_api(game, options, message):
    for make in MAKERS.values():
        with pytest.raises(InputError, match=message):
            make(game, **options)


@pytest.mark.parametrize(
    ("given", "rules"),
    [
        ("skip", ("skip",)),
        ({"jokers", "skip"}, ("skip", "jokers")),
        (np.array(["skip", "skip"]), ("skip",)),
        ([], ()),
        (np.False_, ()),
    ],
)
def test_special_takes_one_name_or_any_collection(given, rules):
    assert crazy_eights_v0.env(special=given).options.special == rules


@pytest.mark.parametrize("api", ENVS)
@pytest.mark.parametrize("arguments", [{"illegal": "ignore"}, {"render_mode": "svg"}])
@pytest.mark.filterwarnings("ignore:.*not in the possible render_modes")
def test_a_wrong_argument_is_refused(api, arguments):
    with pytest.raises(InputError, match="Choose from"):
        MAKERS[api](crazy_eights_v0, **arguments)


@pytest.mark.parametrize("count", [0, -1, 2.5, "8", None, True])
def test_a_wrong_number_of_tables_is_refused(count):
    with pytest.raises(InputError, match="number of tables"):
        crazy_eights_v0.batch(count)
    with pytest.raises(InputError, match="number of tables"):
        gymnasium.make_vec(EIGHTS, count)


@pytest.mark.parametrize("api", MAKERS)
def test_a_wrong_seed_is_refused(api):
    env = in_play(api)
    deck = {} if api == "batch" else {"options": {"deck": CARDS}}
    for seed in (-1, 1.5, "7", [1, 2, -3], True):
        with refused(env, "seed must be a whole number"):
            env.reset(seed=seed, **deck)
    env.reset(seed=2**200)


@pytest.mark.parametrize("api", ENVS)
def test_anything_but_the_whole_deck_is_refused(api):
    env = in_play(api)
    for deck, message in [
        (CARDS[:-1], "all 52 cards; missing: KS"),
        ([*CARDS, "JK"], "not in this deck, or too often: JK"),
        (["KS", *CARDS[1:]], "missing: AC; .* too often: KS"),
        (CARDS * 3, "too often"),
        ([card.lower() for card in CARDS], "not in this deck"),
        ([], "missing"),
        (list(range(52)), "list of card names"),
        (" ".join(CARDS), "list of card names"),
        (set(CARDS), "list of card names"),
        (None, "list of card names"),
    ]:
        with refused(env, message, ValueError):
            env.reset(seed=1, options={"deck": deck})
    with refused(env, "must be a dict"):
        env.reset(seed=1, options=CARDS)


@pytest.mark.parametrize("api", ENVS)
def test_an_unknown_reset_option_is_not_passed_over_in_silence(api):
    with pytest.raises(InputError, match="unknown reset option 'dek'"):
        in_play(api).reset(options={"dek": CARDS})


@pytest.mark.parametrize("api", SINGLE)
@pytest.mark.parametrize("illegal", ["forfeit", "raise"])
def test_an_action_outside_the_space_always_raises(api, illegal):
    env = in_play(api, illegal=illegal)
    for action in (-1, 61, 2**70, 1.0, "7H", None, True, [3], np.array([3]), np.float32(3)):
        with refused(env, "whole number from 0 to 60"):
            step(env, api, action)


@pytest.mark.parametrize("api", MANY)
def test_wrong_arrays_of_actions_are_refused(api):
    env = in_play(api)
    wrong = ([1, 2], [[1, 2, 3]], [1.0] * 3, [True] * 3, [1, [2], 3], "123", None, 3, [2**70] * 3)
    for actions in wrong:
        with refused(env, "expected 3 whole numbers"):
            env.step(actions)
    legal = (env.masks if api == "batch" else env.action_masks()).argmax(axis=1).tolist()
    for action in (-1, 61, 64 + legal[2], -(2**63)):
        with refused(env, "from 0 to 60|no such action"):
            env.step([*legal[:2], action])


@pytest.mark.parametrize("api", MANY)
def test_an_illegal_move_raises_before_any_table_moves(api):
    env = in_play(api) if api == "batch" else in_play(api, illegal="raise")
    legal = (env.masks if api == "batch" else env.action_masks()).argmax(axis=1)
    with refused(env, r"60 \(catch\) is illegal for player_. at table 2", IllegalMoveError):
        env.step([*legal[:2], 60])
    frozen = np.repeat(legal.astype(">u2"), 2)[::2]
    frozen.flags.writeable = False
    env.step(frozen)


@pytest.mark.parametrize("api", SINGLE)
def test_on_request_an_illegal_move_raises_and_leaves_the_game(api):
    env = in_play(api, illegal="raise")
    with refused(env, r"60 \(catch\) is illegal for player_.; the legal moves are \d", ValueError):
        step(env, api, 60)


def test_the_error_names_the_legal_moves():
    with pytest.raises(ValueError, match=r"2 \(3C\) .* are 4 \(5C\), 46 \(8S\)$"):
        CrazyEights("3C 5C 8S", "4C 6C 7C", starter="5H").do("3C")


def test_by_default_an_illegal_move_forfeits_and_warns_once():
    env = crazy_eights_v0.env(players=3, match=True, reward="points")
    with warnings.catch_warnings(record=True) as warned:
        warnings.simplefilter("always")
        for _ in range(2):
            env.reset()
            env.step(MOVES.index("catch"))
    assert [(each.filename, "forfeits" in str(each.message)) for each in warned] == [
        (__file__, True)
    ]
    ends = {}
    for agent in env.agent_iter():
        _, reward, terminated, _, info = env.last()
        ends[agent] = reward, terminated, info["illegal_action"]
        env.step(None)
    assert list(ends.values()) == [(-1, True, True), (0.5, True, False), (0.5, True, False)]


def test_the_one_seat_apis_forfeit_too():
    env, vector = in_play("one-seat"), in_play("vector")
    legal = vector.action_masks().argmax(axis=1)
    with pytest.warns(UserWarning, match="forfeits"):
        _, reward, terminated, _, info = env.step(60)
        _, rewards, ended, _, infos = vector.step([legal[0], 60, legal[2]])
    assert (reward, terminated, info["illegal_action"]) == (-1, True, True)
    assert rewards.tolist() == [0, -1, 0]
    assert ended.tolist() == infos["illegal_action"].tolist() == [False, True, False]


@pytest.mark.parametrize("api", ENVS)
def test_nothing_works_before_reset(api):
    env = MAKERS[api](crazy_eights_v0, render_mode="ansi")
    table = (0,) * (api == "vector")
    calls = [lambda: step(env, api, 0), env.render]
    calls += [lambda: env.describe(*table), lambda: env.state(*table)]
    if api == "aec":
        calls += [env.last, env.agent_iter, lambda: env.observe("player_0")]
    for call in calls:
        with pytest.raises(RuntimeError, match="call reset"):
            call()


@pytest.mark.filterwarnings("ignore:.*forfeits")
@pytest.mark.parametrize("api", SINGLE)
def test_no_move_is_made_after_the_end(api):
    env = in_play(api)
    step(env, api, 60)
    with refused(env, "call reset|only valid action is None", (RuntimeError, ValueError)):
        step(env, api, 58)


def test_an_unknown_agent_is_refused():
    env, parallel = in_play("aec"), in_play("parallel")
    for call in (env.observe, env.action_space, env.observation_space):
        for agent in ("player_2", 0, ["player_0"]):
            with pytest.raises(InputError, match="Choose from: player_0, player_1"):
                call(agent)
    with refused(parallel, "unknown agent 'player_2'"):
        parallel.step({"player_0": 57, "player_2": 57})
    for actions in ({"player_1": 57}, [57, 57]):
        with refused(parallel, "an action for player_0"):
            parallel.step(actions)


@pytest.mark.parametrize("api", MANY)
def test_a_table_that_is_not_there_is_refused(api):
    env = in_play(api)
    for call in (env.describe, env.state):
        for table in (-1, 3, 1.0):
            with pytest.raises(InputError, match="table must be a whole number from 0 to 2"):
                call(table)


@pytest.mark.parametrize("wrong", [np.zeros(490), np.zeros((491, 2)), 3, {"observation": 0}, "a"])
def test_only_an_observation_can_be_read_as_one(wrong):
    with pytest.raises(InputError, match="an observation has 491 values"):
        crazy_eights_v0.VIEW.read(wrong)


def test_sizes_beyond_any_memory_are_refused():
    with pytest.raises(InputError, match=r"number of tables.*to 10,000,000"):
        crazy_eights_v0.batch(10**12)
    with pytest.raises(InputError, match=r"tables × history.*to 1,000,000,000"):
        crazy_eights_v0.batch(100_001, history=10_000)
