"""Characters with several readings (多音字), and which of them a line can mean.

The neighbours give each sense a score. One near the best is *usual* here, and the writer may use
it; one further off is accepted from a person, with a remark; the rest are ruled out. The checker,
the writer's mask and the pinyin all go by these scores.
"""

from dataclasses import dataclass
from functools import cache
from operator import itemgetter

from poetry_core.paths import DATA
from poetry_core.poem.clues import Clues, Context, clue_rows, clues_for, context_of
from poetry_core.prosody.books import (
    Book,
    Reading,
    Rhyme,
    book,
    mandarin_rhyme,
    parts_of,
    usual_pinyin,
)
from poetry_core.text import Text

READING_CLUES = DATA / "reading-clues.tsv"
# How far behind the best score, in quarters of a nat: about 1 chance in 4, and 1 in 13.
USUAL, POSSIBLE = 4, 10

Readings = tuple[Reading, ...]


@dataclass(frozen=True, eq=False)  # each is made once, so it is quickly hashed by its identity
class Sense:
    name: str  # its pinyin or, for a character that senses.tsv lacks, 平 or 仄
    pinyin: str
    groups: str  # of 平水韵, each by the character that heads it
    meaning: Text | None = None
    words: tuple[str, ...] = ()  # typical words, and spellings (髮) that settle the matter


# The possible senses, likeliest first, and whether each is usual.
Ranking = tuple[tuple[Sense, bool], ...]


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
        groups[reading.tone] = groups.get(reading.tone, "") + reading.group[-1]
    pinyin = usual_pinyin().get(character, "")
    return tuple(Sense(tone, pinyin, groups[tone]) for tone in groups) or (Sense("", pinyin, ""),)


def _listed_in(character: str, sense: Sense, rhymes: Book) -> list[Reading]:
    """A sense names its groups of 平水韵. Those of 词林正韵 follow from them, and those of 中华新韵
    from its pinyin."""
    listed = rhymes.readings(character)
    if rhymes.name == "pingshui":
        return [reading for reading in listed if reading.group[-1] in sense.groups]
    if rhymes.name == "cilin":
        old = readings_of(character, sense, book("pingshui"))
        parts = {(part, reading.level) for reading in old for part in parts_of(reading.group)}
        return [reading for reading in listed if reading.rhyme in parts]
    today = senses_of(character)[0] if is_interchangeable(character) else sense
    return [reading for reading in listed if reading.rhyme == mandarin_rhyme(today.pinyin)]


@cache
def readings_of(character: str, sense: Sense, rhymes: Book) -> Readings:
    """The book's readings of the character in this sense."""
    if rhymes.name == "xinyun" and not sense.meaning:  # only a labelled sense has its own pinyin
        return rhymes.readings(character)
    found = _listed_in(character, sense, rhymes)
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


@cache
def _clues_of(character: str) -> list[tuple[Sense, Clues]]:
    """Empty where the neighbours make no difference."""
    clues = clues_for(READING_CLUES, character)
    if not clues or is_interchangeable(character):
        return []
    return [(sense, clues[sense.name]) for sense in senses_of(character)]


def _tone_of(character: str, sense: Sense) -> str:
    readings = readings_of(character, sense, book("pingshui"))
    return readings[0].tone if readings else "仄"


def rank_senses(character: str, context: Context, spelling: str = "") -> Ranking:
    """`spelling` is the character as it was typed, or the name or the tone of the sense that the poet
    chose; any of them may leave only one."""
    for sense in senses_of(character) if spelling else ():
        if spelling in (sense.name, *sense.words, _tone_of(character, sense)):
            return ((sense, True),)
    scored = [(clues.score(context), sense) for sense, clues in _clues_of(character)]
    if not scored:
        return tuple([(sense, True) for sense in senses_of(character)])
    scored.sort(key=itemgetter(0), reverse=True)
    best, _ = scored[0]
    return tuple(
        [(sense, best - score <= USUAL) for score, sense in scored if best - score <= POSSIBLE]
    )


def rank_polyphones(lines: tuple[str, ...], spellings: dict[int, str]) -> dict[int, Ranking]:
    """By position, as the `spellings` are."""
    rankings, weighed, position = {}, polyphones(), 0
    for line in lines:
        for column, character in enumerate(line):
            if character in weighed or (position in spellings and len(senses_of(character)) > 1):
                context = context_of(line, column)
                rankings[position] = rank_senses(character, context, spellings.get(position, ""))
            position += 1
    return rankings


@cache
def _readings_among(rhymes: Book, character: str, ranking: Ranking) -> Readings:
    is_usual: dict[Rhyme, bool] = {}
    for sense, sense_is_usual in ranking:
        for reading in readings_of(character, sense, rhymes):
            usual = reading.usual and sense_is_usual
            is_usual[reading.rhyme] = is_usual.get(reading.rhyme, False) or usual
    return tuple(Reading(*rhyme, usual) for rhyme, usual in is_usual.items())


def readings_in(rhymes: Book, character: str, context: Context) -> Readings:
    """The readings that are possible here, each marked as usual here or not."""
    return _readings_among(rhymes, character, rank_senses(character, context))


def readings_at_each(text: str, rankings: dict[int, Ranking], rhymes: Book) -> list[Readings]:
    table = rhymes.table
    heard = [table.get(character, ()) for character in text]
    for position, ranking in rankings.items():
        heard[position] = _readings_among(rhymes, text[position], ranking)
    return heard


def hear(lines: tuple[str, ...], rhymes: Book, spellings: dict[int, str]) -> list[Readings]:
    """The possible readings of every character of a poem."""
    return readings_at_each("".join(lines), rank_polyphones(lines, spellings), rhymes)
