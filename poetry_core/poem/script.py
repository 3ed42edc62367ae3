"""Simplified and traditional script, and the variant characters that OpenCC leaves alone."""

import re
import unicodedata
from functools import cache

import opencc

from poetry_core.paths import DATA
from poetry_core.poem.clues import clues_for, context_of

HAN = "\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U0003ffff"
SPELLING_CLUES = DATA / "spelling-clues.tsv"
_KNOWN_WORD = 6  # added to the score of a spelling that OpenCC has in its list of words
_ONE_HAN = re.compile(f"[{HAN}]")
_HAN_RUN = re.compile(f"[{HAN}]+")
_RARE = re.compile("[\u3400-\u4dbf\U00020000-\U0003ffff]")
_INVISIBLE = re.compile(
    r"\x1b\[[0-9;?]*[A-Za-z]|[\x00-\x08\x0e-\x1f\x7f\xad\u034f\u180e\u200b-\u200f\u202a-\u202e"
    r"\u2060-\u206f\ufe00-\ufe0f\ufeff\U000e0000-\U000e01ef]"
)
_LOOK_ALIKES = re.compile("[\u2e80-\u2fdf\uf900-\ufaff\U0002f800-\U0002fa1f]")


def is_han(character: str) -> bool:
    return _ONE_HAN.fullmatch(character) is not None


def is_rare(character: str) -> bool:
    """Whether it lies in a block that common fonts lack."""
    return _RARE.fullmatch(character) is not None


def han_only(text: str) -> str:
    return "".join(_ONE_HAN.findall(text))


@cache
def _converter(name: str) -> opencc.OpenCC:
    return opencc.OpenCC(name)


@cache
def _variants() -> tuple[dict[str, str], re.Pattern[str]]:
    rows = (DATA / "variants.txt").read_text(encoding="utf-8").splitlines()
    table = {pair[0]: pair[1] for row in rows if row[0] != "#" for pair in row.split()}
    return table, re.compile(f"[{''.join(table)}]")


def tidy(text: str) -> str:
    """Drop what cannot be seen, and turn look-alikes (⽇) into the characters they imitate."""
    table = _variants()[0]
    return _LOOK_ALIKES.sub(
        lambda found: table.get(found[0]) or unicodedata.normalize("NFKC", found[0]),
        _INVISIBLE.sub("", text),
    )


def _convert(name: str, text: str) -> str:
    converted = _converter(name).convert(text)
    # OpenCC maps character for character. Undo each mapping into a block that fonts often lack.
    return _RARE.sub(lambda found: text[found.start()], converted)


def simplified(text: str) -> str:
    """Give whole lines: 乾 stays in 乾坤 but becomes 干 alone."""
    table, pattern = _variants()
    return pattern.sub(lambda found: table[found[0]], _convert("t2s", text))


def _traditional_line(line: str) -> str:
    spelled = list(_convert("s2t", line))
    for column, character in enumerate(line):
        if options := clues_for(SPELLING_CLUES, character):
            context = context_of(line, column)
            scores = {spelling: clues.score(context) for spelling, clues in options.items()}
            is_in_a_word = spelled[column] != _convert("s2t", character)
            if is_in_a_word and spelled[column] in scores:
                scores[spelled[column]] += _KNOWN_WORD
            spelled[column] = max(scores, key=scores.__getitem__)
    return "".join(spelled)


def traditional(text: str) -> str:
    """Give whole lines: where one character stands for several (發 and 髮), its neighbours decide."""
    return _HAN_RUN.sub(lambda found: _traditional_line(found[0]), text)


def as_typed(text: str | None) -> str:
    """What a person typed into a box or a flag, in their own characters."""
    return tidy((text or "").encode(errors="replace").decode()).strip()


def typed(text: str | None) -> str:
    """What a person typed into a box or a flag, as the models spell it."""
    return simplified(as_typed(text))
