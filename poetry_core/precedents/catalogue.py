"""Where each poem lies in a corpus file (corpus/store.py), and how well known it is. The poems
themselves stay on disk, and are read a block at a time."""

import os
from dataclasses import dataclass, field
from enum import IntEnum
from functools import cache, lru_cache
from typing import BinaryIO, NamedTuple

import numpy as np

from poetry_core.corpus.phrases import Integers
from poetry_core.corpus.store import load_poems
from poetry_core.paths import DATA

WELL_KNOWN = DATA / "well-known.tsv"
BLOCK_BYTES = 2**20  # a block this small stays in the processor's cache
_CACHED_FILES = 16


class Standing(IntEnum):
    """The order in which precedents are listed."""

    WELL_KNOWN_POEM = 0
    OWN_POEM = 1
    WELL_KNOWN_POET = 2
    OTHER = 3


class Block(NamedTuple):
    """Whole rows of a file. Each array has an item for each poem."""

    offset: int  # in the file, in bytes
    size: int
    starts: Integers  # of the rows, in the block
    verse_ends: Integers
    standings: Integers
    identities: Integers  # equal for copies of one poem, in any file


def _identity(verse: bytes) -> int:
    """Editions differ here and there, so a poem is known by its first two lines."""
    return hash(tuple(verse.split(b" ", 2)[:2]))


@cache
def _well_known() -> tuple[set[int], set[bytes]]:
    """The identities of the poems in the school anthologies, and the names of their poets."""
    poems = load_poems(WELL_KNOWN)
    identities = {_identity(" ".join(poem.lines).encode()) for poem in poems}
    authors = [poem.author for poem in poems]
    return identities, {name.encode() for name in set(authors) if authors.count(name) > 2}


def _block(rows: list[bytes], offset: int) -> Block:
    famous_poems, famous_poets = _well_known()
    start = 0
    table: list[int] = []
    for row in rows:
        verse, _stops, _title, author, _tune, rest = row.split(b"\t", 5)
        identity = _identity(verse)
        if identity in famous_poems:
            standing = Standing.WELL_KNOWN_POEM
        elif rest[:1].isspace():  # only the built-in corpora name an era
            standing = Standing.OWN_POEM
        else:
            standing = Standing.WELL_KNOWN_POET if author in famous_poets else Standing.OTHER
        table += (start, start + len(verse), standing, identity)
        start += len(row)
    return Block(offset, start, *np.array(table, np.int64).reshape(len(rows), -1).T.copy())


def _read_blocks(file: BinaryIO) -> list[Block]:
    blocks, offset = [], 0
    while rows := file.readlines(BLOCK_BYTES):
        blocks.append(_block(rows, offset))
        offset += blocks[-1].size
    return blocks


@dataclass(frozen=True)
class _Version:
    """A file as it is now. Its stamp alone is the key in the cache."""

    stamp: tuple[int, ...]
    file: BinaryIO = field(compare=False)


@lru_cache(maxsize=_CACHED_FILES)
def _cached_blocks(version: _Version) -> list[Block]:
    return _read_blocks(version.file)


def blocks_of(file: BinaryIO) -> list[Block]:
    """For a file just opened. A small one is read afresh, so that a crowd of visitors' corpora
    does not push the large ones out of the cache."""
    status = os.fstat(file.fileno())
    if status.st_size <= BLOCK_BYTES:
        return _read_blocks(file)
    stamp = (status.st_dev, status.st_ino, status.st_mtime_ns, status.st_size)
    return _cached_blocks(_Version(stamp, file))
