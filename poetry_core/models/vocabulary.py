"""Characters and their ids."""

import sys
from collections.abc import Iterator

import numpy as np
import numpy.typing as npt
from torch import Tensor

from poetry_core.poem.record import LOST

BLANK = 0  # the one special id: before the start, after the end, or unknown. It is never predicted.
_PIECE = 2**16  # characters; a corpus read in such pieces stays in the processor's cache

Integers = npt.NDArray[np.int64]


def code_points(text: str) -> npt.NDArray[np.uint32]:
    return np.frombuffer(text.encode("utf-32-le", "replace"), np.uint32)


def _pieces(text: str) -> Iterator[tuple[slice, npt.NDArray[np.uint32]]]:
    for start in range(0, len(text), _PIECE):
        span = slice(start, start + _PIECE)
        yield span, code_points(text[span])


def frequencies_of(counts: Tensor) -> Tensor:
    """Shares that add up to one. Half a count is added to each, so that none is zero."""
    smoothed = counts + 0.5
    return smoothed / smoothed.sum()


class Vocabulary:
    """An ordered list of characters. The first has id 1."""

    def __init__(self, characters: str) -> None:
        self.characters = characters
        codes = code_points(characters)
        self.codes = code_points(LOST + characters)  # by id
        self._ids = np.zeros(int(codes.max()) + 2, np.int32)
        self._ids[codes] = np.arange(1, len(codes) + 1)

    @classmethod
    def count(cls, text: str, at_least: int = 1) -> "Vocabulary":
        """The characters of `text`, commonest first."""
        counts = np.zeros(sys.maxunicode + 1, np.int64)
        for _, codes in _pieces(text):
            np.add.at(counts, codes, 1)
        kept = np.flatnonzero(counts >= at_least)
        return cls("".join(map(chr, kept[np.argsort(-counts[kept], kind="stable")])))

    def grown(self, other: "Vocabulary") -> "Vocabulary":
        """This vocabulary with its ids unchanged, then whatever only `other` has."""
        return Vocabulary(self.characters + "".join(c for c in other.characters if c not in self))

    @property
    def size(self) -> int:
        """The number of ids, the blank included."""
        return len(self.characters) + 1

    def __repr__(self) -> str:
        return f"<Vocabulary of {len(self.characters):,} characters: {self.characters[:8]}…>"

    def __contains__(self, character: str) -> bool:
        return len(character) == 1 and self.id(character) != BLANK

    def spells(self, word: str) -> bool:
        return all(character in self for character in word)

    def id(self, character: str) -> int:
        return int(self._ids[min(ord(character), len(self._ids) - 1)])

    def encode(self, text: str) -> npt.NDArray[np.int32]:
        tokens = np.empty(len(text), np.int32)
        for span, codes in _pieces(text):
            tokens[span] = self._ids.take(codes, mode="clip")
        return tokens

    def character(self, token: int) -> str:
        return self.characters[token - 1] if token else LOST
