"""Does a poem keep the rules of its form, and if not, where and why?"""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from itertools import accumulate
from typing import NamedTuple

from poetry_core.poem.record import LOST, Poem, shape_of
from poetry_core.poem.script import typed
from poetry_core.prosody.books import Reading, book
from poetry_core.prosody.forms import (
    EITHER,
    LEVEL,
    OBLIQUE,
    Form,
    form_of,
    named_form,
    tune_form,
)
from poetry_core.prosody.scansion import fits, misfits, scan
from poetry_core.prosody.tunes import find_tune, tune_in, tunes
from poetry_core.text import InputError, Text

UNKNOWN = "？"
_TONE_NAMES = {LEVEL: Text("level", "平"), OBLIQUE: Text("oblique", "仄")}


class Finding(NamedTuple):
    rule: str
    position: int | None  # in the poem's text, from 0; None for the poem as a whole
    message: Text


@dataclass
class Verdict:
    lines: tuple[str, ...]
    form: Form
    book: str
    tones: str  # for each character: 平, 仄, 中 (it has both readings) or ？
    pattern: str = ""  # the tones that the form asks for
    rhymes: list[str] = field(default_factory=list)  # the groups used
    rhyme_positions: list[int] = field(default_factory=list)
    faults: list[Finding] = field(default_factory=list)
    remarks: list[Finding] = field(default_factory=list)  # 拗救 and the like: not faults

    @property
    def regulated(self) -> bool:
        return not self.faults

    def as_dict(self) -> dict[str, object]:
        """For JSON. Lines and columns count from 1."""

        def plain(finding: Finding) -> dict[str, object]:
            place = (
                (None, None)
                if finding.position is None
                else [n + 1 for n in self.form.locate(finding.position)]
            )
            return {
                "line": place[0],
                "column": place[1],
                "rule": finding.rule,
                "message": finding.message.en,
            }

        return {
            "lines": list(self.lines),
            "regulated": self.regulated,
            "faults": list(map(plain, self.faults)),
            "remarks": list(map(plain, self.remarks)),
            "form": self.form.name,
            "rhymes": self.rhymes,
            "tones": list(self.form.split(self.tones)),
        }


