"""A training run. Iterating over it trains, and yields the points that a plot, a terminal or a test
then shows or checks."""

import copy
import math
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, replace
from pathlib import Path

import numpy as np
import torch
from pydantic import TypeAdapter, ValidationError
from torch import Tensor

from poetry_core.corpus.poem import Poem
from poetry_core.models.file import save_model
from poetry_core.models.history import Point, Run
from poetry_core.models.model import Model
from poetry_core.text import InputError
from poetry_core.training.data import Curriculum, Data
from poetry_core.training.learners import Step, fast_steps, textbook_steps
from poetry_core.training.recipe import Recipe, make_plan
from poetry_core.training.start import count_ngrams, starting_model

_LOOKS = 30  # evaluations in a run, unless they would take too much of its time
_POINTS = 150
_PATIENCE = 5  # evaluations that are worse than the best before a run gives up
_FRAME_CHARACTERS = 200
_FRAME_PROGRESS = (0.0, 0.003, 0.01, 0.03, 0.06, 0.1, 0.2, 0.4, 0.7, 1.0)
_NGRAM_SPEED = 5e6  # characters counted a second
_ACCELERATOR_POWER = {"cuda": 16.0, "mps": 4.0}  # in processor cores; estimates, not measured


def best_device() -> torch.device:
    return torch.device(
        "cuda"
        if torch.cuda.is_available()
        else "mps"
        if torch.backends.mps.is_available()
        else "cpu"
    )


def power_of(device: torch.device, threads: int) -> float:
    return _ACCELERATOR_POWER.get(device.type, threads**0.6)


def recipe_to_resume(runs: Sequence[Run]) -> Recipe:
    if not runs or not runs[-1].is_unfinished:
        raise InputError(
            "This model's run came to its end, so there is nothing to resume.",
            "这个模型的训练已经结束，无需续训。",
        )
    try:
        return TypeAdapter(Recipe).validate_python(runs[-1].recipe)
    except ValidationError:
        raise InputError(
            "This model's record of its run is damaged.", "这个模型的训练记录已损坏。"
        ) from None


