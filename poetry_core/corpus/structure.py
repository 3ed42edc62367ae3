"""Which rows are headings, which are prose, and which together are a poem.

Every reading of the rows has a sum of points: for what each row looks like, for each seam inside a
poem, for each poem's form, and for the order of the parts. `parts_of` finds the highest sum. What
a label, a blank line or a missing stop means is learned from the file itself.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from enum import IntEnum
from functools import cache
from itertools import accumulate, pairwise
from statistics import fmean
from typing import NamedTuple

from poetry_core.corpus.evidence import tune_points, wholeness
from poetry_core.corpus.headings import role_of
from poetry_core.corpus.rows import LONGEST_POEM, SURE, Row, lines_of
from poetry_core.corpus.seams import weigh_seams


class Kind(IntEnum):
    POEM = 0
    HEADING = 1
    PROSE = 2


@dataclass(slots=True)
class Part:
    kind: Kind
    rows: list[Row]  # only a poem has several


class _Reading(NamedTuple):
    """A reading of the rows so far: its last part, and the reading before that."""

    points: float
    kind: Kind
    start: int
    before: "_Reading | None"

    def plus(self, points: float) -> "_Reading":
        return _Reading(self.points + points, self.kind, self.start, self.before)


_ORDER = {  # the points for each kind, coming after a poem, a heading or prose
    Kind.POEM: (0, 1.5, 1.5),
    Kind.HEADING: (0, 0, 0),
    Kind.PROSE: (-1.5, 0.5, 0),
}
_SAMPLE = 400  # rows that are enough to learn a file's habits from
_CLEAR = 4  # points beyond which a row or a seam is not weighed again, to save time
_MARGIN, _MOST_OPEN = 12, 8  # unfinished poems are given up this far behind, or past this many
_BY_ROLE = {"verse": (-SURE, -SURE), "note": (0, SURE), "other": (0, SURE)}  # heading, prose
_HABIT = 1.75  # the weight of what rows of a look usually are


def _follow_labels(rows: list[Row]) -> None:
    """What stands under one label is judged together, whatever the label is called."""
    sections: dict[str, list[Row]] = defaultdict(list)
    label, spacing = "", 0
    for above, row in pairwise([Row(""), *rows]):
        if above.label and not above.text:
            spacing = row.gap
        if row.label:
            label, spacing = row.label, 0
        elif row.gap > spacing or (not row.mark and row.heading > max(row.prose, 0)):
            label = ""
        if label and row.text:
            sections[label].append(row)
    for label, section in sections.items():
        role = role_of(label)
        heading, prose = fmean(row.heading for row in section), fmean(row.prose for row in section)
        if role:
            heading, prose = _BY_ROLE.get(role, (SURE, 0))
        for row in section:
            if row.label:
                row.heading, row.prose = heading + (0 if row.mark else 5), prose
            elif prose > 0 and role != "other":  # a date or a preface does not run on
                row.prose += 10 * len(row.lines)


def _next_part(best: list[_Reading], kind: Kind, index: int, row: Row) -> _Reading:
    """The best reading in which a part of this kind begins at this row."""
    own = (0, row.heading, row.prose)[kind]
    after_its_kind = (row.parted, 0, row.alike)[kind]
    points, before = max(
        (one.points + _ORDER[kind][one.kind] + after_its_kind * (one.kind is kind), one)
        for one in best
    )
    return _Reading(points + own, kind, index, before)


def _steps(rows: list[Row]) -> Iterator[tuple[int, int]]:
    """Where each step starts and ends: a row, or rows of clear verse that are clearly joined."""
    starts = [0] if rows else []
    for index, (above, row) in enumerate(pairwise(rows), 1):
        is_verse = max(above.prose, above.heading, row.prose, row.heading) < -_CLEAR
        if not is_verse or row.joined - row.parted <= _CLEAR:
            starts.append(index)
    return pairwise([*starts, len(rows)])


def _best_reading(rows: list[Row]) -> list[Part]:
    """The Viterbi algorithm. Step by step, it keeps the best reading that ends in each kind of
    part, and the few best whose last poem may still go on."""
    lines, offsets = lines_of(rows), [0, *accumulate(len(row.lines) for row in rows)]

    def finished(poem: _Reading, stop: int) -> _Reading:
        verse = lines[max(offsets[poem.start], offsets[stop] - LONGEST_POEM) : offsets[stop]]
        return poem.plus(wholeness(verse) + tune_points(verse, rows[poem.start].tune_lengths))

    best, unfinished = [_Reading(0, Kind.POEM, 0, None)], list[_Reading]()
    for start, stop in _steps(rows):
        row = rows[start]
        kinds = (Kind.HEADING, Kind.PROSE) if stop == start + 1 else ()
        others = [_next_part(best, kind, start, row) for kind in kinds]
        if not row.lines or row.heading > _MARGIN:  # no verse, so every poem ends here
            best, unfinished = others, []
            continue
        poems = [one.plus(row.joined) for one in unfinished]
        poems = sorted([*poems, _next_part(best, Kind.POEM, start, row)], reverse=True)
        lowest = max([poems[0], *others]).points - _MARGIN
        unfinished = [one for one in poems[:_MOST_OPEN] if one.points > lowest]
        best = others + sorted(finished(one, stop) for one in unfinished)[-1:]
    parts, stop, reading = [], len(rows), max(best)
    while reading.before:
        parts.append(Part(reading.kind, rows[reading.start : stop]))
        stop, reading = reading.start, reading.before
    return parts[::-1]


def _look(row: Row) -> tuple[object, ...]:
    lead = "" if row.text[:1].isalpha() else row.text[:1]
    return lead, row.opens, row.gap > 0, bool(row.mark), len(row.lines) > 1, row.metre > 4


def _follow_habits(rows: list[Row]) -> None:
    """A first reading shows what rows of each look usually are in this file. Each leans that way."""
    seen = Counter[tuple[object, Kind]]()
    for part in _best_reading(rows[:_SAMPLE]):
        # Plain prose shows nothing of the rest.
        seen.update((_look(row), part.kind) for row in part.rows if row.prose < 15)

    @cache
    def leanings(look: tuple[object, ...]) -> tuple[float, float]:
        poem, heading, prose = (math.log(seen[look, kind] + 1) for kind in Kind)
        return _HABIT * (heading - poem), _HABIT * (prose - poem)

    for row in rows:
        heading, prose = leanings(_look(row))
        row.heading += heading
        row.prose += prose


def parts_of(rows: list[Row]) -> list[Part]:
    _follow_labels(rows)
    weigh_seams(rows)
    _follow_habits(rows)
    return _best_reading(rows)
