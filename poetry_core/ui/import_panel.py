"""Choosing a corpus, or bringing one: the upload box, the paste box and the import report."""

from pathlib import Path
from typing import Any

import gradio as gr

from poetry_core.corpus import download, report
from poetry_core.corpus.documents import LAYOUTS
from poetry_core.corpus.reader import Corpus, read
from poetry_core.poem.record import Poem
from poetry_core.text import InputError, Text
from poetry_core.ui.markup import Html, button, hint, html, options, t, table, tag
from poetry_core.ui.menus import all_corpora, keep
from poetry_core.ui.view import Click, Page, Parts, notice, on, parts, progress, view
from poetry_core.workspace.jobs import corpus_size
from poetry_core.workspace.workspace import OWN, Workspace

_PREVIEW, _LISTED = 3, 200


def _preview(poems: list[Poem]) -> Html:
    rows = (
        tag(
            "li",
            str(poem)[:64],
            " ",
            tag("small.hint", " ".join(filter(None, (poem.title[:30], poem.author)))),
        )
        for poem in poems[:_PREVIEW]
    )
    return tag("ul.preview", rows, lang="zh")


def _own_buttons(reference: str) -> Html:
    return tag(
        "div.chips",
        button(
            Text("Download the cleaned poems", "下载清理后的诗"), "download", f"txt/{reference}"
        ),
        button(Text("…with titles, as JSON", "……带题目（JSON）"), "download", f"jsonl/{reference}"),
        button(Text("Delete this corpus", "删除这个诗集"), "delete", reference, data_confirm="yes"),
    )


def _report(corpus: Corpus, reference: str) -> Parts:
    left = [
        (entry.source, entry.place or "", entry.reason, entry.excerpt)
        for entry in report.in_order(corpus)[:_LISTED]
    ]
    header = (
        Text("File", "文件"),
        Text("Line", "行"),
        Text("Why", "原因"),
        Text("It begins", "开头"),
    )
    fields = " · ".join(dict.fromkeys(name for source in corpus.sources for name in source.fields))[
        :200
    ]
    return parts(
        html(
            tag(
                "dl",
                ([tag("dt", label), tag("dd", value)] for label, value in report.facts(corpus)),
                [tag("dt", Text("All fields", "全部字段")), tag("dd", fields)] if fields else None,
            ),
            _preview(corpus.poems),
            tag(
                "details",
                tag("summary", Text("What was left out", "未收入的内容")),
                table(header, left),
            )
            if left
            else None,
            map(notice, report.advice(corpus)),
            _own_buttons(reference),
        )
    )


def _import(
    workspace: Workspace,
    files: list[str] | None,
    text: str,
    layout: str,
    field: str,
    last: tuple[object, str] | None,
) -> tuple[Any, ...]:
    paths = [Path(file) for file in files or ()]
    if not paths and not text.strip():
        raise InputError("Choose a file, or paste some poems.", "请选择文件，或贴上一些诗。")
    reading, done = Text("Reading", "正在读取"), iter(range(10**9))
    corpus = read(
        *paths,
        text=text,
        layout=layout,
        field=field.strip(),
        limits=workspace.quota.reading,
        progress=lambda _: progress(1 - 1 / (1 + next(done) / 100), reading),
    )
    # Reading the same input again, to correct its layout, replaces the first reading.
    source = hash((tuple(paths), text))
    again = last[1] if last and last[0] == source else ""
    reference = workspace.add_corpus(
        paths[0].stem if paths else corpus.poems[0].lines[0], corpus.poems, replaces=again
    )
    return keep(all_corpora(workspace), reference), _report(corpus, reference), (source, reference)


def _describe(workspace: Workspace, corpus: str) -> Parts:
    if corpus in download.CORPORA and not download.is_at_hand(corpus):
        return parts(
            html(
                hint(
                    "This corpus is downloaded once, from the chinese-poetry project.",
                    "这个诗集来自 chinese-poetry 项目，只需下载一次。",
                ),
                button(Text("Download it", "下载"), "fetch", corpus),
            )
        )
    size = corpus_size(workspace, corpus)
    about = hint(
        f"{size.poems:,} poems, {size.characters:,} characters, {size.distinct:,} different ones.",
        f"{size.poems:,} 首，共 {size.characters:,} 字，{size.distinct:,} 个不同的字。",
    )
    small = notice(report.FINE_TUNE) if size.poems < report.SMALL_CORPUS else None
    return parts(
        html(
            about,
            _preview(workspace.first_poems(corpus, _PREVIEW)),
            small,
            _own_buttons(corpus) if corpus.startswith(OWN) else None,
        )
    )


def build(page: Page) -> gr.Dropdown:
    corpus = gr.Dropdown(
        all_corpora(),
        value="starter",
        label=t("1. Poems to learn from", "一、用哪些诗"),
        elem_id="corpus",
    )
    with gr.Accordion(t("Bring your own poems", "导入我自己的诗"), open=False, elem_id="bring"):
        files = gr.File(
            file_count="multiple",
            label=t("txt, csv, json, xlsx, docx, zip…", "txt、csv、json、xlsx、docx、zip……"),
            height=150,
            elem_id="corpus-files",
        )
        text = gr.Textbox(
            label=t("Or paste them", "或者直接粘贴"), lines=3, max_lines=8, elem_id="corpus-text"
        )
        with gr.Row():
            layout = gr.Dropdown(
                options(LAYOUTS), value="auto", label=t("Layout", "排版"), min_width=120
            )
            field = gr.Textbox(
                label=t("Verse field (blank to detect)", "诗句字段（留空自动识别）"),
                max_lines=1,
                min_width=120,
            )
        go = gr.Button(t("Read them", "读取"), elem_id="read")
    about, last = view("corpus-report"), gr.State(None)

    def click(workspace: Workspace, click: Click, corpus: str) -> tuple[Any, Parts]:
        if click.act == "fetch":
            download.fetch(click.value, progress)
        elif click.act == "delete":
            path = workspace.corpora.find(click.value.removeprefix(OWN))
            page.trainer.require_idle(workspace, path)
            path.unlink()
            corpus = "starter"
        return keep(all_corpora(workspace), corpus, "starter"), _describe(workspace, corpus)

    def first_sight(workspace: Workspace, corpus: str, last: object) -> tuple[Any, Any]:
        return keep(all_corpora(workspace), corpus, "starter"), gr.skip() if last else _describe(
            workspace, corpus
        )

    inputs = {"files": files, "text": text, "layout": layout, "field": field, "last": last}
    on(
        [go.click, files.upload, field.submit],
        _import,
        inputs,
        [corpus, about, last],
        at_once=1,
        shows=about,
    )
    on([corpus.input], _describe, {"corpus": corpus}, [about])
    on([about.expand], first_sight, {"corpus": corpus, "last": last}, [corpus, about])
    on([about.select], click, {"corpus": corpus}, [corpus, about], shows=about)
    return corpus
