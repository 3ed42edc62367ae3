"""Train the shipped models. Run it again after a stop or a crash and it goes on where it was.

python scripts/train_shipped.py tuiqiao --seconds 6000 --threads 1
python scripts/train_shipped.py tiny
"""

import argparse
import re
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

import numpy as np
import torch

from poetry_core.corpus.download import get
from poetry_core.corpus.poem import FORM_OF_SHAPE, Poem
from poetry_core.models.file import load_model
from poetry_core.paths import SHIPPED_MODEL
from poetry_core.training.loop import Training, recipe_to_resume
from poetry_core.training.recipe import Recipe
from poetry_core.training.splits import split_off_test

MANNERS = ("tang", "song", "李白", "杜甫", "王维", "白居易", "李商隐", "苏轼", "陆游", "杨万里")
# Poems drawn from each shelf for a pass. The run reads widely, then finishes on the verse that it
# will be asked to write. Hymns, elegies and birthday verse are read early and never late.
EARLY = {
    "tang": 4200,
    "tang other": 1300,
    "song": 11000,
    "song other": 2200,
    "ci": 1200,
    "occasional": 1100,
}
LATE = {
    "tang": 11000,
    "tang other": 1300,
    "song": 6000,
    "song other": 200,
    "ci": 1900,
    "occasional": 0,
}
LATE_FROM = 0.7
_OCCASIONAL = re.compile("[偈颂赞挽寿]|生[日辰朝]|帖子|乐章|郊庙|口号|致语")


def shelf(poem: Poem) -> str:
    if poem.era == "ci":
        return "ci"
    if _OCCASIONAL.search(poem.title) or poem.author.startswith("释"):
        return "occasional"
    return poem.era if poem.shape in FORM_OF_SHAPE else f"{poem.era} other"


class Shelves:
    """A curriculum that reads each shelf through before it repeats any poem on it."""

    def __init__(self, poems: Sequence[Poem], seed: int) -> None:
        self.random = np.random.default_rng(seed)
        self.streams = {
            name: self._endless([p for p in poems if shelf(p) == name]) for name in EARLY
        }

    def _endless(self, poems: list[Poem]) -> Iterator[Poem]:
        while True:
            yield from (poems[index] for index in self.random.permutation(len(poems)))

    def __call__(self, _: Sequence[Poem], progress: float) -> list[Poem]:
        mix = LATE if progress >= LATE_FROM else EARLY
        return [
            poem for name, count in mix.items() for poem in islice(self.streams[name], count // 2)
        ]


def train_poet(seconds: float, out: Path) -> None:
    poems, _ = split_off_test(get("tang") + get("song") + get("ci"))
    watched = [poem for poem in poems if shelf(poem) == "tang" and poem.lot % 50 == 1][:400]
    poems = _without(poems, watched)
    base = load_model(out) if out.exists() else None
    recipe = (
        recipe_to_resume(base.runs)
        if base
        else Recipe(
            seconds=seconds,
            embedding=224,
            hidden=448,
            layers=1,
            dropout=0.0,
            batch=2048,
            learning_rate=0.003,
            guided=True,
            manners=MANNERS,
        )
    )
    shelves = Shelves(poems, seed=len(base.runs[-1].points) if base else 0)
    training = Training(
        poems, recipe, base=base, resume=bool(base), out=out, held_out=watched, curriculum=shelves
    )
    for point in training:
        print(point, flush=True)


def _without(poems: list[Poem], others: list[Poem]) -> list[Poem]:
    unwanted = set(others)
    return [poem for poem in poems if poem not in unwanted]


def train_tiny(folder: Path) -> None:
    """Small networks for the Inside tab, started from noise so that their maps show the learning."""
    poems, _ = split_off_test([poem for poem in get("tang") if poem.shape in FORM_OF_SHAPE])
    for arch in ("rnn", "lstm", "transformer"):
        layers = 2 if arch == "transformer" else 1
        recipe = Recipe(
            arch,
            steps=3000,
            batch=768,
            embedding=32,
            hidden=48,
            layers=layers,
            dropout=0.0,
            random_start=True,
        )
        training = Training(poems, recipe, out=folder / f"tiny-{arch}.safetensors")
        training.finish()
        print(arch, f"held-out perplexity {training.run.perplexity:.0f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("which", choices=("tuiqiao", "tiny"))
    parser.add_argument("--seconds", type=float, default=6000)
    parser.add_argument("--threads", type=int, default=torch.get_num_threads())
    parser.add_argument(
        "--out",
        type=Path,
        default=Path(SHIPPED_MODEL.name),
        help="copy it into assets/models when done",
    )
    arguments = parser.parse_args()
    torch.set_num_threads(arguments.threads)
    if arguments.which == "tiny":
        train_tiny(SHIPPED_MODEL.parent)
    else:
        train_poet(arguments.seconds, arguments.out)


if __name__ == "__main__":
    main()
