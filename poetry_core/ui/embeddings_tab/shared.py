"""What the views of the Embeddings tab have in common."""

from collections.abc import Sequence

import gradio as gr
from markupsafe import Markup

from poetry_core.embeddings.space import Neighbour, Space
from poetry_core.prosody.books import book
from poetry_core.prosody.forms import EITHER, TONE_NAMES
from poetry_core.prosody.scansion import tone_mark
from poetry_core.text import InputError, Text
from poetry_core.ui.markup import button, html, joined, meter, notice, options, t, tag
from poetry_core.ui.meanings import meaning
from poetry_core.ui.menus import label_of
from poetry_core.ui.visit import Visit
from poetry_core.workspace import vectors

SOURCES = {
    "model": Text("The language model", "语言模型"),
    "table": Text("Its raw table, tones and all", "模型的原始词表（含平仄）"),
    "counts": Text("Counts, PPMI and SVD", "共现计数、PPMI 与 SVD"),
    "cbow": Text("word2vec, CBOW", "word2vec（CBOW）"),
    "skipgram": Text("word2vec, skip-gram", "word2vec（skip-gram）"),
}
UNITS = {"character": Text("characters", "单字"), "word": Text("jieba words", "jieba 分词")}
MOST_COMPARED = 40
TONES = TONE_NAMES | {EITHER: Text("both", "两读")}
OTHER = Text("other", "其他")


def tone_of(token: str) -> Text:
    return TONES.get(tone_mark(book("pingshui").readings(token[-1], usual_only=True)), OTHER)


def source_menu(name: str) -> gr.Dropdown:
    label = t("Vectors from", "向量来自")
    return gr.Dropdown(options(SOURCES), value="model", label=label, min_width=150, elem_id=name)


def origin_of(built: vectors.Built) -> Text:
    origin = built.origin
    return joined(
        origin.name,
        "" if built.is_whole else Text("cut short at this server's limit", "只读到本服务器的上限"),
        UNITS["word" if origin.by_word else "character"],
        Text(f"window {origin.window}", f"窗口 {origin.window}"),
    )


def chosen_space(visit: Visit, menu: gr.Dropdown) -> tuple[Space, Text]:
    """The vectors, and where they come from."""
    source = visit[menu]
    space = vectors.space(visit.workspace, source, visit.model_ref)
    if source in vectors.OF_THE_MODEL:
        return space, joined(SOURCES[source], label_of(visit.model_ref))
    return space, joined(SOURCES[source], origin_of(vectors.built(visit.workspace)))


def tokens_in(space: Space, text: str, most: int, *, whole: bool = False) -> list[str]:
    """With `whole`, words that are typed apart from each other are not cut into characters."""
    words = space.words(text[:2000])
    tokens = words if whole and len(words) > 1 else space.split(text[:2000])
    if not 0 < len(tokens) <= most:
        raise InputError(
            f"Type from 1 to {most} tokens, with spaces between.",
            f"请输入 1 至 {most} 个字词，用空格分开。",
        )
    return tokens


def known(space: Space, tokens: Sequence[str]) -> tuple[list[str], Markup]:
    """The tokens that have a vector, and a notice that names the others."""
    missing = " ".join(dict.fromkeys(token for token in tokens if token not in space.index))[:100]
    remark = (
        notice(Text(f"No vector for: {missing}", f"没有向量：{missing}")) if missing else html()
    )
    return [token for token in tokens if token in space.index], remark


def neighbour_cards(found: Sequence[Neighbour]) -> Markup:
    cards = []
    for token, cosine in found:
        body = html(tag("b", token), meaning(token), meter(cosine), tag("small", f"{cosine:.2f}"))
        cards.append(button(body, "token", token, "choice"))
    return tag("div.cards", cards)
