"""From text to vectors, the way a first lesson does it: cut, filter, number, look up."""

from typing import NamedTuple

import torch

from poetry_core.corpus.words import cut
from poetry_core.embeddings.space import Floats
from poetry_core.poem.script import han_only, tidy
from poetry_core.text import InputError, Text, require_range

STOP_WORDS = "的 是 而 由 ， 。 、"
LONGEST_TEXT = 2000


class Lookup(NamedTuple):
    pieces: list[str]  # the text as cut, stop words included
    vocabulary: list[str]  # sorted; a token's id is its index
    vectors: Floats


def untrained_vectors(count: int, dimensions: int, seed: int) -> Floats:
    """The table that `torch.manual_seed(seed); nn.Embedding(count, dimensions)` starts with."""
    require_range(Text("The number of dimensions", "维数"), dimensions, 1, 512)
    require_range(Text("The seed", "随机种子"), seed, 0, 2**32 - 1)
    return torch.randn(count, dimensions, generator=torch.Generator().manual_seed(seed)).numpy()


def look_up(
    text: str,
    by_word: bool = True,
    stop_words: str = STOP_WORDS,
    dimensions: int = 5,
    seed: int = 42,
) -> Lookup:
    text = tidy(text)
    require_range(Text("The length of the text", "文字长度"), len(text), 0, LONGEST_TEXT)
    pieces = cut(text) if by_word else [character for character in text if not character.isspace()]
    dropped = set(stop_words.split())
    # People also list stop words with commas between them.
    dropped |= {
        word
        for entry in dropped
        for word in entry.replace(",", "，").replace("、", "，").split("，")
        if han_only(word)
    }
    vocabulary = sorted(set(pieces) - dropped)
    if not vocabulary:
        raise InputError(
            "Type a sentence with at least one word that is not a stop word.",
            "请输入一句话，至少要有一个不是停用词的词。",
        )
    return Lookup(pieces, vocabulary, untrained_vectors(len(vocabulary), dimensions, seed))
