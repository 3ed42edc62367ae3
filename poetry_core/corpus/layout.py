"""Where poems begin and end in plain text.

Each passage (structure.py) is cut in a few ways. A way earns the points of the poems that it
makes (evidence.py), and gains or loses for each cut by how this file parts its poems elsewhere.
"""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import pairwise, takewhile
from typing import NamedTuple

from poetry_core.corpus import structure
from poetry_core.corpus.evidence import (
    has_a_form,
    is_prose,
    is_spoken,
    metre,
    rhyme,
    stands_alone,
    usual_length,
)
from poetry_core.corpus.headings import DATED, FORM_NAME, poems_promised
from poetry_core.corpus.parsed import Alternative, Entry, Parsed, count_chinese
from poetry_core.corpus.rows import Kind, Row
from poetry_core.corpus.structure import AFTER_PROSE, Passage, lines_of, points_of
from poetry_core.corpus.verse import STANZA, Verse
from poetry_core.poem.record import FORM_OF_SHAPE, punctuate, shape_of
from poetry_core.prosody.tunes import tune_in

LONGEST_POEM = 400  # lines; 离骚 has 373
_SAMPLE = 200  # rows of a passage that are enough to choose by
_SECTION = 60  # lines; marks that come less often than this part sections, and not poems
_MARKED = 3.4  # points for a cut that the file marks, enough to outweigh a chance rhyme
_CLEAR = 0.5  # points a cut by which a reading must win to leave no doubt
_PREFACE = re.compile(
    "[因遂乃故为為][作赋賦成题題]|[作赋賦书書]此|以[记記志纪紀寄赠贈]|[记記志]之|[时時]年|一作"
)

Poems = list[list[Row]]


def _new_rhyme(poem: list[Row], count: int, row: Row) -> bool:
    ends_a_couplet = count >= 4 and count % 2 == 0
    return ends_a_couplet and (row.gap > 0 or not rhyme(poem[-1].lines[-1], row.couplet_end))


# Whether `row` starts a new poem, after the rows of `poem`, which hold `count` lines.
_STARTS: dict[str, Callable[[list[Row], int, Row], bool]] = {
    "headings": lambda poem, count, row: False,
    "blocks": lambda poem, count, row: row.gap > 0,
    "gaps": lambda poem, count, row: row.gap > 1,
    "lines": lambda poem, count, row: count >= 4 or poem[-1].last_mark not in tuple("，,、；;"),
    "four": lambda poem, count, row: count >= 4,
    "eight": lambda poem, count, row: count >= 8,
    "pairs": lambda poem, count, row: len(poem) == 2,
    "rhyme": _new_rhyme,
}


def _cut(rows: Sequence[Row], layout: str) -> Poems:
    if layout == "rhyme":
        for row, below in pairwise([*rows, rows[-1]]):
            row.couplet_end = (row.lines + below.lines)[1]
    poems: Poems = []
    count = 0
    for row in rows:
        if not poems or _STARTS[layout](poems[-1], count, row):
            poems.append([])
            count = 0
        poems[-1].append(row)
        count += len(row.lines)
    return poems


class _Habits(NamedTuple):
    """How the file parts most of its poems."""

    headings: bool
    blank_lines: bool
    single_rows: bool  # under a heading, one row is the whole poem
    whole_rows: bool  # the rhyme does not run on from row to row

    @classmethod
    def of(cls, passages: Sequence[Passage]) -> "_Habits":
        lines = sum(len(row.lines) for passage in passages for row in passage.rows)
        gaps = sum(0 < row.gap < AFTER_PROSE for passage in passages for row in passage.rows[1:])
        single = sum(len(passage.rows) == 1 for passage in passages)
        longest = max((passage.rows for passage in passages), key=len, default=[])[:_SAMPLE]
        kept = _runs_on([[row] for row in longest if len(row.lines) >= 4])
        return cls(
            headings=len(passages) > 1 and lines < _SECTION * len(passages),
            blank_lines=gaps > 0 and lines < _SECTION * (gaps + len(passages)),
            single_rows=single > 4 and single > 0.9 * len(passages),
            whole_rows=kept < 2 or kept < 0.35 * len(longest) or (kept == 2 and len(longest) > 3),
        )


def _runs_on(poems: Poems) -> int:
    """How often a part keeps the rhyme of the part before. By chance, one in ten does."""
    ends = [(lines[:2][-1], lines[-1]) for lines in map(lines_of, poems)]
    return sum(
        rhyme(above, first) and above[-1] != last[-1]  # the same rhyme word: a draft or a reply
        for (_, above), (first, last) in pairwise(ends)
    )


