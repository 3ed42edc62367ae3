"""Teaching a network to take hints. Each is read off the poem itself, and each is often withheld,
so that the network also works without it."""

import re
from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from poetry_core.modelfile.model import Model
from poetry_core.models.batch import Batch, Prompt, make_hints
from poetry_core.models.config import PLAIN_MANNER, NetworkConfig
from poetry_core.poem.mood import mood_of
from poetry_core.poem.record import Poem
from poetry_core.poem.script import han_only
from poetry_core.poem.words import EMPTY_WORDS, words_of

# The numbering of a set, and titles that say nothing of the subject.
_TITLE_FILLER = re.compile(
    r"[\s·].*|[一二三四五六七八九十百]+[首绝咏章韵].*|^[再又]?[次和用].{0,8}韵|绝句|^句$|^[诗无失]题?$"
)
_LONGEST_TOPIC = 6  # characters, for a network that takes its topic as a bag of them
# The manner goes untold more often for the Tang, so an untold manner leans that way.
_MANNER_TOLD = {"tang": 0.3, "song": 0.85, PLAIN_MANNER: 1.0}


def _words(poem: Poem, random: np.random.Generator) -> tuple[str, ...]:
    """A few of the poem's own words, such as a person might ask for."""
    words = []
    for _ in range(random.integers(1, 4 if len(poem.lines) <= 4 else 5)):
        line = poem.lines[random.integers(len(poem.lines))]
        spans = words_of(line) or [line]
        full = [word for word in spans if not EMPTY_WORDS.intersection(word)] or spans
        word, draw = full[random.integers(len(full))], random.random()
        if draw < 0.2:
            word = word[random.integers(len(word))]
        elif draw < 0.24:
            word = line[-3:]
        words.append(word)
    return tuple(dict.fromkeys(words))


def _manner(poem: Poem, manners: tuple[str, ...], random: np.random.Generator) -> int:
    draw = random.random()
    if poem.author in manners and draw > 0.5:
        return manners.index(poem.author) + 1
    if poem.era in manners and draw < _MANNER_TOLD.get(poem.era, 0):
        return manners.index(poem.era) + 1
    return 0


def draw_prompt(poem: Poem, config: NetworkConfig, random: np.random.Generator) -> Prompt:
    title = han_only(_TITLE_FILLER.sub("", poem.title))
    manner = _manner(poem, config.manners, random)
    if config.titled:
        words = _words(poem, random) if random.random() < (0.3 if title else 0.5) else ()
        mood = mood_of(poem.text) if random.random() < 0.5 else ""
        is_told = random.random() < (0.9 if poem.era == PLAIN_MANNER else 0.65)
        return Prompt(title if is_told else "", words, mood, manner)
    if random.random() > 0.45:
        return Prompt(manner=manner)
    if 0 < len(title) <= _LONGEST_TOPIC and random.random() < 0.75:
        return Prompt(title, manner=manner)
    return Prompt(words=_words(poem, random), manner=manner)


def add_hints(
    batch: Batch, prompts: Sequence[Prompt], model: Model, random: np.random.Generator
) -> tuple[Batch, Tensor]:
    """The batch with hints, and a mask of the characters that they give away."""
    tokens, line, column = batch.tokens, batch.layout.line, batch.layout.column
    count, length = tokens.shape

    def chance(share: float, columns: int = 1) -> Tensor:
        return torch.from_numpy(random.random((count, columns)) < share)

    is_last = column.roll(-1, 1) == 0
    last_at = torch.where(is_last, torch.arange(length), length - 1)
    line_end = last_at.flip(1).cummin(1).values.flip(1)
    sounds = model.network.get_buffer("sounds").cpu()
    loose_book = chance(0.35).long()
    rhyme = sounds[tokens.gather(1, line_end), loose_book].long()
    rhyme *= chance(0.4) & chance(0.7, length).gather(1, line)

    heads = chance(0.07) & (column == 0)
    tails = chance(0.07) & is_last & (chance(0.5) | (line % 2 == 1))
    scattered = chance(0.1) & chance(0.12, length)
    fixed = (heads | tails) & chance(0.85, length) | scattered

    hints = make_hints(prompts, tokens * fixed, model.vocabulary)._replace(rhyme=rhyme)
    return batch._replace(hints=hints), fixed
