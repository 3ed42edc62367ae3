"""Cleaned poems on disk: a quick form for the product itself, and a plain one for people."""

import json
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

from poetry_core.outputs import writing
from poetry_core.paths import replacing
from poetry_core.poem.record import Poem


def _row(poem: Poem) -> str:
    cells = [" ".join(poem.lines), poem.stops, poem.title, poem.author, poem.tune, poem.era]
    if poem.typed or poem.breaks:
        cells += [" ".join(poem.typed), " ".join(map(str, poem.breaks))]
    return "\t".join(cells) + "\n"


def poem_of_row(row: str) -> Poem:
    lines, *cells = row[:-1].split("\t")
    stops, title, author, tune, era = map(sys.intern, cells[:5])
    typed, breaks = cells[5:] or ("", "")
    stanzas = tuple(map(int, breaks.split()))
    return Poem(
        tuple(lines.split(" ")), stops, title, author, tune, era, tuple(typed.split()), stanzas
    )


def save_poems(poems: Iterable[Poem], path: Path) -> None:
    """One poem a row. The reader has already removed tabs and line ends from every field."""
    with replacing(path) as scratch, scratch.open("w", encoding="utf-8", newline="\n") as file:
        file.writelines(map(_row, poems))


def iterate_poems(path: Path) -> Iterator[Poem]:
    with path.open(encoding="utf-8", newline="\n") as file:
        yield from map(poem_of_row, file)


def load_poems(path: Path) -> list[Poem]:
    return list(iterate_poems(path))


def as_json(poem: Poem) -> str:
    about = {"title": poem.title, "author": poem.author, "tune": poem.tune, "stops": poem.stops}
    record = {key: value for key, value in about.items() if value}
    return json.dumps(record | {"lines": poem.shown}, ensure_ascii=False)


def export_poems(poems: Iterable[Poem], path: Path) -> None:
    """JSON lines with titles if the name ends in .json or .jsonl, else a poem a line."""
    show = as_json if path.suffix.lower() in (".json", ".jsonl") else str
    with writing(path, None) as scratch, scratch.open("w", encoding="utf-8", newline="\n") as file:
        file.writelines(show(poem) + "\n" for poem in poems)
