"""One person's folder: their models and corpora, and the place of all else that they keep."""

import hashlib
import re
import shutil
import threading
from collections.abc import Sequence
from contextlib import AbstractContextManager, suppress
from functools import cache, lru_cache
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any
from weakref import WeakValueDictionary

from poetry_core.corpus import download
from poetry_core.corpus.files import MEGABYTE
from poetry_core.corpus.store import iterate_poems, load_poems, save_poems
from poetry_core.paths import SHIPPED_MODEL, home, replacing
from poetry_core.poem.record import Poem
from poetry_core.precedents.search import built_in_corpora
from poetry_core.text import InputError
from poetry_core.workspace.quotas import ALL_VISITORS_BYTES, OWNER, VISITOR, Quota
from poetry_core.workspace.refs import DEFAULT_MODEL, Ref
from poetry_core.workspace.shelf import Shelf, clean_name

if TYPE_CHECKING:
    from poetry_core.embeddings.space import Space
    from poetry_core.modelfile.model import Model

REPORT_FILE = "report.zip"  # the last one exported, for the browser to fetch
_CACHED_MODELS = 6
_NOBODY = "nobody"  # the folder, never made, of a request that has no secret
_loading = threading.Lock()  # so that a burst of first requests loads a model once
_locks: WeakValueDictionary[Path, Any] = WeakValueDictionary()
_making_a_lock = threading.Lock()


@cache
def shipped_models() -> dict[str, Path]:
    others = sorted(SHIPPED_MODEL.parent.glob("*.safetensors"))
    return {path.stem: path for path in (SHIPPED_MODEL, *others)}


def stamp_of(path: Path) -> tuple[int, int]:
    """What changes when a file does, as a key for caches."""
    status = path.stat()
    return status.st_mtime_ns, status.st_size


def _load(path: Path, _stamp: tuple[int, int]) -> "Model":
    from poetry_core.modelfile.file import load_model

    return load_model(path)


# Apart, so that people's own models never push a shipped one out.
_load_shipped, _load_own = cache(_load), lru_cache(maxsize=_CACHED_MODELS)(_load)


@lru_cache(maxsize=_CACHED_MODELS)
def space_of(model: "Model", raw: bool = False) -> "Space":
    from poetry_core.embeddings.space import Space

    return Space.of(model, raw)


def _size(folder: Path) -> int:
    total = 0
    for path in folder.rglob("*"):
        with suppress(FileNotFoundError):  # a checkpoint was just replaced
            total += path.stat().st_size
    return total


