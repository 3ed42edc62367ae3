"""The lines that use a phrase, best known first."""

from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import BinaryIO, NamedTuple

import numpy as np
import numpy.typing as npt

from poetry_core.corpus import download
from poetry_core.corpus.store import poem_of_row as poem_of_row
from poetry_core.poem.record import Poem, punctuate
from poetry_core.precedents.catalogue import WELL_KNOWN, Block, blocks_of
from poetry_core.precedents.matching import Phrase, find, has, is_break, locate
from poetry_core.text import InputError, Text, require_range

PLACES = {
    "any": Text("Anywhere", "任意位置"),
    "start": Text("At a line's start", "句首"),
    "end": Text("At a line's end", "句尾"),
}
PAGE = 20
_MOST = 10**6
_HIT = np.dtype(
    [
        ("corpus", np.int32),
        ("row", np.int64),  # where the poem starts in its file, in bytes
        ("line", np.int32),  # where the line starts in its row, in bytes
        ("column", np.int32),
        ("respelt", np.bool_),  # 干 for 乾
        ("standing", np.int8),
        ("identity", np.int64),  # equal for the same line of the same poem
    ]
)
Hits = npt.NDArray[np.void]


class Precedent(NamedTuple):
    poem: Poem
    number: int  # of the line in which the phrase starts, from 0
    column: int  # from 0
    length: int  # of the phrase

    @property
    def line(self) -> str:
        """As its poet typed it. If the phrase runs on, so does this."""
        stop, reach = self.number, self.column + self.length
        while reach > 0:
            reach -= len(self.poem.lines[stop])
            stop += 1
        lines = slice(self.number, stop)
        return punctuate(self.poem.shown[lines], self.poem.marks[lines])[:-1]

    @property
    def title(self) -> str:
        return self.poem.title or self.poem.tune

    def as_dict(self) -> dict[str, object]:
        """For JSON. Lines and columns count from 1."""
        return {
            "line": self.line,
            "title": self.title,
            "author": self.poem.author,
            "era": self.poem.era,
            "number": self.number + 1,
            "column": self.column + 1,
            "lines": list(self.poem.shown),
            "stops": self.poem.marks,
        }


class Page(NamedTuple):
    precedents: list[Precedent]
    total: int  # lines, on all the pages


def built_in_corpora() -> list[Path]:
    """The well-known poems that come with the product, and the corpora that are already
    downloaded, earliest first."""
    names = [name for name in ("tang", "song", "ci") if download.is_at_hand(name)]
    return [WELL_KNOWN, *map(download.fetch, names)]


def has_downloads() -> bool:
    return len(built_in_corpora()) > 1


def _hits_in(file: BinaryIO, block: Block, phrase: Phrase, place: str | int) -> Hits:
    file.seek(block.offset)
    data = np.frombuffer(file.read(block.size), np.uint8)
    starts, stops = find(data, phrase)
    poems = block.starts.searchsorted(starts, side="right") - 1
    wanted = stops <= block.verse_ends[poems]
    if place == "end":
        wanted &= is_break(data, stops)
    starts, poems = starts[wanted], poems[wanted]
    line_starts, columns = locate(data, starts)

    hits = np.zeros(len(poems), _HIT)
    hits["row"] = block.offset + block.starts[poems]
    hits["line"] = line_starts - block.starts[poems]
    hits["column"] = columns
    hits["respelt"] = ~has(data, starts, phrase.given)
    hits["standing"] = block.standings[poems]
    hits["identity"] = block.identities[poems] ^ hits["line"]
    column = 1 if place == "start" else place
    return hits.compress(columns + 1 == column) if isinstance(column, int) else hits


def _in_order(hits: Hits) -> npt.NDArray[np.intp]:
    """The first hit in each different line, those spelt as asked before the rest, then by
    standing, then as they were found."""
    _, firsts = np.unique(hits["identity"], return_index=True)
    firsts.sort()
    return firsts[np.lexsort((hits["standing"][firsts], hits["respelt"][firsts]))]


def _precedent(file: BinaryIO, hit: np.void, length: int) -> Precedent:
    file.seek(hit["row"])
    row = file.readline()
    number = row.count(b" ", 0, hit["line"])
    return Precedent(poem_of_row(row.decode()), number, int(hit["column"]), length)


def search(
    phrase: str,
    corpora: Sequence[Path],
    *,
    place: str | int = "any",
    count: int = PAGE,
    skip: int = 0,
) -> Page:
    """`corpora` are files of corpus/store.py; a poem that is in several is credited to the first.
    `place` is one of PLACES, or the column, from 1, at which the phrase must start."""
    wanted = Phrase.parse(phrase)
    if isinstance(place, str) and place.isdecimal():
        place = int(place[:9])
    if place not in PLACES and not (isinstance(place, int) and place > 0):
        raise InputError(
            f"The place must be one of {', '.join(PLACES)}, or a column from 1.",
            "位置须是任意、句首、句尾，或从 1 起的字位。",
        )
    require_range(Text("The number of lines", "句数"), count, 1, _MOST)
    require_range(Text("The number of lines to skip", "跳过的句数"), skip, 0, _MOST)
    with ExitStack() as stack:
        # The files stay open, so a corpus that is replaced meanwhile is still read as it was.
        files = [stack.enter_context(path.open("rb")) for path in corpora]
        found = [np.zeros(0, _HIT)]
        for number, file in enumerate(files):
            for block in blocks_of(file):
                found.append(_hits_in(file, block, wanted, place))
                found[-1]["corpus"] = number
        hits = np.concatenate(found)
        order = _in_order(hits)
        shown = hits[order[skip : skip + count]]
        length = len(wanted.spellings)
        return Page([_precedent(files[hit["corpus"]], hit, length) for hit in shown], len(order))
