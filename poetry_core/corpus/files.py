"""From paths to the bytes of each document: folders and archives, within stated limits.

Archives are read in memory. No member's name is ever used as a path.
"""

import copy
import gzip
import io
import tarfile
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import IO

from poetry_core.text import InputError

MEGABYTE = 2**20


@dataclass(frozen=True)
class Limits:
    file_bytes: int = 256 * MEGABYTE
    unpacked_bytes: int = 1024 * MEGABYTE
    files: int = 100_000
    nesting: int = 3


class LimitError(InputError):
    """Past a limit: the whole import stops, where another fault would cost only its file."""


Document = tuple[str, bytes | InputError]  # a name, and its content or why it cannot be read

_BROKEN = (zipfile.BadZipFile, tarfile.TarError, zlib.error, EOFError, OSError, RuntimeError, ValueError)  # fmt: skip
_PACKAGES = {  # zip files that are one document, by a member that each must have
    "xl/workbook.xml": "xlsx",
    "word/document.xml": "docx",
    "META-INF/container.xml": "epub",
    "ppt/presentation.xml": "pptx",
    "META-INF/manifest.xml": "OpenDocument",
}


def package_kind(archive: zipfile.ZipFile) -> str:
    return next((_PACKAGES[name] for name in archive.namelist() if name in _PACKAGES), "")


def _is_clutter(name: str) -> bool:
    parts = PurePosixPath(name.replace("\\", "/")).parts
    hidden = any(part.startswith((".", "~$", "__MACOSX")) and part != ".." for part in parts)
    # The chinese-poetry project keeps the poems it knows to be garbled in this folder.
    return hidden or parts[-3:-1] in (("全唐诗", "error"), ("quantangshi", "error"))


class _Gzip(gzip.GzipFile):
    """tarfile reads its own headers at whatever size they claim, so the stream must say no."""

    def __init__(self, data: bytes, limits: Limits) -> None:
        super().__init__(fileobj=io.BytesIO(data))
        self.most = limits.unpacked_bytes + 2048 * limits.files + limits.file_bytes

    def read(self, size: int | None = -1) -> bytes:
        if self.tell() + (size or 0) > self.most:
            raise LimitError("The archive unpacks to over the limit.", "压缩包解压后超过上限。")
        return super().read(size)


class Unpacker:
    def __init__(self, limits: Limits) -> None:
        self.limits = limits
        self._bytes = self._files = 0

    def _count(self, name: str, size: int) -> None:
        self._bytes += size
        self._files += 1
        if size > (most := self.limits.file_bytes):
            most //= MEGABYTE
            en, zh = f"the {most} MB limit for one file", f"单个文件 {most} MB 的上限"
        elif self._bytes > (most := self.limits.unpacked_bytes):
            most //= MEGABYTE
            en, zh = f"the {most} MB limit for all files unpacked", f"解压后共 {most} MB 的上限"
        elif self._files > (most := self.limits.files):
            en, zh = f"the limit of {most:,} files", f"文件数 {most:,} 个的上限"
        else:
            return
        raise LimitError(f"{name} goes over {en}.", f"{name} 超过{zh}。")

    def documents(self, path: Path) -> Iterator[Document]:
        if not path.exists():
            raise InputError(
                f"{path}: no such file or folder.", f"{path}：找不到这个文件或文件夹。"
            )
        found = filter(Path.is_file, sorted(path.rglob("*")))
        names = {file.relative_to(path).as_posix(): file for file in found}
        files = {name: file for name, file in names.items() if not _is_clutter(name)}
        files = files if path.is_dir() else {path.name: path}
        for name, file in files.items():
            self._count(name, file.stat().st_size)
        for name, file in files.items():
            with file.open("rb") as stream:
                yield from self._open(name, stream.read(self.limits.file_bytes), 0)

    def _open(self, name: str, data: bytes, depth: int) -> Iterator[Document]:
        is_zip, is_gzip = data[:4] in (b"PK\3\4", b"PK\5\6"), data[:2] == b"\x1f\x8b"
        if not (is_zip or is_gzip or data[257:262] == b"ustar"):
            yield name, data
            return
        if depth >= (most := self.limits.nesting):
            raise LimitError(
                f"Archives are nested over {most} deep.", f"压缩包嵌套超过 {most} 层。"
            )
        try:
            if is_zip:
                yield from self._unzip(name, data, depth)
            else:
                stream = _Gzip(data, self.limits) if is_gzip else io.BytesIO(data)
                yield from self._untar(name, stream, depth)  # type: ignore[arg-type]
        except LimitError:
            raise
        except _BROKEN as error:
            en = f"the archive is damaged or locked ({error})"
            yield name, InputError(en, f"压缩包已损坏或已加密（{error}）")

    def _unzip(self, name: str, data: bytes, depth: int) -> Iterator[Document]:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            members = [member for member in archive.infolist() if not member.is_dir()]
            for member in members:
                self._count(member.filename, member.file_size)
            if package_kind(archive):
                yield name, data
                return
            for member in members:
                if not _is_clutter(member.filename):
                    with archive.open(member) as stream:
                        content = stream.read(member.file_size)
                    yield from self._open(member.filename, content, depth + 1)

    def _count_headers(self, stream: IO[bytes]) -> None:
        """A tar has no index, so skim its headers to refuse it before any poem is read."""
        while (header := stream.read(512))[257:262] == b"ustar":
            size = int(header[124:136].strip(b" \0") or b"0", 8)
            if header[156:157] not in b"xgLK":  # those only describe the next member
                self._count(header[:100].rstrip(b"\0").decode(errors="replace"), size)
            stream.read(-(-size // 512) * 512)

    def _untar(self, name: str, stream: IO[bytes], depth: int) -> Iterator[Document]:
        is_tar = stream.read(262)[257:] == b"ustar"
        stream.seek(0)
        if not is_tar:
            content = stream.read(self.limits.file_bytes + 1)
            self._count(name, len(content))
            yield from self._open(name, content, depth + 1)
            return
        copy.copy(self)._count_headers(stream)
        stream.seek(0)
        with tarfile.open(fileobj=stream, mode="r:", errors="replace") as archive:
            for member in archive:
                self._count(member.name, member.size)
                file = archive.extractfile(member) if member.isfile() else None
                if file and not _is_clutter(member.name):
                    yield from self._open(member.name, file.read(), depth + 1)
