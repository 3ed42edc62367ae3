"""The optimiser, and gradient clipping."""

from collections.abc import Iterable

import torch
from torch import Tensor, nn
from torch.optim.adamw import adamw


class Adam:
    """torch's fused AdamW kernel, called directly: building a torch.optim optimiser imports the
    compiler, which takes longer than a short run may."""

    def __init__(
        self,
        parameters: Iterable[Tensor],
        betas: tuple[float, float] = (0.9, 0.999),
        decay: float = 0.0,
        epsilon: float = 1e-8,
    ) -> None:
        self.parameters = list(parameters)
        self.betas, self.decay, self.epsilon = betas, decay, epsilon
        # Running means of each weight's gradient, and of its square.
        self.means = [torch.zeros_like(parameter) for parameter in self.parameters]
        self.squares = [torch.zeros_like(parameter) for parameter in self.parameters]
        self.steps = [parameter.new_zeros(()) for parameter in self.parameters]

    @torch.no_grad()
    def step(self, rate: float) -> None:
        """It also clears the gradients."""
        gradients = [
            torch.zeros_like(parameter) if parameter.grad is None else parameter.grad
            for parameter in self.parameters
        ]
        adamw(
            self.parameters, gradients, self.means, self.squares, [], self.steps,
            fused=True, amsgrad=False, maximize=False, beta1=self.betas[0], beta2=self.betas[1],
            lr=rate, weight_decay=self.decay, eps=self.epsilon,
        )  # fmt: skip
        for parameter in self.parameters:
            parameter.grad = None


def clip_gradients(network: nn.Module, limit: float) -> float:
    """Shrinks the gradient if it is longer than `limit`, unless that is 0. Returns its length before."""
    gradients = [weights.grad for weights in network.parameters() if weights.grad is not None]
    squares = [gradient.ravel() @ gradient.ravel() for gradient in gradients]
    norm = float(torch.stack(squares).sum().sqrt())
    if 0 < limit < norm:
        for gradient in gradients:
            gradient.mul_(limit / norm)
    return norm
