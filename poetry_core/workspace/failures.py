"""What to tell a person when something has failed."""

import logging

from poetry_core.paths import without_folders
from poetry_core.text import InputError, Text


def explain(error: Exception) -> Text:
    """The real cause, in both languages, without the server's paths. A fault of ours is also logged
    with its traceback."""
    if isinstance(error, InputError):
        return Text(*map(without_folders, error.text))
    if isinstance(error, OSError):
        cause = error.strerror or type(error).__name__
        return Text(f"A file could not be read or written ({cause}).", f"无法读写文件（{cause}）。")
    if isinstance(error, MemoryError):
        return Text("There was not enough memory.", "内存不足。")
    logging.getLogger("tuiqiao").error("Unexpected error", exc_info=error)
    cause = without_folders(f"{type(error).__name__}: {error}")[:200]
    return Text(f"Tuiqiao met an error of its own ({cause}).", f"推敲自身出错了（{cause}）。")
