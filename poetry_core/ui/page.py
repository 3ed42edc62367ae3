"""The page: a masthead, the model in use, and five tabs."""

import json

import gradio as gr

from poetry_core.text import Text
from poetry_core.ui import check_tab, embeddings_tab, endpoints, inside_tab, train_tab, write_tab
from poetry_core.ui.controls import Updates
from poetry_core.ui.desk.patterns import simplifications
from poetry_core.ui.markup import button, html, t, tag
from poetry_core.ui.menus import Menus
from poetry_core.ui.panel import Page, Panel, in_browser
from poetry_core.ui.settings import connect_controls
from poetry_core.ui.view import view
from poetry_core.ui.visit import Visit
from poetry_core.workspace.refs import DEFAULT_MODEL
from poetry_core.workspace.trainer import Trainer

_REFILL_SECONDS = 3
_TABS = {
    "write": (Text("Write", "写诗"), write_tab),
    "embeddings": (Text("Embeddings", "词向量"), embeddings_tab),
    "train": (Text("Train", "训练"), train_tab),
    "check": (Text("Check", "格律"), check_tab),
    "inside": (Text("Inside", "探微"), inside_tab),
}


def _masthead(menus: Menus) -> gr.Dropdown:
    with gr.Row(elem_id="masthead"):
        switches = tag(
            "div.chips",
            button(Text("中文", "English"), "language"),
            button("◐", "theme", aria_label=Text("Light or dark", "明暗")),
        )
        motto = Text("Push, or knock? Weigh every character.", "僧推月下门，还是僧敲月下门？")
        view("title", html(tag("h1", tag("span.seal", "推敲")), tag("p.hint", motto), switches))
        return menus.of_models(
            value=str(DEFAULT_MODEL),
            label=t("Model", "模型"),
            scale=0,
            min_width=230,
            elem_id="model",
        )


def _keep_the_menu_filled(page: Page) -> None:
    def draw(visit: Visit) -> Updates:
        # A run's model is to be listed, whichever tab is open.
        if page.trainer.is_busy(visit.workspace):
            visit.answer.redraw(page.status, after=_REFILL_SECONDS)
        return page.menus.refill(visit, page.model)

    Panel(page, draw, [page.status])


def build_page(trainer: Trainer) -> Page:
    blocks, menus = gr.Blocks(title="推敲 Tuiqiao", analytics_enabled=False), Menus()
    with blocks:
        model, status = _masthead(menus), view("page-status")
        with gr.Tabs(elem_id="tabs", overflow_behavior="wrap") as tabs:
            page = Page(blocks, tabs, status, model, menus, trainer)
            for name, (label, tab) in _TABS.items():
                with gr.Tab(t(*label), id=name):
                    tab.build(page)
        _keep_the_menu_filled(page)
        connect_controls(page)
        table = json.dumps(simplifications(), ensure_ascii=False)
        in_browser([blocks.load], f"() => {{ tuiqiao.searchTunes({table}) }}")
        endpoints.register()
    return page
