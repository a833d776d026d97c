"""OpenSpiel's own checks and algorithms, on both games."""

import gzip
import json
import pickle
import random

import numpy as np
import pyspiel
import pytest
from helpers import pins
from helpers.commands import scores
from open_spiel.python import rl_environment
from open_spiel.python.algorithms import ismcts, mcts

from cardnight.envs import crazy_eights_v0
from cardnight.evaluation import Contest
from cardnight.integrations import openspiel

GAMES = [
    ("cardnight_crazy_eights", {}),
    ("cardnight_crazy_eights", {"players": 3, "special": True}),
    ("cardnight_crazy_eights", {"match": True, "target": 40, "reward": "points", "skip": True}),
    ("cardnight_old_maid", {}),
    ("cardnight_crazy_eights", {"powers": "7=skip 6C=draw2", "ranks": "678", "hand_size": 3}),
    (
        "cardnight_crazy_eights",
        {"wild": "9", "reshuffle": False, "draw": "until_playable", "draw_limit": 2},
    ),
    ("cardnight_old_maid", {"players": 5, "tease": True, "deck": "picture"}),
]
each_game = pytest.mark.parametrize(("name", "parameters"), GAMES)


def states(game, choose):
    """Each state in which a player is to act, in one game."""
    state, chance = game.new_initial_state(), random.Random(0)
    while not state.is_terminal():
        if state.is_chance_node():
            state.apply_action(chance.choice(state.legal_actions()))
            continue
        yield state
        state.apply_action(choose(state))


@each_game
def test_random_sim_test_passes(name, parameters):
    game = pyspiel.load_game(name, parameters)
    pyspiel.random_sim_test(game, num_sims=3, serialize=True, verbose=False)
    assert pickle.loads(pickle.dumps(game)).rules == game.rules


@each_game
def test_a_resampled_state_differs_only_in_what_the_player_cannot_see(name, parameters):
    chance, changed = random.Random(0), 0
    for state in states(pyspiel.load_game(name, parameters), lambda at: at.legal_actions()[0]):
        player = state.current_player()
        twin = state.resample_from_infostate(player, chance.random)
        assert twin.information_state_string(player) == state.information_state_string(player)
        assert twin.observation_tensor(player) == state.observation_tensor(player)
        assert twin.legal_actions() == state.legal_actions()
        changed += str(twin) != str(state)
    assert changed


@pytest.mark.parametrize(("name", "parameters"), [GAMES[0], GAMES[3], GAMES[4]])
def test_ismcts_plays_a_game(name, parameters):
    game = pyspiel.load_game(name, parameters)
    *_, end = states(game, ismcts.ISMCTSBot(game, mcts.RandomRolloutEvaluator(), 1.4, 8).step)
    assert sum(end.returns()) == pytest.approx(0)
    assert any(end.returns())


@each_game
def test_rl_environment_runs(name, parameters):
    env = rl_environment.Environment(name, **parameters)
    step = env.reset()
    while not step.last():
        player = step.observations["current_player"]
        assert np.any(step.observations["info_state"][player])
        step = env.step([step.observations["legal_actions"][player][0]])
    assert any(step.rewards)


def test_a_bot_is_entered_by_name_and_a_seed_fixes_it():
    words = "cardnight.integrations.openspiel:ismcts:10", "--vs", "random", "--games", 6
    assert scores(*words) == scores(*words)


def test_any_bot_is_an_agent():
    env = crazy_eights_v0.env(players=3)
    agent = openspiel.BotAgent(openspiel.load_game(env), pyspiel.make_uniform_random_bot(0, 1), 0)
    rate = Contest(env, 150).versus(agent, ["random"]).results[0].win_rate
    assert rate.low < 1 / 3 < rate.high


def test_a_released_state_plays_on_as_it_did_and_the_names_are_kept():
    stored = pins.STORED / "0a863b2" / "openspiel.json.gz"
    recorded = json.loads(gzip.decompress(stored.read_bytes()))
    assert len(recorded) == 2
    assert [*map(pins.rest_of_state, recorded)] == [*recorded.values()]
    pins.assert_names_are_kept(openspiel.__name__)


@pytest.mark.parametrize("name", crazy_eights_v0.RULE_SETS)
def test_a_games_name_keeps_its_house_rules(name):
    env = crazy_eights_v0.env(**crazy_eights_v0.RULE_SETS[name])
    game = pyspiel.load_game(str(openspiel.load_game(env)))
    assert game.rules.options == env.options
    assert game.observation_tensor_shape() == [635]
