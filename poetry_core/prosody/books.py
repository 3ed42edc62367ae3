"""The rhyme books: for each character, its tones and rhyme groups."""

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


class Reading(NamedTuple):
    group: str
    level: bool  # 平 rather than 仄
    usual: bool  # poets really use it; a writer must not lean on the others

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

    def find(self, name: str) -> list[Rhyme]:
        """The rhymes meant by a character (花) or a group's name (下平六麻, 六麻, 六麻韵)."""
        name = name.removesuffix("韵") or name
        if len(name) == 1:
            found = [reading.rhyme for reading in self.readings(name, usual_only=True)]
            named = [rhyme for rhyme in found if rhyme[0].endswith(name)]
            found = named or found
        else:
            name = name.replace("声", "")
            if name.removeprefix("第").removesuffix("部").isdecimal():
                number = int(name.removeprefix("第").removesuffix("部")[:9])
                name = f"第{_NUMERALS[number - 1]}部" if 0 < number <= len(_NUMERALS) else name
            found = [
                rhyme
                for rhyme in self.rhymes
                if name in (rhyme[0], rhyme[0].lstrip("上下平去入"), rhyme[0].lstrip("第"))
            ]
        if not found:
            example = self.readings("花")[0].group
            raise InputError(
                f"{name} names no rhyme in {BOOKS[self.name].zh}. Give one character, such as 花, or a group, such as {example}.",
                f"{BOOKS[self.name].zh}中没有“{name}”。请输入一个韵字（如“花”）或韵部（如“{example}”）。",
            )
        return found


@cache
def book(name: str) -> Book:
    if name not in BOOKS:
        raise InputError(f"The rhyme book must be one of {', '.join(BOOKS)}.", "没有这部韵书。")
    header, *rows = (DATA / "rhymes.tsv").read_text(encoding="utf-8").splitlines()
    groups, column = header.split("\t"), list(BOOKS).index(name) + 1

    def reading(code: str) -> Reading:
        usual, code = not code.endswith("?"), code.rstrip("?")
        if name == "pingshui":
            return Reading(groups[int(code) - 1], int(code) <= _LEVEL_GROUPS, usual)
        group = f"第{_NUMERALS[int(code[:-1]) - 1]}部" if name == "cilin" else code[:-1]
        return Reading(group, code[-1] == "平", usual)

    parse = cache(lambda cell: tuple(map(reading, cell.split())))
    cells = ((row[0], row.split("\t")[column]) for row in rows)
    return Book(name, {character: parse(cell) for character, cell in cells if cell})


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
