"""Poems in small, under the desk: the last batch, and the anthology."""

from markupsafe import Markup

from poetry_core.poem.record import Poem
from poetry_core.printing.pieces import Piece
from poetry_core.text import Text
from poetry_core.ui.desk.sheet import in_script
from poetry_core.ui.markup import button, html, notice, source_line, tag
from poetry_core.ui.menus import label_of
from poetry_core.workspace.anthology import Anthology, Entry
from poetry_core.workspace.benches import Batch


def _slip(poem: Poem, act: str, value: str | int) -> Markup:
    rows, row = [], ""
    for number, (line, mark) in enumerate(zip(poem.shown, poem.marks, strict=True), 1):
        row += line + mark
        if mark not in "，、" or number == len(poem.lines):
            rows.append(tag("span.stanza" if number in poem.breaks else "span", row))
            row = ""
    title = " ".join(filter(None, (Piece(poem).heading, poem.author)))
    return button([tag("b", title) if title else None, *rows], act, value, "slip", lang="zh")


def show_batch(batch: Batch, is_traditional: bool) -> Markup:
    first, model = batch.poems[0], label_of(batch.model)
    about = source_line(
        Text(f"This batch: {model.en}", f"这一批：{model.zh}"),
        first.form,
        batch.request.topic[:40],
        Text(f"seed {first.seed}", f"种子 {first.seed}"),
        Text(f"topic characters {words}", f"主题字 {words}") if (words := first.keywords) else "",
    )
    slips = [
        _slip(in_script(written.poem, is_traditional), "take", index)
        for index, written in enumerate(batch.poems)
    ]
    return html(about, tag("div.slips", slips) if len(slips) > 1 else None)


def _entry(entry: Entry) -> Markup:
    remove = button(Text("Remove", "移除"), "remove", entry.id, "link", data_confirm="")
    foot = tag("p.hint", tag("span", entry.dedication, " ", entry.date), remove)
    return tag("div.entry", _slip(entry.draft.poem, "reopen", entry.id), foot)


def show_anthology(anthology: Anthology) -> Markup:
    entries, damaged = anthology.entries(), anthology.damaged()
    count = len(entries)
    summary = tag("summary", Text(f"My anthology ({count})", f"我的诗选（{count}）"))
    warning = Text(
        f"{damaged} of the entries in anthology.jsonl cannot be read. They are left in the file as they are.",
        f"anthology.jsonl 里有 {damaged} 条无法读取，已原样保留在文件中。",
    )
    return html(
        notice(warning) if damaged else None,
        tag("details", summary, tag("div.slips", map(_entry, entries))) if entries else None,
    )
