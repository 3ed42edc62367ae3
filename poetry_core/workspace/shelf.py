"""A folder of files that people name themselves. A name is never trusted as a path."""

import re
import unicodedata
from collections.abc import Container
from pathlib import Path
from urllib.parse import unquote

from poetry_core.text import InputError

LONGEST_NAME = 50
_UNSAFE = re.compile(
    r'[<>:"/\\|?*%]|^[.]|[.]$|^(?=(?:con|prn|aux|nul|com\d|lpt\d)(?:\.|$)).', re.IGNORECASE
)


promised: set[Path] = set()  # files that queued runs will write


def clean_name(name: str | None) -> str:
    printable = "".join(c for c in name or "" if unicodedata.category(c)[0] != "C")
    return " ".join(unicodedata.normalize("NFC", printable).split())[:LONGEST_NAME].strip()


def _is_taken(path: Path, moving: Path | None) -> bool:
    if path.exists():
        return moving is None or not path.samefile(moving)
    return path in promised


class Shelf:
    def __init__(self, folder: Path, suffix: str, reserved: Container[str] = ()) -> None:
        """`reserved` are the names of the built-in things, which no new file may take."""
        self.folder, self.suffix, self._reserved = folder, suffix, reserved

    def _path(self, name: str) -> Path:
        return self.folder / (
            _UNSAFE.sub(lambda found: f"%{ord(found[0]):02X}", name) + self.suffix
        )

    def files(self) -> dict[str, Path]:
        """By name, the newest first."""
        dated = []
        for path in self.folder.glob(f"*{self.suffix}"):
            try:
                dated.append((path.stat().st_mtime_ns, path))
            except FileNotFoundError:  # deleted from another tab just now
                continue
        return {unquote(path.stem): path for _, path in sorted(dated, reverse=True)}

    def find(self, name: str) -> Path:
        if path := self.files().get(name):
            return path
        raise InputError(
            f"There is nothing called “{name[:60]}” in your workspace.",
            f"你的工作区里没有“{name[:60]}”。",
        )

    def fresh(self, name: str, moving: Path | None = None) -> tuple[str, Path]:
        """The name, numbered if need be so that nothing is overwritten, and its path. A file that is
        `moving` there is not in its own way, as abc would be of ABC on a disk that ignores case."""
        name = clean_name(name)
        if not name:
            raise InputError("Give it a name.", "请起一个名字。")
        self.folder.mkdir(parents=True, exist_ok=True)
        free, number = name, 1
        while free in self._reserved or _is_taken(self._path(free), moving):
            number += 1
            free = f"{name} {number}"
        return free, self._path(free)
