"""Remarks on craft: what a teacher would point out, though it breaks no rule."""

import re
from collections import Counter
from functools import cache

from poetry_core.paths import DATA
from poetry_core.poem.record import LOST
from poetry_core.poem.words import EMPTY_WORDS
from poetry_core.prosody.forms import OLD_QUATRAIN
from poetry_core.prosody.verdict import Finding, Verdict
from poetry_core.text import Text

WORD_CLASSES = DATA / "word-classes.tsv"
_LEAST_PARALLEL = -1.5  # nats; below it a couplet looks far more like a loose one
_DOUBLED = re.compile(r"(.)\1")  # 叠字
_MOST_BY_CHANCE = 2  # repeated characters in a poem
_FEWEST_SYNONYMS = 2
_SYNONYM_SHARE = 0.4  # of a line's characters


@cache
def _classes() -> tuple[dict[str, int], list[list[int]]]:
    """Each character's class and, for each two classes, the tenths of a nat by which their facing
    each other speaks for a parallel couplet. scripts/build_word_classes.py learns both."""
    class_of: dict[str, int] = {}
    scores = []
    for number, row in enumerate(WORD_CLASSES.read_text(encoding="utf-8").splitlines()):
        members, cells = row.split("\t")
        class_of |= dict.fromkeys(members, number)
        scores.append(list(map(int, cells.split())))
    return class_of, scores


def parallelism(upper: str, lower: str) -> float:
    """The log odds that two lines are a parallel couplet rather than a loose one."""
    class_of, scores = _classes()
    tenths = 0
    for above, below in zip(upper, lower, strict=True):
        if above in class_of and below in class_of:
            tenths += scores[class_of[above]][class_of[below]]
    return tenths / 10


@cache
def _synonyms() -> frozenset[tuple[str, str]]:
    rows = (DATA / "synonyms.txt").read_text(encoding="utf-8").splitlines()
    groups = [group for row in rows if not row.startswith("#") for group in row.split()]
    return frozenset((a, b) for group in groups for a in group for b in group if a != b)


def _remark_on_couplet(verdict: Verdict, first: int, second: int) -> None:
    lines = verdict.form.positions(first), verdict.form.positions(second)
    upper, lower = (verdict.text[line.start : line.stop] for line in lines)
    alike = [a + "/" + b for a, b in zip(upper, lower, strict=True) if (a, b) in _synonyms()]
    if len(alike) >= max(_FEWEST_SYNONYMS, _SYNONYM_SHARE * len(upper)):
        message = Text(
            f"Lines {first + 1} and {second + 1} may say the same thing twice (合掌): {', '.join(alike)}.",
            f"第 {first + 1}、{second + 1} 句意思相近，恐有合掌之嫌：{'、'.join(alike)}。",
        )
        verdict.remarks.append(Finding("合掌", lines[1].start, message))
    elif parallelism(upper, lower) < _LEAST_PARALLEL:
        message = Text(
            f"Lines {first + 1} and {second + 1} do not look parallel (对仗): words of one kind should face each other.",
            f"第 {first + 1}、{second + 1} 句似未对仗：相对的字词宜属同类。",
        )
        verdict.remarks.append(Finding("对仗", lines[1].start, message))


def _is_meant(verdict: Verdict, earlier: int, later: int) -> bool:
    """Whether a character that comes just twice was plainly repeated on purpose."""
    text, form = verdict.text, verdict.form
    line, later_line = form.locate(earlier)[0], form.locate(later)[0]
    is_an_echo = later_line - line <= 1  # 叠字, 顶真, and words that answer each other
    frames_the_poem = line < 2 and later_line >= 6  # 首尾呼应
    follows_alike = text[earlier - 1 : earlier] == text[later - 1]
    leads_alike = text[earlier + 1] == text[later + 1 : later + 2]
    has_two_senses = verdict.sound_at(earlier).meaning != verdict.sound_at(later).meaning
    return is_an_echo or frames_the_poem or follows_alike or leads_alike or has_two_senses


def _unmeant_repeats(verdict: Verdict) -> list[tuple[int, int]]:
    """The later and the earlier position of each. A character that comes three times is a motif,
    and a poem with many repeats is playing with them. Nobody minds a small word (不, 无) twice, and
    a reused rhyme has a fault of its own."""
    text = verdict.text
    repeated = [character for character, count in Counter(text).items() if count > 1]
    if len(repeated) - len(_DOUBLED.findall(text)) > _MOST_BY_CHANCE:
        return []
    unmeant = []
    for character in repeated:
        earlier, later = text.index(character), text.rindex(character)
        if text.count(character) > 2 or character in EMPTY_WORDS or character == LOST:
            continue
        is_a_reused_rhyme = earlier in verdict.rhyme_at and later in verdict.rhyme_at
        if not is_a_reused_rhyme and not _is_meant(verdict, earlier, later):
            unmeant.append((later, earlier))
    return sorted(unmeant)


def _remark_on_repeats(verdict: Verdict) -> None:
    for later, earlier in _unmeant_repeats(verdict):
        number = verdict.form.locate(earlier)[0] + 1
        verdict.remark(
            "重字",
            later,
            f"is already in line {number}; so short a poem seldom repeats a character (重字).",
            f"已见于第 {number} 句；短诗宜避重字。",
        )


def remark_on_craft(verdict: Verdict) -> None:
    form = verdict.form
    for first, second in form.parallel:
        _remark_on_couplet(verdict, first, second)
    if (form.is_regulated or form.name == OLD_QUATRAIN) and len(form.shape) <= 8:
        _remark_on_repeats(verdict)
