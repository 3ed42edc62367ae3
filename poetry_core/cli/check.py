"""The commands that check and revise poems."""

from argparse import Namespace

import poetry_core
from poetry_core.cli.arguments import Commands, command, every_poem
from poetry_core.cli.output import (
    show,
)
from poetry_core.poem.record import FORMS, Poem
from poetry_core.prosody.books import BOOKS
from poetry_core.prosody.checker import check_poem
from poetry_core.prosody.tunes import tunes
from poetry_core.text import Text, require_range
from poetry_core.workspace.workspace import open_model
from poetry_core.writing.request import Request


def check(options: Namespace) -> None:
    for poem in every_poem(options):
        verdict = check_poem(poem, options.form, options.book)
        rows = [
            f"{poem}",
            " ".join(["✓" if verdict.regulated else "✗", verdict.form.name, *verdict.rhymes]),
        ]
        for finding in verdict.faults + verdict.remarks:
            place = (
                ""
                if finding.position is None
                else "{}:{} ".format(*(n + 1 for n in verdict.form.locate(finding.position)))
            )
            rows.append(f"  {place}{finding.message.en}")
        show(options, verdict.as_dict(), "\n".join(rows))


def revise(options: Namespace) -> None:
    from poetry_core.writing.revision import Draft, choices

    verdict = poetry_core.check(options.poem)
    require_range(Text("The line", "句"), options.line, 1, len(verdict.lines))
    require_range(Text("The column", "字"), options.column, 1, len(verdict.lines[options.line - 1]))
    position = sum(map(len, verdict.lines[: options.line - 1])) + options.column - 1
    found = choices(
        open_model(options.model), Draft(Poem(verdict.lines, tune=verdict.form.name)), position
    )
    for choice in found.others:
        show(options, choice._asdict(), f"{choice.character}\t{choice.share:.1%}")


def forms(options: Namespace) -> None:
    for name, shape in (FORMS | {name: tune.shape for name, tune in tunes().items()}).items():
        show(options, {"form": name, "shape": shape}, f"{name}\t{' '.join(map(str, shape))}")


def add_commands(top: Commands) -> None:
    add = command(
        top, "check", check, "check poems against the rules of their form", reads=True
    ).add_argument
    add("file", help="- reads standard input")
    add("--form", default="", help="default: the form that fits best")
    add("--book", choices=BOOKS, default=Request.book)
    command(top, "forms", forms, "list the forms and tunes")

    add = command(
        top, "revise", revise, "list the best replacements for one character", model=True
    ).add_argument
    add("poem")
    add("line", type=int, help="from 1")
    add("column", type=int, help="from 1")
