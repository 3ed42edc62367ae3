"""A title or a preface that shares a row with its poem, with no clear mark between the two."""

from collections.abc import Collection, Iterator
from itertools import pairwise

from poetry_core.corpus.edges import is_whole
from poetry_core.corpus.evidence import Lines, fits_a_tune, has_a_form, wording
from poetry_core.corpus.rows import Row, lines_of
from poetry_core.corpus.structure import Kind, Part
from poetry_core.corpus.verse import split_verse
from poetry_core.poem.record import FORM_OF_SHAPE, shape_of
from poetry_core.prosody.tunes import tune_in

_MOST_LINES = 60  # a longer poem has no form that could show where it begins


def _cuts(lines: list[str], count: int) -> Iterator[tuple[Lines, Lines]]:
    """Each way to part a lead from the verse: between the first `count` lines, or inside one."""
    for index in range(1, count):
        yield lines[:index], lines[index:]
    for index, line in enumerate(lines[:2]):
        for size in range(min(len(line) - 2, 7), 2, -1):
            yield [*lines[:index], line[:-size]], [line[-size:], *lines[index + 1 :]]


def _points(lead: Lines, verse: Lines, tune_lengths: Collection[int], is_due: bool) -> float:
    """The surer the form of what is left, the less the lead's own wording has to show."""
    fills_the_tune = len("".join(verse)) in tune_lengths
    if fits_a_tune(verse) and ((fills_the_tune and is_due) or tune_in(lead[-1])):
        return max(wording(lead)) + 8
    if shape_of(verse) in FORM_OF_SHAPE and lead[0] != "君不见":  # that opens ballads
        return max(wording(lead)) + (3 if len(lead) == 1 else 0)
    return max(wording(lead)) - 3 if fills_the_tune else 0


def _take_lead(poem: list[Row], is_due: bool) -> Row | None:
    """Take it off the first row, if that leaves a whole poem. It `is_due` after 浣溪沙·."""
    first, lines = poem[0], lines_of(poem)
    if has_a_form(lines) or len(lines) > _MOST_LINES or (is_whole(poem) and not is_due):
        return None
    cuts = _cuts(lines, len(first.lines))
    points, lead, verse = max((_points(*cut, first.tune_lengths, is_due), *cut) for cut in cuts)
    start = first.text.find(verse[0], len("".join(lead)))
    if points <= 0 or start < 0:
        return None
    row = Row(first.text[:start].rstrip("，, "), heading=points, place=first.place, gap=first.gap)
    first.text, first.gap, first.alike = first.text[start:], 0, 1
    first.lines = split_verse(first.text).lines
    return row


def with_leads_apart(parts: list[Part]) -> list[Part]:
    found = [Part(Kind.HEADING, [Row("")])]
    for part, below in pairwise([*parts, found[0]]):
        first, above = part.rows[0], found[-1]
        begins = above.kind is not Kind.POEM or first.gap or len(first.lines) >= 4
        may_lead = part.kind is Kind.POEM and begins and len(first.lines) > 1
        is_due = above.rows[0].text.endswith("·")
        lead = _take_lead(part.rows, is_due) if may_lead else None
        if may_lead and is_due and not lead and below.kind is Kind.POEM:  # its second stanza
            lead = _take_lead(part.rows + below.rows, is_due)
        if lead and is_due and lead.text.isalpha():
            above.rows[0].text += lead.text
        elif lead:
            found.append(Part(Kind.PROSE if "。" in lead.text else Kind.HEADING, [lead]))
        found.append(part)
    return found[1:]
