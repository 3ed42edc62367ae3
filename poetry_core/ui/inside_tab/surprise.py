"""How surprised the model is by each character of two texts."""

import math
from typing import NamedTuple

import gradio as gr
from markupsafe import Markup

from poetry_core.modelfile.model import Model
from poetry_core.modelfile.trace import as_opening
from poetry_core.poem.record import FORMS
from poetry_core.text import Text
from poetry_core.ui.controls import Updates
from poetry_core.ui.figures import COLOURS, axis, figure, labelled_axis
from poetry_core.ui.markup import heading, hint, html, joined, notice, source_line, t, table
from poetry_core.ui.menus import label_of
from poetry_core.ui.numbers import percent
from poetry_core.ui.panel import Page, Panel
from poetry_core.ui.view import Figure, examples, parts, view
from poetry_core.ui.visit import Visit
from poetry_core.ui.widgets import one_line

_EXAMPLES = [
    ("春风吹柳絮", "絮柳吹风春"),
    ("狗咬人", "人咬狗"),
    ("鸟宿池边树，僧推月下门", "鸟宿池边树，僧敲月下门"),
]
_ABOUT = hint(
    "Surprise is −log₂ of the probability that the model gave a character: each bit halves the odds. The same characters in another order get another score, which no bag of words could tell. The model is told the form, so that changes the score too.",
    "意外程度是模型给这个字的概率取 −log₂：每多一比特，概率就减半。同样几个字换个顺序，得分就不同，这是词袋模型分辨不了的。模型事先知道体裁，所以体裁也会影响得分。",
)


class Scored(NamedTuple):
    text: str
    form: str
    bits: list[float | None]  # rounded as they are shown, so that they add up; None if unknown


def _score(model: Model, text: str, form: str) -> Scored:
    opening = as_opening(text, form)
    logprobs = model.score([opening.lines])[0][: len(opening.text)]
    bits = [None if value is None else round(-value / math.log(2), 2) for value in logprobs]
    return Scored(opening.text, opening.form, bits)


def read_as(form: str) -> Text:
    if form:
        return Text(f"as the start of a {form}", f"作为{form}的开头")
    return Text("in the lines as typed", "按所输入的分句")


def _shown(bits: float | None) -> str:
    return "?" if bits is None else f"{bits:.2f}"


def _chart(scored: Scored, colour: str, top: float) -> Figure:
    total = sum(value or 0 for value in scored.bits)
    bars = {
        "type": "bar",
        "y": scored.bits,
        "marker": {"color": colour},
        "text": list(map(_shown, scored.bits)),
        "textposition": "outside",
        "hoverinfo": "text",
    }
    title = joined(Text(f"{total:.2f} bits", f"共 {total:.2f} 比特"), read_as(scored.form))
    x, y = labelled_axis(list(scored.text), tickangle=0), axis(Text("bits", "比特"), range=[0, top])
    return figure(scored.text, [bars], 280, title, xaxis=x, yaxis=y)


def _shifted(scored: Scored) -> Markup:
    text, bits = scored.text, scored.bits
    rows = (
        (Text("Input", "输入"), "▷", *text[:-1]),
        (Text("Target", "目标"), *text),
        (
            Text("Its probability", "给目标的概率"),
            *("?" if b is None else percent(2**-b) for b in bits),
        ),
        (Text("Bits", "比特"), *map(_shown, bits)),
    )
    return html(
        heading("The target is the input, shifted by one", "目标就是错开一位的输入"),
        hint(
            "So a poem needs no labels: each character is the answer for the step before it. Training lowers the average of these surprises.",
            "所以诗不需要标注：每个字都是前一步的答案。训练，就是降低这些意外程度的平均值。",
        ),
        table((Text("Step", "步"), *range(1, len(text) + 1)), rows),
    )


class Surprise:
    def __init__(self, page: Page) -> None:
        view("surprise-about", _ABOUT)
        first, second = _EXAMPLES[0]
        with gr.Row():
            self.one = one_line("surprise-one", t("One text", "一句"), first)
            self.other = one_line("surprise-other", t("Another", "另一句"), second)
            self.form = gr.Dropdown(
                [(t("detect it", "自动识别"), ""), *FORMS],
                value="",
                label=t("Form", "体裁"),
                scale=0,
                elem_id="surprise-form",
            )
        listed = [
            (f"{a[-5:]} / {b[-5:]}", {"surprise-one": a, "surprise-other": b}) for a, b in _EXAMPLES
        ]
        tries = examples("surprise-examples", listed)
        self.charts, self.shifted = view("surprise"), view("shifted")
        controls = [self.one, self.other, self.form]
        Panel(page, self.draw, [self.charts, self.shifted], controls).offer(tries, controls)

    def draw(self, visit: Visit) -> Updates:
        model = visit.model
        texts = [_score(model, visit[box], visit[self.form]) for box in (self.one, self.other)]
        top = 1.15 * max(value or 1 for scored in texts for value in scored.bits)
        charts = [
            _chart(scored, colour, top) for scored, colour in zip(texts, COLOURS, strict=False)
        ]
        both = "".join(scored.text for scored in texts)
        unknown = "".join(dict.fromkeys(c for c in both if c not in model.vocabulary))
        left_out = Text(
            f"This model does not know {unknown}, so the totals leave it out.",
            f"这个模型不认识“{unknown}”，总数里没有算它。",
        )
        foot = html(source_line(label_of(visit.model_ref)), notice(left_out) if unknown else None)
        return {self.charts: parts(*charts, foot), self.shifted: parts(_shifted(texts[0]))}
