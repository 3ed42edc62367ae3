"""The rules of rhyme. The checker, the rulebook and the desk all take them from here."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from itertools import pairwise

from poetry_core.poem.script import traditional
from poetry_core.prosody.books import parts_of
from poetry_core.prosody.forms import EITHER, OPPOSITE, Form
from poetry_core.prosody.senses import Readings
from poetry_core.prosody.verdict import Verdict

RHYME_RULES = ("出韵", "重韵", "叠句")
# The 部 of 词林正韵 that at least one Song ci in ten lets into a rhyme of each of these (通押).
_OFTEN_MIXED = {
    "第五部": {"第三部"},
    "第六部": {"第十一部"},
    "第七部": {"第十四部"},
    "第十一部": {"第六部"},
    "第十三部": {"第六部", "第十一部"},
    "第十四部": {"第七部"},
    "第十七部": {"第十八部"},
    "第十八部": {"第十七部"},
    "第十九部": {"第十八部"},
}
# These are so large that a slip often lands in them, so it takes two rhymes to show a habit.
_MIXED_ONLY_BY_HABIT = {"第三部", "第六部", "第十一部"}
# Spellings that show a simplified character to be another word: 千嶂裏 may rhyme with 家万里.
_OTHER_WORDS = "裏裡云后穀鬚"


@dataclass(frozen=True)
class RhymeSet:
    """Line ends that rhyme together."""

    positions: tuple[int, ...]
    groups: frozenset[str] | None = None  # those that a request leaves open; None for any
    opening: int | None = None  # a first line's end, which rhymes if it is level

    @property
    def places(self) -> tuple[int, ...]:
        return self.positions if self.opening is None else (self.opening, *self.positions)


def rhyme_sets(form: Form) -> list[RhymeSet]:
    """A tune says where it rhymes. All else rhymes on its even lines."""
    if form.tune:
        return [RhymeSet(positions) for positions in form.tune.rhymes]
    if len(form.shape) == 1:
        return []
    opening = form.ends[0] if form.is_regulated else None
    return [RhymeSet(tuple(form.ends[1::2]), opening=opening)]


def groups_of(readings: Readings, tone: str, usual_only: bool = False) -> set[str]:
    """The groups in which a character rhymes when it has this tone."""
    return {
        reading.group
        for reading in readings
        if tone in (EITHER, reading.tone) and (reading.usual or not usual_only)
    }


def are_neighbours(groups: Iterable[str], other: str, book_name: str) -> bool:
    """Whether one of these groups of 平水韵 shares a 部 of 词林正韵 with the other (邻韵)."""
    return book_name == "pingshui" and any(parts_of(group) & parts_of(other) for group in groups)


def reused_rhymes(form: Form, characters: Mapping[int, str]) -> list[int]:
    """Of these rhyming positions, those that use a character again (重韵). A ci may do so where its
    tune has a repeat, or in the very next line (叠韵: 爱上层楼，爱上层楼)."""
    echoes: set[int] = set()
    if form.tune:
        echoes.update(form.tune.repeats)
        for earlier, later in pairwise(form.ends):
            if later in characters and characters[later] == characters.get(earlier):
                echoes.add(later)
    reused, seen = [], set()
    for position in sorted(characters):
        if characters[position] in seen and position not in echoes:
            reused.append(position)
        seen.add(characters[position])
    return reused


def _groups_at(verdict: Verdict, position: int, usual_only: bool = False) -> set[str]:
    """A wrong tone is a fault of its own, so it does not hide the group."""
    readings, tone = verdict.heard[position], verdict.pattern[position]
    return groups_of(readings, tone, usual_only) or groups_of(readings, EITHER, usual_only)


def _main_group(verdict: Verdict, rhyme: RhymeSet, groups: dict[int, set[str]]) -> str:
    """The group that most ends of the right tone are in. The first line, and then usual readings,
    break a tie."""
    ends = [at for at in rhyme.positions if OPPOSITE.get(verdict.tones[at]) != verdict.pattern[at]]
    votes = Counter(group for at in ends or rhyme.positions for group in sorted(groups[at]))
    candidates = list(votes) if rhyme.groups is None else sorted(rhyme.groups)
    if len(candidates) == 1:
        return candidates[0]
    usual: Counter[str] = Counter()
    for position in rhyme.positions:
        usual.update(_groups_at(verdict, position, usual_only=True))
    first = set() if rhyme.opening is None else groups[rhyme.opening]
    return max(candidates, key=lambda name: (votes[name], name in first, usual[name]), default="")


def _mixed_in(verdict: Verdict, rhyme: RhymeSet, group: str) -> set[str]:
    """The other 部 that this rhyme of a ci may let in."""
    mixed = set()
    for other in _OFTEN_MIXED.get(group, ()):
        uses = sum(other in _groups_at(verdict, position) for position in rhyme.places)
        if uses > 1 or other not in _MIXED_ONLY_BY_HABIT:
            mixed.add(other)
    return mixed


def _word_at(verdict: Verdict, position: int) -> str:
    """One character may stand for two words: 發 and 髮, 里 and 裏, or 重 in its two senses."""
    line, column = verdict.layout.locate(position)
    is_simplified = verdict.verse.typed == verdict.lines
    spelled = traditional(verdict.lines[line]) if is_simplified else verdict.verse.typed[line]
    word = spelled[column] if spelled[column] in _OTHER_WORDS else verdict.text[position]
    return word + verdict.sound_at(position).name


def _reused(verdict: Verdict, rhyme: RhymeSet) -> set[int]:
    if not reused_rhymes(verdict.form, {at: verdict.text[at] for at in rhyme.places}):
        return set()
    return set(reused_rhymes(verdict.form, {at: _word_at(verdict, at) for at in rhyme.places}))


def _judge_stray(
    verdict: Verdict, rhyme: RhymeSet, position: int, group: str, may_borrow: bool
) -> None:
    """An end that is not in the rhyme's `group`."""
    own, tune = _groups_at(verdict, position), verdict.form.tune
    names = "/".join(sorted(own))
    if may_borrow and are_neighbours(own, group, verdict.book):
        verdict.remark(
            "邻韵",
            position,
            f"borrows the neighbouring rhyme {names}, as it may here.",
            f"借用邻韵{names}，此处是允许的。",
        )
    elif tune and own & _mixed_in(verdict, rhyme, group):
        verdict.remark(
            "通押",
            position,
            f"is in {names}, not {group}; Song poets often rhymed the two together (通押).",
            f"属{names}，不属{group}；这两部宋人常通押。",
        )
    elif tune and position in tune.optional_rhymes:
        del verdict.rhyme_at[position]
        verdict.remark(
            "变通",
            position,
            "does not rhyme. The 词谱 asks for a rhyme here, but Song poets often did without.",
            "未押韵。词谱此处用韵，但宋人常不押。",
        )
    else:
        verdict.fault(
            "出韵",
            position,
            f"is in {names}, but the rhyme here is {group} (出韵).",
            f"属{names}，此处应押{group}（出韵）。",
        )


def judge_rhyme(verdict: Verdict, rhyme: RhymeSet, may_borrow: Collection[int] = ()) -> None:
    """The first line, and the positions in `may_borrow`, may take a neighbouring group."""
    groups = {position: _groups_at(verdict, position) for position in rhyme.places}
    group = _main_group(verdict, rhyme, groups)
    if group:
        verdict.rhymes.append(group)
    reused = _reused(verdict, rhyme)
    for position, own in groups.items():
        verdict.rhyme_at[position] = group
        if position in reused:
            verdict.fault(
                "重韵",
                position,
                "has already been used as a rhyme (重韵).",
                "已经用作韵脚（重韵）。",
            )
        elif own and group and group not in own:
            is_free = position == rhyme.opening or position in may_borrow
            _judge_stray(verdict, rhyme, position, group, is_free)
