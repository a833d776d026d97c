import numpy as np
import pytest
from agents_positions import RULE_SETS, dealt

from cardnight.agents import load_agent
from cardnight.agents.crazy_eights.determinization import Determinizer
from cardnight.agents.crazy_eights.search import Search
from cardnight.envs import crazy_eights_v0
from cardnight.envs.crazy_eights.table import ACTION_NAMES
from cardnight.errors import InputError


def determinize(seen, deals):
    rng = np.ones(1, np.uint64)
    return Determinizer(seen["observation"], seen["action_mask"], rng).tables(deals)


def decisions(options, steps):
    batch = crazy_eights_v0.batch(4, seed=2, **options)
    for _ in range(steps):
        for view, mask in zip(batch.observations, batch.masks, strict=True):
            if mask.sum() > 1:
                yield {"observation": view, "action_mask": mask}
        batch.step(
            load_agent("heuristic", batch, seed=0).act_batch(batch.observations, batch.masks)
        )


@pytest.mark.parametrize("options", RULE_SETS)
def test_an_sampled_table_looks_the_same_and_holds_the_whole_deck(options):
    env = crazy_eights_v0.env(**options)
    deck = sorted(ACTION_NAMES[card] for card in env.game.deck(env.options))
    for seen in decisions(options, 120):
        tables = determinize(seen, 2)
        views, masks = tables.observe(tables.all, np.zeros(2, np.int64))
        assert (views == seen["observation"]).all()
        assert (masks == seen["action_mask"]).all()
        whole = tables.describe(1)
        held = [card for hand in whole["hands"] for card in hand]
        assert sorted(held + whole["stock"] + whole["discards"]) == deck
        assert (tables.records["hands"].sum(axis=1) >= tables.records["in_hands"]).all()


def test_a_draw_rules_out_all_but_the_drawn_card():
    env = dealt("3C 4C 4D 6D", "9S TS JS QS", "5C", "KH", "3C draw pass")
    tables = determinize(env.last()[0], 2000)
    hands = [tables.describe(table)["hands"][1] for table in range(2000)]
    fitting = [sum(card[1] == "C" or card[0] in "38" for card in hand) for hand in hands]
    assert set(fitting) == {0, 1}
    assert len({tuple(hand) for hand in hands}) > 1500


def test_search_finds_a_sure_win_that_its_policy_misses():
    # The jack skips the other player, and then the five goes out.
    env = dealt("JC 5C", "9S TS", "4C", special="skip")
    careless = load_agent("random", env, seed=0)
    search = Search("search", 0, careless, 0.1).repeatable()
    assert {ACTION_NAMES[search.act(env.last()[0])] for _ in range(5)} == {"JC"}


@pytest.mark.parametrize("options", RULE_SETS)
def test_search_is_legal_and_a_seed_fixes_it(options):
    env = crazy_eights_v0.env(**options)
    first, second = (load_agent("search:0.04", env, seed=1).repeatable() for _ in range(2))
    for seen in list(decisions(options, 40))[::8]:
        shares = first.preferences(seen)
        assert (shares == second.preferences(seen)).all()
        assert seen["action_mask"][shares.argmax()]


def test_an_impossible_observation_is_refused():
    seen = dealt("3C 4C 4D 6D", "9S TS JS QS", "5C").last()[0]
    for field, value in (("stock_size", 100), ("dealer", 7), ("hand", 2), ("decks", 2)):
        changed = {**seen, "observation": seen["observation"].copy()}
        crazy_eights_v0.VIEW.read(changed["observation"])[field] = value
        with pytest.raises(InputError, match="agrees with this observation"):
            determinize(changed, 1)
