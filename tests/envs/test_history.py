"""What the rules report, and each seat's share of it."""

import copy
import pickle
from random import Random

import gymnasium
import pytest
from gymnasium.utils.env_checker import check_env
from helpers.deals import CrazyEights, OldMaid, is_over, legal_actions
from helpers.onlooker import CrazyEightsOnlooker, OldMaidOnlooker, agrees
from helpers.random_play import (
    IDS,
    any_setting,
    each_game,
    each_setting,
    examples,
    random_moves,
    seeds,
    started,
)
from hypothesis import given
from numpy.testing import assert_equal
from pettingzoo.test import api_test

from cardnight.envs import crazy_eights_v0, old_maid_v0
from cardnight.envs.crazy_eights.options import CrazyEightsOptions
from cardnight.envs.engine import events
from cardnight.envs.engine.events import Event

FROM_OPTIONS = {"players", "decks", "deal_size", "target", "picture_deck", "any_queen", "tease"}
FROM_OPTIONS |= {
    "until_playable",
    "free_draw",
    "pays_points",
    *CrazyEightsOptions(special=True).special,
}
PRIVATE = {"old_maid_at", "gave", "took", "maid_odds", "lured", "spared", "tricked"}


def as_rows(env, seen, seat, length):
    """The last events as integers, in the documented layout."""
    kinds, cards = list(env.game.events), env.game.card_names(env.options)

    def place(other):
        return 0 if other is None else 1 + (other - seat) % env.options.players

    rows = [
        [
            1 + kinds.index(each.kind),
            place(each.seat),
            0 if each.card is None else 1 + cards.index(each.card),
            place(each.other),
            0 if each.number is None else 1 + each.number,
        ]
        for each in seen[-length:]
    ]
    return [[0] * 5] * (length - len(rows)) + rows


@examples(100)
@given(any_setting, seeds)
def test_a_history_alone_rebuilds_the_hand_and_every_public_field(setting, seed):
    (game, options), random = setting, Random(seed)
    env, seat = started(game, options, seed), random.randrange(options["players"])
    onlooker = (CrazyEightsOnlooker if game is crazy_eights_v0 else OldMaidOnlooker)(seat, options)
    for step, _ in enumerate(random_moves(env, random, limit=400)):
        if step < 20 or step % 13 == 0 or is_over(env):
            onlooker.follow(env.history(f"player_{seat}"))
            view, fields = (
                game.VIEW.read(env.observe(f"player_{seat}")["observation"]),
                onlooker.fields(),
            )
            assert fields.keys() == set(view.dtype.names) - FROM_OPTIONS - PRIVATE
            assert [name for name in fields if not agrees(view[name], fields[name])] == []


@examples(40)
@given(any_setting, seeds)
def test_every_step_is_reported_and_a_secret_card_only_to_those_it_concerns(setting, seed):
    game, options = setting
    env, reported = started(game, options, seed), 0
    for _ in random_moves(env, Random(seed), limit=120):
        assert len(env.history("player_0")) > reported
        reported = len(env.history("player_0"))
    for shares in zip(*map(env.history, env.possible_agents), strict=True):
        event, seeing = shares[0], {seat for seat, each in enumerate(shares) if each.card}
        assert len({each._replace(card=None) for each in shares}) == 1
        if event.kind in ("deal", "draw", "raise", "take"):
            assert seeing == {event.seat, event.other} - {None}
        else:
            assert len(set(shares)) == 1


def test_a_scripted_round_of_crazy_eights():
    game = CrazyEights("AH JH 8C", "2H 4C 5C", starter="JK 5H", stock="KD QD", special=True)
    seen = game.do("AH 2H draw").env.history("player_1")
    assert [each.card for each in seen[1:7]] == [None, "2H", None, "4C", None, "5C"]
    assert seen[7:] == [
        Event("bury", card="JK"),
        Event("starter", card="5H", number=2),
        Event("play", 0, "AH", number=2),
        Event("reverse", 0),
        Event("play", 1, "2H", number=2),
        Event("owe", 0, number=2),
        Event("penalty", 0, number=2),
        Event("draw", 0),
        Event("draw", 0),
    ]


def test_a_scripted_game_of_old_maid():
    game = OldMaid("QS", "2D", "2H", tease=True).push_up("QS").take("QS").push_up(None)
    position = game["fan"].index("2D")
    assert game.take("2D").env.history("player_2")[-11:] == [
        Event("offer", 0, other=1),
        Event("raise", 0, number=0),
        Event("take", 1, other=0, number=0),
        Event("safe", 0),
        Event("offer", 1, other=2),
        Event("no_raise", 1),
        Event("take", 2, "2D", 1, position),
        Event("pair", 2, "2H"),
        Event("pair", 2, "2D"),
        Event("safe", 2),
        Event("lose", 1),
    ]


def test_the_order_of_play_shows_in_the_history_alone():
    one, other = (
        CrazyEights("2H 4H 9C", "3H 5H 9D", starter="6H", history=8)
        .do(moves)
        .env.observe("player_0")
        for moves in ("2H 3H 4H 5H", "4H 3H 2H 5H")
    )
    assert_equal(one["observation"], other["observation"])
    assert one["history"].tolist() != other["history"].tolist()


def test_a_forfeit_and_a_cut_off_are_reported():
    env = crazy_eights_v0.env(max_steps=1)
    env.reset(seed=0)
    with pytest.warns(UserWarning, match="forfeits"):
        env.step(60)
    assert env.history("player_1")[-1] == Event("forfeit", 0)
    env.reset(seed=0)
    env.step(legal_actions(env)[0])
    assert env.history("player_1")[-1] == Event("cut_off")


