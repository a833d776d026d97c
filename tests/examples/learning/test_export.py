"""The manual's export recipe, on the README's kind of model."""

import re

import onnxruntime
import torch
from sb3_contrib import MaskablePPO
from test_docs import ROOT

from cardnight.integrations.sb3 import make_vec_env


def test_a_stock_policy_is_traced_and_exported_with_its_mask(empty_folder, monkeypatch):
    monkeypatch.setattr(torch.distributions.Distribution, "_validate_args", True)
    page = (ROOT / "docs/other-libraries.md").read_text("utf-8")
    section = page.partition("### Exporting")[2].partition("\n## ")[0]
    envs = make_vec_env("cardnight/CrazyEights-v0", 512, seed=0, menu=True, skip_forced=True)
    names = {"envs": envs, "model": MaskablePPO("MlpPolicy", envs, n_steps=1, seed=0)}
    exec(re.search(r"(?s)```python(.*?)```", section)[1], names)
    exec("\n".join(re.findall(r"^>>> (.*)", section, re.MULTILINE)), names)
    session = onnxruntime.InferenceSession("best_move.onnx")
    [moves] = session.run(None, {"menus": names["menus"][:300]})
    assert moves.tolist() == names["expected"][:300].tolist()
