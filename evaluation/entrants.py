"""The agents of an evaluation as a user gives them: alone, in a list, by label, or as a sweep."""

import os
import sys
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from cardnight.agents import Agent
from cardnight.agents.loading import SB3, is_stored
from cardnight.agents.sweeps import SWEEP_FILE, runs_of
from cardnight.envs.games import Rules
from cardnight.envs.mix import is_among
from cardnight.envs.records import UNPRINTABLE
from cardnight.errors import InputError
from cardnight.storage import read_toml, typed_path


class Entry(NamedTuple):
    source: Any  # For `load_agent`.
    label: str | None = None
    point: str | None = None  # The label that a sweep's run shares with those of the other seeds.

    @property
    def typed(self) -> str | None:
        """The name or path, if the agent was not given as an object."""
        return os.fspath(self.source) if isinstance(self.source, str | os.PathLike) else None


class Entrant(NamedTuple):
    agent: Agent
    name: str
    point: str | None


def entries(agents: Any) -> list[Entry]:
    if isinstance(agents, Mapping):
        given = [Entry(source, str(label)) for label, source in agents.items()]
    else:
        # A network may be an agent, and also a sequence of layers.
        is_one = isinstance(agents, str | Entry) or callable(agents) or hasattr(agents, "act")
        listed = agents if isinstance(agents, Iterable) and not is_one else [agents]
        given = [each if isinstance(each, Entry) else Entry(each) for each in listed]
    several = sum(map(_is_a_sweep, given)) > 1
    return [
        run for each in given for run in (_runs(each, several) if _is_a_sweep(each) else [each])
    ]


def _is_a_sweep(entry: Entry) -> bool:
    name = (entry.typed or "").removeprefix(SB3)
    return is_stored(name) and os.path.isfile(typed_path(name) / SWEEP_FILE)  # noqa: PTH113


def _runs(sweep: Entry, several: bool) -> Iterator[Entry]:
    consent = SB3 * str(sweep.typed).startswith(SB3)
    folder = typed_path(str(sweep.typed).removeprefix(consent))
    planned = [*runs_of(read_toml(folder / SWEEP_FILE))]
    finished = [run for run in planned if (folder / run.name).is_dir()]
    if not finished:
        raise InputError(f"the sweep {folder} has no finished run")
    if len(finished) < len(planned):
        print(
            f"Only {len(finished)} of the {len(planned)} runs of {folder} have finished.",
            file=sys.stderr,
        )
    for run in finished:
        title = sweep.label or str(folder) * (several or not run.point)
        point = ", ".join(filter(None, [title, run.point]))
        yield Entry(f"{consent}{folder / run.name}", f"{point}, seed {run.seed}", point)


def entrants(loaded: Sequence[tuple[Entry, Agent]]) -> list[Entrant]:
    """An entrant for each. Those that would share a name go by their paths, or are numbered."""
    keys = [(agent, entry.label, entry.point) for entry, agent in loaded]
    typed = {agent: entry.typed for entry, agent in loaded if entry.typed}
    wanted = Counter(label or agent.name for agent, label, _ in {*keys})
    found, taken = {}, Counter[str]()
    for key in dict.fromkeys(keys):
        agent, label, point = key
        name = label or (typed.get(agent, agent.name) if wanted[agent.name] > 1 else agent.name)
        taken[name := UNPRINTABLE.sub("?", name)] += 1
        found[key] = Entrant(agent, name + f" ({taken[name]})" * (taken[name] > 1), point)
    return [found[key] for key in keys]


def has_trained(agent: Agent, rules: Rules) -> bool | None:
    """Whether the agent was trained under these very rules, or `None` if that is not known."""
    return None if agent.trained_under is None else is_among(rules.options, agent.trained_under)
