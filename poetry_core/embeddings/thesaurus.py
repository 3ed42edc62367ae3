"""Meaning from a tree of categories, as in the old rhyme and couplet primers."""

from functools import cache

from poetry_core.paths import DATA


@cache
def paths() -> dict[str, tuple[str, ...]]:
    """Each character's branches from the root: 月 is under 自然, 天文, 日月."""
    rows = (DATA / "thesaurus.txt").read_text(encoding="utf-8").splitlines()
    branches = (row.split() for row in rows if not row.startswith("#"))
    return {character: tuple(path) for *path, members in branches for character in members}


def category(token: str) -> str:
    return paths()[token][1] if token in paths() else ""


def path_similarity(one: str, other: str) -> float | None:
    """1 / (1 + the steps between them in the tree); None if either is not in it."""
    if one not in paths() or other not in paths():
        return None
    a, b = (*paths()[one], one), (*paths()[other], other)
    shared = next(
        (depth for depth, pair in enumerate(zip(a, b, strict=True)) if pair[0] != pair[1]), len(a)
    )
    return 1 / (1 + 2 * (len(a) - shared))
