"""The map of tokens, and what is known of the one clicked."""

from collections.abc import Sequence
from typing import Any

import gradio as gr
import numpy as np

from poetry_core.corpus import download
from poetry_core.embeddings import projection
from poetry_core.embeddings.space import Floats, Space
from poetry_core.embeddings.thesaurus import category
from poetry_core.text import InputError, Text
from poetry_core.ui.embeddings_tab import film
from poetry_core.ui.embeddings_tab.shared import OTHER, TONES, neighbour_cards, source_menu, tone_of
from poetry_core.ui.figures import COLOURS, GREY, axis, figure, rounded
from poetry_core.ui.markup import Html, button, heading, hint, html, options, plotted, t, tag
from poetry_core.ui.view import (
    Click,
    Figure,
    Page,
    Parts,
    examples,
    on,
    parts,
    progress,
    view,
    whole,
)
from poetry_core.workspace import vectors
from poetry_core.workspace.workspace import Workspace

_METHODS = {
    "pca": Text("PCA", "PCA"),
    "tsne": Text("t-SNE", "t-SNE"),
    "own": Text("my axes", "自定坐标轴"),
}
_COLOURINGS = {
    "category": Text("category", "门类"),
    "tone": Text("tone", "平仄"),
    "frequency": Text("frequency", "字频"),
}
_CATEGORIES = {
    "天文": "sky", "地理": "land", "时令": "time", "草木": "plants", "鸟兽": "animals", "人伦": "people", "形体": "body",
    "情志": "feelings", "宫室": "buildings", "器用": "things", "颜色": "colours", "数目": "numbers", "方位": "directions",
}  # fmt: skip
_EXAMPLES = [
    (Text("月 among the clusters", "月在哪一簇"), ("月", "tsne", "category")),
    (Text("common and rare", "常用字与少用字"), ("酒", "pca", "frequency")),
    (Text("spring to autumn, joy to grief", "从春到秋，从喜到悲"), ("雁", "own", "category")),
]
_SVG_POINTS = 1500  # above this, WebGL draws them
_NEIGHBOURS = 10


def _group(token: str, colouring: str) -> Text:
    if colouring == "tone":
        return tone_of(token)
    return Text(_CATEGORIES[name], name) if (name := category(token)) else OTHER


def _points(points: Floats, tokens: Sequence[str], **more: Any) -> dict[str, Any]:
    kind = (
        "scatter3d"
        if points.shape[1] == 3
        else "scattergl"
        if len(tokens) > _SVG_POINTS
        else "scatter"
    )
    place = dict(zip("xyz", rounded(points.T), strict=False))
    return {
        "type": kind,
        "mode": "markers",
        **place,
        "customdata": list(tokens),
        "hovertemplate": "%{customdata}<extra></extra>",
        **more,
    }


