"""Two ways to take a step: ours, and the textbook's."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor
from torch.optim.adamw import adamw

from poetry_core.modelfile.model import Model
from poetry_core.models.batch import make_batch
from poetry_core.models.network import Network
from poetry_core.models.textbook import TextbookNetwork
from poetry_core.models.vocabulary import BLANK
from poetry_core.poem.record import Poem
from poetry_core.training.budget import Budget
from poetry_core.training.data import Data, batches
from poetry_core.training.hints import add_hints, draw_prompt
from poetry_core.training.plan import Plan
from poetry_core.training.precision import Precision
from poetry_core.training.softmax import Sampler, sampled_loss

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
        self, parameters: Sequence[Tensor], betas: tuple[float, float], decay: float, epsilon: float
    ) -> None:
        self.parameters, self.betas, self.decay, self.epsilon = (
            list(parameters),
            betas,
            decay,
            epsilon,
        )
        self.means = [torch.zeros_like(parameter) for parameter in parameters]
        self.squares = [torch.zeros_like(parameter) for parameter in parameters]
        self.steps = [parameter.new_zeros(()) for parameter in parameters]

    @torch.no_grad()
    def step(self, rate: float) -> None:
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


def _clip(model: Model, limit: float) -> float:
    gradients = [
        parameter.grad for parameter in model.network.parameters() if parameter.grad is not None
    ]
    norm = float(torch.stack([flat @ flat for flat in map(torch.ravel, gradients)]).sum().sqrt())
    if 0 < limit < norm:
        for gradient in gradients:
            gradient.mul_(limit / norm)
    return norm


def _rate(plan: Plan, taken: int, progress: float) -> float:
    """It rises over the first steps, the longer for a larger batch, then falls to zero."""
    warm_up = _WARM_UP_STEPS * max(plan.batch / 800, 1) ** 2
    return plan.learning_rate * min(taken / warm_up, 1 - progress)


def _fast_steps(
    model: Model,
    data: Data,
    plan: Plan,
    random: np.random.Generator,
    budget: Budget,
    precision: Precision,
) -> Iterator[Step]:
    network, betas = model.network, (plan.momentum, 0.98)
    assert isinstance(network, Network)
    if network.pairs:  # only a long run can learn these; a fine-tune would learn its poems by heart
        network.pairs.table.requires_grad_(False)
    named = {name: value for name, value in network.named_parameters() if value.requires_grad}
    tables = [named.pop(name) for name in ("embedding", "output") if name in named]
    weights = [named.pop(name) for name in list(named) if "weight" in name and named[name].ndim > 1]
    embeddings = _Adam(tables, betas, 0.0, 1e-9)
    matrices = _Adam(weights, betas, plan.weight_decay, 1e-9)
    others = _Adam(list(named.values()), betas, 0.0, 1e-9)
    sampler = Sampler((model.frequencies + data.frequencies) / 2, plan.sampled)
    taken = 0
    while True:
        for group in batches(data.poems, plan.batch, random):
            batch = make_batch([poem.lines for poem in group], model.vocabulary)
            counted = batch.tokens != BLANK
            if model.config.guided:
                prompts = [draw_prompt(poem, model.config, random) for poem in group]
                batch, given_away = add_hints(batch, prompts, model, random)
                counted &= ~given_away
            loss = sampled_loss(network, batch, counted, sampler, precision.half)
            norm = _clip(model, plan.clip)
            taken += 1
            rate = _rate(plan, taken, budget.progress)
            embeddings.step(plan.embedding_speed * rate)
            matrices.step(rate)
            others.step(rate)
            characters = sum(len(poem.text) for poem in group)
            precision.step_taken(characters)
            yield Step(loss, norm, characters, characters / len(data.tokens))


def window_for(poems: Sequence[Poem], widest: int) -> int:
    """The window shrinks until nine poems in ten have one, and a character after it."""
    short = int(np.quantile([len(poem.text) for poem in poems], 0.1, method="lower"))
    return max(1, min(widest, short - 1))


def _textbook_steps(
    model: Model, data: Data, plan: Plan, random: np.random.Generator
) -> Iterator[Step]:
    """Every window of each poem, with the same window shifted by one as its target."""
    network, window = model.network, plan.window
    assert isinstance(network, TextbookNetwork)
    lengths = np.array([len(poem.text) for poem in data.poems])
    left_in_poem = lengths.cumsum().repeat(lengths) - np.arange(lengths.sum())
    starts = np.flatnonzero(left_in_poem > window)
    optimiser, device = _Adam(list(network.parameters()), (0.9, 0.999), 0.0, 1e-8), network.device
    while True:
        order = torch.from_numpy(random.permutation(starts))
        for chosen in order.split(plan.batch):
            tokens = data.tokens[chosen[:, None] + torch.arange(window + 1)].long().to(device)
            inputs, targets = tokens[:, :-1], tokens[:, 1:]
            logits, _ = network.predict_next(inputs)
            loss = F.cross_entropy(logits.flatten(0, 1), targets.flatten(), ignore_index=BLANK)
            torch.autograd.backward(loss)
            norm = _clip(model, plan.clip)
            optimiser.step(plan.learning_rate)
            yield Step(loss.item(), norm, len(chosen) * window, len(chosen) / len(starts))


def steps_of(
    model: Model,
    data: Data,
    plan: Plan,
    random: np.random.Generator,
    budget: Budget,
    precision: Precision,
) -> Iterator[Step]:
    """Endless steps; each one is taken when it is asked for."""
    if plan.config.plain:
        return _textbook_steps(model, data, plan, random)
    return _fast_steps(model, data, plan, random, budget, precision)
