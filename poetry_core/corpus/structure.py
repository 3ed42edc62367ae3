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
from itertools import accumulate, chain, pairwise
from statistics import fmean
from typing import NamedTuple

from poetry_core.corpus.evidence import has_a_form, is_a_stanza, stands_alone, wholeness
from poetry_core.corpus.headings import role_of
from poetry_core.corpus.rows import LONGEST_POEM, SURE, Row, lines_of
from poetry_core.corpus.seams import weigh_seams
from poetry_core.prosody.tunes import tune_in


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


def _next_part(best: list[_Reading], kind: Kind, index: int, points: float) -> _Reading:
    total, before = max([(one.points + _ORDER[kind][one.kind], one) for one in best])
    return _Reading(total + points, kind, index, before)


def _steps(rows: list[Row]) -> Iterator[tuple[int, int, bool]]:
    """Where each step starts and ends: a row, or rows of clear verse that are clearly joined.
    And whether it is settled: a long row, clearly parted from the clear verse on both sides."""
    is_clear = [row.prose < -5 and row.heading < -5 for row in rows]
    seams = zip(rows, pairwise([False, *is_clear]), strict=True)
    bonds = [row.joined - row.parted if all(clear) else 0 for row, clear in seams] + [0]
    for start, stop in pairwise(index for index, bond in enumerate(bonds) if bond <= 4):
        yield start, stop, bonds[start] < -4 and bonds[stop] < -4 and len(rows[start].lines) >= 4


def _best_reading(rows: list[Row]) -> list[Part]:
    """The Viterbi algorithm. Step by step, it keeps the best reading that ends in each kind of
    part, and the few best whose last poem may still go on."""
    lines, offsets = lines_of(rows), [0, *accumulate(len(row.lines) for row in rows)]
    sizes = [0, *accumulate(map(len, lines))]
    best, unfinished = [_Reading(0, Kind.POEM, 0, None)], list[_Reading]()
    for index, stop, is_settled in _steps(rows):
        if is_settled:
            best, unfinished = [_Reading(0, Kind.POEM, index, max(best))], []
            continue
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


def _belongs(part: Part, poem: list[Row]) -> bool:
    """Whether a row beside a poem is built like it: a stanza in the words of prose, or a bare first
    line of three characters, which come in pairs."""
    row, first = part.rows[0], poem[0]
    if row.mark:
        return row.prose < SURE and not row.label and is_a_stanza(row.lines, lines_of(poem))
    is_pair = row.place + 1 == first.place and len(row.text) == len(first.text) == 3
    is_faint = is_pair and row.heading < 7 and len(row.lines) == 1 and not tune_in(row.text)
    return is_faint and not has_a_form(lines_of(poem))


def parts_of(rows: list[Row]) -> list[Part]:
    """A first reading shows what rows of each look usually are in this file, and how unlike prose
    its verse is. The second reading goes by that."""
    _follow_labels(rows)
    weigh_seams(rows)
    seen, clearness = Counter[tuple[object, Kind]](), defaultdict(list)
    for part in _best_reading(rows[:_SAMPLE]):
        for row in part.rows:
            seen[_look(row), part.kind] += row.prose < 15  # plain prose shows nothing of the rest
            if part.kind is Kind.POEM and not row.label:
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
    parts = _best_reading(rows)
    for poem, other in chain(pairwise(parts), pairwise(reversed(parts))):
        if poem.kind is Kind.POEM and other.kind is not Kind.POEM and _belongs(other, poem.rows):
            other.kind = Kind.POEM
    return parts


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
    for above, part, below in zip([edge, *parts], parts, [*parts[1:], edge], strict=False):
        kind, rows = part.kind, part.rows
        prose = [one.rows[0].prose for one in (above, below) if one.kind is Kind.PROSE]
        if kind is Kind.POEM and prose and min(prose) < SURE / 2 and _is_faint(rows):
            found += [Part(Kind.PROSE, [row]) for row in rows]
            continue
        if kind is Kind.PROSE and above.kind is below.kind is Kind.POEM and rows[0].prose < 8:
            halves = above.rows, below.rows
            is_cut = not any(_is_faint(half) or stands_alone(lines_of(half)) for half in halves)
            part = Part(Kind.POEM, rows) if is_cut and rows[0].lines else part
        found.append(part)
    return found
