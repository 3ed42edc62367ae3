"""The one reader behind the upload box, the paste box and the command line."""

import gc
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from poetry_core.corpus.documents import DAMAGED, LAYOUTS, parse_document, parse_text
from poetry_core.corpus.duplicates import find_duplicates
from poetry_core.corpus.files import Document, Limits, Unpacker
from poetry_core.corpus.parsed import Entry, Parsed
from poetry_core.corpus.verse import HAS_HAN, Flaw, Verse, plain_couplets, read_verse, zeros_spelled
from poetry_core.poem.record import Poem, couplet_stops
from poetry_core.poem.script import simplified, tidy
from poetry_core.text import InputError, Text

PASTED = "text"
MOST_TYPED = 50_000  # poems; a larger corpus keeps only simplified lines, to halve its memory
_PLAIN = Verse()
_NO_VERSE = Text("it holds no Chinese verse", "其中没有中文诗句")


class LeftOut(NamedTuple):
    source: str
    place: int  # line, row or record; 0 for a whole file
    reason: Text
    excerpt: str


@dataclass
class Corpus:
    poems: list[Poem] = field(default_factory=list)
    sources: list[Parsed] = field(default_factory=list)
    left_out: list[LeftOut] = field(default_factory=list)
    converted: int = 0  # poems that were mostly in traditional script


def _clean_labels(labels: set[str], simplify: bool) -> dict[str, str]:
    """Each title, author or tune on one line."""
    rows = "\n".join(" ".join(label[:200].split()) for label in labels)
    rows = tidy(rows.encode(errors="replace").decode())
    return dict(zip(labels, (simplified(rows) if simplify else rows).split("\n"), strict=False))


@contextmanager
def _collector_paused() -> Iterator[None]:
    """Reading makes millions of objects and no cycles, so looking for cycles only slows it."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


class _Reader:
    def __init__(self, keep_all: bool, as_typed: bool) -> None:
        self.keep_all, self.as_typed = keep_all, as_typed
        self.corpus = Corpus()
        self.origins: list[tuple[str, int]] = []

    def add(self, name: str, parts: Sequence[Parsed]) -> None:
        kept, left_out = len(self.origins), len(self.corpus.left_out)
        for part in parts:
            self._add_entries(name, part.entries)
            self.corpus.sources.append(part._replace(entries=[], name=name))
        if len(self.origins) > kept:
            return
        # A bad byte can pass for another encoding, which then yields no verse or only lost verse.
        is_guess = any(part.encoding.startswith(("gb", "big5", "utf-16")) for part in parts)
        reasons = {left.reason for left in self.corpus.left_out[left_out:]}
        if is_guess or Flaw.LOST.value not in reasons:
            del self.corpus.left_out[left_out:]
            raise InputError(*(DAMAGED if is_guess else _NO_VERSE))

    def _add_entries(self, name: str, entries: Sequence[Entry]) -> None:
        kept = []  # each is an entry, its lines with commas between, its stops and its stanzas
        for entry in entries:
            text, verse = "", Verse(flaw=entry.flaw) if entry.flaw else _PLAIN
            if not entry.flaw and not (text := plain_couplets(entry.text)):
                verse = read_verse(entry.text)
                text = "，".join(verse.lines)
            if verse.flaw and not (self.keep_all and HAS_HAN.search(text)):
                excerpt = " ".join(entry.text[:40].split())
                self.corpus.left_out.append(LeftOut(name, entry.place, verse.flaw.value, excerpt))
            else:
                kept.append((entry, text, verse.stops, verse.breaks))
        # A call to OpenCC costs more than a poem does, so a file's poems are converted together.
        together = "|".join(text for _, text, _, _ in kept)
        converted = zeros_spelled(simplified(together)).split("|")
        names = {label for entry in entries for label in (entry.title, entry.author)}
        labels = _clean_labels(names, not self.as_typed)
        tunes = _clean_labels({entry.tune for entry in entries}, True)
        for (entry, text, stops, breaks), simple in zip(kept, converted, strict=False):
            lines = tuple(simple.split("，"))
            if len(entry.stops) == len(lines) and not entry.stops.strip("，。？！、；"):
                stops = entry.stops
            stops = "" if stops and stops == couplet_stops(len(lines)) else stops
            poem = Poem(lines, stops, labels[entry.title], labels[entry.author], tunes[entry.tune])
            if self.as_typed and breaks:
                poem = poem._replace(breaks=breaks)
            if self.as_typed and text != simple and len(self.origins) < MOST_TYPED:
                poem = poem.shown_as(text.split("，"))
            self.corpus.converted += zeros_spelled(text) != simple
            self.corpus.poems.append(poem)
            self.origins.append((name, entry.place))

    def finish(self) -> Corpus:
        corpus = self.corpus
        if not corpus.poems:
            if not corpus.left_out:
                raise InputError("There are no files to read.", "没有可读取的文件。")
            name, place, reason, _ = corpus.left_out[0]
            en, zh = (f", line {place}", f" 第 {place} 行") if place else ("", "")
            raise InputError(
                f"No poems were read. {name}{en}: {reason.en}.",
                f"没有读到诗。{name}{zh}：{reason.zh}。",
            )
        if len(corpus.poems) > MOST_TYPED:
            corpus.poems[:MOST_TYPED] = [
                one._replace(typed=()) for one in corpus.poems[:MOST_TYPED]
            ]
        repeats = set() if self.keep_all else find_duplicates(corpus.poems)
        for index in sorted(repeats):
            excerpt = str(corpus.poems[index])[:40]
            corpus.left_out.append(LeftOut(*self.origins[index], Flaw.DUPLICATE.value, excerpt))
        corpus.poems = [poem for index, poem in enumerate(corpus.poems) if index not in repeats]
        return corpus


@_collector_paused()
def read_documents(
    documents: Iterable[Document],
    *,
    text: str = "",
    layout: str = "auto",
    field: str = "",
    keep_all: bool = False,
    as_typed: bool = True,
    progress: Callable[[str], object] | None = None,
) -> Corpus:
    """Read named byte strings and then `text`. A document that cannot be read is reported, and
    costs nothing else. `keep_all` keeps duplicates, and damaged poems with □ for what is lost.
    Without `as_typed`, titles and authors are simplified, and no spelling or stanzas are kept."""
    if layout not in LAYOUTS:
        raise InputError(f"The layout must be one of {', '.join(LAYOUTS)}.", "没有这种排版方式。")
    reader = _Reader(keep_all, as_typed)

    def attempt(name: str, content: bytes | str | InputError) -> None:
        try:
            if isinstance(content, InputError):
                raise content
            if isinstance(content, str):
                reader.add(name, [parse_text(content, layout, field)])
            else:
                reader.add(name, parse_document(name, content, layout, field))
        except InputError as error:
            reader.corpus.left_out.append(LeftOut(name, 0, error.text, ""))

    for name, content in documents:
        if progress:
            progress(name)
        attempt(name, content)
    if text:
        attempt(PASTED, text)
    return reader.finish()


def read(*paths: str | Path, limits: Limits | None = None, **how: Any) -> Corpus:
    """Read poems from files, folders and archives. `how` is as for `read_documents`."""
    unpacker = Unpacker(limits or Limits())
    documents = (document for path in paths for document in unpacker.documents(Path(path)))
    return read_documents(documents, **how)
