"""Train the shipped model. Run it again after a stop or a crash and it goes on where it was, with
its optimisers' state.

    python scripts/train_shipped.py --legs 8000 7500 --threads 1

A run is one or more legs, given in seconds. In each the rate rises, then falls to zero, so a leg
ends on a finished model, and adding a leg to the command trains that model further. The result is
tuiqiao.safetensors in --folder; copy it into assets/models. To train the shipped model further
without its optimisers' state, first copy it into an empty --folder.
"""

import argparse
import math
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from time import perf_counter
from typing import NamedTuple

import numpy as np
import torch

from poetry_core.corpus.download import get
from poetry_core.modelfile.file import load_model, save_model
from poetry_core.modelfile.fingerprint import make_fingerprint
from poetry_core.modelfile.history import Point, Run
from poetry_core.modelfile.model import Model
from poetry_core.models.batch import Prompt, group_by_length, make_batch
from poetry_core.models.config import PLAIN_MANNER, NetworkConfig
from poetry_core.models.vocabulary import BLANK
from poetry_core.paths import SHIPPED_MODEL, replacing
from poetry_core.poem.record import Poem
from poetry_core.training.data import Data
from poetry_core.training.film import take_frame
from poetry_core.training.hints import add_hints, draw_prompt
from poetry_core.training.softmax import Sampler, sampled_loss
from poetry_core.training.start import starting_model
from scripts.muon import Muon
from scripts.shelves import Shelves, shelf_of, teaching_poems
from scripts.splits import split_off_test

CONFIG = NetworkConfig(
    "transformer",
    embedding=256,
    hidden=256,
    layers=4,
    without=("shortcut", "followers"),
    pairs=130_000,
    modern=True,
    guided=True,
    titled=True,
    manners=(
        "tang",
        "song",
        "李白",
        "杜甫",
        "王维",
        "白居易",
        "李商隐",
        "苏轼",
        "陆游",
        "杨万里",
        PLAIN_MANNER,
    ),
)
GROUP = 1000  # characters in a group of poems of about one length
SAMPLED = 500
WARM_UP, FALLING = 0.015, 0.8  # shares of a leg
SAVE_SECONDS = 240
FILM = (0, 3, 10, 30, 100, 300, 1000, 3000)  # the steps at which the vectors are filmed

Example = tuple[Poem, Prompt]


@dataclass
class Place:
    """How far the run has come."""

    step: int = 0
    seconds: float = 0.0
    characters: int = 0
    points: list[dict] = field(default_factory=list)


class Leg(NamedTuple):
    """The leg that a run is in. A network that already knows much learns best from larger, gentler
    steps, so the legs after the first take those."""

    number: int
    progress: float

    @property
    def groups(self) -> int:
        return 8 if self.number else 4  # in a step

    @property
    def rate(self) -> float:
        """As a share of the optimisers' peak rates."""
        share = min(self.progress / WARM_UP + 0.02, 1, (1 - self.progress) / FALLING)
        return share * (0.7 if self.number else 1)


def leg_at(seconds: float, legs: Sequence[float]) -> Leg:
    for number, length in enumerate(legs):
        if seconds < length:
            return Leg(number, seconds / length)
        seconds -= length
    return Leg(len(legs) - 1, 1.0)


def grouped(examples: list[Example], random: np.random.Generator) -> Iterator[list[Example]]:
    """Poems of one length, with prompts of one length, so that next to nothing is padding."""
    by_prompt = sorted(examples, key=lambda pair: len(pair[1].text))
    groups = group_by_length([len(poem.text) for poem, _ in by_prompt], GROUP)
    for number in random.permutation(len(groups)):
        yield [by_prompt[index] for index in groups[number]]


