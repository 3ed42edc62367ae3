"""How far back a gradient reaches: an RNN beside an LSTM."""

import gradio as gr

from poetry_core.corpus import download
from poetry_core.modelfile.trace import gradient_by_distance
from poetry_core.poem.record import FORMS
from poetry_core.text import Text
from poetry_core.ui.figures import COLOURS, axis, curve, lines
from poetry_core.ui.markup import hint, t
from poetry_core.ui.menus import SHIPPED
from poetry_core.ui.view import Page, Parts, on, parts, view
from poetry_core.workspace.workspace import OWN, Workspace


def _show(workspace: Workspace, model: str, form: str) -> Parts:
    poems = [poem.lines for poem in download.get("starter") if poem.form == (form or "七律")][:8]
    traces = []
    for reference, colour in zip(
        dict.fromkeys(("tiny-rnn", "tiny-lstm", model)), COLOURS, strict=False
    ):
        if (chosen := workspace.model(reference)).config.arch != "ngram":
            shares = gradient_by_distance(chosen, poems)
            traces.append(
                curve(
                    SHIPPED.get(reference) or reference.removeprefix(OWN),
                    range(len(shares)),
                    shares,
                    colour,
                    width=2.5,
                )
            )
    x, y = (
        axis(Text("characters back", "往前几个字")),
        axis(
            Text("gradient, relative to the last step", "梯度（相对于最后一步）"),
            type="log",
            exponentformat="power",
        ),
    )
    return parts(lines(form, traces, x, y, 440))


def build(page: Page) -> None:
    view("memory-about", hint(
        "To learn that an early character matters, a gradient must travel back to it. This is how strongly the last hidden state depends on each earlier input, measured on real weights and starter poems. On this log scale an RNN's line plunges, while an LSTM's cell state carries the signal much further.",
        "要学会“前面某个字很重要”，梯度就得传回那里。图中是最后的隐藏状态对先前各个输入的依赖程度，用真实的权重和入门诗集量得。在对数坐标上，RNN 的线一路直落，LSTM 的细胞状态却能把信号带得远得多。",
    ))  # fmt: skip
    form = gr.Radio(list(FORMS), value="七律", label=t("Measured on", "用哪种诗来量"))
    chart = view("gradients")
    on([chart.expand, form.input], _show, {"model": page.model, "form": form}, [chart])
