"""Self-play PPO in plain PyTorch. One network plays every seat of a batch, and learns from all."""

import argparse
from typing import Any

import torch
from torch import Tensor, nn

from cardnight.envs.crazy_eights_v0 import MENU, batch
from cardnight.evaluation import Contest

TABLES, ROLLOUT = 512, 32
EPOCHS, MINIBATCH = 2, 1024
LEARNING_RATE, ENTROPY = 3e-3, 0.02  # Both fall to zero over the run.
LAMBDA, CLIP = 0.7, 0.2  # There is no discount: a late win is as good as an early one.


class Network(nn.Module):
    """Scores every move with the same weights, whatever the move's slot on the menu."""

    menu = True  # Tells `Contest` to give this agent menus, not plain observations.

    def __init__(self) -> None:
        super().__init__()
        self.situation = nn.Sequential(nn.Linear(MENU.situation.size, 128), nn.ReLU())
        self.context = nn.Linear(128, 64)
        self.move = nn.Linear(MENU.move.size, 64)
        self.score = nn.Sequential(nn.ReLU(), nn.Linear(64, 64), nn.ReLU(), nn.Linear(64, 1))
        self.value = nn.Sequential(nn.Linear(128, 128), nn.ReLU(), nn.Linear(128, 1))

    def forward(self, menus: Tensor, masks: Tensor) -> tuple[Tensor, Tensor]:
        """The log-probability of each action, and the value."""
        situations, moves = MENU.split(menus)
        situations = self.situation(situations)
        rows, places = masks.nonzero(as_tuple=True)  # Most slots are empty: skip those.
        scores = self.score(self.move(moves[rows, places]) + self.context(situations)[rows])
        logits = torch.full(masks.shape, -1e8).index_put((rows, places), scores.squeeze(1))
        return logits.log_softmax(1), self.value(situations).squeeze(1)

    @torch.no_grad()
    def act_batch(self, menus: Any, masks: Any) -> Any:
        return self(torch.as_tensor(menus), torch.as_tensor(masks))[0].argmax(1).numpy()


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--steps", type=int, default=8_000_000)
parser.add_argument("--players", type=int, default=2)
parser.add_argument("--seed", type=int, default=0)
parser.add_argument("--games", type=int, default=100_000)
args = parser.parse_args()
torch.set_num_threads(1)  # The network is small, and more threads stall on a busy machine.
torch.manual_seed(args.seed)

tables = batch(TABLES, args.seed, players=args.players, menu=True, skip_forced=True)
network = Network()
optimizer = torch.optim.Adam(network.parameters(), eps=1e-6)

menus, masks = torch.zeros(ROLLOUT, TABLES, MENU.size), torch.zeros(ROLLOUT, TABLES, MENU.length)
seats, actions = torch.zeros(2, ROLLOUT, TABLES, dtype=torch.long)
log_probs, values, returns = torch.zeros(3, ROLLOUT, TABLES)
rewards = torch.zeros(ROLLOUT, TABLES, args.players)
ended = torch.zeros(ROLLOUT, TABLES, dtype=torch.bool)

updates = args.steps // (ROLLOUT * TABLES)
for update in range(updates):
    left = 1 - update / updates
    optimizer.param_groups[0]["lr"] = LEARNING_RATE * left

    # Play. A table whose game ends is dealt again within the same step.
    with torch.no_grad():
        for t in range(ROLLOUT):
            seen = tables.observations, tables.masks, tables.seats
            menus[t], masks[t], seats[t] = map(torch.as_tensor, seen)
            policy, values[t] = network(menus[t], masks[t])
            actions[t] = policy.exp().multinomial(1).squeeze(1)
            log_probs[t] = policy.gather(1, actions[t, :, None]).squeeze(1)
            tables.step(actions[t].numpy())
            rewards[t] = torch.as_tensor(tables.rewards)
            ended[t] = torch.as_tensor(tables.terminated | tables.truncated)

    # Each seat's λ-return, from the last step back. A seat is paid on the others' moves too, but
    # its value is known only on its own. NaN means that the rollout ends before its next move.
    to_come = torch.full((TABLES, args.players), torch.nan)
    for t in reversed(range(ROLLOUT)):
        mover = torch.arange(TABLES), seats[t]
        to_come[ended[t]] = 0
        to_come += rewards[t]
        returns[t] = torch.where(to_come[mover].isnan(), values[t], to_come[mover])
        to_come[mover] = torch.lerp(values[t], returns[t], LAMBDA)
    advantages = returns - values

    # Learn.
    for _ in range(EPOCHS):
        for rows in torch.split(torch.randperm(ROLLOUT * TABLES), MINIBATCH):
            at = rows // TABLES, rows % TABLES
            policy, value = network(menus[at], masks[at])
            ratio = (policy.gather(1, actions[at][:, None]).squeeze(1) - log_probs[at]).exp()
            gain = (advantages[at] - advantages[at].mean()) / (advantages[at].std() + 1e-8)
            clipped = torch.min(gain * ratio, gain * ratio.clamp(1 - CLIP, 1 + CLIP))
            entropy = -(policy.exp() * policy).sum(1)
            loss = 0.5 * (value - returns[at]) ** 2 - clipped - ENTROPY * left * entropy
            optimizer.zero_grad()
            loss.mean().backward()
            nn.utils.clip_grad_norm_(network.parameters(), 0.5)
            optimizer.step()

    if update % 20 == 0:
        print(f"{update * ROLLOUT * TABLES:>9,} steps: entropy {entropy.mean():.2f}")

result = Contest(tables, args.games, args.seed).versus(network, ["heuristic"]).results[0]
print(f"Won {result.win_rate.percent()} of {result.games:,} games against heuristic")
