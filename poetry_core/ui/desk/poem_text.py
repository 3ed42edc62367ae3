"""A poem as plain text, for the clipboard and the Check box."""

from poetry_core.poem.record import Poem
from poetry_core.printing.pieces import Piece


def as_text(poem: Poem) -> str:
    rows = [row for row in (Piece(poem).heading, poem.author) if row]
    for number, (line, mark) in enumerate(zip(poem.shown, poem.marks, strict=True)):
        if number in poem.breaks:
            rows.append("")
        rows.append(line + mark)
    return "\n".join(rows)
