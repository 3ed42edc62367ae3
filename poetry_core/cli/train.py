"""The `train` and `race` commands."""

import os
import signal
import threading
from argparse import Namespace
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from poetry_core.cli import commands
from poetry_core.cli.output import given, progress_bar, require_writable, show, tell, tell_report
from poetry_core.corpus import report
from poetry_core.corpus.gather import gather
from poetry_core.corpus.poem import Poem
from poetry_core.text import InputError, Text, require_range
from poetry_core.training.recipe import RACERS, Recipe, require_enough
from poetry_core.workspace.workspace import open_model

if TYPE_CHECKING:
    from poetry_core.models.model import Model
    from poetry_core.training.loop import Training


def _poems(options: Namespace) -> list[Poem]:
    with progress_bar() as progress:
        corpus = gather(
            options.corpus, layout=options.layout, field=options.field, progress=progress
        )
    require_enough(len(corpus.poems))
    tell_report(corpus)
    for advice in report.advice(corpus) if not getattr(options, "base", None) else ():
        tell(advice)
    return corpus.poems


def _run(
    options: Namespace,
    poems: Sequence[Poem],
    recipe: Recipe,
    out: Path,
    base: "Model | None" = None,
    resume: bool = False,
) -> "Training":
    import torch

    from poetry_core.training.loop import Training

    if options.threads is not None:
        torch.set_num_threads(min(options.threads, os.cpu_count() or 1))
    stopped = threading.Event()

    def interrupt(*_: object) -> None:
        signal.signal(signal.SIGINT, signal.default_int_handler)  # a second Ctrl-C does not wait
        stopped.set()

    before = signal.signal(signal.SIGINT, interrupt)
    try:
        training = Training(poems, recipe, base=base, resume=resume, out=out, stopped=stopped)
        config, run = training.plan.config, training.run
        tell(
            f"{config.arch}, {config.parameter_count(training.model.vocabulary.size - 1):,} parameters"
        )
        with progress_bar() as progress:
            for point in training:
                status = f"{point.seconds:.0f} s, loss {point.loss or 0:.2f}, held-out perplexity {run.perplexity:.1f}"
                progress(point.progress, Text(status, status))
    finally:
        signal.signal(signal.SIGINT, before)
    if run.ending == "diverged":
        raise InputError(str(run.verdict), "")
    if run.verdict:
        tell(run.verdict)
    if run.ending == "stopped":
        tell(f"Stopped. Add --resume to go on from {out}.")
        raise KeyboardInterrupt
    return training


def _recipe(options: Namespace) -> Recipe:
    if options.threads is not None:
        require_range(Text("Threads", "线程数"), options.threads, 1, 1024)
    return Recipe(**given(options, Recipe))


def train(options: Namespace) -> None:
    recipe, out = _recipe(options), options.out
    require_writable(out)
    if out.exists() and out.stat().st_size:
        from poetry_core.models.file import read_header

        try:
            read_header(out)
        except InputError:
            raise InputError(
                f"{out} exists and is not a model, so it is not overwritten.", ""
            ) from None
    base = (
        open_model(out if options.resume else options.base)
        if options.resume or options.base
        else None
    )
    if base and options.resume:
        from poetry_core.training.loop import recipe_to_resume

        recipe = recipe_to_resume(base.runs)
    elif base and options.arch not in (None, base.config.arch):
        raise InputError(
            f"--from keeps the model's own architecture, {base.config.arch}; drop --arch.", ""
        )
    training = _run(options, _poems(options), recipe, out, base, options.resume)
    run = training.run
    record = {
        "out": str(out),
        "perplexity": run.perplexity,
        "steps": run.points[-1].step,
        "seconds": round(training.seconds, 2),
        "ending": run.ending,
    }
    show(
        options,
        record,
        f"Saved {out}: held-out perplexity {run.perplexity:.1f} after {training.seconds:.1f} s.",
    )


def race(options: Namespace) -> None:
    recipe, outs = _recipe(options), {arch: options.out / f"{arch}.safetensors" for arch in RACERS}
    for out in outs.values():
        require_writable(out)
    poems = _poems(options)
    for arch, out in outs.items():
        _run(options, poems, replace(recipe, arch=arch), out)
    commands.compare(Namespace(json=options.json, models=list(map(str, outs.values()))))
