"""Muon (Keller Jordan and others, 2024): momentum, made orthogonal before each step, so that a matrix
learns in all its directions at one speed. torch's own always works in bfloat16, which is hundreds
of times slower on a processor that lacks it."""

from collections.abc import Iterable

import torch
from torch import Tensor

_MOMENTUM = 0.95
_QUINTIC = 3.4445, -4.7750, 2.0315  # each round pushes every singular value towards 1
_ROUNDS = 4


def orthogonalised(matrix: Tensor) -> Tensor:
    if matrix.shape[0] > matrix.shape[1]:
        return orthogonalised(matrix.T).T
    linear, cubic, quintic = _QUINTIC
    matrix = matrix / (matrix.norm() + 1e-9)
    for _ in range(_ROUNDS):
        gram = matrix @ matrix.T
        factor = torch.addmm(gram, gram, gram, beta=cubic, alpha=quintic)
        matrix = torch.addmm(matrix, factor, matrix, beta=linear)
    return matrix


class Muon(torch.optim.Optimizer):
    def __init__(self, matrices: Iterable[Tensor], lr: float, weight_decay: float) -> None:
        super().__init__(matrices, {"lr": lr, "weight_decay": weight_decay})

    @torch.no_grad()
    def step(self) -> None:
        for group in self.param_groups:
            for matrix in group["params"]:
                momentum = self.state[matrix].setdefault("momentum", torch.zeros_like(matrix))
                momentum.lerp_(matrix.grad, 1 - _MOMENTUM)
                update = orthogonalised(matrix.grad.lerp(momentum, _MOMENTUM))
                tallness = max(1, matrix.shape[0] / matrix.shape[1]) ** 0.5
                matrix.mul_(1 - group["lr"] * group["weight_decay"])
                matrix.add_(update, alpha=-group["lr"] * tallness)
