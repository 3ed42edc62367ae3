"""A finished text under its rulebook: the poem that it makes, and the rules that it fails."""

from collections import Counter
from dataclasses import replace

from poetry_core.poem.record import Poem, shape_of
from poetry_core.poem.script import traditional
from poetry_core.prosody.checker import judge, verse_of
from poetry_core.prosody.forms import COUPLET, EITHER, OLD_QUATRAIN, Form
from poetry_core.prosody.rhyme import RHYME_RULES, judge_rhyme
from poetry_core.prosody.scansion import misfits
from poetry_core.prosody.verdict import Verdict
from poetry_core.text import Text
from poetry_core.writing.request import Request
from poetry_core.writing.rulebook import Rulebook


def _as_written(text: str, rules: Rulebook, in_traditional: bool) -> Poem:
    """The lines in the order of writing, with the person's own characters as they typed them."""
    lines = rules.form.split(text)
    script = "".join(map(traditional, lines)) if in_traditional else text
    shown = [rules.typed.get(at, character) for at, character in enumerate(script)]
    for later, earlier in rules.repeats.items():
        shown[later] = rules.typed.get(later, shown[earlier])
    return Poem(lines).shown_as(rules.form.split("".join(shown)))


def _in_reading_order(poem: Poem, form: Form) -> tuple[Poem, Form]:
    """A couplet's upper clauses come first, and then its lower ones."""
    if not form.interleaved:
        return poem, form
    lines, shown = (part[::2] + part[1::2] for part in (poem.lines, poem.shown))
    return Poem(lines).shown_as(shown), Form(COUPLET, shape_of(lines))


def poem_of(text: str, rules: Rulebook, request: Request) -> Poem:
    poem, form = _in_reading_order(_as_written(text, rules, request.traditional), rules.form)
    needs_its_name = form.tune or form.name in (COUPLET, OLD_QUATRAIN)
    tune = form.name if needs_its_name else ""
    return poem._replace(stops=form.stops, tune=tune, breaks=form.breaks)


def _keeps_asked_rhymes(poem: Poem, rules: Rulebook) -> bool:
    verdict = Verdict(verse_of(poem), rules.form, rules.book.name, rules.patterns[0])
    for rhyme in rules.rhymes:
        judge_rhyme(verdict, replace(rhyme, opening=None))
    wrong = [fault.position for fault in verdict.faults]
    wrong += misfits(verdict.tones, verdict.pattern)
    wrong += [at for at in verdict.rhyme_at if not verdict.heard[at]]
    return not any(at in verdict.rhyme_at and at not in rules.fixed for at in wrong)


def _faults(poem: Poem, rules: Rulebook, request: Request) -> list[Text]:
    poem, form = _in_reading_order(poem, rules.form)
    faults = judge(verse_of(poem), form, request.book).faults
    if request.reply:  # its rhymes are the other poet's
        faults = [fault for fault in faults if fault.rule not in RHYME_RULES]
    return [fault.message for fault in faults]


def _unheard(text: str, rules: Rulebook) -> str:
    """What the model wrote where the tone matters, though the rhyme book lacks it."""
    return "".join(
        character
        for at, character in enumerate(text)
        if rules.is_free(at)
        and not rules.book.readings(character)
        and all(pattern[at] != EITHER for pattern in rules.patterns)
    )


def _stutters(text: str, rules: Rulebook) -> str:
    """The characters that come twice, other than doubled, asked for by the form, or fixed."""
    counts: Counter[str] = Counter()
    for at, character in enumerate(text):
        if at not in rules.repeats and character != text[at - 1 : at]:
            counts[character] += 1
    given = Counter(rules.fixed.values())
    return "".join(c for c, count in counts.items() if count > max(1, given[c]))


def broken_rules(text: str, rules: Rulebook, request: Request) -> list[Text]:
    poem = _as_written(text, rules, in_traditional=False)
    found = _faults(poem, rules, request) if request.rules == "strict" else []
    if not found and not _keeps_asked_rhymes(poem, rules):
        found.append(Text("The rhyme is not kept.", "未能押韵。"))
    if unheard := _unheard(text, rules):
        found.append(Text(f"The rhyme book lacks {unheard}.", f"韵书未收“{unheard}”。"))
    if rules.tidy and (repeated := _stutters(text, rules)):
        found.append(Text(f"It repeats {repeated}.", f"重复用了“{repeated}”。"))
    return found
