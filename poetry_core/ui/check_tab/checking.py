"""The box and the desk hold the same poem: typing changes the desk, and mending changes the box."""

from dataclasses import replace

import gradio as gr
from markupsafe import Markup

from poetry_core.poem.record import Poem
from poetry_core.text import Text
from poetry_core.ui.check_tab.box import poems_in, unchecked_in, with_poem
from poetry_core.ui.check_tab.following import follow_the_box, note_the_box, part_in_hand
from poetry_core.ui.controls import Updates
from poetry_core.ui.desk.actions import act
from poetry_core.ui.desk.patterns import book_menu, form_menu
from poetry_core.ui.desk.poem_text import as_text
from poetry_core.ui.desk.precedents import show_precedents
from poetry_core.ui.desk.showing import show_desk
from poetry_core.ui.markup import button, html, notice, pressed, t, tag
from poetry_core.ui.panel import Page, Panel
from poetry_core.ui.view import examples, parts, view
from poetry_core.ui.visit import Visit
from poetry_core.workspace.benches import Bench, opened
from poetry_core.writing.revision import Draft

_MANDARIN = "xinyun"
_BENCH = "check"
_FAULTY = "春江一夜雨，\n小船过前溪。\n两岸花初落，\n黄莺不住鸣。"
_EXAMPLES = {
    Text("two faults to mend", "有两处要改"): _FAULTY,
    Text("a 拗救", "拗救"): "离离原上草，一岁一枯荣。\n野火烧不尽，春风吹又生。\n远芳侵古道，晴翠接荒城。\n又送王孙去，萋萋满别情。",
    Text("黄鹤楼, a famous rule-breaker", "黄鹤楼"): "昔人已乘黄鹤去，此地空余黄鹤楼。\n黄鹤一去不复返，白云千载空悠悠。\n晴川历历汉阳树，芳草萋萋鹦鹉洲。\n日暮乡关何处是，烟波江上使人愁。",
    Text("a ci", "如梦令"): "昨夜雨疏风骤，浓睡不消残酒。\n试问卷帘人，却道海棠依旧。\n知否，知否？应是绿肥红瘦。",
    Text("a couplet", "对联"): "风声雨声读书声，声声入耳；\n家事国事天下事，事事关心。",
    Text("two readings", "多音字"): "独上最高峰，行囊日渐重。\n云深不见寺，何处一声钟。",
}  # fmt: skip


def _parts(poems: list[Poem], in_hand: int) -> Markup | None:
    if len(poems) == 1:
        return None
    labels = [Text("all as one", "合为一首"), *(poem.title or poem.shown[0] for poem in poems[1:])]
    chips = [
        button(label, "part", number, aria_pressed=pressed(number == in_hand))
        for number, label in enumerate(labels)
    ]
    about = Text("This may be several poems. Check:", "这可能是几首诗。检查：")
    return tag("div.chips.tools", tag("span.hint", about), chips)


def _how_it_was_read(bench: Bench) -> Markup:
    poems = poems_in(bench.text)
    in_hand = part_in_hand(bench, poems)
    return html(_parts(poems, in_hand), *map(notice, unchecked_in(bench.text, in_hand)))


def _kinder_book(draft: Draft) -> Markup | None:
    """Many who write today rhyme by Mandarin, and have not said so."""
    if draft.book == _MANDARIN or draft.verdict().regulated:
        return None
    if not replace(draft, book=_MANDARIN).verdict().regulated:
        return None
    found = Text("By today's Mandarin it has no fault.", "按普通话的读音，这首诗完全合律。")
    return notice(found, " ", button(Text("Check by 中华新韵", "改用中华新韵"), "mandarin"))


class Checking:
    def __init__(self, page: Page) -> None:
        with gr.Row(equal_height=False):
            with gr.Column(scale=2, min_width=300):
                label = t(
                    "A poem, a ci or a couplet, in either script", "一首诗、词或一副对联，繁简皆可"
                )
                self.text = gr.Textbox(_FAULTY, label=label, lines=5, elem_id="poem-to-check")
                listed = [(name, {"poem-to-check": text}) for name, text in _EXAMPLES.items()]
                tries = examples("check-examples", listed)
                with gr.Row():
                    self.form = gr.Dropdown(
                        [(t("detect it", "自动识别"), ""), *form_menu()],
                        value="",
                        label=t("Form (type to search)", "体裁（可输入搜索）"),
                        min_width=120,
                        elem_id="check-form",
                    )
                    self.book = book_menu("check-book", min_width=120)
                go = gr.Button(t("Check", "检查"), variant="primary", elem_id="check")
            with gr.Column(scale=3, min_width=300):
                self.desk = view("verdict")
        controls = [self.text, self.form, self.book]
        panel = Panel(page, self.draw, [self.desk], controls)
        panel.on([go.click], reveal=True)
        panel.offer(tries, [self.text, self.form])
        panel.on([self.desk], self.click)

    def _follow(self, bench: Bench, visit: Visit) -> None:
        follow_the_box(bench, visit[self.text], visit[self.form], visit[self.book])

    def draw(self, visit: Visit) -> Updates:
        with opened(visit.workspace, _BENCH) as bench:
            self._follow(bench, visit)
            kinder_book = _kinder_book(bench.desk.draft) if bench.desk else None
            above = html(_how_it_was_read(bench), kinder_book)
            return {self.desk: parts(above, show_desk(bench, visit), show_precedents(bench, visit))}

    def click(self, visit: Visit) -> Updates:
        if visit.click.act == "mandarin":
            return {self.book: _MANDARIN}
        with opened(visit.workspace, _BENCH) as bench:
            if visit.click.act == "part":
                bench.part, bench.text = visit.click.number, ""  # so the box is read again
                return {}
            return self._mend(bench, visit)

    def _mend(self, bench: Bench, visit: Visit) -> Updates:
        self._follow(bench, visit)  # the box may have changed since the desk was drawn
        before = bench.desk
        act(bench, visit)
        if not (before and bench.desk):
            return {}
        bench.only_typed = False
        old, new, text = before.draft.poem, bench.desk.draft.poem, bench.text
        if new != old and visit.click.act == "undo":
            text = bench.texts.get(as_text(new), as_text(new))
        elif new != old:
            text = with_poem(text, old, new)
        note_the_box(bench, text)
        return {self.text: text, self.form: bench.form, self.book: bench.desk.draft.book}
