"""One person's corpora, models and favourite poems.

Things are referred to as "tang" or "tuiqiao" when they are built in, and as "my:NAME" when they are
the person's own. A reference is only ever looked up in a listing.
"""

import hashlib
import json
import re
import shutil
import threading
import time
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

from poetry_core.corpus import download
from poetry_core.corpus.files import MEGABYTE
from poetry_core.corpus.store import iterate_poems, load_poems, save_poems
from poetry_core.paths import SHIPPED_MODEL, home, replacing, write_text
from poetry_core.poem.record import Poem
from poetry_core.text import InputError
from poetry_core.workspace.quotas import ALL_VISITORS_BYTES, OWNER, VISITOR, VISITOR_DAYS, Quota
from poetry_core.workspace.shelf import Shelf

if TYPE_CHECKING:
    from poetry_core.embeddings.space import Space
    from poetry_core.modelfile.model import Model

OWN = "my:"
DEFAULT_MODEL = SHIPPED_MODEL.stem
MOST_FAVOURITES = 1000
_CACHED_MODELS = 6
_loading = threading.Lock()  # so that a burst of first requests loads a model once
_changing = threading.RLock()


def shipped_models() -> dict[str, Path]:
    return {DEFAULT_MODEL: SHIPPED_MODEL} | {
        path.stem: path for path in sorted(SHIPPED_MODEL.parent.glob("*.safetensors"))
    }


@lru_cache(maxsize=_CACHED_MODELS)
def _load(path: Path, _stamp: tuple[int, int]) -> "Model":
    from poetry_core.modelfile.file import load_model

    return load_model(path)


@lru_cache(maxsize=4)
def _load_shipped(path: Path) -> "Model":
    return _load.__wrapped__(path, (0, 0))


@lru_cache(maxsize=_CACHED_MODELS)
def space_of(model: "Model", raw: bool = False) -> "Space":
    from poetry_core.embeddings.space import Space

    return Space.of(model, raw)


def _size(folder: Path) -> int:
    total = 0
    for path in folder.rglob("*"):
        try:
            total += path.stat().st_size
        except FileNotFoundError:  # a checkpoint was just replaced
            continue
    return total


