"""The map of tokens."""

from collections.abc import Sequence
from typing import Any

import gradio as gr

from poetry_core.embeddings import projection
from poetry_core.embeddings.space import Space
from poetry_core.text import Text
from poetry_core.ui.controls import Updates
from poetry_core.ui.embeddings_tab.real_lines import RealLines
from poetry_core.ui.embeddings_tab.scatter import Scatter
from poetry_core.ui.embeddings_tab.shared import chosen_space, source_menu
from poetry_core.ui.embeddings_tab.token_panel import NEIGHBOURS, about_token
from poetry_core.ui.markup import hint, html, notice, source_line, t
from poetry_core.ui.panel import Page, Panel
from poetry_core.ui.view import examples, parts, view
from poetry_core.ui.visit import Visit
from poetry_core.ui.widgets import one_line, one_of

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
_EXAMPLES: list[tuple[Text | str, dict[str, Any]]] = [
    (Text("月 among the clusters", "月在哪一簇"), {"map-method": "tsne"}),
    (Text("common and rare", "常用字与少用字"), {"search": "酒", "map-colouring": "frequency"}),
    (
        Text("seasons and moods", "从春到秋，从喜到悲"),
        {"search": "雁", "map-method": "own"},
    ),
]
_ABOUT = hint(
    "Each point is a character, placed by its vector. Nobody told the model what any of them mean: those used alike drifted together. A flat map distorts, so click a point for its true neighbours, and zoom in for more labels.",
    "每个点是一个字，位置由它的向量决定。没有人告诉模型字的意思：用法相近的字自己聚到了一起。平面图总有失真，点一个字可看真正的近邻，放大可看更多字。",
)


class Maps:
    def __init__(self, page: Page) -> None:
        with gr.Row(equal_height=False, elem_id="map-row"):
            with gr.Column(scale=2, min_width=230):
                self.search = one_line("search", t("Find: 月, 西风 or moon", "查找"), "月")
                tries = examples("map-examples", _EXAMPLES)
                self.method = one_of("map-method", t("Flatten by", "降维方法"), _METHODS, "pca")
                self.colouring = one_of(
                    "map-colouring", t("Colour by", "着色"), _COLOURINGS, "category"
                )
                self._lay_out_options()
            with gr.Column(scale=6, min_width=300):
                self.map, quotations = view("map"), view("real-lines")
            with gr.Column(scale=2, min_width=220):
                self.token = view("token")
        view("map-about", _ABOUT)
        set_by_examples = [
            self.search,
            self.method,
            self.colouring,
            self.source,
            self.poles,
            self.dimensions,
        ]
        panel = Panel(page, self.draw, [self.map, self.token], [*set_by_examples, self.count])
        panel.offer(tries, set_by_examples)
        panel.on([self.map, self.token], self.click)
        RealLines(page, quotations, self.search, self.source)

    def _lay_out_options(self) -> None:
        with gr.Accordion(t("Vectors, axes and 3-D", "向量、坐标轴与三维"), open=False):
            self.source = source_menu("map-source")
            self.poles = one_line(
                "map-poles",
                t("My axes: two words each", "自定坐标轴：每轴两个字词"),
                "春 秋，喜 悲，山 水",
            )
            self.dimensions = gr.Radio(
                [("2-D", 2), ("3-D", 3)],
                value=2,
                label=t("Dimensions", "维数"),
                elem_id="map-dimensions",
            )
            self.count = gr.Slider(
                50,
                8000,
                600,
                step=50,
                label=t("Tokens shown", "显示多少字"),
                elem_id="map-count",
            )

    def click(self, visit: Visit) -> Updates:
        return {self.search: visit.click.value}

    def _flatten(self, visit: Visit, space: Space, marked: list[int]) -> tuple[list[int], Scatter]:
        """The commonest tokens, and the marked ones that the method can add to them."""
        method, dimensions = visit[self.method], visit[self.dimensions]
        count = min(visit[self.count], len(space.tokens))
        titles: Sequence[Text | str]
        if method == "tsne":  # each token that is added moves all the others, so only the first is
            count, marked = min(count, visit.workspace.quota.tsne_tokens), marked[:1]
        rows = list(dict.fromkeys([*range(count), *marked]))
        if method == "tsne":
            drawn, titles = projection.tsne(space, rows, dimensions), [""] * dimensions
        elif method == "own":
            poles = projection.poles_in(visit[self.poles][:200], dimensions)
            drawn = projection.own_axes(space, rows, poles)
            titles = [f"{a} ↔ {b}" for a, b in poles]
        else:
            drawn = projection.pca(space.units[rows], dimensions, fitted=count)
            titles = [
                Text(f"{share:.1%} of the variance", f"解释 {share:.1%} 的方差")
                for share in drawn.explained
            ]
        tokens, counts = [space.tokens[row] for row in rows], [space.counts[row] for row in rows]
        return rows, Scatter(tokens, counts, drawn.points, titles)

    def draw(self, visit: Visit) -> Updates:
        space, origin = chosen_space(visit, self.source)
        token, *others = space.split(visit[self.search][:40]) or space.tokens[:1]
        marked = [token, *(near.token for near in space.neighbours(token, NEIGHBOURS))]
        rows, scatter = self._flatten(visit, space, space.rows(marked))
        # The zoom is kept for as long as the points stay where they are.
        layout = (visit[self.method], visit[self.dimensions], visit[self.count], visit[self.poles])
        name = f"{origin.en}{layout}{rows[-1] if visit[self.method] == 'tsne' else ''}"
        drawing = scatter.drawing(
            name, visit[self.colouring], [each for each in marked if each in scatter.tokens]
        )
        caption = source_line(origin, Text(f"{len(rows):,} tokens", f"{len(rows):,} 个字词"))
        only_one = Text(
            f"These vectors are of single tokens, so the map shows {token} alone.",
            f"这些向量各对应一个字词，所以地图上只标出“{token}”。",
        )
        about = about_token(visit, space, token)
        return {
            self.map: parts(drawing, caption),
            self.token: parts(html(notice(only_one) if others else None, about)),
        }
