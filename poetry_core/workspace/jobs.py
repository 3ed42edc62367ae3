"""The record of a person's last run or race, which outlives the server."""

from dataclasses import dataclass, field, replace
from typing import NamedTuple

from poetry_core.modelfile.history import Run
from poetry_core.text import InputError, Text
from poetry_core.training.recipe import Recipe
from poetry_core.workspace import documents
from poetry_core.workspace.refs import STARTER, Ref
from poetry_core.workspace.shelf import clean_name
from poetry_core.workspace.workspace import Workspace

_FILE = "runs.json"


class Sample(NamedTuple):
    seconds: float
    lines: tuple[str, ...]
    copied: tuple[bool, ...]


@dataclass(eq=False)
class Job:
    """One model in the making."""

    name: str
    recipe: Recipe
    base: Ref | None = None  # the model that it starts from
    resumes: bool = False  # whether it goes on with its own model's interrupted run
    state: str = "waiting"  # "downloading", "waiting", "running", "ended" or "interrupted"
    has_model: bool = False
    run: Run | None = None  # stored in the model's file, not with the job
    samples: list[Sample] = field(default_factory=list)
    error: Text | None = None

    @property
    def model(self) -> Ref:
        return Ref(self.name, own=True)

    @property
    def is_active(self) -> bool:
        return self.state not in ("ended", "interrupted")

    @property
    def is_unfinished(self) -> bool:
        return self.run.is_unfinished if self.run else not self.has_model


@dataclass
class Heat:
    """Jobs that were started together: one, or a race."""

    corpus: Ref = STARTER
    jobs: list[Job] = field(default_factory=list)

    @property
    def is_active(self) -> bool:
        return any(job.is_active for job in self.jobs)


def save_heat(workspace: Workspace, heat: Heat) -> None:
    jobs = [replace(job, run=None) for job in heat.jobs]
    documents.save(workspace.file(_FILE), replace(heat, jobs=jobs))


def last_run(workspace: Workspace, model: Ref) -> Run | None:
    """None if the model is gone or damaged."""
    from poetry_core.modelfile.file import read_header

    try:
        runs = read_header(workspace.model_path(model)).runs
    except InputError:
        return None
    return runs[-1] if runs else None


def load_heat(workspace: Workspace) -> Heat:
    """For when no trainer has it: a job that was still going was cut off."""
    heat = documents.load(workspace.file(_FILE), Heat)
    for job in heat.jobs:
        if job.has_model or job.state == "running":
            job.run = last_run(workspace, job.model)
            job.has_model = job.has_model or job.run is not None
        if job.is_active:
            job.state = "interrupted"
    return heat


def rename_model(workspace: Workspace, model: Ref, name: str) -> Ref:
    """Its job, if it has one, follows it."""
    with workspace.lock("models"):
        old = workspace.own_model_path(model)
        if clean_name(name) == model.name:
            return model
        name, path = workspace.models.fresh(name, moving=old)
        heat = documents.load(workspace.file(_FILE), Heat)
        old.rename(path)
        for job in heat.jobs:
            if job.base == Ref(model.name, own=True):
                job.base = Ref(name, own=True)
            if job.name == model.name:
                job.name = name
        save_heat(workspace, heat)
    return Ref(name, own=True)


def delete_model(workspace: Workspace, model: Ref) -> None:
    with workspace.lock("models"):
        heat = documents.load(workspace.file(_FILE), Heat)
        workspace.own_model_path(model).unlink()
        heat.jobs = [job for job in heat.jobs if job.name != model.name]
        save_heat(workspace, heat)
