"""The commands that read and download poems."""

from argparse import Namespace
from pathlib import Path

from poetry_core import outputs
from poetry_core.cli.arguments import Commands, command, read_files
from poetry_core.cli.output import (
    progress_bar,
    show,
    tell,
    tell_report,
)
from poetry_core.corpus import download, report
from poetry_core.corpus.store import as_json, export_poems
from poetry_core.poem.script import traditional


def corpus_read(options: Namespace) -> None:
    corpus = read_files(options, options.files, keep_all=False)
    tell_report(corpus)
    for advice in report.advice(corpus):
        tell(advice)
    for poem in corpus.poems:
        shown = (
            poem._replace(lines=tuple(map(traditional, poem.lines)))
            if options.traditional
            else poem
        )
        print(as_json(shown) if options.json else shown)


def corpus_get(options: Namespace) -> None:
    if options.out:
        outputs.claim(options.out, None)
    with progress_bar() as progress:
        poems = download.get(options.name, progress)
    if options.out:
        export_poems(poems, options.out)
    record = {"corpus": options.name, "poems": len(poems)}
    show(
        options,
        record,
        f"{len(poems):,} poems. Train on them with: tuiqiao train {options.name} --out FILE",
    )


def add_commands(top: Commands) -> None:
    corpus = top.add_parser("corpus", help="read or download poems").add_subparsers(
        required=True, metavar="ACTION"
    )
    add = command(
        corpus, "read", corpus_read, "clean poem files and report on them", reads=True
    ).add_argument
    add("files", nargs="+")
    add("--traditional", action="store_true", help="print traditional script")
    add = command(corpus, "get", corpus_get, "download a public corpus").add_argument
    add("name", choices=("tang", "song", "ci"))
    add(
        "--out",
        type=Path,
        metavar="FILE",
        help="a poem a line; .json or .jsonl also keeps titles and authors",
    )
