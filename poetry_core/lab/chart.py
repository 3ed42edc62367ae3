"""Loss curves as the numbers of an SVG picture, which the report's template draws."""

import math
from collections.abc import Sequence
from itertools import cycle
from typing import NamedTuple

from poetry_core.modelfile.history import Point

WIDTH, HEIGHT = 640, 300
_COLOURS = "#0072b2 #d55e00 #009e73 #cc79a7 #e69f00 #56b4e9 #333333 #8c6d31".split()


class Curve(NamedTuple):
    name: str
    colour: str
    training: str  # "x,y x,y …"
    held_out: str


class Chart(NamedTuple):
    curves: list[Curve]
    across: list[tuple[float, str]]  # each tick's place and label
    up: list[tuple[float, str]]


def _ticks(low: float, high: float) -> list[float]:
    """Round numbers that reach from `low` to `high` or just beyond."""
    rough = max(high - low, 1e-3) / 6
    unit = 10.0 ** math.floor(math.log10(rough))
    step = next(unit * size for size in (1, 2, 5, 10) if unit * size >= rough)
    first = math.floor(low / step)
    return [step * number for number in range(first, max(math.ceil(high / step), first + 1) + 1)]


def loss_chart(runs: dict[str, Sequence[Point]]) -> Chart:
    points = [point for each in runs.values() for point in each]
    losses = [loss for point in points for loss in (point.loss, point.held_out) if loss is not None]
    across = _ticks(0, max((point.seconds for point in points), default=1))
    up = _ticks(min(losses, default=0), max(losses, default=1))

    def x(seconds: float) -> float:
        return round(WIDTH * seconds / across[-1], 1)

    def y(loss: float) -> float:
        return round(HEIGHT * (up[-1] - loss) / (up[-1] - up[0]), 1)

    curves = [
        Curve(
            name,
            colour,
            " ".join(f"{x(p.seconds)},{y(p.loss)}" for p in each if p.loss is not None),
            " ".join(f"{x(p.seconds)},{y(p.held_out)}" for p in each if p.held_out is not None),
        )
        for (name, each), colour in zip(runs.items(), cycle(_COLOURS))
    ]
    return Chart(curves, [(x(t), f"{t:g}") for t in across], [(y(t), f"{t:g}") for t in up])
