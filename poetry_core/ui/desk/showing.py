"""The whole desk: the paper, the choices for a character, the findings and the tools."""

import json

from markupsafe import Markup

from poetry_core.printing.pieces import Piece
from poetry_core.prosody.verdict import Finding
from poetry_core.text import Text
from poetry_core.ui.desk.actions import to_keep, weigh_again
from poetry_core.ui.desk.patterns import MARKS, show_pattern
from poetry_core.ui.desk.poem_text import as_text
from poetry_core.ui.desk.selection import show_selection
from poetry_core.ui.desk.sheet import WRONG, Sheet
from poetry_core.ui.markup import button, flag, fold, hint, html, notice, pressed, tag
from poetry_core.ui.visit import Visit
from poetry_core.workspace.anthology import Anthology
from poetry_core.workspace.benches import Bench, Offer

_OF_CRAFT = ("对仗", "合掌", "重字")


def _finding(sheet: Sheet, finding: Finding, sign: str) -> Markup:
    link = None
    if place := sheet.verdict.place_of(finding):
        line, column = place
        where = Text(f"line {line}, character {column}", f"第{line}句第{column}字")
        link = button(where, "select", finding.position or 0, "link")
    return tag("li", tag("span.sign", sign), link, " ", finding.message)


def _craft(sheet: Sheet) -> Markup | None:
    remarks = [remark for remark in sheet.verdict.remarks if remark.rule in _OF_CRAFT]
    if not remarks:
        return None
    rows = [_finding(sheet, remark, "◇") for remark in remarks]
    about = hint("On craft (these break no rule):", "写法上的提醒（不算出律）：")
    return tag("div.craft", about, tag("ul.findings", rows))


def _pattern(sheet: Sheet) -> Markup | None:
    verdict = sheet.verdict
    if verdict.nearest:
        return html(hint("The nearest pattern:", "最接近的格式："), show_pattern(verdict.nearest))
    if verdict.form.tune:
        return fold("pattern", Text("The tune's pattern", "词谱"), show_pattern(verdict.form))
    return None


def _findings(sheet: Sheet) -> Markup:
    verdict, notes = sheet.verdict, sheet.desk.notes
    rows = []
    if sheet.tones or (sheet.shows_faults and not notes):  # the notes give the faults too
        rows += [_finding(sheet, fault, "✗") for fault in verdict.faults]
    if not sheet.tones:
        return html(tag("ul.findings", rows), map(notice, notes))
    remarks = [remark for remark in verdict.remarks if remark.rule not in _OF_CRAFT]
    rows += [_finding(sheet, remark, "※") for remark in remarks]
    signs = [
        tag("span.clause", sign, " ", name, "　") for sign, name in (*MARKS.values(), ("✗", WRONG))
    ]
    legend = tag("p.hint.legend", signs, tag("u", Text("rhyme", "韵脚")))
    return html(
        legend, tag("ul.findings", rows), _pattern(sheet), _craft(sheet), map(notice, notes)
    )


def _tools(sheet: Sheet, visit: Visit, is_searching: bool) -> Markup:
    poem, desk = sheet.poem, sheet.desk
    card = {
        "lines": poem.shown,
        "breaks": poem.breaks,
        "sounds": sheet.sounds,
        "title": Piece(poem).heading or sheet.verdict.name,
        "author": poem.author,
    }
    if entry := Anthology(visit.workspace).find(to_keep(desk)):
        asks = flag(not entry.is_as_kept_today)  # its dedication and date would go with it
        keep = button(Text("★ Kept", "★ 已收藏"), "remove", entry.id, data_confirm=asks)
    else:
        keep = button(Text("☆ Keep", "☆ 收藏"), "keep")
    return tag(
        "div.chips.tools",
        button(Text("Rewrite the unlocked", "重写未锁的字"), "rewrite"),
        button(Text("Undo", "撤销"), "undo", disabled=flag(not desk.past), data_repeats=""),
        keep,
        button(Text("Copy", "复制"), "copy", as_text(poem)),
        button(Text("Save card", "存为诗笺"), "card", json.dumps(card, ensure_ascii=False)),
        button(Text("Tones", "平仄"), "tones", aria_pressed=pressed(sheet.tones)),
        button(Text("Pinyin", "拼音"), "pinyin", aria_pressed=pressed(sheet.pinyin)),
        button("Meanings", "glosses", style="chip.en", aria_pressed=pressed(sheet.glosses)),
        button(Text("Precedents", "查用例"), "precedents", aria_pressed=pressed(is_searching)),
    )


def _offer(offer: Offer) -> Markup:
    label = Text(f"Write it this way: {offer.change.en}", offer.change.zh)
    return notice(offer.cause, " ", button(label, "accept"), reveal=True)


def show_desk(bench: Bench, visit: Visit, is_traditional: bool = False) -> Markup:
    weigh_again(bench, visit)
    offer = _offer(bench.offer) if bench.offer else None
    if bench.desk is None:
        return html(offer)
    sheet = Sheet(bench.desk, is_traditional, bench.pinyin, bench.tones, bench.glosses)
    return tag(
        "div.desk",
        offer,
        sheet.paper(reveal=visit.click.act in ("take", "reopen")),
        show_selection(sheet, visit),
        _findings(sheet),
        _tools(sheet, visit, bench.lookup is not None),
        data_subject=bench.desk.draft.text,
    )
