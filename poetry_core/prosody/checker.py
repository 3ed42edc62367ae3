"""Does a poem keep the rules of its form, and if not, where and why?"""

import math
from collections.abc import Iterable, Sequence
from itertools import pairwise

from poetry_core.poem.record import LOST, Poem, Shape, shape_of
from poetry_core.poem.script import typed
from poetry_core.prosody import matching
from poetry_core.prosody.ci import judge_ci
from poetry_core.prosody.couplets import judge_couplet
from poetry_core.prosody.craft import remark_on_craft
from poetry_core.prosody.forms import (
    COUPLET,
    EITHER,
    OBLIQUE,
    OLD_QUATRAIN,
    OTHER_FORMS,
    TONE_NAMES,
    UNKNOWN,
    Form,
    allows,
    is_mirrored,
    named_form,
    regulated_form,
    tune_form,
)
from poetry_core.prosody.regulated import judge_old_quatrain, judge_regulated
from poetry_core.prosody.scansion import misfits, tone_mark
from poetry_core.prosody.tunes import Tune, find_tune, patterns_of, tune_in
from poetry_core.prosody.verdict import Finding, Verdict, Verse
from poetry_core.text import InputError, Text

__all__ = ["UNKNOWN", "Finding", "Verdict", "check", "check_poem", "judge", "tone_mark"]

Chosen = Iterable[tuple[int, str]]  # positions, each with the name of the reading chosen there

_TUNES_TRIED = 16
# In choosing between patterns a fault costs 1, and these are weighed against it.
_REMARK = 0.1
_FALSE_CHANGE = 0.7  # the pattern changes rhyme, and the poem does not
_RHYME = 0.1  # is taken off for each: rhymes seldom happen by chance
_POPULARITY = 0.25  # is taken off each time the pattern's Song ci grow e-fold
_NAMED = 3.0  # is taken off for the tune that the title names
# Faults for each character, beyond which a poem with no title is not taken for a tune.
_MOST_FAULTS, _MOST_FAULTS_IN_EVEN_LINES = 0.4, 0.08


def _remark_on_characters(verdict: Verdict) -> None:
    for position, tone in enumerate(verdict.tones):
        if tone != UNKNOWN:
            continue
        if verdict.text[position] == LOST:
            missing = Text("A character is missing here.", "此处缺字。")
            verdict.faults.append(Finding("缺字", position, missing))
        elif verdict.pattern[position : position + 1] in TONE_NAMES:
            verdict.remark(
                "未收",
                position,
                "is not in the rhyme book, so it is unchecked.",
                "韵书未收，无法判断。",
            )
    for position in misfits(verdict.usual_tones, verdict.pattern) if verdict.pattern else ():
        if verdict.tones[position] == EITHER:
            wanted = TONE_NAMES[verdict.pattern[position]]
            verdict.remark(
                "多音",
                position,
                f"fits only in its {wanted.en} reading, the less likely one here. Be sure that the sense allows it.",
                f"须读{wanted.zh}声才合律，而据上下文这个读法较少见，请留意字义是否相符。",
            )


def _finished(verdict: Verdict) -> Verdict:
    _remark_on_characters(verdict)
    verdict.faults.sort(key=lambda finding: finding.position or 0)
    return verdict


def _as_regulated(verse: Verse, form: Form, book: str) -> Verdict:
    """A first line that can end either way is read both ways, since a level end must rhyme."""
    verdict = Verdict(verse, form, book)
    if verdict.tones[form.ends[0]] != EITHER:
        judge_regulated(verdict, (False, True))
        return _finished(verdict)
    rhyming, unrhymed = verdict, Verdict(verse, form, book)
    judge_regulated(rhyming, (True,))
    judge_regulated(unrhymed, (False,))
    both = _finished(rhyming), _finished(unrhymed)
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
    return _finished(verdict)


def _without_form(verse: Verse, book: str, nearest: Form | None) -> Verdict:
    shape = shape_of(verse.lines)
    verdict = Verdict(verse, Form("", shape), book, nearest=nearest)
    if nearest:
        verdict.faults += matching.length_faults(shape, nearest)
    else:
        lengths = " ".join(map(str, shape[:24]))
        message = Text(
            f"Lines of {lengths} characters fit no regulated form, and the poem follows no tune that Tuiqiao knows. Old-style verse has no tone rules to check.",
            f"各句字数为 {lengths}，不合近体诗，全篇也不合已收录的词牌。古体诗不讲平仄。",
        )
        verdict.faults.append(Finding("体裁", None, message))
    return _finished(verdict)


def best_pattern(verse: Verse, book: str, patterns: Sequence[Tune], named: str = "") -> Verdict:
    """The poem under the pattern that explains it best. `named` is a tune that its title names."""
    shape = shape_of(verse.lines)

    def cost(tune: Tune, verdict: Verdict) -> float:
        flaws = len(verdict.faults) + _REMARK * len(verdict.remarks)
        flaws += _FALSE_CHANGE * sum(a == b for a, b in pairwise(verdict.rhymes))
        merits = _RHYME * len(verdict.rhyme_at) + _POPULARITY * math.log1p(tune.poems)
        return flaws + matching.break_cost(shape, tune) - merits - _NAMED * (tune.name == named)

    verdicts = {tune: judge(verse, tune_form(tune), book) for tune in patterns}
    return verdicts[min(verdicts, key=lambda tune: cost(tune, verdicts[tune]))]


