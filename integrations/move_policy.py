"""The policy that a model of a release up to 0.2.0 names. See `migration.py`."""

from typing import Any

from cardnight.integrations import sb3


class MovePolicy(sb3.MovePolicy):
    """Its weights were trained without any other arguments that the model was given."""

    _peeked = 0  # An early pickle lacks this.

    def __init__(self, *spaces_and_schedule: Any, **given: Any) -> None:
        heeded = given.keys() & {"game", "units", "hide", "foresight"}
        super().__init__(*spaces_and_schedule, **{name: given[name] for name in heeded})
