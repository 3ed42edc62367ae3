"""Training in the background: one run at a time, each in a process of its own, the rest in a queue."""

import json
import os
import subprocess
import sys
import threading
import time
from collections import deque
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import poetry_core
from poetry_core.corpus.download import CORPORA
from poetry_core.corpus.store import iterate_poems
from poetry_core.modelfile.file import read_header
from poetry_core.modelfile.history import Point, Run
from poetry_core.models.build import count_parameters
from poetry_core.text import InputError, Text, require_range
from poetry_core.training.devices import best_device, power_of
from poetry_core.training.plan import Plan, make_plan
from poetry_core.training.recipe import Recipe, require_enough
from poetry_core.training.resuming import recipe_to_resume
from poetry_core.workspace.quotas import ALL_WAITING_RUNS, OWNER
from poetry_core.workspace.shelf import promised
from poetry_core.workspace.workspace import OWN, Workspace

THREADS = min(max((os.cpu_count() or 2) - 1, 1), 4)  # a core is left for the app
_START_UP_SECONDS = 120  # allowed on top of a run's budget before it is told to stop
_REMEMBERED = 200  # workspaces whose last runs stay on show


class Sample(NamedTuple):
    seconds: float
    lines: tuple[str, ...]
    copied: tuple[bool, ...]


@dataclass(eq=False)
class Job:
    name: str
    out: Path
    order: dict[str, Any]
    state: str = "waiting"  # then "running", then "ended"
    run: Run | None = None
    samples: list[Sample] = field(default_factory=list)
    error: Text | None = None
    stopping: bool = False
    process: "subprocess.Popen[bytes] | None" = None

    def stop(self) -> None:
        self.stopping = True
        if self.process and self.process.stdin:
            self.process.stdin.close()

    def hear(self, event: dict[str, Any]) -> None:
        if "run" in event:
            self.run = Run(
                **event["run"] | {"points": [Point(**point) for point in event["run"]["points"]]}
            )
        elif "error" in event:
            self.error = Text(*event["error"])
        elif self.run and "ending" in event:
            self.run.ending = event["ending"]
        elif self.run:
            self.run.points.append(Point(**event["point"]))
            if event["sample"]:
                self.samples.append(Sample(event["point"]["seconds"], *map(tuple, event["sample"])))


class Size(NamedTuple):
    poems: int
    characters: int
    distinct: int


@lru_cache(maxsize=64)
def _measure(path: Path, _stamp: int) -> Size:
    poems = characters = 0
    seen: set[str] = set()
    for poem in iterate_poems(path):
        poems, characters = poems + 1, characters + len(poem.text)
        seen.update(poem.text)
    return Size(poems, characters, len(seen))


def corpus_size(workspace: Workspace, corpus: str | None) -> Size:
    path = workspace.corpus_path(corpus)
    return _measure(path, path.stat().st_mtime_ns)


def preview(
    workspace: Workspace, corpus: str | None, recipe: Recipe, base: str = ""
) -> tuple[Plan, int]:
    """The plan that a run would follow, and about how many parameters it would train."""
    size = corpus_size(workspace, corpus)
    header = read_header(workspace.model_path(base)) if base else None
    power = power_of(best_device(), THREADS) if workspace.quota is OWNER else 1.0
    plan = make_plan(recipe, size.characters, power, header.config if header else None)
    characters = max(size.distinct, len(header.vocabulary) if header else 0)
    return plan, count_parameters(plan.config, characters + 1)


def _approved(
    workspace: Workspace, corpus: str | None, recipe: Recipe, base: str
) -> tuple[Recipe, int]:
    """The recipe with a time limit, once it is within the quota, and its model's size in bytes."""
    quota, size = workspace.quota, corpus_size(workspace, corpus)
    require_enough(size.poems)
    if recipe.seconds is None and quota is not OWNER:
        recipe = replace(recipe, seconds=quota.seconds)
    require_range(Text("A run's seconds", "训练秒数"), recipe.seconds or 1, 1, quota.seconds)
    plan, parameters = preview(workspace, corpus, recipe, base)
    require_range(
        Text("The batch, in characters,", "每批字数"), plan.batch * plan.window, 1, quota.batch
    )
    workspace.allow_parameters(parameters)
    counts = 12 * size.characters * (recipe.arch == "ngram")  # bytes, if no trigram recurred
    if counts > 1.5 * quota.model_bytes:
        raise InputError(
            "That corpus makes too large an n-gram model for this server.",
            "这个诗集的 n-gram 模型对本服务器来说太大了。",
        )
    return recipe, 2 * parameters + counts + 2**21


