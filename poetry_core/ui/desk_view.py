"""The revising desk, as the Write and Check tabs both show it."""

import json
from dataclasses import dataclass, replace

from poetry_core.poem.script import traditional
from poetry_core.prosody.books import BOOKS
from poetry_core.prosody.checker import UNKNOWN, Finding, Verdict
from poetry_core.prosody.forms import EITHER, LEVEL, OBLIQUE, Form
from poetry_core.prosody.pinyin import readings
from poetry_core.text import Text
from poetry_core.ui.markup import Html, button, hint, html, meter, tag
from poetry_core.ui.view import Click, notice
from poetry_core.workspace.workspace import Workspace
from poetry_core.writing.desk import Desk
from poetry_core.writing.rulebook import ConflictError
from poetry_core.writing.writer import Written

_MARKS = {
    LEVEL: ("○", Text("level", "平")),
    OBLIQUE: ("●", Text("oblique", "仄")),
    EITHER: ("◐", Text("several readings", "多音")),
    UNKNOWN: ("?", Text("unknown", "未收")),
}
_WRONG = Text("wrong", "出律")


@dataclass(frozen=True)
class Bench:
    """What one browser tab has on its desk."""

    desk: Desk | None = None
    batch: tuple[Written, ...] = ()
    conflict: ConflictError | None = None
    traditional: bool = False
    pinyin: bool = False
    tones: bool = False

    def script(self, text: str) -> str:
        return traditional(text) if self.traditional else text


def act(bench: Bench, click: Click, workspace: Workspace, model: str) -> Bench:
    """The bench after a click on its desk."""
    desk, conflict, bench = bench.desk, bench.conflict, replace(bench, conflict=None)
    if desk is None:
        return bench
    match click.act:
        case "select":
            desk = desk.select(workspace.model(model), click.number)
        case "put":
            desk = desk.put(workspace.model(model), click.value)
        case "lock":
            desk = desk.toggle_lock(range(click.number, click.number + 1))
        case "lock-line":
            desk = desk.lock_line(click.number)
        case "undo":
            desk = desk.undo()
        case "rewrite" | "nearest":
            try:
                desk = desk.rewrite(
                    workspace.model(model),
                    conflict.nearest if conflict and click.act == "nearest" else desk.rewriting(),
                )
            except ConflictError as error:
                return replace(bench, conflict=error.with_traceback(None))
        case "favourite":
            workspace.set_favourite(desk.poem, click.value == "keep")
        case "pinyin":
            bench = replace(bench, pinyin=not bench.pinyin)
        case "tones":
            bench = replace(bench, tones=not bench.tones)
    return replace(bench, desk=desk)


def _sheet(bench: Bench, desk: Desk, verdict: Verdict, sounds: list[list[str]]) -> Html:
    wrong = (
        {fault.position for fault in verdict.faults}
        if desk.draft.rules == "strict" or bench.tones
        else set()
    )
    rows, position = [], 0
    for number, line in enumerate(desk.draft.lines):
        cells, whole = [], all(at in desk.locked for at in range(position, position + len(line)))
        for column, character in enumerate(bench.script(line)):
            sign, name = _MARKS[verdict.tones[position]]
            states = {
                "locked": position in desk.locked,
                "wrong": position in wrong,
                "rhyme": position in verdict.rhyme_positions,
            }
            body = html(
                tag("small.sound", sounds[number][column]) if sounds else None,
                tag("b", character),
                tag("small.tone", sign + "✗" * (position in wrong), aria_hidden="true")
                if bench.tones
                else None,
            )
            style = ".".join(["character", *(state for state, holds in states.items() if holds)])
            title = (
                Text(*(f"{a}, {b}" for a, b in zip(name, _WRONG, strict=True)))
                if position in wrong
                else name
            )
            cells.append(
                button(
                    body,
                    "select",
                    position,
                    style,
                    title=title,
                    aria_pressed=str(position == desk.selected).lower(),
                )
            )
            position += 1
        lock = button(
            Text("lock", "锁"),
            "lock-line",
            number,
            "line-lock",
            aria_pressed=str(whole).lower(),
            title=Text("Lock this line", "锁定这一句"),
        )
        copied = (
            tag("span.copied", Text("copied", "照抄"))
            if desk.copied[number : number + 1] == (True,)
            else None
        )
        rows.append(
            tag("div.line", lock, cells, tag("span.stop", desk.draft.poem.marks[number]), copied)
        )
    size = "long" if len(rows) > 8 else "middle" if len(rows) > 4 else "short"
    return tag(f"div.poem.{size}", rows, lang="zh-Hant" if bench.traditional else "zh-Hans")


