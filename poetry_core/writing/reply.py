"""Answering a poem in its own rhyme characters (次韵)."""

import re
from typing import NamedTuple

from poetry_core.poem.record import Poem
from poetry_core.poem.script import HAN, as_typed, simplified
from poetry_core.prosody.books import book
from poetry_core.prosody.checker import check_poem
from poetry_core.prosody.forms import COUPLET, Form
from poetry_core.text import InputError

_LINE = re.compile(f"[{HAN}□]+")
_STOP = re.compile("[，。？！；,?!;]")
_ASIDE = re.compile(r"[（(\[【〔].*?[）)\]】〕]|(?m:^\s*\d+[.、])")
_MOST_HEADINGS = 3  # a title, an author and a dynasty


class Original(NamedTuple):
    form: Form
    rhymes: dict[int, str]  # its rhyme characters as typed, by position


def _poem(rows: list[str], title: str) -> Poem:
    lines = _LINE.findall(" ".join(rows))
    return Poem(tuple(map(simplified, lines)), title=title).shown_as(lines)


def _headings(rows: list[str]) -> int:
    """How many of the first rows are unlike the verse: with no stops where it has them, or else of
    another length than all its lines."""
    count = 0
    has_stops = any(map(_STOP.search, rows))
    body_lengths = {len(line) for line in _LINE.findall(" ".join(rows[len(rows) // 2 :]))}
    while count < min(_MOST_HEADINGS, len(rows) - 1):
        row = rows[count]
        lengths = {len(line) for line in _LINE.findall(row)}
        if has_stops and _STOP.search(row):
            break
        is_like_verse = lengths <= body_lengths or len(body_lengths) > 1
        if not has_stops and is_like_verse and not re.search("[《·・]", row):
            break
        count += 1
    return count


def _read(text: str, book_name: str) -> Poem:
    """Where headings cannot be told by their looks, a known form decides."""
    rows = [row for row in _ASIDE.sub("", as_typed(text)).splitlines() if _LINE.search(row)]
    if len(_LINE.findall(" ".join(rows))) < 2:
        raise InputError(
            "The poem to answer needs at least two lines of Chinese characters.",
            "要和的原作至少须有两句。",
        )
    title = rows[0].strip(" 《》")
    likeliest = _headings(rows)
    counts = [likeliest]
    if not any(map(_STOP.search, rows)):
        counts += range(min(_MOST_HEADINGS, len(rows) - 3))
    poems = [_poem(rows[count:], title if count else "") for count in counts]
    for poem in poems:
        if check_poem(poem, book=book_name).form.name:
            return poem
    return poems[0]


def _old_style_rhymes(poem: Poem) -> list[int]:
    """The even lines, and any odd line that opens a rhyme: the first, or one at a change of rhyme."""
    ends = Form("", poem.shape).ends
    sounds = [{r.rhyme for r in book("cilin").readings(line[-1])} for line in poem.lines]
    rhyming = []
    for line, end in enumerate(ends):
        if line % 2 or line == len(ends) - 1 or sounds[line] & sounds[line + 1]:
            rhyming.append(end)
    return rhyming


def original(text: str, book_name: str) -> Original:
    poem = _read(text, book_name)
    verdict = check_poem(poem, book=book_name)
    form, positions = verdict.form, verdict.rhyme_positions
    if not positions:
        positions = form.ends[-1:] if form.name == COUPLET else _old_style_rhymes(poem)
    return Original(form, {position: verdict.typed_text[position] for position in positions})
