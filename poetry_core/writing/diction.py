"""A poem's words against the old poets' usage: are they real words, worn ones, or made up to fit
the rhyme (旧苍红)? It asks the corpus's counts, so it serves any model."""

import numpy as np
import numpy.typing as npt

from poetry_core.corpus.phrases import total
from poetry_core.poem.words import word_starts
from poetry_core.prosody.forms import Form
from poetry_core.writing.usage import Usage

Floats = npt.NDArray[np.float64]

_REAL = 20  # uses in the corpus, from which a pair is surely a word
_WORN = 500  # and from which it begins to be a cliché
_RAREST = np.exp(-8.5)  # no character earns more for its rarity than this


class Diction:
    def __init__(self, form: Form) -> None:
        word_ends, ends = [], []
        for start, size in zip(form.starts, form.shape, strict=True):
            # An odd line's last three characters hold a word in one of two places.
            sure = word_starts(size) if size % 2 == 0 else word_starts(size)[:-2]
            word_ends += [start + column + 1 for column in sure]
            ends += [start + size - 1] if size > 2 else []
        self.starts = np.array(form.starts)
        self.word_ends, self.ends = np.array(word_ends, int), np.array(ends, int)

    def _commonplace(self, usage: Usage) -> Floats:
        """[poems, places]: each character's chance in any poem, given only the one before it."""
        singles = usage.singles + 1.0
        anywhere = singles / total()
        chances: Floats = 0.6 * usage.pairs / (np.roll(singles, 1, axis=1) + 50) + 0.4 * anywhere
        starts = self.starts[self.starts < singles.shape[1]]
        chances[:, starts] = anywhere[:, starts]
        return chances

    def traits(self, usage: Usage, stop: int) -> dict[str, Floats]:
        """For poems written up to `stop`. One's own words count as real, however new."""
        reach = usage.codes.shape[1]
        word_ends, ends = self.word_ends[self.word_ends < reach], self.ends[self.ends < reach]
        uses = np.where(usage.is_own, _REAL, usage.pairs)
        tails = np.maximum(uses[:, ends], uses[:, ends - 1])
        words = np.concatenate((uses[:, word_ends], tails), 1)
        last_two = np.where(usage.is_own, _REAL, usage.last_two)[:, ends]
        commonplace = self._commonplace(usage)[:, :stop]
        return {
            "freshness": -np.log(commonplace.clip(min=_RAREST)).sum(1),
            "odd words": (1 - np.log1p(words) / np.log1p(_REAL)).clip(min=0).sum(1),
            "worn words": np.log(words.clip(min=_WORN) / _WORN).sum(1),
            "usual endings": np.log1p(last_two.clip(max=2 * _REAL)).sum(1),
            "known endings": (usage.last_three[:, ends] > 0).sum(1),
        }
