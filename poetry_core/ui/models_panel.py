"""My models: compare, rename, continue, download, upload, delete."""

from pathlib import Path
from typing import Any

import gradio as gr

from poetry_core.modelfile.file import read_header
from poetry_core.text import InputError, Text
from poetry_core.ui.markup import Html, button, hint, html, t, table, tag
from poetry_core.ui.menus import all_models, keep, own_models
from poetry_core.ui.run_view import saved_runs
from poetry_core.ui.view import Click, Page, Parts, notice, on, parts, view
from poetry_core.workspace.workspace import DEFAULT_MODEL, OWN, Workspace


def _row(name: str, path: Path) -> tuple[Html | str | Text, ...]:
    reference, resume = OWN + name, False
    try:
        header = read_header(path)
        arch, run = header.config.arch, header.runs[-1] if header.runs else None
        perplexity, resume = (
            f"{run.perplexity:,.0f}" if run else "",
            bool(run and run.is_unfinished),
        )
    except InputError as error:
        arch, perplexity = html(error.text), ""
    actions = tag(
        "div.chips",
        button(
            Text("Resume", "接着训练") if resume else Text("Train more", "继续训练"),
            "continue",
            reference,
        ),
        button(Text("Download", "下载"), "download", f"model/{reference}"),
        button(Text("Delete", "删除"), "delete", reference, data_confirm="yes"),
    )
    field = tag(
        "input.rename",
        value=name,
        data_act="rename",
        data_subject=reference,
        aria_label=Text("Name", "名称"),
    )
    return field, arch, perplexity, actions


def listing(workspace: Workspace) -> Parts:
    rows = [_row(name, path) for name, path in workspace.models.files().items()]
    if not rows:
        return parts(
            hint(
                "The models that you train or upload will be listed here.",
                "你训练或上传的模型会列在这里。",
            )
        )
    return parts(
        table(
            (
                Text("Name (edit, then Enter)", "名称（修改后回车）"),
                Text("Network", "网络"),
                Text("Perplexity", "困惑度"),
                "",
            ),
            rows,
        )
    )


def _compare(workspace: Workspace, chosen: list[str] | None) -> Parts:
    headers = {
        reference.removeprefix(OWN): read_header(workspace.model_path(reference))
        for reference in chosen or ()
    }
    runs = {name: header.runs[-1] for name, header in headers.items() if header.runs}
    return (
        saved_runs(html(), runs)
        if runs
        else parts(
            hint(
                "Choose models above to overlay their curves.",
                "在上面选几个模型，即可叠加它们的曲线。",
            )
        )
    )


def build(
    page: Page, corpus: gr.Dropdown, seconds: gr.Slider, timer: gr.Timer
) -> tuple[gr.HTML, gr.Dropdown]:
    with gr.Accordion(t("My models", "我的模型"), open=True):
        shelf = view("models")
        upload = gr.UploadButton(t("Upload a model", "上传模型"), size="sm", elem_id="model-upload")
    with gr.Accordion(t("Compare saved runs", "比较已有的训练"), open=False):
        chosen = gr.Dropdown(
            all_models(),
            value=[name for _, name in all_models()[1:]],
            multiselect=True,
            label=t("Models", "模型"),
            elem_id="compared",
        )
        overlay = view("comparison")

    def refreshed(workspace: Workspace, model: str = "") -> tuple[Any, ...]:
        menu = all_models(workspace)
        compared = [name for _, name in own_models(workspace)[:4] or all_models()[1:]]
        try:  # a damaged file must still be listed, so that it can be deleted
            curves = _compare(workspace, compared)
        except InputError as error:
            curves = parts(notice(error.text))
        return (
            listing(workspace),
            keep(menu, model, DEFAULT_MODEL) if model else gr.update(choices=menu),
            gr.update(choices=menu, value=compared),
            curves,
        )

    def click(
        workspace: Workspace, click: Click, model: str, corpus: str, seconds: float
    ) -> tuple[Any, ...]:
        reference, _, name = click.value.partition("\n")
        path = workspace.own_model_path(reference)
        page.trainer.require_idle(workspace, path)
        if click.act == "rename":
            renamed = workspace.rename_model(reference, name)
            model = renamed if model == reference else model
        elif click.act == "delete":
            path.unlink()
        elif click.act == "continue":
            page.trainer.go_on(workspace, reference, corpus, seconds)
        return *refreshed(workspace, model), gr.Timer(active=True)

    def add(workspace: Workspace, file: str | None) -> Any:
        return refreshed(workspace, workspace.add_model(Path(file))) if file else gr.skip()

    shown = [shelf, page.model, chosen, overlay]
    on([shelf.expand], refreshed, {}, shown)
    on(
        [shelf.select],
        click,
        {"model": page.model, "corpus": corpus, "seconds": seconds},
        [*shown, timer],
    )
    on([upload.upload], add, {"file": upload}, shown, at_once=1)
    on([chosen.input], _compare, {"chosen": chosen}, [overlay])
    return shelf, chosen
