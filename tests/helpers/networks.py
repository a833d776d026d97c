"""Networks as a user writes them: a class, and the text of two files."""

import torch
from torch import nn

NETS = """
from torch import nn
from layers import stack

class Mine(nn.Module):
    def __init__(self, menu):
        super().__init__()
        self.score, self.value = stack(menu.move.size), stack(menu.situation.size)

    def forward(self, situations, moves, history):
        return self.score(moves)[..., 0], self.value(situations)[:, 0] + history[:, -1, 0] / 99
"""
LAYERS = "from torch import nn\ndef stack(size): return nn.Sequential(nn.Linear(size, 1))"


class Mine(nn.Module):
    def __init__(self, menu, units=16, extra=nn.Identity):
        super().__init__()
        self.menu = menu
        self.score = nn.Sequential(nn.Linear(menu.move.size, units), nn.ReLU(), nn.Linear(units, 1))
        self.value = nn.Sequential(extra(), nn.LazyLinear(1))
        self.register_buffer("mask", torch.tensor([0, -torch.inf]))

    def forward(self, situations, moves, history):
        self.scores = self.score(moves).squeeze(2)  # Threads must not share this.
        values = self.value(situations).squeeze(1)
        return self.changed(self.scores, values)

    def changed(self, scores, values):
        return scores, values
