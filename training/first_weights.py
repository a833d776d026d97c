"""Starting a run from a trained agent's weights: `--init`."""

from cardnight.agents import load_agent, rules_of
from cardnight.agents.network import Network, Weights
from cardnight.agents.roster import ROSTERS
from cardnight.envs.typed_rules import Values, resolved
from cardnight.errors import InputError
from cardnight.training.config import Config

# The defaults suit random weights, and would make a trained network forget what it has learnt.
GENTLER = {"learning_rate": 0.0003, "entropy": 0.02}


def new_config(values: Values) -> Config:
    """A new run's config. With `init`, the rules and the network default to that agent's."""
    has_init = isinstance(values.get("init"), str)
    config = _starting_from_init(values) if has_init else Config.of(resolved(values))
    config.settings.require_within_limits()
    return config


def _starting_from_init(values: Values) -> Config:
    trained = rules_of(values["init"])
    # A run's own config.toml gives every option, except the house rules that are not in force.
    is_whole = trained and trained.game.options().as_dict().keys() <= values.keys()
    values = resolved(values, None if is_whole and "game" in values else trained)
    network = _network(Config.of(values))
    units = len(network.weights["context.bias"])
    if values.get("units", units) != units:
        raise InputError(f"units must be {units}, as in {values['init']}, or be left out")
    if network.features is ROSTERS[network.game].foresight:
        if values.get("foresight") is False:
            raise InputError(f"foresight must be true, as in {values['init']}, or be left out")
        values = values | {"foresight": True}
    return Config.of(GENTLER | values | {"units": units})


def first_weights(config: Config) -> Weights | None:
    return None if config.settings.init is None else _network(config).weights


def _network(config: Config) -> Network:
    agent = load_agent(config.settings.init, config.rules, 0)
    if not isinstance(agent, Network):
        raise InputError(
            f"init must be champion, a run folder or a weights file, not {config.settings.init}"
        )
    return agent
