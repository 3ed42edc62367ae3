"""Build data/word-classes.tsv: which kinds of character face each other in a parallel couplet.

The middle couplets of 律诗 are nearly all parallel, and the last ones nearly never. Characters
that face the same partners are put in one class, and each pair of classes is scored by how much
oftener it is met in a middle couplet than in a last one.
"""

import numpy as np
from sklearn.cluster import KMeans
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd

from poetry_core.corpus.download import get
from poetry_core.models.vocabulary import Vocabulary
from poetry_core.paths import write_text
from poetry_core.prosody.craft import WORD_CLASSES
from scripts.splits import is_test

CHARACTERS, DIMENSIONS, CLASSES = 3500, 64, 80
SMOOTHING = 5  # pairs added to every count


def facing_counts(couplets: list[tuple[str, ...]], vocabulary: Vocabulary) -> np.ndarray:
    """[characters, characters]: how often two face each other, either way up."""
    upper, lower = (vocabulary.encode("".join(lines)) for lines in zip(*couplets, strict=True))
    counts = np.zeros((vocabulary.size, vocabulary.size), np.float32)
    np.add.at(counts, (upper, lower), 1)
    return (counts + counts.T)[1:, 1:]


def classes_of(counts: np.ndarray) -> np.ndarray:
    totals = counts.sum(1) + 1
    by_chance = np.outer(totals, totals) / totals.sum()
    # A character is its own partner too, so that opposites (天, 地) fall in one class.
    affinity = np.log1p(counts / (by_chance + 1))
    np.fill_diagonal(affinity, affinity.max(1))
    vectors, strengths, _ = randomized_svd(affinity, DIMENSIONS, random_state=0)
    points = normalize(vectors * np.sqrt(strengths))
    return KMeans(CLASSES, random_state=0).fit_predict(points, sample_weight=np.sqrt(totals))


def main() -> None:
    # Song poems only, so that the Tang anthologies are a fair test.
    poems = [poem for poem in get("song") if poem.form in ("五律", "七律") and not is_test(poem)]
    characters = Vocabulary.count("".join(poem.text for poem in poems)).characters[:CHARACTERS]
    vocabulary = Vocabulary(characters)
    middles = [poem.lines[start : start + 2] for poem in poems for start in (2, 4)]
    parallel = facing_counts(middles, vocabulary)
    loose = facing_counts([poem.lines[6:] for poem in poems], vocabulary)
    classes = classes_of(parallel)
    members = np.eye(CLASSES, dtype=np.float32)[classes]  # [characters, classes]

    def log_shares(counts: np.ndarray) -> np.ndarray:
        by_class = members.T @ counts @ members + SMOOTHING
        return np.log(by_class / by_class.sum())

    tenths = np.rint(10 * (log_shares(parallel) - log_shares(loose))).astype(int)
    rows = []
    for number, scores in enumerate(tenths):
        names = "".join(characters[index] for index in np.flatnonzero(classes == number))
        rows.append(f"{names}\t{' '.join(map(str, scores))}")
    write_text(WORD_CLASSES, "\n".join(rows) + "\n")


if __name__ == "__main__":
    main()
