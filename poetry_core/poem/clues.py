"""Telling from a character's neighbours which of several things it is: which reading of 重, or
which of 發 and 髮. Each option gets a score, in quarters of a nat, and the highest is the likeliest.
The weights are learned by scripts/clue_fitting.py."""

from functools import cache
from pathlib import Path
from typing import NamedTuple

# A character's place in its line. Lines are read in feet of two: 白日 | 依山 | 尽.
OPENS_FOOT, CLOSES_FOOT, THIRD_LAST, SECOND_LAST, LAST = PLACES = range(5)
# How much the left and the right neighbour count in each place: half as much across a foot's edge.
REACH = ((1, 2), (2, 1), (1, 2), (2, 2), (2, 0))


def place_of(column: int, length: int) -> int:
    if column == length - 1:
        return LAST
    if length % 2 and column == length - 2:
        return SECOND_LAST
    if length % 2 and column == length - 3:
        return THIRD_LAST
    return CLOSES_FOOT if column % 2 else OPENS_FOOT


class Context(NamedTuple):
    left: str  # empty at the edge of a line
    right: str
    place: int


def context_of(line: str, column: int) -> Context:
    left = line[column - 1] if column else ""
    return Context(left, line[column + 1 : column + 2], place_of(column, len(line)))


class Clues(NamedTuple):
    """What speaks for one option, or against it."""

    by_place: list[int]
    left: dict[str, int]
    right: dict[str, int]

    def score(self, context: Context) -> int:
        left_reach, right_reach = REACH[context.place]
        return (
            self.by_place[context.place]
            + left_reach * self.left.get(context.left, 0)
            + right_reach * self.right.get(context.right, 0)
        )


def _weights(cell: str) -> dict[str, int]:
    """From "3:千万 -2:露"."""
    weights: dict[str, int] = {}
    for entry in cell.split():
        weight, neighbours = entry.split(":")
        weights |= dict.fromkeys(neighbours, int(weight))
    return weights


@cache
def clue_rows(path: Path) -> dict[str, list[str]]:
    """Each character's rows, left unparsed until that character is met."""
    rows: dict[str, list[str]] = {}
    for row in path.read_text(encoding="utf-8").splitlines():
        rows.setdefault(row[0], []).append(row)
    return rows


@cache
def clues_for(path: Path, character: str) -> dict[str, Clues]:
    """The character's options, by name."""
    options = {}
    for row in clue_rows(path).get(character, ()):
        _, name, by_place, left, right = row.split("\t")
        options[name] = Clues(list(map(int, by_place.split())), _weights(left), _weights(right))
    return options
