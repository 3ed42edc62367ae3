"""Finding a phrase in a block of UTF-8. Every candidate is moved on together, a character at a
time, so that 不, with 200,000 uses, costs little more than a rare word."""

import re
from typing import NamedTuple

import numpy as np
import numpy.typing as npt

from poetry_core.corpus.phrases import Integers
from poetry_core.poem.glosses import characters_for
from poetry_core.poem.script import HAN, han_only, simplified, tidy
from poetry_core.text import InputError, Text, require_range

Bytes = npt.NDArray[np.uint8]

LONGEST_PHRASE = 60
_LONGEST_LINE = 7  # of regulated verse; a longer phrase may have lost its punctuation
_SPACE = ord(" ")  # it parts lines; a tab and a line feed, which end the verse, come before it
_FOUR_BYTE_LEAD = 0xF0  # a Chinese character has three bytes, unless it begins like this


class Phrase(NamedTuple):
    given: bytes  # its characters, as they were typed
    spellings: list[set[bytes]]  # for each character, those that count as it
    may_cross_lines: bool

    @classmethod
    def parse(cls, text: str) -> "Phrase":
        pieces = re.findall(f"[{HAN}]+", tidy(text))
        given = "".join(pieces)
        if not given or re.search("[A-Za-z0-9]", text):
            raise InputError(
                "Give a phrase in Chinese characters, such as 西风.", "请输入汉字词句，如“西风”。"
            )
        require_range(Text("A phrase's length", "词句字数"), len(given), 1, LONGEST_PHRASE)
        # Simplifying depends on the neighbours (乾坤, but 干), and a line has more than the phrase.
        spellings = [
            {character.encode(), in_phrase.encode(), simplified(character).encode()}
            for character, in_phrase in zip(given, simplified(given), strict=True)
        ]
        return cls(given.encode(), spellings, len(pieces) > 1 or len(given) > _LONGEST_LINE)


def phrase_meant(text: str) -> str:
    """An English word stands for its commonest character. What cannot be searched is refused."""
    if not han_only(text) and (meant := characters_for(text)):
        return meant[0]
    Phrase.parse(text)
    return text


class Matches(NamedTuple):
    starts: Integers  # in bytes
    stops: Integers


def has(data: Bytes, places: Integers, spelling: bytes) -> npt.NDArray[np.bool_]:
    found = np.ones(len(places), bool)
    for offset, byte in enumerate(spelling):
        found &= data.take(places + offset, mode="clip") == byte
    return found


def _extend(data: Bytes, matches: Matches, spellings: set[bytes]) -> Matches:
    """Those that go on with one of the spellings."""
    sizes = np.zeros_like(matches.stops)
    for spelling in spellings:
        sizes[has(data, matches.stops, spelling)] = len(spelling)
    goes_on = sizes > 0
    return Matches(matches.starts[goes_on], (matches.stops + sizes)[goes_on])


def find(data: Bytes, phrase: Phrase) -> Matches:
    first, *others = phrase.spellings
    # A character's last byte is the most telling: the first is nearly the same in all of them.
    likely = [np.flatnonzero(data == spelling[-1]) + 1 - len(spelling) for spelling in first]
    starts = np.concatenate(likely)
    matches = _extend(data, Matches(starts, starts), first)
    for spellings in others:
        if phrase.may_cross_lines:
            matches = Matches(matches.starts, matches.stops + (data[matches.stops] == _SPACE))
        matches = _extend(data, matches, spellings)
    return matches


def is_break(data: Bytes, places: Integers) -> npt.NDArray[np.bool_]:
    """Place -1 is a break too, as a block ends with a line feed."""
    return data[places] <= _SPACE


def locate(data: Bytes, starts: Integers) -> tuple[Integers, Integers]:
    """For places in verse: where each one's line starts, and its column from 0."""
    line_starts, columns = starts.copy(), np.zeros_like(starts)
    moving = np.flatnonzero(~is_break(data, line_starts - 1))
    while len(moving):
        is_wide = data[line_starts[moving] - 4] >= _FOUR_BYTE_LEAD
        line_starts[moving] -= np.where(is_wide, 4, 3)
        columns[moving] += 1
        moving = moving[~is_break(data, line_starts[moving] - 1)]
    return line_starts, columns
