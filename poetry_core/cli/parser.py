"""All the commands. Each module keeps its heavy imports inside its functions, so that --help and
`check` start at once."""

from poetry_core import __version__
from poetry_core.cli import anthology, check, corpus, desk, train, vectors, workspace, write
from poetry_core.cli.arguments import Parser


def build_parser() -> Parser:
    parser = Parser(
        prog="tuiqiao",
        description="Train a model on classical Chinese poems, and write poems with it.",
    )
    parser.add_argument("--version", action="version", version=__version__)
    top = parser.add_subparsers(required=True, metavar="COMMAND")
    for family in (workspace, write, check, desk, anthology, train, corpus, vectors):
        family.add_commands(top)
    return parser
