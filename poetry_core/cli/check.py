"""The commands that check and revise poems."""

from argparse import Namespace
from itertools import pairwise

import poetry_core
from poetry_core.cli.arguments import Commands, command, every_poem
from poetry_core.cli.output import show
from poetry_core.poem.record import FORMS, Poem, punctuate
from poetry_core.poem.script import typed
from poetry_core.prosody.books import BOOKS
from poetry_core.prosody.checker import check_poem
from poetry_core.prosody.forms import OTHER_FORMS, Form, named_form, tune_form
from poetry_core.prosody.tunes import aliases_of, patterns_of, tunes
from poetry_core.prosody.verdict import Verdict
from poetry_core.text import Text, require_range
from poetry_core.workspace.workspace import open_model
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


def check(options: Namespace) -> None:
    for poem in every_poem(options):
        verdict = check_poem(poem, options.form, options.book)
        if options.json:  # readings take as long as the check, and only JSON has them
            show(options, verdict.as_dict(), "")
        else:
            print(_report(poem, verdict))


def revise(options: Namespace) -> None:
    from poetry_core.writing.revision import Draft, choices

    verdict = poetry_core.check(options.poem)
    require_range(Text("The line", "句"), options.line, 1, len(verdict.lines))
    places = verdict.layout.positions(options.line - 1)
    require_range(Text("The column", "字"), options.column, 1, len(places))
    poem = Poem(verdict.lines, tune=verdict.form.name).shown_as(verdict.verse.typed)
    found = choices(open_model(options.model), Draft(poem), places[options.column - 1])
    for choice in found.others:
        show(options, choice._asdict(), f"{choice.character}\t{choice.share:.1%}")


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

    add = command(
        top, "revise", revise, "list the best replacements for one character", model=True
    ).add_argument
    add("poem")
    add("line", type=int, help="from 1")
    add("column", type=int, help="from 1")
