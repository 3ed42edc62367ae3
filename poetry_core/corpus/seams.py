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
_SAME_LENGTH, _AFTER_COMMA, _ALIKE, _UNLIKE = 1, 5, 2, -1.5
_NARROW_GAP, _WIDE_GAP = 5, -4.5  # in a file that has both, the wide one parts the poems


def runs_on(above: Row, below: Lines) -> float:
    """The points for the rhyme going on, or not, from a row into the lines below it."""
    last = above.lines[-1]
    if len(last) == len(below[0]) and len(last) in (5, 7):
        is_draft = len(below) > 3 and last[-1] == below[-1][-1]
        if rhyme(last, below[:2][-1]) and not is_draft:
            return KEPT
        if above.mark == "。" or len(above.lines) % 2 == 0:
            return _BROKEN
    in_mid_couplet = above.mark != "。" and rhyme(above.lines[-2:][0], below[0])
    return _ECHO if in_mid_couplet or any(rhyme(last, line) for line in below[:3]) else _NO_ECHO


def _breaks_metre(row: Row, other: Row) -> bool:
    if row.metre < 5 or len(row.lines) < 2 or row.metre == other.metre:
        return False
    return shape_of(other.lines).count(row.metre) < len(other.lines) / 2


def _habit(rhymes: list[float], is_long: bool) -> float:
    """Inside a poem the rhyme mostly runs on, and between poems seldom. So the rhymes at all the
    seams of one sort show whether this file cuts there. With few, a long row is a whole poem."""
    expected, weight = (-0.8, 12) if is_long else (0.5, 3)
    return max(-8, min(weight * fmean(rhymes + [expected] * 6), 1.5))


def weigh_seams(rows: list[Row]) -> None:
    """Set each row's `joined` and `parted`."""
    seams, rhymes = defaultdict(list), defaultdict(list)  # by the gap, and whether rows are long
    for index, (above, row) in enumerate(pairwise(rows), 1):
        if above.lines and row.lines and not row.opens:
            below = row.lines if len(row.lines) > 1 else lines_of(rows[index : index + 3])[:3]
            row.joined = runs_on(above, below)
            sort = min(row.gap, 3), min(len(above.lines), len(row.lines)) >= 4
            seams[sort].append((above, row))
            if max(above.heading, above.prose, row.heading, row.prose) < 0.5:
                rhymes[sort].append(row.joined)
    gaps = [gap for (gap, _), found in rhymes.items() if 60 * len(found) > len(rows)] or [0]
    for (gap, is_long), pairs in seams.items():
        habit, is_close = _habit(rhymes[gap, is_long], is_long), gap <= min(gaps)
        if gap < max(gaps) or not is_close:
            habit = _NARROW_GAP if gap < max(gaps) else _WIDE_GAP
        for above, row in pairs:
            # Rows that are typed alike are of one kind, be they one poem or two.
            is_unlike = _breaks_metre(above, row) or _breaks_metre(row, above)
            alike = (
                _UNLIKE if is_unlike or bool(above.mark) != bool(row.mark) else _ALIKE * is_close
            )
            row.joined += min(habit, 0) + alike + _AFTER_COMMA * (above.mark in COMMAS)
            row.joined += _SAME_LENGTH * (len(above.lines[-1]) == len(row.lines[0]))
            row.parted = max(alike, 0) - max(habit, 0)
