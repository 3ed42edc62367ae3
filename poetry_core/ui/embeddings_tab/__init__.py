"""词向量: what does the model think 月 is close to, and how did it learn that?"""

import gradio as gr

from poetry_core.ui.embeddings_tab import cosine, lookup, maps, routes
from poetry_core.ui.markup import t
from poetry_core.ui.view import Page


def build(page: Page) -> None:
    with gr.Tabs(elem_id="embedding-views"):
        with gr.Tab(t("Map", "地图")):
            maps.build(page)
        with gr.Tab(t("From text to vectors", "从文字到向量")):
            lookup.build()
        with gr.Tab(t("Routes to meaning", "词义的几条路")):
            routes.build(page)
        with gr.Tab(t("Cosine", "余弦")):
            cosine.build(page)
