"""The controls of the Write tab. One whose name is a field of Request needs no other wiring."""

from dataclasses import dataclass, fields
from typing import Any

import gradio as gr

from poetry_core.modelfile.file import read_header
from poetry_core.models.config import PLAIN_MANNER
from poetry_core.paths import SHIPPED_MODEL
from poetry_core.poem.record import FORM_OF_SHAPE
from poetry_core.text import InputError, Text
from poetry_core.ui.controls import Control
from poetry_core.ui.desk.patterns import book_menu, form_menu
from poetry_core.ui.markup import t
from poetry_core.ui.view import Examples, examples, view
from poetry_core.ui.visit import Visit
from poetry_core.ui.widgets import one_line, one_of
from poetry_core.writing.request import RULES, Request

POEMS_AT_ONCE, MOST_AT_ONCE = 3, 8
EXAMPLE_TEMPLATE = "春____/____舟/_____/_____"
_EXAMPLES: list[tuple[Text | str, dict[str, Any]]] = [
    (Text("a birthday", "妈妈七十大寿"), {"topic": "祝妈妈七十岁生日快乐"}),
    (Text("my cat", "我的猫"), {"topic": "我的猫"}),
    (
        Text("homesick", "用英文出题"),
        {"topic": "homesick on a rainy night", "length": 5, "count": 8},
    ),
    (Text("acrostic 春江花月", "藏头：春江花月"), {"acrostic": "春江花月"}),
    (Text("the tune 浣溪沙", "浣溪沙"), {"tune": "浣溪沙", "topic": "落花"}),
    (Text("a couplet", "对对子"), {"tune": "对联", "start": "海阔凭鱼跃"}),
    (Text("fill the blanks", "填空"), {"template": EXAMPLE_TEMPLATE, "length": 5}),
]
WORD_LISTS = ("words", "include", "avoid")
EDITS = ("title", *WORD_LISTS, "mood")  # they belong to one topic
# What a poem is about and its shape. An example sets them all, and leaves the other controls alone.
SET_BY_EXAMPLES = [
    *"topic start length count tune acrostic acrostic_at template reply rhyme".split(),
    "edited_for",
    *EDITS,
]
MOODS = {
    "": Text("the topic's", "据主题"),
    "happy": Text("happy", "欢喜"),
    "sad": Text("sad", "感伤"),
    "any": Text("any", "不限"),
}
_ENDS = {"head": Text("head", "句首"), "tail": Text("tail", "句尾")}
MANNERS = {
    "": Text("any", "不限"),
    PLAIN_MANNER: Text("plain and to the point", "平易切题"),
    "tang": Text("Tang", "唐人"),
    "song": Text("Song", "宋人"),
}


@dataclass(frozen=True)
class Controls:
    go: gr.Button
    examples: Examples
    in_force: gr.HTML
    understood: gr.HTML
    earlier_edits: gr.HTML
    pattern: gr.HTML
    named: dict[str, Control]

    def __getitem__(self, name: str) -> Control:
        return self.named[name]

    def request(self, visit: Visit) -> Request:
        values = {name: visit[control] for name, control in self.named.items()}
        values |= {"form": _form(values), "seed": _seed(values["seed"].strip())}
        values |= {name: tuple(values[name].split()) for name in WORD_LISTS}
        wanted = {field.name for field in fields(Request)}
        given = {name: value for name, value in values.items() if name in wanted}
        return Request(**given, is_settled=True)  # what the topic asks for is in the controls


def _form(values: dict[str, Any]) -> str:
    """The sliders decide, unless something else does. One that is between its stops is rounded."""
    if values["tune"] or values["template"].strip() or values["reply"].strip():
        return str(values["tune"])
    length, count = 5 if values["length"] < 6 else 7, 4 if values["count"] < 6 else 8
    return FORM_OF_SHAPE[(length,) * count]


def _seed(text: str) -> int | None:
    if text and not (text.isdecimal() and len(text) < 19):
        raise InputError("The seed must be a whole number, or blank.", "随机种子须是整数，或留空。")
    return int(text) if text else None


def manner_menu(manners: tuple[str, ...]) -> list[tuple[str, str]]:
    return [(t(*MANNERS[name]) if name in MANNERS else name, name) for name in ("", *manners)]


def _edits() -> tuple[list[Control], gr.HTML]:
    with gr.Accordion(t("Title, words and mood", "题目、用词与情调"), open=False, elem_id="edits"):
        earlier = view("earlier-edits")
        title = one_line(
            "title-asked", t("Title (blank takes the topic's)", "题目（留空则据主题）")
        )
        label = t("Subject words (blank takes the topic's)", "主题词（留空则据主题）")
        words = gr.Textbox(label=label, max_lines=3, elem_id="words")
        with gr.Row():
            include = one_line("include", t("Words to include", "要用的词"), min_width=120)
            avoid = one_line("avoid", t("Words to avoid", "避用的词"), min_width=120)
        mood = one_of("mood", t("Mood", "情调"), MOODS, "")
    edited_for = gr.Textbox(visible=False, elem_id="edited_for")  # the topic that they belong to
    set_aside = gr.Textbox(visible=False, elem_id="set_aside")  # an earlier topic's, as JSON
    return [title, words, include, avoid, mood, edited_for, set_aside], earlier


