"""The vectors that a person has built from a corpus. They are quick to rebuild, so they are kept in
memory only, for the last few people."""

import threading
from functools import cache
from pathlib import Path

from poetry_core.corpus import download
from poetry_core.corpus.documents import decode
from poetry_core.embeddings.routes import Progress, Routes, build_routes, prose_sentences
from poetry_core.embeddings.space import Space
from poetry_core.text import InputError
from poetry_core.workspace.workspace import Workspace, space_of

DEFAULT_WINDOW = 2
OF_THE_MODEL = ("model", "table")
_REMEMBERED = 6
_built: dict[Path, Routes] = {}
_lock = threading.Lock()


@cache
def _starter() -> Routes:
    return build_routes(
        [line for poem in download.get("starter") for line in poem.lines], False, DEFAULT_WINDOW
    )


def routes(workspace: Workspace) -> Routes:
    with _lock:
        return _built.get(workspace.root) or _starter()


def build(
    workspace: Workspace,
    corpus: str,
    prose: str,
    files: list[Path],
    by_word: bool,
    window: int,
    progress: Progress,
) -> bool:
    """From the prose if any is given, else from the corpus. Returns whether all of it was read."""
    most = workspace.quota.characters
    for file in files:
        with file.open("rb") as stream:
            prose += "\n" + decode(stream.read(4 * most + 4))[0]
    if prose.strip():
        texts = prose_sentences(prose[: most + 1])
    else:
        if corpus in download.CORPORA:
            download.fetch(corpus, progress)
        texts = [line for poem in workspace.first_poems(corpus, most // 20) for line in poem.lines]
    if not texts:
        raise InputError("There is no text to learn from.", "没有可用的文字。")
    size = sum(map(len, texts))
    built = build_routes(texts[: max(len(texts) * most // size, 1)], by_word, window, progress)
    with _lock:
        _built.pop(workspace.root, None)
        _built[workspace.root] = built
        if len(_built) > _REMEMBERED:
            del _built[next(iter(_built))]
    return size <= most and len(prose) <= most


def space(workspace: Workspace, source: str, model: str) -> Space:
    """`source` is in OF_THE_MODEL, or is one of the built spaces."""
    if source in OF_THE_MODEL:
        return space_of(workspace.model(model), source == "table")
    if found := routes(workspace).spaces.get(source):
        return found
    raise InputError("Choose where the vectors come from.", "请选择向量的来源。")
