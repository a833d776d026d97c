"""SuperSuit's route from a PettingZoo env to Stable-Baselines3."""

import numpy as np
import supersuit
from stable_baselines3 import PPO

from cardnight.envs import crazy_eights_v0


def test_its_copies_get_different_cards_and_train():
    env = crazy_eights_v0.parallel_env(menu=True, illegal="raise")
    seats = supersuit.pettingzoo_env_to_vec_env_v1(env)
    envs = supersuit.concat_vec_envs_v1(seats, 8, base_class="stable_baselines3")
    model = PPO("MultiInputPolicy", envs, n_steps=64).learn(1024)
    assert model.rollout_buffer.rewards.any()
    plain = supersuit.pettingzoo_env_to_vec_env_v1(crazy_eights_v0.parallel_env())
    first_hands = supersuit.concat_vec_envs_v1(plain, 8, base_class="stable_baselines3").reset()
    assert len(np.unique(first_hands["observation"][::2], axis=0)) == 8
