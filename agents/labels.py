"""An agent's name as a saved game or a screen shows it."""

from pathlib import Path

from cardnight.agents.weights_file import WEIGHTS_FILE
from cardnight.envs.records import MAX_AGENT_LENGTH, UNPRINTABLE


def label_of(name: str, parts: int = 1) -> str:
    """An agent's name, or the last `parts` of its path, as short printable text."""
    path = Path(name).absolute()
    path = path.parent if path.name == WEIGHTS_FILE else path  # All runs use this file name.
    label = "/".join(path.parts[1:][-parts:])[:MAX_AGENT_LENGTH]
    return UNPRINTABLE.sub("?", label).strip() or "run"