class LongRun:
    def __init__(self, data: Data, config: NetworkConfig, folder: Path, device: str) -> None:
        torch.manual_seed(0)
        self.data, self.folder, self.place = data, folder, Place()
        self.model = starting_model(data, config, None, random_start=False)
        self.network = self.model.network.to(device)
        self.half = device == "cuda" and torch.cuda.is_bf16_supported()
        teaching = teaching_poems()
        self.model.fingerprints.append(
            make_fingerprint([line for p in teaching for line in p.lines])
        )
        self.shelves = Shelves([*data.poems, *teaching])
        self.sampler = Sampler(data.frequencies, SAMPLED)
        named = dict(self.network.named_parameters())
        pairs = named.pop("pairs.table")
        matrices = [
            named.pop(name)
            for name, value in list(named.items())
            if ".blocks." in name and name.endswith("weight") and value.ndim == 2
        ]
        self.dense = [*matrices, *named.values()]
        self.optimisers = [
            Muon(matrices, lr=0.015, weight_decay=0.04),
            torch.optim.AdamW(named.values(), 0.004, (0.9, 0.98), 1e-10, 0.01, fused=True),
            torch.optim.Adagrad([pairs], lr=0.1, eps=1e-9),  # it touches only the rows in use
        ]
        if (folder / "state.pt").exists():
            self.restore()
        elif (folder / SHIPPED_MODEL.name).exists():
            self.take_up(load_model(folder / SHIPPED_MODEL.name))

    def take_up(self, saved: Model) -> None:
        """Go on from a model file alone. The optimisers and the shelves start afresh."""
        if saved.vocabulary.characters != self.model.vocabulary.characters:
            raise SystemExit("That model was trained on other poems.")
        self.network.load_state_dict(saved.network.state_dict())
        self.model.frames, self.model.frame_steps = saved.frames, saved.frame_steps
        points = saved.runs[-1].points
        characters = round(points[-1].epochs * len(self.data.tokens))
        self.place = Place(
            points[-1].step, points[-1].seconds, characters, list(map(asdict, points))
        )

    def restore(self) -> None:
        state = torch.load(self.folder / "state.pt", "cpu", weights_only=True)
        self.network.load_state_dict(state["network"])
        for optimiser, saved in zip(self.optimisers, state["optimisers"], strict=True):
            optimiser.load_state_dict(saved)
        self.place = Place(**state["place"])
        self.shelves.taken |= state["taken"]
        self.model.frames, self.model.frame_steps = state["film"]
        torch.manual_seed(self.place.step)

    def save(self, legs: Sequence[float], losses: list[float]) -> None:
        data, place = self.data, self.place
        self.network.eval()
        point = Point(
            step=place.step,
            seconds=round(place.seconds, 2),
            epochs=round(place.characters / len(data.tokens), 4),
            progress=round(min(place.seconds / sum(legs), 1), 4),
            loss=round(float(np.mean(losses)), 4),
            held_out=round(self.model.loss([poem.lines for poem in data.held_out]), 4),
            gradient_norm=None,
            speed=round(place.characters / place.seconds),
        )
        place.points.append(asdict(point))
        print(point, f"perplexity {math.exp(point.held_out):.1f}", flush=True)
        recipe = {"arch": self.model.config.arch, "seconds": sum(legs)}
        run = Run(recipe, len(data.poems), len(data.tokens), len(data.held_out), data.yardstick)
        run.corpus, run.plan = "tang song ci", {"config": asdict(self.model.config)}
        run.parameters = sum(weights.numel() for weights in self.network.parameters())
        run.points = [Point(**saved) for saved in place.points]
        run.ending = "finished"  # only this script can take it further
        self.model.runs = [run]
        save_model(self.model, self.folder / SHIPPED_MODEL.name)
        state = {
            "network": self.network.state_dict(),
            "optimisers": [optimiser.state_dict() for optimiser in self.optimisers],
            "place": asdict(place),
            "taken": self.shelves.taken,
            "film": (self.model.frames, self.model.frame_steps),
        }
        with replacing(self.folder / "state.pt") as scratch:
            torch.save(state, scratch)

    def groups(self, legs: Sequence[float], random: np.random.Generator) -> Iterator[list[Example]]:
        while True:
            poems = self.shelves.next_round(*leg_at(self.place.seconds, legs))
            config = self.model.config
            yield from grouped(
                [(poem, draw_prompt(poem, config, random)) for poem in poems], random
            )

    def learn_from(self, group: list[Example], random: np.random.Generator) -> float:
        poems, prompts = zip(*group, strict=True)
        batch = make_batch([poem.lines for poem in poems], self.model.vocabulary)
        batch, given_away = add_hints(batch, prompts, self.model, random)
        counted = (batch.tokens != BLANK) & ~given_away
        self.place.characters += sum(len(poem.text) for poem in poems)
        return sampled_loss(self.network, batch, counted, self.sampler, self.half)

    def update(self, leg: Leg) -> None:
        torch.nn.utils.clip_grad_norm_(self.dense, 1.0 * leg.groups)
        for optimiser in self.optimisers:
            for group in optimiser.param_groups:
                group["lr"] = leg.rate * group.setdefault("peak", group["lr"])
            optimiser.step()
            optimiser.zero_grad()

    def train(self, legs: Sequence[float]) -> None:
        place, losses = self.place, []
        random = np.random.default_rng(place.step)
        groups, saved_at = self.groups(legs, random), place.seconds
        while place.seconds < sum(legs):
            began = perf_counter()
            if place.step in FILM:
                take_frame(self.model, place.step)
            self.network.train()
            leg = leg_at(place.seconds, legs)
            losses += [self.learn_from(next(groups), random) for _ in range(leg.groups)]
            self.update(leg)
            place.step += 1
            place.seconds += perf_counter() - began
            if place.seconds >= sum(legs):
                take_frame(self.model, place.step)
            if place.seconds >= min(saved_at + SAVE_SECONDS, sum(legs)):
                self.save(legs, losses)
                losses, saved_at = [], place.seconds


def reading_matter() -> Data:
    """Everything but the test poems. 400 more Tang poems are kept out, to watch the run by."""
    poems, _ = split_off_test(get("tang") + get("song") + get("ci"))
    watched = [poem for poem in poems if poem.lot % 50 == 1 and shelf_of(poem) == "tang"][:400]
    unwanted = set(watched)
    return Data([poem for poem in poems if poem not in unwanted], None, watched)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--legs", type=float, nargs="+", required=True, metavar="SECONDS")
    parser.add_argument("--threads", type=int, default=torch.get_num_threads())
    parser.add_argument("--device", default="cuda" if torch.cuda.is_available() else "cpu")
    parser.add_argument("--folder", type=Path, default=Path("checkpoints"))
    arguments = parser.parse_args()
    torch.set_num_threads(arguments.threads)
    torch.set_flush_denormal(True)  # attention makes tiny numbers, which processors are slow at
    torch.sparse.check_sparse_tensor_invariants.disable()
    arguments.folder.mkdir(exist_ok=True)
    LongRun(reading_matter(), CONFIG, arguments.folder, arguments.device).train(arguments.legs)


if __name__ == "__main__":
    main()
