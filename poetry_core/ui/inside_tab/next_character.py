"""The model's distribution over the next character, and writing by clicking on it."""

import re

import gradio as gr
from markupsafe import Markup

from poetry_core.poem.record import FORMS
from poetry_core.poem.script import han_only, tidy
from poetry_core.text import Text
from poetry_core.ui.controls import Updates
from poetry_core.ui.markup import (
    button,
    flag,
    hint,
    html,
    meter,
    notice,
    source_line,
    t,
    tag,
)
from poetry_core.ui.meanings import meaning
from poetry_core.ui.menus import label_of
from poetry_core.ui.numbers import percent
from poetry_core.ui.panel import Page, Panel
from poetry_core.ui.view import examples, parts, view
from poetry_core.ui.visit import Visit
from poetry_core.ui.widgets import one_line, one_of
from poetry_core.writing.request import RULES, Request
from poetry_core.writing.stepwise import Option, Outlook, next_characters

_LAST_CHARACTER = re.compile(r"\w\W*$")  # with any stop after it
_PUSH_OR_KNOCK = "鸟宿池边树，僧"
_EXAMPLES = {
    "鸟宿池边树…": {},
    "春风又…": {"so-far": "春风又", "next-form": "七绝"},
    "白日依山尽…": {"so-far": "白日依山尽，黄河入海流。欲穷千里目，更上一层"},
}
_ABOUT = hint(
    "All a language model does is give every character a probability of coming next. Temperature, top-k and top-p reshape those odds, and the rules strike some out. Click a bar to write that character.",
    "语言模型只做一件事：给每个字一个“下一个是它”的概率。温度、top-k 和 top-p 改变抽签的机会，格律则划掉一些字。点一个字，就把它写进诗里。",
)
_HEADER = tag(
    "div.bar.hint",
    tag("span"),
    tag("span.en"),
    tag("span.column-title", Text("The model believes", "模型的判断")),
    tag("span.column-title", Text("Chance of being drawn", "实际抽中的机会")),
)


def _bar(option: Option, top_believed: float, top_drawn: float) -> Markup:
    body = html(
        tag("b", option.character),
        meaning(option.character),
        meter(option.believed / top_believed),
        tag("small", percent(option.believed)),
        meter(option.drawn / top_drawn),
        tag("small", percent(option.drawn) if option.allowed else Text("✗ barred", "✗ 不合")),
    )
    return button(body, "append", option.character, "bar", disabled=flag(not option.allowed))


def _bars(outlook: Outlook) -> Markup:
    if not outlook.options:
        return hint("The poem is whole.", "诗写完了。")
    # The model's beliefs have a scale of their own, since no sampling setting changes them.
    top_believed = max(option.believed for option in outlook.options)
    top_drawn = max(top_believed, *(option.drawn for option in outlook.options))
    return html(_HEADER, (_bar(option, top_believed, top_drawn) for option in outlook.options))


class NextCharacter:
    def __init__(self, page: Page) -> None:
        with gr.Row(equal_height=False):
            with gr.Column(scale=2, min_width=300):
                view("next-about", _ABOUT)
                self.start = one_line("so-far", t("So far", "已写的字"), _PUSH_OR_KNOCK)
                tries = examples("next-examples", list(_EXAMPLES.items()))
                self.form = gr.Radio(
                    list(FORMS), value="五绝", label=t("Form", "体裁"), elem_id="next-form"
                )
                self.rules = one_of("next-rules", t("Rules", "格律"), RULES, Request.rules)
                self.temperature = gr.Slider(
                    0, 2, 1, step=0.05, label=t("Temperature", "温度"), elem_id="next-temperature"
                )
                label = t("Top-k (0 keeps all)", "Top-k（0 为不限）")
                self.top_k = gr.Slider(0, 50, 0, step=1, label=label, elem_id="next-top-k")
                self.top_p = gr.Slider(0.05, 1, 1, step=0.01, label="Top-p", elem_id="next-top-p")
            with gr.Column(scale=3, min_width=300):
                self.bars = view("next")
        controls = [self.start, self.form, self.rules, self.temperature, self.top_k, self.top_p]
        panel = Panel(page, self.draw, [self.bars], controls)
        panel.offer(tries, [self.start, self.form])
        panel.on([self.bars], self.click)

    def click(self, visit: Visit) -> Updates:
        """The click is for the text that its bars were drawn for, so a repeated one adds nothing."""
        text, click = visit.click.subject, visit.click
        if click.act == "append":
            return {self.start: text + click.value}
        return {self.start: _LAST_CHARACTER.sub("", text) if click.act == "back" else ""}

    def draw(self, visit: Visit) -> Updates:
        request = Request(
            form=visit[self.form],
            start=visit[self.start],
            rules=visit[self.rules],
            temperature=visit[self.temperature],
            top_k=visit[self.top_k],
            top_p=visit[self.top_p],
        )
        outlook, text = next_characters(visit.model, request), han_only(tidy(request.start))
        length = sum(outlook.form.shape)
        lines = outlook.form.split((text + "？").ljust(length, "＿")[:length])
        set_aside = Text(" The rules are set aside.", "暂不加格律约束。")
        back = button(Text("⌫ Take one back", "⌫ 退一字"), "back", data_repeats="")
        shown = tag(
            "div",
            tag("div.paper.verse", (tag("div", line) for line in lines), lang="zh"),
            notice(outlook.conflict, set_aside) if outlook.conflict else None,
            tag("div.chips", back, button(Text("Clear", "清空"), "clear")),
            _bars(outlook),
            source_line(label_of(visit.model_ref), outlook.form.name),
            data_subject=request.start,
        )
        return {self.bars: parts(shown)}
