"""The whole desk: the paper, the choices for a character, the findings and the tools."""

import json

from markupsafe import Markup

from poetry_core.poem.script import traditional
from poetry_core.printing.pieces import Piece
from poetry_core.prosody.checker import Finding
from poetry_core.prosody.forms import LEVEL, OBLIQUE
from poetry_core.text import Text
from poetry_core.ui.desk.actions import to_keep, weigh_again
from poetry_core.ui.desk.poem_text import as_text
from poetry_core.ui.desk.sheet import MARKS, WRONG, Sheet
from poetry_core.ui.markup import button, flag, hint, html, meter, notice, pressed, tag
from poetry_core.ui.menus import label_of
from poetry_core.ui.visit import Visit
from poetry_core.workspace.anthology import Anthology
from poetry_core.workspace.benches import Bench, Offer
from poetry_core.writing.revision import Choice


def _card(sheet: Sheet, choice: Choice, top: float, position: int | None = None) -> Markup:
    """`position` is given for the character that is there now, which is shown as it was typed."""
    if position is not None:
        character = "".join(sheet.poem.shown)[position]
    else:
        character = traditional(choice.character) if sheet.traditional else choice.character
    share = f"{choice.share:.0%}" if choice.share >= 0.005 else "<1%"
    body = html(tag("b", character), meter(choice.share / top), tag("small", share))
    scores = Text(
        f"log probability from the text before: {choice.before:.1f}; change in the text after: {choice.after:+.1f}",
        f"据上文的对数概率 {choice.before:.1f}；下文的变化 {choice.after:+.1f}",
    )
    if position is not None:  # choosing it again changes nothing, and closes the choices
        return button(body, "select", position, "choice.present", title=scores)
    return button(body, "put", choice.character, "choice", title=scores)


def _choices(sheet: Sheet, visit: Visit) -> Markup:
    desk, position = sheet.desk, sheet.desk.selected
    if desk.choices is None or position is None:
        return hint(
            "Click any character to weigh it against others. Lock what you like, and rewrite the rest.",
            "点任意一个字，与别的字推敲比较；锁住喜欢的字句，其余重写。",
        )
    present, others, model = desk.choices.present, desk.choices.others, label_of(visit.model_ref)
    top = max(choice.share for choice in (present, *others))
    about = [
        Text(
            f"Scored by {model.en}, with the text on both sides. The first is the present one.",
            f"由{model.zh}按上下文打分，第一个是现在用的字。",
        )
    ]
    wanted = sheet.verdict.pattern[position : position + 1]
    if desk.draft.rules == "strict" and wanted in (LEVEL, OBLIQUE):
        tone = MARKS[wanted][1]
        about.append(Text(f" This place is {tone.en}.", f"此处宜{tone.zh}。"))
    beyond_mending = Text(
        "No one character mends this place. Lock the lines that you like and rewrite the rest.",
        "只换这一个字改不好。可以锁住满意的句子，重写其余。",
    )
    lock = Text("Unlock it", "解锁此字") if position in desk.locked else Text("Lock it", "锁定此字")
    own = tag(
        "label.own",
        Text("or your own, then Enter", "或自己填一字，回车"),
        tag("input", data_act="put", size=2),
    )
    cards = [_card(sheet, present, top, position), *(_card(sheet, other, top) for other in others)]
    return tag(
        "div.choices",
        tag("p.hint", about),
        None if desk.choices.mends else notice(beyond_mending),
        tag("div.cards", cards, data_reveal=flag(visit.click.act == "select")),
        tag("div.chips", button(lock, "lock", position), own),
    )


def _finding(sheet: Sheet, finding: Finding, sign: str) -> Markup:
    place = None
    if finding.position is not None:
        line, column = (index + 1 for index in sheet.verdict.form.locate(finding.position))
        where = Text(f"line {line}, character {column}", f"第{line}句第{column}字")
        place = button(where, "select", finding.position, "link")
    return tag("li", tag("span.sign", sign), place, " ", finding.message)


def _findings(sheet: Sheet) -> Markup:
    verdict, notes = sheet.verdict, sheet.desk.notes
    rows = []
    if sheet.tones or (sheet.shows_faults and not notes):  # the notes give the faults too
        rows += [_finding(sheet, fault, "✗") for fault in verdict.faults]
    legend = None
    if sheet.tones:
        rows += [_finding(sheet, remark, "※") for remark in verdict.remarks]
        signs = [html(sign, " ", name, "　") for sign, name in (*MARKS.values(), ("✗", WRONG))]
        legend = tag("p.hint.legend", signs, tag("u", Text("rhyme", "韵脚")))
    return html(legend, tag("ul.findings", rows), map(notice, notes))


def _tools(sheet: Sheet, visit: Visit) -> Markup:
    poem, desk = sheet.poem, sheet.desk
    card = {
        "lines": poem.shown,
        "breaks": poem.breaks,
        "sounds": sheet.sounds,
        "title": Piece(poem).heading or sheet.verdict.form.name,
        "author": poem.author,
    }
    if entry := Anthology(visit.workspace).find(to_keep(desk)):
        keep = button(Text("★ Kept", "★ 已收藏"), "remove", entry.id)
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
    )


def _offer(offer: Offer) -> Markup:
    label = Text(f"Write it this way: {offer.change.en}", offer.change.zh)
    return notice(offer.cause, " ", button(label, "accept"), reveal=True)


def show_desk(bench: Bench, visit: Visit, is_traditional: bool = False) -> Markup:
    weigh_again(bench, visit)
    offer = _offer(bench.offer) if bench.offer else None
    if bench.desk is None:
        return html(offer)
    sheet = Sheet(bench.desk, is_traditional, bench.pinyin, bench.tones)
    return tag(
        "div.desk",
        offer,
        sheet.paper(reveal=visit.click.act in ("take", "reopen")),
        _choices(sheet, visit),
        _findings(sheet),
        _tools(sheet, visit),
        data_subject=bench.desk.draft.text,
    )