def _choices(bench: Bench, desk: Desk, verdict: Verdict) -> Html:
    if desk.choices is None or desk.selected is None:
        return hint(
            "Click any character to weigh it against others. Lock what you like, and rewrite the rest.",
            "点任意一个字，与别的字推敲比较；锁住喜欢的字句，其余重写。",
        )
    present, others, mends = desk.choices
    top = max(choice.share for choice in (present, *others))
    cards = [
        button(
            html(
                tag("b", bench.script(choice.character)),
                meter(choice.share / top),
                tag("small", f"{choice.share:.0%}" if choice.share >= 0.005 else "<1%"),
            ),
            "put",
            choice.character,
            "choice.present" if choice is present else "choice",
            title=Text(
                f"log probability from the text before: {choice.before:.1f}; change in the text after: {choice.after:+.1f}",
                f"据上文的对数概率 {choice.before:.1f}；下文的变化 {choice.after:+.1f}",
            ),
        )
        for choice in (present, *others)
    ]
    wanted = (
        verdict.pattern[desk.selected : desk.selected + 1] if desk.draft.rules == "strict" else ""
    )
    rule = _MARKS[wanted][1] if wanted in (LEVEL, OBLIQUE) else None
    locked = desk.selected in desk.locked
    return tag(
        "div.choices",
        tag(
            "p.hint",
            Text(
                "Each is scored with the text on both sides. The first is the present one.",
                "每个字都按上下文打分，第一个是现在用的字。",
            ),
            Text(f" This place is {rule.en}.", f"此处宜{rule.zh}。") if rule else None,
        ),
        None
        if mends
        else notice(
            Text(
                "No one character mends this place. Lock the lines that you like and rewrite the rest.",
                "只换这一个字改不好。可以锁住满意的句子，重写其余。",
            )
        ),
        tag("div.cards", cards),
        tag(
            "div.chips",
            button(
                Text("Unlock it", "解锁此字") if locked else Text("Lock it", "锁定此字"),
                "lock",
                desk.selected,
            ),
            tag(
                "label.own",
                Text("or your own, then Enter", "或自己填一字，回车"),
                Html('<input data-act="put" maxlength="8" size="2">'),
            ),
        ),
    )


def _findings(form: Form, findings: list[Finding], sign: str) -> list[Html]:
    rows = []
    for finding in findings:
        place = None
        if finding.position is not None:
            line, column = (n + 1 for n in form.locate(finding.position))
            place = button(
                Text(f"line {line}, character {column}", f"第{line}句第{column}字"),
                "select",
                finding.position,
                "link",
            )
        rows.append(tag("li", tag("span.sign", sign), place, " ", finding.message))
    return rows


def _account(bench: Bench, desk: Desk, verdict: Verdict) -> Html:
    legend = [html(sign, " ", name, "　") for sign, name in (*_MARKS.values(), ("✗", _WRONG))]
    faults = (
        verdict.faults if bench.tones or (desk.draft.rules == "strict" and not desk.notes) else []
    )
    return html(
        tag("p.hint.legend", legend, tag("u", Text("rhyme", "韵脚"))) if bench.tones else None,
        tag(
            "ul.findings",
            _findings(verdict.form, faults, "✗"),
            _findings(verdict.form, verdict.remarks if bench.tones else [], "※"),
        ),
        map(notice, desk.notes),
    )


def conflict_notice(conflict: ConflictError | None, act_name: str) -> Html | None:
    if conflict is None:
        return None
    offer = Text(f"Write it this way: {conflict.change.en}", conflict.change.zh)
    return notice(conflict.cause, html(" ", button(offer, act_name)))


def desk_html(bench: Bench, workspace: Workspace) -> Html:
    desk = bench.desk
    if desk is None:
        return html()
    verdict, lines = desk.draft.verdict(), desk.draft.lines
    patterns = Form("", tuple(map(len, lines))).split(verdict.pattern)
    sounds = (
        [readings(line, pattern) for line, pattern in zip(lines, patterns, strict=True)]
        if bench.pinyin
        else []
    )
    kept = any(poem.lines == lines for poem in workspace.favourites())
    shown = list(map(bench.script, lines))
    card = json.dumps(
        {
            "lines": shown,
            "stops": desk.poem.marks,
            "sounds": sounds,
            "title": bench.script(verdict.form.name),
        },
        ensure_ascii=False,
    )
    standing = (
        Text("✓ keeps the rules", "✓ 合律")
        if verdict.regulated
        else Text(f"✗ {len(verdict.faults)} to mend", f"✗ {len(verdict.faults)} 处不合")
    )
    caption = tag(
        "p.caption",
        tag("b", verdict.form.name or Text("free form", "古体")),
        tag("span", " ".join(dict.fromkeys(verdict.rhymes)), title=BOOKS[verdict.book]),
        tag("span.standing", standing),
    )
    tools = tag(
        "div.chips.tools",
        button(Text("Rewrite the unlocked", "重写未锁的字"), "rewrite"),
        button(Text("Undo", "撤销"), "undo", disabled=None if desk.past else ""),
        button(
            Text("★ Kept", "★ 已收藏") if kept else Text("☆ Keep", "☆ 收藏"),
            "favourite",
            "drop" if kept else "keep",
        ),
        button(Text("Copy", "复制"), "copy", card),
        button(Text("Save card", "存为诗笺"), "card", card),
        button(Text("Tones", "平仄"), "tones", aria_pressed=str(bench.tones).lower()),
        button(Text("Pinyin", "拼音"), "pinyin", aria_pressed=str(bench.pinyin).lower()),
    )
    return tag(
        "div.desk",
        tag("div.paper", caption, _sheet(bench, desk, verdict, sounds)),
        _choices(bench, desk, verdict),
        _account(bench, desk, verdict),
        tools,
    )
