"""From text to vectors."""

from typing import Any

import gradio as gr
from markupsafe import Markup

from poetry_core.embeddings import lookup
from poetry_core.embeddings.space import Floats, cosines
from poetry_core.text import Text
from poetry_core.ui.controls import Updates
from poetry_core.ui.embeddings_tab.shared import MOST_COMPARED, UNITS
from poetry_core.ui.figures import heatmap
from poetry_core.ui.markup import heading, hint, html, t, table, tag
from poetry_core.ui.panel import Page, Panel
from poetry_core.ui.view import examples, parts, view
from poetry_core.ui.visit import Visit
from poetry_core.ui.widgets import one_of

_SENTENCE = "自然语言是由文字构成的，而语言的含义是由单词构成的。即单词是含义的最小单位。因此为了让计算机理解自然语言，首先要让它理解单词含义。"
_EXAMPLES: list[tuple[Text | str, dict[str, Any]]] = [
    (Text("a modern sentence", "一段现代文"), {}),
    (
        Text("a line of verse", "一句词"),
        {"sentence": "寻寻觅觅，冷冷清清，凄凄惨惨戚戚。", "lookup-unit": "character"},
    ),
]
_ABOUT = hint(
    "A network can only do arithmetic, so each token is given a number, and each number a row in a table. That row is the token's embedding.",
    "神经网络只会做算术，所以每个词先得到一个编号，每个编号对应表里的一行。这一行就是它的词向量。",
)
_RANDOM = hint(
    "These vectors are random numbers, so any likeness here is an accident: change the seed and it changes. Raise the dimensions and every pair drifts toward 0. Meaning comes only with training.",
    "这些向量只是随机数，任何相似都是巧合：换个种子就变了。增加维数，各对余弦都会趋近 0。只有经过训练，向量才有含义。",
)
_SHOWN_ROWS, _SHOWN_NUMBERS = 200, 8


def _numbers(vector: Floats) -> Markup:
    shown = [f"{number:.3f}" for number in vector[:_SHOWN_NUMBERS]]
    if len(vector) > _SHOWN_NUMBERS:
        shown.append("…")
    return tag("code", f"[{', '.join(shown)}]")


def _steps(found: lookup.Lookup) -> Markup:
    ids = {token: index for index, token in enumerate(found.vocabulary)}
    pieces = (
        tag("span.token", piece, tag("sub", ids[piece])) if piece in ids else tag("s.token", piece)
        for piece in found.pieces
    )
    shown = found.vocabulary[:_SHOWN_ROWS]
    rows = ((ids[token], token, _numbers(found.vectors[ids[token]])) for token in shown)
    count, width = found.vectors.shape
    compared = min(count, MOST_COMPARED)
    return html(
        heading("1. Cut the text, and drop the stop words", "一、切分，去掉停用词"),
        tag("p.tokens", pieces),
        heading(
            f"2. Sort and number the {count} tokens; look each up in nn.Embedding({count}, {width}), untrained",
            f"二、把 {count} 个词排序编号，再到 nn.Embedding({count}, {width}) 里查表（未经训练）",
        ),
        table((Text("id", "编号"), Text("Token", "词"), Text("Vector", "向量")), rows),
        heading(f"3. Compare {compared} of them by cosine", f"三、用余弦比较其中 {compared} 个"),
        _RANDOM,
    )


class Lookup:
    def __init__(self, page: Page) -> None:
        with gr.Row(equal_height=False):
            with gr.Column(scale=2, min_width=300):
                view("lookup-about", _ABOUT)
                self.text = gr.Textbox(
                    _SENTENCE, label=t("Text", "文字"), lines=4, elem_id="sentence"
                )
                tries = examples("lookup-examples", _EXAMPLES)
                self.unit = one_of("lookup-unit", t("Cut into", "切分为"), UNITS, "word")
                self.stop_words = gr.Textbox(
                    lookup.STOP_WORDS,
                    label=t("Stop words, with spaces between", "停用词（用空格分开）"),
                    max_lines=2,
                    elem_id="stop-words",
                )
                self.dimensions = gr.Slider(
                    2, 64, 5, step=1, label=t("Dimensions", "维数"), elem_id="lookup-dimensions"
                )
                self.seed = gr.Number(
                    42, precision=0, label=t("Seed", "随机种子"), elem_id="lookup-seed"
                )
            with gr.Column(scale=3, min_width=300):
                self.result = view("lookup")
        controls = [self.text, self.unit, self.stop_words, self.dimensions, self.seed]
        Panel(page, self.draw, [self.result], controls).offer(tries, [self.text, self.unit])

    def draw(self, visit: Visit) -> Updates:
        found = lookup.look_up(
            visit[self.text],
            visit[self.unit] == "word",
            visit[self.stop_words],
            visit[self.dimensions],
            visit[self.seed],
        )
        tokens = found.vocabulary[:MOST_COMPARED]
        grid = heatmap(cosines(found.vectors[:MOST_COMPARED]), tokens, tokens)
        return {self.result: parts(_steps(found), grid)}
