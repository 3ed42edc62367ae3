"""格律: does my own poem keep the rules, and how do I mend it?"""

from typing import Any

import gradio as gr

from poetry_core.corpus.reader import read
from poetry_core.poem.record import FORMS
from poetry_core.poem.script import han_only, is_rare, typed
from poetry_core.prosody.books import BOOKS, book
from poetry_core.prosody.checker import check_poem
from poetry_core.prosody.tunes import tunes
from poetry_core.text import InputError, Text, require_range
from poetry_core.ui.desk_view import Bench, act, conflict_notice, desk_html
from poetry_core.ui.markup import hint, html, options, t, table, tag
from poetry_core.ui.view import Click, Page, Parts, examples, on, parts, view
from poetry_core.workspace.workspace import Workspace
from poetry_core.writing.desk import Desk
from poetry_core.writing.request import Request
from poetry_core.writing.revision import Draft

LONGEST_PASTE = 3000
_MATES = 60
_EXAMPLES = [
    (
        Text("two faults to mend", "有两处要改"),
        "春江一夜雨，\n小船过前溪。\n两岸花初落，\n黄莺不住鸣。",
    ),
    (
        Text("a 拗救", "拗救"),
        "离离原上草，一岁一枯荣。\n野火烧不尽，春风吹又生。\n远芳侵古道，晴翠接荒城。\n又送王孙去，萋萋满别情。",
    ),
    (
        Text("黄鹤楼, a famous rule-breaker", "黄鹤楼"),
        "昔人已乘黄鹤去，此地空余黄鹤楼。\n黄鹤一去不复返，白云千载空悠悠。\n晴川历历汉阳树，芳草萋萋鹦鹉洲。\n日暮乡关何处是，烟波江上使人愁。",
    ),
    (
        Text("a ci", "如梦令"),
        "昨夜雨疏风骤，浓睡不消残酒。\n试问卷帘人，却道海棠依旧。\n知否，知否？应是绿肥红瘦。",
    ),
]


def _show(bench: Bench, workspace: Workspace) -> tuple[Bench, Parts]:
    return bench, parts(
        html(conflict_notice(bench.conflict, "nearest")), desk_html(bench, workspace)
    )


def _check(workspace: Workspace, text: str, form: str, book: str) -> tuple[Bench, Parts]:
    if not text.strip():
        raise InputError("Paste a poem first.", "请先贴上一首诗。")
    require_range(Text("The length of the text", "文字长度"), len(text), 1, LONGEST_PASTE)
    poem = read(text=text, layout="one", keep_all=True).poems[0]
    verdict = check_poem(poem, form, book)
    recut = form and verdict.form.shape != poem.shape
    lines, stops = (
        (verdict.form.split(poem.text), verdict.form.stops) if recut else (poem.lines, poem.stops)
    )
    tune = verdict.form.name if verdict.form.tune else ""
    desk = Desk(
        Draft(poem._replace(lines=lines, stops=stops, tune=tune), book=book), Request(book=book)
    )
    mostly_converted = sum(c not in text for c in poem.text) > len(poem.text) / 8
    return _show(Bench(desk, tones=True, traditional=mostly_converted), workspace)


def _click(workspace: Workspace, click: Click, bench: Bench, model: str) -> tuple[Bench, Parts]:
    return _show(act(bench, click, workspace, model), workspace)


def _first_sight(workspace: Workspace, bench: Bench, **controls: str) -> Any:
    return gr.skip() if bench.desk else _check(workspace, **controls)


def _example(workspace: Workspace, click: Click, book: str) -> tuple[Bench, Parts, str, str]:
    text = _EXAMPLES[click.number % len(_EXAMPLES)][1]
    return *_check(workspace, text, "", book), text, ""


def _look_up(text: str) -> Parts:
    character = han_only(typed(text[:20]))[:1]
    rows = [
        (
            label,
            html(
                reading.group,
                " ",
                Text("level", "平") if reading.level else Text("oblique", "仄"),
                None if reading.usual else Text(" (rare)", "（少用）"),
            ),
            tag(
                "span.mates",
                [c for c in book(name).mates(reading.rhyme) if not is_rare(c)][:_MATES]
                if reading.usual
                else "",
            ),
        )
        for name, label in BOOKS.items()
        for reading in book(name).readings(character)
    ]
    if not rows:
        return parts(
            hint(
                "Type a Chinese character that the rhyme books list.", "请输入一个韵书收录的汉字。"
            )
        )
    return parts(
        table(
            (
                Text("Book", "韵书"),
                Text("Reading", "韵部"),
                Text("Rhyme mates, commonest first", "同韵字（常用在前）"),
            ),
            rows,
        )
    )


def build(page: Page) -> None:
    bench = gr.State(Bench())
    with gr.Row(equal_height=False):
        with gr.Column(scale=2, min_width=300):
            text = gr.Textbox(
                _EXAMPLES[0][1],
                label=t("One poem or ci, in either script", "一首诗或词，繁简皆可"),
                lines=5,
                elem_id="poem-to-check",
            )
            tries = examples("check-examples", [label for label, _ in _EXAMPLES])
            with gr.Row():
                form = gr.Dropdown(
                    [(t("detect it", "自动识别"), ""), *FORMS, *tunes()],
                    value="",
                    label=t("Form", "体裁"),
                    min_width=120,
                )
                rhymes = gr.Dropdown(
                    options(BOOKS), value=Request.book, label=t("Rhyme book", "韵书"), min_width=120
                )
            go = gr.Button(t("Check", "检查"), variant="primary", elem_id="check")
        with gr.Column(scale=3, min_width=320):
            desk = view("verdict")
    character = gr.Textbox(
        "看",
        label=t("Look up a character's readings and rhyme mates", "查一个字的读音与同韵字"),
        max_lines=1,
        elem_id="look-up",
    )
    found = view("readings")
    controls = {"text": text, "form": form, "book": rhymes}
    on([go.click, text.submit, form.input, rhymes.input], _check, controls, [bench, desk])
    on([desk.expand], _first_sight, {"bench": bench} | controls, [bench, desk])
    on([tries.select], _example, {"book": rhymes}, [bench, desk, text, form])
    on([desk.select], _click, {"bench": bench, "model": page.model}, [bench, desk])
    on([character.change, found.expand], _look_up, {"text": character}, [found])
