"""The race: how soon does each recipe reach a given perplexity on held-out poems?

    python benchmarks/race.py tang --seconds 450 --threads 1 --plot race.html

Every contender runs in a new process, on the same poems, split, vocabulary and threads. A peer is
one long run, credited with the best of its evaluations. Ours is a separate cold run for each budget,
charged from the cleaned poems to the saved file. One thread is timed in CPU seconds, more by the clock.
"""

import argparse
import gc
import json
import math
import multiprocessing
import random
import resource
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

import torch
from peers import SmallGpt, TunedLstm, run_peer

from poetry_core.corpus.download import get
from poetry_core.corpus.store import load_poems, save_poems
from poetry_core.modelfile.file import load_model
from poetry_core.modelfile.model import Model
from poetry_core.poem.record import FORM_OF_SHAPE, Poem
from poetry_core.training.data import Data
from poetry_core.training.devices import best_device
from poetry_core.training.loop import Training
from poetry_core.training.recipe import Recipe
from scripts.splits import split_off_test

PEERS = {"lstm": TunedLstm, "gpt": SmallGpt}
CONTENDERS = ("ours", "ngram", *PEERS, "textbook")
_TEXTBOOK_LOOKS = 6


class Result(NamedTuple):
    seconds: float
    perplexity: float


def prepare(name: str, folder: Path) -> None:
    """tang: its four forms. song-N: N Song poems in the four forms. ci. all: Tang and Song, whole."""
    source, _, count = name.partition("-")
    poems: list[Poem] = get("tang") + get("song") if name == "all" else get(source)
    if name not in ("all", "ci"):
        poems = [poem for poem in poems if poem.shape in FORM_OF_SHAPE]
    training, test = split_off_test(poems)
    sample = random.Random(0).sample
    save_poems(sample(training, int(count)) if count else training, folder / "train")
    save_poems(sample(test, min(len(test), 750 if name == "tang" else 300)), folder / "test")


def _perplexity(model: Model, test: list[Poem]) -> float:
    return math.exp(model.loss(test))


def _run_textbook(
    poems: list[Poem], test: list[Poem], seconds: float, clock: Callable[[], float]
) -> Iterator[tuple[float, float]]:
    """The clock stands still while it is scored on the test poems."""
    paused, looks = 0.0, 1
    recipe = Recipe(preset="textbook", seconds=seconds)
    training = Training(poems, recipe, clock=lambda: clock() - paused)
    for point in training:
        if point.progress >= looks / _TEXTBOOK_LOOKS:
            began = clock()
            yield point.seconds, _perplexity(training.snapshot(), test)
            paused, looks = paused + clock() - began, looks + 1


def contend(name: str, seconds: float, threads: int, folder: Path) -> tuple[list[Result], int]:
    """One run's results, and its peak memory in MB."""
    torch.set_num_threads(threads)
    device = best_device()
    clock = time.process_time if threads == 1 and device.type == "cpu" else time.perf_counter
    poems, test = load_poems(folder / "train"), load_poems(folder / "test")
    gc.collect()  # what loading the poems left to do is no contender's work
    if name in PEERS:
        data = Data(poems, None, None)
        characters = data.vocabulary.characters
        curve = list(run_peer(PEERS[name], data.poems, test, characters, seconds, clock, device))
    elif name == "textbook":
        curve = list(_run_textbook(poems, test, seconds, clock))
    else:
        recipe = Recipe(arch="ngram" if name == "ngram" else None, seconds=seconds)
        began, out = clock(), folder / "model.safetensors"
        Training(poems, recipe, out=out, clock=clock).finish()
        curve = [(clock() - began, _perplexity(load_model(out), test))]
        out.unlink()
    results = [Result(round(at, 2), round(perplexity, 1)) for at, perplexity in curve]
    return results, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024


def verdict(curves: dict[str, list[Result]]) -> str:
    theirs = [result for name in PEERS for result in curves.get(name, [])]
    if not theirs or "ours" not in curves:
        return "There is no ratio without both ours and a peer."
    best = min(theirs, key=lambda result: result.perplexity)
    as_good = [ours.seconds for ours in curves["ours"] if ours.perplexity <= best.perplexity]
    reached = f"The better peer reaches {best.perplexity} at {best.seconds} s"
    if not as_good:
        return f"{reached}; ours never does."
    soonest = min(as_good)
    return f"{reached}; ours is there by {soonest} s, {best.seconds / soonest:.0f}x sooner."


def plot(curves: dict[str, list[Result]], path: Path) -> None:
    import plotly.graph_objects as go

    figure = go.Figure(layout={"template": "simple_white"})
    for name, curve in curves.items():
        seconds, perplexities = zip(*curve, strict=True)
        figure.add_scatter(x=seconds, y=perplexities, name=name, mode="lines+markers")
    figure.update_xaxes(type="log", title="seconds")
    figure.update_yaxes(type="log", title="held-out perplexity")
    figure.write_html(path)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("corpus", choices=("tang", "song-300", "song-3000", "ci", "all"))
    add("--seconds", type=float, default=450, help="for each peer")
    add("--budgets", type=float, nargs="+", default=[1, 1.5, 2, 4.5, 15, 60], help="for ours")
    add("--only", choices=CONTENDERS, nargs="+", default=CONTENDERS)
    add("--threads", type=int, default=1)
    add("--plot", type=Path)
    options = parser.parse_args()
    curves: dict[str, list[Result]] = {}
    with (
        tempfile.TemporaryDirectory() as folder,
        multiprocessing.get_context("spawn").Pool(1, maxtasksperchild=1) as pool,
    ):
        pool.apply(prepare, (options.corpus, Path(folder)))
        for name in options.only:
            for budget in options.budgets if name == "ours" else [options.seconds]:
                entry = name, budget, options.threads, Path(folder)
                curve, megabytes = pool.apply(contend, entry)
                curves.setdefault(name, []).extend(curve)
                record = {"name": name, "budget": budget, "curve": curve, "peak_mb": megabytes}
                print(json.dumps(record), flush=True)
    print(verdict(curves))
    if options.plot:
        plot(curves, options.plot)


if __name__ == "__main__":
    main()
