"""The checker on real poems, the writer under the checker, and the speed of masked sampling."""

import json
import random
import time
from collections import Counter
from collections.abc import Iterable, Sequence

import material
import torch
from torch import nn

import poetry_core
from poetry_core.corpus.download import get
from poetry_core.corpus.reader import read
from poetry_core.modelfile.model import Model
from poetry_core.poem.record import FORMS
from poetry_core.prosody.books import BOOKS, book
from poetry_core.prosody.checker import check
from poetry_core.prosody.forms import named_form
from poetry_core.prosody.tunes import find_tune, tunes
from poetry_core.writing.request import Request
from poetry_core.writing.rulebook import compile_request
from poetry_core.writing.sampling import sample
from scripts.splits import is_held_out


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


def checker(anthology: dict) -> None:
    counts = Counter("".join(poem.text for poem in get("tang") + get("song")))
    for name in BOOKS:
        print(
            f"{name} covers {sum(n for c, n in counts.items() if book(name).readings(c)) / counts.total():.2%}"
        )
    for section in anthology["content"]:
        poems = read(text=json.dumps(section), keep_all=True).poems
        print("Three Hundred Tang Poems,", section["type"], passing(poem.lines for poem in poems))
        print(
            *(
                f"  {poem.title}: {passing([poem.lines])}\n"
                for poem in poems
                if "黄鹤一去" in poem.text
            ),
            end="",
        )
    shuffle = random.Random(0).sample
    tang = [poem for poem in get("tang") if poem.form in FORMS]
    print(
        "shuffled:",
        passing(
            named_form(p.form).split("".join(shuffle(p.text, len(p.text))))
            for p in shuffle(tang, 5000)
        ),
    )
    held_out = [
        (p, tune)
        for p in get("ci")
        if is_held_out(p) and (tune := find_tune(p.tune)) and p.shape == tune.shape
    ]
    verdicts = [check(poem.lines, form=tune.name) for poem, tune in held_out]
    faults = Counter(fault.rule for verdict in verdicts for fault in verdict.faults)
    fixed, rhymes = (
        sum(len(v.pattern) - v.pattern.count("中") for v in verdicts),
        sum(len(v.rhyme_positions) for v in verdicts),
    )
    print(
        f"{len(tunes())} tunes, {len(verdicts)} held-out ci: {1 - faults['平仄'] / fixed:.1%} of fixed tones and "
        f"{1 - faults['出韵'] / rhymes:.1%} of rhymes agree; {sum(v.regulated for v in verdicts) / len(verdicts):.0%} have no fault"
    )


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
    parser = material.parser(__doc__)
    parser.add_argument("--only", choices=("checker", "writer", "speed"))
    options = parser.parse_args()
    torch.set_num_threads(1)
    if options.only in (None, "checker"):
        checker(material.member(options.archive, "tangshisanbaishou.json"))
    if options.only in (None, "writer"):
        writer(poetry_core.load())
    if options.only in (None, "speed"):
        speed()
