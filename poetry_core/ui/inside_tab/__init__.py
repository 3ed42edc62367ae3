"""探微: what happens in the network as it reads a line?"""

import gradio as gr

from poetry_core.ui.inside_tab import memory, network, next_character, surprise
from poetry_core.ui.markup import t
from poetry_core.ui.view import Page


def build(page: Page) -> None:
    with gr.Tabs(elem_id="inside-views"):
        with gr.Tab(t("The next character", "下一个字")):
            next_character.build(page)
        with gr.Tab(t("Surprise", "意外程度")):
            surprise.build(page)
        with gr.Tab(t("Gates and attention", "门与注意力")):
            network.build(page)
        with gr.Tab(t("Fading gradients", "梯度消失")):
            memory.build(page)
