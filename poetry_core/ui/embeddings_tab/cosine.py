"""Cosines: a table of them, one worked by hand, analogies, and the exports."""

import math
from typing import Any

import gradio as gr
import numpy as np

from poetry_core.embeddings.space import Space, cosines
from poetry_core.text import InputError, Text
from poetry_core.ui.embeddings_tab.shared import MOST_COMPARED, known, neighbour_cards, source_menu
from poetry_core.ui.figures import COLOURS, axis, curve, figure, heatmap
from poetry_core.ui.markup import button, heading, hint, html, plotted, t, tag
from poetry_core.ui.view import Click, Page, Parts, examples, on, parts, view
from poetry_core.workspace import vectors
from poetry_core.workspace.workspace import Workspace

_EXAMPLES = ["春 秋 朝 暮 山 水 红 绿", "东 西 南 北 千 万", "江 河 山 愁 酒", "寻寻觅觅冷冷清清"]


def _angle(space: Space, one: str, other: str) -> Parts:
    a, b = space.vectors[space.rows([one, other])].astype(float)
    dot, lengths, cosine = (
        a @ b,
        (math.hypot(*a), math.hypot(*b)),
        float(cosines(np.array([a, b]))[0, 1]),
    )
    angle = math.acos(cosine)
    tips = (lengths[0], 0.0), (lengths[1] * cosine, lengths[1] * math.sin(angle))
    arrows = [
        curve(token, [0, x], [0, y], colour, "lines+markers+text", width=3)
        | {
            "text": ["", plotted(token)],
            "textposition": "top center",
            "textfont": {"size": 22},
            "cliponaxis": False,
            "marker": {"symbol": "arrow", "angleref": "previous", "size": [0, 14]},
        }
        for token, (x, y), colour in zip((one, other), tips, COLOURS, strict=False)
    ]
    terms = " + ".join(f"({x:.2f})({y:.2f})" for x, y in zip(a[:3], b[:3], strict=False))
    sums = tag(
        "pre",
        f"{one}·{other} = {terms} + … = {dot:.2f}\n|{one}| = {lengths[0]:.2f}, |{other}| = {lengths[1]:.2f}\n"
        f"cos θ = {dot:.2f} / ({lengths[0]:.2f} × {lengths[1]:.2f}) = {cosine:.3f}, θ = {math.degrees(angle):.0f}°",
    )
    about = hint(
        f"Two vectors always lie in one plane, even in {len(a)} dimensions, so this angle is the true one.",
        f"即使在 {len(a)} 维里，两个向量也总在同一个平面上，所以这个夹角是真实的。",
    )
    plane = figure(
        one + other, arrows, 240, showlegend=False, xaxis=axis(), yaxis=axis(scaleanchor="x")
    )
    return parts(
        html(heading("The first two, worked by hand", "前两个字，手算一遍"), about, sums), plane
    )


def _compare(workspace: Workspace, model: str, source: str, text: str) -> tuple[Parts, Parts]:
    space = vectors.space(workspace, source, model)
    asked = space.split(text[:400])[:MOST_COMPARED]
    if not asked:
        raise InputError("Type a few tokens, with spaces between.", "请输入几个字词，用空格分开。")
    tokens, missing = known(space, asked)
    exports = tag(
        "div.chips",
        button(
            Text("Export: word2vec text", "导出：word2vec 文本"),
            "download",
            f"word2vec/{source}/{model}",
        ),
        button(
            Text("Export: Embedding Projector TSV", "导出：Embedding Projector TSV"),
            "download",
            f"projector/{source}/{model}",
        ),
    )
    if not tokens:
        return parts(missing), parts(exports)
    worked = _angle(space, *(tokens * 2)[:2])
    if len(tokens) >= 3:
        a, b, c = tokens[:3]
        title = heading(
            f"The first three: {a} is to {b} as {c} is to…", f"前三个字：{a}之于{b}，犹如{c}之于……"
        )
        worked += parts(
            html(
                title,
                hint(
                    f"The nearest to {b} − {a} + {c}. Often it is just a neighbour of {c}.",
                    f"离 {b} − {a} + {c} 最近的字。它们往往只是“{c}”的近邻。",
                ),
                neighbour_cards(space.analogy(a, b, c, 8)),
            )
        )
    return parts(
        missing,
        heatmap(cosines(space.vectors[space.rows(tokens)]), tokens, tokens, height=440),
        exports,
    ), worked


def _click(workspace: Workspace, click: Click, text: str, **controls: str) -> tuple[Any, ...]:
    text = (
        _EXAMPLES[click.number % len(_EXAMPLES)]
        if click.act == "example"
        else f"{text} {click.value}"
    )
    return *_compare(workspace, text=text, **controls), text


def build(page: Page) -> None:
    view("cosine-about", hint(
        "The cosine of the angle between two vectors is 1 when they point the same way and 0 when they have nothing in common. Opposites such as 春 and 秋 come out alike, because poets use them in the same places.",
        "两个向量方向相同时余弦为 1，毫不相干时为 0。“春”“秋”这样的反义字反而很像，因为诗人总把它们用在同样的位置。",
    ))  # fmt: skip
    with gr.Row():
        text = gr.Textbox(
            _EXAMPLES[0],
            label=t("Tokens (then Enter)", "字词（输入后回车）"),
            max_lines=1,
            scale=3,
            elem_id="cosine-tokens",
        )
        source = source_menu()
    tries = examples("cosine-examples", _EXAMPLES)
    with gr.Row(equal_height=False):
        with gr.Column(min_width=320):
            grid = view("cosines")
        with gr.Column(min_width=320):
            worked = view("angle")
    controls = {"model": page.model, "source": source, "text": text}
    on([text.submit, source.input, grid.expand], _compare, controls, [grid, worked])
    on([tries.select, worked.select], _click, controls, [grid, worked, text])
