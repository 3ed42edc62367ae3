"""Build data/phrases.npz, titles.tsv and habits.tsv from the poems that the shipped model read.

python scripts/build_phrases.py
"""

import math
from collections import Counter, defaultdict
from itertools import pairwise

import numpy as np

from poetry_core.corpus.download import get
from poetry_core.corpus.phrases import PHRASES, Use, codes_of, count, keys_of
from poetry_core.corpus.words import is_word
from poetry_core.paths import DATA
from poetry_core.poem.record import FORM_OF_SHAPE, Poem
from poetry_core.poem.script import han_only
from poetry_core.poem.words import EMPTY_WORDS, words_of
from poetry_core.writing.ruts import HABITS, HABITUAL
from scripts.shelves import shelf_of, teaching_poems
from scripts.splits import split_off_test

FEWEST_TITLES = 8  # that a word must stand in
LONGEST_TITLE = 8  # longer ones tell of an occasion and name people
IMAGES = 6


def build_phrases(poems: list[Poem]) -> None:
    lines = [line for poem in poems for line in poem.lines if len(line) >= 3]
    codes, ends = codes_of("".join(lines)), np.cumsum([len(line) for line in lines]) - 1
    firsts = np.delete(np.arange(len(codes)), ends)
    all_keys, all_counts = [], []
    for keys, fewest in (
        (keys_of(Use.ANYWHERE, codes), 1),
        (keys_of(Use.ANYWHERE, codes[firsts], codes[firsts + 1]), 3),
        (keys_of(Use.ENDING, codes[ends - 1], codes[ends]), 2),
        (keys_of(Use.ENDING, codes[ends - 2], codes[ends - 1], codes[ends]), 2),
    ):
        distinct, counts = np.unique(keys, return_counts=True)
        all_keys.append(distinct[counts >= fewest])
        all_counts.append(counts[counts >= fewest])
    gaps = np.diff(np.concatenate(all_keys), prepend=0)
    np.savez_compressed(PHRASES, gaps=gaps, counts=np.concatenate(all_counts).astype(np.uint32))


def build_titles(poems: list[Poem]) -> None:
    """For each word that titles use, the words that those poems use far more than others do."""
    by_word: dict[str, list[set[str]]] = defaultdict(list)
    overall: Counter[str] = Counter()
    titled = [(han_only(poem.title.partition(" ")[0]), poem) for poem in poems]
    titled = [(title, poem) for title, poem in titled if len(title) <= LONGEST_TITLE]
    for title, poem in titled:
        if poem.shape in FORM_OF_SHAPE:
            used = {word for line in poem.lines for word in words_of(line)}
            overall.update(used)
            for word in {*title, *map("".join, pairwise(title))}:
                by_word[word].append(used)
    whole_titles = {title for title, _ in titled}
    rows = []
    for word, uses in sorted(by_word.items()):
        if len(uses) < FEWEST_TITLES or not (word in whole_titles or (word[1:] and is_word(word))):
            continue
        counts = Counter(used for poem in uses for used in poem)
        telling = {
            used: seen * math.log(seen / len(uses) * len(titled) / overall[used] / 4)
            for used, seen in counts.items()
            if seen >= 3 and used != word and count(used) >= 20 and not EMPTY_WORDS & set(used)
        }
        best = sorted(telling, key=lambda used: (-telling[used], used))[:IMAGES]
        rows.append(f"{word}\t{' '.join(used for used in best if telling[used] > 4)}\n")
    (DATA / "titles.tsv").write_text("".join(rows), encoding="utf-8", newline="\n")


def build_habits() -> None:
    poems = [poem for poem in teaching_poems() if shelf_of(poem) == "conventional"]
    pairs = Counter(pair for poem in poems for line in poem.lines for pair in pairwise(line))
    rows = [f"{''.join(pair)}\t{uses}\n" for pair, uses in pairs.most_common() if uses > HABITUAL]
    HABITS.write_text("".join(rows), encoding="utf-8", newline="\n")


if __name__ == "__main__":
    training, _ = split_off_test(get("tang") + get("song") + get("ci"))
    build_phrases(training)
    build_titles(training)
    build_habits()
