"""The map of a model's commonest characters, played through its training."""

from typing import Any

import gradio as gr
import numpy as np

from poetry_core.embeddings import projection
from poetry_core.modelfile.model import Model
from poetry_core.text import Text
from poetry_core.ui.controls import Updates
from poetry_core.ui.embeddings_tab.shared import TONES, tone_of
from poetry_core.ui.figures import COLOURS, GREY, axis, figure, rounded
from poetry_core.ui.markup import hint, plotted, source_line, t
from poetry_core.ui.menus import label_of
from poetry_core.ui.panel import Page, Panel
from poetry_core.ui.view import Figure, parts, view
from poetry_core.ui.visit import Visit

_ABOUT = hint(
    "The commonest characters as training went on, level tones in red and oblique in blue. The tiny models begin as noise. Others begin from neighbour counts, so their first frame already has some order, unless you start them from noise under Advanced.",
    "最常用的字在训练中的位置，红色是平声，蓝色是仄声。几个小模型从随机噪声开始；其他模型从邻居计数开始，第一帧就已有些条理，除非在“高级”里选择从噪声开始。",
)


def _film(name: str, model: Model) -> Figure:
    frames = projection.film(model.frames.numpy())
    tokens = model.vocabulary.characters[: frames.shape[1]]
    colour_of = dict(zip(TONES.values(), COLOURS, strict=False))
    colours = [colour_of.get(tone_of(token), GREY) for token in tokens]
    stills: list[dict[str, Any]] = [
        {"name": str(index), "data": [dict(zip("xy", rounded(frame.T), strict=True))]}
        for index, frame in enumerate(frames)
    ]
    motion = {
        "mode": "immediate",
        "frame": {"duration": 900, "redraw": False},
        "transition": {"duration": 700},
    }
    steps = [
        {"label": f"{step:,}", "method": "animate", "args": [[str(index)], motion]}
        for index, step in enumerate(model.frame_steps)
    ]
    reach = float(np.abs(frames).max()) * 1.05 + 1e-6
    drawing = figure(
        name,
        [
            {
                "type": "scatter",
                "mode": "text",
                "text": list(tokens),
                "textfont": {"color": colours, "size": 15},
                "hoverinfo": "text",
                **stills[0]["data"][0],
            }
        ],
        520,
        xaxis=axis(range=[-reach, reach], showticklabels=False),
        yaxis=axis(range=[-reach, reach], showticklabels=False),
        sliders=[
            {
                "steps": steps,
                "x": 0.12,
                "len": 0.88,
                "currentvalue": {"prefix": plotted(Text("step ", "步数 "))},
            }
        ],
        updatemenus=[
            {
                "type": "buttons",
                "x": 0.08,
                "y": -0.08,
                "showactive": False,
                "buttons": [{"label": "▶", "method": "animate", "args": [None, motion]}],
            }
        ],
    )
    return drawing | {"frames": stills}


class Film:
    def __init__(self, page: Page) -> None:
        label = t("Play the training, from noise to structure", "回放训练：从噪声到条理")
        with gr.Accordion(label, open=False):
            self.screen = view("film")
        Panel(page, self.draw, [self.screen])

    def draw(self, visit: Visit) -> Updates:
        if len(visit.model.frames) < 2:
            none = hint("This model has no film of its training.", "这个模型没有训练过程可放。")
            return {self.screen: parts(none)}
        film = _film(str(visit.model_ref), visit.model)
        return {self.screen: parts(_ABOUT, film, source_line(label_of(visit.model_ref)))}
