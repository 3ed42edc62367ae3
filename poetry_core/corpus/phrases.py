"""How often Tang and Song poets used a character, a pair or a line's ending. The counts come with
the product (scripts/build_phrases.py), so they need no download."""

from enum import IntEnum
from functools import cache

import numpy as np
import numpy.typing as npt

from poetry_core.paths import DATA

PHRASES = DATA / "phrases.npz"
_BITS = 16  # for each character in a key; the few beyond that range are counted as one

Integers = npt.NDArray[np.int64]


class Use(IntEnum):
    ANYWHERE = 0  # one character, or two side by side in a line
    ENDING = 1  # a line's last two or three characters


def codes_of(text: str) -> Integers:
    return np.frombuffer(text.encode("utf-32-le", "replace"), np.uint32).astype(np.int64)


def keys_of(use: Use, *characters: Integers) -> Integers:
    """One number for each phrase, given the code points of its first character, its second…"""
    keys = np.zeros_like(characters[0])
    for codes in characters:
        keys = keys << _BITS | np.minimum(codes, 2**_BITS - 1)
    return keys | use.value << 3 * _BITS


@cache
def table() -> tuple[Integers, Integers]:
    """The sorted keys, and their counts. The file holds the gaps between keys, which pack well."""
    with np.load(PHRASES) as stored:
        return stored["gaps"].cumsum(), stored["counts"].astype(np.int64)


@cache
def total() -> int:
    """The number of characters counted."""
    keys, counts = table()
    return int(counts[keys < 2**_BITS].sum())


def counts_of(use: Use, *characters: Integers) -> Integers:
    """0 for a phrase too rare to be listed."""
    keys, counts = table()
    wanted = keys_of(use, *characters)
    found = np.minimum(keys.searchsorted(wanted), len(keys) - 1)
    return np.where(keys[found] == wanted, counts[found], 0)


def count(phrase: str, use: Use = Use.ANYWHERE) -> int:
    return int(counts_of(use, *codes_of(phrase)[:, None])[0]) if 0 < len(phrase) <= 3 else 0
