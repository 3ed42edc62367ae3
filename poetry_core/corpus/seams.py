"""The evidence between one row and the next: rhyme, metre, stops, and how the file parts its poems."""

from collections import defaultdict
from itertools import pairwise
from statistics import fmean

from poetry_core.corpus.evidence import Lines, rhyme
from poetry_core.corpus.rows import Row, lines_of
from poetry_core.poem.record import shape_of

COMMAS = tuple("，,、；;")
KEPT, _BROKEN = 2.2, -1.8  # points for the rhyme, from one couplet to the next
_ECHO, _NO_ECHO = 0.9, -1.3  # and for a rhyme in any line nearby, which chance gives more often
_SAME_LENGTH, _AFTER_COMMA = 1, 5
_ALIKE, _UNLIKE = 3, -1.5  # rows that are typed alike are of one kind, be it verse or prose
_LONG = 23  # characters in a row that could be a whole poem
_NARROW_GAP, _WIDE_GAP = 5, -4.5  # in a file that has both, the wide one parts the poems


def runs_on(above: Row, below: Lines) -> float:
    """The points for the rhyme going on, or not, from a row into the lines below it."""
    last = above.lines[-1]
    if len(last) == len(below[0]):
        is_redraft = len(below) > 3 and last[-1] == below[-1][-1]
        if rhyme(last, below[:2][-1]) and not is_redraft:
            return KEPT
        if above.mark == "。" or len(above.lines) % 2 == 0:
            return _BROKEN
    return _ECHO if any(rhyme(last, line) for line in below[:3]) else _NO_ECHO


def _breaks_metre(row: Row, other: Row) -> bool:
    if row.metre < 5 or len(row.lines) < 2:
        return False
    return shape_of(other.lines).count(row.metre) < len(other.lines) / 2


def _likeness(above: Row, row: Row, is_close: bool) -> float:
    if bool(above.mark) != bool(row.mark) or _breaks_metre(above, row) or _breaks_metre(row, above):
        return _UNLIKE
    return _ALIKE if is_close else 0


def _habit(rhymes: list[float], is_long: bool) -> float:
    """Inside a poem the rhyme mostly runs on, and between poems seldom. So the rhymes at all the
    seams of one sort show whether this file cuts there. With few, a long row is a whole poem."""
    expected, weight = (-0.8, 12) if is_long else (0.5, 3)
    return max(-8, min(weight * fmean(rhymes + [expected] * 6), 1.5))


def weigh_seams(rows: list[Row]) -> None:
    """Set each row's `alike`, `joined` and `habit`."""
    seams, rhymes = defaultdict(list), defaultdict(list)  # by the gap, and whether rows are long
    for index, (above, row) in enumerate(pairwise(rows), 1):
        if above.lines and row.lines and not row.opens:
            below = row.lines if len(row.lines) > 1 else lines_of(rows[index : index + 3])[:3]
            row.joined = runs_on(above, below)
            sort = min(row.gap, 3), min(len(above.text), len(row.text)) >= _LONG
            seams[sort].append((above, row))
            if max(above.heading, above.prose, row.heading, row.prose) < -2:  # clear verse
                rhymes[sort].append(row.joined)
    usual_gaps = [gap for (gap, _), found in rhymes.items() if len(found) > len(rows) / 60] or [0]
    for (gap, is_long), pairs in seams.items():
        is_close = gap <= min(usual_gaps)
        if gap < max(usual_gaps):
            habit: float = _NARROW_GAP
        else:
            habit = _habit(rhymes[gap, is_long], is_long) if is_close else _WIDE_GAP
        for above, row in pairs:
            likeness = _likeness(above, row, is_close)
            row.alike = max(likeness, 0)
            row.habit = habit
            row.joined += likeness + min(habit, 0)
            row.joined += _AFTER_COMMA if above.mark in COMMAS else 0
            row.joined += _SAME_LENGTH if len(above.lines[-1]) == len(row.lines[0]) else 0
