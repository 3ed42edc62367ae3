"""Ci tunes (词牌): the patterns that scripts/build_tunes.py learned from the Song ci."""

import json
import re
from dataclasses import dataclass
from functools import cache
from itertools import accumulate

from poetry_core.paths import DATA
from poetry_core.poem.record import Shape, shape_of
from poetry_core.poem.script import simplified


@dataclass(frozen=True)
class Tune:
    name: str
    aliases: tuple[str, ...]
    tones: tuple[str, ...]  # a line each, of 平, 仄 and 中 (either)
    stops: str
    rhymes: tuple[tuple[int, ...], ...]  # each is the lines, from 0, that rhyme together
    repeats: tuple[tuple[int, int], ...]  # (position, the earlier position that it repeats)
    poems: int  # how many it was learned from

    @property
    def shape(self) -> Shape:
        return shape_of(self.tones)

    @property
    def ends(self) -> list[int]:
        return [end - 1 for end in accumulate(self.shape)]


@cache
def tunes() -> dict[str, Tune]:
    """By name, the most used first."""
    return {
        row["name"]: Tune(
            row["name"],
            tuple(row["aliases"]),
            tuple(row["tones"].split()),
            row["stops"],
            tuple(map(tuple, row["rhymes"])),
            tuple(map(tuple, row["repeats"])),
            row["poems"],
        )
        for row in json.loads((DATA / "tunes.json").read_text(encoding="utf-8"))
    }


@cache
def _by_any_name() -> dict[str, Tune]:
    return {alias: tune for tune in tunes().values() for alias in tune.aliases} | tunes()


def find_tune(name: str) -> Tune | None:
    return _by_any_name().get(name)


def tune_in(title: str) -> str:
    """The tune that a title such as 水调歌头·明月几时有 names, if any."""
    name = simplified(re.split(r"[·•・.．\s（(]", title, maxsplit=1)[0])
    return name if find_tune(name) else ""
