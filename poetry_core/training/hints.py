"""Teaching a network to take hints. Each is read off the poem itself, and each is often withheld,
so that the network also works without it."""

import re
from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from poetry_core.corpus.poem import Poem
from poetry_core.models.batch import Batch, Hints, announce
from poetry_core.models.model import Model
from poetry_core.models.places import COLUMN, LINE

_KEYWORDS = 6
_LONGEST_TITLE = 8  # longer ones tell of an occasion and name people; they give no subject
_TITLE_FILLER = re.compile(
    r"[\s·].*|[一二三四五六七八九十百]+[首绝咏章韵].*|^[再又]?[次和用].*韵|绝句|^句$|杂[诗咏兴]|偶[成题作书]|有感|即事|[咏题诗]"
)
# The manner goes untold more often for the Tang, so an untold manner leans that way.
_MANNER_TOLD = {"tang": 0.35, "song": 0.55}


def _topic(poem: Poem, model: Model, random: np.random.Generator) -> list[int]:
    title = _TITLE_FILLER.sub("", poem.title)
    tokens = model.vocabulary.encode(title)
    if tokens.any() and len(title) <= _LONGEST_TITLE and random.random() < 0.75:
        return list(dict.fromkeys(tokens[tokens > 0].tolist()))[:_KEYWORDS]
    # Else a few of its own characters, neither the commonest (不, 无) nor the rarest.
    tokens = model.vocabulary.encode(poem.text)
    weights = np.minimum(tokens, 150) / np.maximum(tokens / 1500, 1) + 1e-6
    picked = random.choice(tokens, random.integers(1, 5), p=weights / weights.sum())
    return list(dict.fromkeys(picked.tolist()))


def _manner(poem: Poem, manners: tuple[str, ...], random: np.random.Generator) -> int:
    draw = random.random()
    if poem.author in manners and draw > 0.5:
        return manners.index(poem.author) + 1
    return (
        manners.index(poem.era) + 1
        if poem.era in manners and draw < _MANNER_TOLD.get(poem.era, 0)
        else 0
    )


def add_hints(
    batch: Batch, poems: Sequence[Poem], model: Model, random: np.random.Generator
) -> tuple[Batch, Tensor]:
    """The batch with hints, and a mask of the characters that they give away."""
    tokens, line, column = batch.tokens, batch.layout[..., LINE], batch.layout[..., COLUMN]
    count, length = tokens.shape

    def chance(share: float, columns: int = 1) -> Tensor:
        return torch.from_numpy(random.random((count, columns)) < share)

    last = column.roll(-1, 1) == 0
    line_end = torch.where(last, torch.arange(length), length - 1).flip(1).cummin(1).values.flip(1)
    sounds = model.network.get_buffer("sounds").cpu()
    rhyme = sounds[tokens.gather(1, line_end), chance(0.35).long()].long()
    rhyme *= chance(0.4) & chance(0.7, length).gather(1, line)

    heads, tails = chance(0.08) & (column == 0), chance(0.08) & last
    scattered = chance(0.14) & chance(0.12, length)
    fixed = (heads | tails) & chance(0.85, length) | scattered

    topic = torch.zeros(count, _KEYWORDS, dtype=torch.long)
    for row in np.flatnonzero(random.random(count) < 0.45).tolist():
        keywords = _topic(poems[row], model, random)
        topic[row, : len(keywords)] = torch.tensor(keywords)
    manner = torch.tensor([_manner(poem, model.config.manners, random) for poem in poems])
    hints = Hints(rhyme, *announce(tokens * fixed), topic, manner)
    return batch._replace(hints=hints), fixed
