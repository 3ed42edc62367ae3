"""Where the poems of a plain text begin and end: rows, then parts, then passages, then poems."""

from collections.abc import Callable
from itertools import pairwise

from poetry_core.corpus.evidence import keeps_tones, metre, stands_alone
from poetry_core.corpus.headings import poems_promised
from poetry_core.corpus.parsed import Alternative, Entry, Parsed, count_chinese
from poetry_core.corpus.passages import Passage, passages_of
from poetry_core.corpus.rows import LONGEST_POEM, Row, a_row_a_line, lines_of, read_rows
from poetry_core.corpus.seams import COMMAS, KEPT, runs_on
from poetry_core.corpus.structure import Kind, parts_of, without_scraps
from poetry_core.corpus.verse import STANZA
from poetry_core.poem.record import FORM_OF_SHAPE, FORMS, punctuate, shape_of
from poetry_core.prosody.tunes import tune_in

_SECTION = 60  # lines; headings that come less often than this may head sections, and not poems
_FAULTY = 2  # points allowed to the rows of a lone poem: a faulty line is what a checker is for

# For the layouts that a person can choose: whether a row starts a new poem after these rows.
_STARTS: dict[str, Callable[[list[Row], Row], bool]] = {
    "blocks": lambda poem, row: row.gap > 0,
    "gaps": lambda poem, row: row.gap > 1,
    "lines": lambda poem, row: poem[-1].mark not in COMMAS or len(poem[-1].lines) >= 4,
    "four": lambda poem, row: len(poem) == 4,
    "eight": lambda poem, row: len(poem) == 8,
    "pairs": lambda poem, row: len(poem) == 2,
}


def _cut(passage: Passage, layout: str) -> list[list[Row]]:
    if layout not in _STARTS:
        return passage.pieces if layout == "rhyme" else [passage.rows]
    poems: list[list[Row]] = []
    for row in a_row_a_line(passage.rows) if layout in ("four", "eight") else passage.rows:
        if not poems or _STARTS[layout](poems[-1], row):
            poems.append([])
        poems[-1].append(row)
    return poems


def _share_alone(passage: Passage) -> float:
    """The share of its pieces that are poems by themselves. With no gap, tones must show it."""
    count, sample = 0, passage.pieces[:100]
    for above, piece in pairwise([[], *sample]):
        lines, is_set_off = lines_of(piece), not above or piece[0].gap > 0
        if above and runs_on(above[-1], lines) == KEPT and (len(lines) == 4 or not is_set_off):
            continue  # the rest of a 律诗 or 排律
        is_sure = is_set_off or (metre(lines) > 4 and keeps_tones(lines))
        count += passage.fills_its_tune(piece) or (is_sure and stands_alone(lines))
    return count / len(sample)


def _detect(passage: Passage, few_headings: bool) -> tuple[str, bool]:
    """The layout, and whether it is in doubt. A title names one poem, unless it counts several,
    or heads a section, or each piece stands alone."""
    pieces, count = passage.pieces, sum(len(row.lines) for row in passage.rows)
    is_numbered = not passage.headings or not passage.headings[-1].text  # it is one of the set
    promised = 0 if is_numbered else poems_promised(passage.title)
    if promised not in (0, len(pieces)) and count > 8 and count in (4 * promised, 8 * promised):
        return "four" if count == 4 * promised else "eight", False
    if len(pieces) in (1, promised):
        return "rhyme", False
    if passage.fills_its_tune(passage.rows):
        return "headings", False
    alone = _share_alone(passage)
    long = [lines for lines in map(lines_of, pieces[:LONGEST_POEM]) if len(lines) > 4]
    is_one_row = pieces[0][0].place == pieces[-1][-1].place
    is_section = not (passage.headings or is_one_row) or passage.title in FORMS
    is_section |= count > LONGEST_POEM
    is_section |= few_headings and (len(long) > 12 or sum(map(stands_alone, long)) > 2)
    if not is_section and alone <= (0.5 if promised or few_headings else 0.7):
        return "headings", alone > 0.5
    unmarked = sum(not piece[0].gap and len(piece[0].lines) < 4 for piece in pieces[1:])
    return "rhyme", 2 * unmarked >= len(pieces) and alone < 0.7


def _entry(poem: list[Row], title: str, author: str) -> Entry:
    lines, text = lines_of(poem), poem[0].text
    a_stanza_a_row = poem[1:] and metre(lines) < 5 and all(len(row.lines) > 2 for row in poem)
    spacing = min(row.gap for row in poem[1:] or poem) if len(poem[0].lines) < 3 else 0
    for row in poem[1:]:
        text += (STANZA if row.gap > spacing or a_stanza_a_row else "\n") + row.text
    # Regulated verse may bear a tune's name: 浪淘沙.
    tune = tune_in(title) if title and shape_of(lines) not in FORM_OF_SHAPE else ""
    return Entry(text, poem[0].place, title, author, tune)


def _alternatives(passages: list[Passage], taken: int) -> tuple[Alternative, ...]:
    found: dict[int, Alternative] = {}
    for layout in ("headings", "blocks", "rhyme"):
        poems = [poem for passage in passages for poem in _cut(passage, layout)]
        first = punctuate(lines_of(poems[0]))[:64]
        found.setdefault(len(poems), Alternative(layout, "", len(poems), first))
    return tuple(other for other in found.values() if other.poems != taken)


def _as_one(rows: list[Row], passages: list[Passage]) -> list[Passage]:
    """All the verse. If there is none, the longest rows will do: one line, or a 对联 in prose."""
    if passages:
        passages[0].pieces = [passage.rows for passage in passages]
        return passages[:1]
    sizes = {row: count_chinese("".join(row.lines)) for row in rows}
    longest = max(sizes.values(), default=0)
    return [Passage([[row for row in rows if sizes[row] > 0.6 * longest]], [])] if longest else []


def read_text(text: str, layout: str) -> Parsed:
    """`layout` is "auto", or the one that the user chose."""
    rows = read_rows(text)
    if layout == "one":
        for row in rows[1:]:
            row.heading, row.prose = row.heading - _FAULTY, row.prose - _FAULTY
        passages = _as_one(rows, passages_of(parts := parts_of(rows)))
    else:
        passages = passages_of(parts := without_scraps(parts_of(rows)))
    few_headings = sum(len(row.lines) for row in rows) > _SECTION * len(passages)
    entries, doubtful = [], 0
    for passage in passages:
        chosen, in_doubt = _detect(passage, few_headings) if layout == "auto" else (layout, False)
        doubtful += len(passage.rows) * in_doubt
        poems = _cut(passage, chosen)
        is_shared = len(poems) < 6 or poems_promised(passage.title) or tune_in(passage.title)
        title = passage.title if is_shared else ""  # or it names the section
        entries += [_entry(poem, title, passage.author) for poem in poems]
    others = _alternatives(passages, len(entries)) if doubtful > 0.2 * len(rows) else ()
    # A faint heading that heads nothing may have been verse, so it is listed with the notes.
    headings = [part.rows[0] for part in parts if part.kind is Kind.HEADING]
    taken = {row for passage in passages for row in passage.rows + passage.headings[-3:]}
    taken.update(row for row in headings if row.heading > 4)
    notes = [row for row in rows if row.text and row not in taken]
    entries += [Entry(row.text, row.place, is_note=True) for row in notes]
    entries.sort(key=lambda entry: entry.place)
    in_headings = count_chinese("".join(row.text for row in headings if row in taken))
    return Parsed(entries, layout, count_chinese(text), in_headings, others)
