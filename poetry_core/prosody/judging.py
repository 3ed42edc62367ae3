"""Judging a poem under a form that is already known."""

from collections.abc import Sequence
from itertools import pairwise

from poetry_core.poem.record import LOST
from poetry_core.prosody.ci import judge_ci
from poetry_core.prosody.couplets import judge_couplet
from poetry_core.prosody.forms import (
    COUPLET,
    EITHER,
    OLD_QUATRAIN,
    TONE_NAMES,
    UNKNOWN,
    Form,
    tune_form,
)
from poetry_core.prosody.matching import break_cost, popularity
from poetry_core.prosody.regulated import judge_old_quatrain, judge_regulated
from poetry_core.prosody.scansion import misfits
from poetry_core.prosody.tunes import Tune
from poetry_core.prosody.verdict import Finding, Verdict, Verse
from poetry_core.text import Text

# In choosing between patterns a fault costs 1, and these are weighed against it.
_REMARK = 0.1
_FALSE_CHANGE = 0.7  # the pattern changes rhyme, and the poem does not
_RHYME = 0.1  # is taken off for each: rhymes seldom happen by chance
_NAMED = 3.0  # is taken off for a tune that the title names


def _note_unknown_characters(verdict: Verdict) -> None:
    for position, tone in enumerate(verdict.tones):
        if tone != UNKNOWN:
            continue
        if verdict.typed_text[position] == LOST:
            missing = Text("A character is missing here.", "此处缺字。")
            verdict.faults.append(Finding("缺字", position, missing))
        elif verdict.text[position] == LOST:  # a letter or a digit
            verdict.fault(
                "缺字",
                position,
                "is in no rhyme book. Use a Chinese character.",
                "不见于韵书，请改用汉字。",
            )
        elif verdict.wanted_tone(position) in TONE_NAMES:
            verdict.remark(
                "未收",
                position,
                "is not in the rhyme book, so it is unchecked.",
                "韵书未收，无法判断。",
            )


def _note_unlikely_readings(verdict: Verdict) -> None:
    for position in misfits(verdict.usual_tones, verdict.pattern):
        if verdict.tones[position] == EITHER:
            wanted = TONE_NAMES[verdict.pattern[position]]
            verdict.remark(
                "多音",
                position,
                f"fits only in its {wanted.en} reading, the less likely one here. Be sure that the sense allows it.",
                f"须读{wanted.zh}声才合律，而据上下文这个读法较少见，请留意字义是否相符。",
            )


def finished(verdict: Verdict) -> Verdict:
    """With what is said of single characters under any form, and its faults in order."""
    if UNKNOWN in verdict.tones:
        _note_unknown_characters(verdict)
    if verdict.pattern:
        _note_unlikely_readings(verdict)
    verdict.faults.sort(key=lambda finding: finding.position or 0)
    return verdict


def _as_regulated(verse: Verse, form: Form, book: str) -> Verdict:
    """A first line that can end either way is read both ways, since a level end must rhyme."""
    verdict = Verdict(verse, form, book)
    if verdict.tones[form.ends[0]] != EITHER:
        judge_regulated(verdict, (False, True))
        return finished(verdict)
    rhyming, unrhymed = verdict, Verdict(verse, form, book)
    judge_regulated(rhyming, (True,))
    judge_regulated(unrhymed, (False,))
    both = finished(rhyming), finished(unrhymed)
    return min(both, key=lambda verdict: (len(verdict.faults), len(verdict.remarks)))


def judge(verse: Verse, form: Form, book: str) -> Verdict:
    """The poem under this one form, which has as many characters as it has."""
    if form.is_regulated:
        return _as_regulated(verse, form, book)
    verdict = Verdict(verse, form, form.book(book))
    if form.tune:
        judge_ci(verdict, form.tune)
    elif form.name == COUPLET:
        judge_couplet(verdict)
    elif form.name == OLD_QUATRAIN:
        judge_old_quatrain(verdict)
    return finished(verdict)


def best_pattern(
    verse: Verse, book: str, patterns: Sequence[Tune], named: Sequence[Tune] = ()
) -> Verdict:
    """The poem under the pattern that explains it best. `named` are those that its title names."""

    def cost(tune: Tune, verdict: Verdict) -> float:
        flaws = len(verdict.faults) + _REMARK * len(verdict.remarks)
        flaws += _FALSE_CHANGE * sum(a == b for a, b in pairwise(verdict.rhymes))
        merits = _RHYME * len(verdict.rhyme_at) + popularity(tune) + _NAMED * (tune in named)
        return flaws + break_cost(verse.shape, tune) - merits

    verdicts = {tune: judge(verse, tune_form(tune), book) for tune in patterns}
    return verdicts[min(verdicts, key=lambda tune: cost(tune, verdicts[tune]))]
