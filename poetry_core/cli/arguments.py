"""What the commands share: how one is declared, and how it reads the poem files that it is given."""

import argparse
import re
import sys
from argparse import Namespace
from collections.abc import Callable
from pathlib import Path
from typing import NoReturn, TypeAlias

from poetry_core.cli.output import tell_left_out
from poetry_core.corpus.documents import LAYOUTS
from poetry_core.corpus.reader import Corpus, read, read_documents
from poetry_core.poem.record import Poem
from poetry_core.poem.script import HAN
from poetry_core.text import InputError

_VERSE = re.compile(rf"[{HAN}]+[，。][{HAN}，。？！、；\s]*")


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message} (see {self.prog} --help)", message)


Commands: TypeAlias = "argparse._SubParsersAction[Parser]"


def command(
    group: Commands,
    name: str,
    run: Callable[[Namespace], None],
    summary: str,
    *,
    model: bool = False,
    reads: bool = False,
) -> Parser:
    parser = group.add_parser(name, help=summary, description=summary)
    parser.set_defaults(run=run)
    parser.add_argument("--json", action="store_true", help="print one JSON object a line")
    if model:
        parser.add_argument(
            "--model",
            metavar="FILE",
            help="a model file, or a name from `tuiqiao models` (default: the shipped model)",
        )
    if reads:
        parser.add_argument(
            "--layout",
            choices=LAYOUTS,
            default="auto",
            help="where poems begin and end (default: detect it)",
        )
        parser.add_argument(
            "--field",
            default="",
            help="the column or JSON key that holds the verse (default: detect it)",
        )
    return parser


def read_files(options: Namespace, files: list[str], keep_all: bool) -> Corpus:
    how = {"layout": options.layout, "field": options.field, "keep_all": keep_all}
    if files == ["-"]:
        return read_documents([("standard input", sys.stdin.buffer.read())], **how)
    if "-" in files:
        raise InputError("Standard input (-) cannot be read together with files.", "")
    return read(*files, **how)


def every_poem(options: Namespace) -> list[Poem]:
    if _VERSE.fullmatch(options.file) and not Path(options.file).exists():
        raise InputError("That is a poem, not a file. Give a file, or - and pipe the poem in.", "")
    corpus = read_files(options, [options.file], keep_all=True)
    tell_left_out(corpus)
    return corpus.poems