def _map(
    space: Space,
    rows: list[int],
    drawn: projection.Map,
    titles: Sequence[Text | str],
    colouring: str,
    marked: list[str],
    name: str,
) -> Figure:
    tokens, points = [space.tokens[row] for row in rows], drawn.points
    size = 3 if points.shape[1] == 3 or len(rows) > _SVG_POINTS else 6
    if colouring == "frequency":
        shade = rounded(np.log10([space.counts[row] + 1 for row in rows]))
        marker = {
            "size": size,
            "color": shade,
            "colorscale": [[0, COLOURS[1]], [1, COLOURS[0]]],
            "colorbar": {"thickness": 10, "title": {"text": "log₁₀"}},
        }
        traces = [_points(points, tokens, marker=marker, showlegend=False)]
    else:
        groups: dict[Text, list[int]] = {
            label: [] for label in (OTHER, *(TONES.values() if colouring == "tone" else ()))
        }
        for index, token in enumerate(tokens):
            groups.setdefault(_group(token, colouring), []).append(index)
        traces = [
            _points(
                points[members],
                [tokens[i] for i in members],
                name=plotted(label),
                marker={
                    "size": size + bool(number),
                    "color": COLOURS[(number - 1) % len(COLOURS)] if number else GREY,
                    "opacity": 0.85 if number else 0.35,
                },
            )
            for number, (label, members) in enumerate(groups.items())
            if members
        ]
    chosen = [tokens.index(token) for token in marked]
    rings = {
        "size": [20, *[13] * len(chosen)] if points.shape[1] == 2 else 7,
        "symbol": "circle-open",
        "color": COLOURS[0],
        "line": {"width": 2},
    }
    traces.append(_points(points[chosen], marked, marker=rings, showlegend=False))
    axes = {
        f"{letter}axis": axis(title, showticklabels=False)
        for letter, title in zip("xyz", titles, strict=False)
    }
    layout = {"scene": axes} if points.shape[1] == 3 else axes
    drawing = figure(
        name, traces, 560, legend={"orientation": "h", "y": -0.13}, hovermode="closest", **layout
    )
    # The browser labels as many as fit, in this order, and again after each zoom.
    order = list(dict.fromkeys([*chosen, *range(len(rows))]))
    return drawing | {
        "labels": {
            "text": [plotted(tokens[i]) for i in order],
            "at": rounded(points[order]),
            "marked": len(chosen),
        }
    }


def _about(workspace: Workspace, space: Space, token: str, source: str) -> Html:
    row = space.rows([token])[0]
    quoted = [
        (line, " ".join(filter(None, (poem.author, poem.title[:14]))))
        for line, poem in workspace.lines_with(token, 6)
    ]
    if source not in vectors.OF_THE_MODEL:
        quoted = [(line[:60], "") for line in vectors.routes(workspace).sentences if token in line][
            :6
        ] or quoted
    partners = space.partners(token, 5)
    return html(
        tag(
            "p.caption",
            tag("b.big", token),
            Text(
                f"used {space.counts[row]:,} times, rank {row + 1}",
                f"出现 {space.counts[row]:,} 次，排第 {row + 1}",
            ),
        ),
        heading("Nearest, in the full space", "最近的邻居（在完整空间里算）"),
        neighbour_cards(space.neighbours(token, _NEIGHBOURS)),
        html(
            heading("对仗 partners: alike, in the other tone", "可作对仗：相似而平仄相反"),
            neighbour_cards(partners),
        )
        if partners
        else None,
        heading("In real lines", "真实的诗句"),
        tag(
            "ul.preview",
            (tag("li", line, " ", tag("small.hint", credit)) for line, credit in quoted),
            lang="zh",
        ),
        None
        if download.is_at_hand("tang")
        else button(
            Text("Download the Tang poems for more lines", "下载全唐诗，查看更多诗句"), "fetch"
        ),
    )


def _draw(
    workspace: Workspace,
    model: str,
    source: str,
    search: str,
    method: str,
    dimensions: int,
    colouring: str,
    count: float,
    poles: str,
) -> tuple[Parts, Parts]:
    space, dimensions = vectors.space(workspace, source, model), 3 if dimensions == 3 else 2
    token = next(iter(space.split(search[:40])), "月" if "月" in space.index else space.tokens[0])
    marked = [token, *(near.token for near in space.neighbours(token, _NEIGHBOURS))]
    most = workspace.quota.tsne_tokens if method == "tsne" else len(space.tokens)
    rows = list(range(min(max(whole(count), 1), most, len(space.tokens))))
    titles: Sequence[Text | str]
    if method == "tsne":
        progress(0.3, Text("t-SNE takes a few seconds the first time", "t-SNE 第一次要算几秒"))
        drawn, titles = projection.tsne(space, rows, dimensions), [""] * dimensions
        marked = [name for name in marked if space.index[name] < len(rows)]
    else:
        rows = list(dict.fromkeys(rows + space.rows(marked)))
        if method == "own":
            ends = space.split(poles[:100])
            if len(ends) < 2 * dimensions:
                raise InputError(
                    f"Give two tokens for each of the {dimensions} axes.",
                    f"{dimensions} 条坐标轴，每条需要两个字。",
                )
            pairs = list(zip(ends[::2], ends[1::2], strict=False))[:dimensions]
            drawn, titles = (
                projection.own_axes(space, rows, pairs),
                [f"{a} ↔ {b}" for a, b in pairs],
            )
        else:
            drawn = projection.pca(space.units[rows], dimensions)
            titles = [
                Text(f"{share:.1%} of the variance", f"解释 {share:.1%} 的方差")
                for share in drawn.explained
            ]
    name = f"{model}{source}{method}{dimensions}{count}{poles}"
    return parts(_map(space, rows, drawn, titles, colouring, marked, name)), parts(
        _about(workspace, space, token, source)
    )


