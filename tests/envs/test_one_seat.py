"""What only the one-seat apis do: seats, opponents, and games that end before the seat moves."""

import gymnasium
import numpy as np
import pytest
from helpers.deals import CARDS, MOVES, RAISE_NONE, dealt, stacked

from cardnight.envs import crazy_eights_v0
from cardnight.errors import AgentError, InputError

EIGHTS, MAID = "cardnight/CrazyEights-v0", "cardnight/OldMaid-v0"
# Seat 0 goes out on its first turn, with a seven and the card after it.
QUICK_RULES = {"players": 3, "hand_size": 2, "special": "play_again", "opponents": "heuristic"}
QUICK_DECK = stacked([*dealt([["7H", "7C"], ["KS", "8S"], ["2S", "3S"]]), "5H"], CARDS)


def reset_into(env, seat, **options):
    for seed in range(100):
        observation, info = env.reset(seed=seed, options=options)
        if np.all(info["seat"] == seat):
            return observation, info
    raise AssertionError(f"never given seat {seat}")


class Spy:
    """Notes where it sits, by the place at which it sees the dealer, who is the last seat."""

    def __init__(self):
        self.seats, self.fewest_moves = set(), 99

    def act_batch(self, observations, masks):
        views = crazy_eights_v0.VIEW.read(observations)
        self.seats |= set((views.players - 1 - views.dealer).tolist())
        self.fewest_moves = min(self.fewest_moves, masks.sum(axis=1).min())
        return masks.argmax(axis=1)


def test_the_seat_is_drawn_anew_for_each_episode():
    vector = gymnasium.make_vec(EIGHTS, 2000, players=4)
    first, second = vector.reset(seed=0)[1]["seat"], vector.reset()[1]["seat"]
    assert np.bincount(first * 4 + second) / 2000 == pytest.approx([1 / 16] * 16, abs=0.025)


@pytest.mark.parametrize(("reward", "paid"), [("win", -0.5), ("points", -1.2)])
def test_a_game_that_ended_before_the_seat_moved_is_paid_by_one_forced_step(reward, paid):
    env = gymnasium.make(EIGHTS, reward=reward, **QUICK_RULES)
    _, info = reset_into(env, 1, deck=QUICK_DECK)
    assert env.unwrapped.describe()["winner"] == 0
    assert np.flatnonzero(info["action_mask"]).tolist() == [MOVES.index("pass")]
    assert env.unwrapped.action_masks().tolist() == info["action_mask"].astype(bool).tolist()
    _, earned, terminated, truncated, info = env.step(MOVES.index("pass"))
    assert (earned, terminated, truncated) == (pytest.approx(paid), True, False)
    assert not info["action_mask"].any()
    assert "illegal_action" not in info


def test_the_vector_env_pays_those_games_too():
    vector = gymnasium.make_vec(EIGHTS, 12, **QUICK_RULES)
    _, infos = vector.reset(seed=0, options={"deck": QUICK_DECK})
    late = infos["seat"] != 0
    _, rewards, terminated, _, infos = vector.step(infos["action_mask"].argmax(axis=1))
    assert 0 < late.sum() < 12
    assert (terminated.tolist(), rewards.tolist()) == (late.tolist(), (late * -0.5).tolist())
    assert infos["_final_obs"].tolist() == late.tolist()


def test_a_round_of_a_match_lost_before_the_seat_moved_is_paid_with_its_first_step():
    env = gymnasium.make(EIGHTS, match=True, reward="points", **QUICK_RULES)
    _, info = reset_into(env, 1, deck=QUICK_DECK)
    assert env.unwrapped.describe()["round"] == 2
    assert env.step(info["action_mask"].argmax())[1:3] == (pytest.approx(-1.2), False)


def test_a_game_cut_off_before_the_seat_moved_is_a_truncation():
    env = gymnasium.make(MAID, max_steps=1)
    _, info = reset_into(env, 3)
    assert np.flatnonzero(info["action_mask"]).tolist() == [RAISE_NONE]
    assert env.step(RAISE_NONE)[1:4] == (0, False, True)


def test_opponents_sit_in_order_from_the_left_and_are_spared_forced_steps():
    spies = [Spy(), Spy(), Spy()]
    env = gymnasium.make(EIGHTS, players=4, hand_size=9, opponents=spies)
    _, info = reset_into(env, 2)
    for spy in spies:
        spy.seats.clear()
    while info["action_mask"].any():
        *_, info = env.step(info["action_mask"].argmax())
    assert [spy.seats for spy in spies] == [{3}, {0}, {1}]
    assert min(spy.fewest_moves for spy in spies) == 2


@pytest.mark.parametrize("make", [gymnasium.make, gymnasium.make_vec])
@pytest.mark.parametrize("fault", [lambda masks: 1 / 0, lambda masks: masks.argmin(axis=1)])
def test_a_failing_opponent_is_named_and_nobody_moves_in_its_seat(make, fault):
    class Shaky:
        name, broken = "shaky", False

        def act_batch(self, observations, masks):
            return fault(masks) if self.broken else masks.argmax(axis=1)

    env = make(MAID, opponents=(shaky := Shaky()))
    _, info = env.reset(seed=0)
    action, shaky.broken = info["action_mask"].argmax(axis=-1), True
    with pytest.raises(AgentError, match="shaky"):
        env.step(action)
    with pytest.raises(RuntimeError, match="call reset"):
        env.step(action)
    shaky.broken = False
    assert env.reset()[1]["action_mask"].any()


@pytest.mark.parametrize(
    ("opponents", "message"),
    [("heurstic", "Did you mean 'heuristic'"), (["random"] * 2, "each of the 3"), ([], "not 0")],
)
def test_wrong_opponents_are_refused(opponents, message):
    with pytest.raises(InputError, match=message):
        gymnasium.make(EIGHTS, players=4, opponents=opponents)
