"""Train data/taste.safetensors, the learned part of the critic, on scripts/ratings.tsv.

    python scripts/train_taste.py

Each row is a poem from our own search, as a large language model rated it: a grade for each line (0
nonsense, 1 out of place, 2 flat, 3 good), the poem's quality from 1 to 5, and the characters at fault.
It first trains without a fifth of the requests and reports on those, then on all.
"""

import csv
import zlib
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
import torch.nn.functional as F
from safetensors.torch import save_file
from torch import Tensor, nn

from poetry_core.modelfile.file import load_model
from poetry_core.modelfile.model import Model
from poetry_core.paths import SHIPPED_MODEL
from poetry_core.writing.taste import TASTE, WIDTH, Taste, counts_in, places_in
from poetry_core.writing.usage import pair_keys_of, usage_of

RATINGS = Path(__file__).with_name("ratings.tsv")
PASSES, BATCH = 10, 64
USUAL_GRADE, USUAL_QUALITY = 2.0, 3.0  # of a line and a poem that are worth nothing either way


class Rated(NamedTuple):
    """Each tensor has a row for each of the poem's characters."""

    request: str
    quality: float
    grades: list[float]  # for each line
    lengths: list[int]
    tokens: Tensor
    places: Tensor
    counts: Tensor
    is_fault: Tensor


def rated(row: dict[str, str], model: Model) -> Rated:
    lines, grades = row["lines"].split(), list(map(float, row["grades"]))
    text, shape = "".join(lines), tuple(map(len, lines))
    is_fault = []
    for line, grade in zip(lines, grades, strict=True):
        for fault in row["faults"].split() if grade < USUAL_GRADE else ():
            line = line.replace(fault, "?" * len(fault))
        is_fault += [character == "?" for character in line]
    return Rated(
        request=row["request"],
        quality=float(row["quality"]),
        grades=grades,
        lengths=list(shape),
        tokens=torch.from_numpy(model.vocabulary.encode(text)).long(),
        places=places_in(shape),
        counts=counts_in(usage_of([text], shape, len(text), pair_keys_of([])))[0],
        is_fault=torch.tensor(is_fault).float(),
    )


def means(values: Tensor, lengths: list[int]) -> Tensor:
    """Of each run of that many values."""
    return torch.segment_reduce(values, "mean", lengths=torch.tensor(lengths))


def loss_on(poems: list[Rated], taste: Taste, project: nn.Linear, meanings: Tensor) -> Tensor:
    tokens, places, counts, is_fault = (
        torch.cat([getattr(poem, part) for poem in poems])
        for part in ("tokens", "places", "counts", "is_fault")
    )
    fault, worth = taste(project(F.dropout(meanings[tokens], 0.3)), places, counts)
    worth = 7 * worth  # as if a whole line were like it
    grades = USUAL_GRADE + means(worth, [length for poem in poems for length in poem.lengths])
    qualities = USUAL_QUALITY + 1.2 * means(worth, [len(poem.tokens) for poem in poems])
    return (
        5 * F.binary_cross_entropy_with_logits(fault, is_fault)
        + F.mse_loss(grades, torch.tensor([grade for poem in poems for grade in poem.grades]))
        + F.mse_loss(qualities, torch.tensor([poem.quality for poem in poems]))
    )


def train(poems: list[Rated], model: Model) -> Taste:
    """A character's vector is a learned view of the shipped model's own, so what the ratings say of
    one character reaches those like it."""
    torch.manual_seed(0)
    meanings = 0.3 * model.network.vectors()
    taste, project = Taste(len(meanings)), nn.Linear(meanings.shape[1], WIDTH, bias=False)
    nn.init.normal_(taste.verdict.weight, std=0.05)
    taste.verdict.bias.data = torch.tensor([-2.5, 0.0])  # few characters are at fault
    optimiser = torch.optim.AdamW([*taste.parameters(), *project.parameters()], weight_decay=0.1)
    batches = [part for _ in range(PASSES) for part in torch.randperm(len(poems)).split(BATCH)]
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 0.005, len(batches), pct_start=0.1)
    for batch in batches:
        loss_on([poems[index] for index in batch], taste, project, meanings).backward()
        optimiser.step()
        optimiser.zero_grad()
        schedule.step()
    taste.characters = project(meanings).detach()
    for token, character in enumerate(model.vocabulary.characters, 1):
        if ord(character) < len(taste.rows):
            taste.rows[ord(character)] = token
    return taste


@torch.no_grad()
def agreement(taste: Taste, poems: list[Rated]) -> float:
    """The correlation of worth with rated quality, among the poems for one request."""
    by_request = defaultdict(list)
    for poem in poems:
        _, worth = taste(taste.characters[poem.tokens], poem.places, poem.counts)
        by_request[poem.request].append((float(worth.mean()), poem.quality))
    centred = np.concatenate([pairs - np.mean(pairs, 0) for pairs in by_request.values()])
    return float(np.corrcoef(centred.T)[0, 1])


def is_held_out(poem: Rated) -> bool:
    return zlib.crc32(poem.request.encode()) % 5 == 0


def main() -> None:
    model = load_model(SHIPPED_MODEL)
    with RATINGS.open(encoding="utf-8", newline="") as file:
        rows = csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE)
        poems = [rated(row, model) for row in rows]
    trial = train([poem for poem in poems if not is_held_out(poem)], model)
    held_out = list(filter(is_held_out, poems))
    print(f"Correlation on {len(held_out)} of {len(poems)} poems: {agreement(trial, held_out):.2f}")
    weights = train(poems, model).state_dict()
    save_file(weights | {"characters": weights["characters"].half()}, TASTE)


if __name__ == "__main__":
    main()
