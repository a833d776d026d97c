"""The train command: flags and signals, over `train`."""

import argparse
import signal
import sys
from pathlib import Path

from cardnight.agents.network import Network
from cardnight.agents.weights_file import MODEL_FILE
from cardnight.commandline import add_flag, command_line, given_options, given_values
from cardnight.evaluation.command import add_worker_arguments
from cardnight.training.api import train
from cardnight.training.run import Run
from cardnight.training.settings import Settings

_COMMON = "minutes steps opponents self_play past_play init network history seed games threads"
_OF_THE_CALL = ("out", "resume", "config", "seeds", "workers", "ray")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s [--minutes N | --steps N] [--rules NAME] [--out DIR] ..."
    add = parser.add_argument
    add("--out", type=Path, metavar="DIR", help="the run's folder (default: a new one in runs)")
    add("--resume", type=Path, metavar="DIR", help="continue the run or sweep in this folder")
    add("--config", type=Path, metavar="FILE", help="a TOML file of options; flags win")
    common, sweeps, others = map(parser.add_argument_group, ("training", "sweeps", "fine tuning"))
    defaults = Settings().as_dict()
    for name, spec in Settings.specs().items():
        group = common if name in _COMMON.split() else others
        add_flag(group, name, spec, defaults.get(name), ["--vs"] * (name == "opponents"))
    sweeps.add_argument("--seeds", type=int, nargs="+", metavar="N", help="one run for each")
    add_worker_arguments(sweeps)


def run(arguments: argparse.Namespace) -> None:
    keys = given_options(arguments) | given_values(arguments, Settings.specs())
    caught: list[int] = []

    def interrupt(number: int, _frame: object) -> None:
        caught.append(number)
        raise KeyboardInterrupt

    before = {each: signal.signal(each, interrupt) for each in (signal.SIGINT, signal.SIGTERM)}
    try:
        made = train(**keys, **{name: vars(arguments)[name] for name in _OF_THE_CALL})
    except KeyboardInterrupt:
        if signal.SIGTERM in caught:
            sys.exit(128 + signal.SIGTERM)
        raise
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
    if isinstance(made, Run):
        is_own = not isinstance(made.agent, Network)
        agent = f"sb3:{made.folder / MODEL_FILE}" if is_own else made.folder
        print(f"To evaluate it:  {command_line('evaluate', agent)}")
        print(f"To play it:      {command_line('play', '--vs', agent)}")
