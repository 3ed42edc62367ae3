"""The counts and word2vec vectors that a person has built from some text."""

import json
import threading
import zipfile
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path

import numpy as np
from scipy import sparse

from poetry_core.corpus import download
from poetry_core.corpus.documents import decode
from poetry_core.corpus.store import iterate_poems
from poetry_core.embeddings.routes import (
    Progress,
    Routes,
    build_routes,
    positive_pmi,
    prose_sentences,
)
from poetry_core.embeddings.space import Space
from poetry_core.paths import replacing
from poetry_core.text import InputError, Text
from poetry_core.workspace import documents
from poetry_core.workspace.refs import STARTER, Ref
from poetry_core.workspace.workspace import Workspace, space_of, stamp_of

DEFAULT_WINDOW = 2
OF_THE_MODEL = ("model", "table")
_FILE = "vectors.npz"
_loading = threading.Lock()


@dataclass(frozen=True)
class Origin:
    """What vectors were built from, and how."""

    name: Text
    by_word: bool = False
    window: int = DEFAULT_WINDOW


@dataclass(frozen=True)
class Built:
    routes: Routes
    origin: Origin
    is_whole: bool = True  # False if the text went past the quota


@dataclass(frozen=True)
class _Header:
    """All of the file that is not an array."""

    origin: Origin
    is_whole: bool
    tokens: list[str]
    counts: list[int]
    sentences: list[str]
    spaces: list[str]


def _save(built: Built, workspace: Workspace) -> None:
    routes, counted = built.routes, built.routes.spaces["counts"]
    header = _Header(
        built.origin,
        built.is_whole,
        counted.tokens,
        counted.counts,
        routes.sentences,
        list(routes.spaces),
    )
    arrays = {name: space.vectors for name, space in routes.spaces.items()}
    arrays |= {part: getattr(routes.together, part) for part in ("data", "indices", "indptr")}
    arrays["header"] = np.array(documents.encode(header).encode())
    workspace.make_room(sum(array.nbytes for array in arrays.values()))
    with replacing(workspace.file(_FILE)) as scratch, scratch.open("wb") as file:
        np.savez(file, allow_pickle=False, **arrays)


@lru_cache(maxsize=6)
def _load(path: Path, _stamp: tuple[int, int]) -> Built:
    with np.load(path) as arrays:
        header = documents.decode(_Header, json.loads(arrays["header"].item()))
        size = len(header.tokens)
        together = sparse.csr_array(
            (arrays["data"], arrays["indices"], arrays["indptr"]), (size, size)
        )
        spaces = {name: Space(header.tokens, arrays[name], header.counts) for name in header.spaces}
    routes = Routes(together, positive_pmi(together), spaces, header.sentences)
    return Built(routes, header.origin, header.is_whole)


@cache
def _starter() -> Built:
    lines = [line for poem in download.get(STARTER.name) for line in poem.lines]
    origin = Origin(download.CORPORA[STARTER.name])
    return Built(build_routes(lines, origin.by_word, origin.window), origin)


def built(workspace: Workspace) -> Built:
    """The person's last build, or else the starter poems'."""
    path = workspace.root / _FILE
    with _loading:
        try:
            return _load(path, stamp_of(path)) if path.exists() else _starter()
        except (ValueError, KeyError, EOFError, zipfile.BadZipFile):
            raise InputError(
                "The vectors that you built are damaged. Build them again under Routes to meaning.",
                "你建的向量已损坏，请在“词义的几条路”里重建。",
            ) from None


def corpus_lines(workspace: Workspace, corpus: Ref, progress: Progress) -> list[str]:
    """Up to a little past the quota."""
    lines: list[str] = []
    size = 0
    for poem in iterate_poems(workspace.corpus_path(corpus, progress)):
        lines += poem.lines
        size += len(poem.text)
        if size > workspace.quota.characters:
            break
    return lines


def _text_of(path: Path, workspace: Workspace) -> str:
    if not zipfile.is_zipfile(path):
        return decode(path.read_bytes())[0]
    import docx

    with zipfile.ZipFile(path) as archive:
        members = {member.filename: member.file_size for member in archive.infolist()}
    if "word/document.xml" not in members:
        raise InputError("it is neither plain text nor a docx", "既不是纯文本，也不是 docx")
    if sum(members.values()) > 3 * workspace.quota.reading.file_bytes:
        raise InputError("it unpacks to more than the limit here", "解压后超过了这里的上限")
    try:
        return "\n".join(paragraph.text for paragraph in docx.Document(str(path)).paragraphs)
    except Exception:  # the library passes on whatever its XML parser raises
        raise InputError("the docx file is damaged", "docx 文件已损坏") from None


def file_sentences(workspace: Workspace, files: Sequence[Path]) -> list[str]:
    sentences = []
    for path in files:
        try:
            sentences += prose_sentences(_text_of(path, workspace))
        except InputError as error:
            en, zh = error.text
            raise InputError(f"{path.name}: {en}.", f"{path.name}：{zh}。") from None
    return sentences


def build(
    workspace: Workspace,
    sentences: Sequence[str],
    origin: Origin,
    progress: Progress = lambda *_: None,
) -> None:
    """A build that fails leaves the last one."""
    if not sentences:
        raise InputError(
            f"There is no text to learn from in {origin.name.en}.",
            f"{origin.name.zh}里没有可用的文字。",
        )
    room, taken = workspace.quota.characters, []
    for sentence in sentences:
        if room > 0:
            taken.append(sentence[:room])
        room -= len(sentence)
    routes = build_routes(taken, origin.by_word, origin.window, progress)
    _save(Built(routes, origin, is_whole=room >= 0), workspace)


def space(workspace: Workspace, source: str, model: Ref) -> Space:
    """`source` is in OF_THE_MODEL, or is one of the built spaces."""
    if source in OF_THE_MODEL:
        return space_of(workspace.model(model), source == "table")
    if found := built(workspace).routes.spaces.get(source):
        return found
    raise InputError("Choose where the vectors come from.", "请选择向量的来源。")
