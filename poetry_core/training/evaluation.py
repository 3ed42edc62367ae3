"""Watching a run on its held-out poems: against what, how often, and when to give up."""

import math
from dataclasses import replace

import torch

from poetry_core.modelfile.history import Point, Run
from poetry_core.modelfile.model import Model
from poetry_core.training.budget import Budget
from poetry_core.training.data import Data
from poetry_core.training.plan import Plan
from poetry_core.training.start import count_ngrams

_LOOKS = 30  # evaluations in a run, unless they would take too much of its time
_PATIENCE = 5  # evaluations that are worse than the best before a run gives up
_LARGE = 3_000_000  # parameters
_NGRAM_SPEED = 5e6  # characters counted a second


def held_out_loss(model: Model, data: Data, may_halve: bool = False) -> float:
    """Stop waits for this, so a large network is scored in bfloat16 if it trains in it. That moves
    the loss by about a thousandth of a nat."""
    network = model.network.eval()
    is_large = sum(weights.numel() for weights in network.parameters()) > _LARGE
    with torch.autocast(network.device.type, torch.bfloat16, enabled=may_halve and is_large):
        return model.loss(data.held_out)


def unigram_loss(data: Data) -> float:
    """The loss of guessing by frequency alone."""
    text = "".join(poem.text[1:] for poem in data.held_out)
    tokens = torch.from_numpy(data.vocabulary.encode(text))
    return -float(data.frequencies[tokens[tokens > 0]].log().mean())


def ngram_loss(model: Model, data: Data, plan: Plan) -> float | None:
    """None where counting would take a noticeable share of the run."""
    seconds = len(data.tokens) / _NGRAM_SPEED + 0.1
    if plan.config.arch == "ngram" or seconds > 0.06 * plan.seconds:
        return None
    return held_out_loss(replace(model, network=count_ngrams(data, plan.config)), data)


def is_time_to_look(budget: Budget, last: Point) -> bool:
    """Often enough to catch the best moment, and never for a large share of a timed run."""
    cost, progress = budget.look_seconds, budget.progress
    # In looks' worth of time. Only a second pass can overfit, so the first is watched less closely.
    patience, near = (16, 24) if budget.epochs < 1 else (4, 12)
    if progress > 0.97 or budget.seconds_left < near * cost:
        return False  # the last look is near
    if math.isfinite(budget.seconds_left) and budget.seconds - last.seconds < patience * cost:
        return False
    passes = budget.epochs - last.epochs
    return progress - last.progress >= 1 / _LOOKS or passes >= max(0.5, 0.25 * last.epochs)


def has_overfitted(run: Run) -> bool:
    best = run.best
    if not best or not best.held_out or run.points[-1].epochs < 1.5:
        return False
    later = [point.held_out for point in run.points if point.step > best.step and point.held_out]
    return sum(loss > best.held_out + 0.02 for loss in later) >= _PATIENCE
