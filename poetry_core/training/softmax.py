"""The sampled softmax. Scoring all 8,000 characters at every position would be most of a step's
work, so a step scores a shortlist, and corrects for those left out."""

from typing import Any, NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor

from poetry_core.models.batch import Batch
from poetry_core.models.network import Characters, Network
from poetry_core.models.vocabulary import BLANK

# torch compiles a kernel for each new shape in bfloat16, which takes longer than running it. So a
# shortlist is padded with blanks to a multiple of this.
_LIST_STEP = 64


class Shortlist(NamedTuple):
    tokens: Tensor  # [listed], in order; it includes the blank and every token in the batch
    rows: Tensor  # [vocabulary]: each token's index in `tokens`
    correction: Tensor  # [listed]: added to the logits, to make up for the characters left out

    def renumber(self, batch: Batch) -> Batch:
        hints = batch.hints
        if hints:
            hints = hints._replace(ahead=self.rows[hints.ahead], topic=self.rows[hints.topic])
        return Batch(self.rows[batch.tokens], batch.layout, hints)

    def narrow(self, whole: Characters) -> Characters:
        embedding = output = whole.embedding.index_select(0, self.tokens)
        if whole.output is not whole.embedding:
            output = whole.output.index_select(0, self.tokens)
        bias = whole.bias.index_select(0, self.tokens) + self.correction
        return Characters(embedding, output, bias, whole.sounds[self.tokens], self.tokens)


class Sampler:
    """Lists the characters in the batch, the commonest, and a random few of the rest, each of which
    stands in for the like ones left out."""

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
        not_in_a_batch = (1 - self.frequencies[tokens]) ** batch.tokens.numel()
        missed = (1 - self.chances[tokens]) * not_in_a_batch
        padding = (0, -len(tokens) % _LIST_STEP)
        correction = F.pad(-(1 - missed).log(), padding, value=-torch.inf)
        return Shortlist(F.pad(tokens, padding, value=BLANK), listed.cumsum(0) - 1, correction)


class CrossEntropy(torch.autograd.Function):
    """A weighted cross-entropy. Its gradient is the probabilities less one at the target; saying so
    saves several passes over the logits."""

    @staticmethod
    def forward(context: Any, logits: Tensor, targets: Tensor, weights: Tensor) -> Tensor:
        chances = logits.softmax(2)
        flat = chances.flatten(0, 1)
        at_targets = torch.arange(len(flat), device=flat.device), targets.flatten()
        hit = flat[at_targets]
        flat[at_targets] = hit - 1  # scatter_ would copy all of a bfloat16 tensor, twice
        context.save_for_backward(chances, weights)
        return -(weights.flatten() * hit.float().clamp(min=1e-30).log()).sum()

    @staticmethod
    def backward(context: Any, *outer: Tensor) -> tuple[Tensor, None, None]:
        gradient, weights = context.saved_tensors
        return gradient.mul_((outer[0] * weights)[..., None].to(gradient.dtype)), None, None


def sampled_loss(
    network: Network, batch: Batch, counted: Tensor, sampler: Sampler, half: bool = False
) -> float:
    """The mean loss at the `counted` positions. Its gradient is added to the network's weights.
    With `half`, matrices are multiplied in bfloat16."""
    device = network.bias.device
    shortlist = sampler.shortlist(batch)
    batch = shortlist.renumber(batch).to(device)
    shortlist = Shortlist(*(part.to(device) for part in shortlist))
    weights = (counted / counted.sum().clamp(min=1)).to(device)
    with torch.autocast(device.type, torch.bfloat16, enabled=half):
        logits = network(batch, shortlist.narrow(network.characters()))
    loss = CrossEntropy.apply(logits, batch.tokens, weights)  # type: ignore[no-untyped-call]
    loss.backward()
    return float(loss.detach() + (shortlist.correction[batch.tokens] * weights).sum())
