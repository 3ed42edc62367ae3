"""写诗: write me a poem; now let me change this character."""

import gradio as gr

from poetry_core.ui.panel import Page
from poetry_core.ui.view import view
from poetry_core.ui.write_tab.controls import lay_out
from poetry_core.ui.write_tab.edits import Edits
from poetry_core.ui.write_tab.in_force import InForce
from poetry_core.ui.write_tab.kept import Kept
from poetry_core.ui.write_tab.understood import Understood
from poetry_core.ui.write_tab.writing import Writing


def build(page: Page) -> None:
    with gr.Row(equal_height=False, elem_id="write-row"):
        with gr.Column(scale=3, min_width=300):
            desk, kept = view("desk"), Kept(page)
        with gr.Column(scale=2, min_width=300):
            controls = lay_out()
    Writing(page, controls, desk, kept)
    Understood(page, controls)
    Edits(page, controls)
    InForce(page, controls)
