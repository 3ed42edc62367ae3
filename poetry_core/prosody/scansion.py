"""Reading a regulated poem's tones as the sequence of line patterns that fits them best."""

from collections.abc import Sequence
from functools import cache, lru_cache
from itertools import repeat
from typing import NamedTuple

from poetry_core.prosody.forms import (
    EITHER,
    LEVEL,
    OBLIQUE,
    UNKNOWN,
    Variant,
    line_endings,
    rescued,
    variants,
)
from poetry_core.prosody.senses import Readings

# What each departure costs. Only the order matters.
_BROKEN_LINK = 1.4  # a break of 粘 or 对 weighs more than one wrong tone and less than two
_UNSEEN_BREAK = 100.0  # one that the second characters themselves do not show
_WRONG_BEAT = 1.1  # in an even place or at the end, which poets get wrong least
_WRONG_TONE = 1.0
_UNUSUAL_READING = 0.05
_TOLERATED_PATTERN = 0.02
_REMARKED_PATTERN = 0.01
_HOPELESS = 3.0  # a reading that is so far behind the best is given up
_CLASHES = {(LEVEL, OBLIQUE), (OBLIQUE, LEVEL)}


@cache
def tone_mark(readings: Readings, usual_only: bool = False) -> str:
    """平, 仄, 中 if it may be either, or ？."""
    tones = {reading.level for reading in readings if reading.usual or not usual_only}
    if len(tones) == 1:
        return LEVEL if True in tones else OBLIQUE
    return EITHER if tones else UNKNOWN


def tone_marks(heard: Sequence[Readings], usual_only: bool = False) -> str:
    return "".join(map(tone_mark, heard, repeat(usual_only)))


@lru_cache(maxsize=20_000)
def misfits(tones: str, pattern: str) -> tuple[int, ...]:
    """The places where the tone is surely not the pattern's."""
    pairs = enumerate(zip(tones, pattern, strict=True))
    return tuple([place for place, pair in pairs if pair in _CLASHES])


def breaks_link(line: int, variant: Variant, above: Variant) -> bool:
    """The lines of a couplet must start on opposite tones (对), and the next couplet on the tone of
    the line before it (粘)."""
    starts_alike = variant.level_start == above.level_start
    return starts_alike if line % 2 else not starts_alike


State = tuple[bool, bool]  # all that the next line needs to know: a level start? a rescue?


class _Fit(NamedTuple):
    """A pattern that a line might be following."""

    cost: float  # of reading it so
    variant: Variant
    shows_its_start: bool  # its second character has the pattern's tone


def _cost(tones: str, usual: str, variant: Variant) -> float:
    """Of reading a line in this pattern. `usual` are its tones by the usual readings alone."""
    cost = _UNUSUAL_READING * len(misfits(usual, variant.tones))
    cost += _REMARKED_PATTERN * bool(variant.remark)
    cost += _TOLERATED_PATTERN * variant.tolerated
    for column in misfits(tones, variant.tones):
        is_on_a_beat = column % 2 == 1 or column == len(tones) - 1
        cost += _WRONG_BEAT if is_on_a_beat else _WRONG_TONE
    return cost


@lru_cache(maxsize=50_000)
def _fits(tones: str, usual: str, endings: tuple[bool, ...], rescuing: bool) -> dict[State, _Fit]:
    """The cheapest for each state."""
    found: dict[State, _Fit] = {}
    for ending in endings:
        for variant in variants(len(tones), ending):
            if rescuing and variant.tones[-3] == OBLIQUE:
                continue
            pattern = variant._replace(tones=rescued(variant.tones)) if rescuing else variant
            cost, state = _cost(tones, usual, pattern), (variant.level_start, variant.needs_rescue)
            if state not in found or cost < found[state].cost:
                found[state] = _Fit(cost, pattern, 1 not in misfits(tones, pattern.tones))
    return found


def irregular_lines(lines: Sequence[str]) -> int:
    """How many lines of tones follow no pattern that may stand in their place."""
    count = 0
    for line, tones in enumerate(lines):
        fits = _fits(tones, tones, line_endings(line), False).values()
        count += min(fit.cost for fit in fits) >= _WRONG_TONE
    return count


class _Step(NamedTuple):
    cost: float  # of this line and all before it
    fit: _Fit
    before: "_Step | None"


def _link_cost(line: int, fit: _Fit, above: _Fit) -> float:
    if not breaks_link(line, fit.variant, above.variant):
        return 0.0
    return _BROKEN_LINK if fit.shows_its_start and above.shows_its_start else _UNSEEN_BREAK


def _next_steps(steps: dict[State, _Step], line: int, tones: str, usual: str) -> dict[State, _Step]:
    """The cheapest way to reach each state, one line on."""
    cheapest = min([step.cost for step in steps.values()])
    best: dict[State, _Step] = {}
    for step in steps.values():
        if step.cost > cheapest + _HOPELESS:
            continue
        fits = _fits(tones, usual, line_endings(line), step.fit.variant.needs_rescue)
        for state, fit in fits.items():
            cost = step.cost + fit.cost + _link_cost(line, fit, step.fit)
            if state not in best or cost < best[state].cost:
                best[state] = _Step(cost, fit, step)
    return best


def scan(lines: Sequence[str], usual: Sequence[str], first_ends: tuple[bool, ...]) -> list[Variant]:
    """The cheapest sequence of patterns (Viterbi's algorithm). `first_ends` says whether the first
    line may end oblique (False), level (True) or both."""
    first = _fits(lines[0], usual[0], first_ends, False)
    steps = {state: _Step(fit.cost, fit, None) for state, fit in first.items()}
    for line in range(1, len(lines)):
        steps = _next_steps(steps, line, lines[line], usual[line])
    chosen = []
    last: _Step | None = min(steps.values(), key=lambda step: step.cost)
    while last:
        chosen.append(last.fit.variant)
        last = last.before
    return chosen[::-1]
