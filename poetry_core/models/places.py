"""What a poem's form says about each position, before any character is chosen.

This takes the place of punctuation tokens: the network is told where it stands, and spends no
steps and no effort on predicting commas.
"""

from collections.abc import Sequence
from functools import lru_cache
from itertools import accumulate

import numpy as np
import numpy.typing as npt

from poetry_core.corpus.poem import FORMS, Shape
from poetry_core.models.config import LONGEST

# The columns of a layout. ABOVE and ENDS point at earlier characters, counted from 1; 0 is none.
PLACE_IDS = slice(0, 3)  # three rows of the table of places, which are added up
ABOVE = 3  # the matching character in the line before, which parallelism answers
ENDS = slice(4, 7)  # at the end of a line: the ends of the three lines before, which rhyme answers
LINE = 7  # the line's number, from 0
COLUMN = 8  # the position in the line, from 0

_WIDEST = 14
_CELLS = _WIDEST * (_WIDEST + 1)  # line length, position in the line, odd or even line
_FORM_STARTS = dict(
    zip(FORMS.values(), accumulate(map(sum, FORMS.values()), initial=_CELLS), strict=False)
)
_FREE_LINES = _CELLS + sum(map(sum, FORMS.values()))  # other forms: lines written, lines left
_NEIGHBOURS = _FREE_LINES + 12 * 4  # the lengths of the line before, this line and the next


@lru_cache(maxsize=20_000)
def layout(shape: Shape) -> npt.NDArray[np.int16]:
    """[length, 9]: a row for each character of a poem whose lines have these lengths."""
    rows: list[tuple[int, ...]] = []
    ends = [0, 0, 0]
    for number, length in enumerate(shape):
        before, after = (shape[n] if 0 <= n < len(shape) else 0 for n in (number - 1, number + 1))
        neighbours = _NEIGHBOURS + 81 * min(before, 8) + 9 * min(length, 8) + min(after, 8)
        free_line = _FREE_LINES + 4 * min(number, 11) + min(len(shape) - 1 - number, 3)
        width = min(length, _WIDEST)
        for column in range(length):
            at, left = len(rows), length - 1 - column
            cell = width * (width - 1) + 2 * min(left, width - 1) + number % 2
            slot = _FORM_STARTS[shape] + at if shape in _FORM_STARTS else free_line
            above = at + 1 - length if left < before else 0
            rows.append(
                (cell, slot, neighbours, above, *(ends if left == 0 else (0, 0, 0)), number, column)
            )
        ends = [len(rows), *ends[:2]]
    return np.array(rows, np.int16)


def chunks(lines: Sequence[str]) -> list[tuple[str, ...]]:
    """A poem in pieces that the network can read, cut between couplets where it can be."""
    if sum(map(len, lines)) <= LONGEST:
        return [tuple(lines)]
    if len(lines) == 1:
        return [(lines[0][start : start + LONGEST],) for start in range(0, len(lines[0]), LONGEST)]
    middle = max(1, len(lines) // 4 * 2)
    return chunks(lines[:middle]) + chunks(lines[middle:])
