"""A run's losses and gradients as figures."""

from collections import Counter

from poetry_core.modelfile.history import Run
from poetry_core.text import Text
from poetry_core.ui.figures import COLOURS, GREY, axis, curve, lines
from poetry_core.ui.markup import joined
from poetry_core.ui.menus import label_of
from poetry_core.ui.view import Figure
from poetry_core.workspace.refs import Ref

_SECONDS = Text("seconds", "秒")


def _series(run: Run, field: str) -> tuple[list[float], list[float]]:
    points = [point for point in run.points if getattr(point, field) is not None]
    return [point.seconds for point in points], [getattr(point, field) for point in points]


def _references(runs: list[Run]) -> list[Figure]:
    """What counting achieves, if all the runs were measured alike."""
    if len({run.yardstick for run in runs}) != 1:
        return []
    span = [0, max(run.points[-1].seconds for run in runs)]
    references = (
        (Text("unigram", "单字频率"), runs[0].unigram, "dot"),
        (Text("n-gram", "n-gram"), runs[0].ngram, "dash"),
    )
    return [
        curve(label, span, [loss, loss], GREY, dash=dash, width=1.5)
        for label, loss, dash in references
        if loss is not None
    ]


def _both_losses(run: Run) -> list[Figure]:
    return [
        curve(Text("training", "训练集"), *_series(run, "loss"), COLOURS[1], width=1.5),
        _held_out(Text("held out", "留出集"), run, COLOURS[0]),
    ]


def _held_out(label: Text, run: Run, colour: str) -> Figure:
    return curve(label, *_series(run, "held_out"), colour, "lines+markers", width=2.5)


def _overlaid(runs: dict[Ref, Run]) -> list[Figure]:
    """Runs that differ in their seeds alone share a colour, and one entry of the legend."""
    seeds = Counter(run.trial for run in runs.values())
    colours: dict[str, str] = {}
    traces = []
    for model, run in runs.items():
        trial = run.trial
        legend = {"legendgroup": trial, "showlegend": trial not in colours}
        colour = colours.setdefault(trial, COLOURS[len(colours) % len(COLOURS)])
        others = seeds[trial] - 1
        label = joined(label_of(model), f"(+{others})" if others else "", between=" ")
        traces.append(_held_out(label, run, colour) | legend)
    return traces


def loss_figure(runs: dict[Ref, Run]) -> Figure:
    """One run with both its losses, or several runs' held-out losses."""
    traces = _overlaid(runs) if len(runs) > 1 else _both_losses(*runs.values())
    traces += _references(list(runs.values()))
    loss = axis(Text("loss (nats a character)", "损失（每字奈特）"))
    return lines(str(next(iter(runs))), traces, axis(_SECONDS), loss, 340)


def gradient_figure(model: Ref, run: Run) -> Figure:
    label = Text("gradient norm", "梯度范数")
    trace = curve(label, *_series(run, "gradient_norm"), COLOURS[3], width=1.5)
    return lines(str(model), [trace], axis(_SECONDS), axis(label, rangemode="tozero"), 150)
