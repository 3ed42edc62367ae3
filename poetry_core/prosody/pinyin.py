"""Mandarin readings for a poem, with the metre deciding between a character's several."""

from poetry_core.prosody.books import book
from poetry_core.prosody.forms import LEVEL, OBLIQUE

_IN_VERSE = {"还": "huán", "地": "dì", "得": "dé", "了": "liǎo", "着": "zhuó", "都": "dū"}
_LEVEL_MARKS = set("āēīōūǖáéíóúǘ")


def _reading(character: str, spoken: str, wanted: str) -> str:
    from pypinyin import pinyin

    modern = book("xinyun")
    if character in _IN_VERSE or len(modern.tones(character)) < 2:
        return _IN_VERSE.get(character, spoken)
    tones = modern.tones(character, usual_only=True)
    if wanted in (LEVEL, OBLIQUE) and len(book("pingshui").tones(character)) == 2:
        tones = {wanted == LEVEL}
    options = [spoken, *pinyin(character, heteronym=True)[0]]
    return next((option for option in options if bool(_LEVEL_MARKS & set(option)) in tones), spoken)


def readings(line: str, pattern: str = "") -> list[str]:
    """One for each character; empty where none is known."""
    from pypinyin import Style, lazy_pinyin

    known = "".join(character if book("xinyun").readings(character) else "一" for character in line)
    return [
        _reading(character, spoken, pattern[index : index + 1]) if character == known[index] else ""
        for index, (character, spoken) in enumerate(
            zip(line, lazy_pinyin(known, Style.TONE), strict=True)
        )
    ]
