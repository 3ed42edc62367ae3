"""The rules of rhyme. The checker, the rulebook and the desk all take them from here."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from itertools import pairwise

from poetry_core.prosody.books import parts_of
from poetry_core.prosody.forms import EITHER, LEVEL, Form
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
        if (tone == EITHER or reading.level == (tone == LEVEL))
        and (reading.usual or not usual_only)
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


def _main_group(verdict: Verdict, rhyme: RhymeSet) -> str:
    """The group that most ends are in. The first line, and then usual readings, break a tie."""
    votes: Counter[str] = Counter()
    usual: Counter[str] = Counter()
    for position in rhyme.positions:
        votes.update(sorted(_groups_at(verdict, position)))
        usual.update(_groups_at(verdict, position, usual_only=True))
    first = set() if rhyme.opening is None else _groups_at(verdict, rhyme.opening)
    candidates = list(votes) if rhyme.groups is None else sorted(rhyme.groups)
    return max(candidates, key=lambda name: (votes[name], name in first, usual[name]), default="")


def _mixed_in(verdict: Verdict, rhyme: RhymeSet, group: str) -> set[str]:
    """The other 部 that this rhyme of a ci may let in."""
    mixed = set()
    for other in _OFTEN_MIXED.get(group, ()):
        uses = sum(other in _groups_at(verdict, position) for position in rhyme.places)
        if uses > 1 or other not in _MIXED_ONLY_BY_HABIT:
            mixed.add(other)
    return mixed


def judge_rhyme(verdict: Verdict, rhyme: RhymeSet, may_borrow: Collection[int] = ()) -> None:
    """The first line, and the positions in `may_borrow`, may take a neighbouring group."""
    group, tune = _main_group(verdict, rhyme), verdict.form.tune
    if group:
        verdict.rhymes.append(group)
    reused = set(reused_rhymes(verdict.form, {at: verdict.text[at] for at in rhyme.places}))
    if reused:  # one character in two senses (發, 髮) is two words
        words = {at: verdict.text[at] + verdict.sound_at(at).name for at in rhyme.places}
        reused = set(reused_rhymes(verdict.form, words))
    for position in rhyme.places:
        verdict.rhyme_at[position] = group
        own = _groups_at(verdict, position)
        if position in reused:
            verdict.fault(
                "重韵",
                position,
                "has already been used as a rhyme (重韵).",
                "已经用作韵脚（重韵）。",
            )
        elif own and group and group not in own:
            names = "/".join(sorted(own))
            is_free_to_borrow = position == rhyme.opening or position in may_borrow
            if is_free_to_borrow and are_neighbours(own, group, verdict.book):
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
