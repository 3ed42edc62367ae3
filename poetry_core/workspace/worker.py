"""The process that trains for the app. It loads its libraries, waits for an order on one line of
standard input, and prints a JSON line for each event. It stops, keeping its best weights, when
standard input closes. That happens when Stop is pressed, and also when the server dies."""

import gc
import json
import os
import signal
import sys
import threading
from dataclasses import asdict, dataclass
from functools import cache
from pathlib import Path
from queue import SimpleQueue
from typing import TYPE_CHECKING, Any

from poetry_core.paths import SHIPPED_MODEL
from poetry_core.poem.record import Poem
from poetry_core.training.recipe import FEWEST_POEMS, Recipe
from poetry_core.workspace import documents
from poetry_core.workspace.failures import explain

if TYPE_CHECKING:
    from poetry_core.modelfile.model import Model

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


def _sample(model: "Model", form: str) -> tuple[tuple[str, ...], tuple[bool, ...]]:
    from poetry_core.writing.request import Request
    from poetry_core.writing.writer import write

    start = "春" if "春" in model.vocabulary else model.openings[:1]
    (written,) = write(model, Request(form, start, rules="off", temperature=0.7, seed=1))
    return tuple(written.lines), tuple(written.copied)


@cache
def _shipped() -> "Model":
    from poetry_core.modelfile.file import load_model

    return load_model(SHIPPED_MODEL)


def _base(path: str) -> "Model | None":
    from poetry_core.modelfile.file import load_model

    if not path:
        return None
    return _shipped() if Path(path) == SHIPPED_MODEL else load_model(path)


def _rehearse() -> None:
    """A tiny run loads the libraries and tables that every run needs. Its clock is then not charged
    for them, and as a rule nobody is waiting yet."""
    import torch

    from poetry_core.corpus import phrases
    from poetry_core.training.loop import Training

    torch.set_num_threads(1)
    poems = [Poem(("春眠不觉晓", "处处闻啼鸟", "夜来风雨声", "花落知多少"))] * FEWEST_POEMS
    _sample(Training(poems, Recipe(steps=2)).finish(), "五绝")
    phrases.table()


def _train(order: Order, stopped: threading.Event, saving: threading.Event) -> None:
    import torch

    from poetry_core.corpus.store import load_poems
    from poetry_core.training.loop import Training

    torch.set_num_threads(order.threads)
    poems = load_poems(Path(order.poems))
    training = Training(
        poems,
        order.recipe,
        base=_base(order.base),
        resume=order.resume,
        out=Path(order.out),
        device=torch.device("cpu") if order.cpu else None,
        corpus=order.corpus,
        stopped=stopped,
    )
    gc.freeze()  # so that no collection walks through the libraries and the poems
    gc.enable()
    lengths = [len(poem.lines[0]) for poem in poems[:500]]
    form = "五绝" if lengths.count(5) > len(lengths) / 2 else "七绝"
    _say(run=asdict(training.run))
    saving.set()
    due = 0.0
    for point in training:
        _say(point=asdict(point), ngram=training.run.ngram)  # that is counted after the first
        is_due = training.seconds >= due or training.run.ending
        if is_due and point.held_out is not None and not stopped.is_set():
            began = training.seconds
            _say(sample=(point.seconds, *_sample(training.snapshot(), form)))
            due = training.seconds + min(training.seconds - began, 0.1) / _SAMPLE_SHARE
    _say(run=asdict(training.run))  # now with its ending, and its score on the test poems


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the server's to handle
    if hasattr(os, "nice"):
        os.nice(4)  # the app's clicks come first
    gc.disable()  # loading makes millions of objects and no garbage
    orders: SimpleQueue[bytes] = SimpleQueue()
    stopped, saving = threading.Event(), threading.Event()

    def listen() -> None:
        for row in sys.stdin.buffer:
            orders.put(row)
        stopped.set()
        if saving.is_set():
            threading.Event().wait(_GRACE_SECONDS)
        os._exit(0)

    import numpy  # noqa: F401 - on Windows its import hangs while another thread reads stdin

    threading.Thread(target=listen, daemon=True).start()
    try:
        _rehearse()
        if orders.empty():
            _shipped()  # the order may be to learn a style
        _train(documents.decode(Order, json.loads(orders.get())), stopped, saving)
    except Exception as error:
        _say(error=explain(error))
    sys.stderr.flush()
    os._exit(0)  # tearing down torch takes a second that Stop should not wait for


if __name__ == "__main__":
    main()
