"""A training run. Iterating over it trains, and yields the points that a plot, a terminal or a test
then shows or checks."""

import copy
import math
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import nullcontext
from dataclasses import asdict, replace
from pathlib import Path
from statistics import fmean

import torch
from torch import Tensor

from poetry_core.modelfile.history import Point, Run
from poetry_core.modelfile.model import Model
from poetry_core.poem.record import Poem
from poetry_core.text import InputError
from poetry_core.training import evaluation, film
from poetry_core.training.budget import Budget
from poetry_core.training.checkpoints import Checkpoints
from poetry_core.training.data import Data, set_aside
from poetry_core.training.devices import (
    Precision,
    best_device,
    has_bfloat16,
    power_of,
    require_room,
)
from poetry_core.training.learners import Step, steps_of
from poetry_core.training.plan import Plan, make_plan
from poetry_core.training.randomness import Randomness
from poetry_core.training.recipe import INHERITED, Recipe
from poetry_core.training.resuming import plan_to_resume, taken_up
from poetry_core.training.start import starting_model

_POINTS = 150  # on a run's curve


def _fitted_to(recipe: Recipe, base: Model) -> Recipe:
    """The recipe with the base's architecture. A setting that would change the base is refused."""
    config = base.config
    if "ngram" in (config.arch, recipe.arch):
        raise InputError(
            "An n-gram model is counted, not trained, so it cannot go on from another model. Count all the poems afresh.",
            "n-gram 模型是数出来的，不能在别的模型上继续训练，请用全部诗重新统计。",
        )
    preset = "textbook" if config.plain else "fast"
    own = asdict(config) | {"preset": preset, "random_start": False}
    for name in INHERITED:
        if getattr(recipe, name) not in (getattr(Recipe, name), own[name]):
            raise InputError(
                f"Fine-tuning keeps the model's own network, so “{name}” cannot be changed.",
                f"微调沿用原模型的网络，不能改变“{name}”。",
            )
    return replace(recipe, arch=config.arch, preset=preset)


