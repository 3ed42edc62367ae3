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
from poetry_core.training.devices import best_device, power_of
from poetry_core.training.learners import Step, steps_of, window_for
from poetry_core.training.plan import Plan, make_plan
from poetry_core.training.precision import Precision, has_bfloat16
from poetry_core.training.randomness import Randomness
from poetry_core.training.recipe import Recipe, fitted_to
from poetry_core.training.resuming import plan_to_resume, taken_up
from poetry_core.training.room import require_room
from poetry_core.training.start import starting_model

_POINTS = 150  # on a run's curve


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
        self._stopped = stopped or threading.Event()
        self._device = device or best_device(must_repeat=recipe.is_counted)
        self._last_look: Point  # the first is taken before any step
        self._kept: dict[str, Tensor] | None = None  # the weights that the run will end with
        if base and not resume:
            recipe = fitted_to(recipe, base.config)
        poems, self._test = set_aside(poems) if recipe.tested else (poems, [])
        self._data = data = Data(poems, base.vocabulary if base else None, held_out)
        self.plan = self._make_plan(recipe, base, resume)
        require_room(self.plan, data.vocabulary.size)
        # Which precision is quicker depends on the machine, so a run that must repeat has no choice.
        self._precision = Precision(has_bfloat16(self._device) and not recipe.is_counted, clock)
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
            self.run.held_out_read = sum(map(base.has_read, data.held_out)) if base else 0
        self.model.runs.append(self.run)
        self._budget = Budget(self.plan, clock, began)
        if self.run.points:
            self._budget.go_on_from(self.run.points[-1])

    def _make_plan(self, recipe: Recipe, base: Model | None, resume: bool) -> Plan:
        if base and resume:
            plan = plan_to_resume(base.runs, base.config)
            plan = replace(plan, seconds=min(plan.seconds, recipe.seconds or math.inf))
        else:
            power = power_of(self._device, torch.get_num_threads())
            plan = make_plan(recipe, len(self._data.tokens), power, base.config if base else None)
            if recipe.window and not plan.config.plain:
                raise InputError(
                    "Only the textbook preset has a window.", "只有教科书预设才有窗口。"
                )
        if plan.config.plain:
            plan = replace(plan, window=window_for(self._data.poems, plan.window))
        return plan

    @property
    def seconds(self) -> float:
        return self._budget.seconds

    def snapshot(self) -> Model:
        """The model as it stands, on the CPU, to write with between steps."""
        return replace(self.model, network=copy.deepcopy(self.model.network).cpu().eval())

    def _record(self, steps: list[Step], seconds: float, look: bool) -> Point:
        """A point for `steps`, which took `seconds`. With `look`, the model is evaluated, and the
        run may come to its end."""
        budget, began = self._budget, self._budget.seconds
        is_spent = budget.progress >= 1
        held_out = math.nan
        if look:
            held_out = evaluation.held_out_loss(self.model, self._data, self._precision.half)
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
            self._last_look = point
            self.run.ending = self._ending(point, is_spent)
            self._keep_if_best(point)
            # The least so far, so that one slow look on a busy machine does not scare off the rest.
            budget.look_seconds = min(budget.look_seconds or math.inf, budget.seconds - began)
        return point

    def _ending(self, look: Point, is_spent: bool) -> str:
        if look.held_out is None:
            return "diverged"
        if self.plan.config.arch == "ngram" or (is_spent and look.step):  # an n-gram takes no steps
            return "finished"
        if self._stopped.is_set():
            return "stopped"
        return "overfitted" if not self.plan.patient and evaluation.has_overfitted(self.run) else ""

    def _keep_if_best(self, look: Point) -> None:
        if look.held_out is not None and (self._kept is None or self.run.kept is look):
            weights = self.model.network.named_parameters()
            self._kept = {name: value.detach().clone() for name, value in weights}
            if self.checkpoints and not self.run.ending:  # an ending is saved in any case
                self.checkpoints.save(self.model)

    def _film(self) -> None:
        if film.is_frame_due(self.model, self._budget.progress):
            film.take_frame(self.model, self._budget.steps)

    def _is_look_due(self) -> bool:
        budget = self._budget
        is_ending = self._stopped.is_set() or budget.progress >= 1
        return is_ending or evaluation.is_time_to_look(budget, self._last_look)

    def _next_point(self, learning: Iterator[Step]) -> Point | None:
        """Take steps until a point is due. None if one of them blew up."""
        budget, since, last = self._budget, self._budget.seconds, self.run.points[-1]
        hopeless = 3 * math.log(self.model.vocabulary.size) + 10
        steps = []
        self.model.network.train()
        with self._random.in_use(self._device):
            for step in learning:
                if not step.loss < hopeless or not math.isfinite(step.gradient_norm):
                    return None
                steps.append(step)
                budget.steps += 1
                budget.epochs += step.epochs
                self._film()
                look = self._is_look_due()
                if look or budget.progress - last.progress >= 1 / _POINTS:
                    break
        return self._record(steps, budget.seconds - since, look)

    def _points(self) -> Iterator[Point]:
        run, model, data = self.run, self.model, self._data
        self._film()
        yield self._record([], 0, look=True)
        if run.ngram is None and not self._stopped.is_set():  # the first point need not wait for it
            run.ngram = evaluation.ngram_loss(model, data, self.plan)
        model.network.to(self._device)
        random, budget = self._random.numpy, self._budget
        learning = steps_of(model, data, self.plan, random, budget, self._precision)
        while not run.ending:
            if self._stopped.is_set() and run.points[-1] is self._last_look:
                run.ending = "stopped"  # nothing has been learned since the last look
            elif point := self._next_point(learning):
                yield point
            else:
                run.ending = "diverged"

    def __iter__(self) -> Iterator[Point]:
        with self.checkpoints.held() if self.checkpoints else nullcontext():
            yield from self._points()
            if self._kept:
                self.model.network.load_state_dict(self._kept, strict=False)  # the rest is fixed
            self.model.network.cpu().eval()
            if self._test and self.run.ending != "stopped":
                self.run.test_loss = round(self.model.loss(self._test), 4)
            if self.checkpoints:
                self.checkpoints.close(self.model)

    def finish(self) -> Model:
        for _ in self:
            pass
        return self.model
