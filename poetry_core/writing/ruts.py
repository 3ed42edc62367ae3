"""Two ruts that a search falls into, because the model is surest there: the pairs of characters
that its teaching poems overuse (愿得), and the words of some other occasion (生辰 in a poem on chess)."""

from collections.abc import Iterable
from functools import cache

import numpy as np

from poetry_core.corpus.phrases import Integers, Use, codes_of, keys_of
from poetry_core.paths import DATA
from poetry_core.writing.diction import Floats
from poetry_core.writing.subjects import table

HABITS = DATA / "habits.tsv"
HABITUAL = 40  # uses in the teaching poems, from which a pair is a habit
# The kinds of subject that a reader would not take for mere scenery.
_PARTICULAR = ("occasion", "festival", "person", "figure", "place", "age", "companion", "modern")


def _keys(words: Iterable[str]) -> Integers:
    pairs = "".join(word for word in words if len(word) == 2)
    return keys_of(Use.ANYWHERE, *codes_of(pairs).reshape(-1, 2).T)


@cache
def _habits() -> tuple[Integers, Floats]:
    """Sorted keys, and how deep each habit is."""
    rows = sorted(row.split("\t") for row in HABITS.read_text(encoding="utf-8").splitlines())
    counts = np.array([int(count) for _, count in rows])
    return _keys(pair for pair, _ in rows), np.log(counts / HABITUAL)


@cache
def _names() -> Integers:
    subjects = {*table().chinese.values(), *table().pairs.values()}
    return _keys(name for each in subjects if each.kind in _PARTICULAR for name in each.names)


class Ruts:
    def __init__(self, own_words: Iterable[str], has_subject: bool) -> None:
        self.own = _keys(own_words)
        self.strays = np.setdiff1d(_names(), self.own) if has_subject else _keys([])

    def traits(self, texts: list[str], stop: int) -> dict[str, Floats]:
        """For texts written up to `stop`."""
        codes = codes_of("".join(texts)).reshape(len(texts), -1)[:, :stop]
        pairs = keys_of(Use.ANYWHERE, codes[:, :-1], codes[:, 1:])  # [texts, stop - 1]
        keys, depths = _habits()
        found = keys.searchsorted(pairs).clip(max=len(keys) - 1)
        is_habit = (keys[found] == pairs) & ~np.isin(pairs, self.own)
        return {
            "habits": (depths[found] * is_habit).sum(1),
            "stray subjects": np.isin(pairs, self.strays).sum(1),
        }
