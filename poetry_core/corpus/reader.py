"""The one reader behind the upload box, the paste box and the command line."""

import gc
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from poetry_core.corpus.documents import LAYOUTS, parse_document, parse_text
from poetry_core.corpus.duplicates import find_duplicates
from poetry_core.corpus.files import Document, Limits, Unpacker
from poetry_core.corpus.records import Entry, Parsed
from poetry_core.corpus.verse import Flaw, is_plain_couplets, read_verse
from poetry_core.poem.record import Poem, couplet_stops
from poetry_core.poem.script import simplified, typed
from poetry_core.text import InputError, Text

PASTED = "text"


class LeftOut(NamedTuple):
    source: str
    place: int  # line, row or record; 0 for a whole file
    reason: Text
    excerpt: str


class Source(NamedTuple):
    name: str
    encoding: str
    layout: str
    field: str
    fields: tuple[str, ...]


@dataclass
class Corpus:
    poems: list[Poem] = field(default_factory=list)
    sources: list[Source] = field(default_factory=list)
    left_out: list[LeftOut] = field(default_factory=list)
    converted: int = 0  # poems that were mostly in traditional script

    @property
    def forms(self) -> Counter[str]:
        return Counter(poem.form for poem in self.poems)


def _clean_labels(labels: set[str]) -> dict[str, str]:
    """Titles, authors and tunes as typed, and each of them on one line in simplified script."""
    rows = "\n".join(" ".join(label[:200].split()) for label in labels)
    return dict(zip(labels, typed(f"<\n{rows}\n>").split("\n")[1:], strict=False))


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
    def __init__(self, keep_all: bool) -> None:
        self.keep_all = keep_all
        self.corpus = Corpus()
        self.origins: list[tuple[str, int]] = []

    def add(self, name: str, encoding: str, parts: Sequence[Parsed]) -> None:
        before = len(self.origins), len(self.corpus.left_out)
        for part in parts:
            self._add_entries(name, part.entries)
            self.corpus.sources.append(Source(name, encoding, part.layout, part.field, part.fields))
        flaws = {left.reason for left in self.corpus.left_out[before[1] :]}
        if len(self.origins) == before[0] and Flaw.LOST.value not in flaws:
            del self.corpus.left_out[before[1] :]
            raise InputError("it holds no Chinese verse", "其中没有中文诗句")

    def _add_entries(self, name: str, entries: Sequence[Entry]) -> None:
        """A call to OpenCC costs more than a poem does, so a file's poems are converted together."""
        kept, texts, all_stops = [], [], []
        for entry in entries:
            text, stops = entry.text, ""
            if entry.is_note or not is_plain_couplets(text):
                verse = read_verse(text)
                flaw = Flaw.PROSE if entry.is_note else verse.flaw
                if flaw and not (self.keep_all and verse.lines and not entry.is_note):
                    excerpt = " ".join(text[:40].split())
                    self.corpus.left_out.append(LeftOut(name, entry.place, flaw.value, excerpt))
                    continue
                text = "，".join(verse.lines) + "。"
                stops = "" if verse.stops == couplet_stops(len(verse.lines)) else verse.stops
            kept.append(entry)
            texts.append(text)
            all_stops.append(stops)
        original = "|".join(texts).replace("\n", "").replace("。|", "|").replace("。", "，")[:-1]
        converted = simplified(original).split("|") if kept else []
        self.corpus.converted += sum(map(str.__ne__, original.split("|"), converted))
        label = _clean_labels({text for entry in kept for text in entry[2:5]})
        self.corpus.poems += [
            Poem(
                tuple(text.split("，")),
                stops,
                label[entry.title],
                label[entry.author],
                label[entry.tune],
            )
            for entry, text, stops in zip(kept, converted, all_stops, strict=True)
        ]
        self.origins += [(name, entry.place) for entry in kept]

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
    progress: Callable[[str], object] | None = None,
) -> Corpus:
    """Read named byte strings and then `text`. A document that cannot be read is reported, and
    costs nothing else. `keep_all` keeps duplicates, and damaged poems with □ for what is lost."""
    if layout not in LAYOUTS:
        raise InputError(f"The layout must be one of {', '.join(LAYOUTS)}.", "没有这种排版方式。")
    reader = _Reader(keep_all)

    def attempt(name: str, content: bytes | str | InputError) -> None:
        try:
            if isinstance(content, InputError):
                raise content
            if isinstance(content, str):
                reader.add(name, "", [parse_text(content, layout, field)])
            else:
                parts, encoding = parse_document(content, layout, field)
                reader.add(name, encoding, parts)
        except InputError as error:
            reader.corpus.left_out.append(LeftOut(name, 0, error.text, ""))

    for name, content in documents:
        if progress:
            progress(name)
        attempt(name, content)
    if text:
        attempt(PASTED, text)
    return reader.finish()


def read(
    *paths: str | Path,
    text: str = "",
    layout: str = "auto",
    field: str = "",
    keep_all: bool = False,
    limits: Limits | None = None,
    progress: Callable[[str], object] | None = None,
) -> Corpus:
    """Read poems from files, folders and archives, and from `text`."""
    unpacker = Unpacker(limits or Limits())
    documents = (document for path in paths for document in unpacker.documents(Path(path)))
    return read_documents(
        documents, text=text, layout=layout, field=field, keep_all=keep_all, progress=progress
    )
