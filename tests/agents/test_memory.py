"""Agents that read the history, or keep a state for each game and seat."""

from dataclasses import replace

import gymnasium
import numpy as np
import pytest
from helpers.card_table import NO_RUNS, eights, next_move

from cardnight.agents import load_agent
from cardnight.envs import crazy_eights_v0, old_maid_v0
from cardnight.envs.records import Seat
from cardnight.errors import InputError
from cardnight.evaluation import Contest, Workers
from cardnight.table.evening.organiser import Organiser
from cardnight.table.game.table_game import Waiting

ASKED = []  # A list of observations for each player that has been made.


class Diarist:
    """Its move depends on how often it has been asked, so a stray question changes the game."""

    def new_game(self):
        diary = []
        ASKED.append(diary)

        def act(observation):
            diary.append(observation["observation"].copy())
            legal = observation["action_mask"].nonzero()[0]
            return legal[len(diary) % len(legal)]

        return act


def watchful(length):
    class Watchful:
        history = length

        def act(self, observation):
            ASKED.append(observation["history"].copy())
            return observation["action_mask"].argmax()

    return Watchful()


@pytest.fixture(autouse=True)
def nothing_asked():
    ASKED.clear()


def as_a_set(diaries):
    return {np.array(diary).tobytes() for diary in diaries}


def by_hand(env, seed, agent):
    """Play a game as the manual says that every agent is asked."""
    env.reset(seed=seed)
    players = {name: agent.new_game() for name in env.agents}
    while not any(env.terminations.values()):
        seen = env.last()[0]
        forced = seen["action_mask"].sum() == 1
        env.step(seen["action_mask"].argmax() if forced else players[env.agent_selection].act(seen))


def test_an_evaluation_makes_a_player_for_each_game_and_seat():
    Contest(crazy_eights_v0.env(players=3), games=30).versus("greedy", [Diarist()])
    assert len(ASKED) == 60
    for diary in filter(None, ASKED):
        views = crazy_eights_v0.VIEW.read(np.array(diary))
        assert len(set(views.dealer)) == 1
        assert (np.diff(views.played.sum(axis=2), axis=0) >= 0).all()


def test_workers_do_not_change_what_a_stateful_agent_wins():
    class Counting:
        slow = True  # For several blocks.

        def new_game(self):
            asked = iter(range(10**6))
            return lambda seen: np.resize(seen["action_mask"].nonzero()[0], next(asked) + 1)[-1]

    one, two = (
        Contest(crazy_eights_v0.env(), 96, workers=Workers(count)).versus(Counting(), ["greedy"])
        for count in (1, 2)
    )
    assert one.as_dict() == two.as_dict()


@pytest.mark.parametrize("tables", [None, 4])
def test_an_opponent_starts_afresh_in_each_episode(tables):
    how = {"id": "cardnight/CrazyEights-v0", "opponents": Diarist()}
    env = gymnasium.make_vec(num_envs=tables, **how) if tables else gymnasium.make(**how)
    _, info = env.reset(seed=0)
    for _ in range(200):
        _, _, ended, _, info = env.step(info["action_mask"].argmax(axis=-1))
        if not tables and ended:
            _, info = env.reset()
    assert len(ASKED) > 5
    for diary in filter(None, ASKED):
        played = crazy_eights_v0.VIEW.read(np.array(diary)).played
        assert (np.diff(played, axis=0) >= 0).all()


def game_against(agent, seed, person=True):
    organiser, rules = Organiser(seed, NO_RUNS), eights()
    label = organiser.add_agent(agent, rules)
    return organiser.new_game(rules, [Seat("A", None if person else label), Seat("B", label)])


def test_the_table_asks_each_player_what_an_env_would(monkeypatch):
    by_hand(crazy_eights_v0.env(), 3, load_agent(Diarist(), crazy_eights_v0.env()))
    expected = as_a_set(ASKED)
    ASKED.clear()
    monkeypatch.setattr("random.Diarist", Diarist, raising=False)
    game = game_against("random:Diarist", 3, person=False)
    while game.waiting is not Waiting.NOTHING:
        next_move(game)
    assert as_a_set(ASKED) == expected


def test_a_player_who_takes_over_is_first_asked_about_the_seats_earlier_choices(monkeypatch):
    monkeypatch.setattr("random.Diarist", Diarist, raising=False)
    whole = game_against("random:Diarist", 3, person=False)
    while whole.waiting is not Waiting.NOTHING:
        next_move(whole)
    expected, record = as_a_set(ASKED), whole.record()
    ASKED.clear()
    (organiser := Organiser(0, NO_RUNS)).add_agent("random:Diarist", record.rules)
    game = organiser.play_on(replace(record, moves=record.moves[:9]))
    while game.waiting is not Waiting.NOTHING:
        next_move(game)
    assert (as_a_set(ASKED), game.record()) == (expected, record)


def test_a_hint_does_not_disturb_the_agent_that_gives_it(monkeypatch):
    monkeypatch.setattr("random.Diarist", Diarist, raising=False)
    games = [game_against("random:Diarist", 3) for _ in range(2)]
    for game, hints in zip(games, (False, True), strict=True):
        while game.waiting is not Waiting.NOTHING:
            if hints and game.waiting is Waiting.PERSON:
                assert "Diarist" in game.hint()["text"] or len(game.view()["choices"]) == 1
            next_move(game)
    assert games[0].record().moves == games[1].record().moves
    assert np.array_equal(ASKED[0], ASKED[1])
    assert len(ASKED) > 2


@pytest.mark.parametrize("length", [5, 300])
@pytest.mark.parametrize("game", [crazy_eights_v0, old_maid_v0])
def test_an_opponent_gets_the_history_that_an_env_gives(game, length):
    env = gymnasium.make(game.GAME.gymnasium_id, opponents=watchful(length), skip_forced=False)
    (_, info), ended = env.reset(seed=4), False
    while not ended:
        _, _, ended, _, info = env.step(info["action_mask"].argmax())
    given, twin = as_a_set(ASKED), game.env(history=length)
    ASKED.clear()
    by_hand(twin, 4, load_agent(watchful(length), twin))
    assert len(given) > 1
    assert given < as_a_set(ASKED)


def test_what_an_agent_needs_is_not_silently_left_out():
    env = crazy_eights_v0.env()
    env.reset(seed=0)
    with pytest.raises(InputError, match="give it one of history=5"):
        load_agent(watchful(5), env).act(env.last()[0])
    with pytest.raises(InputError, match="ask its new_game"):
        load_agent(Diarist(), env).act(env.last()[0])