class Workspace:
    def __init__(self, root: Path, quota: Quota) -> None:
        self.root, self.quota = root, quota
        self.models = Shelf(root / "models", ".safetensors", shipped_models())
        self.corpora = Shelf(root / "poems", ".tsv", download.CORPORA)

    @classmethod
    def owner(cls) -> "Workspace":
        return cls(home(), OWNER)

    @classmethod
    def visitor(cls, secret: str) -> "Workspace":
        """The workspace that a browser's secret opens. Without one: the built-in things alone."""
        name = _NOBODY
        if re.fullmatch("[0-9a-f]{32,64}", secret):
            name = hashlib.sha256(secret.encode()).hexdigest()[:32]
        root = home() / "visitors" / name
        if root.is_dir():
            root.touch()
        return cls(root, VISITOR)

    @property
    def is_visitor(self) -> bool:
        return self.quota is not OWNER

    def lock(self, name: str) -> AbstractContextManager[object]:
        """Held while one thing in this workspace is read, changed and written back."""
        with _making_a_lock:
            return _locks.setdefault(self.root / name, threading.RLock())  # type: ignore[no-any-return]

    def file(self, name: str) -> Path:
        """Where a document is kept, once the folder exists and is in today's format."""
        from poetry_core.workspace.migrations import MARKER, migrate

        with self.lock(MARKER):
            if not self.root.is_dir():
                self.make_room(0)
                self.root.mkdir(parents=True, exist_ok=True)
            migrate(self.root)
        return self.root / name

    def make_room(self, size: int) -> None:
        """Refuse, before anything is written, what would not fit."""
        if not self.is_visitor:
            return
        if self.root.name == _NOBODY:
            raise InputError(
                "Open the app in a browser to get a workspace.",
                "请用浏览器打开应用，以获得工作区。",
            )
        if _size(self.root) + size > self.quota.disk_bytes:
            most = self.quota.disk_bytes // MEGABYTE
            raise InputError(
                f"Your workspace is at its {most} MB limit. Delete a model or a corpus first.",
                f"工作区已到 {most} MB 上限，请先删除一些模型或诗集。",
            )
        if size and _size(self.root.parent) + size > ALL_VISITORS_BYTES:
            raise InputError(
                "This server's disk is full. Try again later.", "服务器空间已满，请稍后再试。"
            )

    def model_path(self, model: Ref) -> Path:
        """A bare name is the shipped model's if there is one, and else the person's own."""
        if not model.own and model.name in shipped_models():
            return shipped_models()[model.name]
        return self.models.find(model.name)

    def own_model_path(self, model: Ref) -> Path:
        if not model.own and model.name in shipped_models():
            own = Ref(model.name, own=True)
            yours = f" Yours is {own}." if model.name in self.models.files() else ""
            raise InputError(
                f"{model.name} is a shipped model, which cannot be changed.{yours}",
                f"{model.name} 是内置模型，不能改动。",
            )
        return self.model_path(model)

    def model(self, model: Ref = DEFAULT_MODEL) -> "Model":
        path = self.model_path(model)
        load = _load_shipped if path.parent == SHIPPED_MODEL.parent else _load_own
        with _loading:
            return load(path, stamp_of(path))

    def add_model(self, upload: Path) -> Ref:
        from poetry_core.modelfile.file import load_model, read_header
        from poetry_core.models.build import count_parameters

        size, most = upload.stat().st_size, self.quota.model_bytes // MEGABYTE
        if size > self.quota.model_bytes:
            raise InputError(
                f"A model file can be at most {most} MB here.",
                f"这里的模型文件不能超过 {most} MB。",
            )
        header = read_header(upload)
        self.quota.allow_parameters(count_parameters(header.config, len(header.vocabulary) + 1))
        load_model(upload)
        with self.lock("models"):
            self.make_room(size)
            name, path = self.models.fresh(upload.stem)
            with replacing(path) as scratch:
                shutil.copyfile(upload, scratch)
        return Ref(name, own=True)

    def add_corpus(self, name: str, poems: Sequence[Poem]) -> Ref:
        """A corpus is never rewritten, since runs depend on it. The same poems are stored once."""
        with self.lock("poems"):
            for known, path in self.corpora.files().items():
                if known.startswith(clean_name(name)) and load_poems(path) == list(poems):
                    return Ref(known, own=True)
            self.make_room(sum(3 * (len(poem.text) + len(poem.title) + 20) for poem in poems))
            name, path = self.corpora.fresh(name)
            save_poems(poems, path)
        return Ref(name, own=True)

    def needs_download(self, corpus: Ref) -> bool:
        is_built_in = not corpus.own and corpus.name in download.CORPORA
        return is_built_in and not download.is_at_hand(corpus.name)

    def corpus_path(self, corpus: Ref, progress: download.Progress = lambda *_: None) -> Path:
        if not corpus.own and corpus.name in download.CORPORA:
            return download.fetch(corpus.name, progress, local=not self.is_visitor)
        return self.corpora.find(corpus.name)

    def corpora_to_search(self) -> list[Path]:
        return [*built_in_corpora(), *self.corpora.files().values()]

    def poems(self, corpus: Ref) -> list[Poem]:
        return load_poems(self.corpus_path(corpus))

    def first_poems(self, corpus: Ref, count: int) -> list[Poem]:
        return list(islice(iterate_poems(self.corpus_path(corpus)), count))


def open_model(name: str | Path | None) -> "Model":
    """For the command line and the API: a file, or else a name in the owner's workspace."""
    from poetry_core.modelfile.file import load_model

    workspace = Workspace.owner()
    if name is None:
        return workspace.model()
    model = Ref.parse(str(name))
    if not Path(name).is_file() and model.name in shipped_models() | workspace.models.files():
        return workspace.model(model)
    return load_model(name)
