"""Reading a regulated poem's tones as the sequence of line patterns that fits them best."""

from collections.abc import Sequence
from functools import lru_cache

from poetry_core.prosody.forms import LEVEL, OBLIQUE, Variant, line_endings, rescued, variants

_BROKEN_LINK = 1.4  # a break of 粘 or 对 weighs more than one wrong tone and less than two


def misfits(tones: str, pattern: str) -> list[int]:
    return [
        index
        for index, pair in enumerate(zip(tones, pattern, strict=True))
        if set(pair) == {LEVEL, OBLIQUE}
    ]


@lru_cache(maxsize=50_000)
def fits(
    tones: str, usual: str, endings: tuple[bool, ...], rescuing: bool
) -> list[tuple[float, Variant]]:
    """Each variant with its cost: wrong tones first, then rare readings, then a slight liking for the plain patterns."""
    found = []
    for ending in endings:
        for variant in variants(len(tones), ending):
            if rescuing and variant.tones[-3] == OBLIQUE:
                continue
            pattern = rescued(variant.tones) if rescuing else variant.tones
            wrong = misfits(tones, pattern)
            # Of two ways to blame a line, prefer the one that leaves its even places and end alone.
            cost = sum(1.1 if index % 2 or index == len(tones) - 1 else 1 for index in wrong)
            cost += 0.05 * len(misfits(usual, pattern))
            cost += 0.01 * bool(variant.remark) + 0.02 * variant.tolerated
            found.append((cost, variant._replace(tones=pattern)))
    return found


_Path = tuple[
    float, "tuple[Variant, _Path] | None"
]  # a cost, the last line's variant, and the rest


def scan(lines: Sequence[str], usual: Sequence[str]) -> list[Variant]:
    """The reading of a regulated poem's tones that needs the fewest faults."""
    best: dict[tuple[bool, bool], _Path] = {
        (False, False): (0.0, None)
    }  # by start tone and need of rescue
    for number, tones in enumerate(lines):
        following: dict[tuple[bool, bool], _Path] = {}
        for (level_start, rescuing), path in best.items():
            for cost, variant in fits(tones, usual[number], line_endings(number), rescuing):
                broken = number > 0 and (variant.level_start == level_start) == (number % 2 == 1)
                total, key = (
                    path[0] + cost + _BROKEN_LINK * broken,
                    (variant.level_start, variant.needs_rescue),
                )
                if key not in following or total < following[key][0]:
                    following[key] = total, (variant, path)
        best = following
    chosen, link = [], min(best.values(), key=lambda path: path[0])[1]
    while link:
        chosen.append(link[0])
        link = link[1][1]
    return chosen[::-1]
