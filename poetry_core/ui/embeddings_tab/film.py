"""The map of a model's commonest characters, played through its training."""

from collections.abc import Sequence
from typing import Any

import gradio as gr
import numpy as np

from poetry_core.embeddings import projection
from poetry_core.embeddings.space import Floats
from poetry_core.embeddings.thesaurus import category
from poetry_core.modelfile.model import Model
from poetry_core.text import InputError, Text
from poetry_core.ui.controls import Updates
from poetry_core.ui.embeddings_tab.scatter import HOVER, group_of
from poetry_core.ui.embeddings_tab.shared import TONES
from poetry_core.ui.figures import COLOURS, GREY, axis, figure, rounded
from poetry_core.ui.markup import hint, html, plotted, source_line, t
from poetry_core.ui.meanings import glossed
from poetry_core.ui.menus import label_of
from poetry_core.ui.panel import Page, Panel
from poetry_core.ui.view import Figure, parts, view
from poetry_core.ui.visit import Visit
from poetry_core.ui.widgets import one_of

_CASTS = {
    "category": Text("colours, numbers, directions and land", "颜色、数目、方位与地理"),
    "tone": Text("all the commonest, by tone", "全部常用字，按平仄"),
}
_GROUPS = ("颜色", "数目", "方位", "地理")
_ABOUT = {
    "category": hint(
        "Four kinds of common character as training went on, with the direction of tone taken out. We chose and coloured them; the model was never told which is which.",
        "四类常用字在训练中的位置，已去掉平仄的方向。字是我们挑选并着色的，模型从未得知哪个字属于哪一类。",
    ),
    "tone": hint(
        "The commonest characters as training went on, in the model's raw table. Verse makes tone the first thing worth knowing.",
        "最常用的字在训练中的位置，用的是模型的原始词表。对写诗来说，平仄是最先值得学会的事。",
    ),
}
_START = hint(
    "The tiny models begin as noise. A model that begins from neighbour counts already has some order in its first frame; Advanced can start it from noise.",
    "几个小模型从随机噪声开始。从邻居计数开始的模型，第一帧就已有些条理；可在“高级”里改为从噪声开始。",
)
_MOTION = {
    "mode": "immediate",
    "frame": {"duration": 900, "redraw": False},
    "transition": {"duration": 700},
}
_FEWEST = 3  # characters worth filming


def cast_of(model: Model, colouring: str) -> tuple[list[str], Floats]:
    """The characters to show, and where each is in each frame."""
    vectors = model.frames.numpy()
    tokens = list(model.vocabulary.characters[: vectors.shape[1]])
    if colouring == "tone":
        return tokens, projection.film(vectors)
    rows = [row for row, token in enumerate(tokens) if category(token) in _GROUPS]
    if len(rows) < _FEWEST:
        raise InputError(
            "Too few of this model's commonest characters are of these kinds. Show them all instead.",
            "这个模型的常用字里，这几类字太少，请改看全部常用字。",
        )
    meanings = projection.meanings(vectors, tokens)
    return [tokens[row] for row in rows], projection.film(meanings[:, rows])


def _trace(label: Text, tokens: list[str], colour: str, size: int) -> dict[str, Any]:
    """The marker is too small to see, except in the legend."""
    return {
        "type": "scatter",
        "mode": "markers+text",
        "name": plotted(label),
        "text": tokens,
        "textfont": {"color": colour, "size": size},
        "marker": {"color": colour, "size": 0.1},
        "customdata": tokens,
        "hovertext": [plotted(glossed(token)) for token in tokens],
        "hovertemplate": HOVER,
    }


def _player(steps: Sequence[int]) -> dict[str, Any]:
    """The layout of a ▶ button, and of a slider with a stop for each frame."""
    stops = [
        {"label": f"{step:,}", "method": "animate", "args": [[str(index)], _MOTION]}
        for index, step in enumerate(steps)
    ]
    slider = {
        "steps": stops,
        "x": 0.12,
        "len": 0.88,
        "bgcolor": GREY,
        "currentvalue": {"prefix": plotted(Text("step ", "步数 "))},
    }
    play = {
        "type": "buttons",
        "x": 0.08,
        "y": -0.08,
        "showactive": False,
        "font": {"color": COLOURS[0]},
        "buttons": [{"label": "▶", "method": "animate", "args": [None, _MOTION]}],
    }
    return {"sliders": [slider], "updatemenus": [play]}


def _places(frame: Floats, rows: list[int]) -> dict[str, Any]:
    return {"x": rounded(frame[rows, 0]), "y": rounded(frame[rows, 1])}


def _film(name: str, model: Model, colouring: str) -> Figure:
    tokens, frames = cast_of(model, colouring)
    in_order = TONES.values() if colouring == "tone" else ()  # so they are coloured as on the map
    groups: dict[Text, list[int]] = {label: [] for label in in_order}
    for row, token in enumerate(tokens):
        groups.setdefault(group_of(token, colouring), []).append(row)
    size = 15 if colouring == "tone" else 20
    traces = [
        _trace(label, [tokens[row] for row in rows], colour, size) | _places(frames[0], rows)
        for (label, rows), colour in zip(groups.items(), COLOURS, strict=False)
    ]
    stills = [
        {"name": str(index), "data": [_places(frame, rows) for rows in groups.values()]}
        for index, frame in enumerate(frames)
    ]
    reach = float(np.abs(frames).max()) * 1.05 + 1e-6
    side = axis(range=[-reach, reach], showticklabels=False)
    legend = {"orientation": "h", "y": 1.06, "itemsizing": "constant"}
    player = _player(model.frame_steps)
    drawing = figure(name, traces, 520, legend=legend, xaxis=side, yaxis=side, **player)
    return drawing | {"frames": stills}


class Film:
    def __init__(self, page: Page) -> None:
        label = t("Play the training, from noise to structure", "回放训练：从噪声到条理")
        with gr.Accordion(label, open=False):
            self.cast = one_of("film-cast", t("Show", "显示"), _CASTS, "category")
            self.screen = view("film")
        Panel(page, self.draw, [self.screen], [self.cast])

    def draw(self, visit: Visit) -> Updates:
        if len(visit.model.frames) < 2:
            none = hint("This model has no film of its training.", "这个模型没有训练过程可放。")
            return {self.screen: parts(none)}
        colouring = visit[self.cast]
        film = _film(f"{visit.model_ref} {colouring}", visit.model, colouring)
        foot = html(_START, source_line(label_of(visit.model_ref)))
        return {self.screen: parts(_ABOUT[colouring], film, foot)}
