from pathlib import Path

import pytest

from cardnight.envs.mix import all_of
from cardnight.errors import InputError
from cardnight.training import sweep
from cardnight.training.config import Config, read_config

ROOT = Path(__file__).parents[2]
TEXT = '# Für später\nplayers = 4\nspecial = ["skip"]\nminutes = 2\n[[mix]]\nplayers = 3\n'


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_a_config_reads_the_same_however_it_was_saved(tmp_path, encoding, line_end):
    (tmp_path / "a.toml").write_bytes(TEXT.replace("\n", line_end).encode(encoding))
    config = Config.of(read_config(tmp_path / "a.toml"))
    assert [(each.players, each.special) for each in all_of(config.rules)] == [
        (4, ("skip",)),
        (3, ("skip",)),
    ]
    assert config.settings.minutes == 2


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("entropi = 1", "unknown key 'entropi'. Did you mean 'entropy'"),
        ("hand-size = 5\nhand_size = 6", "one key twice"),
        ("# steps = 5", "is empty: it sets no option"),
        ("rules = 'mao'", "unknown rule set 'mao'"),
        ("rules = 3", "unknown rule set 3"),
        ("players = '4'", "whole number from 2 to 8, not '4'"),
        ("match = 'yes'", "true or false"),
        ("tease = true", "option of Old Maid"),
        ("mix = [{ player = 3 }]", "Did you mean 'players'"),
        ("mix = 3", "list of tables"),
        ("format_version = 2", "format_version is 2"),
        ("players = ", "not valid TOML.*line 1"),
        ("[grid]\nentropi = [1]", "Did you mean 'entropy'"),
        ("[grid]\nentropy = 1", "must be a list"),
        ("seed = 1\nseeds = [2]", "not both"),
    ],
)
def test_a_wrong_config_is_refused(tmp_path, text, message):
    (tmp_path / "a.toml").write_text(f"{text}\n")
    with pytest.raises(InputError, match=message):
        sweep.plan(read_config(tmp_path / "a.toml"))


def test_flags_win():
    values = {
        "steps": 9,
        "decay_from": 5,
        "players": 4,
        "seeds": [1, 2],
        "grid": {"units": [8, 16], "size": [{"units": 4, "epochs": 3}]},
    }
    (run,) = sweep.plan(sweep.with_flags(values, {"minutes": 1, "units": 32, "seed": 7}))
    settings = run.config.settings
    assert (settings.minutes, settings.steps, settings.units, settings.seed) == (1, None, 32, 7)
    assert (run.config.rules.options.players, settings.epochs) == (4, 3)


@pytest.mark.parametrize(
    ("values", "change"),
    [
        ({"match": True, "target": 30}, {"match": False}),
        ({"game": "old-maid", "any_queen": True}, {"deck": "picture"}),
    ],
)
def test_an_option_goes_with_what_it_needs(values, change):
    wanted = Config.of({"game": values.get("game", "crazy-eights"), **change}).rules.options
    (flagged,) = sweep.plan(sweep.with_flags(values, change))
    assert flagged.config.rules.options == wanted
    assert all_of(Config.of(values | {"mix": [change]}).rules)[1] == wanted


@pytest.mark.parametrize("path", sorted(ROOT.glob("configs/*.toml")), ids=lambda path: path.name)
def test_the_committed_configs_are_valid(path):
    assert all(run.config.settings.steps for run in sweep.plan(read_config(path)))


def options_of(values, **flags):
    return [
        run.config.rules.options.changed() for run in sweep.plan(sweep.with_flags(values, flags))
    ]


def test_a_config_and_a_grid_take_a_rule_set_and_other_keys_lie_over_it(tmp_path):
    (tmp_path / "a.toml").write_text('Rules = "Queens Skip"\nhand-size = 4\npowers = "K=+3 A=none"')
    values = read_config(tmp_path / "a.toml")
    powers = {"A": "none", "2": "draw 2", "Q": "skip", "K": "draw 3"}
    assert options_of(values) == [{"hand_size": 4, "powers": powers}]
    assert options_of(values, rules="tiny") == options_of({"rules": "tiny"})
    grid = {"players": 3, "grid": {"rules": ["mau-mau", "queens-skip"]}}
    assert [
        (each["players"], each["powers"]) for each in options_of(grid, more_powers="K=skip")
    ] == [
        (3, {"7": "draw 2", "8": "skip", "K": "skip"}),
        (3, {"A": "reverse", "2": "draw 2", "Q": "skip", "K": "skip"}),
    ]


def test_a_file_of_rules_as_a_flag_wins_over_the_config(tmp_path):
    (tmp_path / "ours.toml").write_text("players = 3")
    values = {"players": 4, "match": True, "wild": "J"}
    assert options_of(values, rules=str(tmp_path / "ours.toml")) == [{"players": 3, "match": True}]
