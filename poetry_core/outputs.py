"""The one rule for files that a command or a call is asked to write: a file that is already there
is replaced only by another of its own kind. Everything else is refused before any work starts."""

import filecmp
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from poetry_core.paths import replacing
from poetry_core.text import InputError, Text

MAKER = "Tuiqiao"
COLOPHON = f"An anthology exported by {MAKER}"  # its last line
_HEAD_BYTES = 4096
_LARGEST_ANTHOLOGY = 2**25  # bytes


class Kind(NamedTuple):
    name: Text
    recognises: Callable[[Path], bool]


def starts_like(pattern: bytes) -> Callable[[Path], bool]:
    def recognises(path: Path) -> bool:
        with path.open("rb") as file:
            return re.match(pattern, file.read(_HEAD_BYTES), re.DOTALL) is not None

    return recognises


def signed(text: bytes) -> bytes:
    """With a last line that holds a checksum of the rest."""
    return text + f"{COLOPHON} ({zlib.crc32(text):08x})\n".encode()


def _is_unedited_anthology(path: Path) -> bool:
    """An export that a person has edited is their work. A text then fails its checksum, and a word
    processor puts its user's name in place of ours."""
    if path.stat().st_size > _LARGEST_ANTHOLOGY:
        return False
    try:
        with zipfile.ZipFile(path) as package, package.open("docProps/core.xml") as about:
            return f"<cp:lastModifiedBy>{MAKER}<".encode() in about.read(_HEAD_BYTES)
    except (zipfile.BadZipFile, KeyError):
        text = path.read_bytes()
        return text == signed(text[: -len(signed(b""))])


ANTHOLOGY = Kind(
    Text("an unedited anthology export", "未经修改的诗选导出文件"), _is_unedited_anthology
)
MODEL = Kind(Text("a model", "模型"), starts_like(rb'.{8}\{"__metadata__": ?\{"tuiqiao"'))
VECTORS = Kind(
    Text("an export of vectors", "导出的词向量"),
    starts_like(rb"\d+ \d+\n\S+ -?\d\S* -?\d|PK\x03\x04.{26}(vectors|metadata)\.tsv"),
)


def is_taken(path: Path) -> bool:
    return path.is_file() and path.stat().st_size > 0


def _refusal(path: Path, name: Text) -> InputError:
    return InputError(
        f"{path} exists and is not {name.en}, so it is not overwritten. Give another name.",
        f"{path} 已存在，且不是{name.zh}，因此不会覆盖。请换一个文件名。",
    )


def claim(path: Path, kind: Kind | None) -> None:
    """Refuse a path that `kind` may not be written to, and make its folder."""
    if path.exists() and not path.is_file():
        raise InputError(f"{path} is not a file; give a file name.", f"{path} 不是文件。")
    if kind and is_taken(path) and not kind.recognises(path):
        raise _refusal(path, kind.name)
    path.parent.mkdir(parents=True, exist_ok=True)


@contextmanager
def writing(path: Path, kind: Kind | None) -> Iterator[Path]:
    """Yield a scratch path to write to. Exported poems cannot be told from a person's own, so they
    have no kind, and replace only an exact copy of themselves."""
    claim(path, kind)
    with replacing(path.resolve()) as scratch:
        yield scratch
        if not kind and is_taken(path) and not filecmp.cmp(path, scratch, shallow=False):
            raise _refusal(path, Text("a copy of this export", "同样的导出结果"))
