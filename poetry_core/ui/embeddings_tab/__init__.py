"""词向量: what does the model think 月 is close to, and how did it learn that?"""

import gradio as gr

from poetry_core.ui.embeddings_tab.cosine import Cosine
from poetry_core.ui.embeddings_tab.film import Film
from poetry_core.ui.embeddings_tab.lookup import Lookup
from poetry_core.ui.embeddings_tab.maps import Maps
from poetry_core.ui.embeddings_tab.routes import Routes
from poetry_core.ui.markup import t
from poetry_core.ui.panel import Page


def build(page: Page) -> None:
    with gr.Tabs(elem_id="embedding-views", overflow_behavior="wrap"):
        with gr.Tab(t("Map", "地图"), id="map"):
            Maps(page)
            Film(page)
        with gr.Tab(t("From text to vectors", "从文字到向量"), id="lookup"):
            Lookup(page)
        with gr.Tab(t("Routes to meaning", "词义的几条路"), id="routes"):
            Routes(page)
        with gr.Tab(t("Cosine", "余弦"), id="cosine"):
            Cosine(page)
