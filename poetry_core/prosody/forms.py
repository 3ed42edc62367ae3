"""Forms, and the tone patterns of regulated verse. The checker and the writer both read these."""

from dataclasses import dataclass
from functools import cache
from itertools import accumulate
from typing import NamedTuple

from poetry_core.poem.record import FORM_OF_SHAPE, FORMS, Shape, couplet_stops, split_like
from poetry_core.prosody.tunes import Tune, find_tune, tunes
from poetry_core.text import InputError, Text

LEVEL, OBLIQUE, EITHER = "平", "仄", "中"


class Variant(NamedTuple):
    """One accepted way to set the tones of a line."""

    tones: str
    level_start: bool  # the tone at character 2 of the five-character core; 粘 and 对 compare it
    remark: Text | None = None
    tolerated: bool = False  # accepted from a person, never chosen by the writer
    needs_rescue: bool = False  # the next line's third-from-last character must be level

    @property
    def level_end(self) -> bool:
        return self.tones[-1] == LEVEL


_CORES = (
    Variant("中仄平平仄", False),
    Variant("中仄仄平仄", False, Text(
        "A small 拗: the third-from-last character is oblique, which needs no rescue.",
        "小拗：倒数第三字用了仄声，可救可不救。")),
    Variant("中仄中仄仄", False, Text(
        "拗救 across the couplet: the last character but one is oblique, and a level tone third from the end of the next line makes up for it.",
        "对句相救：倒数第二字用了仄声，由下句倒数第三字用平声补救。"), tolerated=True, needs_rescue=True),
    Variant("平平中仄平", True),
    Variant("仄平平仄平", True, Text(
        "拗救 within the line: a level tone third from the end saves it from 孤平.",
        "本句自救：倒数第三字用平声，避免了孤平。")),
    Variant("中平平仄仄", True),
    Variant("平平仄平仄", True, Text(
        "A standard 拗救: the second- and third-from-last characters swap tones.",
        "特拗：倒数第二、三字平仄互换，是常见的变格。")),
    Variant("仄平仄平仄", True, Text(
        "The swapped pattern 平平仄平仄 with an oblique start: tolerated, but a level tone is better.",
        "特拗句的起字用了仄声：古人偶有，用平声更稳。"), tolerated=True),
    Variant("中平仄仄仄", True, Text(
        "三仄尾: three oblique tones end the line. It is frowned on, not wrong.",
        "三仄尾：句末连用三个仄声，不算出律，但宜避免。"), tolerated=True),
    Variant("中仄仄平平", False),
)  # fmt: skip


@cache
def variants(length: int, level_end: bool) -> tuple[Variant, ...]:
    """A seven-character line is a five-character one behind 中 and the opposite of its second tone."""
    return tuple(
        core._replace(
            tones=(EITHER + (OBLIQUE if core.level_start else LEVEL)) * (length == 7) + core.tones
        )
        for core in _CORES
        if core.level_end == level_end
    )


def line_endings(number: int) -> tuple[bool, ...]:
    """Whether line `number` (from 0) ends level: the first may go either way."""
    return (False, True) if number == 0 else (number % 2 == 1,)


def rescued(tones: str) -> str:
    """A line's pattern when it must make up for the line before."""
    return tones[:-3] + LEVEL + tones[-2:]


@dataclass(frozen=True)
class Form:
    name: str  # empty for a shape with no name
    shape: Shape
    tune: Tune | None = None

    @property
    def stops(self) -> str:
        return self.tune.stops if self.tune else couplet_stops(len(self.shape))

    @property
    def ends(self) -> list[int]:
        return [end - 1 for end in accumulate(self.shape)]

    @property
    def is_regulated(self) -> bool:
        even = len(self.shape) in (4, 8) or (len(self.shape) > 8 and len(self.shape) % 2 == 0)
        return not self.tune and even and set(self.shape) in ({5}, {7})

    @property
    def parallel(self) -> list[tuple[int, int]]:
        """The pairs of lines, from 0, that should be parallel (对仗)."""
        if not self.is_regulated:
            return []
        return [(line, line + 1) for line in range(2, len(self.shape) - 2, 2)]

    def locate(self, position: int) -> tuple[int, int]:
        """The line and the column of a position, all from 0."""
        line = next(number for number, end in enumerate(self.ends) if position <= end)
        return line, position - sum(self.shape[:line])

    def split(self, text: str) -> tuple[str, ...]:
        return split_like(text, self.shape)

    def book(self, chosen: str) -> str:
        """The rhyme book to use: for ci, the classical book is 词林正韵."""
        return "cilin" if self.tune and chosen == "pingshui" else chosen


def tune_form(tune: Tune) -> Form:
    return Form(tune.name, tune.shape, tune)


def named_form(name: str) -> Form:
    if name in FORMS:
        return Form(name, FORMS[name])
    if tune := find_tune(name):
        return tune_form(tune)
    some = ", ".join([*FORMS, *list(tunes())[:3]])
    raise InputError(
        f"{name} is not a form that Tuiqiao knows. Try {some}; `tuiqiao forms` lists them all.",
        f"不认识“{name}”这种体裁。可选：{some} 等。",
    )


def form_of(shape: Shape) -> Form:
    """The form that has this shape, a tune only if no regulated form does."""
    form = Form(FORM_OF_SHAPE.get(shape, ""), shape)
    if form.is_regulated:
        return form if form.name else Form("排律", shape)
    return next((tune_form(tune) for tune in tunes().values() if tune.shape == shape), form)
