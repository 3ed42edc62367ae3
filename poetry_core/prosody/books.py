"""The rhyme books: for each character, its tones and rhyme groups."""

import unicodedata
from functools import cache
from statistics import mode
from typing import NamedTuple

from poetry_core.paths import DATA
from poetry_core.text import InputError, Text

BOOKS = {
    "pingshui": Text("平水韵 (classical)", "平水韵"),
    "cilin": Text("词林正韵 (for ci)", "词林正韵"),
    "xinyun": Text("中华新韵 (Mandarin)", "中华新韵"),
}
_LEVEL_GROUPS = 30
_NUMERALS = "一 二 三 四 五 六 七 八 九 十 十一 十二 十三 十四 十五 十六 十七 十八 十九".split()
# The 平水韵 groups in each of the 19 部 of 词林正韵, which splits a few groups between two.
_CILIN = """东冬董肿送宋 江阳讲养绛漾 支微齐灰纸尾荠贿寘未霁泰队 鱼虞语麌御遇 佳灰蟹贿泰卦队 真文元轸吻阮震问愿
元寒删先阮旱潸铣愿翰谏霰 萧肴豪筿巧皓啸效号 歌哿个 佳麻马卦祃 庚青蒸梗迥敬径 尤有宥 侵寝沁 覃盐咸感琰豏勘艳陷
屋沃 觉药 质陌锡职缉 物月曷黠屑叶 合洽""".split()
# The endings of the syllables in each group of 中华新韵, as pinyin spells them. The first match counts.
_XINYUN = {
    "十三支": ("zhi", "chi", "shi", "ri", "zi", "ci", "si"),
    "三皆": ("ie", "ue", "üe", "ye"),
    "四开": ("ai",),
    "五微": ("ei", "ui"),
    "六豪": ("ao",),
    "七尤": ("ou", "iu"),
    "八寒": ("an",),
    "九文": ("en", "in", "un"),
    "十唐": ("ang",),
    "十一庚": ("eng", "ing", "ong"),
    "十二齐": ("i", "er", "ü", "ju", "qu", "xu", "yu"),
    "十四姑": ("u",),
    "一麻": ("a",),
    "二波": ("o", "e"),
}
_LEVEL_MARKS, _OBLIQUE_MARKS = "\u0304\u0301", "\u030c\u0300"  # as in ā á, and ǎ à


class Reading(NamedTuple):
    group: str
    level: bool  # 平 rather than 仄
    usual: bool  # poets really use it; a writer must not lean on the others

    @property
    def tone(self) -> str:
        return "平" if self.level else "仄"

    @property
    def rhyme(self) -> "Rhyme":
        return self.group, self.level


Rhyme = tuple[str, bool]  # a group and a tone: characters that share both rhyme


class Book:
    def __init__(self, name: str, table: dict[str, tuple[Reading, ...]]) -> None:
        self.name = name
        self.table = table  # commonest character first
        self.rhymes = sorted({reading.rhyme for row in set(table.values()) for reading in row})

    def readings(self, character: str, usual_only: bool = False) -> tuple[Reading, ...]:
        found = self.table.get(character, ())
        return tuple(reading for reading in found if reading.usual) if usual_only else found

    def tones(self, character: str, usual_only: bool = False) -> set[bool]:
        return {reading.level for reading in self.readings(character, usual_only)}

    def mates(self, rhyme: Rhyme) -> str:
        wanted = Reading(*rhyme, usual=True)
        return "".join(character for character, row in self.table.items() if wanted in row)

    def _rhymes_of_character(self, character: str) -> list[Rhyme]:
        """A character that heads a group (阳, 漾) means that group."""
        rhymes = [reading.rhyme for reading in self.readings(character, usual_only=True)]
        headed = [(group, level) for group, level in rhymes if group.endswith(character)]
        return headed or rhymes

    def _rhymes_of_group(self, name: str) -> list[Rhyme]:
        name = name.replace("声", "")
        number = name.removeprefix("第").removesuffix("部")
        if number.isdecimal() and 0 < int(number[:9]) <= len(_NUMERALS):
            name = _part_name(int(number[:9]))
        return [
            (group, level)
            for group, level in self.rhymes
            if name in (group, group.lstrip("上下平去入"), group.lstrip("第"))
        ]

    def find(self, name: str) -> list[Rhyme]:
        """The rhymes meant by a character (花) or a group's name (下平六麻, 六麻, 六麻韵)."""
        name = name.removesuffix("韵") or name
        found = self._rhymes_of_character(name) if len(name) == 1 else self._rhymes_of_group(name)
        if not found:
            example = self.readings("花")[0].group
            raise InputError(
                f"{name} names no rhyme in {BOOKS[self.name].zh}. Give one character, such as 花, or a group, such as {example}.",
                f"{BOOKS[self.name].zh}中没有“{name}”。请输入一个韵字（如“花”）或韵部（如“{example}”）。",
            )
        return found


