"""探微: what happens in the network as it reads a line?"""

import gradio as gr

from poetry_core.ui.inside_tab.memory import Memory
from poetry_core.ui.inside_tab.network import Unrolled
from poetry_core.ui.inside_tab.next_character import NextCharacter
from poetry_core.ui.inside_tab.surprise import Surprise
from poetry_core.ui.markup import t
from poetry_core.ui.panel import Page


def build(page: Page) -> None:
    with gr.Tabs(elem_id="inside-views", overflow_behavior="wrap"):
        with gr.Tab(t("The next character", "下一个字"), id="next"):
            NextCharacter(page)
        with gr.Tab(t("Surprise", "意外程度"), id="surprise"):
            Surprise(page)
        with gr.Tab(t("Gates and attention", "门与注意力"), id="gates"):
            Unrolled(page)
        with gr.Tab(t("Fading gradients", "梯度消失"), id="gradients"):
            Memory(page)
