"""What a character means, in a few English words, and which characters mean an English word. The
table is built from Unihan by scripts/build_glosses.py."""

import re
from collections import defaultdict
from collections.abc import Container
from functools import cache

from poetry_core.paths import DATA
from poetry_core.poem.script import han_only, simplified, typed
from poetry_core.text import InputError

GLOSSES = DATA / "glosses.tsv"
_LITTLE_WORDS = frozenset(("a", "an", "the", "to"))
_SINGULARS = {"geese": "goose", "leaves": "leaf", "men": "man", "women": "woman", "feet": "foot"}


@cache
def _table() -> dict[str, str]:
    """Commonest character first."""
    rows = GLOSSES.read_text(encoding="utf-8").splitlines()
    return dict(row.split("\t") for row in rows)


def gloss(character: str) -> str:
    """Such as "moon; month", for either script. It is empty if there is none."""
    return _table().get(character) or _table().get(simplified(character), "")


def _stem(word: str) -> str:
    """The same for a word and its plural, though it need not be a word itself."""
    word = re.sub("ies$", "y", _SINGULARS.get(word, word))
    return re.sub("(?<=[a-z]{2}[^s])s$|(?<=ch|sh|ss)es$", "", word)


def _key(english: str) -> str:
    words = re.findall("[a-z]+", english.lower())
    telling = [word for word in words if word not in _LITTLE_WORDS]
    return " ".join(map(_stem, telling or words))


@cache
def _index() -> tuple[dict[str, list[str]], dict[str, list[str]]]:
    """The characters by each of their senses, and by each word within a sense."""
    by_sense, by_word = defaultdict(list), defaultdict(list)
    for character, senses in _table().items():
        for sense in map(_key, re.split("[,;]", senses)):
            by_sense[sense].append(character)
            for word in sense.split():
                by_word[word].append(character)
    return by_sense, by_word


def characters_for(english: str) -> list[str]:
    """Those that mean it (月 for "moon"), then those that only mention it (朏, "crescent moon");
    commonest first in each part."""
    by_sense, by_word = _index()
    key = _key(english)
    return list(dict.fromkeys([*by_sense.get(key, ()), *by_word.get(key, ())])) if key else []


def token_for(text: str, known: Container[str]) -> str:
    """What a person means by `text` in a box that takes a token: the text itself if it is Chinese
    or known, and otherwise the commonest known character with that meaning."""
    text = typed(text)
    if text in known or han_only(text) or not _key(text):
        return text
    for character in characters_for(text):
        if character in known:
            return character
    raise InputError(
        f"No character here means “{text}”. Try a plainer word, such as moon, or a Chinese character.",
        f"这里没有意思是“{text}”的字。请换一个更常用的词（如 moon），或直接输入汉字。",
    )
