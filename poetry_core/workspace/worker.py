"""The process that trains for the app. It reads its order as one line of standard input, prints a
JSON line for each event, and stops, keeping its best weights, when standard input closes. That
happens when Stop is pressed, and also when the server dies."""

import json
import os
import signal
import sys
import threading
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from poetry_core.training.recipe import Recipe
from poetry_core.workspace import documents
from poetry_core.workspace.failures import explain

THREADS = min(max((os.cpu_count() or 2) - 1, 1), 4)  # a core is left for the app
_SAMPLE_SHARE = 0.04  # of a run's time, spent on writing sample poems
_GRACE_SECONDS = 20  # from the order to stop until the process ends, whatever it is doing


@dataclass(frozen=True)
class Order:
    corpus: str  # its name, for the run's record
    poems: str  # this, `base` and `out` are paths
    recipe: Recipe
    base: str
    resume: bool
    out: str
    threads: int
    cpu: bool  # even if there is a GPU


def _say(**event: Any) -> None:
    try:
        os.write(1, (json.dumps(event) + "\n").encode())
    except OSError:  # the server is gone; the model must still be saved
        return


def _train(order: Order, stopped: threading.Event, saving: threading.Event) -> None:
    import torch

    from poetry_core.corpus.store import load_poems
    from poetry_core.modelfile.file import load_model
    from poetry_core.training.loop import Training
    from poetry_core.writing.request import Request
    from poetry_core.writing.writer import write

    torch.set_num_threads(order.threads)
    poems = load_poems(Path(order.poems))
    training = Training(
        poems,
        order.recipe,
        base=load_model(order.base) if order.base else None,
        resume=order.resume,
        out=Path(order.out),
        device=torch.device("cpu") if order.cpu else None,
        corpus=order.corpus,
        stopped=stopped,
    )
    lengths = [len(poem.lines[0]) for poem in poems[:500]]
    form = "五绝" if lengths.count(5) > len(lengths) / 2 else "七绝"
    start = "春" if "春" in training.model.vocabulary else training.model.openings[:1]
    prompt = Request(form, start, rules="off", temperature=0.7, seed=1)
    _say(run=asdict(training.run))
    saving.set()
    due = 0.0
    for point in training:
        sample = None
        if point.held_out is not None and (training.seconds >= due or training.run.ending):
            began = training.seconds
            sample = write(training.snapshot(), prompt)[0]
            due = training.seconds + min(training.seconds - began, 0.1) / _SAMPLE_SHARE
        _say(point=asdict(point), sample=sample and (sample.lines, sample.copied))
    _say(ending=training.run.ending)


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the server's to handle
    if hasattr(os, "nice"):
        os.nice(4)  # the app's clicks come first
    order = documents.decode(Order, json.loads(sys.stdin.buffer.readline()))
    stopped, saving = threading.Event(), threading.Event()

    def watch() -> None:
        while os.read(0, 1024):
            pass
        stopped.set()
        if saving.is_set():
            threading.Event().wait(_GRACE_SECONDS)
        os._exit(0)

    import numpy  # noqa: F401 - on Windows its import hangs while another thread reads stdin

    threading.Thread(target=watch, daemon=True).start()
    try:
        _train(order, stopped, saving)
    except Exception as error:
        _say(error=explain(error))
    sys.stderr.flush()
    os._exit(0)  # tearing down torch takes a second that Stop should not wait for


if __name__ == "__main__":
    main()