class _Checker:
    def __init__(
        self, lines: tuple[str, ...], form: Form, book_name: str, written: Collection[int]
    ) -> None:
        self.text, self.form, self.written = "".join(lines), form, written
        self.book = book(form.book(book_name))
        self.readings = [
            self.book.readings(c, index in written) for index, c in enumerate(self.text)
        ]
        self.usual = "".join(tone_mark(self.book.readings(c, usual_only=True)) for c in self.text)
        self.verdict = Verdict(lines, form, self.book.name, "".join(map(tone_mark, self.readings)))

    def fault(self, rule: str, position: int, en: str, zh: str) -> None:
        character = self.text[position]
        self.verdict.faults.append(
            Finding(rule, position, Text(f"{character} {en}", f"“{character}”{zh}"))
        )

    def wrong_tone(self, position: int, wanted: str) -> None:
        name = _TONE_NAMES[wanted]
        self.fault(
            "平仄", position, f"stands where the tone must be {name.en}.", f"处应用{name.zh}声。"
        )

    def regulated_tones(self) -> None:
        verdict, size = self.verdict, self.form.shape[0]
        tones = self.form.split(verdict.tones)
        chosen = scan(tones, self.form.split(self.usual))
        verdict.pattern = "".join(variant.tones for variant in chosen)
        for number, (heard, variant) in enumerate(zip(tones, chosen, strict=True)):
            start, wrong = number * size, misfits(heard, variant.tones)
            if number and (variant.level_start == chosen[number - 1].level_start) == (
                number % 2 == 1
            ):
                if number % 2:
                    self.fault(
                        "失对",
                        start + 1,
                        "has the tone of the character above it; within a couplet they must differ (失对).",
                        "与上句第二字平仄相同；一联之内应当相反（失对）。",
                    )
                else:
                    self.fault(
                        "失粘",
                        start + 1,
                        "differs in tone from the character above it; between couplets they must match (失粘).",
                        "与上句第二字平仄相反；两联之间应当相同（失粘）。",
                    )
            for column in wrong:
                if heard[-5:] == "仄平仄仄平" and column in (size - 5, size - 3):
                    self.fault(
                        "孤平",
                        start + column,
                        "leaves one level tone alone between oblique ones (孤平). Use a level tone here.",
                        "使句中只剩一个孤立的平声（孤平），此处宜用平声。",
                    )
                elif variant.level_end and column == size - 3 and heard[-3] == LEVEL:
                    self.fault(
                        "三平调",
                        start + column,
                        "makes the line end in three level tones (三平调). Use an oblique tone here.",
                        "使句末连用三个平声（三平调），此处宜用仄声。",
                    )
                else:
                    self.wrong_tone(start + column, variant.tones[column])
            if variant.remark and not wrong:
                verdict.remarks.append(Finding("拗救", start + size - 3, variant.remark))

    def _groups(self, position: int) -> set[str]:
        wanted = self.verdict.pattern[position]
        fitting = {
            r.group
            for r in self.readings[position]
            if wanted == EITHER or r.level == (wanted == LEVEL)
        }
        return fitting or {reading.group for reading in self.readings[position]}

    def rhyme(
        self, positions: list[int], opening: int | None = None, repeats: Collection[int] = ()
    ) -> None:
        """`opening` is the end of a first line, which may take a neighbouring rhyme."""
        votes = Counter(group for position in positions for group in sorted(self._groups(position)))
        usual = Counter(
            r.group for position in positions for r in self.readings[position] if r.usual
        )
        first = self._groups(opening) if opening is not None else set()
        group = max(votes, key=lambda name: (votes[name], name in first, usual[name]), default="")
        self.verdict.rhymes += [group] * bool(group)
        positions = positions if opening is None else [opening, *positions]
        self.verdict.rhyme_positions += positions
        for index, position in enumerate(positions):
            own = self._groups(position)
            if position not in repeats and self.text[position] in (
                self.text[p] for p in positions[:index]
            ):
                self.fault(
                    "重韵",
                    position,
                    "has already been used as a rhyme (重韵).",
                    "已经用作韵脚（重韵）。",
                )
            elif own and group and group not in own:
                names = "/".join(sorted(own))
                if position == opening and self._is_neighbour(position, positions[1:]):
                    remark = Text(
                        f"The first line borrows the neighbouring rhyme {names}, as it may.",
                        f"首句借用邻韵{names}，是允许的。",
                    )
                    self.verdict.remarks.append(Finding("邻韵", position, remark))
                else:
                    self.fault(
                        "出韵",
                        position,
                        f"is in {names}, but the rhyme here is {group} (出韵).",
                        f"属{names}，此处应押{group}（出韵）。",
                    )

    def _is_neighbour(self, opening: int, others: list[int]) -> bool:
        return self.book.name == "pingshui" and any(
            are_neighbours(self.text[opening], self.text[p]) for p in others
        )

    def tune(self) -> None:
        tune, verdict = self.form.tune, self.verdict
        assert tune is not None
        verdict.pattern = "".join(tune.tones)
        for position in misfits(verdict.tones, verdict.pattern):
            self.wrong_tone(position, verdict.pattern[position])
        repeats = dict(tune.repeats)
        for lines in tune.rhymes:
            self.rhyme([tune.ends[line] for line in lines], repeats=repeats)
        for later, earlier in repeats.items():
            if self.text[later] != self.text[earlier]:
                self.fault(
                    "叠句",
                    later,
                    f"should repeat {self.text[earlier]}, as the tune asks (叠句).",
                    f"处按词谱应重复“{self.text[earlier]}”（叠句）。",
                )

    def run(self) -> Verdict:
        verdict, ends = self.verdict, self.form.ends
        if self.form.tune:
            self.tune()
        elif self.form.is_regulated:
            self.regulated_tones()
            # A first line that could end either way is not held to the rhyme.
            rhymes = verdict.tones[ends[0]] == LEVEL or (
                verdict.pattern[ends[0]] == LEVEL and not self._may_end_oblique()
            )
            self.rhyme(
                ends[1::2], ends[0] if rhymes and verdict.pattern[ends[0]] == LEVEL else None
            )
        else:
            lengths = " ".join(map(str, self.form.shape[:24]))
            verdict.faults.append(Finding("体裁", None, Text(
                f"Lines of {lengths} characters fit no regulated form and no tune that Tuiqiao knows. Old-style verse has no tone rules to check.",
                f"各句字数为 {lengths}，不合近体诗，也不是已收录的词牌。古体诗不讲平仄。")))  # fmt: skip
        for position, mark in enumerate(verdict.tones):
            if self.text[position] == LOST:
                verdict.faults.append(
                    Finding("缺字", position, Text("A character is missing here.", "此处缺字。"))
                )
            elif mark == UNKNOWN and verdict.pattern[position : position + 1] in (LEVEL, OBLIQUE):
                remark = Text(
                    f"{self.text[position]} is not in the rhyme book, so it is unchecked.",
                    f"韵书未收“{self.text[position]}”，无法判断。",
                )
                (verdict.faults if position in self.written else verdict.remarks).append(
                    Finding("未收", position, remark)
                )
        for position in misfits(self.usual, verdict.pattern) if verdict.pattern else ():
            if verdict.tones[position] == EITHER:
                character, name = self.text[position], _TONE_NAMES[verdict.pattern[position]]
                remark = Text(
                    f"{character} fits only in its rarer, {name.en} reading. Be sure that the sense allows it.",
                    f"“{character}”须读较少见的{name.zh}声才合律，请留意字义是否相符。",
                )
                verdict.remarks.append(Finding("多音", position, remark))
        verdict.faults.sort(key=lambda finding: finding.position or 0)
        return verdict

    def _may_end_oblique(self) -> bool:
        size = self.form.shape[0]
        start = self.verdict.pattern[size - 4] == LEVEL
        return any(
            cost < 1 and variant.level_start == start and not variant.needs_rescue
            for cost, variant in fits(self.verdict.tones[:size], self.usual[:size], (False,), False)
        )


