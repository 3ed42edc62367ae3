"""The one reading that each character is taken to have, with its pinyin and its meaning."""

from typing import NamedTuple

from poetry_core.poem.clues import context_of
from poetry_core.prosody.books import Book, Reading
from poetry_core.prosody.forms import LEVEL, OBLIQUE, UNKNOWN
from poetry_core.prosody.senses import (
    POSSIBLE,
    Sense,
    is_interchangeable,
    readings_of,
    senses_of,
    shortfalls,
)
from poetry_core.text import Text


class Sound(NamedTuple):
    """One way to read a character."""

    name: str  # what to pass to `check` in order to choose it
    pinyin: str  # empty if unknown
    tone: str  # 平, 仄 or ？
    group: str
    meaning: Text | None


def _sound(sense: Sense, reading: Reading | None) -> Sound:
    if reading is None:
        return Sound(sense.name, sense.pinyin, UNKNOWN, "", sense.meaning)
    tone = LEVEL if reading.level else OBLIQUE
    return Sound(sense.name, sense.pinyin, tone, reading.group, sense.meaning)


def sounds_of(character: str, rhymes: Book) -> list[Sound]:
    """One for each of its senses."""
    sounds = []
    for sense in senses_of(character):
        listed = readings_of(character, sense, rhymes)
        sounds.append(_sound(sense, listed[0] if listed else None))
    return sounds


def sound_taken(
    line: str, column: int, rhymes: Book, tone: str = "", group: str = "", spelling: str = ""
) -> Sound:
    """Of the readings that the sense allows, the likeliest that has the `tone` and the rhyme
    `group` which its place asks for."""
    character = line[column]
    ranked = []
    for sense, shortfall in shortfalls(character, context_of(line, column), spelling).items():
        if is_interchangeable(character):
            shortfall = 0  # so today's reading, the first, is kept unless the metre objects
        if shortfall <= POSSIBLE:
            for reading in readings_of(character, sense, rhymes) or (None,):
                sound = _sound(sense, reading)
                is_usual = reading is not None and reading.usual
                merit = sound.tone == tone, sound.group == group, -shortfall, is_usual
                ranked.append((merit, sound))
    return max(ranked, key=lambda entry: entry[0])[1]
