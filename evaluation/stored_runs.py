"""Saved agents in an evaluation: which to take if none is named, their rules, and warnings."""

import json
import sys
from contextlib import suppress
from pathlib import Path

from cardnight.agents.loading import CHAMPION, is_stored, rules_of
from cardnight.agents.weights_file import RECORD_FILE, find_runs, load_weights, steps_of
from cardnight.commandline import command_line
from cardnight.envs.games import Rules
from cardnight.envs.mix import has_random_rules, is_among
from cardnight.errors import InputError
from cardnight.evaluation.entrants import Entry
from cardnight.storage import typed_path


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


def tell_if_untrained(agent: str, trained: Rules | None, rules: Rules) -> None:
    if not trained or trained.game is not rules.game or has_random_rules(trained.mix):
        return
    if not is_among(rules.options, trained):
        print(
            f"{agent} never trained under these rules, so it may play them badly. "
            f"It trained on {trained}{' and a mix of other rules' * bool(trained.mix)}.",
            file=sys.stderr,
        )


def saved_rules(entry: Entry, lenient: bool) -> Rules | None:
    """The rules that an entry was trained under. If `lenient`, it may be one that cannot load."""
    with suppress(*[InputError] * lenient):
        return rules_of(entry.source) if entry.typed else None
    return None


def _is_unfinished(run: Path) -> bool:
    with suppress(OSError, ValueError, KeyError, TypeError):  # There may be no run.json.
        return not json.loads((run / RECORD_FILE).read_bytes())["results"]
    return False
