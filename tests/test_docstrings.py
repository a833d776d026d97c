"""Every public call names its arguments, and has an example that runs."""

import doctest
import inspect
import pydoc
import re
from collections import ChainMap
from typing import get_type_hints

import gymnasium
import pytest
from sb3_contrib import MaskablePPO

from cardnight import agents, evaluation, training
from cardnight.envs import crazy_eights_v0, old_maid_v0, replay
from cardnight.envs.aec import CardEnv
from cardnight.envs.batch import Batch
from cardnight.envs.layouts.layout import Layout
from cardnight.envs.layouts.menu import Menu
from cardnight.envs.one_seat import OneSeatEnv, OneSeatVectorEnv
from cardnight.envs.parallel import ParallelCardEnv
from cardnight.integrations import sb3

MODULES = agents, evaluation, training, crazy_eights_v0, old_maid_v0
PUBLIC = [getattr(module, name) for module in MODULES for name in module.__all__]
PUBLIC += [CardEnv, ParallelCardEnv, OneSeatEnv, OneSeatVectorEnv, Batch, Layout.read, replay]
# PettingZoo documents the first four, and the others are for an agent's subclass to write.
NOT_CALLS = {"observation_space", "action_space", "agent_iter", "close", "choose", "weigh"}


def unnamed_arguments(call):
    """An argument is named between backticks, or at the start of a line under `Args:`."""
    prose = (call.__doc__ or "").partition(">>>")[0]
    listed = " ".join(re.findall(r"^ +([\w*, ]+):", prose.partition("Args:")[2], re.MULTILINE))
    named = {"self", *re.findall(r"`(\w+)`", prose), *re.findall(r"\w+", listed)}
    return [name for name in inspect.signature(call).parameters if name not in named]


def test_an_argument_is_not_named_by_a_word_that_happens_to_be_there():
    def call(seed, env, count, menu):
        """Takes a seed, and `envs`, and a `count`.

        Args:
            menu: Of the env.
        """

    assert unnamed_arguments(call) == ["seed", "env"]


def check(call, names):
    text = call.__doc__ or ""
    example = doctest.DocTestParser().get_doctest(text, names, call.__qualname__, None, None)
    assert example.examples, f"{call.__qualname__} has no example"
    assert unnamed_arguments(call) == []
    assert doctest.DocTestRunner().run(example, clear_globs=False).failed == 0
    return example.globs


@pytest.mark.usefixtures("empty_folder")
@pytest.mark.parametrize(
    "call", [*filter(callable, PUBLIC)], ids=lambda call: f"{call.__module__}.{call.__name__}"
)
def test_a_public_call_is_documented(call):
    """A method's example goes on from that of its class."""
    names = {"gymnasium": gymnasium, "crazy_eights_v0": crazy_eights_v0}
    names |= {"load_agent": agents.load_agent, "Contest": evaluation.Contest}
    names |= {"Keep": evaluation.Keep, "train": training.train}
    names |= vars(inspect.getmodule(call))
    check(call, names)
    ours = [
        kind for kind in getattr(call, "__mro__", ()) if kind.__module__.startswith("cardnight")
    ]
    for name, method in ChainMap(*map(vars, ours)).items():
        if inspect.isfunction(method) and name[0] != "_" and name not in NOT_CALLS:
            check(method, check(call, names))


@pytest.mark.parametrize("call", [Menu, *(getattr(sb3, name) for name in sb3.__all__)])
def test_a_class_built_on_another_documents_what_it_adds(call):
    names = {"crazy_eights_v0": crazy_eights_v0, "load_agent": agents.load_agent}
    names = check(call, names | vars(sb3) | {"MaskablePPO": MaskablePPO})
    for method in filter(inspect.isfunction, vars(call).values()):
        if ">>>" in (method.__doc__ or ""):
            check(method, names)


@pytest.mark.parametrize("game", [crazy_eights_v0, old_maid_v0])
@pytest.mark.parametrize("make", ["env", "parallel_env", "batch"])
def test_help_and_editors_offer_every_option(game, make):
    function, specs = getattr(game, make), game.GAME.options.specs()
    assert specs.keys() < inspect.signature(function).parameters.keys()
    assert all(spec.help in pydoc.render_doc(function) for spec in specs.values())
    (keywords,) = get_type_hints(function)["options"].__args__
    assert keywords.__annotations__.keys() == specs.keys()
