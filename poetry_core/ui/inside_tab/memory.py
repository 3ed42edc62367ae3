"""How far back a gradient reaches: an RNN beside an LSTM and a Transformer."""

import gradio as gr

from poetry_core.modelfile.trace import gradient_by_distance
from poetry_core.poem.record import FORMS
from poetry_core.text import Text
from poetry_core.ui.controls import Updates
from poetry_core.ui.figures import COLOURS, axis, curve, lines
from poetry_core.ui.markup import hint, source_line, t
from poetry_core.ui.menus import TINY, label_of
from poetry_core.ui.panel import Page, Panel
from poetry_core.ui.view import parts, view
from poetry_core.ui.visit import Visit
from poetry_core.workspace.refs import STARTER, Ref

_ABOUT = hint(
    "To learn that an early character matters, a gradient must travel back to it. This is how strongly the last hidden state depends on each earlier input, measured on real weights. On this log scale an RNN's line plunges, while an LSTM's cell state carries the signal much further. Attention reaches every input in one step.",
    "要学会“前面某个字很重要”，梯度就得传回那里。图中是最后的隐藏状态对先前各个输入的依赖程度，用真实的权重量得。在对数坐标上，RNN 的线一路直落，LSTM 的细胞状态却能把信号带得远得多；注意力则一步就能到达每个输入。",
)
_POEMS = 8


class Memory:
    def __init__(self, page: Page) -> None:
        view("memory-about", _ABOUT)
        label = t("Measured on", "用哪种诗来量")
        self.form = gr.Radio(list(FORMS), value="七律", label=label, elem_id="gradient-form")
        self.chart = view("gradients")
        Panel(page, self.draw, [self.chart], [self.form])

    def draw(self, visit: Visit) -> Updates:
        workspace, form = visit.workspace, visit[self.form]
        in_form = [poem.lines for poem in workspace.poems(STARTER) if poem.shape == FORMS[form]]
        poems = in_form[:_POEMS]
        models = dict.fromkeys([*map(Ref, TINY), visit.model_ref])
        traces = []
        for model, colour in zip(models, COLOURS, strict=False):
            if workspace.model(model).config.arch != "ngram":
                shares = gradient_by_distance(workspace.model(model), poems)
                traces.append(curve(label_of(model), range(len(shares)), shares, colour, width=2.5))
        x = axis(Text("characters back", "往前几个字"))
        relative = Text("gradient, relative to the last step", "梯度（相对于最后一步）")
        y = axis(relative, type="log", exponentformat="power")
        source = source_line(label_of(STARTER), f"{len(poems)} × {form}")
        return {self.chart: parts(lines(form, traces, x, y, 380), source)}