@each_setting
@pytest.mark.parametrize("length", [3, 700])
def test_a_batch_and_an_env_give_the_same_last_events(game, options, length):
    batch = game.batch(3, seed=5, history=length, **options)
    env = started(game, {**options, "history": length}, 5)
    for _ in range(350):
        agent = env.agent_selection
        observation = env.observe(agent)
        assert observation in env.observation_space(agent)
        assert observation["history"].tolist() == as_rows(
            env, env.history(agent), batch.seats[0], length
        )
        assert_equal(batch.histories[0], observation["history"])
        batch.step(actions := batch.random_actions())
        env.step(actions[0])
        if is_over(env):
            assert_equal(
                batch.final_histories[0], [env.observe(each)["history"] for each in env.agents]
            )
            env.reset()


@each_setting
def test_the_gymnasium_envs_give_the_learners_last_events(game, options):
    options = {**options, "history": 40, "skip_forced": True}
    env = gymnasium.make(IDS[game], **options).unwrapped
    vector = gymnasium.make_vec(IDS[game], 1, **options)
    (observation, info), (observations, _) = env.reset(seed=2), vector.reset(seed=2)
    for _ in range(80):
        assert observations in vector.observation_space
        assert observation["history"].tolist() == as_rows(env, env.history(), env.seat, 40)
        assert_equal(observations["history"][0], observation["history"])
        action = info["action_mask"].argmax()
        (observation, _, *ends, info), (observations, *_, infos) = (
            env.step(action),
            vector.step([action]),
        )
        if any(ends):
            assert_equal(infos["final_obs"][0], observation)
            observation, info = env.reset()


@pytest.mark.parametrize("skip_forced", [False, True])
def test_no_event_of_a_long_match_is_lost_when_nobody_asks_until_its_end(skip_forced):
    """Rounds of two cards, some of them forced from one deal to the next."""
    options = {"players": 8, "hand_size": 2, "match": True, "target": 3000}
    env = crazy_eights_v0.parallel_env(skip_forced=skip_forced, **options)
    one_seat = gymnasium.make(IDS[crazy_eights_v0], skip_forced=skip_forced, **options).unwrapped
    (seen, infos), (_, info) = env.reset(seed=0), one_seat.reset(seed=0)
    while env.agents:
        agent = infos["player_0"]["active_agent"]
        seen, *_, infos = env.step({agent: seen[agent]["action_mask"].argmax()})
    while info["action_mask"].any():
        *_, info = one_seat.step(info["action_mask"].argmax())
    for table, seen in (
        (env.describe(), env.history("player_0")),
        (one_seat.describe(), one_seat.history()),
    ):
        assert len(seen) > 8 * events.RING
        assert sum(each.kind == "deal" for each in seen) == 16 * table["round"]
        assert sum(each.number for each in seen if each.kind == "win") == sum(table["scores"])


def test_skipped_steps_are_reported_like_any_others():
    skipping, plain = (started(crazy_eights_v0, {"skip_forced": skip}, 1) for skip in (True, False))
    for action in random_moves(skipping, Random(0)):
        plain.step(action)
        while len(legal_actions(plain)) == 1:
            plain.step(*legal_actions(plain))
        assert skipping.history("player_1") == plain.history("player_1")


@each_game
def test_a_copy_has_a_history_of_its_own(game):
    env = started(game, {"history": 4}, 0)
    list(random_moves(env, Random(0), limit=5))
    before, twins = env.history("player_0"), [copy.deepcopy(env), pickle.loads(pickle.dumps(env))]
    for twin in twins:
        list(random_moves(twin, Random(1)))
    assert twins[0].history("player_0") == twins[1].history("player_0") != before
    assert twins[0].history("player_0")[: len(before)] == before == env.history("player_0")


def test_an_env_is_no_larger_after_many_episodes():
    env = started(crazy_eights_v0, {"match": True, "history": 8}, 0)
    fresh = len(pickle.dumps(env))
    for seed in range(12):
        list(random_moves(env, Random(seed)))
        env.reset()
        assert len(pickle.dumps(env)) < fresh + 100  # Less than 25 events take.
    assert sum(each.kind == "round" for each in env.history("player_0")) == 1


@each_game
@pytest.mark.filterwarnings("ignore::UserWarning")
def test_the_libraries_checkers_accept_a_history(game):
    api_test(game.env(history=8), num_cycles=50)
    check_env(gymnasium.make(IDS[game], history=8).unwrapped, skip_render_check=True)


@pytest.mark.parametrize("length", [-1, 10_001, 2.5, True, "8", None])
def test_a_wrong_length_is_refused(length):
    makers = old_maid_v0.env, old_maid_v0.parallel_env, lambda **own: old_maid_v0.batch(2, **own)
    for make in (*makers, lambda **own: gymnasium.make(IDS[old_maid_v0], **own)):
        with pytest.raises(ValueError, match="history must be a whole number from 0 to 10,000"):
            make(history=length)


def test_a_history_needs_a_game_and_a_real_agent():
    env = crazy_eights_v0.env()
    with pytest.raises(RuntimeError, match=r"call reset\(\) before history"):
        env.history("player_0")
    env.reset()
    with pytest.raises(ValueError, match="unknown agent"):
        env.history("player_2")
