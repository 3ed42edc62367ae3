"""Bringing poems in. Each upload or paste is a corpus of its own, and the last one's report is kept."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import NamedTuple

from poetry_core.corpus import report
from poetry_core.corpus.download import Progress
from poetry_core.corpus.reader import PASTED, Corpus, read
from poetry_core.text import InputError, Text
from poetry_core.workspace import documents
from poetry_core.workspace.refs import Ref
from poetry_core.workspace.workspace import Workspace

_FILE = "import.json"
_LISTED = 200  # of the things that were left out


class Omission(NamedTuple):
    source: str
    place: int
    reason: Text
    excerpt: str


class Offer(NamedTuple):
    """Another way to read the same text."""

    layout: str
    field: str
    words: Text


@dataclass(frozen=True)
class Import:
    corpus: Ref | None = None  # None if it could not be read
    files: tuple[str, ...] = ()  # where the uploads lie, until they are swept; none for a paste
    facts: tuple[tuple[Text, Text], ...] = ()
    fields: tuple[str, ...] = ()
    left_out: tuple[Omission, ...] = ()
    offers: tuple[Offer, ...] = ()
    advice: tuple[Text, ...] = ()  # the doubts that no offer answers


def _with_the_paste_named(message: Text) -> Text:
    """The reader treats a paste as a file with an English name."""
    en = re.sub(rf"(^|(?<=\. )){PASTED}(: it\b|\b)", "What you pasted", message.en, count=1)
    zh = re.sub(rf"(^|(?<=。)){PASTED}\b ?", "所输入的文字", message.zh, count=1)
    return Text(en, zh)


@contextmanager
def naming_the_paste() -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(*_with_the_paste_named(error.text)) from None


def last(workspace: Workspace) -> Import:
    return documents.load(workspace.file(_FILE), Import)


def _read(
    workspace: Workspace,
    files: Sequence[str],
    text: str,
    layout: str,
    field: str,
    progress: Progress,
) -> Corpus:
    done = count()

    def next_file(_: str) -> None:
        """An archive does not say how many files are to come, so the share only nears 1."""
        progress(1 - 100 / (100 + next(done)), Text("Reading", "正在读取"))

    limits = workspace.quota.reading
    with naming_the_paste():
        return read(
            *files, text=text, layout=layout, field=field, limits=limits, progress=next_file
        )


def bring(
    workspace: Workspace,
    source: Sequence[str] | str,
    layout: str = "auto",
    field: str = "",
    progress: Progress = lambda *_: None,
) -> Ref:
    """Read uploaded files, or else pasted text, but never the two together."""
    text, files = (source, ()) if isinstance(source, str) else ("", tuple(source))
    if not files and not text.strip():
        raise InputError("Choose a file, or paste some poems.", "请选择文件，或贴上一些诗。")
    if not all(Path(file).exists() for file in files):
        raise InputError(
            "Uploads are kept for an hour. Upload the file again.",
            "上传的文件只保留一小时，请重新上传。",
        )
    documents.save(workspace.file(_FILE), Import(files=files))  # so that it can be tried again
    corpus = _read(workspace, files, text, layout, field.strip(), progress)
    name = Path(files[0]).stem if files else corpus.poems[0].shown[0]
    stored = workspace.add_corpus(name, corpus.poems)
    alternatives = report.alternatives(corpus)
    offered = {words for _, words in alternatives}
    offers = [
        Offer(other.layout, other.field, _with_the_paste_named(words))
        for other, words in alternatives
    ]
    record = Import(
        stored,
        files,
        facts=tuple(report.facts(corpus)),
        fields=tuple(dict.fromkeys(name for part in corpus.sources for name in part.fields))[:30],
        left_out=tuple(
            Omission(left.source, left.place, left.reason, left.excerpt)
            for left in report.in_order(corpus)[:_LISTED]
        ),
        offers=tuple(offers),
        advice=tuple(doubt for doubt in report.doubts(corpus) if doubt not in offered),
    )
    documents.save(workspace.file(_FILE), record)
    return stored