class Trainer:
    def __init__(self) -> None:
        self._lock = threading.Condition()
        self._queue: deque[Job] = deque()  # the first is the one running
        self._latest: dict[Path, list[Job]] = {}
        threading.Thread(target=self._serve, daemon=True, name="trainer").start()

    def jobs(self, workspace: Workspace) -> list[Job]:
        return self._latest.get(workspace.root, [])

    def place(self, job: Job) -> int:
        """How many runs are ahead of it."""
        with self._lock:
            return self._queue.index(job) if job in self._queue else 0

    def require_idle(self, workspace: Workspace, path: Path) -> None:
        for job in self.jobs(workspace):
            if job.state != "ended" and str(path) in (
                job.order["out"],
                job.order["base"],
                job.order["poems"],
            ):
                raise InputError(
                    "A run is using it. Stop the run first.", "它正被训练使用，请先停止训练。"
                )

    def start(
        self,
        workspace: Workspace,
        corpus: str | None,
        runs: Sequence[tuple[str, Recipe]],
        base: str = "",
    ) -> None:
        """Queue runs, each given as a name and a recipe. None overwrites a model."""
        recipes, sizes = zip(
            *(_approved(workspace, corpus, recipe, base) for _, recipe in runs), strict=True
        )
        with self._lock:
            self._require_a_place(workspace, len(runs))
            workspace.make_room(sum(sizes))
            jobs: list[Job] = []
            for (name, _), recipe in zip(runs, recipes, strict=True):
                name, out = workspace.models.fresh(name)
                promised.add(out)
                jobs.append(Job(name, out, self._order(workspace, corpus, recipe, base, out)))
            self._enqueue(workspace, jobs)

    def go_on(
        self, workspace: Workspace, reference: str | None, corpus: str | None, seconds: float
    ) -> None:
        """Resume a model's interrupted run in place, or else train a copy of it further."""
        path = workspace.own_model_path(reference)
        runs, name = read_header(path).runs, (reference or "").removeprefix(OWN)
        own_corpus = runs[-1].corpus if runs else ""
        at_hand = own_corpus in CORPORA or own_corpus.removeprefix(OWN) in workspace.corpora.files()
        corpus = own_corpus if at_hand else corpus
        if not (at_hand and runs[-1].is_unfinished):
            self.start(workspace, corpus, [(name, Recipe(seconds=seconds))], OWN + name)
            return
        # An uploaded model brings its own recipe, so it is checked like any other.
        recipe, _ = _approved(workspace, corpus, recipe_to_resume(runs), OWN + name)
        order = self._order(workspace, corpus, recipe, OWN + name, path) | {"resume": True}
        with self._lock:
            self._require_a_place(workspace, 1)
            self._enqueue(workspace, [Job(name, path, order)])

    @staticmethod
    def _order(
        workspace: Workspace, corpus: str | None, recipe: Recipe, base: str, out: Path
    ) -> dict[str, Any]:
        public = workspace.quota is not OWNER
        return {
            "corpus": corpus,
            "poems": str(workspace.corpus_path(corpus)),
            "recipe": asdict(recipe),
            "base": str(workspace.model_path(base)) if base else "",
            "resume": False,
            "out": str(out),
            "threads": 1 if public else THREADS,
            "cpu": "SPACES_ZERO_GPU"
            in os.environ,  # its GPU is lent by the call, never to a process
        }

    def _require_a_place(self, workspace: Workspace, count: int) -> None:
        if any(job.state != "ended" for job in self.jobs(workspace)):
            raise InputError(
                "You already have a run going. Stop it, or wait for it to end.",
                "你已有训练在进行，请先停止或等它结束。",
            )
        if len(self._queue) + count > ALL_WAITING_RUNS:
            raise InputError(
                "The training queue is full. Try again in a few minutes.",
                "训练队列已满，请过几分钟再试。",
            )

    def _enqueue(self, workspace: Workspace, jobs: list[Job]) -> None:
        self._latest.pop(workspace.root, None)
        self._latest[workspace.root] = jobs
        if len(self._latest) > _REMEMBERED:
            del self._latest[
                next(root for root, old in self._latest.items() if old[-1].state == "ended")
            ]
        self._queue += jobs
        self._lock.notify()

    def stop(self, workspace: Workspace, wait: float = 3.0) -> None:
        with self._lock:
            for job in self.jobs(workspace):
                job.stop()
                if job.state == "waiting":
                    self._end(job)
        deadline = time.monotonic() + wait
        while time.monotonic() < deadline and any(
            job.state != "ended" for job in self.jobs(workspace)
        ):
            time.sleep(0.02)

    def _end(self, job: Job) -> None:
        job.state, job.process = "ended", None
        self._queue.remove(job)
        promised.discard(job.out)

    def _serve(self) -> None:
        while True:
            with self._lock:
                self._lock.wait_for(lambda: self._queue)
                job = self._queue[0]
                job.state = "running"
            try:
                self._run(job)
            except (OSError, ValueError) as error:
                job.error = Text(f"Training could not run ({error}).", f"训练无法运行（{error}）。")
            with self._lock:
                self._end(job)

    def _run(self, job: Job) -> None:
        # The package need not be installed: a Space runs it from its folder.
        paths = [str(Path(poetry_core.__file__).parents[1]), os.environ.get("PYTHONPATH", "")]
        with subprocess.Popen(
            [sys.executable, "-P", "-m", "poetry_core.workspace.worker"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, paths))},
            creationflags=getattr(subprocess, "BELOW_NORMAL_PRIORITY_CLASS", 0),
        ) as process:
            assert process.stdin and process.stdout
            process.stdin.write(json.dumps(job.order).encode() + b"\n")
            process.stdin.flush()
            job.process = process
            if job.stopping:
                job.stop()
            overtime = threading.Timer(
                (job.order["recipe"]["seconds"] or OWNER.seconds) + _START_UP_SECONDS, job.stop
            )
            overtime.daemon = True
            overtime.start()
            for row in process.stdout:
                if row.startswith(b"{") and row.endswith(b"\n"):
                    job.hear(json.loads(row))
            overtime.cancel()
        if process.returncode and not job.error:
            job.error = Text(
                "The training process was killed, perhaps for want of memory. Its last checkpoint, if any, is under My models.",
                "训练进程被终止了，可能是内存不足。若已有检查点，可在“我的模型”里找到。",
            )
