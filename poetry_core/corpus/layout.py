"""Where the poems of a plain text begin and end: rows, then parts, then passages, then poems."""

from collections.abc import Callable
from itertools import pairwise, starmap
from statistics import fmean

from poetry_core.corpus.edges import fills_its_tune, unsure_rows, with_stanzas
from poetry_core.corpus.evidence import has_a_form, keeps_tones, metre, rhyme, stands_alone
from poetry_core.corpus.headings import poems_promised
from poetry_core.corpus.leads import with_leads_apart
from poetry_core.corpus.parsed import Alternative, Entry, Parsed, count_chinese
from poetry_core.corpus.passages import Passage, passages_of
from poetry_core.corpus.rows import BARE, LONGEST_POEM, Row, a_row_a_line, lines_of, read_rows
from poetry_core.corpus.seams import COMMAS, KEPT, runs_on
from poetry_core.corpus.structure import Kind, parts_of
from poetry_core.corpus.verse import STANZA, Flaw, split_verse
from poetry_core.poem.record import FORM_OF_SHAPE, punctuate, shape_of
from poetry_core.prosody.tunes import tune_in

_LONG_FILE = 200  # lines, which are also enough of a sample
_FEW = 6  # poems; a heading over more of them names a section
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


def _is_set_off(piece: list[Row]) -> bool:
    """A blank line under every row sets nothing off."""
    return piece[0].gap > (piece[-1].gap if piece[1:] else 0)


def _is_a_poem(above: list[Row], piece: list[Row]) -> bool:
    """Whether a piece under a title could hardly be a stanza of the one above."""
    lines, is_set_off = lines_of(piece), _is_set_off(piece)
    if fills_its_tune(piece) or (len(lines) >= 8 and metre(lines) > 4 and is_set_off):
        return True
    keeps_the_rhyme = above and len(lines) == 4 and runs_on(above[-1], lines) == KEPT
    is_regulated = metre(lines) > 4 and keeps_tones(lines)
    return (is_set_off or is_regulated) and stands_alone(lines) and not keeps_the_rhyme


def _detect(passage: Passage) -> tuple[str, bool]:
    """The layout, and whether it is in doubt. A title names one poem, unless it counts several,
    or heads a section, or most pieces stand alone and it names no form that they make up."""
    pieces, shape = passage.pieces, shape_of(lines_of(passage.rows))
    count, form = len(shape), FORM_OF_SHAPE.get(shape)
    is_numbered = passage.headings and not passage.headings[-1].text  # it is one of the set
    promised = 0 if is_numbered else poems_promised(passage.title)
    if promised and count > 8 and count in (4 * promised, 8 * promised):
        return "four" if count == 4 * promised else "eight", False
    if len(pieces) in (1, promised):
        return "rhyme", False
    if fills_its_tune(passage.rows) or (form and form in passage.title):
        return "headings", False
    alone = fmean(starmap(_is_a_poem, pairwise([[], *pieces])))
    is_one_row = pieces[0][0].place == pieces[-1][-1].place
    is_section = count > LONGEST_POEM or not (passage.headings or is_one_row)
    if alone <= (0.6 if _is_set_off(pieces[-1]) else 0.7) and not is_section:
        return "headings", alone > 0.4
    if not is_section:  # they may yet be the stanzas of one poem
        return "rhyme", len(pieces) < _FEW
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


def _left_out(rows: list[Row], poems: list[list[Row]], headings: set[Row]) -> list[Entry]:
    taken = headings.union(*poems)
    flaws = {row: Flaw.PROSE for row in rows if row.text and row not in taken}
    flaws |= dict.fromkeys(unsure_rows(rows, poems), Flaw.UNSURE)
    return [Entry(row.text, row.place, flaw=flaw) for row, flaw in flaws.items()]


def _weigh_and_cut(text: str, layout: str) -> Parsed:
    rows = read_rows(text)
    for row in rows[1:] if layout == "one" else ():
        row.heading, row.prose = row.heading - _FAULTY, row.prose - _FAULTY
    parts = with_leads_apart(with_stanzas(parts_of(rows)))
    rows = [row for part in parts for row in part.rows]
    passages = _as_one(rows, passages_of(parts)) if layout == "one" else passages_of(parts)
    entries, doubtful = [], 0
    for passage in passages:
        chosen, in_doubt = _detect(passage) if layout == "auto" else (layout, False)
        cut = _cut(passage, chosen)
        if in_doubt:  # to cut a titled poem is grave enough by itself
            doubtful += len(rows) if passage.headings and len(cut) > 1 else len(passage.rows)
        is_shared = len(cut) < _FEW or poems_promised(passage.title) or tune_in(passage.title)
        title = passage.title if is_shared else ""  # or it names the section
        entries += [_entry(poem, title, passage.author) for poem in cut]
    others = _alternatives(passages, len(entries)) if doubtful > 0.2 * len(rows) else ()
    # A faint heading that heads nothing may have been verse, so it is listed with the notes.
    headings = {row for passage in passages for row in passage.headings[-3:]}
    every_heading = (part.rows[0] for part in parts if part.kind is Kind.HEADING)
    headings |= {row for row in every_heading if row.heading > 4}
    entries += _left_out(rows, [passage.rows for passage in passages], headings)
    entries.sort(key=lambda entry: entry.place)
    in_headings = count_chinese("".join(row.text for row in headings))
    return Parsed(entries, layout, count_chinese(text), in_headings, others)


def _has_a_poem_a_line(raws: list[str]) -> bool:
    """Whether the file is long, and line after line of it has a form and a rhyme of its own."""
    if len(raws) < _LONG_FILE:
        return False
    pairs = [*pairwise(raws)][:: len(raws) // _LONG_FILE]
    sample = [(split_verse(above).lines, split_verse(raw).lines) for above, raw in pairs]
    verse = [(above, lines) for above, lines in sample if len(above) > 1 and len(lines) > 1]
    formed = sum(has_a_form(lines) for _, lines in verse)
    rhymed = sum(rhyme(above[-1], lines[-1]) for above, lines in verse)
    return len(verse) > 0.95 * len(sample) and formed > 0.7 * len(verse) > 2 * rhymed


def read_text(text: str, layout: str) -> Parsed:
    """`layout` is "auto", or the one that the user chose."""
    raws = text.split("\n")
    if layout not in ("auto", "lines") or not _has_a_poem_a_line(raws):
        return _weigh_and_cut(text, layout)
    # The usual file for training. Only its lines that hold more than verse need any weighing.
    bare = {place: raw for place, raw in enumerate(raws, 1) if BARE.fullmatch(raw)}
    rest = "\n".join("" if place in bare else raw for place, raw in enumerate(raws, 1))
    parsed = _weigh_and_cut(rest, "lines")
    entries = parsed.entries + [Entry(raw, place) for place, raw in bare.items()]
    entries.sort(key=lambda entry: entry.place)
    return parsed._replace(entries=entries, characters=count_chinese(text))
