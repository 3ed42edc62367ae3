"""Training in the background: one run at a time, each in a process of its own, the rest in a queue."""

import threading
from collections import deque
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from poetry_core.corpus.download import CORPORA, Cancelled
from poetry_core.modelfile.file import read_header
from poetry_core.text import InputError, Text
from poetry_core.training.resuming import recipe_to_resume
from poetry_core.workspace.approval import approve, require_time_for_all
from poetry_core.workspace.failures import explain
from poetry_core.workspace.jobs import Heat, Job, load_heat, save_heat
from poetry_core.workspace.process import JobProcess
from poetry_core.workspace.quotas import ALL_WAITING_RUNS
from poetry_core.workspace.refs import Ref
from poetry_core.workspace.shelf import promised
from poetry_core.workspace.standby import Standby
from poetry_core.workspace.workspace import Workspace


@dataclass(eq=False)
class _Active:
    """A heat that is under way."""

    heat: Heat
    pending: list[JobProcess] = field(default_factory=list)
    download: tuple[float, Text] | None = None  # how far it has got


def _resumption(workspace: Workspace, model: Ref) -> Job:
    runs = read_header(workspace.own_model_path(model)).runs
    recipe = recipe_to_resume(runs)
    return Job(model.name, recipe, model, resumes=True, has_model=True, run=runs[-1])


