"""TorchRL's PPO on the PettingZoo env: self-play, with one network for every seat."""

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
from cardnight.evaluation import Contest

VIEW = ("observation", "observation")
STEPS_PER_UPDATE = 2000

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--steps", type=int, default=60_000)
parser.add_argument("--seed", type=int, default=0)
args = parser.parse_args()
torch.set_num_threads(1)  # The network is small, and more threads stall on a busy machine.
torch.manual_seed(args.seed)

table = crazy_eights_v0.env(players=2, illegal="raise", skip_forced=True)
env = PettingZooWrapper(
    table,
    group_map=MarlGroupMapType.ALL_IN_ONE_GROUP,
    use_mask=True,
    categorical_actions=True,
    seed=args.seed,
)

size, actions = crazy_eights_v0.VIEW.size, crazy_eights_v0.GAME.actions
network = MLP(size, actions, num_cells=[64, 64])
torch.nn.init.zeros_(network[-1].weight)  # Start with no preferences.
actor = ProbabilisticActor(
    TensorDictModule(network, in_keys=[VIEW], out_keys=["logits"]),
    in_keys={"logits": "logits", "mask": "action_mask"},
    distribution_class=MaskedCategorical,
    return_log_prob=True,
    default_interaction_type="random",
)
critic = ValueOperator(MLP(size, 1, num_cells=[64, 64]), in_keys=[VIEW])
add_advantages = GAE(gamma=1.0, lmbda=0.9, value_network=critic)
ppo = ClipPPOLoss(actor, critic, entropy_bonus=False, normalize_advantage=True)
optimizer = torch.optim.Adam(ppo.parameters(), lr=2e-3)


def policy(step: TensorDict) -> TensorDict:
    return step.set("agents", actor(step["agents"]))


for _ in range(args.steps // STEPS_PER_UPDATE):
    with torch.no_grad():
        rollout = env.rollout(STEPS_PER_UPDATE, policy, break_when_any_done=False)
        # Seats × time: each seat has its own trajectory, so the loser gets its loss.
        seats = rollout["agents"].set("next", rollout["next", "agents"]).transpose(0, 1)
        seats = add_advantages(seats.contiguous())
    moves = seats[seats["mask"]]  # The env has ignored the seats that were not to act.
    for _ in range(2):
        for rows in torch.split(torch.randperm(len(moves)), 250):
            losses = ppo(moves[rows])
            optimizer.zero_grad()
            (losses["loss_objective"] + losses["loss_critic"]).backward()
            optimizer.step()


@torch.no_grad()
def act_batch(observations: Any, masks: Any) -> Any:
    seen = TensorDict({VIEW: observations, "action_mask": masks != 0}, [len(masks)])
    return actor(seen)["action"].numpy()


contest = Contest(table, games=10_000, seed=args.seed)
result = contest.versus(SimpleNamespace(act_batch=act_batch), ["random"]).results[0]
print(f"Won {result.win_rate.percent()} of {result.games:,} games against random")
