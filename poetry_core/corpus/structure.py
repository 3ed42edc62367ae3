"""Which rows are headings, which are prose, and which together are a poem.

Every reading of the rows has a sum of points: for what each row looks like, for each seam inside a
poem, for each poem's form, and for the order of the parts. `parts_of` finds the highest sum. What
a label, a blank line or a missing stop means is learned from the file itself.
"""

import math
from collections import Counter, defaultdict
from enum import IntEnum
from itertools import accumulate, pairwise
from statistics import fmean
from typing import NamedTuple

from poetry_core.corpus.evidence import Lines, has_a_form, metre, rhyme, stands_alone, wholeness
from poetry_core.corpus.headings import role_of
from poetry_core.corpus.rows import LONGEST_POEM, SURE, Row, lines_of
from poetry_core.poem.record import shape_of


class Kind(IntEnum):
    POEM = 0
    HEADING = 1
    PROSE = 2


class Part(NamedTuple):
    kind: Kind
    rows: list[Row]  # only a poem has several


class _Reading(NamedTuple):
    """A reading of the rows so far: its last part, and the reading before that."""

    points: float
    kind: Kind
    start: int
    before: "_Reading | None"


_ORDER = {  # the points for each kind, coming after a poem, a heading or prose
    Kind.POEM: (0.0, 1.5, 0.0),
    Kind.HEADING: (0.0, -1.0, 0.0),
    Kind.PROSE: (-1.5, -0.5, 0.5),
}
_SAMPLE = 400  # rows that are enough to learn a file's habits from
_MARGIN, _MOST_OPEN = 12, 8  # unfinished poems are given up this far behind, or past this many
_BY_ROLE = {"verse": (-SURE, -SURE), "note": (0, SURE), "other": (0, SURE)}  # heading, prose


def _follow_labels(rows: list[Row]) -> None:
    """What stands under one label is judged together, whatever the label is called."""
    sections: dict[str, list[Row]] = defaultdict(list)
    label, spacing = "", 0
    for above, row in pairwise([Row(""), *rows]):
        spacing = row.gap if above.label and not above.text else spacing
        if row.label:
            label, spacing = row.label, 0
        elif row.gap > spacing or (not row.mark and row.heading > max(row.prose, 0)):
            label = ""
        if label and row.text:
            sections[label].append(row)
    for label, section in sections.items():
        role = role_of(label)
        usual = fmean(row.heading for row in section), fmean(row.prose for row in section)
        for row in section:
            if row.label:
                row.heading, row.prose = _BY_ROLE.get(role, (SURE, 0)) if role else usual
                row.heading += 0 if row.mark else 5
            elif role == "note" or (usual[1] > 0 and not role):
                row.prose += 10 * len(row.lines)


def runs_on(above: Row, below: Lines) -> float:
    """The points for the rhyme going on, or not, from a row into the lines below it."""
    last = above.lines[-1]
    if len(last) == len(below[0]) in (5, 7):  # from couplet to couplet, if one ends here
        is_draft = len(below) > 3 and last[-1] == below[-1][-1]
        if rhyme(last, below[:2][-1]) and not is_draft:
            return 2.2
        if above.mark == "。" or len(above.lines) % 2 == 0:
            return -1.8
    if any(rhyme(last, line) for line in below[:3]):
        return 0.9
    return 0.9 if above.mark != "。" and rhyme(above.lines[-2:][0], below[0]) else -1.3


def _are_alike(*rows: Row) -> bool:
    """Rows that are typed alike and keep each other's metre are of one kind: one poem, or two."""
    for row, other in (rows, rows[::-1]):
        length = metre(row.lines) if len(row.lines) > 1 else 0
        if length > 4 and 2 * shape_of(other.lines).count(length) < len(other.lines):
            return False
    return bool(rows[0].mark) == bool(rows[1].mark)


def _weigh_seams(rows: list[Row]) -> None:
    """Inside a poem the rhyme mostly runs on, and between poems seldom. So how often it does at
    each sort of seam (a blank line, the end of a long row) shows whether this file cuts there."""
    seams: dict[tuple[int, bool], list[tuple[Row, Row]]] = defaultdict(list)
    for index, (above, row) in enumerate(pairwise(rows), 1):
        if above.lines and row.lines and not row.opens:
            below = row.lines if len(row.lines) > 1 else lines_of(rows[index : index + 3])[:3]
            row.joined = runs_on(above, below)
            seams[min(row.gap, 3), min(len(above.lines), len(row.lines)) >= 4].append((above, row))
    in_verse = {
        sort: [row.joined for above, row in pairs if above.may_be_verse and row.may_be_verse]
        for sort, pairs in seams.items()
    }
    gaps = [gap for (gap, _), found in in_verse.items() if 60 * len(found) > len(rows)] or [0]
    for (gap, is_long), pairs in seams.items():
        found = in_verse[gap, is_long]
        usual = (sum(found) + (-5 if is_long else 3)) / (len(found) + 6)
        habit = max(-8, min(usual * (12 if is_long else 3), 1.5))
        if gap < max(gaps) or gap > min(gaps):  # the widest of the file's usual gaps parts poems
            habit = 5 if gap < max(gaps) else -4.5
        for above, row in pairs:
            row.joined += 1 if len(above.lines[-1]) == len(row.lines[0]) else 0
            row.joined += min(habit, 0) + 5 * (above.mark in ("，", ",", "、", "；"))
            alike = 2 * (gap <= min(gaps)) if _are_alike(above, row) else -1.5
            row.joined += alike
            row.parted = max(alike, 0) - max(habit, 0)