def tone_mark(readings: Sequence[Reading]) -> str:
    tones = {reading.level for reading in readings}
    return (
        EITHER if len(tones) == 2 else UNKNOWN if not tones else LEVEL if tones.pop() else OBLIQUE
    )


def are_neighbours(one: str, other: str) -> bool:
    """Whether two characters share a level rhyme of 词林正韵."""
    a, b = ({r.group for r in book("cilin").readings(c) if r.level} for c in (one, other))
    return bool(a & b)


def _possible_forms(lines: tuple[str, ...], hint: str) -> list[Form]:
    shape = shape_of(lines)
    named = find_tune(hint)
    if named and sum(named.shape) == sum(shape):
        return [tune_form(named)]
    plain = form_of(shape)
    if plain.is_regulated:
        return [plain]
    # Editors differ over the pauses inside a sentence, so most breaks must agree, not all.
    breaks = set(accumulate(shape))
    close = [
        tune_form(tune)
        for tune in tunes().values()
        if sum(tune.shape) == sum(shape)
        and len(breaks ^ set(accumulate(tune.shape))) <= len(shape) // 3
        and all(tune.ends[line] + 1 in breaks for lines in tune.rhymes for line in lines[1:])
    ]
    return close or [plain]


def check(
    lines: Sequence[str],
    *,
    form: str = "",
    book: str = "pingshui",
    hint: str = "",
    written: Collection[int] = (),
) -> Verdict:
    """Check simplified `lines` against `form`, or against the form that fits them best; `hint` is a
    tune named by the poem's title. At `written` positions only usual readings count."""
    lines = tuple(lines)
    forms = [named_form(form)] if form else _possible_forms(lines, hint)
    if sum(forms[0].shape) != len("".join(lines)):
        wanted, given = sum(forms[0].shape), len("".join(lines))
        raise InputError(
            f"{form} has {wanted} characters, and this poem has {given}.",
            f"{form}共 {wanted} 字，这首有 {given} 字。",
        )
    verdicts = (_Checker(lines, candidate, book, written).run() for candidate in forms)
    return min(verdicts, key=lambda verdict: len(verdict.faults))


def check_poem(poem: Poem, form: str = "", book: str = "pingshui") -> Verdict:
    """Check a poem as the reader gives it, whose title may name its tune."""
    return check(poem.lines, form=typed(form), book=book, hint=poem.tune or tune_in(poem.title))
