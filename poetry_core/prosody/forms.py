"""Forms, and the tone patterns of regulated verse. The checker and the writer both read these."""

from bisect import bisect_left
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cache, cached_property
from typing import NamedTuple

from poetry_core.poem.record import FORM_OF_SHAPE, FORMS, Shape, couplet_stops, ends_of, split_like
from poetry_core.prosody.tunes import Tune, find_tune, heading_of, patterns_by_length, tunes
from poetry_core.text import InputError, Text

LEVEL, OBLIQUE, EITHER, UNKNOWN = "平", "仄", "中", "？"
OPPOSITE = {LEVEL: OBLIQUE, OBLIQUE: LEVEL}
TONE_NAMES = {LEVEL: Text("level", "平"), OBLIQUE: Text("oblique", "仄")}

OLD_QUATRAIN, EXTENDED, COUPLET, SINGLE_LINE = "古绝", "排律", "对联", "律句"
# These have no one shape. Each is written in this one unless the request implies another.
OTHER_FORMS: dict[str, Shape] = {
    COUPLET: (7, 7),
    OLD_QUATRAIN: (5,) * 4,
    EXTENDED: (5,) * 12,
    SINGLE_LINE: (7,),
}
LONE_LEVEL = "仄平仄仄平"  # 孤平
COMMON_TUNE = 100  # Song ci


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
        "拗救 across the couplet: the last character but one is oblique, so the next line must make up for it with a level tone third from its end.",
        "对句相救：倒数第二字用了仄声，须由下句倒数第三字用平声补救。"), tolerated=True, needs_rescue=True),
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
    found = []
    for core in _CORES:
        if core.level_end == level_end:
            front = EITHER + (OBLIQUE if core.level_start else LEVEL) if length == 7 else ""
            found.append(core._replace(tones=front + core.tones))
    return tuple(found)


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
    interleaved: bool = False  # a couplet in the order of writing: each clause, then its answer

    @property
    def is_regulated(self) -> bool:
        return self.name in (*FORMS, EXTENDED, SINGLE_LINE)

    @property
    def _is_long_couplet(self) -> bool:
        return self.name == COUPLET and len(self.shape) > 2 and not self.interleaved

    @property
    def stops(self) -> str:
        if self.tune:
            return self.tune.stops
        if self._is_long_couplet:
            commas = "，" * (len(self.shape) // 2 - 1)
            return f"{commas}；{commas}。"
        return couplet_stops(len(self.shape))

    @property
    def breaks(self) -> tuple[int, ...]:
        """The lines, from 0, that begin a new stanza, or the lower line of a long couplet."""
        if self._is_long_couplet:
            return (len(self.shape) // 2,)
        return self.tune.breaks if self.tune else ()

    @cached_property
    def ends(self) -> list[int]:
        """The position of each line's last character."""
        return ends_of(self.shape)

    @cached_property
    def starts(self) -> list[int]:
        """The position of each line's first character."""
        return [0, *(end + 1 for end in self.ends[:-1])]

    def positions(self, line: int) -> range:
        return range(self.starts[line], self.ends[line] + 1)

    @property
    def parallel(self) -> list[tuple[int, int]]:
        """The pairs of lines, from 0, that should be parallel (对仗)."""
        count = len(self.shape)
        if self.interleaved:
            return [(line, line + 1) for line in range(0, count, 2)]
        if self.name == COUPLET:
            return [(line, line + count // 2) for line in range(count // 2)]
        if self.is_regulated:
            return [(line, line + 1) for line in range(2, count - 2, 2)]
        return []

    def locate(self, position: int) -> tuple[int, int]:
        """The line and the column of a position, all from 0."""
        line = bisect_left(self.ends, position)
        return line, position - self.starts[line]

    def split(self, text: str) -> tuple[str, ...]:
        return split_like(text, self.shape)

    def book(self, chosen: str) -> str:
        """The rhyme book to use: for ci, the classical book is 词林正韵."""
        return "cilin" if self.tune and chosen == "pingshui" else chosen


def tune_form(tune: Tune) -> Form:
    return Form(tune.name, tune.shape, tune)


def regulated_form(shape: Shape) -> Form | None:
    """The regulated form that has this shape, if any."""
    if shape in FORM_OF_SHAPE:
        return Form(FORM_OF_SHAPE[shape], shape)
    if set(shape) in ({5}, {7}):
        if len(shape) == 1:
            return Form(SINGLE_LINE, shape)
        if len(shape) > 8 and len(shape) % 2 == 0:
            return Form(EXTENDED, shape)
    return None


def is_mirrored(shape: Shape) -> bool:
    half = len(shape) // 2
    return shape[:half] == shape[half:]


def allows(name: str, shape: Shape) -> bool:
    """Whether a form that is not a tune may have this shape."""
    if name == COUPLET:
        return is_mirrored(shape)
    if name == OLD_QUATRAIN:
        return shape in (FORMS["五绝"], FORMS["七绝"])
    regulated = regulated_form(shape)
    return regulated is not None and regulated.name == name


def named_form(name: str) -> Form:
    """The form in its usual shape. A tune may have a title after it (念奴娇·赤壁怀古)."""
    if shape := FORMS.get(name) or OTHER_FORMS.get(name):
        return Form(name, shape)
    if tune := find_tune(name) or find_tune(heading_of(name)):
        return tune_form(tune)
    alike = get_close_matches(name[:20], [*FORMS, *OTHER_FORMS, *tunes()], cutoff=0.55)
    some = ", ".join(alike or [*FORMS, COUPLET, *list(tunes())[:3]])
    raise InputError(
        f"{name} is not a form that Tuiqiao knows. Try {some}; `tuiqiao forms` lists them all.",
        f"不认识“{name}”这种体裁。可选：{some} 等。",
    )


def form_of(shape: Shape) -> Form:
    """The form that has exactly this shape: a regulated one, else the most used tune. Lines of one
    length are too common a shape to mean a rare tune."""
    if regulated := regulated_form(shape):
        return regulated
    alike = [tune for tune in patterns_by_length().get(sum(shape), ()) if tune.shape == shape]
    if len(set(shape)) == 1:
        alike = [tune for tune in alike if tune.poems >= COMMON_TUNE]
    if alike:
        return tune_form(max(alike, key=lambda tune: tune.poems))
    return Form("", shape)
