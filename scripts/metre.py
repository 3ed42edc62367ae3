"""What the metre of the corpus asks of each line, judged from the characters that have one tone
only. It owes nothing to how polyphones are read, so it can both teach and test that."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from poetry_core.poem.record import Poem, split_like
from poetry_core.prosody.books import book
from poetry_core.prosody.forms import EITHER, LEVEL, OBLIQUE, OPPOSITE, regulated_form
from poetry_core.prosody.scansion import misfits, tone_mark
from poetry_core.prosody.tunes import find_tune, patterns_of, tune_in

BOOK = book("pingshui")
TONE = {character: tone_mark(readings) for character, readings in BOOK.table.items()}
WORST_CI = 0.05  # wrong tones for each character


class MetricalLine(NamedTuple):
    text: str
    pattern: str  # 平, 仄 or 中 for each character
    group: str = ""  # the character that heads its rhyme group, if that is known


def tones_of(text: str) -> str:
    return "".join([TONE.get(character, EITHER) for character in text])


def _beats(length: int, second: str, last: str) -> str:
    """The tones that all the variants of a regulated line share."""
    fourth = OPPOSITE[second] if length == 7 else ""
    opening = EITHER + second + EITHER + fourth
    return opening.ljust(length - 1, EITHER) + last


def _regulated_patterns(poem: Poem, first_second: str) -> list[str]:
    """`first_second` is the tone of the poem's second character, which settles the rest."""
    patterns = []
    for number, line in enumerate(poem.lines):
        second = first_second if number % 4 in (0, 3) else OPPOSITE[first_second]
        last = LEVEL if number % 2 else OBLIQUE
        if number == 0:  # it may end either way
            last = TONE.get(line[-1], EITHER)
        pattern = _beats(len(line), second, last)
        if last == LEVEL:  # a line that ends level has no variant that moves this beat
            pattern = pattern[:-2] + (second if len(line) == 7 else OPPOSITE[second]) + last
        patterns.append(pattern)
    return patterns


def _rhyme_group(poem: Poem) -> str:
    ends = [BOOK.readings(line[-1]) for line in poem.lines[1::2]]
    groups = {readings[0].group[-1] for readings in ends if len(readings) == 1}
    return groups.pop() if len(groups) == 1 else ""


def _regulated_lines(poem: Poem) -> Iterator[MetricalLine]:
    tones = tones_of(poem.text)
    both = [_regulated_patterns(poem, second) for second in (LEVEL, OBLIQUE)]
    fitting = [patterns for patterns in both if not misfits(tones, "".join(patterns))]
    if len(fitting) == 1:
        group = _rhyme_group(poem)
        for number, (line, pattern) in enumerate(zip(poem.lines, fitting[0], strict=True)):
            if pattern[-1] != EITHER:
                yield MetricalLine(line, pattern, group if number % 2 else "")


def _ci_lines(poem: Poem) -> Iterator[MetricalLine]:
    named = find_tune(tune_in(poem.tune))
    alike = [tune for tune in patterns_of(named) if tune.shape == poem.shape] if named else []
    if alike:
        tones = tones_of(poem.text)
        tune = min(alike, key=lambda tune: (len(misfits(tones, tune.pattern)), -tune.poems))
        if len(misfits(tones, tune.pattern)) <= WORST_CI * tune.length:
            yield from map(MetricalLine, poem.lines, split_like(tune.pattern, poem.shape))


def metrical_lines(poems: Iterable[Poem]) -> Iterator[MetricalLine]:
    """The lines of those poems that keep to a regulated form, or to their tune."""
    for poem in poems:
        if poem.tune:
            yield from _ci_lines(poem)
        elif len(poem.lines) > 1 and regulated_form(poem.shape):
            yield from _regulated_lines(poem)
