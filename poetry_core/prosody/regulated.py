"""Judging regulated verse, and the old-style quatrain that shares its shape."""

from dataclasses import replace

from poetry_core.prosody.forms import (
    EITHER,
    LEVEL,
    LONE_LEVEL,
    OBLIQUE,
    TONE_NAMES,
    UNKNOWN,
    Variant,
)
from poetry_core.prosody.rhyme import RhymeSet, groups_of, judge_rhyme, rhyme_sets
from poetry_core.prosody.scansion import breaks_link, misfits, scan
from poetry_core.prosody.verdict import Finding, Verdict
from poetry_core.text import Text


def _broken_link(verdict: Verdict, line: int, variant: Variant, above: Variant) -> None:
    if line % 2:
        rule, demand = "失对", Text("within a couplet they must differ", "一联之内应当相反")
    else:
        rule, demand = "失粘", Text("between couplets they must match", "两联之间应当相同")
    position, over = verdict.form.positions(line)[1], verdict.form.positions(line - 1)[1]
    here, there = TONE_NAMES[variant.tones[1]], TONE_NAMES[above.tones[1]]
    if {verdict.tones[position], verdict.tones[over]} <= TONE_NAMES.keys():
        en = f"is {here.en} and {verdict.typed_text[over]} above it is {there.en}"
        zh = f"是{here.zh}声，上句第二字“{verdict.typed_text[over]}”是{there.zh}声"
    else:  # one of the two may be either, so the rest of its line decided
        en = f"is in a line whose second tone should be {here.en}, under one where it should be {there.en}"
        zh = f"所在的句子是{here.zh}起句式，上句是{there.zh}起句式"
    verdict.fault(rule, position, f"{en}: {demand.en} ({rule}).", f"{zh}，{demand.zh}（{rule}）。")


def _misfit(verdict: Verdict, position: int, places: range) -> None:
    tones = verdict.tones[places.start : places.stop]
    ends_level = not {OBLIQUE, UNKNOWN} & set(tones[-3:])
    if tones.endswith(LONE_LEVEL) and position in (places[-5], places[-3]):
        verdict.fault(
            "孤平",
            position,
            "leaves one level tone alone between oblique ones (孤平). Use a level tone here.",
            "使句中只剩一个孤立的平声（孤平），此处宜用平声。",
        )
    elif position == places[-3] and ends_level and verdict.pattern[places[-1]] == LEVEL:
        verdict.fault(
            "三平调",
            position,
            "makes the line end in three level tones (三平调). Use an oblique tone here.",
            "使句末连用三个平声（三平调），此处宜用仄声。",
        )
    else:
        verdict.wrong_tone(position)


def _judge_line(verdict: Verdict, line: int, variant: Variant) -> None:
    places = verdict.form.positions(line)
    wrong = misfits(verdict.tones[places.start : places.stop], variant.tones)
    for column in wrong:
        _misfit(verdict, places[column], places)
    if variant.remark and not wrong:
        verdict.remarks.append(Finding("拗救", places[-3], variant.remark))


def judge_regulated(verdict: Verdict, first_ends: tuple[bool, ...]) -> None:
    """`first_ends` is whether the first line may be read as ending oblique, level or both."""
    form = verdict.form
    chosen = scan(form.split(verdict.tones), form.split(verdict.usual_tones), first_ends)
    verdict.pattern = "".join(variant.tones for variant in chosen)
    for line, variant in enumerate(chosen):
        if line and breaks_link(line, variant, chosen[line - 1]):
            _broken_link(verdict, line, variant, chosen[line - 1])
        _judge_line(verdict, line, variant)
    first_end = form.ends[0]
    opens_the_rhyme = chosen[0].level_end and verdict.tones[first_end] != OBLIQUE
    for rhyme in rhyme_sets(form):
        judge_rhyme(verdict, rhyme if opens_the_rhyme else replace(rhyme, opening=None))


def judge_old_quatrain(verdict: Verdict) -> None:
    """A 古绝 has no tone pattern. It rhymes in one tone, and may take neighbouring groups."""
    first, second, _, last = verdict.form.ends
    sure = [verdict.tones[end] for end in (second, last) if verdict.tones[end] in TONE_NAMES]
    tone = sure[0] if sure else OBLIQUE
    shared = groups_of(verdict.heard[first], tone) & groups_of(verdict.heard[second], tone)
    first_rhymes = shared and verdict.text[first] not in (verdict.text[second], verdict.text[last])
    rhyme = RhymeSet((second, last), opening=first if first_rhymes else None)
    positions = range(len(verdict.text))
    verdict.pattern = "".join(tone if at in rhyme.places else EITHER for at in positions)
    for position in misfits(verdict.tones, verdict.pattern):
        verdict.wrong_tone(position)
    judge_rhyme(verdict, rhyme, may_borrow=rhyme.places)
