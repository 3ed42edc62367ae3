"""The box and the desk hold the same poem: typing changes the desk, and mending changes the box."""

from dataclasses import replace
from difflib import SequenceMatcher

import gradio as gr

from poetry_core.corpus.reader import read
from poetry_core.poem.record import split_like
from poetry_core.prosody.books import BOOKS
from poetry_core.prosody.checker import check_poem
from poetry_core.text import InputError, Text, require_range
from poetry_core.ui.controls import Updates
from poetry_core.ui.desk.actions import act, place
from poetry_core.ui.desk.patterns import form_menu
from poetry_core.ui.desk.poem_text import as_text
from poetry_core.ui.desk.precedents import show_precedents
from poetry_core.ui.desk.showing import show_desk
from poetry_core.ui.markup import options, t
from poetry_core.ui.panel import Page, Panel
from poetry_core.ui.view import examples, parts, view
from poetry_core.ui.visit import Visit
from poetry_core.workspace.benches import Bench, opened
from poetry_core.workspace.imports import naming_the_paste
from poetry_core.writing.desk import Desk
from poetry_core.writing.request import Request
from poetry_core.writing.revision import Draft
from poetry_core.writing.spans import line_around

LONGEST_PASTE = 3000
_BENCH = "check"
_SAME_POEM = 0.6  # two texts this alike are one poem in the typing
_FAULTY = "春江一夜雨，\n小船过前溪。\n两岸花初落，\n黄莺不住鸣。"
_EXAMPLES = {
    Text("two faults to mend", "有两处要改"): _FAULTY,
    Text("a 拗救", "拗救"): "离离原上草，一岁一枯荣。\n野火烧不尽，春风吹又生。\n远芳侵古道，晴翠接荒城。\n又送王孙去，萋萋满别情。",
    Text("黄鹤楼, a famous rule-breaker", "黄鹤楼"): "昔人已乘黄鹤去，此地空余黄鹤楼。\n黄鹤一去不复返，白云千载空悠悠。\n晴川历历汉阳树，芳草萋萋鹦鹉洲。\n日暮乡关何处是，烟波江上使人愁。",
    Text("a ci", "如梦令"): "昨夜雨疏风骤，浓睡不消残酒。\n试问卷帘人，却道海棠依旧。\n知否，知否？应是绿肥红瘦。",
    Text("a couplet", "对联"): "风声雨声读书声，声声入耳；\n家事国事天下事，事事关心。",
    Text("two readings", "多音字"): "独上最高峰，行囊日渐重。\n云深不见寺，何处一声钟。",
}  # fmt: skip


def _draft_in(text: str, form: str, book: str) -> Draft:
    if not text.strip():
        raise InputError("Type or paste a poem.", "请输入或贴上一首诗。")
    require_range(Text("The length of the text", "文字长度"), len(text), 1, LONGEST_PASTE)
    with naming_the_paste():
        poem = read(text=text, layout="one", keep_all=True).poems[0]
    found = check_poem(poem, form, book).form
    if form and found.shape != poem.shape:
        shown = split_like("".join(poem.shown), found.shape)
        poem = poem._replace(lines=found.split(poem.text), stops=found.stops, breaks=())
        poem = poem.shown_as(shown)
    if found.tune or form:
        poem = poem._replace(tune=found.name if found.tune else "")
    return Draft.by_a_person(poem, book, form)


def _with_readings_of(old: Draft, new: Draft) -> Draft:
    """A chosen reading lasts for as long as its line is unchanged and where it was."""
    kept = []
    for position, name in old.readings:
        line = line_around(old, range(position, position + 1))
        if new.text[line.start : line.stop] == old.text[line.start : line.stop]:
            kept.append((position, name))
    return replace(new, readings=tuple(kept))


def _follow_the_box(bench: Bench, text: str, form: str, book: str) -> None:
    old = bench.desk
    if old and (text, form) == (bench.text, bench.form):
        if book != old.draft.book:
            draft, request = replace(old.draft, book=book), replace(old.request, book=book)
            bench.desk = replace(old.unselected(), draft=draft, request=request)
        return
    draft = _draft_in(text, form, book)
    if old is None:
        bench.desk, bench.tones, bench.only_typed = Desk.holding(draft), True, True
    elif (draft.poem, form, book) != (old.draft.poem, old.draft.form, old.draft.book):
        new = Desk.holding(_with_readings_of(old.draft, draft))
        likeness = SequenceMatcher(None, old.draft.text, draft.text).ratio()
        if bench.only_typed and likeness > _SAME_POEM:  # keystrokes do not fill the undo history
            bench.desk = replace(new, past=old.past)
        else:
            place(bench, new)
        bench.only_typed, bench.offer = True, None
    bench.text, bench.form = text, form


class Checking:
    def __init__(self, page: Page) -> None:
        with gr.Row(equal_height=False):
            with gr.Column(scale=2, min_width=300):
                self.text = gr.Textbox(
                    _FAULTY,
                    label=t(
                        "A poem, a ci or a couplet, in either script",
                        "一首诗、词或一副对联，繁简皆可",
                    ),
                    lines=5,
                    elem_id="poem-to-check",
                )
                tries = examples(
                    "check-examples",
                    [(label, {"poem-to-check": text}) for label, text in _EXAMPLES.items()],
                )
                with gr.Row():
                    self.form = gr.Dropdown(
                        [(t("detect it", "自动识别"), ""), *form_menu()],
                        value="",
                        label=t("Form (type to search)", "体裁（可输入搜索）"),
                        min_width=120,
                        elem_id="check-form",
                    )
                    self.book = gr.Dropdown(
                        options(BOOKS),
                        value=Request.book,
                        label=t("Rhyme book", "韵书"),
                        min_width=120,
                        elem_id="check-book",
                    )
                go = gr.Button(t("Check", "检查"), variant="primary", elem_id="check")
            with gr.Column(scale=3, min_width=300):
                self.desk = view("verdict")
        controls = [self.text, self.form, self.book]
        panel = Panel(page, self.draw, [self.desk], controls)
        panel.on([go.click], reveal=True)
        panel.offer(tries, [self.text, self.form])
        panel.on([self.desk], self.click)

    def draw(self, visit: Visit) -> Updates:
        with opened(visit.workspace, _BENCH) as bench:
            _follow_the_box(bench, visit[self.text], visit[self.form], visit[self.book])
            return {self.desk: parts(show_desk(bench, visit), show_precedents(bench, visit))}

    def click(self, visit: Visit) -> Updates:
        with opened(visit.workspace, _BENCH) as bench:
            before = bench.desk
            act(bench, visit)
            if not (before and bench.desk):
                return {}
            bench.only_typed = False
            poem = bench.desk.draft.poem
            if poem != before.draft.poem:
                bench.text = as_text(poem)
            bench.form = bench.desk.draft.form
            return {self.text: bench.text, self.form: bench.form, self.book: bench.desk.draft.book}
