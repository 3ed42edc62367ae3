"""First embeddings, from counts: characters that keep like company get like vectors."""

import numpy as np
import numpy.typing as npt
import torch
from torch import Tensor

from poetry_core.models.vocabulary import Integers
from poetry_core.training.data import Data

_MOST_CHARACTERS = 3_000_000  # more add little
_FURTHER = (3, 4, 9, 12)  # distances at which a neighbour tells of the subject, not of the word

Tokens = npt.NDArray[np.int32]
Pairs = tuple[Tokens, Tokens]  # characters, and a neighbour of each


def _across_couplets(tokens: Tokens, line_lengths: Integers) -> Pairs:
    """The characters of each upper line, and those that answer them in a lower line as long."""
    couplets = line_lengths[: len(line_lengths) // 2 * 2].reshape(-1, 2)
    is_even = couplets[:, 0] == couplets[:, 1]
    upper = np.outer(is_even, [True, False]).repeat(couplets.ravel())
    lower = np.outer(is_even, [False, True]).repeat(couplets.ravel())
    return tokens[: len(upper)][upper], tokens[: len(lower)][lower]


def _company(data: Data) -> list[list[Pairs]]:
    """Four kinds of neighbour: just before, just after, further off, and across the couplet."""
    lines = np.searchsorted(data.line_starts, _MOST_CHARACTERS)
    line_lengths = data.line_lengths[:lines]
    tokens = data.tokens.numpy()[: line_lengths.sum()]
    upper, lower = _across_couplets(tokens, line_lengths)
    some = tokens[: _MOST_CHARACTERS // 3]  # each of these has many further neighbours
    distances = _FURTHER if data.is_large else (2,)
    further = [(some[distance:], some[:-distance]) for distance in distances]
    return [
        [(tokens[1:], tokens[:-1])],
        [(tokens[:-1], tokens[1:])],
        further + [(earlier, later) for later, earlier in further],
        [(upper, lower), (lower, upper)],
    ]


def _against_chance(kind: list[Pairs], size: int, common: int) -> Tensor:
    """[vocabulary, common]: the log of how much more often than by chance each character has each
    of the `common` commonest as its neighbour."""
    width = common + 2  # with a column for the blank, and one for all the rarer neighbours
    counts = np.zeros(size * width, np.float32)
    for own, other in kind:
        np.add.at(counts, own * width + np.minimum(other, width - 1), np.float32(1))
    seen = torch.from_numpy(counts).view(size, width)[:, 1:-1]
    by_chance = torch.outer(seen.sum(1), seen.sum(0) / seen.sum().clamp(min=1))
    return seen.add_(1).div_(by_chance.add_(1)).log_()


def counted_vectors(data: Data, width: int) -> Tensor:
    """[vocabulary, width], of unit variance: the main directions (an SVD) of a table that says
    which neighbours each character favours."""
    size = data.vocabulary.size
    fewest = 512 if data.is_large else 384  # only the commonest count as neighbours
    common = min(size - 1, max(4 * width, fewest))
    tables = [_against_chance(kind, size, common) for kind in _company(data)]
    # The commoner characters settle the directions, and then all are measured along them.
    settling = (2 if data.is_large else 4) * common
    top = torch.cat([table[:settling] for table in tables], 1)
    _, strengths, directions = torch.svd_lowrank(top, q=min(width + 8, *top.shape), niter=2)
    directions = (directions * (strengths + 1e-3) ** -0.15)[:, :width]
    found = torch.stack(list(map(torch.matmul, tables, directions.split(common)))).sum(0)
    vectors = torch.randn(size, width) * 1e-3  # a tiny vocabulary has fewer directions than `width`
    vectors[:, : found.shape[1]] += found
    return vectors / vectors.pow(2).mean(1, keepdim=True).sqrt()
