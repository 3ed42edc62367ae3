"""The ways to get the public corpora's files. Only a file that matches its hash is kept, so no
route has to be trusted."""

import hashlib
import subprocess
import tarfile
import tempfile
import time
import zipfile
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO
from urllib.parse import quote

from poetry_core.paths import replacing
from poetry_core.text import InputError, Text

NPM_PACKAGE = "chinese-poetry@2.0.1"
NPM_BYTES = 85_464_664
PAUSES = (1.0, 3.0)  # seconds before each retry
PATIENCE, NPM_PATIENCE = 30, 90  # seconds in which nothing arrives; npm retries by itself
_LARGEST_FILE, _LARGEST_ARCHIVE = 2**24, 2**30  # bytes

Progress = Callable[[float, Text], object]


@dataclass(frozen=True)
class Order:
    """The files that are wanted, and where they go."""

    folder: Path
    hashes: dict[str, str]  # of every corpus's files, so that one archive serves all three
    wanted: list[str]
    directory: str  # their folder in the chinese-poetry project
    size: int  # their bytes in all
    progress: Progress

    def matches(self, name: str, content: bytes) -> bool:
        return hashlib.sha256(content).hexdigest() == self.hashes[name]

    def has(self, name: str) -> bool:
        path = self.folder / name
        return path.exists() and self.matches(name, path.read_bytes())

    def missing(self) -> list[str]:
        return [name for name in self.wanted if not self.has(name)]

    def keep(self, name: str, content: bytes) -> None:
        if not self.matches(name, content):
            raise InputError("a file did not match its hash", "文件与校验值不符")
        with replacing(self.folder / name) as scratch:
            scratch.write_bytes(content)

    def tell(self, done: int, total: int) -> None:
        amount = f"{done / 1e6:.1f}" + (f" / {total / 1e6:.1f} MB" if total else " MB")
        what = Text(f"Downloading {amount}", f"正在下载 {amount}")
        self.progress(done / total if total else 0, what)


def cause_of(error: Exception) -> Text:
    """Short, and free of the paths and proxy addresses that an error's own words may hold."""
    if isinstance(error, InputError):
        return error.text
    status = getattr(getattr(error, "response", None), "status_code", None)
    cause = f"HTTP {status}" if status else type(error).__name__
    return Text(cause, cause)


def _members(path: Path) -> Iterator[tuple[str, IO[bytes]]]:
    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            yield from ((name, archive.open(name)) for name in archive.namelist())
    else:
        with tarfile.open(path) as tar:
            for member in tar:
                if member.isfile() and (file := tar.extractfile(member)):
                    yield member.name, file


def from_archive(path: Path, order: Order) -> None:
    found = 0
    for place, file in _members(path):
        name = PurePosixPath(place.replace("\\", "/")).name
        if name in order.hashes and order.matches(name, content := file.read(_LARGEST_FILE)):
            order.keep(name, content)
            found += 1
        count = f"{found} / {len(order.hashes)}"
        order.progress(found / len(order.hashes), Text(f"Unpacking {count}", f"正在解压 {count}"))


def _get(url: str, most: int, arrived: Callable[[int, int], None]) -> bytes:
    """`arrived` is told the bytes so far, and the size that the server gives, or 0."""
    import requests

    content = bytearray()
    with requests.get(url, stream=True, timeout=PATIENCE) as response:
        response.raise_for_status()
        for chunk in response.iter_content(2**16):
            content += chunk
            if len(content) > most:
                raise InputError("a file was far too large", "文件过大")
            arrived(len(content), int(response.headers.get("Content-Length", 0)))
    return bytes(content)


def _retried(get: Callable[[], bytes], order: Order, done: int) -> bytes:
    for pause in PAUSES:
        try:
            return get()
        except OSError as error:  # as every error of requests is
            if cause_of(error).en in ("HTTP 403", "HTTP 404"):
                raise
            order.progress(done / order.size, Text("Trying again", "正在重试"))
            time.sleep(pause)
    return get()


def from_site(base: str, order: Order) -> None:
    """File by file, from GitHub or a mirror of its folders."""
    missing = order.missing()
    done = sum((order.folder / name).stat().st_size for name in {*order.wanted} - {*missing})

    def arrived(count: int, _: int) -> None:
        order.tell(done + count, order.size)

    for name in missing:
        url = f"{base.rstrip('/')}/{quote(order.directory)}/{name}"
        content = _retried(partial(_get, url, _LARGEST_FILE, arrived), order, done)
        order.keep(name, content)
        done += len(content)


def from_archive_at(url: str, order: Order) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch, "archive")
        path.write_bytes(_retried(partial(_get, url, _LARGEST_ARCHIVE, order.tell), order, 0))
        from_archive(path, order)


def _largest_file(folder: Path) -> int:
    with suppress(OSError):  # npm moves its files about as it works
        return max((path.stat().st_size for path in folder.rglob("*")), default=0)
    return 0


def from_npm(npm: str, order: Order) -> None:
    """What npm prints differs between versions, so the archive is watched and found on disk."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as name:
        scratch = Path(name)
        command = [npm, "pack", NPM_PACKAGE, "--ignore-scripts", f"--cache={scratch / 'cache'}"]
        quiet = subprocess.DEVNULL
        with subprocess.Popen(
            command, cwd=name, stdin=quiet, stdout=quiet, stderr=quiet
        ) as packing:
            try:
                done, last_growth = 0, time.monotonic()
                while packing.poll() is None and time.monotonic() - last_growth < NPM_PATIENCE:
                    if (size := _largest_file(scratch)) > done:
                        done, last_growth = size, time.monotonic()
                    order.tell(done, NPM_BYTES)
                    time.sleep(0.2)
            finally:
                packing.kill()
        if not (archives := list(scratch.glob("*.tgz"))):
            raise InputError("it fetched nothing", "没有取得文件")
        from_archive(archives[0], order)
