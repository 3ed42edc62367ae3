"""From a few words or a modern sentence to the characters that a poem might be about."""

import re
from functools import cache

import torch
import torch.nn.functional as F
from torch import Tensor

from poetry_core.corpus.script import HAN, typed
from poetry_core.corpus.words import keywords
from poetry_core.models.model import Model
from poetry_core.paths import DATA
from poetry_core.text import InputError

_MOST_CHARACTERS = 6
_EMPTY = set("的了是在我你他她它们这那个和与很也都就把被吗呢吧啊首诗写些着儿子")


@cache
def _glossary() -> dict[str, str]:
    rows = (DATA / "glossary.txt").read_text(encoding="utf-8").splitlines()
    pairs = (row.split(":") for row in rows if not row.startswith("#"))
    return {word: old.strip() for modern, old in pairs for word in modern.split()}


def topic_characters(topic: str, model: Model) -> str:
    topic = typed(topic)
    if not topic:
        return ""
    glossary = _glossary()
    words: list[str] = []
    for phrase in re.findall(f"[{HAN}]+", topic):
        # A word or two needs no cutting, which spares loading jieba.
        words += [phrase] if len(phrase) <= 2 or phrase in glossary else keywords(phrase, glossary)
    characters = "".join(
        glossary.get(word) or "".join(c for c in word if c not in _EMPTY) for word in words
    )
    known = "".join(dict.fromkeys(c for c in characters if c in model.vocabulary))
    if not known:
        raise InputError(
            f"The topic “{topic[:30]}” has no Chinese keyword that this model knows. Try a word such as 秋月 or 送别.",
            f"主题“{topic[:30]}”里没有这个模型认识的关键词，可以试试“秋月”“送别”。",
        )
    return known[:_MOST_CHARACTERS]


def closeness(model: Model, characters: str) -> Tensor:
    """[keywords, vocabulary]: cosines between each keyword and every character."""
    vectors = F.normalize(model.network.vectors(), dim=1)
    return vectors[torch.from_numpy(model.vocabulary.encode(characters))] @ vectors.T
