"""A Kneser-Ney trigram model: no network, only counts of what followed each pair of characters.

    P(c | context) = (max(count(context, c) - D, 0) + D * kinds(context) * P(c | shorter context))
                     / total(context)

Each count gives up a discount D, and what is freed is shared out by the next shorter context. The
shorter contexts count not how often a character came, but after how many different characters:
蜓 is common, yet follows only 蜻, so it is a poor guess anywhere else.
"""

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from poetry_core.models.base import LanguageModel, State
from poetry_core.models.batch import Batch
from poetry_core.models.config import NetworkConfig
from poetry_core.models.vocabulary import BLANK


def contexts(tokens: Tensor, columns: Tensor) -> tuple[Tensor, Tensor]:
    """The two tokens before each position, with a blank standing for the break between lines."""
    one_back = F.pad(tokens, (1, 0))[..., :-1]
    two_back = F.pad(tokens, (2, 0))[..., :-2]
    first = torch.where(columns == 0, one_back, two_back * (columns > 1))
    return first, one_back * (columns > 0)


def tally(keys: Tensor) -> tuple[Tensor, Tensor]:
    """The distinct keys in order, and how often each came."""
    distinct, counts = np.unique(keys.numpy(), return_counts=True)
    return torch.from_numpy(distinct), torch.from_numpy(counts).int()


class Counts:
    """count(context, c) for contexts of one length. Its key is context * size + c; keys are sorted."""

    def __init__(self, keys: Tensor, counts: Tensor, size: int) -> None:
        self.keys, self.counts, self.size = keys, counts, size
        once, twice = int((counts == 1).sum()), int((counts == 2).sum())
        self.discount = (once + 1) / (once + 2 * twice + 2)

    def seen_after(self, context: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """For all that ever followed the contexts: which context, the character, and its count."""
        start = torch.searchsorted(self.keys, context * self.size)
        kinds = torch.searchsorted(self.keys, (context + 1) * self.size) - start
        row = torch.repeat_interleave(kinds)
        offset = torch.arange(len(row)) - (kinds.cumsum(0) - kinds)[row]
        entry = start[row] + offset
        return row, self.keys[entry] % self.size, self.counts[entry].float()

    def interpolate(self, context: Tensor, shorter: Tensor) -> Tensor:
        """The formula above, for contexts [n] and P(c | shorter context) [n, vocabulary]."""
        row, character, count = self.seen_after(context)
        kinds = torch.bincount(row, minlength=len(context))
        total = torch.bincount(row, count, minlength=len(context))
        freed = torch.where(total > 0, self.discount * kinds / total, 1.0)
        chances = freed[:, None] * shorter
        chances[row, character] += (count - self.discount) / total[row]
        return chances


class Ngram(LanguageModel):
    trigrams: Tensor  # sorted keys: three tokens, read as a number in base `size`
    counts: Tensor
    embedding: Tensor  # from neighbour counts, for the Embeddings tab; prediction does not use it

    def __init__(self, config: NetworkConfig, size: int, trigrams: Tensor, counts: Tensor) -> None:
        super().__init__(config)
        self.size = size
        self.register_buffer("trigrams", trigrams)
        self.register_buffer("counts", counts)
        self.register_buffer("embedding", torch.zeros(size, config.embedding))
        self.after_two = Counts(trigrams, counts, size)
        self.after_one = Counts(*tally(trigrams % size**2), size)
        variety = torch.bincount(self.after_one.keys % size, minlength=size) + 0.5
        variety[BLANK] = 0
        self.unigram = variety / variety.sum()

    @classmethod
    def count(cls, config: NetworkConfig, size: int, tokens: Tensor, columns: Tensor) -> "Ngram":
        first, second = contexts(tokens, columns)
        keys = (first.long() * size + second) * size + tokens
        return cls(config, size, *tally(keys[tokens != BLANK]))

    def _logits(self, first: Tensor, second: Tensor) -> Tensor:
        bigram = self.after_one.interpolate(second, self.unigram)
        trigram = self.after_two.interpolate(first * self.size + second, bigram)
        return trigram.log_()

    def forward(self, batch: Batch) -> Tensor:
        first, second = contexts(batch.tokens, batch.layout.column)
        return self._logits(first.flatten(), second.flatten()).view(*first.shape, self.size)

    def step(self, batch: Batch, position: int, state: State) -> tuple[Tensor, State]:
        first, second = contexts(batch.tokens, batch.layout.column)
        return self._logits(first[:, position], second[:, position]), state

    def vectors(self) -> Tensor:
        return self.embedding
