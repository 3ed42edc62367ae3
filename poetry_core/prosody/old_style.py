"""Old-style verse (古体诗). It has no tone rules, but its rhymes still show how a polyphone is read."""

from poetry_core.poem.record import ends_of
from poetry_core.prosody.books import book
from poetry_core.prosody.forms import Form
from poetry_core.prosody.judging import finished
from poetry_core.prosody.senses import readings_of
from poetry_core.prosody.verdict import Finding, Verdict, Verse
from poetry_core.text import Text


def _rhyming_sense(verse: Verse, end: int, beside: list[int]) -> str:
    """The name of the likeliest sense at `end` that rhymes with a character `beside` it, if any.
    Old-style rhyme is about as loose as 词林正韵."""
    loose = book("cilin")
    rhymes = {
        reading.rhyme
        for at in beside
        for reading in loose.readings(verse.text[at], usual_only=True)
    }
    for sense, _ in verse.rankings[end]:
        if any(reading.rhyme in rhymes for reading in readings_of(verse.text[end], sense, loose)):
            return sense.name
    return ""


def _read_by_rhyme(verse: Verse) -> Verse:
    """A polyphone that ends a couplet is read so as to rhyme with the couplet before or after."""
    ends, settled = ends_of(verse.shape)[1::2], {}
    for number, end in enumerate(ends):
        if len(verse.rankings.get(end, ())) < 2:
            continue
        beside = [at for at in ends[max(number - 1, 0) : number + 2] if at != end]
        if name := _rhyming_sense(verse, end, beside):
            settled[end] = name
    return Verse(verse.lines, verse.typed, verse.spellings | settled) if settled else verse


def as_old_style(verse: Verse, book_name: str, why: Text) -> Verdict:
    """`why` says what keeps it from being regulated verse."""
    verdict = Verdict(_read_by_rhyme(verse), Form("", verse.shape), book_name)
    message = Text(
        f"{why.en} Old-style verse has no tone rules to check.", f"{why.zh}古体诗不讲平仄。"
    )
    verdict.faults.append(Finding("体裁", None, message))
    return finished(verdict)
