"""Two ways to take a step: the textbook's, which is the one to read first, and ours."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from poetry_core.modelfile.model import Model
from poetry_core.models.batch import Batch, make_batch
from poetry_core.models.network import Network
from poetry_core.models.textbook import TextbookNetwork
from poetry_core.models.vocabulary import BLANK
from poetry_core.poem.record import Poem
from poetry_core.text import Text, require_range
from poetry_core.training.adam import Adam, clip_gradients
from poetry_core.training.budget import Budget
from poetry_core.training.data import Data, batches, padded_length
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


def window_for(poems: Sequence[Poem], widest: int) -> int:
    """The window shrinks until nine poems in ten have one, and a character after it."""
    lengths = [len(poem.text) for poem in poems]
    require_range(Text("The longest poem's length", "最长一首诗的字数"), max(lengths), 2, 10**9)
    short = int(np.quantile(lengths, 0.1, method="lower"))
    return max(1, min(widest, short - 1))


def _textbook_steps(
    model: Model, data: Data, plan: Plan, random: np.random.Generator
) -> Iterator[Step]:
    """Every window of each poem, with the same window shifted by one as its target."""
    network, window = model.network, plan.window
    assert isinstance(network, TextbookNetwork)
    lengths = np.array([len(poem.text) for poem in data.poems])
    poem_ends = lengths.cumsum().repeat(lengths)  # for each token, where its poem ends
    starts = np.flatnonzero(np.arange(len(data.tokens)) + window < poem_ends)
    optimiser = Adam(network.parameters())
    while True:
        for chosen in torch.from_numpy(random.permutation(starts)).split(plan.batch):
            spans = chosen[:, None] + torch.arange(window + 1)  # [windows, window + 1]
            tokens = data.tokens[spans].long().to(network.device)
            inputs, targets = tokens[:, :-1], tokens[:, 1:]
            logits, _ = network.predict_next(inputs)  # [windows, window, vocabulary]
            loss = F.cross_entropy(logits.flatten(0, 1), targets.flatten(), ignore_index=BLANK)
            torch.autograd.backward(loss)
            norm = clip_gradients(network, plan.clip)
            optimiser.step(plan.learning_rate)
            yield Step(loss.item(), norm, len(chosen) * window, len(chosen) / len(starts))


def _rate(plan: Plan, taken: int, progress: float) -> float:
    """It rises over the first steps, the longer for a larger batch, then falls to zero."""
    warm_up = _WARM_UP_STEPS * max(plan.batch / 800, 1) ** 2
    return plan.learning_rate * min(taken / warm_up, 1 - progress)


def _optimisers(network: Network, plan: Plan) -> list[tuple[Adam, float]]:
    """Each with its share of the learning rate. Only matrices decay."""
    if network.pairs:  # only a long run can learn these; a fine-tune would learn its poems by heart
        network.pairs.table.requires_grad_(False)
    embeddings, matrices, others = [], [], []
    for name, weights in network.named_parameters():
        if name in ("embedding", "output"):
            embeddings.append(weights)
        elif "weight" in name and weights.ndim > 1:
            matrices.append(weights)
        elif weights.requires_grad:
            others.append(weights)
    adam = partial(Adam, betas=(plan.momentum, 0.98), epsilon=1e-9)
    return [
        (adam(embeddings), plan.embedding_speed),
        (adam(matrices, decay=plan.weight_decay), 1.0),
        (adam(others), 1.0),
    ]


def _batch_of(poems: list[Poem], model: Model, random: np.random.Generator) -> tuple[Batch, Tensor]:
    """The batch, and a mask of the characters that are to be predicted."""
    batch = make_batch([poem.lines for poem in poems], model.vocabulary)
    batch = batch.padded_to(padded_length(batch.tokens.shape[1]))
    counted = batch.tokens != BLANK
    if not model.config.guided:
        return batch, counted
    prompts = [draw_prompt(poem, model.config, random) for poem in poems]
    batch, given_away = add_hints(batch, prompts, model, random)
    return batch, counted & ~given_away


def _fast_steps(
    model: Model,
    data: Data,
    plan: Plan,
    random: np.random.Generator,
    budget: Budget,
    precision: Precision,
) -> Iterator[Step]:
    """Whole poems, a sampled softmax, and a rate that follows the budget."""
    network, taken = model.network, 0
    assert isinstance(network, Network)
    optimisers = _optimisers(network, plan)
    sampler = Sampler((model.frequencies + data.frequencies) / 2, plan.sampled)
    while True:
        for poems in batches(data.poems, plan.batch, random):
            batch, counted = _batch_of(poems, model, random)
            loss = sampled_loss(network, batch, counted, sampler, precision.half)
            norm = clip_gradients(network, plan.clip)
            taken += 1
            rate = _rate(plan, taken, budget.progress)
            for optimiser, share in optimisers:
                optimiser.step(share * rate)
            characters = sum(len(poem.text) for poem in poems)
            precision.step_taken(characters)
            yield Step(loss, norm, characters, characters / len(data.tokens))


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
