"""Choosing the run to evaluate when no agent is named, and warning of what a run lacks."""

import json
import sys
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from cardnight.agents.loading import CHAMPION, is_stored, rules_of
from cardnight.agents.weights_file import RECORD_FILE, find_runs, load_weights, steps_of
from cardnight.commandline import command_line
from cardnight.envs.games import Rules
from cardnight.envs.mix import checked_mix, is_among
from cardnight.errors import InputError
from cardnight.storage import read_toml, typed_path


def default_agent(game: str | None) -> str:
    """The newest run (of `game`, if given) that loads and has some training, else `champion`."""
    for run in find_runs():
        try:
            if game not in (None, load_weights(run).rules.game.name):
                continue
            if steps_of(run):
                return str(run)
            why = "it has had no training"
        except InputError as error:
            why = str(error)
        print(f"Passing over {run}: {why}", file=sys.stderr)
    return CHAMPION


def tell_if_unfinished(agent: str) -> None:
    if is_stored(agent) and _is_unfinished(run := typed_path(agent)):
        print(
            f"{run} is unfinished, at step {steps_of(run):,}. "
            f"If it has stopped, continue it: {command_line('train', '--resume', run)}",
            file=sys.stderr,
        )


def tell_if_untrained(agent: str, rules: Rules) -> None:
    trained = rules_of(agent)
    if trained and not trained.mix:
        with suppress(InputError, OSError):  # Before 0.2.0, only a run's config had its mix.
            mix = read_toml(typed_path(agent) / "config.toml").get("mix", [])
            trained = replace(trained, mix=checked_mix(mix))
    if trained and trained.game is rules.game and not is_among(rules.options, trained):
        print(
            f"{agent} never trained under these rules, so it may play them badly. "
            f"It trained on {trained}{' and a mix of other rules' * bool(trained.mix)}.",
            file=sys.stderr,
        )


def _is_unfinished(run: Path) -> bool:
    with suppress(OSError, ValueError, KeyError, TypeError):  # There may be no run.json.
        return not json.loads((run / RECORD_FILE).read_bytes())["results"]
    return False
