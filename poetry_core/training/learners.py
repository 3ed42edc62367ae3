"""Two ways to take a step: ours, and the textbook's."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor
from torch.optim.adamw import adamw

from poetry_core.models.batch import Batch, make_batch
from poetry_core.models.model import Model
from poetry_core.models.network import Shortlist
from poetry_core.models.vocabulary import BLANK
from poetry_core.training.data import Curriculum, Data, batches
from poetry_core.training.hints import add_hints
from poetry_core.training.recipe import TEXTBOOK_WINDOW, Plan

_EMBEDDING_SPEED = 2.0  # embeddings are touched seldom, so they take longer steps
_WARM_UP_STEPS = 10


class Step(NamedTuple):
    loss: float
    gradient_norm: float
    characters: int
    epochs: float  # the share of one pass that this step was


class _Adam:
    """torch's fused AdamW kernel, called directly: building a torch.optim optimiser imports the
    compiler, which takes longer than a short run may."""

    def __init__(
        self, parameters: list[Tensor], betas: tuple[float, float], decay: float, epsilon: float
    ) -> None:
        self.parameters, self.betas, self.decay, self.epsilon = parameters, betas, decay, epsilon
        self.means = [torch.zeros_like(parameter) for parameter in parameters]
        self.squares = [torch.zeros_like(parameter) for parameter in parameters]
        self.steps = [parameter.new_zeros(()) for parameter in parameters]

    @torch.no_grad()
    def step(self, rate: float) -> None:
        gradients = [parameter.grad for parameter in self.parameters if parameter.grad is not None]
        adamw(
            self.parameters, gradients, self.means, self.squares, [], self.steps,
            fused=True, amsgrad=False, maximize=False, beta1=self.betas[0], beta2=self.betas[1],
            lr=rate, weight_decay=self.decay, eps=self.epsilon,
        )  # fmt: skip
        for parameter in self.parameters:
            parameter.grad = None


def _clip(model: Model, limit: float) -> float:
    gradients = [
        parameter.grad for parameter in model.network.parameters() if parameter.grad is not None
    ]
    norm = float(torch.stack([flat @ flat for flat in map(torch.ravel, gradients)]).sum().sqrt())
    if 0 < limit < norm:
        for gradient in gradients:
            gradient.mul_(limit / norm)
    return norm


class Sampler:
    """Chooses the characters that a step scores: those in the batch, the commonest, and a random
    few of the rest, each of which stands in for the like ones left out."""

    def __init__(self, frequencies: Tensor, sampled: int) -> None:
        self.frequencies = frequencies
        weights = frequencies**0.75
        self.chances = (weights / weights.sum() * sampled).clamp(max=1)
        self.chances[frequencies.topk(min(sampled // 2, len(frequencies))).indices] = 1
        self.chances[BLANK] = 1

    def shortlist(self, batch: Batch) -> Shortlist:
        listed = torch.rand(len(self.chances)) < self.chances
        listed[batch.tokens] = True
        if batch.hints:
            listed[batch.hints.topic] = True
        tokens = listed.nonzero()[:, 0]
        missed = (1 - self.chances[tokens]) * (1 - self.frequencies[tokens]) ** batch.tokens.numel()
        return Shortlist(tokens, listed.cumsum(0) - 1, -(1 - missed).log())


def backpropagate(logits: Tensor, targets: Tensor, counted: Tensor) -> Tensor:
    """Cross-entropy's backward pass, returning each target's log probability. Its gradient is just
    the probabilities less one at the target; saying so saves several passes over the logits."""
    gradient = logits.detach().softmax(2)
    hit = gradient.gather(2, targets[..., None])
    gradient.scatter_(2, targets[..., None], hit - 1)
    logits.backward(gradient.mul_((counted / counted.sum().clamp(min=1))[..., None]))
    return hit[..., 0].clamp(min=1e-30).log()


def fast_steps(
    model: Model,
    data: Data,
    plan: Plan,
    random: np.random.Generator,
    progress: Callable[[], float],
    curriculum: Curriculum | None,
) -> Iterator[Step]:
    network, betas = model.network, (plan.momentum, 0.98)
    device = next(network.parameters()).device
    named = dict(network.named_parameters())
    embeddings = _Adam([named.pop("embedding")], betas, 0.0, 1e-9)
    matrices = _Adam(
        [named.pop(name) for name in list(named) if "weight" in name and named[name].ndim > 1],
        betas,
        plan.weight_decay,
        1e-9,
    )
    others = _Adam(list(named.values()), betas, 0.0, 1e-9)
    frequencies = (model.counts + 0.5) / (model.counts + 0.5).sum()
    sampler = Sampler((frequencies + data.frequencies) / 2, plan.sampled)
    taken = 0
    while True:
        poems = curriculum(data.poems, progress()) if curriculum else data.poems
        for group in batches(poems, plan.batch, random):
            batch = make_batch([poem.lines for poem in group], model.vocabulary)
            counted = batch.tokens != BLANK
            characters = sum(len(poem.text) for poem in group)
            if model.config.guided:
                batch, given_away = add_hints(batch, group, model, random)
                counted &= ~given_away
            shortlist = Shortlist(*(part.to(device) for part in sampler.shortlist(batch)))
            batch, counted = batch.to(device), counted.to(device)
            targets = shortlist.columns[batch.tokens]
            logits, _ = network(batch, shortlist=shortlist)
            logprobs = backpropagate(logits, targets, counted) - shortlist.correction[targets]
            norm = _clip(model, plan.clip)
            taken += 1
            warm_up = max(taken / (_WARM_UP_STEPS * max(plan.batch / 512, 1) ** 2), 0)
            rate = plan.learning_rate * min(warm_up, 1 - progress())
            embeddings.step(_EMBEDDING_SPEED * rate)
            matrices.step(rate)
            others.step(rate)
            yield Step(
                -float(logprobs[counted].sum()) / max(int(counted.sum()), 1),
                norm,
                characters,
                characters / len(data.tokens),
            )


def textbook_steps(
    model: Model, data: Data, plan: Plan, random: np.random.Generator, window: int | None
) -> Iterator[Step]:
    """Every window of each poem, with the same window shifted by one as its target. The window
    shrinks until nine poems in ten have one."""
    lengths = np.array([len(poem.text) for poem in data.poems])
    window = max(
        1, min(window or TEXTBOOK_WINDOW, int(np.quantile(lengths, 0.1, method="lower")) - 1)
    )
    left = lengths.cumsum().repeat(lengths) - np.arange(lengths.sum())
    starts = np.flatnonzero(left > window)
    network = model.network
    device = next(network.parameters()).device
    optimiser = _Adam(list(network.parameters()), (0.9, 0.999), 0.0, 1e-8)
    while True:
        order = torch.from_numpy(random.permutation(starts))
        for chosen in order.split(plan.batch):
            tokens = data.tokens[chosen[:, None] + torch.arange(window + 1)].long().to(device)
            logits, _ = network(Batch(tokens, tokens), slice(1, None))
            loss = F.cross_entropy(
                logits.flatten(0, 1), tokens[:, 1:].flatten(), ignore_index=BLANK
            )
            torch.autograd.backward(loss)
            norm = _clip(model, plan.clip)
            optimiser.step(plan.learning_rate)
            yield Step(loss.item(), norm, len(chosen) * window, len(chosen) / len(starts))
