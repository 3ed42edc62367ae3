"""Where a run saves. Its checkpoints never take the place of a model that was there before it."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from poetry_core import outputs
from poetry_core.modelfile.file import save_model
from poetry_core.modelfile.model import Model
from poetry_core.text import InputError


def _beside(out: Path) -> Path:
    return out.with_name(f"{out.name}.unfinished")


def last_checkpoint(out: Path) -> Path:
    """The file that holds the interrupted run whose destination is `out`."""
    return _beside(out) if _beside(out).is_file() else out


class Checkpoints:
    """They go to `out` itself if it is free, and else beside it until the run has finished."""

    def __init__(self, out: Path, resume: bool) -> None:
        self.out, self._resume = out, resume
        self.path = out
        for path in (out, _beside(out)):
            outputs.claim(path, outputs.MODEL)

    @contextmanager
    def held(self) -> Iterator[None]:
        """Keep other runs away from the same file."""
        lock = FileLock(self.out.with_name(f".{self.out.name}.lock"), thread_local=False)
        try:
            lock.acquire(timeout=0)
        except Timeout:
            raise InputError(
                f"Another run is writing {self.out.name}. Wait for it, or give another name.",
                f"另一个训练正在写入 {self.out.name}，请等它结束或换一个名字。",
            ) from None
        if self._resume:
            self.path = last_checkpoint(self.out)
        elif outputs.is_taken(self.out) or _beside(self.out).exists():
            self.path = _beside(self.out)
        try:
            yield
        finally:
            lock.release()
            Path(lock.lock_file).unlink(missing_ok=True)

    def save(self, model: Model) -> None:
        save_model(model, self.path)

    def close(self, model: Model) -> None:
        ending = model.runs[-1].ending
        if ending not in ("stopped", "diverged"):
            self.path = self.out
        self.save(model)
        if self.path == self.out:
            _beside(self.out).unlink(missing_ok=True)
