"""Couplets (对联): what the lower line owes to the upper one."""

from collections.abc import Iterable, Mapping

from poetry_core.prosody.forms import (
    EITHER,
    LEVEL,
    LONE_LEVEL,
    OBLIQUE,
    OPPOSITE,
    TONE_NAMES,
    Form,
    Variant,
    rescued,
    variants,
)
from poetry_core.prosody.scansion import misfits
from poetry_core.prosody.verdict import Verdict

PARTICLES = "之乎者也而以于其矣焉哉兮"  # may face themselves, in any tone


def facing(form: Form) -> list[tuple[int, int]]:
    """Each position of the upper line, with the position that answers it."""
    return [
        pair
        for upper, lower in form.parallel
        for pair in zip(form.positions(upper), form.positions(lower), strict=True)
    ]


def mirrored_repeats(form: Form, characters: Mapping[int, str]) -> dict[int, int]:
    """Where either line repeats one of these characters, the other must repeat too. Gives each such
    position, and the earlier one that it must equal."""
    repeats = {}
    pairs = facing(form)
    for side in (pairs, [(lower, upper) for upper, lower in pairs]):
        first_answer: dict[str, int] = {}
        for own, answer in side:
            if own in characters:
                earlier = first_answer.setdefault(characters[own], answer)
                if earlier != answer:
                    repeats[answer] = earlier
    return repeats


def beats(length: int) -> list[int]:
    """The columns whose tones are opposed: every second one, and the last."""
    return [*range(1, length - 1, 2), length - 1]


def opposed(tones: str, columns: Iterable[int]) -> str:
    """The pattern that has the opposite tone in these columns."""
    pattern = [EITHER] * len(tones)
    for column in columns:
        pattern[column] = OPPOSITE.get(tones[column], EITHER)
    return "".join(pattern)


def regulated_lines(tones: str) -> list[Variant]:
    """The lines of regulated verse that a clause can be read as."""
    if len(tones) not in (5, 7):
        return []
    every = variants(len(tones), False) + variants(len(tones), True)
    return [variant for variant in every if not misfits(tones, variant.tones)]


def regulated_answers(upper: Variant, level_end: bool) -> list[Variant]:
    """The lines that may follow it in a couplet, and that end on this tone."""
    answers = []
    for lower in variants(len(upper.tones), level_end):
        if lower.level_start != upper.level_start:
            tones = rescued(lower.tones) if upper.needs_rescue else lower.tones
            answers.append(lower._replace(tones=tones))
    return answers


def _pattern_to_answer(upper: str, lower: str) -> str:
    """The pattern that suits the lower clause best. A clause that is no regulated line may be led
    in by one character (领字), so its beats may also be counted from the end."""
    regulated = regulated_lines(upper)
    for line in regulated:
        for answer in regulated_answers(line, level_end=not line.level_end):
            if not misfits(lower, answer.tones):
                return answer.tones
    patterns = [opposed(upper, beats(len(upper)))]
    if not regulated:
        patterns.append(opposed(upper, range(len(upper) - 1, 0, -2) or [0]))
    return min(patterns, key=lambda pattern: len(misfits(lower, pattern)))


def _judge_tones(verdict: Verdict) -> None:
    form, half = verdict.form, len(verdict.text) // 2
    tones = form.split(verdict.tones)
    answers = [_pattern_to_answer(tones[upper], tones[lower]) for upper, lower in form.parallel]
    upper_pattern = EITHER * (half - 1) + OBLIQUE
    verdict.pattern = upper_pattern + "".join(answers)[:-1] + LEVEL
    for position in misfits(verdict.tones, verdict.pattern):
        tone = TONE_NAMES[verdict.tones[position]]
        if position in (half - 1, 2 * half - 1):
            verdict.fault(
                "平仄",
                position,
                f"is {tone.en}, but the upper line must end oblique and the lower line level.",
                f"是{tone.zh}声，而上联应以仄声收尾，下联应以平声收尾。",
            )
        elif verdict.text[position] not in PARTICLES:
            above = verdict.typed_text[position - half]
            verdict.fault(
                "失对",
                position,
                f"is {tone.en}, like {above}, which it answers; their tones must differ (失对).",
                f"与上联的“{above}”同为{tone.zh}声，应当相反（失对）。",
            )


def _remark_on_ending(verdict: Verdict) -> None:
    """What would be a fault in regulated verse is only advice here."""
    length, last_clause = len(verdict.text), verdict.form.shape[-1]
    if last_clause in (5, 7) and verdict.tones.endswith(LONE_LEVEL):
        verdict.remark(
            "孤平",
            length - 5,
            "leaves one level tone alone between oblique ones (孤平), which is better avoided.",
            "使句中只剩一个孤立的平声（孤平），宜避免。",
        )
    if last_clause >= 5 and verdict.tones.endswith(LEVEL * 3):
        verdict.remark(
            "三平调",
            length - 3,
            "makes the line end in three level tones (三平调), which is better avoided.",
            "使句末连用三个平声（三平调），宜避免。",
        )


def _judge_characters(verdict: Verdict) -> None:
    text, typed = verdict.text, verdict.typed_text
    upper_line = set(text[: len(text) // 2])
    repeats = mirrored_repeats(verdict.form, dict(enumerate(text)))
    for upper, lower in facing(verdict.form):
        if text[lower] == text[upper] and text[lower] in PARTICLES:
            continue
        if text[lower] in upper_line:
            verdict.fault(
                "同字",
                lower,
                "is also in the upper line; the two lines must share no character.",
                "上联已经用过，上下联不应同字。",
            )
        elif lower in repeats and text[lower] != text[repeats[lower]]:
            due = typed[repeats[lower]]
            verdict.fault(
                "重字",
                lower,
                f"should repeat {due}, since the upper line repeats {typed[upper]} here.",
                f"处应重复“{due}”，因为上联在此重复了“{typed[upper]}”。",
            )
        elif upper in repeats and text[upper] != text[repeats[upper]]:
            verdict.fault(
                "重字",
                lower,
                "is repeated where the upper line has no such repeat.",
                "重复出现，而上联相应的位置没有重复。",
            )


def judge_couplet(verdict: Verdict) -> None:
    _judge_tones(verdict)
    _judge_characters(verdict)
    _remark_on_ending(verdict)
