"""Stable-Baselines3 models as agents."""

import copy
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from sb3_contrib.ars.policies import ARSPolicy
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from sb3_contrib.common.recurrent.policies import RecurrentActorCriticPolicy
from stable_baselines3.common.base_class import BaseAlgorithm
from stable_baselines3.common.policies import BasePolicy
from stable_baselines3.common.save_util import load_from_zip_file
from stable_baselines3.common.utils import ConstantSchedule, obs_as_tensor

from cardnight.agents.agent import Agent, Guard
from cardnight.agents.network import TIE, Weights
from cardnight.agents.roster import ROSTERS
from cardnight.agents.weights_file import MODEL_FILE
from cardnight.envs.compiled.arrays import Array, Floats, Ints, Masks
from cardnight.envs.compiled.rng import STRIDE, scramble
from cardnight.envs.games import Rules
from cardnight.errors import InputError
from cardnight.integrations.scoring import ScoringPolicy
from cardnight.integrations.spaces import read_spaces, split_history
from cardnight.storage import typed_path


class Model(Agent):
    """An SB3 policy as an agent. It uses the live weights, so the policy may still be training."""

    samples = False  # If set, it draws its moves from the policy in any game.

    def __init__(self, name: str, policy: Any, seed: int | None, normalizer: Any = None) -> None:
        seen, self.history = split_history(policy.observation_space)
        self.rules, self.menu = read_spaces(name, seen, policy.action_space)
        super().__init__(name, self.rules.game, seed)
        self._policy, self._normalizer = policy, normalizer
        self._has_values = _network_of_values(policy) is not None
        self._masked = isinstance(policy, MaskableActorCriticPolicy)
        if not self._has_values and not hasattr(policy, "get_distribution"):
            raise InputError(f"{name}'s {type(policy).__name__} has no logits or values to play by")

    @property
    def trained_under(self) -> Rules:  # type: ignore[override]
        return self.rules

    def use(self, weights: Weights) -> None:
        self._policy.start_from(weights)

    @property
    def _draws_its_moves(self) -> bool:
        return self.samples or ROSTERS[self.game].bluffs

    def _guard(self) -> Guard | None:
        return None if self._draws_its_moves else ROSTERS[self.game].without_stalling

    def choose(self, observations: Floats, masks: Masks, *histories: Array) -> Ints:
        return self._best(self._scores(observations, masks, *histories), masks)

    def weigh(self, observations: Floats, masks: Masks, *histories: Array) -> Floats:
        if self._has_values:
            return super().weigh(observations, masks, *histories)
        return self.shares(observations, masks, *histories)[0]  # type: ignore[no-any-return]

    def shares(self, observations: Floats, masks: Masks, *histories: Array) -> Floats:
        """The policy's probability of each action, for each validated row."""
        scores = self._scores(observations, masks, *histories)
        rows, actions = np.indices(scores.shape)
        if self.menu:
            actions %= masks.sum(axis=1, keepdims=True)
        shares = np.zeros(scores.shape)
        np.add.at(shares, (rows, actions), np.exp(scores - scores.max(axis=1, keepdims=True)))
        return (shares / shares.sum(axis=1, keepdims=True)).astype(np.float32)  # type: ignore[no-any-return]

    @property
    def has_shares(self) -> bool:
        return not self._has_values

    def _best(self, scores: Floats, masks: Masks) -> Ints:
        if self._draws_its_moves and not self._has_values:
            generator = np.random.default_rng(self.rng)
            scores = scores + generator.gumbel(size=scores.shape).astype(np.float32)
            self.rng = generator.integers(2**64, size=1, dtype=np.uint64)
        tie = TIE * isinstance(self._policy, ScoringPolicy)
        best: Ints = (scores >= scores.max(axis=1, keepdims=True) - tie).argmax(axis=1)
        return best % masks.sum(axis=1) if self.menu else best

    @torch.no_grad()
    def _scores(self, observations: Floats, masks: Masks, *histories: Array) -> Floats:
        """Logits or Q-values. On the menu, a policy without masking may choose any action."""
        observations = self._as_trained(observations)
        seen = {"observation": observations, "history": histories[0]} if histories else observations
        if self._normalizer:
            seen = self._normalizer.normalize_obs(seen)
        policy, was_training = self._policy, self._policy.training
        policy.set_training_mode(False)
        try:
            scores = self._forward(obs_as_tensor(seen, policy.device), masks)
        finally:
            policy.set_training_mode(was_training)
        if scores.isnan().any():
            raise InputError(f"{self.name} gives NaN: its training has diverged")
        allowed = (masks != 0) | (self.menu and not self._masked)
        return np.where(allowed, scores.cpu().numpy(), np.float32(-np.inf))

    def _as_trained(self, observations: Floats) -> Floats:
        """Without the house rules, if the policy has no inputs for them."""
        if isinstance(self._policy, ScoringPolicy):  # It reads either length.
            return observations
        (size,) = split_history(self._policy.observation_space)[0].shape
        if observations.shape[1] < size:
            raise InputError(
                f"{self.name} reads the house rules in its observation: "
                "give the env show_rules=True, or the command --show-rules"
            )
        return observations[:, :size]

    def _forward(self, seen: Any, masks: Masks) -> Any:
        policy = self._policy
        if values_of := _network_of_values(policy):
            return values_of(seen)
        if self._masked:
            return policy.get_distribution(seen, masks).distribution.logits
        return policy.get_distribution(seen).distribution.logits


