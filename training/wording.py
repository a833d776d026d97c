"""Messages give advice as flags in the command, and as arguments in a call of `train`."""

from pathlib import Path

from cardnight.commandline import IN_A_COMMAND, command_line, flag_of


def spelt(name: str) -> str:
    return flag_of(name) if IN_A_COMMAND.get() else f"{name}="


def way_to_train(**arguments: object) -> str:
    """The command line, or the call, with these arguments."""
    given = {name: str(v) if isinstance(v, Path) else v for name, v in arguments.items()}
    if IN_A_COMMAND.get():
        return command_line("train", *(w for n, v in given.items() for w in (flag_of(n), v)))
    return f"train({', '.join(f'{name}={value!r}' for name, value in given.items())})"
