"""Two ruts that a search falls into, because the model is surest there: the pairs of characters
that its teaching poems overuse (愿得), and the words of some other occasion (生辰 in a poem on chess)."""

from functools import cache

import numpy as np

from poetry_core.corpus.phrases import Integers
from poetry_core.paths import DATA
from poetry_core.writing.diction import Floats
from poetry_core.writing.subjects import table
from poetry_core.writing.usage import Usage, pair_keys_of

HABITS = DATA / "habits.tsv"
HABITUAL = 40  # uses in the teaching poems, from which a pair is a habit
# The kinds of subject that a reader would not take for mere scenery.
_PARTICULAR = ("occasion", "festival", "person", "figure", "place", "age", "companion", "modern")


@cache
def _habits() -> tuple[Integers, Floats]:
    """Sorted keys, and how deep each habit is."""
    rows = sorted(row.split("\t") for row in HABITS.read_text(encoding="utf-8").splitlines())
    counts = np.array([int(count) for _, count in rows])
    return pair_keys_of(pair for pair, _ in rows), np.log(counts / HABITUAL)


@cache
def _names() -> Integers:
    subjects = {*table().chinese.values(), *table().pairs.values()}
    names = {name for each in subjects if each.kind in _PARTICULAR for name in each.names}
    return pair_keys_of(name for name in names if len(name) == 2)


def ruts_in(usage: Usage, has_subject: bool) -> dict[str, Floats]:
    """One's own words are no rut, and a poem on nothing in particular cannot stray."""
    keys, depths = _habits()
    found = keys.searchsorted(usage.pair_keys).clip(max=len(keys) - 1)
    is_habit = (keys[found] == usage.pair_keys) & ~usage.is_own
    strays = _names() if has_subject else pair_keys_of([])
    is_stray = np.isin(usage.pair_keys, strays) & ~usage.is_own
    return {
        "habits": (depths[found] * is_habit).sum(1),
        "stray subjects": is_stray.sum(1),
    }
