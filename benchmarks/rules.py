"""The writer under the checker, and the speed of masked sampling."""

import argparse
import random
import time
from collections.abc import Iterable, Sequence

import torch
from torch import nn

import poetry_core
from poetry_core.corpus.download import get
from poetry_core.modelfile.model import Model
from poetry_core.poem.record import FORMS
from poetry_core.prosody.checker import check
from poetry_core.writing.request import Request
from poetry_core.writing.rulebook import compile_request
from poetry_core.writing.sampling import sample


def passing(poems: Iterable[Sequence[str]]) -> str:
    verdicts = [check(lines).regulated for lines in poems]
    return f"{sum(verdicts)}/{len(verdicts)}"


def unranked(model: Model, request: Request, count: int) -> list[tuple[str, ...]]:
    """Straight from the sampler: no ranking that could hide a failure."""
    rules, generator = compile_request(request), torch.Generator().manual_seed(0)
    return [
        rules.form.split(text)
        for skip in range(0, count, 100)
        for text in sample(model, rules, request, 100, generator, skip)
    ]


def writer(model: Model) -> None:
    tang = get("tang")
    for form in FORMS:
        strict = [
            lines
            for heat in (0, 0.5, 1, 1.5, 2)
            for lines in unranked(model, Request(form, temperature=heat, top_k=0), 200)
        ]
        free = unranked(model, Request(form, rules="off"), 300)
        real = random.Random(0).sample([poem.lines for poem in tang if poem.form == form], 1000)
        print(
            form,
            "strict",
            passing(strict),
            "unmasked",
            passing(free),
            "Tang",
            passing(real),
            flush=True,
        )


def speed() -> None:
    model = poetry_core.train(
        [poem for poem in get("tang") if poem.form in FORMS], preset="textbook", steps=30
    )
    size = model.vocabulary.size
    torch.set_grad_enabled(False)
    embedding, rnn, output = (
        nn.Embedding(size, 128),
        nn.RNN(128, 256, 2, batch_first=True),
        nn.Linear(256, size),
    )
    began = time.process_time()
    for _ in range(200):
        token, state = torch.tensor([[1]]), None
        for _ in range(27):
            hidden, state = rnn(embedding(token), state)
            token = torch.multinomial((output(hidden[:, -1]) / Request.temperature).softmax(1), 1)
    theirs = 200 / (time.process_time() - began)
    began = time.process_time()
    ours = len(unranked(model, Request("七绝"), 1000)) / (time.process_time() - began)
    print(
        f"七绝 a second: one at a time {theirs:.0f}, strict batches {ours:.0f}, {ours / theirs:.1f}x"
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=("writer", "speed"))
    options = parser.parse_args()
    torch.set_num_threads(1)
    if options.only in (None, "writer"):
        writer(poetry_core.load())
    if options.only in (None, "speed"):
        speed()
