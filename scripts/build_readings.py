"""Build data/reading-clues.tsv: how a polyphone's neighbours tell its readings apart.

Metre labels polyphones for free. In a regulated poem each place leans to one tone: surely in the
even places and at the end, loosely elsewhere. How far it leans is counted on the characters that
have only one tone, and every use of a polyphone is then evidence of that strength. A rhyme also
shows the group. The words in data/senses.tsv give the starting point.
"""

import argparse
import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from poetry_core.corpus.download import get
from poetry_core.paths import write_text
from poetry_core.poem.clues import CLOSES_FOOT, LAST, OPENS_FOOT, PLACES, context_of
from poetry_core.poem.record import FORM_OF_SHAPE, Poem
from poetry_core.poem.script import han_only, simplified
from poetry_core.prosody.books import book
from poetry_core.prosody.senses import READING_CLUES, labelled_senses, readings_of, senses_of
from scripts.clue_fitting import Feature, Use, fit, table_rows
from scripts.splits import is_test

FEWEST_USES = 40  # of a character that senses.tsv lacks
MOST_USES = 20_000  # more only takes longer
WORD = 6.0  # nats for a sense, from a word that senses.tsv gives it
WORD_LEAD = 0.75  # nats
OTHER_TONE, SAME_TONE = -1.0, -3.5  # nats for a later sense; metre cannot correct the second
# Poets so often let 不 stand in a level place that it would seem to be read fǒu, which ends a question.
ONLY_AT_THE_END, NEVER = "不", -20.0
OFF_RHYME = 0.02  # how well a sense of another group explains a rhyme

BOOK = book("pingshui")
TONE = {c: "仄平"[min(BOOK.tones(c))] for c in BOOK.table if len(BOOK.tones(c)) == 1}

LineType = tuple[bool, bool]  # whether its second character is level, and whether its last is


def line_types(poem: Poem) -> list[LineType] | None:
    """What the metre asks of each line, if the poem's one-toned characters keep to it."""
    if poem.shape not in FORM_OF_SHAPE:
        return None
    types = None
    for level_start in (False, True):
        starts = [level_start == (number % 4 in (0, 3)) for number in range(len(poem.lines))]
        wrong = 0
        for number, (line, start) in enumerate(zip(poem.lines, starts, strict=True)):
            barred = "仄平" if start else "平仄"
            wrong += TONE.get(line[1]) == barred[0]
            wrong += len(line) == 7 and TONE.get(line[3]) == barred[1]
            wrong += number > 0 and TONE.get(line[-1]) == "平仄"[number % 2]
        if not wrong:
            if types:
                return None
            types = [(start, number % 2 == 1) for number, start in enumerate(starts)]
    return types


def rhyme_group(poem: Poem) -> str | None:
    ends = [BOOK.readings(line[-1]) for line in poem.lines[1::2]]
    groups = {readings[0].group[-1] for readings in ends if len(readings) == 1}
    return groups.pop() if len(groups) == 1 else None


def metrical_lines(poems: list[Poem]) -> Iterator[tuple[str, LineType, str | None]]:
    """Each line with its type and, if it rhymes, its group. A first line may end either way, so it
    counts only where its last character has one tone."""
    for poem in poems:
        if types := line_types(poem):
            group = rhyme_group(poem)
            for number, line in enumerate(poem.lines):
                level_start, level_end = types[number]
                if number > 0:
                    yield line, types[number], group if level_end else None
                elif line[-1] in TONE:
                    yield line, (level_start, TONE[line[-1]] == "平"), None


def surroundings(line: str, column: int) -> tuple[object, ...]:
    """The place, and the tones on either side."""
    left = line[column - 1] if column else ""
    return len(line), column, TONE.get(left), TONE.get(line[column + 1 : column + 2])


