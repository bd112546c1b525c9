"""Muon: momentum, with each layer's step made nearly orthogonal, so that no direction lags."""

import torch
from torch import Tensor

MOMENTUM, DECAY = 0.9, 0.03
NEWTON_SCHULZ = 3.4445, -4.775, 2.0315  # a polynomial that drives singular values toward 1
ROUNDS = 4


class Muon(torch.optim.Optimizer):
    def __init__(self, kernels: list[Tensor], rate: float) -> None:
        super().__init__(kernels, {"lr": rate})

    @torch.no_grad()
    def step(self) -> None:
        (group,) = self.param_groups
        for kernel in group["params"]:
            speed = self.state[kernel].setdefault("speed", torch.zeros_like(kernel))
            speed.mul_(MOMENTUM).add_(kernel.grad)
            step = _orthogonal((kernel.grad + MOMENTUM * speed).flatten(1))
            kernel.mul_(1 - DECAY * group["lr"]).sub_(group["lr"] * step.view(kernel.shape))


def _orthogonal(matrix: Tensor) -> Tensor:
    first, third, fifth = NEWTON_SCHULZ
    matrix = matrix / (matrix.norm() + 1e-7)
    for _ in range(ROUNDS):
        square = matrix @ matrix.T
        matrix = first * matrix + (third * square + fifth * square @ square) @ matrix
    return matrix