def _start_and_shape() -> list[Control]:
    with gr.Row():
        start = one_line("start", t("Start with", "起句"), min_width=110)
        opening = gr.Slider(
            0,
            100,
            0,
            step=1,
            label=t("Common first characters", "常见的首字"),
            scale=2,
            min_width=170,
            elem_id="opening",
            buttons=[],
        )
    look: dict[str, Any] = {"min_width": 185, "buttons": []}
    with gr.Row():
        label = t("Characters a line", "每句字数")
        length = gr.Slider(5, 7, 7, step=2, label=label, elem_id="length", **look)
        count = gr.Slider(4, 8, 4, step=4, label=t("Lines", "句数"), elem_id="count", **look)
    return [start, opening, length, count]


def _temperature() -> Control:
    label = t("Temperature (0 is greedy, 2 is wild)", "温度（0 最保守，2 最大胆）")
    return gr.Slider(0, 2, Request.temperature, step=0.05, label=label, elem_id="temperature")


def _tunes_and_rhyme() -> tuple[list[Control], gr.HTML]:
    label = t("Tunes, couplets, acrostics and replies", "词牌、对联、藏字与次韵")
    with gr.Accordion(label, open=False):
        tune = gr.Dropdown(
            [(t("as the sliders say", "按句式滑块"), ""), *form_menu()],
            value="",
            label=t("Form or ci tune (type to search)", "体裁或词牌（可输入搜索）"),
            elem_id="tune",
        )
        pattern = view("pattern")
        with gr.Row():
            acrostic = one_line("acrostic", t("Acrostic", "藏字"), min_width=120)
            acrostic_at = one_of("acrostic_at", t("At the", "位置"), _ENDS, Request.acrostic_at)
        template = one_line(
            "template", t("Template: _ is a blank, / ends a line", "模板：_ 是空位，/ 分句")
        )
        label = t("Reply to a poem in its own rhyme characters (次韵)", "次韵：贴上要和的原作")
        reply = gr.Textbox(label=label, lines=2, elem_id="reply")
        with gr.Row():
            rhyme = one_line(
                "rhyme", t("Rhyme: a character or group", "韵：一个韵字或韵部"), min_width=120
            )
            book = book_menu("book")
        manner = gr.Dropdown(
            manner_menu(read_header(SHIPPED_MODEL).config.manners),
            value="",
            label=t("In the manner of", "风格"),
            elem_id="manner",
        )
        script = gr.Checkbox(label=t("Show traditional script", "显示繁体"), elem_id="script")
    return [tune, acrostic, acrostic_at, template, reply, rhyme, book, manner, script], pattern


def _rules_and_sampling() -> list[Control]:
    with gr.Accordion(t("Rules and sampling", "格律与采样"), open=False):
        top_k = t("Top-k (0 keeps all)", "Top-k（0 为不限）")
        at_once = t("Poems at once", "一次几首")
        return [
            one_of("rules", t("Rules", "格律"), RULES, Request.rules),
            gr.Slider(0, 500, Request.top_k, step=1, label=top_k, elem_id="top_k"),
            gr.Slider(0.05, 1, Request.top_p, step=0.01, label="Top-p", elem_id="top_p"),
            gr.Slider(1, MOST_AT_ONCE, POEMS_AT_ONCE, step=1, label=at_once, elem_id="n"),
            one_line("seed", t("Seed (blank for a new one)", "随机种子（留空则每次不同）")),
        ]


def lay_out() -> Controls:
    go = gr.Button(t("Write", "写诗"), variant="primary", size="lg", elem_id="write")
    controls = [
        one_line("topic", t("Topic, in English or Chinese", "主题：一个词或一句话，中英文皆可"))
    ]
    understood = view("understood")
    tries = examples("write-examples", _EXAMPLES)
    followed = gr.Textbox(visible=False, elem_id="followed")  # the last topic to set the controls
    edits, earlier_edits = _edits()
    controls += [followed, *edits, *_start_and_shape()]
    in_force = view("in-force")
    controls.append(_temperature())
    shapes, pattern = _tunes_and_rhyme()
    controls += [*shapes, *_rules_and_sampling()]
    named = {str(control.elem_id): control for control in controls}
    named["title"] = named.pop("title-asked")  # the masthead has the name "title"
    return Controls(go, tries, in_force, understood, earlier_edits, pattern, named)
