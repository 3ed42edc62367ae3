"""The commands and their flags. Defaults are read from Request and Recipe."""

import argparse
from collections.abc import Callable
from pathlib import Path
from typing import NoReturn

from poetry_core import __version__
from poetry_core.cli import commands, train
from poetry_core.corpus.documents import LAYOUTS
from poetry_core.models.config import ARCHITECTURES
from poetry_core.prosody.books import BOOKS
from poetry_core.text import InputError
from poetry_core.training.recipe import DEFAULT_SECONDS, PRESETS, Recipe
from poetry_core.writing.request import DEFAULT_FORM, RULES, Request

Parser = argparse.ArgumentParser
Run = Callable[[argparse.Namespace], None]


class _OneLineErrors(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message} (see {self.prog} --help)", message)


def _command(
    group: "argparse._SubParsersAction[_OneLineErrors]",
    name: str,
    run: Run,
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


def _write_flags(parser: Parser) -> None:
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
    add("--topic", metavar="TEXT", help="a few words, or a modern sentence")
    add("--rhyme", metavar="GROUP_OR_CHAR", help="such as 十一尤 or 秋")
    add("--manner", help="tang, song or a poet that the model knows")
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


def _train_flags(parser: Parser) -> None:
    add = parser.add_argument
    add("corpus", nargs="+", help="files, folders, archives, or starter, tang, song or ci")
    budget = parser.add_mutually_exclusive_group().add_argument
    budget(
        "--seconds",
        type=float,
        metavar="S",
        help=f"from the cleaned poems to the saved file (default: {DEFAULT_SECONDS:.0f})",
    )
    budget("--steps", type=int, metavar="N", help="repeatable with a seed")
    budget("--epochs", type=float, metavar="N")
    add("--threads", type=int, metavar="N")
    add("--seed", type=int, metavar="N", help=f"default: {Recipe.seed}")
    add = parser.add_argument_group(
        "advanced (chosen from the corpus and the budget unless given)"
    ).add_argument
    for size in ("embedding", "hidden", "layers", "batch"):
        add(f"--{size}", type=int, metavar="N")
    for rate in ("dropout", "learning-rate", "clip"):
        add(f"--{rate}", type=float, metavar="X")
    add(
        "--random-start",
        action="store_true",
        help="start the embeddings from noise, not from neighbour counts",
    )


def build_parser() -> Parser:
    parser = _OneLineErrors(
        prog="tuiqiao",
        description="Train a model on classical Chinese poems, and write poems with it.",
    )
    parser.add_argument("--version", action="version", version=__version__)
    top = parser.add_subparsers(required=True, metavar="COMMAND")

    add = _command(top, "serve", commands.serve, "start the web app").add_argument
    add("--host")
    add("--port", type=int)
    add("--open", action="store_true", help="open it in a browser")
    add("--shared", action="store_true", help="treat every browser as a visitor, even on loopback")

    _write_flags(_command(top, "write", commands.write, "write poems", model=True))
    add = _command(
        top, "revise", commands.revise, "list the best replacements for one character", model=True
    ).add_argument
    add("poem")
    add("line", type=int, help="from 1")
    add("column", type=int, help="from 1")

    training = _command(top, "train", train.train, "train a model", reads=True)
    _train_flags(training)
    add = training.add_argument
    add("--out", type=Path, required=True, metavar="FILE")
    add("--arch", choices=ARCHITECTURES, help=f"default: {Recipe.arch}")
    add("--preset", choices=PRESETS, help="textbook is the classic tutorial RNN")
    add("--window", type=int, metavar="N", help="for the textbook preset")
    add(
        "--guided",
        action="store_true",
        help="also learn to take hints: rhyme, characters ahead, topic",
    )
    add(
        "--from",
        dest="base",
        metavar="MODEL",
        help="fine-tune this model; `tuiqiao` is the shipped one",
    )
    add("--resume", action="store_true", help="go on with the interrupted run in --out")

    racing = _command(
        top,
        "race",
        train.race,
        "train an RNN, a GRU, an LSTM and a Transformer on equal budgets",
        reads=True,
    )
    _train_flags(racing)
    racing.add_argument("--out", type=Path, required=True, metavar="FOLDER")
    _command(top, "compare", commands.compare, "tabulate the runs of saved models").add_argument(
        "models", nargs="+"
    )

    add = _command(
        top, "models", commands.models, "list the models in your workspace, or change them"
    ).add_argument
    add("--add", type=Path, metavar="FILE")
    add("--rename", nargs=2, metavar=("NAME", "NEW"))
    add("--export", nargs=2, metavar=("NAME", "FILE"))
    add("--delete", metavar="NAME")

    _command(
        top,
        "score",
        commands.score,
        "how likely a model finds each character",
        model=True,
        reads=True,
    ).add_argument("file", help="- reads standard input")
    add = _command(
        top, "check", commands.check, "check poems against the rules of their form", reads=True
    ).add_argument
    add("file", help="- reads standard input")
    add("--form", default="", help="default: the form that fits best")
    add("--book", choices=BOOKS, default=Request.book)
    _command(top, "forms", commands.forms, "list the forms and tunes")

    corpus = top.add_parser("corpus", help="read or download poems").add_subparsers(
        required=True, metavar="ACTION"
    )
    add = _command(
        corpus, "read", commands.corpus_read, "clean poem files and report on them", reads=True
    ).add_argument
    add("files", nargs="+")
    add("--traditional", action="store_true", help="print traditional script")
    add = _command(corpus, "get", commands.corpus_get, "download a public corpus").add_argument
    add("name", choices=("tang", "song", "ci"))
    add(
        "--out",
        type=Path,
        metavar="FILE",
        help="a poem a line; .json or .jsonl also keeps titles and authors",
    )

    add = _command(
        top, "similar", commands.similar, "a character's nearest neighbours", model=True
    ).add_argument
    add("token")
    add("-k", type=int, default=10)
    add = _command(
        top,
        "vectors",
        commands.vectors,
        "export a model's vectors in word2vec text format",
        model=True,
    ).add_argument
    add("--out", type=Path, required=True, metavar="FILE")
    add("--projector", action="store_true", help="write a zip for the Embedding Projector instead")
    add("--raw", action="store_true", help="the model's table as it is, tones and all")
    return parser
