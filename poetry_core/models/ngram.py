"""A Kneser-Ney trigram model: no network, only counts of what followed each pair of characters.

Each count gives up a little (the discount), and what is freed is shared out by the next shorter
context. The shorter contexts count not how often a character came, but after how many different
characters: 蜓 is common, yet follows only 蜻, so it is a poor guess anywhere else.
"""

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from poetry_core.models.base import EVERYWHERE, LanguageModel
from poetry_core.models.batch import Batch
from poetry_core.models.config import NetworkConfig
from poetry_core.models.cores import State
from poetry_core.models.places import COLUMN
from poetry_core.models.vocabulary import BLANK


def contexts(tokens: Tensor, columns: Tensor) -> tuple[Tensor, Tensor]:
    """The two tokens before each position, with a blank standing for the break between lines."""
    one, two = (F.pad(tokens, (back, 0))[..., : tokens.shape[-1]] for back in (1, 2))
    return torch.where(columns == 0, one, two * (columns > 1)), one * (columns > 0)


def _tally(keys: Tensor) -> tuple[Tensor, Tensor]:
    distinct, counts = np.unique(keys.numpy(), return_counts=True)
    return torch.from_numpy(distinct), torch.from_numpy(counts).int()


class Ngram(LanguageModel):
    # A key is a run of tokens read as a number in base `size`. Keys are sorted.
    trigrams: Tensor
    counts: Tensor
    embedding: Tensor  # from neighbour counts, for the Embeddings tab; prediction does not use it

    def __init__(self, config: NetworkConfig, size: int, trigrams: Tensor, counts: Tensor) -> None:
        super().__init__(config)
        self.size = size
        self.register_buffer("trigrams", trigrams)
        self.register_buffer("counts", counts)
        self.register_buffer("embedding", torch.zeros(size, config.embedding))
        bigrams, variety = _tally(trigrams % size**2)
        self.orders = [
            (keys, n, self._discount(n)) for keys, n in ((bigrams, variety), (trigrams, counts))
        ]
        unigram = torch.bincount(bigrams % size, minlength=size) + 0.5
        unigram[BLANK] = 0
        self.unigram = unigram / unigram.sum()

    @classmethod
    def count(cls, config: NetworkConfig, size: int, tokens: Tensor, columns: Tensor) -> "Ngram":
        first, second = contexts(tokens, columns)
        keys = (first.long() * size + second) * size + tokens
        return cls(config, size, *_tally(keys[tokens != BLANK]))

    @staticmethod
    def _discount(counts: Tensor) -> float:
        once, twice = int((counts == 1).sum()), int((counts == 2).sum())
        return (once + 1) / (once + 2 * twice + 2)

    def forward(
        self, batch: Batch, span: slice = EVERYWHERE, state: State = None
    ) -> tuple[Tensor, State]:
        first, second = (
            part[:, span].flatten() for part in contexts(batch.tokens, batch.layout[..., COLUMN])
        )
        chances = self.unigram.repeat(len(first), 1)
        for context, (keys, counts, discount) in zip(
            (second, first * self.size + second), self.orders, strict=True
        ):
            start = torch.searchsorted(keys, context * self.size)
            kinds = torch.searchsorted(keys, (context + 1) * self.size) - start
            row = torch.repeat_interleave(
                kinds
            )  # one entry for each character seen in a row's context
            entry = torch.arange(len(row)) + (start - kinds.cumsum(0) + kinds)[row]
            total = torch.zeros(len(first)).index_add_(0, row, counts[entry].float())
            chances *= torch.where(kinds > 0, discount * kinds / total, 1.0)[:, None]
            chances[row, keys[entry] % self.size] += (counts[entry] - discount) / total[row]
        return chances.log_().view(len(batch.tokens), -1, self.size), None

    def vectors(self) -> Tensor:
        return self.embedding
