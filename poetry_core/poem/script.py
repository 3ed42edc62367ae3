"""Simplified and traditional script, and the variant characters that OpenCC leaves alone."""

import re
import unicodedata
from functools import cache

import opencc

from poetry_core.paths import DATA

HAN = "\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U0003ffff"
_ONE_HAN = re.compile(f"[{HAN}]")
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


def traditional(text: str) -> str:
    return _convert("s2t", text)


def typed(text: str | None) -> str:
    """What a person typed into a box or a flag, as the models spell it."""
    return simplified(tidy((text or "").encode(errors="replace").decode())).strip()
