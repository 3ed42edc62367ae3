"""The poems that a person has kept. The file has an entry on each line, so damage to one costs no
other, and a line that cannot be read is left as it is."""

import datetime
import json
import uuid
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from tempfile import TemporaryDirectory

from poetry_core.paths import replacing
from poetry_core.printing.export import export
from poetry_core.printing.pieces import Piece
from poetry_core.text import InputError, Text, require_range
from poetry_core.workspace import documents
from poetry_core.workspace.workspace import Workspace
from poetry_core.writing.revision import LONGEST_NAME, Draft

ANTHOLOGY_NAME = "诗选 anthology"  # of its export and its corpus, for either language
MOST_ENTRIES = 1000
_FILE = "anthology.jsonl"


def _today() -> str:
    return datetime.date.today().isoformat()


@dataclass(frozen=True)
class Entry:
    id: str  # it never changes, whatever else is kept, edited or removed
    draft: Draft  # the whole poem, with its rhyme book and rules
    dedication: str = ""
    date: str = ""  # at first, the day it was kept, as 2027-01-31

    @property
    def is_as_kept_today(self) -> bool:
        return (self.dedication, self.date) == ("", _today())

    @property
    def piece(self) -> Piece:
        return Piece(self.draft.poem, self.dedication, self.date)


@lru_cache(maxsize=4 * MOST_ENTRIES)
def _entry(row: bytes) -> Entry | None:
    try:
        entry = documents.decode(Entry, json.loads(row))
    except ValueError:
        return None
    poem = entry.draft.poem
    return entry if poem.text and len(poem.marks) == len(poem.shown) == len(poem.lines) else None


class Anthology:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace, self._path = workspace, workspace.file(_FILE)

    def _rows(self) -> list[bytes]:
        rows = self._path.read_bytes().splitlines() if self._path.exists() else []
        return [row for row in rows if row.strip()]

    def _write(self, rows: list[bytes]) -> None:
        with replacing(self._path) as scratch:
            scratch.write_bytes(b"".join(row + b"\n" for row in rows))

    def entries(self) -> list[Entry]:
        """The newest first."""
        return [entry for entry in map(_entry, self._rows()) if entry]

    def matching(self, query: str) -> list[Entry]:
        entries = self.entries()
        return [entry for entry in entries if entry.piece.matches(query)] if query else entries

    def exported(self, query: str, suffix: str, is_traditional: bool) -> bytes:
        pieces = [
            entry.piece._replace(poem=entry.draft.in_traditional())
            if is_traditional
            else entry.piece
            for entry in self.matching(query)
        ]
        with TemporaryDirectory() as folder:
            path = Path(folder, "anthology" + suffix)
            export(pieces, path)
            return path.read_bytes()

    def damaged(self) -> int:
        """How many entries cannot be read."""
        return sum(_entry(row) is None for row in self._rows())

    def get(self, entry_id: str) -> Entry:
        for entry in self.entries():
            if entry.id == entry_id:
                return entry
        raise InputError("That poem is no longer in your anthology.", "这首诗已不在你的诗选里。")

    def find(self, draft: Draft) -> Entry | None:
        return next((entry for entry in self.entries() if entry.draft == draft), None)

    def keep(self, draft: Draft) -> Entry:
        with self._workspace.lock(_FILE):
            if kept := self.find(draft):
                return kept
            if len(self._rows()) >= MOST_ENTRIES:
                raise InputError(
                    f"Your anthology has {MOST_ENTRIES:,} poems, the most there can be. Remove one first.",
                    f"诗选已满 {MOST_ENTRIES:,} 首，请先移除一些。",
                )
            entry = Entry(uuid.uuid4().hex, draft, date=_today())
            row = documents.encode(entry).encode()
            self._workspace.make_room(len(row))
            self._write([row, *self._rows()])
        return entry

    def edit(self, entry_id: str, *, title: str, author: str, dedication: str, date: str) -> Entry:
        for text in (dedication, date):
            require_range(Text("The length of a text", "文字长度"), len(text), 0, LONGEST_NAME)
        with self._workspace.lock(_FILE):
            old = self.get(entry_id)
            new = Entry(old.id, old.draft.named(title, author), dedication, date)
            changed = documents.encode(new).encode()
            self._workspace.make_room(len(changed))
            self._write([changed if _entry(row) == old else row for row in self._rows()])
        return new

    def remove(self, entry_id: str) -> None:
        with self._workspace.lock(_FILE):
            unwanted = self.get(entry_id)
            self._write([row for row in self._rows() if _entry(row) != unwanted])