class Trainer:
    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._queue: deque[JobProcess] = deque()  # the first is the one running
        self._active: dict[Path, _Active] = {}
        self._standby = Standby()
        threading.Thread(target=self._serve, daemon=True, name="trainer").start()

    def warm_up(self) -> None:
        """For when someone may be about to train. It takes no core from a run that is going."""
        with self._changed, suppress(OSError):  # a run will meet the same error, and report it
            if not self._queue:
                self._standby.prepare()

    def is_busy(self, workspace: Workspace) -> bool:
        return workspace.root in self._active

    def heat(self, workspace: Workspace) -> Heat:
        """The person's present runs, or else their last."""
        active = self._active.get(workspace.root)
        return active.heat if active else load_heat(workspace)

    def download(self, workspace: Workspace) -> tuple[float, Text] | None:
        active = self._active.get(workspace.root)
        return active.download if active else None

    def ahead_of(self, workspace: Workspace) -> int:
        """How many of other people's runs come first."""
        with self._changed:
            roots = [waiting.workspace.root for waiting in self._queue]
        return roots.index(workspace.root) if workspace.root in roots else 0

    def require_unused(self, workspace: Workspace, thing: Ref, *, is_corpus: bool = False) -> None:
        if active := self._active.get(workspace.root):
            jobs = active.heat.jobs
            models = [job.model for job in jobs] + [job.base for job in jobs]
            if thing in ([active.heat.corpus] if is_corpus else models):
                raise InputError(
                    "A run is using it. Stop the run first.", "它正被训练使用，请先停止训练。"
                )

    def start(self, workspace: Workspace, corpus: Ref, jobs: list[Job]) -> None:
        """None of the jobs overwrites a model: a name that is taken gets a number."""
        self._admit(workspace, Heat(corpus, jobs))

    def resume(self, workspace: Workspace, model: Ref) -> None:
        """Go on with a model's interrupted run, in place and on the poems that it began with."""
        heat, job = self.heat(workspace), _resumption(workspace, model)
        corpus = Ref.parse(job.run.corpus if job.run else "")
        is_built_in = not corpus.own and corpus.name in CORPORA
        if not is_built_in and corpus.name not in workspace.corpora.files():
            raise InputError(
                f"This run was on “{corpus.name}”, which is not in your workspace. Bring those poems again under that name, or choose other poems and press Train more.",
                f"这次训练用的是“{corpus.name}”，它已不在你的工作区里。请以同名重新导入，或另选诗集后点“继续训练”。",
            )
        jobs = [job]
        if heat.corpus == corpus and any(old.name == job.name for old in heat.jobs):
            jobs = [job if old.name == job.name else old for old in heat.jobs]  # a race stays whole
        self._admit(workspace, Heat(corpus, jobs))

    def go_on(self, workspace: Workspace) -> None:
        """Finish the last heat: resume what was cut short, and start what never began."""
        heat, jobs = self.heat(workspace), []
        for job in heat.jobs:
            if not job.is_unfinished:
                jobs.append(job)
            elif job.has_model:
                jobs.append(_resumption(workspace, job.model))
            else:
                jobs.append(Job(job.name, job.recipe, job.base))
        self._admit(workspace, replace(heat, jobs=jobs))

    def stop(self, workspace: Workspace, wait: float = 3.0) -> None:
        with self._changed:
            if not (active := self._active.get(workspace.root)):
                return
            for process in list(active.pending):
                process.stop()
                if process.job.state != "running":
                    self._end(process)
            self._changed.wait_for(lambda: not active.pending, wait)

    def _approve(self, workspace: Workspace, heat: Heat) -> None:
        forecasts = [approve(workspace, heat.corpus, job) for job in heat.jobs if job.is_active]
        require_time_for_all(workspace, forecasts)
        workspace.make_room(sum(forecast.file_bytes for forecast in forecasts))

    def _require_a_place(self, workspace: Workspace, count: int) -> None:
        if workspace.root in self._active:
            raise InputError(
                "You already have a run going. Stop it, or wait for it to end.",
                "你已有训练在进行，请先停止或等它结束。",
            )
        if len(self._queue) + count > ALL_WAITING_RUNS:
            raise InputError(
                "The training queue is full. Try again in a few minutes.",
                "训练队列已满，请过几分钟再试。",
            )

    def _admit(self, workspace: Workspace, heat: Heat) -> None:
        jobs = [job for job in heat.jobs if job.is_active]
        downloads = workspace.needs_download(heat.corpus)
        if not jobs:
            return
        self._require_a_place(workspace, len(jobs))
        if not downloads:
            self._approve(workspace, heat)
        with self._changed:
            self._require_a_place(workspace, len(jobs))
            save_heat(workspace, heat)  # a workspace that cannot be written to is refused here
            active = _Active(heat)
            for job in jobs:
                if job.resumes:
                    out = workspace.own_model_path(job.model)
                else:
                    job.name, out = workspace.models.fresh(job.name)
                promised.add(out)
                job.state = "downloading"
                active.pending.append(JobProcess(workspace, heat.corpus, job, out))
            self._active[workspace.root] = active
            if downloads:
                threading.Thread(target=self._fetch, args=(workspace, active), daemon=True).start()
            else:
                self._enqueue(active)

    def _enqueue(self, active: _Active) -> None:
        with self._changed:
            for process in active.pending:
                process.job.state = "waiting"
                self._queue.append(process)
            self._changed.notify_all()

    def _fetch(self, workspace: Workspace, active: _Active) -> None:
        """The download waits outside the queue, so that it holds up nobody else's run."""

        def progress(share: float, doing: Text) -> None:
            if not active.pending:
                raise Cancelled()
            active.download = share, doing

        try:
            workspace.corpus_path(active.heat.corpus, progress)
            self._approve(workspace, active.heat)
            self._enqueue(active)
        except Cancelled:
            pass
        except Exception as error:
            with self._changed:
                for process in list(active.pending):
                    process.job.error = explain(error)
                    self._end(process)

    def _record(self, workspace: Workspace) -> None:
        with suppress(OSError, InputError):  # the models matter more, and the queue must go on
            save_heat(workspace, self._active[workspace.root].heat)

    def _end(self, process: JobProcess) -> None:
        workspace, job = process.workspace, process.job
        job.state, job.has_model = "ended", process.out.exists()
        promised.discard(process.out)
        if process in self._queue:
            self._queue.remove(process)
        self._record(workspace)
        active = self._active[workspace.root]
        active.pending.remove(process)
        if not active.pending:
            del self._active[workspace.root]
        self._changed.notify_all()

    def _serve(self) -> None:
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._queue)
                process = self._queue[0]
                process.job.state = "running"
                self._record(process.workspace)
            try:
                process.run(self._standby)
            except Exception as error:
                process.job.error = explain(error)
            with self._changed:
                self._end(process)
