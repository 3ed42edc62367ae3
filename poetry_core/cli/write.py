"""The commands that write and score poems."""

import math
from argparse import ArgumentParser, Namespace

import poetry_core
from poetry_core.cli.arguments import Commands, command, every_poem
from poetry_core.cli.output import (
    given,
    show,
    tell,
)
from poetry_core.poem.mood import MOODS
from poetry_core.printing.pieces import Piece
from poetry_core.prosody.books import BOOKS
from poetry_core.workspace.workspace import open_model
from poetry_core.writing.request import DEFAULT_FORM, RULES, Request
from poetry_core.writing.rulebook import compile_request


def write(options: Namespace) -> None:
    request = given(options, Request)
    asked = Request(**request)
    if not (asked.topic or asked.title):  # either may name the form
        compile_request(asked)  # refuse a bad request before torch loads
    for poem in poetry_core.write(open_model(options.model), **request):
        if not options.json:
            tell(f"《{Piece(poem.poem).heading}》")
        show(options, poem.as_dict(), poem)
        for line in (line for line, copied in zip(poem.lines, poem.copied, strict=True) if copied):
            tell(f"{line} is among the training poems.")
        for note in poem.notes:
            tell(note)


def score(options: Namespace) -> None:
    poems = every_poem(options)
    scores = open_model(options.model).score([poem.lines for poem in poems])
    for poem, logprobs in zip(poems, scores, strict=True):
        known = [value for value in logprobs if value is not None]
        perplexity = math.exp(min(-sum(known) / len(known), 700)) if known else None
        record = {"lines": poem.lines, "logprobs": logprobs, "perplexity": perplexity}
        show(options, record, f"{perplexity or math.nan:.1f}\t{poem}")


def _write_flags(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "--form",
        help=f"五绝, 七绝, 五律, 七律 or a tune from `tuiqiao forms` (default: {DEFAULT_FORM})",
    )
    add("--start", metavar="TEXT", help="the poem's first characters")
    add("--acrostic", metavar="TEXT", help="one character for each line")
    add("--acrostic-at", choices=("head", "tail"))
    add(
        "--template",
        metavar="TEXT",
        help="_ is a blank and / ends a line: 春____/____舟/_____/_____",
    )
    add("--topic", metavar="TEXT", help="a word or a sentence, in Chinese or English")
    add("--title", metavar="TEXT", help="default: one that suits the topic")
    for flag, meaning in (
        ("--words", "a subject word, in place of those that the topic gives"),
        ("--include", "a word that the poem must use"),
        ("--avoid", "a word that it must not use"),
    ):
        add(flag, action="append", metavar="WORD", help=f"{meaning}; repeat it for more")
    add("--mood", choices=("any", *MOODS), help="default: the topic's")
    add("--reply", metavar="POEM", help="use this poem's rhyme characters, in order (次韵)")
    add("--rhyme", metavar="GROUP_OR_CHAR", help="such as 十一尤 or 秋")
    add("--manner", help="tang, song, plain or a poet that the model knows")
    add("--rules", choices=RULES, help=f"default: {Request.rules}")
    add("--book", choices=BOOKS, help=f"the rhyme book (default: {Request.book}; for ci, cilin)")
    add(
        "--temperature",
        type=float,
        metavar="T",
        help=f"0 is greedy (default: {Request.temperature})",
    )
    add(
        "--top-k", type=int, metavar="K", help=f"0 keeps every character (default: {Request.top_k})"
    )
    add("--top-p", type=float, metavar="P", help=f"default: {Request.top_p}")
    add("-n", type=int, help=f"how many poems (default: {Request.n})")
    add("--seed", type=int)
    add("--traditional", action="store_true", help="print traditional script")


def add_commands(top: Commands) -> None:
    _write_flags(command(top, "write", write, "write poems", model=True))
    command(
        top,
        "score",
        score,
        "how likely a model finds each character",
        model=True,
        reads=True,
    ).add_argument("file", help="- reads standard input")
