"""What a poem's form says about each position, before any character is chosen.

This takes the place of punctuation tokens: the network is told where it stands, and spends no
steps and no effort on predicting commas.
"""

from collections.abc import Sequence
from functools import lru_cache
from itertools import accumulate
from typing import NamedTuple

import numpy as np
import numpy.typing as npt
import torch
from torch import Tensor

from poetry_core.models.config import LONGEST
from poetry_core.poem.record import FORMS, Shape

HEARD_ENDS = 3  # how many earlier line ends a rhyme may answer

# A position has three rows in the table of places, one from each of these parts of it.
_WIDEST = 14
_CELLS = _WIDEST * (_WIDEST + 1)  # by line length, position in the line, and odd or even line
_FORM_STARTS = dict(  # in the four forms, by position in the poem
    zip(FORMS.values(), accumulate(map(sum, FORMS.values()), initial=_CELLS), strict=False)
)
_FREE_LINES = _CELLS + sum(map(sum, FORMS.values()))  # in others, by lines written and lines left
_NEIGHBOURS = _FREE_LINES + 12 * 4  # by the lengths of the line before, this line and the next
PLACES = _NEIGHBOURS + 9**3


class Layout(NamedTuple):
    """`above` and `ends` point at earlier characters, counted from 1; 0 is none."""

    rows: Tensor  # [poems, length, 3]: rows of the table of places, which are added up
    ends: Tensor  # [poems, length, HEARD_ENDS]: at a line's end, the ends of the lines before
    above: Tensor  # [poems, length]: the matching character in the line before
    line: Tensor  # [poems, length]: the line's number, from 0
    column: Tensor  # [poems, length]: the position in the line, from 0

    def at(self, span: slice) -> "Layout":
        return Layout(*(part[:, span] for part in self))


def _cell(number: int, length: int, left: int) -> int:
    width = min(length, _WIDEST)
    return width * (width - 1) + 2 * min(left, width - 1) + number % 2


@lru_cache(maxsize=20_000)
def _packed(shape: Shape) -> npt.NDArray[np.int16]:
    """A row for each character, holding the fields of Layout side by side."""
    packed: list[tuple[int, ...]] = []
    ends = silence = (0,) * HEARD_ENDS
    for number, length in enumerate(shape):
        before = shape[number - 1] if number else 0
        after = shape[number + 1] if number + 1 < len(shape) else 0
        neighbours = _NEIGHBOURS + 81 * min(before, 8) + 9 * min(length, 8) + min(after, 8)
        free_line = _FREE_LINES + 4 * min(number, 11) + min(len(shape) - 1 - number, 3)
        for column in range(length):
            position, left = len(packed), length - 1 - column
            slot = _FORM_STARTS[shape] + position if shape in _FORM_STARTS else free_line
            rows = (_cell(number, length, left), slot, neighbours)
            above = position + 1 - length if left < before else 0  # lines align at their ends
            packed.append((*rows, *(silence if left else ends), above, number, column))
        ends = (len(packed), *ends[:-1])
    return np.array(packed, np.int16)


def layout_of(shapes: Sequence[Shape]) -> Layout:
    """For poems whose lines have these lengths. Shorter poems are padded with zeros."""
    each = [_packed(shape) for shape in shapes]
    packed = np.zeros((len(each), max(map(len, each)), each[0].shape[1]), np.int64)
    for row, one in enumerate(each):
        packed[row, : len(one)] = one
    rows, ends, singles = torch.from_numpy(packed).split((3, HEARD_ENDS, 3), 2)
    return Layout(rows, ends, *singles.unbind(2))


def chunks(lines: Sequence[str]) -> list[tuple[str, ...]]:
    """A poem in pieces that the network can read, cut between couplets where it can be."""
    if sum(map(len, lines)) <= LONGEST:
        return [tuple(lines)]
    if len(lines) == 1:
        return [(lines[0][start : start + LONGEST],) for start in range(0, len(lines[0]), LONGEST)]
    middle = max(1, len(lines) // 4 * 2)
    return chunks(lines[:middle]) + chunks(lines[middle:])
