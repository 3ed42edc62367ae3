"""The commands that train models and compare them."""

import signal
import threading
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import poetry_core
from poetry_core import outputs
from poetry_core.api import using_threads
from poetry_core.cli.arguments import Commands, command, read_files
from poetry_core.cli.output import given, progress_bar, show, tell, tell_report
from poetry_core.corpus.gather import gather
from poetry_core.corpus.report import advice, doubts
from poetry_core.models.config import AIDS, ARCHITECTURES
from poetry_core.poem.record import Poem
from poetry_core.text import InputError, Text, require_range
from poetry_core.training.experiment import SETTINGS, variations
from poetry_core.training.recipe import DEFAULT_SECONDS, PRESETS, Recipe, require_enough

if TYPE_CHECKING:
    from poetry_core.modelfile.model import Model
    from poetry_core.training.loop import Training


def _poems(options: Namespace) -> list[Poem]:
    if "-" in options.corpus:
        corpus = read_files(options, options.corpus, keep_all=False)
    else:
        with progress_bar() as progress:
            corpus = gather(
                options.corpus, layout=options.layout, field=options.field, progress=progress
            )
    require_enough(len(corpus.poems))
    tell_report(corpus)
    for remark in doubts(corpus) if options.base else advice(corpus):
        tell(remark)
    return corpus.poems


@contextmanager
def _stopped_by_ctrl_c() -> Iterator[threading.Event]:
    stopped = threading.Event()

    def interrupt(*_: object) -> None:
        signal.signal(signal.SIGINT, signal.default_int_handler)  # a second Ctrl-C does not wait
        stopped.set()

    before = signal.signal(signal.SIGINT, interrupt)
    try:
        yield stopped
    finally:
        signal.signal(signal.SIGINT, before)


def _run(
    options: Namespace,
    poems: Sequence[Poem],
    recipe: Recipe,
    out: Path,
    base: "Model | None" = None,
    resume: bool = False,
) -> "Training":
    from poetry_core.training.checkpoints import last_checkpoint
    from poetry_core.training.devices import best_device
    from poetry_core.training.loop import Training

    with using_threads(options.threads), _stopped_by_ctrl_c() as stopped:
        training = Training(
            poems,
            recipe,
            base=base,
            resume=resume,
            out=out,
            corpus=" ".join(Path(source).name for source in options.corpus),
            device=best_device(options.device, must_repeat=recipe.is_counted),
            stopped=stopped,
        )
        run = training.run
        tell(f"{training.plan.config.arch}, {run.parameters:,} parameters")
        with progress_bar() as progress:
            for point in training:
                loss = "" if point.loss is None else f"loss {point.loss:.2f}, "
                status = f"{point.seconds:.0f} s, {loss}held-out perplexity {run.perplexity:.1f}"
                progress(point.progress, Text(status, status))
    if run.verdict and run.ending != "diverged":
        tell(run.verdict)
    if run.held_out_read:
        tell(f"The model had read {run.held_out_read} of the held-out poems before this run.")
    if run.ending == "stopped":
        tell(f"Stopped. Add --resume to go on from {last_checkpoint(out)}.")
        raise KeyboardInterrupt
    return training


def _recipe(options: Namespace) -> Recipe:
    if options.threads is not None:
        require_range(Text("Threads", "线程数"), options.threads, 1, 1024)
    return Recipe(**given(options, Recipe))


def _tell_style(base: "Model", tuned: "Model") -> None:
    from poetry_core.writing.writer import before_and_after

    if tuned.style and tuned.style is not base.style:
        before, after = before_and_after(base, tuned)
        tell("Your words: " + " ".join(tuned.style.words[:20]))
        tell(f"Before: {before}")
        tell(f"After, with the same seed: {after}")


def train(options: Namespace) -> None:
    recipe, out, base = _recipe(options), options.out, None
    outputs.claim(out, outputs.MODEL)
    if options.resume:
        from poetry_core.training.resuming import interrupted

        base, recipe = interrupted(out, given(options, Recipe))
        if options.base and len(base.runs) < 2:
            raise InputError("A resumed run keeps its own settings, and it had no --from.", "")
    elif options.base:
        base = poetry_core.load(options.base)
    training = _run(options, _poems(options), recipe, out, base, options.resume)
    run, seconds = training.run, training.seconds
    if run.ending == "diverged":
        raise InputError(str(run.verdict), "")
    if base and not options.json:
        _tell_style(base, training.model)
    record = {
        "out": str(out),
        "perplexity": run.perplexity,
        "steps": run.points[-1].step,
        "seconds": round(seconds, 2),
        "ending": run.ending,
    }
    summary = f"Saved {out}: held-out perplexity {run.perplexity:.1f} after {seconds:.1f} s."
    show(options, record, summary)


