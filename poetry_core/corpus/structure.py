"""Which rows are headings, which are prose, and which together are a poem.

Every reading of the rows has a sum of points: for what each row looks like, for each seam inside a
poem, for each poem's form, and for the order of the parts. `parts_of` finds the highest sum. What
a label, a blank line or a missing stop means is learned from the file itself.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator
from enum import IntEnum
from functools import cache
from itertools import accumulate, pairwise
from statistics import fmean
from typing import NamedTuple

from poetry_core.corpus.evidence import Lines, has_a_form, rhyme, stands_alone, wholeness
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


def _are_alike(above: Row, row: Row) -> bool:
    """Rows that are typed alike and keep each other's metre are of one kind: one poem, or two."""
    for one, other in ((above, row), (row, above)) if above.metre != row.metre else ():
        in_metre = shape_of(other.lines).count(one.metre) >= len(other.lines) / 2
        if one.metre > 4 and len(one.lines) > 1 and not in_metre:
            return False
    return bool(above.mark) == bool(row.mark)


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
    narrowest, widest = min(gaps), max(gaps)
    for (gap, is_long), pairs in seams.items():
        found = in_verse[gap, is_long]
        usual = (sum(found) + (-5 if is_long else 3)) / (len(found) + 6)
        habit = max(-8, min(usual * (12 if is_long else 3), 1.5))
        if gap < widest or gap > narrowest:  # the widest of the file's usual gaps parts poems
            habit = 5 if gap < widest else -4.5
        for above, row in pairs:
            row.joined += 1 if len(above.lines[-1]) == len(row.lines[0]) else 0
            row.joined += min(habit, 0) + 5 * (above.mark in ("，", ",", "、", "；"))
            alike = 2 * (gap <= narrowest) if _are_alike(above, row) else -1.5
            row.joined += alike
            row.parted = max(alike, 0) - max(habit, 0)


def _next_part(best: list[_Reading], kind: Kind, index: int, points: float) -> _Reading:
    order = _ORDER[kind]
    total, before = max([(one.points + order[one.kind], one) for one in best])
    return _Reading(total + points, kind, index, before)


def _steps(rows: list[Row]) -> Iterator[tuple[int, int]]:
    """Where each step starts and ends: a row, or rows of clear verse that are clearly joined."""
    is_clear = [max(row.prose, row.heading) < -5 for row in rows]
    starts = [
        index
        for index, row in enumerate(rows)
        if not (row.joined - row.parted > 4 and is_clear[index] and is_clear[index - 1])
    ]
    return pairwise([*starts, len(rows)])


def _best_reading(rows: list[Row]) -> list[Part]:
    """The Viterbi algorithm. Step by step, it keeps the best reading that ends in each kind of
    part, and the few best whose last poem may still go on."""
    lines, offsets = lines_of(rows), [0, *accumulate(len(row.lines) for row in rows)]
    sizes = [0, *accumulate(map(len, lines))]
    best, unfinished = [_Reading(0, Kind.POEM, 0, None)], list[_Reading]()
    for index, stop in _steps(rows):
        row, end, barred = rows[index], offsets[stop], -4 * SURE * (stop > index + 1)
        heading = _next_part(best, Kind.HEADING, index, row.heading + barred)
        prose = _next_part(best, Kind.PROSE, index, row.prose + barred)
        if not row.lines or row.heading > _MARGIN:
            best, unfinished = [heading, prose], []
            continue
        if best[-1].kind is Kind.POEM:
            best[-1] = _Reading(best[-1].points + row.parted, *best[-1][1:])
        going_on = [_Reading(one.points + row.joined, *one[1:]) for one in unfinished]
        going_on = sorted([*going_on, _next_part(best, Kind.POEM, index, 0)], reverse=True)
        lowest = max(heading.points, prose.points, going_on[0].points) - _MARGIN
        unfinished = [one for one in going_on[:_MOST_OPEN] if one.points > lowest]
        finished = []
        for points, kind, start, before in unfinished:
            points += wholeness(lines[max(offsets[start], end - LONGEST_POEM) : end])
            if (size := sizes[end] - sizes[offsets[start]]) in rows[start].tune_lengths:
                points += min(size / 8, 8)
            finished.append(_Reading(points, kind, start, before))
        best = [heading, prose, *sorted(finished)[-1:]]
    parts, stop, reading = [], len(rows), max(best)
    while reading.before:
        parts.append(Part(reading.kind, rows[reading.start : stop]))
        stop, reading = reading.start, reading.before
    return parts[::-1]


def _look(row: Row) -> tuple[object, ...]:
    lead = "" if row.text[:1].isalpha() else row.text[:1]
    return lead, row.opens, row.gap > 0, bool(row.mark), len(row.lines) > 1, row.metre > 4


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

    @cache
    def leanings(look: tuple[object, ...]) -> tuple[float, float, float]:
        """The points for a heading, for prose, and for prose with each character."""
        poem, heading, prose = (math.log(seen[look, kind] + 1) for kind in Kind)
        found = sorted(clearness[look])
        faintest = found[len(found) // 5] if len(found) > 4 else 0
        return 1.3 * (heading - poem), 0.8 * (prose - poem), min(0.6 * faintest, 0.25)

    for row in rows:
        heading, prose, for_each = leanings(_look(row))
        row.heading += heading
        row.prose += prose + for_each * len(row.text)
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
