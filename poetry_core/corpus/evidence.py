"""What tells verse from other text: metre, rhyme, tones, tunes and wording.

`points` adds the evidence up. Readings of the same lines are compared by their sums.
"""

import re
from collections.abc import Sequence
from functools import cache
from itertools import pairwise

from poetry_core.poem.record import FORM_OF_SHAPE, Shape, shape_of
from poetry_core.poem.script import simplified
from poetry_core.prosody.books import BOOKS, Reading, Rhyme, book
from poetry_core.prosody.tunes import tunes

METRES = (4, 5, 7)
FULL_STOPS = "。？！"
LONGEST_LINE = 14
_EACH_POEM = -2  # so that, where nothing else decides, fewer poems are the likelier reading
_KEPT_RHYME, _BROKEN_RHYME, _LOOSE_RHYME = 2, -2, 0.5
_NAMED_FORM, _REGULATED = 1, 1.5
_TUNE_LINE, _ODD_LINE = 1, -2

MODERN = re.compile(
    "(?<!的)的(?![的皪])|[们們呢吗嗎]|这[首是本些一]|這[首是本些一]|作者|本[书書]|全[诗詩]|此[诗詩词詞]|表[达達现現]|描[写寫绘繪]"
    "|[读讀]者|作品|[唐宋]代|著名|出版|版[权權]|收[录錄]"
)
_PARTICLES = re.compile("[之也矣曰者而其乎以於于]")
_SPOKEN = re.compile("[的了着这這们們很吗呢吧啊把被就都你她它在是个個么麼些地得和]")


def metre(lines: Sequence[str]) -> int:
    """4, 5 or 7 when every line has that length, else 0."""
    lengths = set(map(len, lines))
    length = lengths.pop() if len(lengths) == 1 else 0
    return length if length in METRES else 0


def usual_length(lines: Sequence[str]) -> tuple[int, int]:
    """The commonest length of a line, and how many lines have it."""
    lengths = list(map(len, lines))
    usual = max(dict.fromkeys(lengths), key=lengths.count)
    return usual, lengths.count(usual)


def is_prose(lines: Sequence[str]) -> bool:
    text = "".join(lines)
    if text.count("平") + text.count("仄") > 0.6 * len(text):  # a tone pattern
        return True
    length, count = usual_length(lines)
    if length in METRES and count > 1 and count >= 0.75 * len(lines):
        return max(map(len, lines)) > 2 * LONGEST_LINE
    if max(map(len, lines)) > LONGEST_LINE:
        return True
    if len(MODERN.findall(text)) > (max(0.03 * len(text), 1) if len(text) > 24 else 0):
        return True
    if len(text) < 30 or 2 * count >= len(lines) > 3:
        return False
    particles = _PARTICLES.findall(text)
    return "兮" not in text and len(particles) > 0.1 * len(text) and len(set(particles)) > 2


def is_spoken(lines: Sequence[str]) -> bool:
    """Whether it reads as modern Chinese, such as a translation: long clauses with small words."""
    text = "".join(lines)
    long_clauses = len(text) > (6.3 if len(text) > 60 else 7.5) * len(lines) and "兮" not in text
    return long_clauses and len(_SPOKEN.findall(text)) > max(0.04 * len(text), 1)


@cache
def _readings(character: str, name: str) -> tuple[Reading, ...]:
    return book(name).readings(simplified(character))


@cache
def _rhymes(character: str) -> frozenset[Rhyme]:
    """Its rhymes in every book, since poets follow any of them."""
    return frozenset(reading.rhyme for name in BOOKS for reading in _readings(character, name))


def rhyme(line: str, other: str) -> bool:
    return not _rhymes(line[-1]).isdisjoint(_rhymes(other[-1]))


@cache
def _tones(character: str) -> frozenset[bool]:
    return frozenset(reading.level for reading in _readings(character, "pingshui"))


def _is_regulated(lines: Sequence[str]) -> bool:
    """A rough test: a named form, level rhymes, and a change of tone from character 2 to 4."""
    if shape_of(lines) not in FORM_OF_SHAPE or not rhyme(lines[1], lines[-1]):
        return False
    changing = sum(len(_tones(line[1]) | _tones(line[3])) == 2 for line in lines)
    return True in _tones(lines[1][-1]) & _tones(lines[-1][-1]) and changing >= 0.75 * len(lines)


@cache
def _tune_shapes() -> frozenset[Shape]:
    return frozenset(tune.shape for tune in tunes().values() if len(tune.shape) > 3)


def stands_alone(lines: Sequence[str]) -> bool:
    """Whether the lines are regulated verse or a tune, and so hardly a part of a longer poem."""
    return _is_regulated(lines) if metre(lines) else has_a_form(lines)


def has_a_form(lines: Sequence[str]) -> bool:
    """Whether the lines are a whole poem by their shape: rhymed couplets in metre, or a tune."""
    if metre(lines) and len(lines) % 2 == 0:
        return len(lines) >= 4 and rhyme(lines[-3], lines[-1])
    return shape_of(lines) in _tune_shapes()


def points(lines: Sequence[str], stops: str) -> float:
    """How well the lines hold together as one whole poem."""
    length = metre(lines)
    if length:
        ends = list(range(1, len(lines), 2))
    else:
        ends = [number for number, stop in enumerate(stops) if stop in FULL_STOPS]
    total: float = _EACH_POEM
    one_rhyme = len(ends) > 1
    for before, end in pairwise(ends):
        if end - before == 2 and len(lines[end - 1]) == len(lines[end]) > 4:  # a couplet
            kept = len(lines[before]) == len(lines[end]) and rhyme(lines[before], lines[end])
            total += _KEPT_RHYME if kept else _BROKEN_RHYME
            one_rhyme &= kept
        else:
            kept = any(rhyme(line, lines[end]) for line in lines[max(end - 3, 0) : end])
            total += _LOOSE_RHYME if kept else -_LOOSE_RHYME
    if length > 4 and len(lines) % 2 == 0:
        if one_rhyme and shape_of(lines) in FORM_OF_SHAPE:
            total += _NAMED_FORM + _REGULATED * _is_regulated(lines)
    elif length != 4 and shape_of(lines) in _tune_shapes():
        total += _TUNE_LINE * len(lines)
    elif len(lines) == 1 or (length and len(lines) % 2):
        total += _ODD_LINE
    return total
