"""Cleaned poems on disk: a quick form for the product itself, and a plain one for people."""

import json
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

from poetry_core.corpus.poem import Poem
from poetry_core.paths import replacing


def save_poems(poems: Iterable[Poem], path: Path) -> None:
    """One poem a row. The reader has already removed tabs and line ends from every field."""
    with replacing(path) as scratch, scratch.open("w", encoding="utf-8", newline="\n") as file:
        file.writelines("\t".join((" ".join(poem.lines), *poem[1:])) + "\n" for poem in poems)


def iterate_poems(path: Path, holding: str = "") -> Iterator[Poem]:
    with path.open(encoding="utf-8", newline="\n") as file:
        for row in file:
            if holding in row:
                lines, *rest = row[:-1].split("\t")
                yield Poem(tuple(lines.split(" ")), *map(sys.intern, rest))


def load_poems(path: Path) -> list[Poem]:
    return list(iterate_poems(path))


def as_json(poem: Poem) -> str:
    about = {"title": poem.title, "author": poem.author, "tune": poem.tune}
    record = {key: value for key, value in about.items() if value}
    return json.dumps(record | {"lines": poem.lines}, ensure_ascii=False)


def export_poems(poems: Iterable[Poem], path: Path) -> None:
    """JSON lines with titles if the name ends in .json or .jsonl, else a poem a line."""
    show = as_json if path.suffix.lower() in (".json", ".jsonl") else str
    with replacing(path) as scratch, scratch.open("w", encoding="utf-8", newline="\n") as file:
        file.writelines(show(poem) + "\n" for poem in poems)
