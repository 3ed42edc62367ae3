"""The process that trains for the app. It reads its order as one line of standard input, prints a
JSON line for each event, and stops, keeping its best weights, when standard input closes. That
happens when Stop is pressed, and also when the server dies."""

import json
import os
import signal
import sys
import threading
from dataclasses import asdict
from pathlib import Path
from typing import Any

_SAMPLE_SHARE = 0.04  # of a run's time, spent on writing sample poems
_GRACE_SECONDS = 20  # from the order to stop until the process ends, whatever it is doing


def _say(**event: Any) -> None:
    try:
        os.write(1, (json.dumps(event) + "\n").encode())
    except OSError:  # the server is gone; the model must still be saved
        return


def _train(order: dict[str, Any], stopped: threading.Event, saving: threading.Event) -> None:
    import torch
    from pydantic import TypeAdapter

    from poetry_core.corpus.store import load_poems
    from poetry_core.modelfile.file import load_model
    from poetry_core.training.loop import Training
    from poetry_core.training.recipe import Recipe
    from poetry_core.writing.request import Request
    from poetry_core.writing.writer import write

    torch.set_num_threads(order["threads"])
    poems = load_poems(Path(order["poems"]))
    training = Training(
        poems,
        TypeAdapter(Recipe).validate_python(order["recipe"]),
        base=load_model(order["base"]) if order["base"] else None,
        resume=order["resume"],
        out=Path(order["out"]),
        device=torch.device("cpu") if order["cpu"] else None,
        corpus=order["corpus"],
        stopped=stopped,
    )
    form = (
        "五绝"
        if 2 * sum(len(poem.lines[0]) == 5 for poem in poems[:500]) > len(poems[:500])
        else "七绝"
    )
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
    from poetry_core.text import InputError, Text

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the server's to handle
    if hasattr(os, "nice"):
        os.nice(4)  # the app's clicks come first
    order = json.loads(sys.stdin.buffer.readline())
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
    except InputError as error:
        _say(error=error.text)
    except OSError as error:
        _say(
            error=Text(
                f"The model could not be saved ({error.strerror}). Its last checkpoint is kept.",
                f"模型无法保存（{error.strerror}），已保留上一个检查点。",
            )
        )
    sys.stderr.flush()
    os._exit(0)  # tearing down torch takes a second that Stop should not wait for


if __name__ == "__main__":
    main()
