"""Learning a style from a few poems. Twenty poems are too few for gradient descent to bring back a
poet's subjects, so the fine-tune also counts: which characters they favour, and which words."""

import math
import re
from collections import Counter
from collections.abc import Sequence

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


def _sure_words(line: str, uses: Counter[str]) -> list[str]:
    """An odd line's last three characters hold one word, in one of two places."""
    words = words_of(line)
    if len(line) % 2 and len(words) > 1:
        tail = words[-2:]
        evidence = {word: phrases.count(word) + 30 * (uses[word] - 1) for word in tail}
        best = max(tail, key=evidence.__getitem__)
        words = words[:-2] + [best] * (evidence[best] >= 10)
    return [word for word in words if not EMPTY_WORDS.intersection(word)]


def _theme(poem: Poem, uses: Counter[str]) -> Theme:
    title = simplified(_TITLE_NUMBERING.sub("", poem.title))
    if len(title) > LONGEST_TITLE or han_only(title) != title:
        title = ""  # a piece of one would make no sense over a new poem

    def telling(word: str) -> float:
        """A word says most about the poet if they repeat it or name a poem for it, and the old
        poets seldom used it."""
        own = uses[word] + 2 * (word in title)
        return own * math.log(3000 / (phrases.count(word) + 10))

    words = dict.fromkeys(word for line in poem.lines for word in _sure_words(line, uses))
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
    uses = Counter(word for poem in some for line in poem.lines for word in words_of(line))
    themes = (_theme(poem, uses) for poem in some)
    return Style(tuple(theme for theme in themes if theme.words), lift)