def _as_any_tune(verse: Verse, book: str, named: Tune | None) -> Verdict | None:
    shape = shape_of(verse.lines)
    patterns = matching.tunes_cut_like(shape)[:_TUNES_TRIED]
    if named:
        patterns += [tune for tune in patterns_of(named) if tune.length == sum(shape)]
    if not patterns:
        return None
    verdict = best_pattern(verse, book, patterns, named.name if named else "")
    if named and verdict.form.name == named.name:
        return verdict
    # Lines of one length, or nearly, are far more often a shi than a ci.
    is_even = len(set(shape)) == 1 or matching.nearest_regulated(shape)
    most = _MOST_FAULTS_IN_EVEN_LINES if is_even else _MOST_FAULTS
    return verdict if len(verdict.faults) <= most * sum(shape) else None


def _with_regulated_shape(verse: Verse, form: Form, book: str, named: Tune | None) -> Verdict:
    """Oblique rhymes make a quatrain a 古绝, and may make eight lines a 玉楼春 or a 生查子."""
    verdict = judge(verse, form, book)
    ends = {verdict.tones[end] for end in form.ends[1::2]}
    has_oblique_rhymes = OBLIQUE in ends and ends <= {OBLIQUE, EITHER, UNKNOWN}
    is_quatrain = len(form.shape) == 4
    if named or (has_oblique_rhymes and not is_quatrain):
        ci = _as_any_tune(verse, book, named)
        if ci and (not is_quatrain or len(ci.faults) < len(verdict.faults)):
            return ci
    if has_oblique_rhymes and is_quatrain:
        return judge(verse, Form(OLD_QUATRAIN, form.shape), book)
    return verdict


def _as_couplet(verse: Verse, book: str) -> Verdict | None:
    """Two clauses can be nothing else. More must behave like a couplet to be taken for one."""
    shape = shape_of(verse.lines)
    if not is_mirrored(shape):
        return None
    verdict = judge(verse, Form(COUPLET, shape), book)
    allowed = 0 if len(set(shape)) == 1 else len(shape)
    return verdict if len(shape) == 2 or len(verdict.faults) <= allowed else None


def _recognise(verse: Verse, book: str, hint: str) -> Verdict:
    shape, named = shape_of(verse.lines), find_tune(hint)
    if hint in OTHER_FORMS and allows(hint, shape):
        return judge(verse, Form(hint, shape), book)
    if regulated := regulated_form(shape):
        return _with_regulated_shape(verse, regulated, book, named)
    couplet = _as_couplet(verse, book)
    if couplet and not named and (couplet.regulated or len(shape) == 2):
        return couplet
    verdicts = [verdict for verdict in (_as_any_tune(verse, book, named), couplet) if verdict]
    if verdicts:
        return verdicts[0] if named else min(verdicts, key=lambda verdict: len(verdict.faults))
    return _without_form(verse, book, _nearest(shape, named))


def _nearest(shape: Shape, named: Tune | None) -> Form | None:
    if named and len(set(shape)) > 1:
        return matching.closest(shape, map(tune_form, patterns_of(named)))
    if len(shape) == 2:
        return Form(COUPLET, (shape[0], shape[0]))
    return matching.nearest_regulated(shape) or matching.nearest_tune(shape)


def _as_named(verse: Verse, name: str, book: str) -> Verdict:
    shape, form = shape_of(verse.lines), named_form(name)
    if form.tune:
        patterns = [form.tune] if name == form.tune.label else patterns_of(form.tune)
        if as_long := [tune for tune in patterns if tune.length == sum(shape)]:
            return best_pattern(verse, book, as_long)
        form = matching.closest(shape, map(tune_form, patterns))
    elif allows(name, shape):
        return judge(verse, Form(name, shape), book)
    elif name == COUPLET and len(shape) % 2 == 0:
        form = Form(COUPLET, shape[: len(shape) // 2] * 2)
    elif sum(shape) == sum(form.shape) and len(shape) < len(form.shape):
        return judge(verse, form, book)  # typed with few stops or none
    if matching.distance(shape, form) > 2 + len(form.shape) // 2:
        raise InputError(
            f"{name} has {sum(form.shape)} characters in {len(form.shape)} lines, and this poem has {sum(shape)} in {len(shape)}.",
            f"{name}共 {len(form.shape)} 句 {sum(form.shape)} 字，这首有 {len(shape)} 句 {sum(shape)} 字。",
        )
    return _without_form(verse, book, form)


def _hint(poem: Poem) -> str:
    """The form that the poem's record, title or punctuation suggests."""
    if named := poem.tune or (tune_in(poem.title) if poem.title else ""):
        return named
    is_halved = poem.stops.find("；") + 1 == len(poem.lines) / 2 and "。" not in poem.stops[:-1]
    if poem.title.endswith(("联", "聯")) or (is_halved and not regulated_form(poem.shape)):
        return COUPLET
    return ""


def verse_of(poem: Poem, chosen: Chosen = ()) -> Verse:
    spellings = {}
    if poem.typed:
        pairs = enumerate(zip(poem.text, "".join(poem.typed), strict=True))
        spellings = {position: own for position, (plain, own) in pairs if own != plain}
    return Verse(poem.lines, poem.shown, spellings | dict(chosen))


def check_poem(poem: Poem, form: str = "", book: str = "pingshui", chosen: Chosen = ()) -> Verdict:
    """Check a poem against `form`, or against the form that fits it best; its title may name a
    tune. `chosen` are the readings that the poet says are meant."""
    verse = verse_of(poem, chosen)
    if name := typed(form) if form else "":
        verdict = _as_named(verse, name, book)
    else:
        verdict = _recognise(verse, book, _hint(poem))
    remark_on_craft(verdict)
    return verdict


def check(lines: Sequence[str], *, form: str = "", book: str = "pingshui") -> Verdict:
    """Check simplified lines."""
    return check_poem(Poem(tuple(lines)), form, book)
