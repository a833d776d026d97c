"""What our Stable-Baselines3 policies share: all that follows from a score for each move."""

from collections.abc import Callable, Sequence
from typing import Any

import torch
from sb3_contrib.common.maskable.distributions import MaskableDistribution
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from torch import Tensor

from cardnight.agents.network import TIE
from cardnight.envs.compiled.threads import HEAVY, spans, together

NEVER = -1e8  # The logit of an illegal move.

Outputs = tuple[Tensor, ...]


class ScoringPolicy(MaskableActorCriticPolicy):
    """A subclass defines `_logits_and_values`. A trainer may set `_threads` and `_generator`."""

    _threads = 1  # Each takes a span of a batch's rows, forwards and backwards.
    _generator: torch.Generator | None = None  # For sampling moves, in place of torch's own.

    def _logits_and_values(self, observations: Any, masks: Any, thread: int) -> Outputs:
        """With `masks=None`, every action counts as legal."""
        raise NotImplementedError

    def _on_threads(self, finish: Callable[..., Outputs], seen: Any, *arrays: Any) -> Outputs:
        """`finish(logits, values, *others)` for all rows. `arrays` is the masks and the others."""
        parts, learns = spans(_count(seen), self._threads, HEAVY), torch.is_grad_enabled()
        if len(parts) == 1:
            return finish(*self._logits_and_values(seen, arrays[0], 0), *arrays[1:])

        def work(thread: int) -> Outputs:
            some, masks, *others = (span_of(each, parts[thread]) for each in (seen, *arrays))
            if thread and torch.get_num_threads() > 1:  # Each thread has a setting of its own.
                torch.set_num_threads(1)
            with torch.set_grad_enabled(learns):
                return finish(*self._logits_and_values(some, masks, thread), *others)

        trained = [each for each in self.parameters() if each.requires_grad] if learns else []
        return _Joined.apply(together(work, [*range(len(parts))]), parts, *trained)  # type: ignore[no-untyped-call,no-any-return]

    def forward(self, obs: Any, deterministic: bool = False, action_masks: Any = None) -> Any:
        def choose(logits: Tensor, values: Tensor, draws: Tensor | None) -> Outputs:
            if draws is None:
                best = logits >= logits.amax(1, keepdim=True) - TIE
                actions = best.int().argmax(1, keepdim=True)
            else:
                reached = logits.softmax(1).cumsum(1)
                actions = torch.searchsorted(reached, (1 - draws.to(self.device)) * reached[:, -1:])
            return actions.squeeze(1), values, logits.log_softmax(1).gather(1, actions).squeeze(1)

        # One random number per row: torch's own sampler draws one for every action.
        draws = None if deterministic else torch.rand(_count(obs), 1, generator=self._generator)
        return self._on_threads(choose, obs, action_masks, draws)

    def evaluate_actions(self, obs: Any, actions: Tensor, action_masks: Any = None) -> Any:
        def evaluate(logits: Tensor, values: Tensor, actions: Tensor) -> Outputs:
            log_shares = logits.log_softmax(1)
            entropy = -(logits.softmax(1) * log_shares).sum(1)
            return values, log_shares.gather(1, actions[:, None]).squeeze(1), entropy

        return self._on_threads(evaluate, obs, action_masks, actions)

    def _predict(
        self, observation: Any, deterministic: bool = False, action_masks: Any = None
    ) -> Any:
        return self.forward(observation, deterministic, action_masks)[0]

    def _outputs(self, observations: Any, masks: Any) -> Outputs:
        return self._on_threads(lambda *both: both, observations, masks)

    def get_distribution(self, obs: Any, action_masks: Any = None) -> MaskableDistribution:
        return self.action_dist.proba_distribution(self._outputs(obs, action_masks)[0])

    def predict_values(self, obs: Any) -> Tensor:
        return self._outputs(obs, None)[1]

    @torch.no_grad()
    def largest_output(self, observations: Any, masks: Any) -> float:
        """The largest |logit| or |value| for `observations` and `masks`, to detect divergence.

        >>> policy.largest_output(envs.reset(), envs.action_masks()) < 1000
        True
        """
        logits, values = self._outputs(self.obs_to_tensor(observations)[0], masks)
        scores = logits[torch.as_tensor(masks, device=self.device) > 0]
        return float(torch.cat([scores, values.flatten()]).abs().max())


def _count(seen: Any) -> Any:
    return (seen["observation"] if isinstance(seen, dict) else seen).shape[0]


def span_of(batch: Any, rows: slice) -> Any:
    """Some rows of an array, of each array in a dict, or of `None`."""
    if isinstance(batch, dict):
        return {key: each[rows] for key, each in batch.items()}
    return batch if batch is None else batch[rows]


class _Joined(torch.autograd.Function):
    """Joins the threads' outputs. Their gradients are also found on a thread each."""

    @staticmethod
    def forward(ctx: Any, outputs: Sequence[Outputs], parts: list[slice], *trained: Tensor) -> Any:
        ctx.spans, ctx.trained = [*zip(outputs, parts, strict=True)], trained
        return tuple(map(torch.cat, zip(*outputs, strict=True)))

    @staticmethod
    def backward(ctx: Any, *slopes: Tensor) -> Any:
        def back(span: tuple[Outputs, slice]) -> Any:
            outputs, rows = span
            kept = [number for number, each in enumerate(outputs) if each.requires_grad]
            ends, given = [outputs[n] for n in kept], [slopes[n][rows] for n in kept]
            return torch.autograd.grad(ends, ctx.trained, given, allow_unused=True)

        by_parameter = zip(*together(back, ctx.spans), strict=True)
        found = ([each for each in some if each is not None] for some in by_parameter)
        return None, None, *(sum(some[1:], some[0]) if some else None for some in found)
