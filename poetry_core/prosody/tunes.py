"""Ci tunes (词牌): the patterns that scripts/build_tunes.py learned from the Song ci."""

import json
from dataclasses import dataclass
from functools import cache
from itertools import accumulate

from poetry_core.corpus.poem import Poem, Shape, shape_of
from poetry_core.paths import DATA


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


def find_tune(name: str) -> Tune | None:
    return tunes().get(name) or next(
        (tune for tune in tunes().values() if name in tune.aliases), None
    )


def is_held_out(poem: Poem) -> bool:
    """One ci in five is kept out of the learning, to check the patterns on."""
    return poem.lot % 5 == 0
