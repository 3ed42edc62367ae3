"""Where the product's own files and the user's files live."""

import os
import re
import sys
import tempfile
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import platformdirs

_PACKAGE = Path(__file__).resolve().parent
# The wheel holds data/ and assets/ inside the package; a checkout has them beside it.
_ROOT = _PACKAGE if (_PACKAGE / "assets").is_dir() else _PACKAGE.parent
DATA = _ROOT / "data"
ASSETS = _ROOT / "assets"
STARTER_POEMS = DATA / "poems.txt"
SHIPPED_MODEL = ASSETS / "models" / "tuiqiao.safetensors"
_PAUSES = (0.05, 0.1, 0.2, 0.5, 1, 2, 4, 8)  # seconds before each new try at replacing a file


def home() -> Path:
    """The user's data folder."""
    chosen = os.environ.get("TUIQIAO_HOME") or platformdirs.user_data_dir("tuiqiao", False)
    return Path(chosen).expanduser().resolve()


def without_folders(message: str) -> str:
    """For what a server says: each path on this machine is cut down to its last name."""
    folders = [home(), _ROOT, sys.prefix, sys.base_prefix, tempfile.gettempdir()]
    folders += [os.environ.get(name, "") for name in ("GRADIO_TEMP_DIR", "HOME", "USERPROFILE")]
    slash = r"[/\\]+"  # a quoted Windows path has its backslashes doubled
    for folder in sorted(map(str, folders), key=len, reverse=True):
        names = re.split(slash, folder.rstrip("/\\"))
        if len(names) > 1:
            start = slash.join(map(re.escape, names))
            message = re.sub(rf"{start}({slash}[\w.-]+)*{slash}", "", message)
            message = re.sub(rf"{start}\b", "…", message)
    return message


def _replace(path: Path, scratch: Path) -> None:
    """Windows refuses while anyone reads the file, as the app does with a run's checkpoints. Readers
    are soon done."""
    for pause in _PAUSES:
        try:
            scratch.replace(path)
            return
        except PermissionError:
            time.sleep(pause)
    scratch.replace(path)


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch path that takes the place of `path` only once it is wholly on disk."""
    scratch = path.with_name(f".{uuid.uuid4().hex}.partial")
    try:
        yield scratch
        with scratch.open("rb+") as file:
            os.fsync(file.fileno())
        _replace(path, scratch)
    finally:
        scratch.unlink(missing_ok=True)


def write_text(path: Path, text: str) -> None:
    with replacing(path) as scratch:
        scratch.write_text(text, encoding="utf-8", newline="\n")
