"""The server's side of one training process: giving the order, hearing its events, stopping it."""

import json
import os
import threading
from contextlib import suppress
from pathlib import Path
from typing import Any

from poetry_core.modelfile.history import Point, Run
from poetry_core.text import Text
from poetry_core.workspace import documents
from poetry_core.workspace.jobs import Job, Sample
from poetry_core.workspace.refs import Ref
from poetry_core.workspace.standby import Standby, Worker
from poetry_core.workspace.worker import THREADS, Order
from poetry_core.workspace.workspace import Workspace

_START_UP_SECONDS = 120  # allowed on top of the quota before a run is told to stop
_KILLED = -9  # the signal with which a system that is short of memory ends a process


def _cause_of(status: int) -> Text:
    if status == _KILLED:
        return Text(
            "The training process was killed from outside, as happens when memory runs out.",
            "训练进程被外部终止了；内存不足时会出现这种情况。",
        )
    return Text(
        f"The training process ended unexpectedly (status {status}). The server's log may say why.",
        f"训练进程意外退出（状态 {status}），原因可查看服务器日志。",
    )


class JobProcess:
    def __init__(self, workspace: Workspace, corpus: Ref, job: Job, out: Path) -> None:
        self.workspace, self.corpus, self.job, self.out = workspace, corpus, job, out
        self.process: Worker | None = None
        self.stopping = False

    def stop(self) -> None:
        self.stopping = True
        if self.process and self.process.stdin:
            with suppress(OSError):  # it has ended already
                self.process.stdin.close()

    def _order(self) -> Order:
        workspace, job = self.workspace, self.job
        return Order(
            corpus=str(self.corpus),
            poems=str(workspace.corpus_path(self.corpus)),
            recipe=job.recipe,
            base=str(workspace.model_path(job.base)) if job.base else "",
            resume=job.resumes,
            out=str(self.out),
            threads=1 if workspace.is_visitor else THREADS,
            cpu="SPACES_ZERO_GPU" in os.environ,  # its GPU is lent by the call, never to a process
        )

    def _hear(self, event: dict[str, Any]) -> None:
        job = self.job
        if "run" in event:
            job.run = documents.decode(Run, event["run"])
        elif "error" in event:
            job.error = Text(*event["error"])
        elif "sample" in event:
            seconds, lines, copied = event["sample"]
            job.samples.append(Sample(seconds, tuple(lines), tuple(copied)))
        elif job.run:
            job.run.points.append(Point(**event["point"]))
            job.run.ngram = event["ngram"]

    def run(self, standby: Standby) -> None:
        """Returns when the process has ended."""
        order = documents.encode(self._order()).encode()
        overtime = threading.Timer(self.workspace.quota.seconds + _START_UP_SECONDS, self.stop)
        overtime.daemon = True
        with standby.take() as process:
            assert process.stdin and process.stdout
            process.stdin.write(order + b"\n")
            process.stdin.flush()
            self.process = process
            if self.stopping:
                self.stop()
            overtime.start()
            for row in process.stdout:
                if row.startswith(b"{") and row.endswith(b"\n"):
                    self._hear(json.loads(row))
            overtime.cancel()
        if process.returncode and not self.job.error:
            self.job.error = _cause_of(process.returncode)