class Training:
    """`out` is rewritten at each new best, so a killed run leaves its last good weights there.
    With `resume`, the run recorded in `base` goes on from the point where it was saved."""

    model: Model
    run: Run

    def __init__(
        self,
        poems: Sequence[Poem],
        recipe: Recipe,
        *,
        base: Model | None = None,
        resume: bool = False,
        out: Path | None = None,
        held_out: Sequence[Poem] | None = None,
        curriculum: Curriculum | None = None,
        device: torch.device | None = None,
        stopped: threading.Event | None = None,
        clock: Callable[[], float] = time.perf_counter,
    ) -> None:
        self._clock, self._began = clock, clock()
        if base and (base.config.arch == "ngram" or recipe.arch == "ngram"):
            raise InputError(
                "An n-gram model is counted, not trained, so it cannot go on from another model. Count all the poems afresh.",
                "n-gram 模型是数出来的，不能在别的模型上继续训练，请用全部诗重新统计。",
            )
        if base:
            recipe = replace(
                recipe, arch=base.config.arch, preset="textbook" if base.config.plain else "fast"
            )
        self._out, self._stopped = out, stopped or threading.Event()
        self._out_existed = bool(out and out.exists() and out.stat().st_size)
        device = device or best_device()
        torch.manual_seed(recipe.seed)
        self._data = data = Data(poems, base.vocabulary if base else None, held_out)
        # A counted run must not depend on the machine, or a seed would not repeat it.
        power = 1.0 if recipe.steps or recipe.epochs else power_of(device, torch.get_num_threads())
        self.plan = make_plan(
            recipe,
            len(data.tokens),
            power,
            base.config if base else None,
            fine_tune=bool(base) and not resume,
        )
        self.model = starting_model(data, self.plan.config, base, recipe.random_start)
        self.run = Run(
            asdict(recipe), len(data.poems), len(data.tokens), len(data.held_out), data.yardstick
        )
        self._step, self._epochs, self._earlier = 0, 0.0, 0.0
        if base and resume:
            self._take_up(base)
        else:
            self._measure_references()
        self.model.runs.append(self.run)
        self._kept: dict[str, Tensor] | None = None
        self._look_seconds = 0.0
        self._set_up = self.seconds - self._earlier
        random = np.random.default_rng([recipe.seed, self._step])
        if self.plan.config.arch == "ngram":
            self._steps: Iterator[Step] = iter(())
        elif self.plan.config.plain:
            self._steps = textbook_steps(self.model, data, self.plan, random, recipe.window)
        else:
            self._steps = fast_steps(
                self.model, data, self.plan, random, lambda: self.progress, curriculum
            )
        if self.plan.config.arch != "ngram":
            self.model.network.to(device)

    def _take_up(self, base: Model) -> None:
        old = self.model.runs.pop()
        if old.yardstick != self.run.yardstick:
            raise InputError(
                "To resume a run, give it the same poems as before.", "续训须使用与原来相同的诗。"
            )
        last = old.kept
        self.run = replace(
            old, ending="", points=[p for p in old.points if last and p.step <= last.step]
        )
        self.model.frames, self.model.frame_steps = base.frames, list(base.frame_steps)
        if last:
            self._step, self._earlier = last.step, last.seconds
            self._epochs = last.epochs

    def _measure_references(self) -> None:
        data = self._data
        tokens = torch.from_numpy(
            data.vocabulary.encode("".join(poem.text[1:] for poem in data.held_out))
        )
        self.run.unigram = -float(data.frequencies[tokens[tokens > 0]].log().mean())
        if (
            self.plan.config.arch != "ngram"
            and len(data.tokens) / _NGRAM_SPEED + 0.1 < 0.06 * self.plan.seconds
        ):
            ngram = replace(self.model, network=count_ngrams(data, self.plan.config))
            self.run.ngram = ngram.loss([poem.lines for poem in data.held_out])

    @property
    def seconds(self) -> float:
        return self._earlier + self._clock() - self._began

    @property
    def progress(self) -> float:
        """From 0 to 1, by whichever limit is nearest. Time is kept back for the last look and save."""
        plan = self.plan
        usable = max(plan.seconds - self._set_up - 1.5 * self._look_seconds - 0.04, 1e-9)
        by_time = (self.seconds - self._set_up) / usable
        return min(max(by_time, self._step / plan.steps, self._epochs / plan.epochs + 1e-9), 1.0)

    def snapshot(self) -> Model:
        """The model as it stands, on the CPU, to write with between steps."""
        return replace(self.model, network=copy.deepcopy(self.model.network).cpu().eval())

    def _record(self, steps: list[Step], since: float, look: bool) -> Point:
        began, model, held_out = self.seconds, self.model, None
        if look:
            model.network.eval()
            held_out = model.loss([poem.lines for poem in self._data.held_out])
        characters = sum(step.characters for step in steps)
        point = Point(
            self._step,
            round(self.seconds, 2),
            round(self._epochs, 4),
            round(self.progress, 4),
            round(sum(step.loss * step.characters for step in steps) / characters, 4)
            if steps
            else None,
            round(held_out, 4) if held_out is not None and math.isfinite(held_out) else None,
            round(sum(step.gradient_norm for step in steps) / len(steps), 4) if steps else None,
            round(characters / max(began - since, 1e-9)),
        )
        self.run.points.append(point)
        if look:
            if point.held_out is None:
                self.run.ending = "diverged"
            elif self._kept is None or self.run.kept is point:
                self._kept = {
                    name: value.clone() for name, value in model.network.state_dict().items()
                }
                if point.progress < 1:
                    self._save(only_if_new=not point.step)
            # The least so far, so that one slow look on a busy machine does not scare off the rest.
            self._look_seconds = min(self._look_seconds or math.inf, self.seconds - began)
        return point

    def _save(self, only_if_new: bool) -> None:
        """Untrained weights never take the place of a file that was there before the run."""
        if self._out and not (only_if_new and self._out_existed):
            save_model(self.model, self._out)

    def _film(self) -> None:
        model, taken = self.model, len(self.model.frame_steps)
        if taken < len(_FRAME_PROGRESS) and self.progress >= _FRAME_PROGRESS[taken]:
            frame = model.network.vectors()[None, 1 : _FRAME_CHARACTERS + 1].cpu().nan_to_num()
            model.frames = torch.cat((model.frames, frame)) if taken else frame.clone()
            model.frame_steps.append(self._step)

    def _has_overfitted(self) -> bool:
        best = self.run.best
        if self.plan.patient or not best or not best.held_out or self._epochs < 1.5:
            return False
        worse = [
            p
            for p in self.run.points
            if p.step > best.step and (p.held_out or 0) > best.held_out + 0.02
        ]
        return len(worse) >= _PATIENCE

    def _is_time_to_look(self, last: Point) -> bool:
        """Often enough to catch the best moment, and never for a large share of a timed run."""
        cost, progress = self._look_seconds, self.progress
        if progress > 0.97 or self.plan.seconds - self.seconds < 12 * cost:
            return False  # the last look is near
        patience = 16 if self._epochs < 1 else 4  # only a second pass can overfit
        if math.isfinite(self.plan.seconds) and self.seconds - last.seconds < patience * cost:
            return False
        passes = self._epochs - last.epochs
        return progress - last.progress >= 1 / _LOOKS or passes >= max(0.5, 0.25 * last.epochs)

    def _ending(self, progress: float, stopped: bool) -> str:
        if progress >= 1:
            return "finished"
        return "stopped" if stopped else "overfitted" if self._has_overfitted() else ""

    def _points(self) -> Iterator[Point]:
        run, hopeless = self.run, 3 * math.log(self.model.vocabulary.size) + 10
        self._film()
        point = last_look = self._record([], 0, look=True)
        yield point
        steps: list[Step] = []
        since = self.seconds
        self.model.network.train()
        for step in self._steps:
            if not step.loss < hopeless or not math.isfinite(step.gradient_norm):
                run.ending = "diverged"
                return
            steps.append(step)
            self._step += 1
            self._epochs += step.epochs
            self._film()
            progress, stopped = self.progress, self._stopped.is_set()
            look = stopped or progress >= 1 or self._is_time_to_look(last_look)
            if look or progress - point.progress >= 1 / _POINTS:
                point = self._record(steps, since, look)
                last_look = point if look else last_look
                run.ending = run.ending or self._ending(progress, stopped)
                yield point
                if run.ending:
                    return
                steps, since = [], self.seconds
                self.model.network.train()
        run.ending = "finished"  # an n-gram model takes no steps

    def __iter__(self) -> Iterator[Point]:
        yield from self._points()
        if self._kept:
            self.model.network.load_state_dict(self._kept)
        self.model.network.cpu().eval()
        learned = self.plan.config.arch == "ngram" or bool(self.run.kept and self.run.kept.step)
        self._save(only_if_new=not learned and self.run.ending in ("diverged", "stopped"))

    def finish(self) -> Model:
        for _ in self:
            pass
        return self.model
