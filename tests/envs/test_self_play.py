"""What learning from every seat needs: skipped steps, the menu's actions, and saved games."""

import copy

import gymnasium
import numpy as np
import pytest
from helpers.random_play import IDS, each_game
from numpy.testing import assert_equal

from cardnight.agents import load_agent
from cardnight.envs import crazy_eights_v0, old_maid_v0, replay
from cardnight.errors import InputError
from cardnight.evaluation import Contest, Keep


def is_forced(batch):
    return batch.masks.sum(axis=1) == 1


@pytest.mark.parametrize(
    ("game", "options"),
    [
        (crazy_eights_v0, {"players": 4, "special": True, "menu": True}),
        (crazy_eights_v0, {"hand_size": 2, "match": True, "draw": "until_playable"}),
        (crazy_eights_v0, {"max_steps": 12}),
        (crazy_eights_v0, crazy_eights_v0.RULE_SETS["tiny"]),
        (old_maid_v0, {"tease": True}),
    ],
)
def test_a_batch_that_skips_plays_the_games_of_one_that_does_not(game, options):
    skipping, plain = (
        game.batch(1, 3, history=300, skip_forced=skip, **options) for skip in (True, False)
    )
    endings = 0
    for _ in range(400):
        if not is_forced(skipping):  # Otherwise the whole round is forced.
            while is_forced(plain):
                plain.step(plain.masks.argmax(axis=1))
                assert not plain.rewards.any()
        for name in "observations", "masks", "seats", "histories", "menu_actions":
            assert_equal(getattr(skipping, name), getattr(plain, name))
        had_a_choice, actions = not is_forced(skipping), skipping.random_actions()
        skipping.step(actions), plain.step(actions)
        rewards = plain.rewards
        while is_forced(plain) and not len(plain.finished):
            plain.step(plain.masks.argmax(axis=1))
            rewards = rewards + plain.rewards
        assert skipping.rewards == pytest.approx(rewards, abs=1e-6)
        assert had_a_choice or len(plain.finished) or rewards.any()
        for name in "terminated", "truncated", "final_observations", "final_histories":
            assert_equal(getattr(skipping, name), getattr(plain, name))
        endings += len(plain.finished)
    assert endings


def test_a_batch_that_skips_offers_only_choices_and_can_be_copied():
    batch = crazy_eights_v0.batch(64, 0, skip_forced=True, mix=[{"players": 4}])
    twin = copy.deepcopy(batch)
    for _ in range(100):
        assert not is_forced(batch).any()
        batch.step(actions := batch.random_actions()), twin.step(actions)
        assert batch.rewards.sum(axis=1) == pytest.approx(0, abs=1e-6)
    assert_equal(batch.observations, twin.observations)


def listed(game, mask):
    legal = np.flatnonzero(mask)
    return np.pad(legal, (0, game.MENU.length - len(legal)), constant_values=-1)


@each_game
def test_every_api_tells_the_action_at_each_place(game):
    for make in (game.env, game.parallel_env):
        menu, plain = make(menu=True), game.env()
        assert not hasattr(menu, "menu_actions")
        menu.reset(seed=1), plain.reset(seed=1)
        assert_equal(menu.menu_actions, listed(game, plain.last()[0]["action_mask"]))
    menu, plain = (gymnasium.make(IDS[game], menu=on) for on in (True, False))
    menu.reset(seed=1)
    assert_equal(menu.unwrapped.menu_actions, listed(game, plain.reset(seed=1)[1]["action_mask"]))
    menu, plain = (
        gymnasium.make_vec(IDS[game], 8, menu=on, autoreset_mode="NextStep") for on in (True, False)
    )
    menu.reset(seed=1), plain.reset(seed=1)
    for _ in range(60):
        assert_equal(menu.menu_actions, [listed(game, mask) for mask in plain.action_masks()])
        plain.step(menu.menu_actions[:, 0].clip(0)), menu.step(np.zeros(8, int))


@each_game
def test_a_plain_observation_becomes_the_menu_that_the_env_gives(game):
    menu, plain = (game.batch(8, 2, menu=on) for on in (True, False))
    seen = {"observation": plain.observations, "action_mask": plain.masks}
    expected = menu.observations, menu.masks, menu.menu_actions
    assert_equal([*game.as_menu(seen).values()], expected)
    one = game.as_menu({key: rows[3] for key, rows in seen.items()})
    assert_equal([*one.values()], [rows[3] for rows in expected])
    with pytest.raises(InputError, match="a menu already"):
        game.as_menu(one)
    with pytest.raises(InputError, match="shape"):
        game.as_menu(seen | {"action_mask": plain.masks[:2]})


class OneAtATime:
    menu = True

    def act(self, observation):
        return observation["menu_actions"].argmax()


class AllAtOnce:
    menu, history = True, 2

    def act_batch(self, menus, masks, histories, menu_actions=None):
        return menu_actions.argmax(axis=1)


@pytest.mark.parametrize("kind", [OneAtATime, AllAtOnce])
def test_an_agent_on_the_menu_is_told_its_actions(kind):
    batch = crazy_eights_v0.batch(32, 0, history=2)
    actions = load_agent(kind(), batch).act_batch(batch.observations, batch.masks, batch.histories)
    assert_equal(actions, batch.menu_actions.max(axis=1))


@pytest.mark.parametrize(
    "env", [crazy_eights_v0.env(players=3, match=True), old_maid_v0.env(tease=True)]
)
def test_a_saved_evaluation_game_becomes_steps(env, tmp_path):
    evaluation = Contest(env, 6, keep=Keep(1)).versus("champion", ["random"])
    (record,) = evaluation.games
    record.save(path := tmp_path / "game.json")
    steps, on_menu = [*replay(str(path), history=4)], [*replay(record, menu=True)]
    assert tuple(step.action for step in steps) == record.moves
    assert tuple(step.menu_actions[step.action] for step in on_menu) == record.moves
    assert all(step.observation["action_mask"][step.action] for step in steps + on_menu)
    assert_equal(steps[-1].rewards, record.played().structs["rewards"][0, : env.options.players])
    assert steps[-1].rewards.any() and steps[-1].observation["history"].shape == (4, 5)


def test_the_steps_are_those_of_the_pettingzoo_env(tmp_path):
    (path := tmp_path / "game.json").write_text(
        '{"format": "cardnight-game", "version": 1, "game": "crazy-eights", "rules_version": 0,'
        '"options": {"hand_size": 2}, "seed": 7,'
        '"moves": ["draw", "pass", "draw", "8S", "diamonds"],'
        '"seats": [{"name": "You", "agent": null}, {"name": "Fox", "agent": "champion"}]}'
    )
    env = crazy_eights_v0.env(hand_size=2, menu=True, history=16)
    env.reset(seed=7)
    for step in replay(path, menu=True, history=16):
        assert env.agent_selection == f"player_{step.seat}"
        assert_equal(step.observation, env.last()[0])
        env.step(step.action)
        assert step.rewards.tolist() == [*env.rewards.values()]
    assert env.describe()["suit"] == "D"
    path.write_text("{")
    with pytest.raises(InputError, match="cut short"):
        replay(path)
