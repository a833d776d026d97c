"""MaskablePPO, with its rollouts collected and stored an array at a time, not a table at a time."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
import torch
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable import buffers
from stable_baselines3.common.utils import obs_as_tensor

from cardnight.envs.compiled.arrays import Array, Ints
from cardnight.envs.compiled.threads import HEAVY, by_rows


class LeanPPO(MaskablePPO):
    """It learns for as long as `before_update` returns true, and saves as a plain MaskablePPO."""

    before_update: Callable[[], bool]
    after_update: Callable[[], None]
    _last_obs: Any
    _last_episode_starts: Any

    def _excluded_save_params(self) -> list[str]:
        ours = "before_update after_update lr_schedule rollout_buffer_class _last_obs"
        return [*super()._excluded_save_params(), *ours.split()]

    def _update_current_progress_remaining(self, *_: int) -> None:
        """`before_update` sets it, since a timed run does not know its steps."""

    def train(self) -> None:
        super().train()
        self.after_update()

    def collect_rollouts(  # type: ignore[override]
        self, env: Any, callback: Any, rollout_buffer: Any, n_rollout_steps: int, use_masking: bool
    ) -> bool:
        """Callbacks read the local variables, so those have the names that they have in SB3."""
        if not self.before_update():
            return False
        self.policy.set_training_mode(False)
        rollout_buffer.reset()
        callback.on_rollout_start()
        for n_steps in range(n_rollout_steps):  # noqa: B007
            obs_tensor = obs_as_tensor(self._last_obs, self.device)
            action_masks = env.action_masks()
            with torch.no_grad():
                actions, values, log_probs = self.policy(obs_tensor, action_masks=action_masks)
            new_obs, rewards, dones, infos = env.step(actions := actions.cpu().numpy())
            self.num_timesteps += env.num_envs
            callback.update_locals(locals())
            if not callback.on_step():
                return False
            ended = np.flatnonzero(dones).tolist()
            self._update_info_buffer([infos[index] for index in ended], dones[ended])
            if cut_off := [index for index in ended if infos[index]["TimeLimit.truncated"]]:
                last = (infos[index]["terminal_observation"] for index in cut_off)
                final = self._values(_each(lambda *rows: np.stack(rows), *last))
                rewards[cut_off] += self.gamma * final.cpu().numpy()[:, 0]
            made = actions, rewards, self._last_episode_starts, values, log_probs
            rollout_buffer.add(self._last_obs, *made, action_masks=action_masks)
            self._last_obs, self._last_episode_starts = new_obs, dones
        values = self._values(self._last_obs)
        rollout_buffer.compute_returns_and_advantage(values, self._last_episode_starts)
        callback.on_rollout_end()
        return True

    @torch.no_grad()
    def _values(self, observations: Any) -> torch.Tensor:
        """A game that was cut off has an empty menu, for which a user's network may give NaN."""
        return self.policy.predict_values(obs_as_tensor(observations, self.device)).nan_to_num()


def _each(change: Callable[..., Any], *alike: Any) -> Any:
    """Apply `change` to arrays, or key by key to dicts of arrays."""
    if isinstance(alike[0], dict):
        return {key: change(*(each[key] for each in alike)) for key in alike[0]}
    return change(*alike)


class _Lean:
    """A rollout buffer that keeps its largest array, and copies each sample only once."""

    generator, threads = np.random.default_rng(), 1

    def reset(self: Any) -> None:
        kept = getattr(self, "observations", None)
        super().reset()  # type: ignore[misc]
        self.observations = self.observations if kept is None else kept

    def add(self: Any, seen: Any, *made: Any, action_masks: Any = None) -> None:
        def keep(kept: Array, new: Array) -> None:
            by_rows(self.threads, np.copyto, kept[self.pos], new, least=HEAVY)

        _each(keep, self.observations, seen)
        columns = self.actions, self.rewards, self.episode_starts, self.values, self.log_probs
        for kept, new in zip((*columns, self.action_masks), (*made, action_masks), strict=True):
            kept[self.pos] = np.reshape(torch.as_tensor(new).cpu().numpy(), kept.shape[1:])
        self.pos += 1
        self.full = self.pos == self.buffer_size

    def get(self: Any, batch_size: int) -> Iterator[buffers.MaskableRolloutBufferSamples]:
        order = self.generator.permutation(self.buffer_size * self.n_envs)
        small = self.actions, self.values, self.log_probs, self.advantages, self.returns
        for start in range(0, len(order), batch_size):
            rows = order[start : start + batch_size]
            seen = _each(partial(self._taken, rows, self.threads), self.observations)
            others = (self._taken(rows, 1, kept) for kept in (*small, self.action_masks))
            yield buffers.MaskableRolloutBufferSamples(seen, *others)

    def _taken(self: Any, rows: Ints, threads: int, kept: Array) -> torch.Tensor:
        flat = kept.reshape(-1, *kept.shape[2:])
        taken = np.empty((len(rows), *flat.shape[1:]), flat.dtype)
        by_rows(threads, lambda at, to: flat.take(at, 0, to, "clip"), rows, taken, least=HEAVY)
        return torch.as_tensor(taken, device=self.device)


class LeanBuffer(_Lean, buffers.MaskableRolloutBuffer):  # type: ignore[misc]
    pass


class LeanDictBuffer(_Lean, buffers.MaskableDictRolloutBuffer):  # type: ignore[misc]
    pass
