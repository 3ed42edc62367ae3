"""训练: what does it learn from my poems, and is an LSTM really better than an RNN?"""

import gradio as gr

from poetry_core.ui.panel import Page
from poetry_core.ui.train_tab.corpora import Corpora
from poetry_core.ui.train_tab.method import Method
from poetry_core.ui.train_tab.models import Models
from poetry_core.ui.train_tab.starting import Starting
from poetry_core.ui.train_tab.watching import Watching


def build(page: Page) -> None:
    with gr.Row(equal_height=False):
        with gr.Column(scale=2, min_width=300):
            method = Method(page, Corpora(page).menu)
        with gr.Column(scale=3, min_width=300):
            starting = Starting(page, method)
            watching = Watching(page)
            Models(page, method, watching)
    starting.wire(watching)
