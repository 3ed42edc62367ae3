"""Build data/reading-clues.tsv: how a polyphone's neighbours tell its readings apart.

Metre labels polyphones for free. In a regulated poem or a ci each place leans to one tone: surely
in the even places and at the end, loosely elsewhere. How far it leans is counted on the characters
that have only one tone, and every use of a polyphone is then evidence of that strength. A rhyme
also shows the group. The words in data/senses.tsv add what metre cannot show.
"""

import argparse
import math
import re
from collections import Counter, defaultdict
from pathlib import Path

import numpy as np
from scipy.special import log_softmax, logsumexp

from poetry_core.corpus.download import get
from poetry_core.paths import write_text
from poetry_core.poem.clues import (
    CLOSES_FOOT,
    LAST,
    OPENS_FOOT,
    PLACES,
    SECOND_LAST,
    THIRD_LAST,
    context_of,
)
from poetry_core.poem.script import han_only, simplified
from poetry_core.prosody.forms import LEVEL, OBLIQUE, OPPOSITE
from poetry_core.prosody.senses import (
    READING_CLUES,
    is_interchangeable,
    labelled_senses,
    readings_of,
    senses_of,
)
from scripts.clue_fitting import Embeddings, Use, Weights, embed, fit, table_rows
from scripts.metre import BOOK, MetricalLine, metrical_lines, tones_of
from scripts.splits import is_held_out, is_test

FEWEST_USES = 40  # of a character that senses.tsv lacks
WORD = 4.0  # nats for a sense, from a word that senses.tsv gives it
# The lead of a labelled word, in nats: at least, and where no poem speaks against it.
LEAST_LEAD, FULL_LEAD = 0.5, 3.0
WORD_USES = 6  # a label counts for so many uses in poems
WORD_PLACES = {"left": (CLOSES_FOOT, LAST), "right": (OPENS_FOOT, SECOND_LAST)}
OTHER_TONE, SAME_TONE = -1.0, -3.5  # nats for a later sense; metre cannot correct the second
# Poets so often let 不 stand in a level place that it would seem to be read fǒu, which ends a question.
ONLY_AT_THE_END, NEVER = "不", -20.0
RARE, DOUBTFUL = -2.0, -0.75  # nats behind the commonest sense
OFF_RHYME = 0.02  # how well a sense of another group explains a rhyme

Surroundings = tuple[int, int, str, str]  # a line's length, a column, and the tones on either side


def surroundings(tones: str, column: int) -> Surroundings:
    left = tones[column - 1] if column else ""
    return len(tones), column, left, tones[column + 1 : column + 2]


class Leanings:
    """How often a place is level. The neighbours' tones alone predict some of that, and it must
    not be mistaken for sense, so it is counted both with the line's pattern and without."""

    def __init__(self, lines: list[MetricalLine]) -> None:
        self.counts: Counter[tuple[Surroundings, str, str]] = Counter()
        for line in lines:
            tones = tones_of(line.text)
            for column, tone in enumerate(tones):
                if tone in OPPOSITE:
                    place = surroundings(tones, column)
                    self.counts[place, line.pattern, tone] += 1
                    self.counts[place, "", tone] += 1

    def odds(self, place: Surroundings, pattern: str = "") -> float:
        level, oblique = (self.counts[place, pattern, tone] + 1 for tone in (LEVEL, OBLIQUE))
        share = min(max(level / (level + oblique), 0.01), 0.99)  # poets and copyists slip
        return share / (1 - share)


def sense_tones(character: str) -> list[bool]:
    return [readings_of(character, sense, BOOK)[0].level for sense in senses_of(character)]


def use_of(line: MetricalLine, column: int, leanings: Leanings, levels: list[bool]) -> Use:
    """`levels` says which of the character's senses are level."""
    place = surroundings(tones_of(line.text), column)
    unknowing = leanings.odds(place)
    metre = leanings.odds(place, line.pattern) / unknowing
    evidence = [metre if level else 1.0 for level in levels]
    if line.group and column == len(line.text) - 1:
        senses = senses_of(line.text[column])
        evidence = [1.0 if line.group in sense.groups else OFF_RHYME for sense in senses]
    head_start = [math.log(unknowing) * level for level in levels]
    return Use(context_of(line.text, column), tuple(evidence), tuple(head_start))


def gather_uses(lines: list[MetricalLine]) -> dict[str, Counter[Use]]:
    """All of them, however weak: those with strong evidence alone would lean to one tone."""
    leanings = Leanings(lines[::3])
    levels = {c: sense_tones(c) for c in BOOK.table if len(senses_of(c)) > 1}
    uses: dict[str, Counter[Use]] = defaultdict(Counter)
    for line in lines:
        for column, character in enumerate(line.text):
            if character in levels:
                uses[character][use_of(line, column, leanings, levels[character])] += 1
    return uses


def beliefs_about(character: str) -> Weights:
    senses, tones = senses_of(character), sense_tones(character)
    beliefs: Weights = defaultdict(lambda: np.zeros(len(senses)))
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


