"""The race: how soon does each recipe reach a given perplexity on held-out poems?

    python benchmarks/race.py tang --seconds 450 --threads 1 --plot race.html

Every contender runs in a new process, on the same poems, split, vocabulary and threads. A peer is
one long run, credited with the best of its evaluations. Ours is a separate cold run for each budget,
charged from the cleaned poems to the saved file. One thread is timed in CPU seconds, more by the clock.
"""

import argparse
import json
import math
import multiprocessing
import random
import resource
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import torch
from peers import SmallGpt, TunedLstm, run_peer

from poetry_core.corpus.download import get
from poetry_core.corpus.store import load_poems, save_poems
from poetry_core.modelfile.file import load_model
from poetry_core.poem.record import FORM_OF_SHAPE, Poem
from poetry_core.training.data import Data
from poetry_core.training.devices import best_device
from poetry_core.training.loop import Training
from poetry_core.training.recipe import Recipe
from scripts.splits import split_off_test

PEERS = {"tuned LSTM": TunedLstm, "small GPT": SmallGpt}
Curve = list[tuple[float, float]]


def prepare(name: str, folder: Path) -> None:
    """tang: its four forms. song-N: N Song poems in the four forms. ci. all: Tang and Song, whole."""
    poems: list[Poem] = get("tang") + get("song") if name == "all" else get(name.partition("-")[0])
    if name not in ("all", "ci"):
        poems = [poem for poem in poems if poem.shape in FORM_OF_SHAPE]
    training, test = split_off_test(poems)
    shuffle = random.Random(0).sample
    save_poems(shuffle(training, int(name[5:])) if "-" in name else training, folder / "train")
    save_poems(shuffle(test, min(len(test), 750 if name == "tang" else 300)), folder / "test")


def contend(name: str, seconds: float, threads: int, folder: Path) -> tuple[Curve, int]:
    torch.set_num_threads(threads)
    device = best_device()
    clock = time.process_time if threads == 1 and device.type == "cpu" else time.perf_counter
    poems, test = load_poems(folder / "train"), load_poems(folder / "test")
    lines, out = [poem.lines for poem in test], folder / "model.safetensors"
    if name in PEERS:
        data = Data(poems, None, None)
        curve = list(
            run_peer(
                PEERS[name], data.poems, test, data.vocabulary.characters, seconds, clock, device
            )
        )
    elif name == "textbook RNN":
        curve, paused = [], 0.0
        training = Training(
            poems, Recipe(preset="textbook", seconds=seconds), clock=lambda: clock() - paused
        )
        for point in training:
            if point.step and point.progress >= (len(curve) + 1) / 6 - 1e-3:
                began = clock()
                curve.append((point.seconds, math.exp(training.snapshot().loss(lines))))
                paused += clock() - began
    else:
        began, recipe = clock(), Recipe(seconds=seconds)
        Training(
            poems,
            replace(recipe, arch="ngram") if name == "n-gram" else recipe,
            out=out,
            clock=clock,
        ).finish()
        curve = [(clock() - began, math.exp(load_model(out).loss(lines)))]
    return curve, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024


def plot(curves: dict[str, Curve], path: Path) -> None:
    import plotly.graph_objects as go

    traces = [
        go.Scatter(
            x=[s for s, _ in curve], y=[p for _, p in curve], name=name, mode="lines+markers"
        )
        for name, curve in curves.items()
    ]
    axes = {
        "xaxis": {"type": "log", "title": "seconds"},
        "yaxis": {"type": "log", "title": "held-out perplexity"},
    }
    go.Figure(traces, {"template": "simple_white", **axes}).write_html(path)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", choices=("tang", "song-300", "song-3000", "ci", "all"))
    parser.add_argument("--seconds", type=float, default=450, help="for each peer")
    parser.add_argument(
        "--budgets", type=float, nargs="+", default=[3, 4.5, 7.5, 15, 60], help="for ours"
    )
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--no-textbook", action="store_true")
    parser.add_argument("--plot", type=Path)
    options = parser.parse_args()
    entries = [("Tuiqiao", budget) for budget in options.budgets] + [("n-gram", options.seconds)]
    entries += [
        (name, options.seconds) for name in (*PEERS, *["textbook RNN"] * (not options.no_textbook))
    ]
    curves: dict[str, Curve] = {}
    with (
        tempfile.TemporaryDirectory() as folder,
        multiprocessing.get_context("spawn").Pool(1, maxtasksperchild=1) as pool,
    ):
        pool.apply(prepare, (options.corpus, Path(folder)))
        for name, seconds in entries:
            curve, megabytes = pool.apply(contend, (name, seconds, options.threads, Path(folder)))
            curves.setdefault(name, []).extend(curve)
            at, best = min(curve, key=lambda point: point[1])
            print(
                json.dumps(
                    {
                        "name": name,
                        "budget": seconds,
                        "seconds": round(at, 1),
                        "perplexity": round(best, 1),
                        "peak_mb": megabytes,
                    }
                ),
                flush=True,
            )
    at, target = min(
        (point for name in PEERS for point in curves[name]), key=lambda point: point[1]
    )
    ours = min(
        (seconds for seconds, perplexity in curves["Tuiqiao"] if perplexity <= target), default=None
    )
    print(
        f"The best peer reaches {target:.1f} at {at:.1f} s; "
        + (
            f"ours is there by {ours:.1f} s, {at / ours:.0f}x sooner."
            if ours
            else "ours never does."
        )
    )
    if options.plot:
        plot(curves, options.plot)


if __name__ == "__main__":
    main()