def _network_of_values(policy: Any) -> Any:
    """For a policy that takes the action of highest value, the function that gives the values."""
    if hasattr(policy, "quantile_net"):
        return lambda seen: policy.quantile_net(seen).mean(1)
    if isinstance(policy, ARSPolicy):
        return torch.nn.Sequential(policy.features_extractor, policy.action_net)
    return getattr(policy, "q_net", None)


class RecurrentModel(Model):
    """A recurrent policy as an agent. `new_game` returns a copy with its own LSTM state."""

    remembers = True
    _state: torch.Tensor

    def new_game(self) -> Agent:
        lstm = self._policy.lstm_actor
        return self._player(torch.zeros(2, lstm.num_layers, 1, lstm.hidden_size))

    def _player(self, state: torch.Tensor) -> "RecurrentModel":
        player = copy.copy(self)
        self.rng = scramble(self.rng + STRIDE)
        player._state, player.remembers = state, False
        return player

    def ask_players(self, players: Sequence[Any], *seen: Array) -> Ints:
        together = self._player(torch.cat([player._state for player in players], dim=2))
        moves = together.act_batch(*seen)
        for player, state in zip(players, torch.split(together._state, 1, dim=2), strict=True):
            player._state = state.clone()
        return moves

    def weigh(self, observations: Floats, masks: Masks, *histories: Array) -> Floats:
        twin = copy.copy(self)  # So that this player's LSTM state does not advance.
        return Model.weigh(twin, observations, masks, *histories)

    def _forward(self, seen: Any, masks: Masks) -> Any:
        self._require_a_player()
        state = self._state.to(self._policy.device)
        before, starts = state.unbind(), state.new_zeros(len(masks))
        distribution, after = self._policy.get_distribution(seen, before, starts)
        self._state = torch.stack(after).cpu()
        return distribution.distribution.logits


def model_agent(name: str, model: Any, seed: int | None) -> Model:
    """An agent from `model`, which is an SB3 algorithm or policy."""
    policy, normalizer = model, None
    if isinstance(model, BaseAlgorithm):
        policy, normalizer = model.policy, model.get_vec_normalize_env()
        if normalizer is None:
            _require_plain_training(name, vars(model))
    if not isinstance(policy, BasePolicy):
        raise InputError(f"{name} is a {type(model).__name__}, not a model or a policy")
    kind = RecurrentModel if isinstance(policy, RecurrentActorCriticPolicy) else Model
    return kind(name, policy, seed, normalizer)


def load(name: str, given: str, seed: int | None) -> Model:
    """Load an agent from any SB3 algorithm's saved model, or a run folder. This uses pickle."""
    path = typed_path(given)
    tried = [path / MODEL_FILE, path, Path(f"{path}.zip")] if given else []
    if not (found := [each for each in tried if each.is_file()]):
        raise InputError(f"{name} needs the path of a saved model, and there is none at {given!r}")
    try:
        data, parameters, _ = load_from_zip_file(found[0], device="cpu")
        if not data or "policy" not in parameters:
            raise ValueError("it holds no policy")
        spaces = data["observation_space"], data["action_space"]
        read_spaces(name, split_history(spaces[0])[0], spaces[1])
        with torch.random.fork_rng([]):  # Initialising layers draws from torch's generator.
            kind = data["policy_class"]
            schedule = [] if issubclass(kind, ARSPolicy) else [ConstantSchedule(0.0)]
            policy = kind(*spaces, *schedule, **data["policy_kwargs"])
        policy.load_state_dict(parameters["policy"])
    except InputError:
        raise
    except Exception as error:
        cause = f"{type(error).__name__}: {error}"
        raise InputError(f"{found[0]} is damaged or not a saved SB3 model: {cause}") from None
    _require_plain_training(name, data)
    return model_agent(name, policy, seed)


def _require_plain_training(name: str, data: dict[str, Any]) -> None:
    """A saved model lacks its wrappers, but its last observations show if any changed them."""
    space, last = data["observation_space"], data.get("_last_obs")
    if isinstance(last, dict):
        space, last = split_history(space)[0], last.get("observation")
    if isinstance(last, np.ndarray) and not all(map(space.contains, last)):
        raise InputError(
            f"{name} was trained on observations that were normalized or otherwise changed, and "
            "does not hold how. Load it with its env, as PPO.load(path, VecNormalize.load(...)) "
            "does, and enter that model through module:factory"
        )