def base_scores(weights: Weights, place: int) -> np.ndarray:
    return weights["always", ""] + weights.get(("place", place), 0)


def share_out_tones(character: str, weights: Weights) -> None:
    """Only a rhyme tells two senses of one tone apart (殷 yīn and yān), and the sense that rhymes
    most need not be the commoner inside a line. There, the first keeps most of their tone."""
    levels = np.array(sense_tones(character))
    for place in set(PLACES) - {LAST}:
        scores = base_scores(weights, place)
        for alike in (levels, ~levels):
            if alike.any():
                shares = log_softmax([0.0] + [SAME_TONE] * (alike.sum() - 1))
                scores[alike] = logsumexp(scores[alike]) + shares
        weights["place", place] = scores - weights["always", ""]


def doubt_rare_senses(weights: Weights) -> None:
    """A set phrase in a liberty of the metre (闻捣衣) looks like a rare reading of its first
    character. So where a sense seldom begins a word, only a label lets the next character put it in
    the lead."""
    opening = base_scores(weights, OPENS_FOOT)
    commonest = int(opening.argmax())
    is_rare = opening - opening[commonest] < RARE
    for (side, _), own in weights.items():
        if side == "right":
            highest = opening[commonest] + own[commonest] + DOUBTFUL - opening
            own[is_rare] = np.minimum(own, np.maximum(highest, own[commonest]))[is_rare]


def word_lead(uses: Counter[Use], side: str, neighbour: str, sense: int) -> float:
    """The less, the more poems have the same two characters in another sense (苦难, 不胜)."""
    agreeing, opposing = WORD_USES, WORD_USES / math.exp(FULL_LEAD)
    for use, count in uses.items():
        if getattr(use.context, side) == neighbour and use.context.place in WORD_PLACES[side]:
            if use.evidence[sense] < max(use.evidence):
                opposing += count
            elif use.evidence.count(max(use.evidence)) == 1:
                agreeing += count
    return min(max(math.log(agreeing / opposing), LEAST_LEAD), FULL_LEAD)


def uphold_words(character: str, weights: Weights, uses: Counter[Use]) -> None:
    """Metre says little about a word's first character, and nothing about a modern word. So a
    labelled word must lead, whatever was learned."""
    for (side, neighbour), believed in beliefs_about(character).items():
        if side == "always":
            continue
        sense, own = int(believed.argmax()), weights[side, neighbour]
        due = word_lead(uses, side, neighbour, sense)
        for place in WORD_PLACES[side]:
            scores = base_scores(weights, place) + own
            own[sense] += max(0, due - scores[sense] + np.delete(scores, sense).max())


def keep_rare_from_opening(character: str, weights: Weights) -> None:
    """A sense that seldom closes a foot, and begins no labelled word (闻 wèn), is no likelier to
    open one, whatever the weak evidence there adds up to."""
    closing = base_scores(weights, CLOSES_FOOT) - base_scores(weights, CLOSES_FOOT)[0]
    for number, sense in enumerate(senses_of(character)):
        begins_a_word = any(word.startswith(character) for word in sense.words)
        if closing[number] < RARE and not begins_a_word:
            for place in (OPENS_FOOT, THIRD_LAST):
                scores = base_scores(weights, place)
                weights["place", place][number] -= max(
                    0, scores[number] - scores[0] - closing[number]
                )


def weights_for(character: str, uses: Counter[Use], embeddings: Embeddings) -> Weights:
    if is_interchangeable(character):  # no neighbour could rule one of its readings out
        return {}
    has_much_to_learn = character in labelled_senses() and len(set(sense_tones(character))) > 1
    weights = fit(uses, beliefs_about(character), embeddings if has_much_to_learn else {})
    share_out_tones(character, weights)
    doubt_rare_senses(weights)
    uphold_words(character, weights, uses)
    keep_rare_from_opening(character, weights)
    if character in ONLY_AT_THE_END:
        for place in set(PLACES) - {LAST}:
            weights["place", place] = np.array([0.0, NEVER])
    return weights


def clue_table(uses: dict[str, Counter[Use]], embeddings: Embeddings) -> str:
    rows = []
    for character in BOOK.table:
        names = [sense.name for sense in senses_of(character)]
        is_known = character in labelled_senses() or uses[character].total() >= FEWEST_USES
        if len(names) > 1 and is_known:
            weights = weights_for(character, uses[character], embeddings)
            rows += table_rows(character, names, weights)
    return "\n".join(rows) + "\n"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("labels", type=Path, help="the test set, whose lines are left out")
    labels = parser.parse_args().labels.read_text(encoding="utf-8")
    left_out = simplified(han_only(re.sub(r"\(.*?\)", "", labels)))
    ci = [poem for poem in get("ci") if not is_held_out(poem)]
    poems = [poem for poem in get("tang") + ci + get("song") if not is_test(poem)]
    embeddings = embed([line for poem in poems for line in poem.lines])
    lines = [line for line in metrical_lines(poems) if line.text not in left_out]
    write_text(READING_CLUES, clue_table(gather_uses(lines), embeddings))


if __name__ == "__main__":
    main()
