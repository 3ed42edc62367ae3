"""Where the product's own files and the user's files live."""

import os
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


def home() -> Path:
    """The user's data folder."""
    chosen = os.environ.get("TUIQIAO_HOME") or platformdirs.user_data_dir("tuiqiao", False)
    return Path(chosen).expanduser().resolve()


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch path that takes the place of `path` only once it is wholly on disk."""
    scratch = path.with_name(f".{uuid.uuid4().hex}.partial")
    try:
        yield scratch
        with scratch.open("rb+") as file:
            os.fsync(file.fileno())
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


def write_text(path: Path, text: str) -> None:
    with replacing(path) as scratch:
        scratch.write_text(text, encoding="utf-8", newline="\n")
