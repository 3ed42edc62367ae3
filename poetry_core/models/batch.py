"""What a model reads: poems as tensors, and optional hints about what is coming."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from poetry_core.corpus.poem import shape_of
from poetry_core.models.config import REACH
from poetry_core.models.places import COLUMN, layout
from poetry_core.models.vocabulary import Vocabulary


class Hints(NamedTuple):
    """In each of these, 0 means "not told"."""

    rhyme: Tensor  # [poems, length]: the sound on which this line will end
    ahead: Tensor  # [poems, length]: the next fixed character after this position
    distance: Tensor  # [poems, length]: how far off it is
    topic: Tensor  # [poems, keywords]: characters
    manner: Tensor  # [poems]


class Batch(NamedTuple):
    tokens: Tensor  # [poems, length]; a prediction for position t depends only on those before t
    layout: Tensor  # [poems, length, 9], see places.py
    hints: Hints | None = None

    def to(self, device: torch.device) -> "Batch":
        hints = Hints(*(part.to(device) for part in self.hints)) if self.hints else None
        return Batch(self.tokens.to(device), self.layout.to(device), hints)


def make_batch(poems: Sequence[Sequence[str]], vocabulary: Vocabulary) -> Batch:
    """Each poem is a sequence of lines. Shorter poems are padded with blanks."""
    texts = ["".join(lines) for lines in poems]
    length = max(map(len, texts))
    tokens = vocabulary.encode("".join(text.ljust(length) for text in texts))
    layouts = np.zeros((len(poems), length, COLUMN + 1), np.int64)
    for row, lines in enumerate(poems):
        layouts[row, : len(texts[row])] = layout(shape_of(lines))
    return Batch(torch.from_numpy(tokens).long().view(-1, length), torch.from_numpy(layouts))


def announce(fixed: Tensor) -> tuple[Tensor, Tensor]:
    """From the characters fixed in advance (0 where free), `Hints.ahead` and `Hints.distance`."""
    length = fixed.shape[1]
    here = torch.arange(length)
    at = torch.where(fixed > 0, here, length + REACH)
    following = at.roll(-1, 1).index_fill(1, torch.tensor(length - 1), length + REACH)
    nearest = following.flip(1).cummin(1).values.flip(1)
    near = nearest - here <= REACH
    return fixed.gather(1, nearest.clamp(max=length - 1)) * near, (nearest - here) * near