def _next_part(best: list[_Reading], kind: Kind, index: int, points: float) -> _Reading:
    total, before = max([(one.points + _ORDER[kind][one.kind], one) for one in best])
    return _Reading(total + points, kind, index, before)


def _best_reading(rows: list[Row]) -> list[Part]:
    """The Viterbi algorithm. Row by row, it keeps the best reading that ends in each kind of part,
    and the few best whose last poem may still go on."""
    lines, offsets = lines_of(rows), [0, *accumulate(len(row.lines) for row in rows)]
    sizes = [0, *accumulate(len("".join(row.lines)) for row in rows)]
    best, unfinished = [_Reading(0, Kind.POEM, 0, None)], list[_Reading]()
    for index, row in enumerate(rows):
        heading = _next_part(best, Kind.HEADING, index, row.heading)
        prose = _next_part(best, Kind.PROSE, index, row.prose)
        if best[-1].kind is Kind.POEM:
            best[-1] = best[-1]._replace(points=best[-1].points + row.parted)
        going_on = [_Reading(one.points + row.joined, *one[1:]) for one in unfinished]
        going_on = sorted([*going_on, _next_part(best, Kind.POEM, index, 0)], reverse=True)
        lowest = max(heading.points, prose.points, going_on[0].points) - _MARGIN
        unfinished = [one for one in going_on[:_MOST_OPEN] if one.points > lowest and row.lines]
        finished, end = [], offsets[index + 1]
        for points, kind, start, before in unfinished:
            points += wholeness(lines[max(offsets[start], end - LONGEST_POEM) : end])
            if (size := sizes[index + 1] - sizes[start]) in rows[start].tune_lengths:
                points += min(size / 8, 8)
            finished.append(_Reading(points, kind, start, before))
        best = [heading, prose, *sorted(finished)[-1:]]
    parts, end, reading = [], len(rows), max(best)
    while reading.before:
        parts.append(Part(reading.kind, rows[reading.start : end]))
        end, reading = reading.start, reading.before
    return parts[::-1]


def _look(row: Row) -> tuple[object, ...]:
    lead = "" if row.text[:1].isalpha() else row.text[:1]
    return lead, row.opens, row.gap > 0, bool(row.mark), len(row.lines) > 1, metre(row.lines) > 4


def parts_of(rows: list[Row]) -> list[Part]:
    """A first reading shows what rows of each look usually are in this file, and how unlike prose
    its verse is. The second reading goes by that."""
    _follow_labels(rows)
    _weigh_seams(rows)
    seen, clearness = Counter[tuple[object, Kind]](), defaultdict(list)
    for kind, members in _best_reading(rows[:_SAMPLE]):
        for row in members:
            seen[_look(row), kind] += row.prose < 15  # plain prose says nothing of doubtful rows
            if kind is Kind.POEM and not row.label:
                clearness[_look(row)].append(-row.prose / len(row.text))
    usual = {
        look: sorted(some)[len(some) // 5] for look, some in clearness.items() if len(some) > 4
    }
    for row in rows:
        look = _look(row)
        poem, heading, prose = (math.log(seen[look, kind] + 1) for kind in Kind)
        row.heading += 1.3 * (heading - poem)
        row.prose += 0.8 * (prose - poem) + min(0.6 * usual.get(look, 0), 0.25) * len(row.text)
    return _best_reading(rows)


def _is_faint(poem: list[Row]) -> bool:
    """Whether it has no form, is not near its tune's length, and is hardly unlike prose."""
    size = len("".join(lines_of(poem)))
    if sum(row.prose for row in poem) < -size / 5 or has_a_form(lines_of(poem)):
        return False
    return all(abs(size - length) > 3 for length in poem[0].tune_lengths)


def without_scraps(parts: list[Part]) -> list[Part]:
    """So that no poem is cut short: faint verse beside prose is left out with it, and faint prose
    between the halves of a clear poem is taken in."""
    found, edge = [], Part(Kind.HEADING, [])
    for above, (kind, rows), below in zip([edge, *parts], parts, [*parts[1:], edge], strict=False):
        prose = [one.rows[0].prose for one in (above, below) if one.kind is Kind.PROSE]
        if kind is Kind.POEM and min(prose, default=SURE) < SURE / 2 and _is_faint(rows):
            found += [Part(Kind.PROSE, [row]) for row in rows]
            continue
        is_between = (
            above.kind is below.kind is Kind.POEM and kind is Kind.PROSE and rows[0].prose < 8
        )
        halves = (above.rows, below.rows) if is_between and rows[0].lines else ()
        if halves and not any(_is_faint(half) or stands_alone(lines_of(half)) for half in halves):
            kind = Kind.POEM
        found.append(Part(kind, rows))
    return found
