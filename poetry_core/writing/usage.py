"""How often the old poets wrote what these poems say, place by place. The parts of the critic all
ask this, so it is looked up once."""

from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import numpy.typing as npt

from poetry_core.corpus.phrases import Integers, Use, codes_of, counts_of, keys_of
from poetry_core.poem.record import Shape


class Usage(NamedTuple):
    """Each is [poems, places]. A place's pair is its character and the one before it in the line."""

    codes: Integers  # the characters' code points
    pair_keys: Integers
    is_own: npt.NDArray[np.bool_]  # whether the pair is in a word that was asked for, or the poet's
    singles: Integers  # the corpus's uses of the character
    pairs: Integers  # of the pair
    last_two: Integers  # of the pair as a line's ending; 0 unless this place ends a line
    last_three: Integers  # and of the last three characters


def pair_keys_of(words: Iterable[str]) -> Integers:
    """A key for each two characters that stand side by side in one of the words."""
    pairs = "".join(first + second for word in words for first, second in pairwise(word))
    return keys_of(Use.ANYWHERE, *codes_of(pairs).reshape(-1, 2).T)


def usage_of(texts: Sequence[str], shape: Shape, stop: int, own_keys: Integers) -> Usage:
    """Of the first `stop` places of poems with lines of these lengths."""
    codes = codes_of("".join(texts)).reshape(len(texts), -1)[:, :stop]
    next_starts = np.cumsum(shape)
    before = np.roll(codes, 1, axis=1)
    before[:, [0, *next_starts[next_starts < stop]]] = ord(" ")  # no pair spans two lines
    pair_keys = keys_of(Use.ANYWHERE, before, codes)

    ends = next_starts[next_starts <= stop] - 1
    last_two, last_three = np.zeros_like(codes), np.zeros_like(codes)
    last_two[:, ends] = counts_of(Use.ENDING, before[:, ends], codes[:, ends])
    last_three[:, ends] = counts_of(
        Use.ENDING, before[:, ends - 1], before[:, ends], codes[:, ends]
    )
    return Usage(
        codes=codes,
        pair_keys=pair_keys,
        is_own=np.isin(pair_keys, own_keys),
        singles=counts_of(Use.ANYWHERE, codes),
        pairs=counts_of(Use.ANYWHERE, before, codes),
        last_two=last_two,
        last_three=last_three,
    )