def _is_a_set(poems: Poems, title: str) -> bool:
    """Whether one title stands over several poems: it says so, or each is whole in its own rhyme."""
    whole = sum(stands_alone(lines_of(poem)) for poem in poems)
    return len(poems) == poems_promised(title) or (whole > 0.7 * len(poems) > 2 * _runs_on(poems))


def _cut_points(above: Row, row: Row, titled: bool, habits: _Habits) -> float:
    if titled:
        return 1 if row.gap == AFTER_PROSE else -2.5 if row.gap and not habits.headings else -4
    if row.gap:
        return _MARKED
    if habits.blank_lines:
        return -2
    return _MARKED if habits.whole_rows and min(len(above.lines), len(row.lines)) >= 4 else 1


def _is_titled(passage: Passage, habits: _Habits) -> bool:
    """Whether the heading names one poem, and not a section of many."""
    sizes = [len(row.lines) for row in passage.rows]
    many = not habits.headings and sum(size > 4 for size in sizes) > 12
    many |= sum(sizes) > LONGEST_POEM or (habits.single_rows and min(sizes) >= 4)
    return passage.headed and not many and not FORM_NAME.fullmatch(passage.title)


def _has_one_rhyme(lines: Sequence[str]) -> bool:
    return metre(lines) > 0 and rhyme(lines[1], lines[-1]) and rhyme(lines[3], lines[-3])


def _choose(passage: Passage, habits: _Habits) -> tuple[str, list[str]]:
    """The best layout, and those that read the passage otherwise and come close."""
    rows, titled = passage.rows[:_SAMPLE], _is_titled(passage, habits)
    if len(rows) == 1:
        return "lines", []
    if not any(row.gap for row in rows[1:]):
        lines = lines_of(rows)
        if len(lines) <= 4 or (
            titled and _has_one_rhyme(lines) and not poems_promised(passage.title)
        ):
            return "headings", []
    readings: dict[frozenset[int], tuple[float, str]] = {}
    for layout in _STARTS:
        poems = _cut(rows, layout)
        starts = frozenset(id(poem[0]) for poem in poems)
        if starts not in readings:
            seams = [(poem[-1], following[0]) for poem, following in pairwise(poems)]
            if titled and seams and _is_a_set(poems, passage.title):
                cuts = sum(1.0 + bool(row.gap) for _, row in seams)
            else:
                cuts = sum(_cut_points(above, row, titled, habits) for above, row in seams)
            readings[starts] = sum(map(points_of, poems)) + cuts, layout
    best = max(readings, key=lambda starts: readings[starts][0])
    top, chosen = readings.pop(best)
    close = [
        name
        for starts, (score, name) in readings.items()
        if top - score < _CLEAR * len(starts ^ best)
    ]
    unmarked = chosen in ("four", "eight", "pairs", "rhyme") and not titled
    if unmarked and not close and not _is_a_set(_cut(rows, chosen), ""):
        close = [max(readings.values())[1]]  # nothing in the file bears these cuts out
    return chosen, close


def _is_remark(edge: list[Row], poem: list[Row]) -> bool:
    """Whether these rows, at a poem's head or foot, are a preface or a signature."""
    at_head, text = edge[0] is poem[0], "".join(row.text for row in edge)
    lines, rest = lines_of(edge), lines_of(poem[len(edge) :] if at_head else poem[: -len(edge)])
    if len(rest) < 4 or re.search("[兮\ufffd]", text) or has_a_form(lines_of(poem)):
        return False
    if usual_length(lines)[0] == usual_length(rest)[0] == 4:
        return False
    is_clear = len(edge) == 1 or usual_length(rest)[1] > 0.8 * len(rest)
    if is_clear and (DATED.search(text) or _PREFACE.search(text)):
        return True
    if is_prose(lines) and has_a_form(rest):
        return True
    in_metre = sum(len(line) == metre(rest) for line in lines) >= len(lines) / 2
    rhymes = any(rhyme(line, lines[-1]) for line in [*lines[-3:-1], rest[1 if at_head else -1]])
    named = shape_of(rest) in FORM_OF_SHAPE or (at_head and not metre(rest))
    return named and has_a_form(rest) and not (in_metre or rhymes or poem[0].last_mark == "，")


def _trimmed(poem: list[Row]) -> list[Row]:
    """Without the rows out of metre, at its head and foot, that are no part of it."""
    for step in (-1, 1):
        loose = list(takewhile(lambda row: not row.is_in_metre, poem[::step]))
        for edge in (loose[::step], loose[:1]):
            if 0 < len(edge) < len(poem) and _is_remark(edge, poem):
                for row in edge:
                    row.kind = Kind.PROSE
                poem = [row for row in poem if row.kind is Kind.VERSE]
                break
    return poem


