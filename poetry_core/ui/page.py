"""The page: a masthead, the model in use, and five tabs."""

from typing import Any

import gradio as gr

from poetry_core.text import Text
from poetry_core.ui import check_tab, embeddings_tab, endpoints, inside_tab, train_tab, write_tab
from poetry_core.ui.markup import button, html, t, tag
from poetry_core.ui.menus import all_models
from poetry_core.ui.view import Page, on, view
from poetry_core.workspace.jobs import Trainer
from poetry_core.workspace.workspace import DEFAULT_MODEL, Workspace


def _models(workspace: Workspace) -> Any:
    return gr.update(choices=all_models(workspace))


def build_page(trainer: Trainer) -> gr.Blocks:
    blocks = gr.Blocks(title="推敲 Tuiqiao", analytics_enabled=False)
    with blocks:
        with gr.Row(elem_id="masthead"):
            switches = tag(
                "div.chips",
                button(Text("中文", "English"), "language"),
                button("◐", "theme", aria_label=Text("Light or dark", "明暗")),
            )
            motto = Text("Push, or knock? Weigh every character.", "僧推月下门，还是僧敲月下门？")
            view("title", html(tag("h1", tag("span.seal", "推敲")), tag("p.hint", motto), switches))
            model = gr.Dropdown(
                all_models(),
                value=DEFAULT_MODEL,
                label=t("Model", "模型"),
                scale=0,
                min_width=230,
                filterable=False,
                elem_id="model",
            )
        with gr.Tabs(elem_id="tabs") as tabs:
            page = Page(blocks, tabs, model, trainer)
            for name, label, tab in (
                ("write", t("Write", "写诗"), write_tab),
                ("embeddings", t("Embeddings", "词向量"), embeddings_tab),
                ("train", t("Train", "训练"), train_tab),
                ("check", t("Check", "格律"), check_tab),
                ("inside", t("Inside", "探微"), inside_tab),
            ):
                with gr.Tab(label, id=name):
                    tab.build(page)
        on([blocks.load], _models, {}, [model])
        model.change(None, js="() => { tuiqiao.stale() }", api_visibility="private")
        endpoints.register()
    return blocks
