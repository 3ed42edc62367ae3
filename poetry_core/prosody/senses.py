"""Characters with several readings (多音字), and which of them a line can mean.

The neighbours give each sense a score. One near the best is *usual* here, and the writer may use
it; one further off is accepted from a person, with a remark; the rest are ruled out. The checker,
the writer's mask and the pinyin all go by these scores.
"""

from functools import cache, lru_cache
from typing import NamedTuple

from poetry_core.paths import DATA
from poetry_core.poem.clues import Context, clue_rows, clues_for, context_of
from poetry_core.prosody.books import Book, Reading, book, mandarin_rhyme, parts_of, usual_pinyin
from poetry_core.text import Text

READING_CLUES = DATA / "reading-clues.tsv"
# How far behind the best score, in quarters of a nat: about 1 chance in 4, and 1 in 13.
USUAL, POSSIBLE = 4, 10

Readings = tuple[Reading, ...]


class Sense(NamedTuple):
    name: str  # its pinyin or, for a character that senses.tsv lacks, 平 or 仄
    pinyin: str
    groups: str  # of 平水韵, each by the character that heads it
    meaning: Text | None = None
    words: tuple[str, ...] = ()  # typical words, and spellings (髮) that settle the matter


@cache
def labelled_senses() -> dict[str, tuple[Sense, ...]]:
    table: dict[str, tuple[Sense, ...]] = {}
    for row in (DATA / "senses.tsv").read_text(encoding="utf-8").splitlines():
        if not row.startswith("#"):
            character, pinyin, groups, chinese, english, *words = row.split("\t")
            meaning = Text(english, chinese)
            sense = Sense(pinyin, pinyin, groups, meaning, tuple("".join(words).split()))
            table[character] = (*table.get(character, ()), sense)
    return table


@cache
def senses_of(character: str) -> tuple[Sense, ...]:
    """Its labelled senses; failing those, one for each of its tones, the usual one first."""
    if character in labelled_senses():
        return labelled_senses()[character]
    groups: dict[str, str] = {}
    for reading in book("pingshui").readings(character):
        tone = "平" if reading.level else "仄"
        groups[tone] = groups.get(tone, "") + reading.group[-1]
    pinyin = usual_pinyin().get(character, "")
    return tuple(Sense(tone, pinyin, groups[tone]) for tone in groups) or (Sense("", pinyin, ""),)


@cache
def readings_of(character: str, sense: Sense, rhymes: Book) -> Readings:
    """The book's readings of the character in this sense."""
    listed = rhymes.readings(character)
    if rhymes.name == "pingshui":
        found = [reading for reading in listed if reading.group[-1] in sense.groups]
    elif rhymes.name == "cilin":
        old = readings_of(character, sense, book("pingshui"))
        parts = {(part, reading.level) for reading in old for part in parts_of(reading.group)}
        found = [reading for reading in listed if reading.rhyme in parts]
    elif sense.meaning:
        found = [reading for reading in listed if reading.rhyme == mandarin_rhyme(sense.pinyin)]
    else:
        return listed
    if not found:  # an old reading that Mandarin has lost
        return rhymes.readings(character, usual_only=True)
    if not any(reading.usual for reading in found):  # rare for the character, not for the sense
        found[0] = found[0]._replace(usual=True)
    return tuple(found)


@cache
def is_interchangeable(character: str) -> bool:
    """Whether its readings all mean the same (看, 听, 望), so that the metre may have any."""
    first, *others = senses_of(character)
    return bool(others) and all(
        other.meaning and other.meaning == first.meaning for other in others
    )


@cache
def polyphones() -> frozenset[str]:
    """The characters whose neighbours are weighed."""
    return frozenset(clue_rows(READING_CLUES))


def shortfalls(character: str, context: Context, spelling: str = "") -> dict[Sense, int]:
    """How far each sense is behind the best. `spelling` is the character as it was typed, or the
    name of the sense that the poet chose; either may leave only one."""
    senses, clues = senses_of(character), clues_for(READING_CLUES, character)
    for sense in senses if spelling else ():
        if spelling == sense.name or spelling in sense.words:
            return {sense: 0}
    if not clues:
        return dict.fromkeys(senses, 0)
    scores = {sense: clues[sense.name].score(context) for sense in senses}
    best = max(scores.values())
    return {sense: best - score for sense, score in scores.items()}


@lru_cache(maxsize=50_000)
def readings_in(rhymes: Book, character: str, context: Context, spelling: str = "") -> Readings:
    """The readings that are possible here, each marked as usual here or not."""
    is_usual: dict[tuple[str, bool], bool] = {}
    for sense, shortfall in shortfalls(character, context, spelling).items():
        if is_interchangeable(character):
            shortfall = 0
        if shortfall <= POSSIBLE:
            for reading in readings_of(character, sense, rhymes):
                usual = reading.usual and shortfall <= USUAL
                is_usual[reading.rhyme] = is_usual.get(reading.rhyme, False) or usual
    return tuple(Reading(*rhyme, usual) for rhyme, usual in is_usual.items())


def hear(lines: tuple[str, ...], rhymes: Book, spellings: dict[int, str]) -> list[Readings]:
    """The possible readings of every character of a poem. `spellings` are by position."""
    heard: list[Readings] = []
    weighed = polyphones()
    for line in lines:
        for column, character in enumerate(line):
            spelling = spellings.get(len(heard), "")
            if character in weighed or (spelling and len(senses_of(character)) > 1):
                heard.append(readings_in(rhymes, character, context_of(line, column), spelling))
            else:
                heard.append(rhymes.readings(character))
    return heard
