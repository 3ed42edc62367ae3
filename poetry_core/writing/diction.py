"""A poem's words against the old poets' usage: are they real words, worn ones, or made up to fit
the rhyme (旧苍红)? It asks the corpus's counts, so it serves any model."""

from collections.abc import Iterable
from itertools import pairwise

import numpy as np
import numpy.typing as npt

from poetry_core.corpus.phrases import Integers, Use, codes_of, counts_of, keys_of, total
from poetry_core.poem.record import LOST
from poetry_core.poem.words import word_starts
from poetry_core.prosody.forms import Form

Floats = npt.NDArray[np.float64]

_REAL = 20  # uses in the corpus, from which a pair is surely a word
_WORN = 500  # and from which it begins to be a cliché
_RAREST = np.exp(-8.5)  # no character earns more for its rarity than this


class Diction:
    def __init__(self, form: Form, own_words: Iterable[str]) -> None:
        """`own_words` count as real, however new: those asked for, and the poet's own."""
        heads, ends = [], []
        for start, size in zip(form.starts, form.shape, strict=True):
            # An odd line's last three characters hold a word in one of two places.
            sure = word_starts(size) if size % 2 == 0 else word_starts(size)[:-2]
            heads += [start + column for column in sure]
            ends += [start + size - 1] if size > 2 else []
        self.starts, self.heads, self.ends = (
            np.array(each, int) for each in (form.starts, heads, ends)
        )
        pairs = "".join(first + second for word in own_words for first, second in pairwise(word))
        self.own_keys = keys_of(Use.ANYWHERE, *codes_of(pairs).reshape(-1, 2).T)

    def _commonplace(self, codes: Integers, pairs: Integers) -> Floats:
        """[texts, length]: each character's chance in any poem, given only the one before it."""
        singles = counts_of(Use.ANYWHERE, codes) + 1.0
        anywhere = singles / total()
        chances = anywhere.copy()
        chances[:, 1:] = 0.6 * pairs / (singles[:, :-1] + 50) + 0.4 * anywhere[:, 1:]
        starts = self.starts[self.starts < codes.shape[1]]
        chances[:, starts] = anywhere[:, starts]
        return chances

    def traits(self, texts: list[str], stop: int) -> dict[str, Floats]:
        """For texts written up to `stop`. A character fixed just after it is looked at too."""
        codes = codes_of("".join(texts)).reshape(len(texts), -1)
        reach = stop + 1 if stop < codes.shape[1] and texts[0][stop] != LOST else stop
        firsts, seconds = codes[:, : reach - 1], codes[:, 1:reach]
        pairs = counts_of(Use.ANYWHERE, firsts, seconds)  # pairs[:, t] is of positions t and t + 1
        is_own = np.isin(keys_of(Use.ANYWHERE, firsts, seconds), self.own_keys)
        uses = np.where(is_own, _REAL, pairs)

        heads, ends = self.heads[self.heads + 1 < reach], self.ends[self.ends < reach]
        tails = np.maximum(uses[:, ends - 1], uses[:, ends - 2])
        words = np.concatenate((uses[:, heads], tails), 1)
        last_two = counts_of(Use.ENDING, codes[:, ends - 1], codes[:, ends])
        last_two = np.where(is_own[:, ends - 1], _REAL, last_two)
        last_three = counts_of(Use.ENDING, codes[:, ends - 2], codes[:, ends - 1], codes[:, ends])
        commonplace = self._commonplace(codes[:, :stop], pairs[:, : stop - 1])
        return {
            "freshness": -np.log(commonplace.clip(min=_RAREST)).sum(1),
            "odd words": (1 - np.log1p(words) / np.log1p(_REAL)).clip(min=0).sum(1),
            "worn words": np.log(words.clip(min=_WORN) / _WORN).sum(1),
            "usual endings": np.log1p(last_two.clip(max=2 * _REAL)).sum(1),
            "known endings": (last_three > 0).sum(1),
        }
