"""SuperSuit's route from a PettingZoo env to Stable-Baselines3."""

import re

import numpy as np
import supersuit
from test_docs import ROOT

from cardnight.envs import crazy_eights_v0


def test_the_manuals_lines_train():
    page = (ROOT / "docs/other-libraries.md").read_text("utf-8")
    section = page.partition("## SuperSuit")[2].partition("\n## ")[0]
    exec("\n".join(re.findall(r"^>>> (.*)", section, re.MULTILINE)), names := {})
    assert names["model"].rollout_buffer.rewards.any()


def test_each_copy_gets_its_own_cards():
    seats = supersuit.pettingzoo_env_to_vec_env_v1(crazy_eights_v0.parallel_env())
    seen = supersuit.concat_vec_envs_v1(seats, 8, base_class="stable_baselines3").reset()
    assert len(np.unique(seen["observation"][::2], axis=0)) == 8
