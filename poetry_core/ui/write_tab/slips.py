"""Poems in small, under the desk."""

from markupsafe import Markup

from poetry_core.poem.record import Poem
from poetry_core.printing.pieces import Piece
from poetry_core.text import Text
from poetry_core.ui.markup import button, html, source_line, tag
from poetry_core.ui.menus import label_of
from poetry_core.workspace.benches import Batch
from poetry_core.writing.desk import Desk


def slip(poem: Poem, act: str, value: str | int) -> Markup:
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
    )
    poems = [written.poem for written in batch.poems]
    if is_traditional:
        poems = [Desk.of(each, batch.request).draft.in_traditional() for each in batch.poems]
    slips = [slip(poem, "take", index) for index, poem in enumerate(poems)]
    return html(about, tag("div.slips", slips) if len(slips) > 1 else None)
