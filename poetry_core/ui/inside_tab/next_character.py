"""The model's distribution over the next character, and writing by clicking on it."""

import re
from typing import Any

import gradio as gr

from poetry_core.poem.record import FORMS
from poetry_core.poem.script import han_only, typed
from poetry_core.text import Text
from poetry_core.ui.markup import button, hint, html, meter, options, t, tag
from poetry_core.ui.view import Click, Page, Parts, examples, notice, on, parts, view, whole
from poetry_core.workspace.workspace import Workspace
from poetry_core.writing.request import RULES, Request
from poetry_core.writing.stepwise import next_characters

_EXAMPLES = [
    ("鸟宿池边树，僧", "五绝"),
    ("春风又", "七绝"),
    ("白日依山尽，黄河入海流。欲穷千里目，更上一层", "五绝"),
]


def _show(workspace: Workspace, model: str, start: str, top_k: float, **controls: Any) -> Parts:
    outlook = next_characters(
        workspace.model(model), Request(start=start, top_k=whole(top_k), **controls)
    )
    length = sum(outlook.form.shape)
    lines = outlook.form.split((outlook.text + "？").ljust(length, "＿")[:length])
    top = max((max(option.believed, option.drawn) for option in outlook.options), default=1)
    bars = [
        button(
            html(tag("b", option.character), meter(option.believed / top), tag("small", f"{option.believed:.1%}"), meter(option.drawn / top), tag("small", f"{option.drawn:.1%}" if option.allowed else Text("✗ barred", "✗ 不合"))),
            "append", option.character, "bar", disabled=None if option.allowed else "",
        )
        for option in outlook.options
    ]  # fmt: skip
    header = tag(
        "div.bar.hint",
        tag("span"),
        tag("span", Text("The model believes", "模型的判断")),
        tag("span"),
        tag("span", Text("Chance of being drawn", "实际抽中的机会")),
    )
    return parts(html(
        tag("div.paper.verse", (tag("div", line) for line in lines), lang="zh"),
        notice(outlook.conflict, html(Text(" The rules are set aside.", "暂不加格律约束。"))) if outlook.conflict else None,
        tag("div.chips", button(Text("⌫ Take one back", "⌫ 退一字"), "back"), button(Text("Clear", "清空"), "clear")),
        [header, *bars] if bars else hint("The poem is whole.", "诗写完了。"),
    ))  # fmt: skip


def _click(
    workspace: Workspace, click: Click, start: str, form: str, **controls: Any
) -> tuple[Parts, str, str]:
    if click.act == "example":
        start, form = _EXAMPLES[click.number % len(_EXAMPLES)]
    else:
        text = han_only(typed(start))
        start = {"append": text + click.value, "back": text[:-1]}.get(click.act, "")
    return _show(workspace, start=start, form=form, **controls), start, form


def build(page: Page) -> None:
    w: dict[str, Any] = {"model": page.model}
    with gr.Row(equal_height=False):
        with gr.Column(scale=2, min_width=300):
            view("next-about", hint(
                "All a language model does is give every character a probability of coming next. Temperature, top-k and top-p reshape those odds, and the rules strike some out. Click a bar to write that character.",
                "语言模型只做一件事：给每个字一个“下一个是它”的概率。温度、top-k 和 top-p 改变抽签的机会，格律则划掉一些字。点一个字，就把它写进诗里。",
            ))  # fmt: skip
            w["start"] = gr.Textbox(
                _EXAMPLES[0][0],
                label=t("So far (then Enter)", "已写的字（输入后回车）"),
                max_lines=1,
                elem_id="so-far",
            )
            tries = examples(
                "next-examples",
                [re.split("[，。]", text, maxsplit=1)[0] + "…" for text, _ in _EXAMPLES],
            )
            w["form"] = gr.Radio(list(FORMS), value=_EXAMPLES[0][1], label=t("Form", "体裁"))
            w["rules"] = gr.Radio(options(RULES), value=Request.rules, label=t("Rules", "格律"))
            w["temperature"] = gr.Slider(
                0, 2, 1, step=0.05, label=t("Temperature", "温度"), elem_id="next-temperature"
            )
            w["top_k"] = gr.Slider(
                0, 50, 0, step=1, label=t("Top-k (0 keeps all)", "Top-k（0 为不限）")
            )
            w["top_p"] = gr.Slider(0.05, 1, 1, step=0.01, label="Top-p")
        with gr.Column(scale=3, min_width=320):
            bars = view("next")
    on(
        [
            bars.expand,
            w["start"].submit,
            *(w[name].input for name in ("form", "rules", "temperature", "top_k", "top_p")),
        ],
        _show,
        w,
        [bars],
    )
    on([bars.select, tries.select], _click, w, [bars, w["start"], w["form"]])
