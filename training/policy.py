"""The network as a MaskablePPO policy. `agents/network.py` plays the same actor in NumPy."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from sb3_contrib.common.maskable.distributions import MaskableDistribution
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from torch import Tensor, nn

from cardnight.agents.agent import checked_views
from cardnight.agents.network import TIE, Weights, layer_shapes
from cardnight.agents.roster import ROSTERS
from cardnight.envs.games import game_named

_NEVER = -1e8  # The logit of an illegal move.


class MovePolicy(MaskableActorCriticPolicy):
    """Scores only the legal moves. The critic shares the actor's first layer."""

    def __init__(
        self, *args: Any, game: str, units: int, hide: Sequence[str], **kwargs: Any
    ) -> None:
        self._own_arguments = {"game": game, "units": units, "hide": hide}
        self._game, self._units = game_named(game), units
        self._features = ROSTERS[self._game].features
        self._shown = self._features.all_but(hide) if hide else None
        super().__init__(*args, **kwargs)

    def _build(self, lr_schedule: Any) -> None:
        units, shapes = self._units, layer_shapes(self._features, self._units)
        assert self.observation_space.shape is not None
        peeked = self.observation_space.shape[0] - self._game.view.size
        self.actor = nn.ModuleDict({name: nn.Linear(*shape) for name, shape in shapes.items()})
        self.critic = nn.Sequential(
            nn.Linear(units + peeked, units), nn.ReLU(), nn.Linear(units, 1)
        )
        with torch.no_grad():
            self.actor.get_parameter("score.weight").mul_(0.1)
            if self._shown:  # Their inputs are zero, so these weights stay zero.
                for layer, shown in zip(("situation", "move"), self._shown, strict=True):
                    self.actor.get_parameter(f"{layer}.weight").mul_(torch.from_numpy(shown))
        self.optimizer = torch.optim.Adam(self.parameters(), lr_schedule(1), eps=1e-6, fused=True)

    def _get_constructor_parameters(self) -> dict[str, Any]:
        return super()._get_constructor_parameters() | self._own_arguments

    def weights(self) -> Weights:
        """A copy of the actor, as a `Network` takes it."""
        return {name: each.cpu().numpy().copy() for name, each in self.actor.state_dict().items()}

    def _logits_and_values(self, observations: Tensor, masks: Any) -> tuple[Tensor, Tensor]:
        game, actor = self._game, self.actor
        if masks is None:
            masks = np.ones((len(observations), game.actions), np.int8)
        masks = masks.cpu().numpy() if isinstance(masks, Tensor) else np.asarray(masks)
        views = observations[:, : game.view.size].cpu().numpy()
        encoded = self._features.encode(*checked_views(game, views, np.atleast_2d(masks)))
        if self._shown:
            encoded.situations[:] *= self._shown[0]
            encoded.moves[:] *= self._shown[1]
        situations, moves, rows, actions = (torch.from_numpy(a).to(self.device) for a in encoded)
        situation = actor["situation"](situations).relu_()
        mixed = actor["move"](moves) + actor["context"](situation).index_select(0, rows)
        scores = actor["score"](actor["hidden"](mixed.relu_()).relu_()).squeeze(1)
        logits = scores.new_full((len(situations), game.actions), _NEVER)
        values = self.critic(torch.cat([situation, observations[:, game.view.size :]], dim=1))
        return logits.index_put_((rows, actions), scores), values

    def forward(
        self, obs: Tensor, deterministic: bool = False, action_masks: Any = None
    ) -> tuple[Tensor, Tensor, Tensor]:
        logits, values = self._logits_and_values(obs, action_masks)
        if deterministic:
            actions = (logits >= logits.amax(1, keepdim=True) - TIE).int().argmax(1, keepdim=True)
        else:
            # One draw a row: torch's own sampler makes one for every action.
            reached = logits.softmax(1).cumsum(1)
            draws = (1 - torch.rand_like(values)) * reached[:, -1:]
            actions = torch.searchsorted(reached, draws)
        return actions.squeeze(1), values, logits.log_softmax(1).gather(1, actions).squeeze(1)

    def evaluate_actions(
        self, obs: Tensor, actions: Tensor, action_masks: Tensor | None = None
    ) -> tuple[Tensor, Tensor, Tensor]:
        logits, values = self._logits_and_values(obs, action_masks)
        log_shares = logits.log_softmax(1)
        entropy = -(logits.softmax(1) * log_shares).sum(1)
        return values, log_shares.gather(1, actions[:, None]).squeeze(1), entropy

    def _predict(
        self, observation: Any, deterministic: bool = False, action_masks: Any = None
    ) -> Tensor:
        return self.forward(observation.float(), deterministic, action_masks)[0]

    def get_distribution(self, obs: Any, action_masks: Any = None) -> MaskableDistribution:
        logits, _ = self._logits_and_values(obs.float(), action_masks)
        return self.action_dist.proba_distribution(action_logits=logits)

    def predict_values(self, obs: Any) -> Tensor:
        masks = np.zeros((len(obs), self._game.actions), np.int8)
        masks[:, self._game.idle_action] = 1  # The value does not depend on the moves.
        return self._logits_and_values(obs.float(), masks)[1]
