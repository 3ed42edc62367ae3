"""The commands that check poems and list the forms."""

from argparse import Namespace
from itertools import pairwise

from poetry_core.cli.arguments import Commands, command, every_poem
from poetry_core.cli.output import show
from poetry_core.poem.record import FORMS, Poem, punctuate
from poetry_core.poem.script import typed
from poetry_core.prosody.books import BOOKS
from poetry_core.prosody.checker import check_poem
from poetry_core.prosody.forms import OTHER_FORMS, Form, named_form, tune_form
from poetry_core.prosody.tunes import aliases_of, patterns_of, tunes
from poetry_core.prosody.verdict import Finding, Verdict
from poetry_core.text import InputError
from poetry_core.writing.request import Request


def _report(poem: Poem, verdict: Verdict) -> str:
    sign = "✓" if verdict.regulated else "✗"
    rows = [str(poem), " ".join([sign, verdict.name, *verdict.rhymes]).rstrip()]
    for sign, findings in (("✗", verdict.faults), ("※", verdict.remarks)):
        for finding in findings:
            place = verdict.place_of(finding)
            where = f"{place[0]}:{place[1]} " if place else ""
            rows.append(f"  {sign} {where}{finding.message.en}")
    return "\n".join(rows)


def _verdict(poem: Poem, options: Namespace, is_alone: bool) -> Verdict:
    """Among others, a poem that is nothing like the form is one with a fault, and stops no other."""
    try:
        return check_poem(poem, options.form, options.book)
    except InputError as error:
        if is_alone:
            raise
        verdict = check_poem(poem, "", options.book)
        verdict.faults.insert(0, Finding("字数", None, error.text))
        return verdict


def check(options: Namespace) -> None:
    if options.form:
        named_form(typed(options.form))  # an unknown name is refused at once
    poems = every_poem(options)
    for poem in poems:
        verdict = _verdict(poem, options, is_alone=len(poems) == 1)
        if options.json:  # readings take as long as the check, and only JSON has them
            show(options, verdict.as_dict(), "")
        else:
            print(_report(poem, verdict))


def _show_form(options: Namespace, form: Form) -> None:
    aliases = aliases_of(form.tune) if form.tune else []
    record = {"form": form.name, "shape": form.shape, "aliases": aliases}
    cells = form.name, " ".join(map(str, form.shape)), " ".join(aliases)
    show(options, record, "\t".join(cells).rstrip())


def forms(options: Namespace) -> None:
    if not options.name:
        for name in (*FORMS, *OTHER_FORMS, *tunes()):
            _show_form(options, named_form(name))
        return
    named = named_form(typed(options.name))
    if not named.tune:
        _show_form(options, named)
        return
    for tune in patterns_of(named.tune):
        form = tune_form(tune)
        lines = form.split(tune.pattern)
        record = {
            "form": tune.label,
            "shape": form.shape,
            "pattern": lines,
            "stops": form.stops,
            "breaks": form.breaks,
            "usual": tune == named.tune,
        }
        stanzas = pairwise((0, *form.breaks, len(lines)))
        rows = [
            f"  {punctuate(lines[start:stop], form.stops[start:stop])}" for start, stop in stanzas
        ]
        heading = f"{tune.label}: {tune.length} characters, {tune.poems} Song ci"
        show(options, record, "\n".join([heading + " (usual)" * (tune == named.tune), *rows]))


def add_commands(top: Commands) -> None:
    add = command(
        top, "check", check, "check poems against the rules of their form", reads=True
    ).add_argument
    add("file", help="- reads standard input")
    add("--form", default="", help="default: the form that fits best")
    add("--book", choices=BOOKS, default=Request.book)

    add = command(
        top, "forms", forms, "list the forms, and the tunes from the commonest"
    ).add_argument
    add("name", nargs="?", help="a tune, to see all its patterns")