class Training:
    """A checkpoint is saved at each new best, so a killed run leaves its last good weights.
    With `resume`, the run recorded in `base` goes on, under its own plan."""

    def __init__(
        self,
        poems: Sequence[Poem],
        recipe: Recipe,
        *,
        base: Model | None = None,
        resume: bool = False,
        out: Path | None = None,
        corpus: str = "",
        held_out: Sequence[Poem] | None = None,
        device: torch.device | None = None,
        stopped: threading.Event | None = None,
        clock: Callable[[], float] = time.perf_counter,
    ) -> None:
        began = clock()
        self.checkpoints = Checkpoints(out, resume) if out else None
        self._stopped, self._device = (
            stopped or threading.Event(),
            device or best_device(must_repeat=recipe.is_counted),
        )
        self._kept: dict[str, Tensor] | None = None  # the weights that the run will end with
        if base and not resume:
            recipe = _fitted_to(recipe, base)
        poems, self._test = set_aside(poems) if recipe.tested else (poems, [])
        self._data = data = Data(poems, base.vocabulary if base else None, held_out)
        self.plan = self._make_plan(recipe, base, resume)
        require_room(self.plan, data.vocabulary.size)
        # Which precision is quicker depends on the machine, so a run that must repeat has no choice.
        self._may_halve = has_bfloat16(self._device) and not recipe.is_counted
        self._random = Randomness(recipe.seed, len(base.runs[-1].points) if base and resume else 0)
        with self._random.in_use(self._device):
            self.model = starting_model(data, self.plan.config, base, recipe.random_start)
        self.run = Run(
            asdict(recipe) | {"arch": self.plan.config.arch},
            poems=len(data.poems),
            characters=len(data.tokens),
            held_out_poems=len(data.held_out),
            yardstick=data.yardstick,
            corpus=corpus,
            test_poems=len(self._test),
            plan=self.plan.as_dict(),
            parameters=sum(weights.numel() for weights in self.model.network.parameters()),
        )
        if base and resume:
            self.run = taken_up(self.model.runs.pop(), self.run)
            self.model.frames, self.model.frame_steps = base.frames, list(base.frame_steps)
        else:
            self.run.unigram = evaluation.unigram_loss(data)
            self.run.ngram = evaluation.ngram_loss(self.model, data, self.plan)
            self.run.held_out_read = sum(map(base.has_read, data.held_out)) if base else 0
        self.model.runs.append(self.run)
        self._budget = Budget(self.plan, clock, began)
        if self.run.points:
            self._budget.go_on_from(self.run.points[-1])

    def _make_plan(self, recipe: Recipe, base: Model | None, resume: bool) -> Plan:
        if base and resume:
            plan = plan_to_resume(base.runs, base.config)
            return replace(plan, seconds=min(plan.seconds, recipe.seconds or math.inf))
        power = power_of(self._device, torch.get_num_threads())
        plan = make_plan(recipe, len(self._data.tokens), power, base.config if base else None)
        if recipe.window and not plan.config.plain:
            raise InputError("Only the textbook preset has a window.", "只有教科书预设才有窗口。")
        return plan

    @property
    def seconds(self) -> float:
        return self._budget.seconds

    def snapshot(self) -> Model:
        """The model as it stands, on the CPU, to write with between steps."""
        return replace(self.model, network=copy.deepcopy(self.model.network).cpu().eval())

    def _record(self, steps: list[Step], seconds: float, look: bool) -> Point:
        """A point for `steps`, which took `seconds`. With `look`, the model is evaluated."""
        budget, began = self._budget, self._budget.seconds
        held_out = evaluation.held_out_loss(self.model, self._data) if look else math.nan
        sizes = [step.characters for step in steps]
        point = Point(
            step=budget.steps,
            seconds=round(budget.seconds, 2),
            epochs=round(budget.epochs, 4),
            progress=round(budget.progress, 4),
            loss=round(fmean([step.loss for step in steps], sizes), 4) if steps else None,
            held_out=round(held_out, 4) if math.isfinite(held_out) else None,
            gradient_norm=round(fmean(step.gradient_norm for step in steps), 4) if steps else None,
            speed=round(sum(sizes) / max(seconds, 1e-9)),
        )
        self.run.points.append(point)
        if look:
            self._keep_if_best(point)
            # The least so far, so that one slow look on a busy machine does not scare off the rest.
            budget.look_seconds = min(budget.look_seconds or math.inf, budget.seconds - began)
        return point

    def _keep_if_best(self, point: Point) -> None:
        if point.held_out is None:
            self.run.ending = "diverged"
        elif self._kept is None or self.run.kept is point:
            weights = self.model.network.named_parameters()
            self._kept = {name: value.detach().clone() for name, value in weights}
            if self.checkpoints and point.progress < 1:
                self.checkpoints.save(self.model)

    def _ending(self, progress: float, stopped: bool) -> str:
        if progress >= 1:
            return "finished"
        if stopped:
            return "stopped"
        return "overfitted" if not self.plan.patient and evaluation.has_overfitted(self.run) else ""

    def _film(self) -> None:
        if film.is_frame_due(self.model, self._budget.progress):
            film.take_frame(self.model, self._budget.steps)

    def _points(self) -> Iterator[Point]:
        run, budget, network = self.run, self._budget, self.model.network
        hopeless = 3 * math.log(self.model.vocabulary.size) + 10
        self._film()
        point = last_look = self._record([], 0, look=True)
        if self.plan.config.arch == "ngram":  # it takes no steps
            run.ending = "finished"
        yield point
        if run.ending:
            return
        network.to(self._device)
        learning = steps_of(
            self.model,
            self._data,
            self.plan,
            self._random.numpy,
            budget,
            Precision(self._may_halve),
        )
        while not run.ending:
            steps, since = [], budget.seconds
            network.train()
            with self._random.in_use(self._device):
                for step in learning:
                    if not step.loss < hopeless or not math.isfinite(step.gradient_norm):
                        run.ending = "diverged"
                        return
                    steps.append(step)
                    budget.steps += 1
                    budget.epochs += step.epochs
                    self._film()
                    progress, stopped = budget.progress, self._stopped.is_set()
                    look = stopped or progress >= 1 or evaluation.is_time_to_look(budget, last_look)
                    if look or progress - point.progress >= 1 / _POINTS:
                        break
            point = self._record(steps, budget.seconds - since, look)
            last_look = point if look else last_look
            run.ending = run.ending or self._ending(progress, stopped)
            yield point

    def __iter__(self) -> Iterator[Point]:
        with self.checkpoints.held() if self.checkpoints else nullcontext():
            yield from self._points()
            if self._kept:
                self.model.network.load_state_dict(self._kept, strict=False)  # the rest is fixed
            self.model.network.cpu().eval()
            if self._test and self.run.ending != "stopped":
                self.run.test_loss = round(self.model.loss([poem.lines for poem in self._test]), 4)
            if self.checkpoints:
                self.checkpoints.close(self.model)

    def finish(self) -> Model:
        for _ in self:
            pass
        return self.model
