"""The map of a model's commonest characters, played through its training."""

from typing import Any

import numpy as np

from poetry_core.embeddings import projection
from poetry_core.text import Text
from poetry_core.ui.embeddings_tab.shared import TONES, tone_of
from poetry_core.ui.figures import COLOURS, GREY, axis, figure, rounded
from poetry_core.ui.markup import hint, plotted
from poetry_core.ui.view import (
    Parts,
    parts,
)
from poetry_core.workspace.workspace import Workspace


def show(workspace: Workspace, model: str) -> Parts:
    chosen = workspace.model(model)
    if len(chosen.frames) < 2:
        return parts(
            hint(
                "This model was counted, not trained, so there is no film.",
                "这个模型是数出来的，没有训练过程可放。",
            )
        )
    frames = projection.film(chosen.frames.numpy())
    tokens = chosen.vocabulary.characters[: frames.shape[1]]
    colours = [
        dict(zip(TONES.values(), COLOURS, strict=False)).get(tone_of(token), GREY)
        for token in tokens
    ]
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
        for index, step in enumerate(chosen.frame_steps)
    ]
    reach = float(np.abs(frames).max()) * 1.05 + 1e-6
    drawing = figure(
        model,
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
    about = hint(
        "The commonest characters as training went on, level tones in red and oblique in blue. The tiny models begin as noise. Others begin from neighbour counts, so their first frame already has some order, unless you start them from noise under Advanced.",
        "最常用的字在训练中的位置，红色是平声，蓝色是仄声。几个小模型从随机噪声开始；其他模型从邻居计数开始，第一帧就已有些条理，除非在“高级”里选择从噪声开始。",
    )
    return parts(about, drawing | {"frames": stills})
