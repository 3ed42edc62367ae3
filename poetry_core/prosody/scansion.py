"""Reading a regulated poem's tones as the sequence of line patterns that fits them best."""

from collections.abc import Sequence
from functools import cache, lru_cache
from typing import NamedTuple

from poetry_core.prosody.forms import (
    EITHER,
    LEVEL,
    OBLIQUE,
    OPPOSITE,
    UNKNOWN,
    Variant,
    line_endings,
    rescued,
    variants,
)
from poetry_core.prosody.senses import Readings

# What each departure costs. Only the order matters.
_BROKEN_LINK = 1.4  # a break of 粘 or 对 weighs more than one wrong tone and less than two
_WRONG_BEAT = 1.1  # in an even place or at the end, which poets get wrong least
_WRONG_TONE = 1.0
_UNUSUAL_READING = 0.05
_TOLERATED_PATTERN = 0.02
_REMARKED_PATTERN = 0.01


@cache
def tone_mark(readings: Readings, usual_only: bool = False) -> str:
    """平, 仄, 中 if it may be either, or ？."""
    tones = {reading.level for reading in readings if reading.usual or not usual_only}
    if len(tones) == 1:
        return LEVEL if True in tones else OBLIQUE
    return EITHER if tones else UNKNOWN


def tone_marks(heard: Sequence[Readings], usual_only: bool = False) -> str:
    return "".join([tone_mark(readings, usual_only) for readings in heard])


def misfits(tones: str, pattern: str) -> list[int]:
    """The places where the tone is surely not the pattern's."""
    pairs = enumerate(zip(tones, pattern, strict=True))
    return [place for place, (tone, wanted) in pairs if OPPOSITE.get(tone) == wanted]


def breaks_link(line: int, variant: Variant, above: Variant) -> bool:
    """The lines of a couplet must start on opposite tones (对), and the next couplet on the tone of
    the line before it (粘)."""
    starts_alike = variant.level_start == above.level_start
    return starts_alike if line % 2 else not starts_alike


@lru_cache(maxsize=50_000)
def _fits(
    tones: str, usual: str, endings: tuple[bool, ...], rescuing: bool
) -> list[tuple[float, Variant]]:
    """Each pattern that a line might be following, with what it costs to read it so."""
    found = []
    for ending in endings:
        for variant in variants(len(tones), ending):
            if rescuing and variant.tones[-3] == OBLIQUE:
                continue
            pattern = rescued(variant.tones) if rescuing else variant.tones
            cost = _UNUSUAL_READING * len(misfits(usual, pattern))
            cost += _REMARKED_PATTERN * bool(variant.remark)
            cost += _TOLERATED_PATTERN * variant.tolerated
            for column in misfits(tones, pattern):
                cost += _WRONG_BEAT if column % 2 or column == len(tones) - 1 else _WRONG_TONE
            found.append((cost, variant._replace(tones=pattern)))
    return found


class _Step(NamedTuple):
    cost: float  # of this line and all before it
    variant: Variant
    before: "_Step | None"


def scan(lines: Sequence[str], usual: Sequence[str], first_ends: tuple[bool, ...]) -> list[Variant]:
    """The cheapest sequence of patterns (Viterbi's algorithm). `first_ends` says whether the first
    line may end oblique (False), level (True) or both."""
    steps = [_Step(*fit, None) for fit in _fits(lines[0], usual[0], first_ends, False)]
    for line in range(1, len(lines)):
        # All that the next line needs to know is how this one starts, and if it needs a rescue.
        best: dict[tuple[bool, bool], _Step] = {}
        for step in steps:
            above = step.variant
            options = _fits(lines[line], usual[line], line_endings(line), above.needs_rescue)
            for cost, variant in options:
                cost += step.cost + _BROKEN_LINK * breaks_link(line, variant, above)
                state = variant.level_start, variant.needs_rescue
                if state not in best or cost < best[state].cost:
                    best[state] = _Step(cost, variant, step)
        steps = list(best.values())
    chosen = []
    last: _Step | None = min(steps, key=lambda step: step.cost)
    while last:
        chosen.append(last.variant)
        last = last.before
    return chosen[::-1]
