"""A user's own network as a Stable-Baselines3 policy. Saved models name this module and class."""

import copy
from typing import Any

import torch
from stable_baselines3.common.torch_layers import FlattenExtractor
from torch import Tensor, nn

from cardnight.agents.network import Weights
from cardnight.errors import DivergedError, InputError, cause_of
from cardnight.integrations.portable import Portable
from cardnight.integrations.scoring import NEVER, Outputs, ScoringPolicy
from cardnight.integrations.spaces import read_spaces, split_history


class MenuPolicy(ScoringPolicy):
    """For an env with `menu=True`, and perhaps a history. `network` is as in `train`."""

    def __init__(
        self, observation_space: Any, action_space: Any, lr_schedule: Any, *, network: Any
    ) -> None:
        seen, _ = split_history(observation_space)
        self._game = read_spaces("MenuPolicy's env", seen, action_space)[0].game
        self._class = network if isinstance(network, Portable) else Portable(network)
        super().__init__(observation_space, action_space, lr_schedule)

    def make_features_extractor(self) -> Any:
        """SB3 asks for one, which this policy never uses."""
        return FlattenExtractor(self.action_space)

    def _build(self, lr_schedule: Any) -> None:
        name = self._class.name
        try:
            self.network: nn.Module = self._class.make(self._game.menu)
        except Exception as error:
            raise InputError(f"{name}(menu) raised {cause_of(error)}") from error
        if not isinstance(self.network, nn.Module) or not [*self.network.parameters()]:
            raise InputError(f"{name}(menu) must give a torch.nn.Module that has parameters")
        self._twins = [self.network]  # One for each thread, because `forward` may set attributes.
        self.optimizer = torch.optim.Adam(self.parameters(), lr_schedule(1), eps=1e-6)

    def _get_constructor_parameters(self) -> dict[str, Any]:
        usual = super()._get_constructor_parameters()
        kept = "observation_space action_space lr_schedule"
        return {name: usual[name] for name in kept.split()} | {"network": self._class}

    def _logits_and_values(self, observations: Any, masks: Any, thread: int) -> Outputs:
        network = self._twins[thread].train(self.training) if thread else self.network
        return self._checked_outputs(network, observations, masks)

    def _inputs(self, observations: Any) -> tuple[Tensor, Tensor, Tensor | None]:
        """Copies, so that the network may change them in place."""
        seen = observations if isinstance(observations, dict) else {"observation": observations}
        situations, moves = map(torch.clone, self._game.menu.split(seen["observation"].float()))
        return situations, moves, seen["history"].long() if "history" in seen else None

    def _checked_outputs(self, network: nn.Module, observations: Any, masks: Any) -> Outputs:
        inputs = _, moves, _ = self._inputs(observations)
        outputs, wanted = network(*inputs), [(*moves.shape[:2],), (len(moves),)]
        if (got := _shapes_of(outputs)) != wanted:
            raise InputError(
                f"{self._class.name} must return scores of shape {wanted[0]} and values of shape "
                f"{wanted[1]} for these {len(moves)} decisions, but it returned {got}"
            )
        scores, values = outputs
        if masks is not None:
            legal = torch.as_tensor(masks, device=self.device).reshape(scores.shape) != 0
            scores = torch.where(legal, scores, NEVER)
            for what, each in ("scores", scores), ("values", values):
                if not each.isfinite().all():
                    raise DivergedError(f"{self._class.name} gave NaN or infinity in its {what}")
        return scores.float(), values.float()[:, None]

    def try_out(self, observations: Any, masks: Any, threads: int) -> None:
        """Refuse a network that cannot learn from these decisions, and prepare its `threads`."""
        seen, name = self.obs_to_tensor(observations)[0], self._class.name
        try:
            with torch.no_grad():  # This gives any lazy layer its size.
                self._checked_outputs(self.network.eval(), seen, masks)
            trial, generator = copy.deepcopy(self.network).train(), torch.get_rng_state()
            logits, values = self._checked_outputs(trial, seen, masks)
            (logits.softmax(1).square().sum() + values.sum()).backward()  # type: ignore[no-untyped-call]
        except InputError as error:
            raise InputError(str(error)) from None
        except Exception as error:
            given = ", ".join(map(str, _shapes_of(self._inputs(seen))))
            raise InputError(
                f"{name}, given inputs of shapes {given}, raised {cause_of(error)}"
            ) from error
        if not all(each.grad is None or each.grad.isfinite().all() for each in trial.parameters()):
            raise InputError(
                f"{name} has gradients that are NaN. Do the menu's empty rows give any?"
            )
        # Threads would race for the generator of dropout, and for the statistics of batch norm.
        buffers = zip(self.network.buffers(), trial.buffers(), strict=True)
        if all(torch.equal(*pair) for pair in [(generator, torch.get_rng_state()), *buffers]):
            shared = {id(each): each for each in self.network.state_dict(keep_vars=True).values()}
            self._twins += [copy.deepcopy(self.network, {**shared}) for _ in range(threads - 1)]
        self._threads = len(self._twins)

    def copy(self) -> "MenuPolicy":
        """A policy with weights of its own, and with no optimiser."""
        return copy.deepcopy(self, {id(self.optimizer): None, id(self._generator): None})

    def weights(self) -> Weights:
        """A copy of the network's `state_dict`, as NumPy arrays."""
        return {name: each.cpu().numpy().copy() for name, each in self.network.state_dict().items()}

    def start_from(self, weights: Weights) -> None:
        self.network.load_state_dict({name: torch.tensor(each) for name, each in weights.items()})


def _shapes_of(outputs: object) -> Any:
    if isinstance(outputs, tuple | list):
        return [_shapes_of(each) for each in outputs]
    return (*outputs.shape,) if isinstance(outputs, Tensor) else type(outputs).__name__
