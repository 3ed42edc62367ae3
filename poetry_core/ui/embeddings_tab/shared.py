"""What the views of the Embeddings tab have in common."""

from collections.abc import Sequence

import gradio as gr

from poetry_core.embeddings.space import Neighbour, Space
from poetry_core.prosody.books import book
from poetry_core.prosody.checker import tone_mark
from poetry_core.text import Text
from poetry_core.ui.markup import Html, button, html, meter, options, t, tag
from poetry_core.ui.view import notice

SOURCES = {
    "model": Text("The language model", "语言模型"),
    "table": Text("Its raw table, tones and all", "模型的原始词表（含平仄）"),
    "counts": Text("Counts, PPMI and SVD", "共现计数、PPMI 与 SVD"),
    "cbow": Text("word2vec, CBOW", "word2vec（CBOW）"),
    "skipgram": Text("word2vec, skip-gram", "word2vec（skip-gram）"),
}
MOST_COMPARED = 40
TONES = {"平": Text("level", "平"), "仄": Text("oblique", "仄"), "中": Text("both", "两读")}
OTHER = Text("other", "其他")


def tone_of(token: str) -> Text:
    return TONES.get(tone_mark(book("pingshui").readings(token[-1], usual_only=True)), OTHER)


def source_menu() -> gr.Dropdown:
    return gr.Dropdown(
        options(SOURCES), value="model", label=t("Vectors from", "向量来自"), min_width=150
    )


def neighbour_cards(found: Sequence[Neighbour]) -> Html:
    cards = (
        button(
            html(tag("b", near.token), meter(near.cosine), tag("small", f"{near.cosine:.2f}")),
            "token",
            near.token,
            "choice",
        )
        for near in found
    )
    return tag("div.cards", cards)


def known(space: Space, tokens: Sequence[str]) -> tuple[list[str], Html]:
    """The tokens that have a vector, and a notice that names the others."""
    missing = " ".join(dict.fromkeys(token for token in tokens if token not in space.index))[:100]
    return [token for token in tokens if token in space.index], notice(
        Text(f"No vector for: {missing}", f"没有向量：{missing}")
    ) if missing else html()
