"""Vectors from a corpus without a language model: by counting neighbours, and by word2vec."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any

import numpy as np
from scipy import sparse

from poetry_core.corpus.words import cut
from poetry_core.embeddings.space import Floats, Space
from poetry_core.embeddings.word2vec import DIMENSIONS, word2vec
from poetry_core.poem.script import HAN, typed
from poetry_core.text import InputError, Text, require_range

MOST_TOKENS = 8000
Progress = Callable[[float, Text], object]
Sentences = Sequence[Sequence[str]]


@dataclass(eq=False)
class Routes:
    together: Any  # a sparse [tokens, tokens] matrix: how often two tokens were within the window
    ppmi: Any
    spaces: dict[str, Space]  # "counts", "cbow" and "skipgram"
    sentences: list[str]  # a sample, to quote from


def prose_sentences(text: str) -> list[str]:
    return re.findall(rf"[{HAN}A-Za-z0-9][{HAN}A-Za-z0-9 ，,、]*", typed(text))


def _tokenise(sentence: str, by_word: bool) -> Sequence[str]:
    if by_word:
        return [word for word in cut(sentence) if word.isalnum()]
    return sentence if sentence.isalpha() else "".join(filter(str.isalnum, sentence))


def co_occurrence(sentences: Sentences, tokens: Sequence[str], window: int) -> Any:
    index = {token: row for row, token in enumerate(tokens)}
    ids = np.fromiter((index.get(token, -1) for token in chain.from_iterable(sentences)), np.int32)
    sentence = np.repeat(np.arange(len(sentences), dtype=np.int32), [len(s) for s in sentences])
    together = sparse.csr_array((len(tokens), len(tokens)), dtype=np.float32)
    for distance in range(1, window + 1):
        left, right = ids[:-distance], ids[distance:]
        near = (sentence[:-distance] == sentence[distance:]) & (left >= 0) & (right >= 0)
        together += sparse.csr_array(
            (np.ones(near.sum(), np.float32), (left[near], right[near])), together.shape
        )
    return together + together.T


def positive_pmi(together: Any) -> Any:
    """log(seen together / expected by chance), where that is above zero."""
    cells, totals = together.tocoo(copy=True), together.sum(0).astype(np.float64)
    cells.data = np.maximum(
        np.log2(cells.data * totals.sum() / (totals[cells.row] * totals[cells.col])), 0
    )
    return cells.tocsr().astype(np.float32)


def _compress(ppmi: Any) -> Floats:
    from sklearn.utils.extmath import randomized_svd

    left, strengths, _ = randomized_svd(
        ppmi, min(DIMENSIONS, ppmi.shape[0]), n_iter=3, random_state=0
    )
    vectors: Floats = (left * np.sqrt(strengths)).astype(np.float32)
    return vectors


def _part_of(
    progress: Progress, done: float, size: float, doing: Text
) -> Callable[[float], object]:
    return lambda share: progress(done + size * share, doing)


def build_routes(
    texts: Sequence[str], by_word: bool, window: int, progress: Progress = lambda *_: None
) -> Routes:
    """`texts` are sentences, or lines of verse; no window reaches from one into the next."""
    require_range(Text("The window", "窗口"), window, 1, 10)
    sentences = []
    for number, text in enumerate(texts):
        if number % 5000 == 0:
            progress(0.2 * number / len(texts), Text("Cutting", "正在切分"))
        sentences.append(_tokenise(text, by_word))
    counts = Counter(chain.from_iterable(sentences))
    if len(counts) < 2 or max(map(len, sentences)) < 2:
        raise InputError(
            "The text is too short: it needs a sentence of at least two different tokens.",
            "文字太少：至少要有一句含两个不同字词的话。",
        )
    tokens, frequencies = map(list, zip(*counts.most_common(MOST_TOKENS), strict=True))
    progress(0.2, Text("Counting neighbours", "正在统计共现"))
    together = co_occurrence(sentences, tokens, window)
    ppmi = positive_pmi(together)
    vectors = {"counts": _compress(ppmi)}
    for name, done in (("cbow", 0.3), ("skipgram", 0.65)):
        report = _part_of(progress, done, 0.35, Text("word2vec", "word2vec"))
        vectors[name] = word2vec(sentences, tokens, window, name == "skipgram", report)
    spaces = {name: Space(tokens, table, frequencies) for name, table in vectors.items()}
    return Routes(together, ppmi, spaces, list(texts[:: len(texts) // 20_000 + 1]))
