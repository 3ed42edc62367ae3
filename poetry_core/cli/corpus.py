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
from poetry_core.poem.record import Poem
from poetry_core.poem.script import traditional


def _in_traditional(poem: Poem) -> tuple[str, ...]:
    """The file's own spelling where that is traditional; one variant, such as 珮, is not."""
    converted = tuple(map(traditional, poem.lines))
    as_converted = sum(map(str.__eq__, "".join(poem.shown), "".join(converted)))
    as_simplified = sum(map(str.__eq__, "".join(poem.shown), poem.text))
    return poem.shown if as_converted > as_simplified else converted


def corpus_read(options: Namespace) -> None:
    corpus = read_files(options, options.files, keep_all=False)
    tell_report(corpus)
    for advice in report.advice(corpus):
        tell(advice)
    for poem in corpus.poems:
        shown = poem.shown_as(_in_traditional(poem) if options.traditional else poem.lines)
        print(as_json(shown) if options.json else shown)


def corpus_get(options: Namespace) -> None:
    if options.out:
        outputs.claim(options.out, None)
    with progress_bar() as progress:
        poems = download.get(options.name, progress, mirror=options.mirror)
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
        "--mirror",
        default="",
        metavar="URL",
        help="a copy of chinese-poetry to try first (default: $TUIQIAO_MIRROR)",
    )
    add(
        "--out",
        type=Path,
        metavar="FILE",
        help="a poem a line; .json or .jsonl also keeps titles and authors",
    )
