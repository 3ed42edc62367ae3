"""From the parts of a text (structure.py) to its passages: the verse under each heading."""

import re
from dataclasses import dataclass

from poetry_core.corpus.edges import mended, without_remarks
from poetry_core.corpus.evidence import has_a_form
from poetry_core.corpus.headings import (
    DASHES,
    SAME_TUNE,
    name_points,
    poems_promised,
    role_of,
    title_and_author,
)
from poetry_core.corpus.rows import Row, lines_of
from poetry_core.corpus.seams import runs_on
from poetry_core.corpus.structure import Kind, Part


@dataclass(slots=True)
class Passage:
    pieces: list[list[Row]]  # its verse, cut wherever the evidence would cut it
    headings: list[Row]
    title: str = ""
    author: str = ""

    @property
    def rows(self) -> list[Row]:
        return [row for piece in self.pieces for row in piece]

    def goes_on(self, between: list[Part], row: Row) -> bool:
        """Whether verse from this row on is its own: it follows at once, or past a note or a page
        number."""
        if row.opens or not between:
            return not row.opens
        if not self.headings or len(between) > 2:
            return False
        if all(part.kind is Kind.PROSE for part in between):
            return not has_a_form(lines_of(self.pieces[-1]))
        is_page = between[-1].rows[0].text.isdecimal() and not self.headings[-1].text.isdecimal()
        return is_page and runs_on(self.pieces[-1][-1], row.lines) > 0

    def take_signature(self, below: list[Row]) -> int:
        """How many of these rows hang from its foot, and so are not the next poem's heading."""
        first = below[0]
        count = next((index for index, row in enumerate(below) if row.gap), 0)
        if first.text.startswith(DASHES):
            title, author = title_and_author((first.text,))
            self.author = self.author or author
            if author or "《" in first.text:
                self.title = self.title or title
            return max(count, 1)
        if count and not self.author and name_points(first.text) > 0:
            self.author = first.text
        return count if count <= 3 and not first.is_marked else 0


def _named(headings: list[Row], previous: str) -> tuple[str, str]:
    """The title and the author. A label that says which it is comes first."""
    labelled, plain, unknown = {}, [], []
    for row in headings:
        if role := role_of(row.label):
            labelled[role] = row.text.strip("《》")
        elif row.label:
            unknown.append(row.text or row.label)
        elif row.is_marked and row.text:
            labelled.pop("title", "")  # that was the whole file's
            plain.append(f"《{row.text.removeprefix('《')}")
        else:
            plain.append(row.text)
    title, author = title_and_author(tuple(plain[-4:] or unknown[:1]))
    title = "·".join(filter(None, map(labelled.get, ("tune", "title")))) or title
    is_numbered = any(row.opens and not role_of(row.label) for row in headings)  # 其二
    if title in SAME_TUNE:
        title = re.split(r"[·\s]", previous)[0]
    elif not title and (is_numbered or (poems_promised(previous) and not labelled)):
        title = previous
    return title, labelled.get("author") or author


def passages_of(parts: list[Part]) -> list[Passage]:
    passages = [Passage([], [])]  # what comes before any verse is no poem's signature
    between: list[Part] = []  # since the last verse
    for part in parts:
        if part.kind is not Kind.POEM:
            between.append(part)
            continue
        last, first = passages[-1], part.rows[0]
        if last.pieces and last.goes_on(between, first):
            last.pieces.append(part.rows)
        else:
            below = [*(one.rows[0] for one in between), first]
            signed = last.take_signature(below) if last.pieces else 0
            headings = [one.rows[0] for one in between[signed:] if one.kind is Kind.HEADING]
            title, author = _named(headings, last.title)
            own = "" if role_of(first.label) else first.label  # 无题：…, again and again
            passages.append(Passage([part.rows], headings, title or own, author))
        between = []
    passages[-1].take_signature([*(part.rows[0] for part in between), Row("", gap=1)])
    for passage in passages:
        if len(passage.pieces) > 1:
            pieces = without_remarks(passage.pieces) if passage.headings else passage.pieces
            passage.pieces = mended(pieces)
    return passages[1:]
