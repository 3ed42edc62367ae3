"""Learning a style from a few poems. Twenty poems are too few for gradient descent to bring back a
poet's subjects, so the fine-tune also counts: which characters they favour, and which words."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import torch

from poetry_core.corpus import phrases
from poetry_core.modelfile.model import Model, Style, Theme
from poetry_core.models.batch import LONGEST_TITLE
from poetry_core.models.vocabulary import BLANK, Vocabulary
from poetry_core.poem.record import Poem
from poetry_core.poem.script import han_only, simplified
from poetry_core.poem.words import EMPTY_WORDS, words_of

_MOST_THEMES = 300
_THEME_WORDS = 5
_MOST_LIFT = 3.0
_TITLE_NUMBERING = re.compile(
    r"[\s·（(].*|[一二三四五六七八九十]+首.*|其[一二三四五六七八九十]+$|^无题$"
)


class _Usage(NamedTuple):
    """How often each of the poet's words was used."""

    own: Counter[str]
    classical: dict[str, int]  # by the Tang and Song poets


def _usage(poems: Sequence[Poem]) -> _Usage:
    own = Counter(word for poem in poems for line in poem.lines for word in words_of(line))
    first, second = phrases.codes_of("".join(own)).reshape(-1, 2).T
    classical = phrases.counts_of(phrases.Use.ANYWHERE, first, second).tolist()
    return _Usage(own, dict(zip(own, classical, strict=True)))


def _sure_words(line: str, usage: _Usage) -> list[str]:
    """An odd line's last three characters hold one word, in one of two places."""
    words = words_of(line)
    if len(line) % 2 and len(words) > 1:
        tail = words[-2:]
        evidence = {word: usage.classical[word] + 30 * (usage.own[word] - 1) for word in tail}
        best = max(tail, key=evidence.__getitem__)
        words = words[:-2] + [best] * (evidence[best] >= 10)
    return [word for word in words if not EMPTY_WORDS.intersection(word)]


def _theme(poem: Poem, usage: _Usage) -> Theme:
    title = simplified(_TITLE_NUMBERING.sub("", poem.title))
    if len(title) > LONGEST_TITLE or han_only(title) != title:
        title = ""  # a piece of one would make no sense over a new poem

    def telling(word: str) -> float:
        """A word says most about the poet if they repeat it or name a poem for it, and the old
        poets seldom used it."""
        own = usage.own[word] + 2 * (word in title)
        return own * math.log(3000 / (usage.classical[word] + 10))

    words = dict.fromkeys(word for line in poem.lines for word in _sure_words(line, usage))
    in_title = [title] if len(title) == 2 and title in poem.text else []
    ranked = dict.fromkeys([*in_title, *sorted(words, key=telling, reverse=True)])
    return Theme(title, tuple(ranked)[:_THEME_WORDS])


def learn_style(poems: Sequence[Poem], base: Model, vocabulary: Vocabulary) -> Style:
    """`vocabulary` is the base's, grown by the poems' new characters."""
    tokens = torch.from_numpy(vocabulary.encode("".join(poem.text for poem in poems)))
    counts = torch.bincount(tokens, minlength=vocabulary.size)
    expected = torch.zeros(vocabulary.size)
    expected[: len(base.counts)] = base.frequencies * len(tokens)
    lift = ((counts + 0.5) / (expected + 0.5)).log().clamp(-_MOST_LIFT, _MOST_LIFT)
    lift[BLANK] = 0
    some = sorted(poems, key=lambda poem: poem.lot)[:_MOST_THEMES]
    usage = _usage(some)
    themes = (_theme(poem, usage) for poem in some)
    return Style(tuple(theme for theme in themes if theme.words), lift)
