"""TorchRL's PPO on the PettingZoo env: self-play, with one network for every seat and move."""

import argparse
from types import SimpleNamespace
from typing import Any

import torch
from tensordict import TensorDict
from tensordict.nn import TensorDictModule
from torchrl.envs import MarlGroupMapType, PettingZooWrapper
from torchrl.modules import MLP, MaskedCategorical, ProbabilisticActor, ValueOperator
from torchrl.objectives import ClipPPOLoss
from torchrl.objectives.value import GAE

from cardnight.envs import crazy_eights_v0
from cardnight.envs.crazy_eights_v0 import MENU
from cardnight.evaluation import Contest

SEEN = ("observation", "observation")
STEPS_PER_UPDATE = 2000

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--steps", type=int, default=40_000)
parser.add_argument("--seed", type=int, default=0)
parser.add_argument("--games", type=int, default=100_000)
args = parser.parse_args()
torch.set_num_threads(1)  # The network is small, and more threads stall on a busy machine.
torch.manual_seed(args.seed)

table = crazy_eights_v0.env(menu=True, skip_forced=True)
env = PettingZooWrapper(
    table,
    group_map=MarlGroupMapType.ALL_IN_ONE_GROUP,
    use_mask=True,
    categorical_actions=True,
    seed=args.seed,
)


class Scorer(MLP):  # type: ignore[misc]
    def forward(self, menus: torch.Tensor) -> Any:
        return super().forward(MENU.split(menus)[1]).squeeze(-1)


class Critic(MLP):  # type: ignore[misc]
    def forward(self, menus: torch.Tensor) -> Any:
        return super().forward(MENU.split(menus)[0])


scorer = Scorer(MENU.move.size, 1, num_cells=[32])
actor = ProbabilisticActor(
    TensorDictModule(scorer, in_keys=[SEEN], out_keys=["logits"]),
    in_keys={"logits": "logits", "mask": "action_mask"},
    distribution_class=MaskedCategorical,
    return_log_prob=True,
    default_interaction_type="random",
)
critic = ValueOperator(Critic(MENU.situation.size, 1, num_cells=[64]), in_keys=[SEEN])
add_advantages = GAE(gamma=1.0, lmbda=0.8, value_network=critic)
ppo = ClipPPOLoss(actor, critic, entropy_coeff=0.02, normalize_advantage=True)
optimizer = torch.optim.Adam(ppo.parameters(), lr=3e-3)


def policy(step: TensorDict) -> TensorDict:
    return step.set("agents", actor(step["agents"]))


for _ in range(args.steps // STEPS_PER_UPDATE):
    with torch.no_grad():
        rollout = env.rollout(STEPS_PER_UPDATE, policy, break_when_any_done=False)
        # Seats × time: each seat has its own trajectory, so the loser gets its reward too.
        seats = rollout["agents"].set("next", rollout["next", "agents"]).transpose(0, 1)
        seats = add_advantages(seats.contiguous())
    moves = seats[seats["mask"]]  # Keep only the steps in which the seat was to act.
    for _ in range(2):
        for rows in torch.split(torch.randperm(len(moves)), 250):
            losses = ppo(moves[rows])
            optimizer.zero_grad()
            (losses["loss_objective"] + losses["loss_critic"] + losses["loss_entropy"]).backward()
            optimizer.step()


@torch.no_grad()
def act_batch(menus: Any, masks: Any) -> Any:
    return scorer(torch.tensor(menus)).masked_fill(torch.tensor(masks) == 0, -1e9).argmax(1).numpy()


contest = Contest(table, games=args.games, seed=args.seed)
result = contest.versus(SimpleNamespace(menu=True, act_batch=act_batch), ["heuristic"]).results[0]
print(f"Won {result.win_rate.percent()} of {result.games:,} games against heuristic")
