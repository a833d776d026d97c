"""A network of your own for `train`: a GRU reads the latest events, and each move is scored."""

from typing import Any

import torch
from torch import Tensor, nn

from cardnight.training import train


class Recurrent(nn.Module):
    def __init__(self, menu: Any, units: int = 128, memory: int = 32) -> None:
        super().__init__()
        self.event = nn.EmbeddingBag(5 * 64, memory)  # An event is five small whole numbers.
        self.gru = nn.GRU(memory, memory, batch_first=True)
        self.situation = nn.Sequential(nn.Linear(menu.situation.size + memory, units), nn.ReLU())
        self.context, self.move = nn.Linear(units, units), nn.Linear(menu.move.size, units)
        self.score = nn.Sequential(nn.ReLU(), nn.Linear(units, 64), nn.ReLU(), nn.Linear(64, 1))
        self.value = nn.Sequential(nn.Linear(units, units), nn.ReLU(), nn.Linear(units, 1))

    def forward(self, situations: Tensor, moves: Tensor, history: Tensor) -> tuple[Tensor, Tensor]:
        codes = history.clamp(max=63) + 64 * torch.arange(5, device=history.device)
        events = self.event(codes.flatten(0, 1)).unflatten(0, history.shape[:2])
        seen = self.situation(torch.cat([situations, self.gru(events)[1][0]], dim=1))
        # Most of a menu is empty rows, so scoring only the others is several times faster.
        rows, places = moves.any(dim=2).nonzero(as_tuple=True)
        listed = self.score(self.move(moves[rows, places]) + self.context(seen)[rows])
        scores = moves.new_zeros(moves.shape[:2]).index_put((rows, places), listed[:, 0])
        return scores, self.value(seen)[:, 0]


if __name__ == "__main__":
    train(network=Recurrent, history=16, steps=2_000_000)
