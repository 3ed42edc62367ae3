"""Going from a trained model to a batch of its poems."""

import gradio as gr
from markupsafe import Markup

from poetry_core.text import Text
from poetry_core.ui.controls import Updates
from poetry_core.ui.markup import button
from poetry_core.ui.panel import Page
from poetry_core.ui.visit import Visit
from poetry_core.ui.write_tab.writing import BENCH
from poetry_core.workspace.benches import opened
from poetry_core.workspace.refs import Ref


def offer_to_write(model: Ref) -> Markup:
    return button(Text(f"Write with {model.name}", f"用 {model.name} 写诗"), "use", str(model))


def write_with(page: Page, visit: Visit) -> Updates:
    """Answer a click on that button."""
    workspace, model = visit.workspace, Ref.parse(visit.click.value)
    workspace.model(model)  # a model that cannot be opened is refused here, in place
    with opened(workspace, BENCH) as bench:
        bench.awaited = model
    chosen = page.menus.choose(workspace, page.model, model)
    return chosen | {page.tabs: gr.update(selected="write")}
