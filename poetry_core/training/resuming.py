"""Taking up a run where its last checkpoint left it."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter, ValidationError

from poetry_core.modelfile.file import load_model
from poetry_core.modelfile.history import Run
from poetry_core.modelfile.model import Model
from poetry_core.models.config import NetworkConfig
from poetry_core.text import InputError
from poetry_core.training.checkpoints import last_checkpoint
from poetry_core.training.plan import Plan, make_plan
from poetry_core.training.recipe import Recipe


def _damaged() -> InputError:
    return InputError("This model's record of its run is damaged.", "这个模型的训练记录已损坏。")


def recipe_to_resume(runs: Sequence[Run]) -> Recipe:
    if not runs or not runs[-1].is_unfinished:
        raise InputError(
            "This model's run came to its end, so there is nothing to resume.",
            "这个模型的训练已经结束，无需续训。",
        )
    try:
        return TypeAdapter(Recipe).validate_python(runs[-1].recipe)
    except ValidationError:
        raise _damaged() from None


def interrupted(out: Path, given: dict[str, Any]) -> tuple[Model, Recipe]:
    """The checkpoint of the run that was writing `out`, and its recipe. The settings `given` may
    repeat that recipe but not change it."""
    model = load_model(last_checkpoint(out))
    recipe = recipe_to_resume(model.runs)
    for name, value in given.items():
        if value != getattr(recipe, name):
            raise InputError(
                f"A resumed run keeps its own settings, and “{name}” differs from them.",
                f"续训沿用原来的设置，不能改变“{name}”。",
            )
    return model, recipe


def plan_to_resume(runs: Sequence[Run], config: NetworkConfig) -> Plan:
    """The plan that the last run was following. Format 1 did not store it, so there it is worked
    out again, for the network that the file holds."""
    recipe, run = recipe_to_resume(runs), runs[-1]
    if run.plan:
        try:
            return TypeAdapter(Plan).validate_python(run.plan | {"config": asdict(config)})
        except ValidationError:
            raise _damaged() from None
    if len(runs) > 1:
        plan = make_plan(recipe, max(run.characters, 1), base=config)
    else:
        plan = make_plan(replace(recipe, hidden=config.hidden), max(run.characters, 1))
    return replace(plan, config=config)


def taken_up(old: Run, new: Run) -> Run:
    """The old record, cut back to the point whose weights were saved."""
    if (old.yardstick, old.poems, old.characters) != (new.yardstick, new.poems, new.characters):
        corpus = f" ({old.corpus})" if old.corpus else ""
        raise InputError(
            f"To resume a run, give it the same poems as before{corpus}.",
            f"续训须使用与原来相同的诗{corpus}。",
        )
    kept = old.kept
    points = [point for point in old.points if kept and point.step <= kept.step]
    return replace(old, ending="", points=points, plan=new.plan)
