"""A training process that is started before it is needed, because loading torch takes seconds."""

import os
import subprocess
import sys
import threading
from pathlib import Path

import poetry_core

Worker = subprocess.Popen[bytes]
IDLE_SECONDS = 600.0  # a worker that nobody has asked for in this long gives its memory back


def _start_worker() -> Worker:
    # The package need not be installed: a Space runs it from its folder.
    paths = [str(Path(poetry_core.__file__).parents[1]), os.environ.get("PYTHONPATH", "")]
    return subprocess.Popen(
        [sys.executable, "-P", "-m", "poetry_core.workspace.worker"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        env=os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, paths))},
        creationflags=getattr(subprocess, "BELOW_NORMAL_PRIORITY_CLASS", 0),
    )


class Standby:
    """At most one worker waits. It serves one run, so no run inherits another's memory."""

    def __init__(self, idle_seconds: float = IDLE_SECONDS) -> None:
        self._idle_seconds = idle_seconds
        self._lock = threading.RLock()
        self._worker: Worker | None = None
        self._expiry: threading.Timer | None = None

    def _release(self) -> Worker | None:
        """The waiting worker, if there is one and it is still alive."""
        with self._lock:
            worker, self._worker = self._worker, None
            if self._expiry:
                self._expiry.cancel()
        if worker and worker.poll() is not None:
            worker.communicate()  # closes its pipes
            return None
        return worker

    def _dismiss(self) -> None:
        if worker := self._release():
            worker.communicate()  # it ends when its input does

    def take(self) -> Worker:
        return self._release() or _start_worker()

    def prepare(self) -> Worker:
        """Have a worker waiting, from now until it has been idle too long."""
        with self._lock:
            self._worker = self.take()
            self._expiry = threading.Timer(self._idle_seconds, self._dismiss)
            self._expiry.daemon = True
            self._expiry.start()
            return self._worker
