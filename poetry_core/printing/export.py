"""Writing an anthology to a file."""

from collections.abc import Sequence
from pathlib import Path

from poetry_core import outputs
from poetry_core.printing.pieces import Piece
from poetry_core.text import InputError

_TEXT_SUFFIXES = (".txt", ".md", "")


def export(pieces: Sequence[Piece], path: Path) -> None:
    """A Word document if the name ends in .docx, and otherwise text."""
    suffix = path.suffix.lower()
    if suffix not in (".docx", *_TEXT_SUFFIXES):
        raise InputError(
            f"An anthology cannot be saved as {suffix}. End the name in .txt or .docx.",
            f"诗选不能存为 {suffix}，文件名请以 .txt 或 .docx 结尾。",
        )
    if not pieces:
        raise InputError("There are no poems to export.", "没有可导出的诗。")
    with outputs.writing(path, outputs.ANTHOLOGY) as scratch:
        if suffix == ".docx":
            from poetry_core.printing.booklet import save_booklet

            save_booklet(pieces, scratch)
        else:
            text = "".join(f"{piece}\n\n\n" for piece in pieces)
            scratch.write_bytes(outputs.signed(text.encode()))
