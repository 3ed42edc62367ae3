"""Build data/parallel-words.tsv from the middle couplets of the 律诗 that the shipped model read:
for each word and each character, those that most often stand opposite it.

python scripts/build_parallel_words.py
"""

from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cache

from poetry_core.corpus import phrases
from poetry_core.corpus.download import get
from poetry_core.paths import write_text
from poetry_core.poem.record import LOST, Poem
from poetry_core.poem.script import is_rare
from poetry_core.poem.words import word_starts
from poetry_core.prosody.books import book
from poetry_core.prosody.forms import form_of
from poetry_core.writing.parallels import PARALLELS
from scripts.splits import split_off_test

FEWEST = 2  # couplets; a pair that was used once may be an accident
MOST = {1: 24, 2: 16}  # partners kept for a character, and for a word

uses = cache(phrases.count)


def couplets(poems: list[Poem]) -> Iterator[tuple[str, str]]:
    """Old-style poems can have a 律诗's shape. Most of them are told by their oblique rhymes."""
    for poem in poems:
        if poem.form not in ("五律", "七律") or LOST in poem.text:
            continue
        if all(True in book("pingshui").tones(line[-1]) for line in poem.lines[1::2]):
            for upper, lower in form_of(poem.shape).parallel:
                yield poem.lines[upper], poem.lines[lower]


def facing_words(upper: str, lower: str) -> Iterator[tuple[str, str]]:
    """A line's last three characters hold one word of two; the commoner reading is taken."""
    pairs = [(upper[at : at + 2], lower[at : at + 2]) for at in word_starts(len(upper))]
    yield from pairs[:-2]
    yield max(pairs[-2:], key=lambda pair: uses(pair[0]) * uses(pair[1]))


def build(poems: list[Poem]) -> None:
    pairs: Counter[tuple[str, str]] = Counter()
    for upper, lower in couplets(poems):
        pairs.update(zip(upper, lower, strict=True))
        pairs.update(facing_words(upper, lower))
    partners: dict[str, Counter[str]] = defaultdict(Counter)
    for (one, other), times in pairs.items():
        if not set(one) & set(other) and not any(map(is_rare, one + other)):
            partners[one][other] += times
            partners[other][one] += times
    rows = []
    for word, counts in sorted(partners.items()):
        best = counts.most_common(MOST[len(word)])
        if cells := [f"{other}{times}" for other, times in best if times >= FEWEST]:
            rows.append(f"{word}\t{' '.join(cells)}\n")
    write_text(PARALLELS, "".join(rows))


if __name__ == "__main__":
    training, _ = split_off_test(get("tang") + get("song") + get("ci"))
    build(training)
