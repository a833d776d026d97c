"""MaskablePPO with its env and opponents, one update at a time."""

import io
from collections.abc import Sequence

import numpy as np
import torch
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.buffers import MaskableRolloutBuffer
from stable_baselines3.common.logger import Logger
from stable_baselines3.common.utils import FloatSchedule

from cardnight.agents import Agent
from cardnight.agents.network import Weights
from cardnight.envs.compiled.arrays import Array
from cardnight.envs.engine.seeds import Purpose, derive_seed
from cardnight.errors import DivergedError, IllegalMoveError, InputError
from cardnight.integrations.sb3 import MovePolicy
from cardnight.training.config import Config
from cardnight.training.opponents import Opponents
from cardnight.training.vec_env import TrainingVecEnv

_LOSSES = ("entropy_loss", "value_loss", "approx_kl", "explained_variance")
# Rewards are about 1 in size, and a legal move's logit must stay far from an illegal one's, -1e8.
_LARGEST_SOUND_OUTPUT = 1e5
_TABLES_CHECKED = 256


class _Buffer(MaskableRolloutBuffer):
    """The `model.zip` of a release up to 0.2.0 names this class."""

    @staticmethod
    def swap_and_flatten(arr: Array) -> Array:
        # SB3 swaps the axes here, which copies every sample. They are shuffled anyway.
        return arr.reshape(arr.shape[0] * arr.shape[1], -1)


class Learner:
    def __init__(self, config: Config, named: Sequence[Agent], step: int = 0) -> None:
        settings = self._settings = config.settings
        torch.set_num_threads(settings.threads)
        self.env = TrainingVecEnv(config)
        network = {"game": config.rules.game.name, "units": settings.units, "hide": settings.hide}
        self.model = MaskablePPO(
            MovePolicy,
            self.env,
            learning_rate=settings.learning_rate,
            n_steps=settings.rollout,
            batch_size=settings.batch_size,
            n_epochs=settings.epochs,
            gamma=1.0,  # A win is worth the same however long it takes.
            gae_lambda=settings.gae_lambda,
            ent_coef=settings.entropy,
            rollout_buffer_class=_Buffer,
            policy_kwargs=network | {"foresight": settings.foresight},
            seed=derive_seed(settings.seed, Purpose.TRAINING, step, 0) % 2**32,
            device=checked_device(settings.device),
        )
        self.model.set_logger(Logger(None, []))
        self.model.num_timesteps = step
        assert isinstance(self.model.policy, MovePolicy)
        self.policy = self.model.policy
        self.opponents = Opponents(config, named, self.weights())
        self.opponents.reseed(settings.seed)
        self.env.seat(self.opponents, settings.seed, step)

    def weights(self) -> Weights:
        return self.policy.weights()

    def update(self, learning_rate: float, trains_the_actor: bool = True) -> dict[str, float]:
        """Collect one rollout and train on it. Returns PPO's training statistics."""
        model, steps = self.model, self._settings.steps_per_update
        update = model.num_timesteps // steps
        self.opponents.refresh(self.weights(), update)
        self.policy.actor.requires_grad_(trains_the_actor)
        model.lr_schedule = FloatSchedule(learning_rate)
        try:
            model.learn(steps, log_interval=None, reset_num_timesteps=False)  # type: ignore[arg-type]
            seen = np.asarray(model._last_obs), self.env.action_masks()
            largest = self.policy.largest_output(*(each[:_TABLES_CHECKED] for each in seen))
        except IllegalMoveError:
            largest = np.inf
        except RuntimeError as error:
            if "DefaultCPUAllocator" in str(error):  # Torch raises no `MemoryError`.
                raise MemoryError from error
            raise
        if not largest < _LARGEST_SOUND_OUTPUT:
            raise DivergedError(
                f"training diverged by step {(update + 1) * steps:,}: the network's scores grew "
                f"out of all bounds. The learning rate, {self._settings.learning_rate:g}, "
                "is too high"
            )
        return {name: float(model.logger.name_to_value[f"train/{name}"]) for name in _LOSSES}

    def model_zip(self) -> bytes:
        file = io.BytesIO()
        self.model.save(file, exclude=["_last_obs", "rollout_buffer_class"])
        return file.getvalue()

    def state(self) -> dict[str, Array]:
        """The networks, the optimiser and the pool of past selves, as named arrays."""
        tensors = {f"policy/{name}": each for name, each in self.policy.state_dict().items()}
        for number, moments in self.policy.optimizer.state_dict()["state"].items():
            tensors |= {f"adam/{number}/{name}": each for name, each in moments.items()}
        arrays = {name: tensor.cpu().numpy() for name, tensor in tensors.items()}
        for made, weights in self.opponents.pool.items():
            arrays |= {f"pool/{made}/{name}": each for name, each in weights.items()}
        return arrays

    def restore(self, state: dict[str, Array]) -> None:
        policy: dict[str, torch.Tensor] = {}
        adam: dict[int, dict[str, torch.Tensor]] = {}
        pool: dict[int, dict[str, Array]] = {}
        for key, array in state.items():
            match key.split("/"):
                case "policy", name:
                    policy[name] = torch.tensor(array)
                case "adam", number, name:
                    adam.setdefault(int(number), {})[name] = torch.tensor(array)
                case "pool", made, name:
                    pool.setdefault(int(made), {})[name] = np.array(array)
        self.policy.load_state_dict(policy)
        optimizer = self.policy.optimizer
        optimizer.load_state_dict(optimizer.state_dict() | {"state": adam})
        self.opponents.pool = dict(pool)


def checked_device(name: str) -> str:
    present = [f"cuda:{number}" for number in range(torch.cuda.device_count())]
    present = ["cuda", *present] if present else []
    present += ["mps"] * torch.backends.mps.is_available() + ["cpu"]
    if name != "auto" and name not in present:
        raise InputError(
            f"this machine has no device {name!r}. Choose from: auto, {', '.join(present)}"
        )
    return present[0] if name == "auto" else name
