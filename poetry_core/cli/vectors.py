"""The commands that show and export a model's vectors."""

from argparse import Namespace
from pathlib import Path

from poetry_core import outputs
from poetry_core.cli.arguments import Commands, command
from poetry_core.cli.output import show
from poetry_core.poem.script import typed
from poetry_core.workspace.workspace import open_model, space_of


def similar(options: Namespace) -> None:
    for near in space_of(open_model(options.model)).neighbours(typed(options.token), options.k):
        show(options, near._asdict(), f"{near.token}\t{near.cosine:.3f}")


def vectors(options: Namespace) -> None:
    outputs.claim(options.out, outputs.VECTORS)
    space = space_of(open_model(options.model), options.raw)
    with outputs.writing(options.out, outputs.VECTORS) as scratch:
        scratch.write_bytes(
            space.as_projector() if options.projector else space.as_word2vec().encode()
        )
    count, width = space.vectors.shape
    record = {"out": str(options.out), "tokens": count, "dimensions": width}
    show(options, record, f"Saved {options.out}: {count:,} vectors of {width} dimensions.")


def add_commands(top: Commands) -> None:
    add = command(
        top, "similar", similar, "a character's nearest neighbours", model=True
    ).add_argument
    add("token", help="a character, or an English word such as moon")
    add("-k", type=int, default=10)
    add = command(
        top,
        "vectors",
        vectors,
        "export a model's vectors in word2vec text format",
        model=True,
    ).add_argument
    add("--out", type=Path, required=True, metavar="FILE")
    add("--projector", action="store_true", help="write a zip for the Embedding Projector instead")
    add("--raw", action="store_true", help="the model's table as it is, tones and all")
