"""The one reading that each character is taken to have, with its pinyin and its meaning."""

from functools import cache, lru_cache
from typing import NamedTuple

from poetry_core.prosody.books import Book, Reading, mandarin_rhyme, usual_pinyin
from poetry_core.prosody.forms import UNKNOWN
from poetry_core.prosody.senses import Ranking, Sense, is_interchangeable, readings_of, senses_of
from poetry_core.text import Text


class Sound(NamedTuple):
    """One way to read a character."""

    name: str  # what to pass to `check_poem` in order to choose it
    pinyin: str  # empty if unknown
    tone: str  # 平, 仄 or ？
    group: str
    meaning: Text | None


def _sound(character: str, sense: Sense, reading: Reading | None, rhymes: Book) -> Sound:
    if reading is None:
        return Sound(sense.name, sense.pinyin, UNKNOWN, "", sense.meaning)
    is_lost_in_mandarin = rhymes.name == "xinyun" and mandarin_rhyme(sense.pinyin) != reading.rhyme
    pinyin = usual_pinyin()[character] if is_lost_in_mandarin else sense.pinyin
    return Sound(sense.name, pinyin, reading.tone, reading.group, sense.meaning)


def sounds_of(character: str, rhymes: Book) -> list[Sound]:
    """One for each of its senses."""
    sounds = []
    for sense in senses_of(character):
        listed = readings_of(character, sense, rhymes)
        sounds.append(_sound(character, sense, listed[0] if listed else None, rhymes))
    return sounds


@cache
def plain_sound(character: str, rhymes: Book) -> Sound | None:
    """Its sound, if it has only one, as most characters do."""
    sounds = sounds_of(character, rhymes)
    return sounds[0] if len(sounds) == 1 and len(rhymes.readings(character)) <= 1 else None


@lru_cache(maxsize=50_000)
def sound_taken(
    character: str, ranking: Ranking | None, rhymes: Book, tone: str, group: str
) -> Sound:
    """Of the senses in the `ranking` (all of them, if there is none), the likeliest that has the
    `tone` and the rhyme `group` which its place asks for."""
    senses = [sense for sense, _ in ranking] if ranking else senses_of(character)
    merits = {}
    for rank, sense in enumerate(senses):
        for reading in readings_of(character, sense, rhymes) or (None,):
            sound = _sound(character, sense, reading, rhymes)
            is_usual = reading is not None and reading.usual
            merits[sound] = sound.tone == tone, sound.group == group, -rank, is_usual
    taken = max(merits, key=merits.__getitem__)
    if is_interchangeable(character) and not group:  # only a rhyme needs 看 to be said as kān
        return taken._replace(pinyin=senses[0].pinyin)
    return taken
