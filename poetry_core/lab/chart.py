"""Loss curves as the numbers of an SVG picture, which the report's template draws."""

import math
from itertools import cycle
from typing import NamedTuple

from poetry_core.modelfile.history import Point, Run
from poetry_core.text import Text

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
    unit: Text  # of the axis across


def _ticks(low: float, high: float) -> list[float]:
    """Round numbers that reach from `low` to `high` or just beyond."""
    rough = max(high - low, 1e-3) / 6
    unit = 10.0 ** math.floor(math.log10(rough))
    step = next(unit * size for size in (1, 2, 5, 10) if unit * size >= rough)
    first = math.floor(low / step)
    return [step * number for number in range(first, max(math.ceil(high / step), first + 1) + 1)]


def _is_counted(run: Run) -> bool:
    return bool(run.recipe.get("steps") or run.recipe.get("epochs"))


def loss_chart(runs: dict[str, Run]) -> Chart:
    """Runs that were given steps or epochs, not a time, are drawn against their steps."""
    by_steps = all(map(_is_counted, runs.values()))

    def when(point: Point) -> float:
        return point.step if by_steps else point.seconds

    points = [point for run in runs.values() for point in run.points]
    losses = [loss for point in points for loss in (point.loss, point.held_out) if loss is not None]
    across = _ticks(0, max(map(when, points), default=1))
    up = _ticks(min(losses, default=0), max(losses, default=1))

    def x(moment: float) -> float:
        return round(WIDTH * moment / across[-1], 1)

    def y(loss: float) -> float:
        return round(HEIGHT * (up[-1] - loss) / (up[-1] - up[0]), 1)

    def line(run: Run, field: str) -> str:
        known = [point for point in run.points if getattr(point, field) is not None]
        places = [(x(when(point)), y(getattr(point, field))) for point in known]
        if len(run.points) == len(places) == 1:  # an n-gram has one point, and stays at that level
            places.append((WIDTH, places[0][1]))
        return " ".join(f"{left},{top}" for left, top in places)

    curves = [
        Curve(name, colour, line(run, "loss"), line(run, "held_out"))
        for (name, run), colour in zip(runs.items(), cycle(_COLOURS))
    ]
    return Chart(
        curves,
        across=[(x(tick), f"{tick:g}") for tick in across],
        up=[(y(tick), f"{tick:g}") for tick in up],
        unit=Text("steps", "步数") if by_steps else Text("seconds", "秒"),
    )
