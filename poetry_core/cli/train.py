"""The commands that train models and compare them."""

import os
import signal
import threading
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from poetry_core import outputs
from poetry_core.cli.arguments import Commands, command
from poetry_core.cli.output import given, progress_bar, show, tell, tell_report
from poetry_core.corpus import report
from poetry_core.corpus.gather import gather
from poetry_core.models.config import AIDS, ARCHITECTURES
from poetry_core.poem.record import Poem
from poetry_core.text import InputError, Text, require_range
from poetry_core.training.recipe import DEFAULT_SECONDS, PRESETS, RACERS, Recipe, require_enough
from poetry_core.workspace.workspace import open_model

if TYPE_CHECKING:
    from poetry_core.modelfile.model import Model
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

    from poetry_core.training.checkpoints import last_checkpoint
    from poetry_core.training.loop import Training

    if options.threads is not None:
        torch.set_num_threads(min(options.threads, os.cpu_count() or 1))
    stopped = threading.Event()

    def interrupt(*_: object) -> None:
        signal.signal(signal.SIGINT, signal.default_int_handler)  # a second Ctrl-C does not wait
        stopped.set()

    before = signal.signal(signal.SIGINT, interrupt)
    try:
        corpus = " ".join(Path(source).name for source in options.corpus)
        training = Training(
            poems, recipe, base=base, resume=resume, out=out, corpus=corpus, stopped=stopped
        )
        run = training.run
        tell(f"{training.plan.config.arch}, {run.parameters:,} parameters")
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
        tell(f"Stopped. Add --resume to go on from {last_checkpoint(out)}.")
        raise KeyboardInterrupt
    return training


def _recipe(options: Namespace) -> Recipe:
    if options.threads is not None:
        require_range(Text("Threads", "线程数"), options.threads, 1, 1024)
    return Recipe(**given(options, Recipe))


def _interrupted(options: Namespace) -> "tuple[Model, Recipe]":
    """The checkpoint to resume, and its recipe. A flag may repeat that recipe but not change it."""
    from poetry_core.training.checkpoints import last_checkpoint
    from poetry_core.training.resuming import recipe_to_resume

    model = open_model(last_checkpoint(options.out))
    recipe = recipe_to_resume(model.runs)
    for name, value in given(options, Recipe).items():
        if value != getattr(recipe, name):
            flag = "--" + name.replace("_", "-")
            raise InputError(f"--resume keeps the run's own settings, and {flag} differs.", "")
    if options.base and len(model.runs) < 2:
        raise InputError("--resume keeps the run's own settings, and it had no --from.", "")
    return model, recipe


def train(options: Namespace) -> None:
    recipe, out = _recipe(options), options.out
    outputs.claim(out, outputs.MODEL)
    base = None
    if options.resume:
        base, recipe = _interrupted(options)
    elif options.base:
        base = open_model(options.base)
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
        outputs.claim(out, outputs.MODEL)
    poems = _poems(options)
    for arch, out in outs.items():
        _run(options, poems, replace(recipe, arch=arch), out)
    compare(Namespace(json=options.json, models=list(map(str, outs.values()))))


def compare(options: Namespace) -> None:
    from poetry_core.modelfile.history import standings

    runs = {name: model.runs[-1] for name in options.models if (model := open_model(name)).runs}
    groups = standings(runs)
    if len(groups) > 1:
        tell(
            "Only runs with the same yardstick (held-out poems and vocabulary) are ranked together."
        )
    for group in groups:
        for rank, (name, run) in enumerate(group, 1):
            arch, seconds = run.recipe.get("arch"), run.points[-1].seconds if run.points else 0
            record = {
                "model": name,
                "yardstick": run.yardstick,
                "rank": rank,
                "arch": arch,
                "seconds": seconds,
                "perplexity": run.perplexity,
            }
            show(
                options,
                record,
                f"{run.yardstick}  {rank}. {run.perplexity:7.1f}  {seconds:6.0f} s  {arch}  {name}",
            )


def _train_flags(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("corpus", nargs="+", help="files, folders, archives, or starter, tang, song or ci")
    budget = parser.add_mutually_exclusive_group().add_argument
    budget(
        "--seconds",
        type=float,
        metavar="S",
        help=f"from the cleaned poems to the saved file (default: {DEFAULT_SECONDS:.0f})",
    )
    budget("--steps", type=int, metavar="N", help="repeatable with a seed")
    budget("--epochs", type=float, metavar="N")
    add("--threads", type=int, metavar="N")
    add("--seed", type=int, metavar="N", help=f"default: {Recipe.seed}")
    add = parser.add_argument_group(
        "advanced (chosen from the corpus and the budget unless given)"
    ).add_argument
    for size in ("embedding", "hidden", "layers", "batch"):
        add(f"--{size}", type=int, metavar="N")
    for rate in ("dropout", "learning-rate", "clip"):
        add(f"--{rate}", type=float, metavar="X")
    add("--without", action="append", choices=AIDS, help="leave out one of the network's aids")
    add(
        "--random-start",
        action="store_true",
        help="start the embeddings from noise, not from neighbour counts",
    )


def add_commands(top: Commands) -> None:
    training = command(top, "train", train, "train a model", reads=True)
    _train_flags(training)
    add = training.add_argument
    add("--out", type=Path, required=True, metavar="FILE")
    add("--arch", choices=ARCHITECTURES, help="default: lstm, or rnn for the textbook preset")
    add("--preset", choices=PRESETS, help="textbook is the classic tutorial recipe")
    add("--window", type=int, metavar="N", help="for the textbook preset")
    add(
        "--guided",
        action="store_true",
        help="also learn to take hints: rhyme, characters ahead, topic",
    )
    add(
        "--from",
        dest="base",
        metavar="MODEL",
        help="fine-tune this model; `tuiqiao` is the shipped one",
    )
    add("--resume", action="store_true", help="go on with the interrupted run in --out")

    racing = command(
        top,
        "race",
        race,
        "train an RNN, a GRU, an LSTM and a Transformer on equal budgets",
        reads=True,
    )
    _train_flags(racing)
    racing.add_argument("--out", type=Path, required=True, metavar="FOLDER")
    command(top, "compare", compare, "tabulate the runs of saved models").add_argument(
        "models", nargs="+"
    )