def _go_on_racing(options: Namespace, poems: Sequence[Poem], recipe: Recipe, out: Path) -> None:
    """Finish a racer's run, unless it has finished."""
    from poetry_core.modelfile.file import read_header
    from poetry_core.training.checkpoints import last_checkpoint
    from poetry_core.training.resuming import interrupted

    runs = read_header(last_checkpoint(out)).runs
    if runs and runs[-1].is_unfinished:
        saved, recipe = interrupted(out, given(options, Recipe) | {"seed": recipe.seed})
        _run(options, poems, recipe, out, saved, resume=True)


def race(options: Namespace) -> None:
    from poetry_core.training.checkpoints import last_checkpoint
    from poetry_core.training.room import require_room_for_all

    if options.out.is_file():
        raise InputError(f"{options.out} is a file, and a race needs a folder.", "")
    setting, *values = options.vary or ["arch"]
    runs = variations(_recipe(options), setting, values, options.seeds, given(options, Recipe))
    outs = {name: options.out / f"{name}.safetensors" for name in runs}
    for out in outs.values():
        outputs.claim(out, outputs.MODEL)
    base = poetry_core.load(options.base) if options.base else None
    poems = _poems(options)
    require_room_for_all(poems, runs.values(), base)
    for number, (name, recipe) in enumerate(runs.items(), 1):
        tell(f"Run {number} of {len(runs)}: {name}")
        if options.resume and outputs.is_taken(last_checkpoint(outs[name])):
            _go_on_racing(options, poems, recipe, outs[name])
        else:
            _run(options, poems, recipe, outs[name], base)
    _show_standings(options, [str(last_checkpoint(out)) for out in outs.values()])


def _show_standings(options: Namespace, models: list[str]) -> None:
    from poetry_core.modelfile.standings import caution, describe, spreads

    rows = poetry_core.compare(models)
    if len({row.yardstick for row in rows}) > 1:
        tell(
            "Only runs with the same yardstick (held-out poems and vocabulary) are ranked together."
        )
    for row in rows:
        result = f"{row.rank}. {row.perplexity:7.1f} on {row.judged_on} poems"
        cost = (
            f"{row.seconds:6.1f} s  {row.parameters:>10,} parameters  {row.speed:>7,} characters/s"
        )
        ending = "" if row.ending == "finished" else row.ending or "cut off"
        settings = ", ".join(
            filter(None, (row.arch, describe(row.settings), f"seed {row.seed}", ending))
        )
        text = f"{row.yardstick}  {result}  {cost}  {row.model}\n    {settings}"
        show(options, row._asdict(), text)
    for spread in spreads(rows):
        names = ", ".join(Path(name).stem for name in spread.models)
        tell(f"Mean {spread.mean:.1f}, from {spread.lowest:.1f} to {spread.highest:.1f}: {names}")
    if doubt := caution(rows):
        tell(doubt)


def compare(options: Namespace) -> None:
    _show_standings(options, options.models)


def report(options: Namespace) -> None:
    from poetry_core.lab.report import csv_beside

    names = [Path(name).stem for name in options.models]
    names = names if len(set(names)) == len(names) else options.models
    poetry_core.report(dict(zip(names, options.models, strict=True)), options.out, options.language)
    record = {"out": str(options.out), "csv": str(csv_beside(options.out))}
    show(options, record, f"Saved {record['out']} and {record['csv']}.")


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
    add("--device", default="auto", help="cpu, cuda or mps (default: whichever proves faster)")
    add("--arch", choices=ARCHITECTURES, help="default: lstm, or rnn for the textbook preset")
    add("--preset", choices=PRESETS, help="textbook is the classic tutorial recipe")
    add("--from", dest="base", metavar="MODEL", help="fine-tune it; `tuiqiao` is the shipped one")
    add("--resume", action="store_true", help="go on with the interrupted run in --out")
    add = parser.add_argument_group(
        "advanced (chosen from the corpus and the budget unless given)"
    ).add_argument
    for size in ("embedding", "hidden", "layers", "batch", "window"):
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
    add("--guided", action="store_true", help="also learn to take hints: rhyme, characters, topic")

    summary = "compare architectures, or the values of any one setting, on equal budgets"
    racing = command(top, "race", race, summary, reads=True)
    _train_flags(racing)
    add = racing.add_argument
    add("--out", type=Path, required=True, metavar="FOLDER")
    add(
        "--vary",
        nargs="+",
        metavar=("SETTING", "VALUE"),
        help=f"one of {', '.join(SETTINGS)}, then its values (default: arch rnn gru lstm transformer)",
    )
    add("--seeds", type=int, default=1, metavar="N", help="runs of each value (default: 1)")

    add = command(top, "compare", compare, "tabulate the runs of saved models").add_argument
    add("models", nargs="+")
    add = command(top, "report", report, "write an HTML report, with CSV beside it").add_argument
    add("models", nargs="+")
    add("--out", type=Path, required=True, metavar="FILE")
    add("--language", choices=Text._fields, default="en")
