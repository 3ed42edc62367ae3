"""From text to vectors."""

from typing import Any

import gradio as gr

from poetry_core.embeddings.lookup import STOP_WORDS, look_up
from poetry_core.embeddings.space import cosines
from poetry_core.text import Text
from poetry_core.ui.embeddings_tab.shared import MOST_COMPARED
from poetry_core.ui.figures import heatmap
from poetry_core.ui.markup import heading, hint, html, t, table, tag
from poetry_core.ui.view import Click, Parts, examples, on, parts, view, whole

_EXAMPLES = [
    (
        Text("a modern sentence", "一段现代文"),
        "自然语言是由文字构成的，而语言的含义是由单词构成的。即单词是含义的最小单位。因此为了让计算机理解自然语言，首先要让它理解单词含义。",
        "word",
    ),
    (Text("a line of verse", "一句词"), "寻寻觅觅，冷冷清清，凄凄惨惨戚戚。", "character"),
]
_SHOWN_ROWS, _SHOWN_NUMBERS = 200, 8


def _look_up(text: str, unit: str, stop_words: str, dimensions: float, seed: float) -> Parts:
    found = look_up(text, unit == "word", stop_words, whole(dimensions), whole(seed))
    ids = {token: index for index, token in enumerate(found.vocabulary)}
    pieces = (
        tag("span.token", piece, tag("sub", ids[piece])) if piece in ids else tag("s.token", piece)
        for piece in found.pieces
    )
    rows = (
        (
            index,
            token,
            tag(
                "code",
                "["
                + ", ".join(f"{x:.3f}" for x in vector[:_SHOWN_NUMBERS])
                + (", …]" if len(vector) > _SHOWN_NUMBERS else "]"),
            ),
        )
        for index, (token, vector) in enumerate(
            zip(found.vocabulary[:_SHOWN_ROWS], found.vectors, strict=False)
        )
    )
    count, width = found.vectors.shape
    return parts(
        html(
            heading("1. Cut the text, and drop the stop words", "一、切分，去掉停用词"),
            tag("p.tokens", pieces),
            heading(
                f"2. Sort and number the {count} tokens; look each up in nn.Embedding({count}, {width}), untrained",
                f"二、把 {count} 个词排序编号，再到 nn.Embedding({count}, {width}) 里查表（未经训练）",
            ),
            table(("id", Text("Token", "词"), Text("Vector", "向量")), rows),
            heading("3. Compare them by cosine", "三、用余弦比较"),
            hint(
                "These vectors are random numbers, so any likeness here is an accident: change the seed and it changes. Raise the dimensions and every pair drifts toward 0. Meaning comes only with training.",
                "这些向量只是随机数，任何相似都是巧合：换个种子就变了。增加维数，各对余弦都会趋近 0。只有经过训练，向量才有含义。",
            ),
        ),
        heatmap(
            cosines(found.vectors[:MOST_COMPARED]),
            found.vocabulary[:MOST_COMPARED],
            found.vocabulary[:MOST_COMPARED],
        ),
    )


def _example(click: Click, **controls: Any) -> tuple[Parts, str, str]:
    _, text, unit = _EXAMPLES[click.number % len(_EXAMPLES)]
    return _look_up(text, unit, **controls), text, unit


def build() -> None:
    with gr.Row(equal_height=False):
        with gr.Column(scale=2, min_width=300):
            view(
                "lookup-about",
                hint(
                    "A network can only do arithmetic, so each token is given a number, and each number a row in a table. That row is the token's embedding.",
                    "神经网络只会做算术，所以每个词先得到一个编号，每个编号对应表里的一行。这一行就是它的词向量。",
                ),
            )
            text = gr.Textbox(_EXAMPLES[0][1], label=t("Text", "文字"), lines=4, elem_id="sentence")
            tries = examples("lookup-examples", [label for label, *_ in _EXAMPLES])
            unit = gr.Radio(
                [(t("jieba words", "jieba 分词"), "word"), (t("characters", "单字"), "character")],
                value="word",
                label=t("Cut into", "切分为"),
            )
            stop_words = gr.Textbox(
                STOP_WORDS,
                label=t("Stop words, with spaces between", "停用词（用空格分开）"),
                max_lines=2,
            )
            dimensions = gr.Slider(2, 64, 5, step=1, label=t("Dimensions", "维数"))
            seed = gr.Number(42, precision=0, label=t("Seed", "随机种子"))
            go = gr.Button(t("Look up", "查表"), variant="primary", elem_id="look-up-vectors")
        with gr.Column(scale=3, min_width=320):
            result = view("lookup")
    settings = {"stop_words": stop_words, "dimensions": dimensions, "seed": seed}
    on(
        [go.click, result.expand, unit.input, dimensions.input, seed.submit, stop_words.submit],
        _look_up,
        {"text": text, "unit": unit} | settings,
        [result],
    )
    on([tries.select], _example, settings, [result, text, unit])
