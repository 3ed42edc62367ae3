"""Our word2vec against gensim's: how near each puts the characters that answer one another, and the
CPU time that it takes. gensim comes with the tests' requirements, up to Python 3.13."""

import json
import random
import re
import time
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import material
import numpy as np
import torch
from gensim.models import Word2Vec

from poetry_core.corpus.download import get
from poetry_core.embeddings.routes import MOST_TOKENS
from poetry_core.embeddings.space import Floats, Space
from poetry_core.embeddings.word2vec import DIMENSIONS, word2vec
from poetry_core.poem.record import Poem
from poetry_core.poem.script import simplified

Pairs = set[tuple[str, str]]


def primer_pairs(archive: Path) -> Pairs:
    """声律启蒙's 云对雨, 雪对风 and so on. They are for measuring, never for tuning."""
    primer = json.dumps(material.member(archive, "shenglvqimeng.json"), ensure_ascii=False)
    return set(re.findall(r"(?<!\w)(\w)对(\w)(?!\w)", simplified(primer)))


def couplet_pairs(poems: Sequence[Poem]) -> Pairs:
    """Each character, rare or common, and the one that most often faces it in 律诗."""
    facing: Counter[tuple[str, str]] = Counter()
    for poem in poems:
        if poem.form in ("五律", "七律"):
            for upper in (2, 4):
                facing.update(zip(poem.lines[upper], poem.lines[upper + 1], strict=True))
    partners: dict[str, str] = {}
    for (upper, lower), count in facing.most_common():
        if count >= 5 and upper != lower:
            partners.setdefault(upper, lower)
    return set(partners.items())


def recall(space: Space, pairs: Pairs) -> float:
    """How often one of a pair is among the other's ten nearest. An unknown character is a miss."""
    both_ways = pairs | {(second, first) for first, second in pairs}
    found = [a in space.index and b in dict(space.neighbours(a)) for a, b in both_ways]
    return float(np.mean(found))


def with_gensim(
    lines: Sequence[str], tokens: Sequence[str], window: int, skip_gram: bool, seed: int
) -> Floats:
    """Its defaults, but on one thread, centred as ours is, and with more passes over a small text."""
    epochs = min(max(300_000 // sum(map(len, lines)), 5), 60)
    settings = {"vector_size": DIMENSIONS, "window": window, "min_count": 1, "workers": 1}
    vectors = Word2Vec(lines, sg=skip_gram, epochs=epochs, seed=seed, **settings).wv[tokens]
    return vectors - vectors.mean(0)


def compare(poems: Sequence[Poem], pairs: Pairs, window: int, seed: int) -> None:
    lines = [line for poem in poems for line in poem.lines]
    counts = Counter("".join(lines))
    tokens, frequencies = map(list, zip(*counts.most_common(MOST_TOKENS), strict=True))
    for game, skip_gram in (("CBOW", False), ("skip-gram", True)):
        for name, fit in (("ours", word2vec), ("gensim", with_gensim)):
            began = time.process_time()
            vectors = fit(lines, tokens, window, skip_gram, seed=seed)
            seconds = time.process_time() - began
            score = recall(Space(tokens, vectors, frequencies), pairs)
            print(
                f"{counts.total():,} characters, {game}, {name}: recall@10 {score:.3f}, {seconds:.2f} s"
            )


if __name__ == "__main__":
    parser = material.parser(__doc__)
    parser.add_argument("--poems", type=int, nargs="+", default=[100, 2000, 20_000])
    parser.add_argument("--window", type=int, default=2)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--tuning", action="store_true", help="score on pairs from Tang couplets")
    options = parser.parse_args()
    torch.set_num_threads(1)
    tang = get("tang")
    pairs = couplet_pairs(tang) if options.tuning else primer_pairs(options.archive)
    print(f"{len(pairs)} pairs")
    for size in options.poems:
        compare(random.Random(0).sample(tang, size), pairs, options.window, options.seed)
