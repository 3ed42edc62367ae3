"""The tone patterns that a poem's fixed characters leave open."""

from collections.abc import Iterable, Iterator
from itertools import islice, product

from poetry_core.prosody.couplets import beats, opposed, regulated_answers
from poetry_core.prosody.forms import EITHER, LEVEL, OBLIQUE, OPPOSITE, UNKNOWN, Form, variants
from poetry_core.prosody.scansion import misfits, tone_marks
from poetry_core.prosody.senses import Readings

_MOST_PATTERNS = 64  # for each way of starting; only long poems reach it
# What each stretch costs. The cheapest patterns are the ones kept.
_UNUSUAL_READING, _TOLERATED_PATTERN = 2.0, 1.0
_IRREGULAR_CLAUSE, _REMARKED_PATTERN, _UNUSUAL_CLAUSE_END = 0.5, 0.25, 0.1

Option = tuple[str, float]  # a pattern, and its cost


class FixedTones:
    """The tones of the fixed characters, with ？ everywhere else."""

    def __init__(self, heard: list[Readings]) -> None:
        self.possible = tone_marks(heard)
        self.usual = tone_marks(heard, usual_only=True)

    def allow(self, pattern: str, start: int = 0) -> bool:
        return not misfits(self.possible[start : start + len(pattern)], pattern)

    def cheapest(self, options: Iterable[Option], start: int) -> tuple[list[str], float]:
        """The options that fit best from `start` on, with their cost; none if none fits."""
        costs: dict[str, float] = {}
        for pattern, cost in options:
            if self.allow(pattern, start):
                unusual = misfits(self.usual[start : start + len(pattern)], pattern)
                costs.setdefault(pattern, cost + _UNUSUAL_READING * len(unusual))
        least = min(costs.values(), default=0.0)
        return [pattern for pattern, cost in costs.items() if cost == least], least


def _joined(choices: list[list[str]]) -> list[str]:
    return ["".join(parts) for parts in islice(product(*choices), _MOST_PATTERNS)]


def _regulated_couplets(size: int, level_start: bool, level_end: bool) -> Iterator[Option]:
    """`level_start` and `level_end` describe the upper line."""
    for upper in variants(size, level_end):
        if upper.level_start == level_start:
            for lower in regulated_answers(upper, level_end=True):
                yield upper.tones + lower.tones, _TOLERATED_PATTERN * upper.tolerated


def regulated_patterns(form: Form, fixed: FixedTones, first_ends: tuple[bool, ...]) -> list[str]:
    """`first_ends` is whether the first line may end oblique (False), level (True) or both."""
    size = form.shape[0]
    if len(form.shape) == 1:
        lines = (variant for end in first_ends for variant in variants(size, end))
        costs = [(line.tones, _TOLERATED_PATTERN * line.tolerated) for line in lines]
        return fixed.cheapest(costs, 0)[0]
    schemes = []
    for level_start, first_end in product((False, True), first_ends):
        total, choices = 0.0, []
        for couplet in range(len(form.shape) // 2):
            starts_level = level_start if couplet % 2 == 0 else not level_start  # 对, then 粘
            options = _regulated_couplets(size, starts_level, first_end and couplet == 0)
            patterns, cost = fixed.cheapest(options, 2 * size * couplet)
            choices.append(patterns)
            total += cost
        if all(choices):
            schemes.append((total, _joined(choices)))
    least = min((total for total, _ in schemes), default=0)
    return [pattern for total, patterns in schemes if total == least for pattern in patterns]


def _irregular_clauses(upper: str, lower: str, end: str) -> str:
    """Beats that alternate back from the end, except where a fixed character has another tone.
    `upper` and `lower` are the clauses' fixed tones."""
    tones, tone = [EITHER] * len(upper), end
    for column in reversed(beats(len(upper))):
        if upper[column] != UNKNOWN:
            tones[column] = upper[column]
        else:
            tones[column] = OPPOSITE.get(lower[column], tone)
        tone = OPPOSITE[tone]
    tones[-1] = end
    answer = opposed("".join(tones), beats(len(upper)))
    if len(answer) >= 5 and answer.endswith(EITHER + LEVEL * 2) and lower[-3] == UNKNOWN:
        answer = answer[:-3] + OBLIQUE + LEVEL * 2  # not 三平调
    return "".join(tones) + answer


def _clause_pairs(upper: str, lower: str, ends: dict[str, float]) -> Iterator[Option]:
    """`ends` is the cost of each tone that the upper clause may end on."""
    for end, cost in ends.items():
        for line in variants(len(upper), end == LEVEL) if len(upper) in (5, 7) else ():
            for answer in regulated_answers(line, level_end=end != LEVEL):
                if not line.needs_rescue and not answer.remark:
                    yield line.tones + answer.tones, cost + _REMARKED_PATTERN * bool(line.remark)
        yield _irregular_clauses(upper, lower, end), cost + _IRREGULAR_CLAUSE


def couplet_patterns(form: Form, fixed: FixedTones) -> list[str]:
    """For an interleaved couplet. Counting back from its last clause, which ends oblique, the upper
    line's clauses end by custom 仄 平 平 仄 仄 平 … (马蹄韵)."""
    usual = form.split(fixed.usual)
    choices: list[list[str]] = []
    for from_last, (upper, lower) in enumerate(reversed(form.parallel)):
        customary = LEVEL if from_last % 4 in (1, 2) else OBLIQUE
        ends = {customary: 0.0}
        if from_last:
            ends[OPPOSITE[customary]] = _UNUSUAL_CLAUSE_END
        options = _clause_pairs(usual[upper], usual[lower], ends)
        choices.insert(0, fixed.cheapest(options, form.positions(upper).start)[0])
    return _joined(choices)