def _click(workspace: Workspace, click: Click, **controls: Any) -> tuple[Any, ...]:
    if click.act == "fetch":
        download.fetch("tang", progress)
    elif click.act == "example":
        controls |= dict(
            zip(
                ("search", "method", "colouring"),
                _EXAMPLES[click.number % len(_EXAMPLES)][1],
                strict=True,
            )
        )
    else:
        controls["search"] = click.value
    return (
        *_draw(workspace, **controls),
        controls["search"],
        controls["method"],
        controls["colouring"],
    )


def build(page: Page) -> None:
    view("map-about", hint(
        "Each point is a character, placed by its vector. Nobody told the model what any of them mean: those used alike drifted together. A flat map distorts, so click a point for its true neighbours, and zoom in for more labels.",
        "每个点是一个字，位置由它的向量决定。没有人告诉模型字的意思：用法相近的字自己聚到了一起。平面图总有失真，点一个字可看真正的近邻，放大可看更多字。",
    ))  # fmt: skip
    w: dict[str, Any] = {}
    with gr.Row():
        w["search"] = gr.Textbox(
            "月",
            label=t("Find (then Enter)", "查找（输入后回车）"),
            max_lines=1,
            min_width=130,
            elem_id="search",
        )
        w["method"] = gr.Radio(
            options(_METHODS),
            value="pca",
            label=t("Flatten by", "降维方法"),
            scale=2,
            min_width=290,
        )
        w["colouring"] = gr.Radio(
            options(_COLOURINGS),
            value="category",
            label=t("Colour by", "着色"),
            scale=2,
            min_width=290,
        )
    tries = examples("map-examples", [label for label, _ in _EXAMPLES])
    with gr.Row(equal_height=False):
        with gr.Column(scale=5, min_width=320):
            drawing = view("map")
        with gr.Column(scale=2, min_width=280):
            about = view("token")
    with gr.Row():
        w["source"] = source_menu()
        w["dimensions"] = gr.Radio([("2-D", 2), ("3-D", 3)], value=2, label=t("Dimensions", "维数"))
        w["count"] = gr.Slider(
            50, 8000, 600, step=50, label=t("Tokens shown", "显示多少字"), elem_id="map-count"
        )
        w["poles"] = gr.Textbox(
            "春 秋，喜 悲，山 水",
            label=t("My axes: two tokens each", "自定坐标轴：每轴两个字"),
            max_lines=1,
        )
    with gr.Accordion(
        t("Play the training, from noise to structure", "回放训练：从噪声到条理"),
        open=False,
        elem_id="film-panel",
    ):
        screen = view("film")
    controls = {"model": page.model} | w
    changes = [
        w["search"].submit,
        w["poles"].submit,
        w["count"].input,
        *(w[name].input for name in ("method", "colouring", "source", "dimensions")),
    ]
    on([drawing.expand, *changes], _draw, controls, [drawing, about], shows=drawing)
    on(
        [drawing.select, about.select, tries.select],
        _click,
        controls,
        [drawing, about, w["search"], w["method"], w["colouring"]],
        shows=drawing,
    )
    on([screen.expand], film.show, {"model": page.model}, [screen])
