"""How surprised the model is by each character of two texts."""

import math

import gradio as gr

from poetry_core.modelfile.model import Model
from poetry_core.modelfile.trace import as_opening
from poetry_core.text import Text
from poetry_core.ui.figures import COLOURS, axis, figure, labelled_axis
from poetry_core.ui.markup import heading, hint, html, t, table
from poetry_core.ui.view import Click, Page, Parts, examples, notice, on, parts, view
from poetry_core.workspace.workspace import Workspace

_EXAMPLES = [
    ("春风吹柳絮", "絮柳吹风春"),
    ("狗咬人", "人咬狗"),
    ("鸟宿池边树，僧推月下门", "鸟宿池边树，僧敲月下门"),
]


def _bits(model: Model, text: str) -> tuple[str, list[float | None]]:
    lines, whole = as_opening(text)
    return whole, [
        None if value is None else -value / math.log(2)
        for value in model.score([lines])[0][: len(whole)]
    ]


def _compare(workspace: Workspace, model: str, one: str, other: str) -> tuple[Parts, Parts]:
    texts = [_bits(workspace.model(model), text) for text in (one, other)]
    top = max((value or 0 for _, bits in texts for value in bits), default=1) * 1.15
    charts = []
    for (text, bits), colour in zip(texts, COLOURS, strict=False):
        total = sum(value or 0 for value in bits)
        bars = {
            "type": "bar",
            "y": bits,
            "marker": {"color": colour},
            "texttemplate": "%{y:.1f}",
            "textposition": "outside",
            "hoverinfo": "y",
        }
        title = Text(f"{total:.1f} bits in all", f"共 {total:.1f} 比特")
        charts.append(
            figure(
                text,
                [bars],
                280,
                title,
                xaxis=labelled_axis(list(text), tickangle=0),
                yaxis=axis(Text("bits", "比特"), range=[0, top]),
            )
        )
    unknown = "".join(
        c for text, bits in texts for c, value in zip(text, bits, strict=True) if value is None
    )
    text, bits = texts[0]
    shifted = table(
        (Text("Step", "步"), *range(1, len(text) + 1)),
        (
            (Text("Input", "输入"), "▷", *text[:-1]),
            (Text("Target", "目标"), *text),
            (
                Text("Its probability", "给目标的概率"),
                *("?" if value is None else f"{2**-value:.2%}" for value in bits),
            ),
        ),
    )
    return parts(*charts), parts(html(
        notice(Text(f"This model does not know {unknown}, so the totals leave it out.", f"这个模型不认识“{unknown}”，总数里没有算它。")) if unknown else None,
        heading("The target is the input, shifted by one", "目标就是错开一位的输入"),
        hint("So a poem needs no labels: each character is the answer for the step before it. Training lowers the average of these surprises.", "所以诗不需要标注：每个字都是前一步的答案。训练，就是降低这些意外程度的平均值。"),
        shifted,
    ))  # fmt: skip


def _example(workspace: Workspace, click: Click, model: str) -> tuple[Parts, Parts, str, str]:
    one, other = _EXAMPLES[click.number % len(_EXAMPLES)]
    return *_compare(workspace, model, one, other), one, other


def build(page: Page) -> None:
    view("surprise-about", hint(
        "Surprise is −log₂ of the probability that the model gave a character: each bit halves the odds. The same characters in another order get another score, which no bag of words could tell.",
        "意外程度是模型给这个字的概率取 −log₂：每多一比特，概率就减半。同样几个字换个顺序，得分就不同，这是词袋模型分辨不了的。",
    ))  # fmt: skip
    with gr.Row():
        one = gr.Textbox(
            _EXAMPLES[0][0], label=t("One text (then Enter)", "一句（输入后回车）"), max_lines=1
        )
        other = gr.Textbox(_EXAMPLES[0][1], label=t("Another", "另一句"), max_lines=1)
    tries = examples("surprise-examples", [f"{a[-5:]} / {b[-5:]}" for a, b in _EXAMPLES])
    charts, shifted = view("surprise"), view("shifted")
    on(
        [charts.expand, one.submit, other.submit],
        _compare,
        {"model": page.model, "one": one, "other": other},
        [charts, shifted],
    )
    on([tries.select], _example, {"model": page.model}, [charts, shifted, one, other])
