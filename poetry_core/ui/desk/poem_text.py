"""A poem as plain text, for the clipboard and the Check box."""

from poetry_core.poem.record import Poem


def full_title(poem: Poem) -> str:
    """浣溪沙·春恨: the tune, unless the title has it already, and then the title."""
    names = [poem.title] if poem.tune in poem.title else [poem.tune, poem.title]
    return "·".join(filter(None, names))


def as_text(poem: Poem) -> str:
    rows = [row for row in (full_title(poem), poem.author) if row]
    for number, (line, mark) in enumerate(zip(poem.shown, poem.marks, strict=True)):
        if number in poem.breaks:
            rows.append("")
        rows.append(line + mark)
    return "\n".join(rows)