class Workspace:
    def __init__(self, root: Path, quota: Quota) -> None:
        self.root, self.quota = root, quota
        self.models = Shelf(root / "models", ".safetensors")
        self.corpora = Shelf(root / "poems", ".tsv")

    @classmethod
    def owner(cls) -> "Workspace":
        return cls(home(), OWNER)

    @classmethod
    def visitor(cls, secret: str) -> "Workspace":
        """The workspace that a browser's secret opens. Without one: the built-in things alone."""
        known = re.fullmatch("[0-9a-f]{32,64}", secret)
        root = (
            home()
            / "visitors"
            / (hashlib.sha256(secret.encode()).hexdigest()[:32] if known else "nobody")
        )
        if root.is_dir():
            root.touch()
        return cls(root, VISITOR)

    def make_room(self, size: int) -> None:
        """Refuse, before anything is written, what would not fit."""
        if self.quota is OWNER:
            return
        if self.root.name == "nobody":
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
        if _size(self.root.parent) + size > ALL_VISITORS_BYTES:
            raise InputError(
                "This server's disk is full. Try again later.", "服务器空间已满，请稍后再试。"
            )

    def model_path(self, reference: str) -> Path:
        return shipped_models().get(reference) or self.models.find(reference.removeprefix(OWN))

    def model(self, reference: str | None) -> "Model":
        path = self.model_path(reference or DEFAULT_MODEL)
        with _loading:
            if path.parent == SHIPPED_MODEL.parent:
                return _load_shipped(path)
            return _load(path, (path.stat().st_mtime_ns, path.stat().st_size))

    def own_model_path(self, reference: str | None) -> Path:
        if not reference or reference in shipped_models():
            raise InputError("Choose one of your own models.", "请选择一个你自己的模型。")
        return self.model_path(reference)

    def add_model(self, upload: Path) -> str:
        from poetry_core.modelfile.file import load_model, read_header
        from poetry_core.models.build import count_parameters

        size, most = upload.stat().st_size, self.quota.model_bytes // MEGABYTE
        if size > self.quota.model_bytes:
            raise InputError(
                f"A model file can be at most {most} MB here.",
                f"这里的模型文件不能超过 {most} MB。",
            )
        header = read_header(upload)
        self.allow_parameters(count_parameters(header.config, len(header.vocabulary) + 1))
        load_model(upload)
        with _changing:
            self.make_room(size)
            name, path = self.models.fresh(upload.stem)
            with replacing(path) as scratch:
                shutil.copyfile(upload, scratch)
        return OWN + name

    def allow_parameters(self, count: int) -> None:
        if count > (most := self.quota.parameters):
            raise InputError(
                f"That network has {count:,} parameters, and the limit here is {most:,}.",
                f"这个网络有 {count:,} 个参数，这里的上限是 {most:,}。",
            )

    def rename_model(self, reference: str | None, name: str) -> str:
        with _changing:
            old = self.own_model_path(reference)
            if reference and name == reference.removeprefix(OWN):
                return OWN + name
            name, path = self.models.fresh(name)
            old.rename(path)
        return OWN + name

    def add_corpus(self, name: str, poems: Sequence[Poem], replaces: str = "") -> str:
        with _changing:
            self.make_room(sum(3 * (len(poem.text) + len(poem.title) + 20) for poem in poems))
            old = replaces.removeprefix(OWN)
            name, path = (
                (old, self.corpora.find(old))
                if old in self.corpora.files()
                else self.corpora.fresh(name)
            )
            save_poems(poems, path)
        return OWN + name

    def corpus_path(self, reference: str | None) -> Path:
        if not reference:
            raise InputError("Choose a corpus first.", "请先选择诗集。")
        if reference in download.CORPORA:
            return download.fetch(reference)
        return self.corpora.find(reference.removeprefix(OWN))

    def poems(self, reference: str | None) -> list[Poem]:
        return load_poems(self.corpus_path(reference))

    def first_poems(self, reference: str | None, count: int) -> list[Poem]:
        return list(islice(iterate_poems(self.corpus_path(reference)), count))

    def lines_with(self, token: str, count: int) -> list[tuple[str, Poem]]:
        """Real lines that use a token, from the corpora that need no download."""
        built_in = [name for name in ("starter", "tang") if download.is_at_hand(name)]
        paths = [*list(self.corpora.files().values())[:3], *map(download.fetch, built_in)]

        def found() -> Iterator[tuple[str, Poem]]:
            seen = set()
            for poem in (poem for path in paths for poem in iterate_poems(path, token)):
                line = next((line for line in poem.lines if token in line), "")
                if line and line not in seen:
                    seen.add(line)
                    yield line, poem

        return list(islice(found(), count))

    def favourites(self) -> list[Poem]:
        path = self.root / "favourites.json"
        rows = json.loads(path.read_text(encoding="utf-8")) if path.exists() else []
        return [Poem(tuple(row["lines"]), row["stops"], tune=row["tune"]) for row in rows]

    def set_favourite(self, poem: Poem, kept: bool) -> None:
        with _changing:
            poems = [poem] * kept + [
                other for other in self.favourites() if other.lines != poem.lines
            ]
            if len(poems) > MOST_FAVOURITES:
                raise InputError(
                    f"You have {MOST_FAVOURITES} favourites, the most there can be. Remove one first.",
                    f"收藏已满 {MOST_FAVOURITES} 首，请先移除一些。",
                )
            if kept:
                self.make_room(1000)
            elif not self.root.is_dir():
                return
            self.root.mkdir(parents=True, exist_ok=True)
            rows = [{"lines": poem.lines, "stops": poem.stops, "tune": poem.tune} for poem in poems]
            write_text(
                self.root / "favourites.json", json.dumps(rows, ensure_ascii=False, indent=1)
            )


def open_model(name: str | Path | None) -> "Model":
    """For the command line and the API: a file, or else a name in the owner's workspace."""
    from poetry_core.modelfile.file import load_model

    workspace = Workspace.owner()
    if name is None or (
        not Path(name).is_file() and str(name) in shipped_models() | workspace.models.files()
    ):
        return workspace.model(None if name is None else str(name))
    return load_model(name)


def forget_old_visitors() -> None:
    for root in (home() / "visitors").glob("*"):
        if time.time() - root.stat().st_mtime > VISITOR_DAYS * 86_400:
            shutil.rmtree(root, ignore_errors=True)
