"""A finished text under its rulebook: the poem that it makes, and the rules that it fails."""

from collections import Counter

from poetry_core.poem.record import Poem
from poetry_core.poem.script import traditional
from poetry_core.prosody.checker import check
from poetry_core.prosody.forms import EITHER, LEVEL
from poetry_core.text import Text
from poetry_core.writing.request import Request
from poetry_core.writing.rulebook import Rulebook


def poem_of(text: str, rules: Rulebook, request: Request) -> Poem:
    form = rules.form
    poem = Poem(form.split(text), form.stops, tune=form.name if form.tune else "")
    return poem.shown_as(list(map(traditional, poem.lines))) if request.traditional else poem


def _keeps_rhyme(text: str, rules: Rulebook) -> bool:
    for rhyme in rules.rhymes:
        ends = [
            at
            for at in rhyme.positions
            if at not in rules.repeats and rules.book.readings(text[at])
        ]
        tones = rules.patterns[0]
        options = [
            {
                r.group
                for r in rules.book.readings(text[at])
                if tones[at] == EITHER or r.level == (tones[at] == LEVEL)
            }
            for at in ends
        ]
        if rhyme.groups is not None:
            options.append(set(rhyme.groups))
        if len({text[at] for at in ends}) < len(ends) or (
            options and not set.intersection(*options)
        ):
            return False
        if any(
            at not in rules.fixed and not rules.book.readings(text[at]) for at in rhyme.positions
        ):
            return False
    return True


def broken_rules(text: str, rules: Rulebook, request: Request) -> list[Text]:
    found = []
    if request.rules == "strict":
        free = {at for at in range(len(text)) if at not in rules.fixed}
        form = rules.form.name if rules.form.tune else ""
        verdict = check(rules.form.split(text), form=form, book=request.book, written=free)
        found += [fault.message for fault in verdict.faults]
    if not found and not _keeps_rhyme(text, rules):
        found.append(Text("The rhyme is not kept.", "未能押韵。"))
    if rules.tidy:
        counts = Counter(
            c
            for at, c in enumerate(text)
            if at not in rules.repeats and (at == 0 or c != text[at - 1])
        )
        given = Counter(rules.fixed.values())
        if repeated := "".join(c for c, count in counts.items() if count > max(1, given[c])):
            found.append(Text(f"It repeats {repeated}.", f"重复用了“{repeated}”。"))
    return found