def _part_name(number: int) -> str:
    return f"第{_NUMERALS[number - 1]}部"


def part_numbers(group: str) -> list[int]:
    """The 部 of 词林正韵, from 1, that take in a group of 平水韵."""
    return [number for number, groups in enumerate(_CILIN, 1) if group[-1] in groups]


@cache
def parts_of(group: str) -> frozenset[str]:
    return frozenset(map(_part_name, part_numbers(group)))


def mandarin_rhyme(syllable: str) -> Rhyme | None:
    """The rhyme in 中华新韵 of a syllable such as "huán"; None if it has no tone."""
    letters = unicodedata.normalize("NFD", syllable)
    marks = [letter for letter in letters if letter in _LEVEL_MARKS + _OBLIQUE_MARKS]
    if not marks:
        return None
    bare = unicodedata.normalize("NFC", letters.replace(marks[0], ""))
    for group, endings in _XINYUN.items():
        if bare.endswith(endings):
            return group, marks[0] in _LEVEL_MARKS
    return None


@cache
def _table() -> tuple[list[str], list[list[str]]]:
    """The names of the groups of 平水韵, and each character's row."""
    text = (DATA / "rhymes.tsv").read_text(encoding="utf-8")
    groups, *rows = (row.split("\t") for row in text.splitlines())
    return groups, rows


def _reading(book_name: str, code: str) -> Reading:
    """From a code of the table: "22" in 平水韵, "2平" in 词林正韵, "十唐平" in 中华新韵."""
    usual, code = not code.endswith("?"), code.rstrip("?")
    if book_name == "pingshui":
        groups, _ = _table()
        return Reading(groups[int(code) - 1], int(code) <= _LEVEL_GROUPS, usual)
    group, tone = code[:-1], code[-1]
    return Reading(_part_name(int(group)) if book_name == "cilin" else group, tone == "平", usual)


@cache
def book(name: str) -> Book:
    if name not in BOOKS:
        raise InputError(f"The rhyme book must be one of {', '.join(BOOKS)}.", "没有这部韵书。")
    _, rows = _table()
    column = list(BOOKS).index(name) + 1
    cells = {row[0]: row[column] for row in rows if row[column]}
    parsed = {
        cell: tuple(_reading(name, code) for code in cell.split()) for cell in set(cells.values())
    }
    return Book(name, {character: parsed[cell] for character, cell in cells.items()})


@cache
def usual_pinyin() -> dict[str, str]:
    """Each character's commonest Mandarin reading in verse."""
    _, rows = _table()
    return {row[0]: row[-1] for row in rows}


@cache
def rhyme_numbers() -> dict[Rhyme, int]:
    """A number from 1 for each rhyme of 平水韵 and 词林正韵. Model files hold these numbers."""
    rhymes = book("pingshui").rhymes + book("cilin").rhymes
    return {rhyme: number for number, rhyme in enumerate(rhymes, 1)}


def sound_of(character: str) -> tuple[int, int]:
    """The numbers of its commonest rhyme in the strict book and in the loose one; 0 if unknown."""
    strict, loose = (book(name).table.get(character) for name in ("pingshui", "cilin"))
    numbers = rhyme_numbers()
    return (numbers[strict[0].rhyme], numbers[loose[0].rhyme]) if strict and loose else (0, 0)


@cache
def nearest_sound(rhymes: Book, rhyme: Rhyme) -> int:
    """The rhyme's number or, for 中华新韵, the number of the old rhyme that it is most like."""
    if rhyme in rhyme_numbers():
        return rhyme_numbers()[rhyme]
    return mode([sound_of(character)[1] for character in rhymes.mates(rhyme)[:40]] or [0])