def _entry(poem: list[Row], title: str, author: str) -> Entry:
    lines = lines_of(poem)
    a_stanza_a_row = metre(lines) < 5 and all(len(row.lines) > 2 for row in poem)
    text = poem[0].text + "".join(
        (STANZA if 0 < row.gap < AFTER_PROSE or a_stanza_a_row else "\n") + row.text
        for row in poem[1:]
    )
    # Regulated verse may bear a tune's name: 浪淘沙.
    tune = tune_in(title) if title and shape_of(lines) not in FORM_OF_SHAPE else ""
    return Entry(text, poem[0].place, title or poem[-1].title, author or poem[-1].author, tune)


def _entries(passage: Passage, poems: Poems, has_prose: bool, detecting: bool) -> list[Entry]:
    entries = []
    # A heading over many poems names their section, unless it is a tune or names a set.
    shared = len(poems) == 1 or poems_promised(passage.title) or tune_in(passage.title)
    for number, poem in enumerate(map(_trimmed, poems)):
        first, lines = number == 0, lines_of(poem)
        stray = poem[0].gap == AFTER_PROSE and not (first and passage.title)
        unlikely = has_prose and (stray or len(lines) < 4 or is_spoken(lines))
        unlikely |= len(lines) < 4 and len(poems) == 2 and bool(passage.title) and detecting
        if unlikely and not (has_a_form(lines) or poem[0].label):
            for row in poem:
                row.kind = Kind.PROSE
        else:
            titled = shared or (first and (poem[0].opens or len(poems) < 6))
            entries.append(_entry(poem, passage.title if titled else "", passage.author))
    return entries


def _runs_together(passage: Passage, rows: Sequence[Row]) -> bool:
    """Whether one row may hold many poems: it is too long for one, or it is the whole file."""
    verse = passage.rows[0].verse
    regular = not verse.flaw and set(shape_of(verse.lines)) <= {5, 7}
    return len(verse.lines) > LONGEST_POEM or (len(rows) == 1 and regular and len(verse.lines) > 8)


def _a_row_a_line(row: Row) -> list[Row]:
    return [
        replace(row, text=line + stop, verse=Verse((line,), stop), gap=0)
        for line, stop in zip(row.lines, row.verse.stops, strict=True)
    ]


def _alternative(passages: Sequence[Passage], layout: str) -> Alternative:
    poems = [poem for passage in passages for poem in _cut(passage.rows, layout)]
    return Alternative(layout, "", len(poems), punctuate(lines_of(poems[0]))[:64])


def read_text(text: str, layout: str) -> Parsed:
    """`layout` is "auto", or the one that the user chose."""
    rows = structure.read_rows(text)
    structure.settle(rows, layout == "one")
    passages = structure.passages(rows)
    if layout == "one" and passages:
        passages = [replace(passages[0], rows=[row for one in passages for row in one.rows])]
    has_prose = layout != "one" and 20 * sum(row.kind is Kind.PROSE for row in rows) > len(rows)
    habits = _Habits.of(passages)
    entries: list[Entry] = []
    chosen: Counter[str] = Counter()  # both count rows
    rivals: Counter[str] = Counter()
    for passage in passages:
        if layout in ("four", "eight") or (layout == "auto" and _runs_together(passage, rows)):
            passage.headed = True  # so that it is cut only into poems that stand alone
            passage.rows = [part for row in passage.rows for part in _a_row_a_line(row)]
        best, close = _choose(passage, habits) if layout == "auto" else (layout, [])
        chosen[best] += len(passage.rows)
        rivals.update(dict.fromkeys(close, len(passage.rows)))
        poems = _cut(passage.rows, "headings" if best == "one" else best)
        entries += _entries(passage, poems, has_prose, layout == "auto")
    notes = (row for row in rows if row.kind in (Kind.PROSE, Kind.NOTES))
    entries += [Entry(row.text, row.place, is_note=True) for row in notes]
    entries.sort(key=lambda entry: entry.place)
    usual = max(chosen, key=chosen.__getitem__, default="lines")
    doubts = [name for name, count in rivals.most_common(3) if count > 0.2 * chosen.total()]
    names = (row.text if row.kind is Kind.HEADING else row.title + row.author for row in rows)
    alternatives = tuple(_alternative(passages, name) for name in doubts)
    return Parsed(entries, usual, count_chinese(text), count_chinese("".join(names)), alternatives)
