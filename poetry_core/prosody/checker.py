"""Does a poem keep the rules of the form that is named, or else of the one that it is in?"""

from collections.abc import Iterable, Sequence

from poetry_core.poem.record import Poem
from poetry_core.poem.script import typed
from poetry_core.prosody.craft import remark_on_craft
from poetry_core.prosody.forms import (
    COUPLET,
    Form,
    allows,
    named_form,
    regulated_form,
)
from poetry_core.prosody.judging import best_pattern, judge
from poetry_core.prosody.nearest import (
    align,
    closest_pattern,
    nearest_regulated,
)
from poetry_core.prosody.recognising import as_near_miss, as_uneven_couplet, recognise
from poetry_core.prosody.tunes import patterns_called, tune_in
from poetry_core.prosody.verdict import Verdict, Verse
from poetry_core.text import InputError

__all__ = ["Verdict", "check", "check_poem", "judge", "verse_of"]

Chosen = Iterable[tuple[int, str]]  # positions, each with the name of the reading chosen there


def _as_named_tune(verse: Verse, name: str, book: str) -> Verdict | None:
    patterns = patterns_called(name)
    if as_long := [tune for tune in patterns if tune.length == len(verse.text)]:
        return best_pattern(verse, book, as_long)
    miss = closest_pattern(verse.shape, verse.hearing(book).tones, patterns)
    return as_near_miss(verse, book, miss.form) if miss else None


def _as_named_form(verse: Verse, form: Form, book: str) -> Verdict | None:
    """`form` is not a tune, and is in its usual shape."""
    shape, name = verse.shape, form.name
    if allows(name, shape):
        return judge(verse, Form(name, shape), book)
    if name == COUPLET:
        return as_uneven_couplet(verse, book)
    if sum(shape) == sum(form.shape) and len(shape) < len(form.shape):
        return judge(verse, form, book)  # typed with few stops or none
    if (near := nearest_regulated(shape)) and allows(name, near.shape):
        return as_near_miss(verse, book, Form(name, near.shape))
    if not regulated_form(shape) and align(shape, form):
        return as_near_miss(verse, book, form)
    return None


def _as_named(verse: Verse, name: str, book: str) -> Verdict:
    """A poem that is nothing like the form is refused."""
    shape, form = verse.shape, named_form(name)
    verdict = _as_named_tune(verse, name, book) if form.tune else _as_named_form(verse, form, book)
    if verdict is None:
        raise InputError(
            f"{name} has {sum(form.shape)} characters in {len(form.shape)} lines, and this poem has {sum(shape)} in {len(shape)}.",
            f"{name}共 {len(form.shape)} 句 {sum(form.shape)} 字，这首有 {len(shape)} 句 {sum(shape)} 字。",
        )
    return verdict


def _hint(poem: Poem) -> str:
    """The form that the poem's record, title or punctuation suggests."""
    if named := poem.tune or tune_in(poem.title):
        return named
    upper_clauses = poem.stops.find("；") + 1
    is_halved = 2 * upper_clauses == len(poem.lines) and "。" not in poem.stops[:-1]
    if poem.title.endswith(("联", "聯")) or (is_halved and not regulated_form(poem.shape)):
        return COUPLET
    return ""


def verse_of(poem: Poem, chosen: Chosen = ()) -> Verse:
    spellings = {}
    if poem.typed:
        pairs = enumerate(zip(poem.text, "".join(poem.typed), strict=True))
        spellings = {position: own for position, (plain, own) in pairs if own != plain}
    return Verse(poem.lines, poem.shown, spellings | dict(chosen))


def check_poem(poem: Poem, form: str = "", book: str = "pingshui", chosen: Chosen = ()) -> Verdict:
    """Check a poem against `form`, or against the form that fits it best; its title may name a
    tune. `chosen` are the readings that the poet says are meant."""
    verse = verse_of(poem, chosen)
    if name := typed(form) if form else "":
        verdict = _as_named(verse, name, book)
    else:
        verdict = recognise(verse, book, _hint(poem))
    remark_on_craft(verdict)
    return verdict


def check(lines: Sequence[str], *, form: str = "", book: str = "pingshui") -> Verdict:
    """Check simplified lines."""
    return check_poem(Poem(tuple(lines)), form, book)
