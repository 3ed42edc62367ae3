"""The command that lists, changes and exports the poems that a person has kept."""

from argparse import Namespace
from pathlib import Path
from typing import TYPE_CHECKING

from poetry_core.cli.arguments import Commands, command, read_files
from poetry_core.cli.output import show, tell, tell_left_out
from poetry_core.printing.export import export
from poetry_core.printing.pieces import Piece
from poetry_core.text import InputError
from poetry_core.workspace.workspace import Workspace

if TYPE_CHECKING:
    from poetry_core.workspace.anthology import Anthology

_SHOWN_ID = 8  # characters
_EDITABLE = ("title", "author", "dedication", "date")


def _whole_id(kept: "Anthology", start: str) -> str:
    ids = [entry.id for entry in kept.entries() if start and entry.id.startswith(start)]
    if len(ids) != 1:
        raise InputError(
            f"{len(ids)} poems have an id that starts with “{start}”. Give one from `tuiqiao anthology`.",
            f"有 {len(ids)} 首诗的编号以“{start}”开头，请填 `tuiqiao anthology` 列出的编号。",
        )
    return ids[0]


def _record(entry_id: str, piece: Piece) -> dict[str, object]:
    poem = piece.poem
    return {
        "id": entry_id,
        "lines": poem.shown,
        "stops": poem.marks,
        "title": poem.title,
        "author": poem.author,
        "tune": poem.tune,
        "dedication": piece.dedication,
        "date": piece.date,
    }


def _edit(kept: "Anthology", options: Namespace) -> None:
    flags = {name: getattr(options, name) for name in _EDITABLE}
    changes = {name: text for name, text in flags.items() if text is not None}
    if bool(changes) != (options.edit is not None):
        raise InputError(
            "--edit goes with one or more of --title, --author, --dedication and --date.",
            "--edit 须与 --title、--author、--dedication 或 --date 同用。",
        )
    if changes:
        entry = kept.get(_whole_id(kept, options.edit))
        poem = entry.draft.poem
        present = poem.title, poem.author, entry.dedication, entry.date
        kept.edit(entry.id, **dict(zip(_EDITABLE, present, strict=True)) | changes)


def anthology(options: Namespace) -> None:
    from poetry_core.workspace.anthology import Anthology
    from poetry_core.writing.revision import Draft

    kept = Anthology(Workspace.owner())
    _edit(kept, options)
    if options.remove is not None:
        kept.remove(_whole_id(kept, options.remove))
    if options.add:
        corpus = read_files(options, [options.add], keep_all=False)
        tell_left_out(corpus)
        for poem in reversed(corpus.poems):  # the newest is listed first
            kept.keep(Draft.by_a_person(poem))

    pieces = {entry.id: entry.piece for entry in kept.entries()}
    found = {key: piece for key, piece in pieces.items() if piece.matches(options.search)}
    if options.export:
        export(list(found.values()), options.export)
    for entry_id, piece in found.items():
        cells = entry_id[:_SHOWN_ID], piece.heading, piece.poem.author, str(piece.poem)
        show(options, _record(entry_id, piece), "\t".join(cells))
    if not pieces:
        tell("Your anthology is empty. Keep a poem in the app, or use --add FILE.")
    if damaged := kept.damaged():
        tell(f"Entries that are damaged, and left as they are: {damaged:,}.")


def add_commands(top: Commands) -> None:
    summary = "list the poems that you have kept, change them or export them"
    add = command(top, "anthology", anthology, summary, reads=True).add_argument
    add("--search", default="", metavar="TEXT", help="only the poems that have these words")
    add("--export", type=Path, metavar="FILE", help="write the poems listed, as .txt or .docx")
    add("--add", metavar="FILE", help="keep a file's poems; - reads standard input")
    add("--remove", metavar="ID")
    add("--edit", metavar="ID", help="change what the next four flags name")
    for name in _EDITABLE:
        add(f"--{name}", metavar="TEXT")
