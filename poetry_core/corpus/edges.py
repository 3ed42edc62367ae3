"""Where a poem ends, when no form shows it. A doubtful row stays with its poem or is reported, so
that a poem is never cut short in silence."""

from collections.abc import Iterator
from itertools import dropwhile, pairwise

from poetry_core.corpus.evidence import fits_a_tune, has_a_form, loose_metre, metre, rhyme
from poetry_core.corpus.rows import SURE, Row, lines_of
from poetry_core.corpus.structure import Kind, Part
from poetry_core.poem.record import FORM_OF_SHAPE, shape_of
from poetry_core.prosody.tunes import tune_in

_CLEAR_VERSE = -0.3  # points for prose, for each character
_ENOUGH = 40  # rows to show how a poem is built


def fills_its_tune(rows: list[Row]) -> bool:
    lengths = rows[0].tune_lengths
    return bool(lengths) and len("".join(lines_of(rows))) in lengths


def is_whole(rows: list[Row]) -> bool:
    return has_a_form(lines_of(rows)) or fills_its_tune(rows)


def _has_room(poem: list[Row]) -> bool:
    """Whether it could as well be longer, which a 绝句, a 律诗 or a ci could not."""
    lines = lines_of(poem)
    return not (shape_of(lines) in FORM_OF_SHAPE or fits_a_tune(lines) or fills_its_tune(poem))


def _belongs(row: Row, poem: list[Row], gap: int) -> bool:
    """Whether a row in the words of prose is a faulty couplet of the poem, or a stanza that keeps
    its rhyme or its four-character beat."""
    if not row.lines or not row.mark or row.label or row.prose >= SURE:
        return False
    poem = poem[-_ENOUGH:]
    lines, shape = lines_of(poem), shape_of(row.lines)
    rhymed = [rhyme(line, lines[-1]) for line in row.lines]
    if (length := metre(lines)) > 4:
        is_a_couplet = len(shape) <= 2 and abs(sum(shape) - 2 * length) <= 2
        return is_a_couplet and gap <= poem[-1].gap and (length in shape or rhymed == [True])
    in_fours = all(part.count(4) >= len(part) / 2 for part in (shape, shape_of(lines)))
    return len(shape) > 3 and (in_fours or sum(rhymed) > len(shape) / 2) and _has_room(poem)


def with_stanzas(parts: list[Part]) -> list[Part]:
    """Each poem takes in the rows above and below it that are built like it."""
    found = [Part(Kind.HEADING, [Row("")])]
    for part in parts:
        rows, is_a_poem = part.rows, part.kind is Kind.POEM
        while is_a_poem and found[-1].kind is not Kind.POEM:
            if not _belongs(found[-1].rows[0], rows, rows[0].gap):
                break
            rows[:0] = found.pop().rows
        is_below = not is_a_poem and found[-1].kind is Kind.POEM
        if is_below and _belongs(rows[0], found[-1].rows, rows[0].gap):
            found[-1].rows += rows
        else:
            found.append(part)
    return found[1:]


def _is_a_remark(piece: list[Row], poem: list[Row]) -> bool:
    lines = lines_of(piece)
    if is_whole(piece) or loose_metre(lines) or _belongs(piece[0], poem, 0):
        return False
    return len(lines) < 3 or sum(row.prose for row in piece) > _CLEAR_VERSE * len("".join(lines))


def without_remarks(pieces: list[list[Row]]) -> list[list[Row]]:
    """Beside a whole poem, a piece with no form, no metre and faint wording is a preface or a note."""
    poems = [piece for piece in pieces if is_whole(piece) or loose_metre(lines_of(piece))]
    if not poems or is_whole([row for piece in pieces for row in piece]):
        return pieces
    kept = list(dropwhile(lambda piece: _is_a_remark(piece, poems[0]), pieces))
    while _is_a_remark(kept[-1], poems[-1]):
        kept.pop()
    return kept


def mended(pieces: list[list[Row]]) -> list[list[Row]]:
    """Where the file seldom parts its poems, a cut stands only between two whole ones."""
    found = [[*pieces[0]]]
    for above, piece in pairwise(pieces):
        if piece[0].habit <= 0 or (is_whole(above) and is_whole(piece)):
            found.append([])
        found[-1] += piece
    return found


def unsure_rows(rows: list[Row], poems: list[list[Row]]) -> Iterator[Row]:
    """Those that are no poem's, but touch a poem that has room for them and are typed like it.
    And those cut from a poem's own row."""
    poem_of = {row: poem for poem in poems for row in poem}
    for above, below in pairwise(rows):
        touches = below.alike or (above.mark and below.mark and not below.gap)
        if touches and (above in poem_of) != (below in poem_of):
            inside, outside = (above, below) if above in poem_of else (below, above)
            is_faint = outside.prose < SURE / 4 and not tune_in(outside.text)
            is_cut_off = outside.place == inside.place
            if is_faint and (is_cut_off or _has_room(poem_of[inside])):
                yield outside