class Leanings:
    """How often a place is level. The neighbours' tones alone predict some of that, and it must
    not be mistaken for sense, so it is counted both with the line's type and without."""

    def __init__(self, lines: list[tuple[str, LineType, str | None]]) -> None:
        self.counts: Counter[tuple[object, ...]] = Counter()
        for line, line_type, _ in lines:
            for column, character in enumerate(line):
                if character in TONE:
                    place = surroundings(line, column)
                    self.counts[place, line_type, TONE[character]] += 1
                    self.counts[place, None, TONE[character]] += 1

    def odds(self, place: tuple[object, ...], line_type: LineType | None) -> float:
        level, oblique = (self.counts[place, line_type, tone] + 1 for tone in "平仄")
        share = min(max(level / (level + oblique), 0.01), 0.99)  # poets and copyists slip
        return share / (1 - share)


def sense_tones(character: str) -> list[bool]:
    return [readings_of(character, sense, BOOK)[0].level for sense in senses_of(character)]


def gather_uses(poems: list[Poem], left_out: str) -> dict[str, Counter[Use]]:
    lines = [entry for entry in metrical_lines(poems) if entry[0] not in left_out]
    leanings = Leanings(lines[::5])
    tones = {c: sense_tones(c) for c in BOOK.table if len(senses_of(c)) > 1}
    uses: dict[str, Counter[Use]] = defaultdict(Counter)
    for line, line_type, group in lines:
        for column, character in enumerate(line):
            if character not in tones or len(uses[character]) >= MOST_USES:
                continue
            place = surroundings(line, column)
            unknowing = leanings.odds(place, None)
            metre = leanings.odds(place, line_type) / unknowing
            evidence = [metre if level else 1.0 for level in tones[character]]
            if group and column == len(line) - 1:
                senses = senses_of(character)
                evidence = [1.0 if group in sense.groups else OFF_RHYME for sense in senses]
            head_start = [math.log(unknowing) * level for level in tones[character]]
            uses[character][Use(context_of(line, column), tuple(evidence), tuple(head_start))] += 1
    return uses


def beliefs_about(character: str) -> dict[Feature, np.ndarray]:
    senses, tones = senses_of(character), sense_tones(character)
    beliefs: dict[Feature, np.ndarray] = defaultdict(lambda: np.zeros(len(senses)))
    for number, sense in enumerate(senses):
        if number:
            is_new_tone = tones[number] not in tones[:number]
            beliefs["always", ""][number] = OTHER_TONE if is_new_tone else SAME_TONE
        for word in sense.words:
            if len(word) == 2 and word[1] == character:
                beliefs["left", word[0]][number] = WORD
            if len(word) == 2 and word[0] == character:
                beliefs["right", word[1]][number] = WORD
    return dict(beliefs)


def uphold_words(character: str, weights: dict[Feature, np.ndarray]) -> None:
    """Inside a line, metre cannot tell two senses of one tone apart (行 xíng and háng), so there a
    labelled word must win, whatever was learned at the ends of lines."""
    tones = sense_tones(character)
    for (side, neighbour), believed in beliefs_about(character).items():
        if side == "always":
            continue
        place = CLOSES_FOOT if side == "left" else OPENS_FOOT
        sense, own = int(believed.argmax()), weights[side, neighbour]
        scores = weights["always", ""] + weights.get(("place", place), 0) + own
        rivals = [
            score
            for other, score in enumerate(scores)
            if other != sense and tones[other] == tones[sense]
        ]
        own[sense] += max([0, *(rival + WORD_LEAD - scores[sense] for rival in rivals)])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("labels", type=Path, help="the test set, whose lines are left out")
    labels = parser.parse_args().labels.read_text(encoding="utf-8")
    left_out = simplified(han_only(re.sub(r"\(.*?\)", "", labels)))
    poems = [poem for poem in get("tang") + get("song") if not is_test(poem)]
    uses = gather_uses(poems, left_out)
    rows = []
    for character in BOOK.table:
        names = [sense.name for sense in senses_of(character)]
        is_known = character in labelled_senses() or uses[character].total() >= FEWEST_USES
        if len(names) > 1 and is_known:
            weights = fit(uses[character], beliefs_about(character), len(names))
            uphold_words(character, weights)
            if character in ONLY_AT_THE_END:
                for place in set(PLACES) - {LAST}:
                    weights["place", place] = np.array([0.0, NEVER])
            rows += table_rows(character, names, weights)
    write_text(READING_CLUES, "\n".join(rows) + "\n")


if __name__ == "__main__":
    main()
