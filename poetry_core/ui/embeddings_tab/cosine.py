"""Cosines: a table of them, one worked by hand, analogies, and the exports."""

import math

import gradio as gr
from markupsafe import Markup

from poetry_core.embeddings.space import Space, cosines
from poetry_core.text import Text
from poetry_core.ui.controls import Updates
from poetry_core.ui.embeddings_tab.shared import (
    MOST_COMPARED,
    chosen_space,
    known,
    neighbour_cards,
    source_menu,
    tokens_in,
)
from poetry_core.ui.figures import COLOURS, axis, curve, figure, heatmap
from poetry_core.ui.markup import button, heading, hint, html, plotted, source_line, t, tag
from poetry_core.ui.numbers import significant
from poetry_core.ui.panel import Page, Panel
from poetry_core.ui.view import Figure, Parts, examples, parts, view
from poetry_core.ui.visit import Visit
from poetry_core.ui.widgets import one_line

_EXAMPLES = ["春 秋 东 西 山 水 红 绿", "东 西 南 北 千 万", "江 河 山 愁 酒", "寻寻觅觅冷冷清清"]
_ABOUT = hint(
    "The cosine of the angle between two vectors is 1 when they point the same way and 0 when they have nothing in common. Opposites such as 春 and 秋 come out alike, because poets use them in the same places.",
    "两个向量方向相同时余弦为 1，毫不相干时为 0。“春”“秋”这样的反义字反而很像，因为诗人总把它们用在同样的位置。",
)
_EXPORTS = {
    "word2vec": Text("Export: word2vec text", "导出：word2vec 文本"),
    "projector": Text("Export: Embedding Projector TSV", "导出：Embedding Projector TSV"),
}


def _arrow(token: str, length: float, angle: float, colour: str) -> Figure:
    x, y = length * math.cos(angle), length * math.sin(angle)
    return curve(token, [0, x], [0, y], colour, "lines+markers+text", width=3) | {
        "text": ["", plotted(token)],
        "textposition": "top center",
        "textfont": {"size": 22},
        "cliponaxis": False,
        "marker": {"symbol": "arrow", "angleref": "previous", "size": [0, 14]},
    }


def _angle(space: Space, one: str, other: str) -> Parts:
    pair = space.vectors[space.rows([one, other])]
    a, b = pair.astype(float)
    cosine = float(cosines(pair)[0, 1])
    angle = math.acos(cosine)
    dot, first, second = (
        significant(value, 5) for value in (a @ b, math.hypot(*a), math.hypot(*b))
    )
    terms = [
        f"({significant(x, 3)})({significant(y, 3)})" for x, y in zip(a[:2], b[:2], strict=True)
    ]
    sums = tag(
        "pre",
        f"{one}·{other} = {' + '.join(terms)} + … = {dot}\n",
        f"|{one}| = {first}, |{other}| = {second}\n",
        f"cos θ = {dot} / ({first} × {second}) = {cosine:.3f}, θ = {math.degrees(angle):.0f}°",
    )
    about = hint(
        f"Two vectors always lie in one plane, even in {len(a)} dimensions, so this angle is the true one.",
        f"即使在 {len(a)} 维里，两个向量也总在同一个平面上，所以这个夹角是真实的。",
    )
    arrows = [
        _arrow(one, math.hypot(*a), 0, COLOURS[0]),
        _arrow(other, math.hypot(*b), angle, COLOURS[1]),
    ]
    layout = {"xaxis": axis(), "yaxis": axis(scaleanchor="x"), "showlegend": False}
    room = {"l": 10, "r": 10, "b": 10, "t": 34}  # for the label of an arrow that points up
    plane = figure(one + other, arrows, 260, "", margin=room, **layout)
    title = heading(f"{one} and {other}, worked by hand", f"“{one}”与“{other}”，手算一遍")
    return parts(html(title, about, sums), plane)


def _analogy(space: Space, a: str, b: str, c: str) -> Markup:
    formula = f"{b}/|{b}| − {a}/|{a}| + {c}/|{c}|"
    return html(
        heading(f"{a} is to {b} as {c} is to…", f"{a}之于{b}，犹如{c}之于……"),
        hint(
            f"The nearest by cosine to {formula}, leaving out those three. Each is first scaled to length 1. Often the answer is just a neighbour of {c}.",
            f"与 {formula} 余弦最大的字（这三个除外）；每个向量先缩放到长度为 1。答案往往只是“{c}”的近邻。",
        ),
        neighbour_cards(space.analogy(a, b, c, 8)),
    )


class Cosine:
    def __init__(self, page: Page) -> None:
        with gr.Row():
            self.text = one_line("cosine-tokens", t("Tokens", "字词"), _EXAMPLES[0], scale=3)
            self.source = source_menu("cosine-source")
        tries = examples("cosine-examples", [(text, {"cosine-tokens": text}) for text in _EXAMPLES])
        with gr.Row(equal_height=False):
            with gr.Column(min_width=300):
                self.grid = view("cosines")
            with gr.Column(min_width=300):
                self.worked = view("angle")
        view("cosine-about", _ABOUT)
        panel = Panel(page, self.draw, [self.grid, self.worked], [self.text, self.source])
        panel.offer(tries, [self.text])
        panel.on([self.worked], self.add_token)

    def add_token(self, visit: Visit) -> Updates:
        return {self.text: f"{visit[self.text]} {visit.click.value}"}

    def draw(self, visit: Visit) -> Updates:
        space, origin = chosen_space(visit, self.source)
        tokens, missing = known(space, tokens_in(space, visit[self.text], MOST_COMPARED))
        what = f"{visit[self.source]}/{visit.model_ref}"
        exports = [button(label, "download", f"{kind}/{what}") for kind, label in _EXPORTS.items()]
        foot = html(source_line(origin), tag("div.chips", exports))
        if not tokens:
            return {self.grid: parts(missing, foot), self.worked: parts()}
        grid = heatmap(cosines(space.vectors[space.rows(tokens)]), tokens, tokens, height=400)
        worked = _angle(space, tokens[0], tokens[:2][-1])
        if len(tokens) >= 3:
            worked += parts(_analogy(space, *tokens[:3]))
        return {self.grid: parts(missing, grid, foot), self.worked: worked}
