"""Bringing a workspace that an earlier release wrote up to today's format (docs/workspace.md)."""

import json
import uuid
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic_core import from_json

from poetry_core.paths import write_text
from poetry_core.poem.record import Poem
from poetry_core.prosody.books import BOOKS
from poetry_core.prosody.checker import check_poem
from poetry_core.text import InputError
from poetry_core.workspace import documents

FORMAT_VERSION = 2
MARKER = "workspace.json"


@dataclass(frozen=True)
class _Marker:
    format_version: int = 1  # format 1 had no marker


def _favourites(path: Path) -> list[Poem]:
    """All that can be read, even of a file that was cut short."""
    try:
        rows = from_json(path.read_bytes(), allow_partial=True)
    except ValueError:
        return []
    poems = []
    for row in rows if isinstance(rows, list) else []:
        try:
            poem = documents.decode(Poem, {name: row[name] for name in ("lines", "stops", "tune")})
        except (ValueError, KeyError, TypeError):
            continue
        if poem.text:
            poems.append(poem)
    return poems


def _entry(poem: Poem) -> dict[str, Any]:
    """Format 1 forgot the rhyme book, so the poem gets the first that it keeps the rules of."""
    fitting = (name for name in BOOKS if check_poem(poem, book=name).regulated)
    draft = {"poem": poem, "rules": "strict", "book": next(fitting, "pingshui")}
    return {"id": uuid.uuid4().hex, "draft": draft, "dedication": "", "date": ""}


def _to_format_2(root: Path) -> None:
    old, new = root / "favourites.json", root / "anthology.jsonl"
    if not old.exists():
        return
    if not new.exists():
        rows = [documents.encode(_entry(poem)) + "\n" for poem in _favourites(old)]
        write_text(new, "".join(rows))
    old.replace(root / "favourites.format1.json")


def migrate(root: Path) -> None:
    """The marker is written last, so a migration that was cut short is simply run again."""
    version = documents.load(root / MARKER, _Marker).format_version
    if version > FORMAT_VERSION:
        raise InputError(
            f"This workspace was saved by a newer Tuiqiao (format {version}). Upgrade to open it.",
            f"这个工作区由更新版本的推敲保存（格式 {version}），请升级后再打开。",
        )
    if version < FORMAT_VERSION:
        _to_format_2(root)
        write_text(root / MARKER, json.dumps({"format_version": FORMAT_VERSION}))
