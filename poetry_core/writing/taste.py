"""The learned part of the critic: a small network that has read rated poems (scripts/train_taste.py).
It knows which characters a search tends to force into a line, and where. It sees only the text, so
it serves any model."""

from functools import cache

import numpy as np
import torch
import torch.nn.functional as F
from safetensors.torch import load_file
from torch import Tensor, nn

from poetry_core.paths import DATA
from poetry_core.poem.record import Shape
from poetry_core.writing.usage import Usage

TASTE = DATA / "taste.safetensors"
WIDTH = 32
_CODES = 2**16  # the few characters beyond these have no row
_FARTHEST = 6  # places further from their line's end are all alike
_COUNTS = 5


def counts_in(usage: Usage) -> Tensor:
    """[poems, places, _COUNTS], on a scale of about 0 to 3."""
    pairs_before = np.roll(usage.pairs, 1, axis=1)
    pairs_before[:, 0] = 0
    counts = usage.singles, usage.pairs, pairs_before, usage.last_two, 20 * usage.last_three
    return torch.from_numpy(np.stack(counts, 2)).float().log1p() / 3


def places_in(shape: Shape) -> Tensor:
    """[places]: a number for each line of a quatrain and each distance from that line's end."""
    return torch.tensor(
        [
            line % 4 * (_FARTHEST + 1) + min(left, _FARTHEST)
            for line, length in enumerate(shape)
            for left in reversed(range(length))
        ]
    )


class Taste(nn.Module):
    rows: Tensor  # for each code point, its row of `characters`; 0 if it has none
    characters: Tensor  # [rows, WIDTH]

    def __init__(self, size: int) -> None:
        super().__init__()
        self.register_buffer("rows", torch.zeros(_CODES, dtype=torch.int16))
        self.register_buffer("characters", torch.zeros(size, WIDTH))
        self.places = nn.Parameter(torch.zeros(4 * (_FARTHEST + 1), WIDTH))
        self.counts = nn.Linear(_COUNTS, WIDTH)
        self.verdict = nn.Linear(WIDTH, 2)

    def forward(self, vectors: Tensor, places: Tensor, counts: Tensor) -> tuple[Tensor, Tensor]:
        """For each character: the log odds that a reader would find fault with it, and what it is
        worth to its line's grade."""
        hidden = F.relu(vectors + self.places[places] + self.counts(counts))
        fault, grace = self.verdict(hidden).unbind(-1)
        return fault, grace - F.softplus(fault)

    @torch.no_grad()
    def worth(self, usage: Usage, places: Tensor) -> Tensor:
        """[poems], in grades of a line. A word that was asked for is nobody's fault."""
        rows = self.rows[torch.from_numpy(usage.codes).clamp(max=_CODES - 1)].long()
        vectors = F.embedding(rows, self.characters)
        worth: Tensor = self(vectors, places[: rows.shape[1]], counts_in(usage))[1]
        is_own = torch.from_numpy(usage.is_own | np.roll(usage.is_own, -1, axis=1))
        return torch.where(is_own, worth.clamp(min=0), worth).sum(1)


@cache
def taste() -> Taste:
    weights = load_file(TASTE)
    learned = Taste(len(weights["characters"]))
    learned.load_state_dict(weights)
    return learned
