"""Deleting what a server no longer owes anyone."""

import os
import shutil
import time
from pathlib import Path

from poetry_core.paths import home
from poetry_core.workspace.quotas import UPLOAD_SECONDS, UPLOADS_BYTES, VISITOR_DAYS


def _age(path: Path) -> float:
    return time.time() - path.stat().st_mtime


def forget_old_visitors() -> None:
    for root in (home() / "visitors").glob("*"):
        if _age(root) > VISITOR_DAYS * 86_400:
            shutil.rmtree(root, ignore_errors=True)


def uploads_folder() -> Path:
    """Always a folder of our own, since all in it is swept: a preset one may hold others' files."""
    preset = os.environ.get("GRADIO_TEMP_DIR")
    folder = Path(preset).resolve() / "tuiqiao-uploads" if preset else home() / "uploads"
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def sweep_uploads(folder: Path) -> None:
    """Delete old uploads, an earlier server's too, and the oldest of any past the total allowed.
    An upload is a folder, or a loose file if it was cancelled."""
    total = 0
    for entry in sorted(folder.glob("*"), key=_age):
        total += sum(file.stat().st_size for file in (entry, *entry.glob("*")))
        if total <= UPLOADS_BYTES and _age(entry) <= UPLOAD_SECONDS:
            continue
        if entry.is_dir():
            shutil.rmtree(entry, ignore_errors=True)
        else:
            entry.unlink(missing_ok=True)
