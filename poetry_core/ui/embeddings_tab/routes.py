"""The routes to meaning, side by side."""

from pathlib import Path
from typing import Any

import gradio as gr
import numpy as np

from poetry_core.embeddings.lookup import untrained_vectors
from poetry_core.embeddings.space import Space, cosines
from poetry_core.embeddings.thesaurus import path_similarity, paths
from poetry_core.text import InputError, Text
from poetry_core.ui.embeddings_tab.shared import SOURCES, known
from poetry_core.ui.figures import heatmap
from poetry_core.ui.markup import heading, hint, html, t, table
from poetry_core.ui.menus import all_corpora, keep
from poetry_core.ui.view import (
    Click,
    Page,
    Parts,
    announce,
    examples,
    on,
    parts,
    progress,
    view,
    whole,
)
from poetry_core.workspace import vectors
from poetry_core.workspace.workspace import Workspace

_EXAMPLES = ["日 月 春 秋 江 湖 白 青", "山 水 风 雨 花 草 马 鸟", "一 三 千 万 东 西 南 北"]
_MOST_TOKENS, _CONTEXTS = 12, 14


def _cosines(space: Space, tokens: list[str]) -> Any:
    """NaN, which is drawn blank, for a token that this space lacks."""
    rows = [
        space.vectors[space.index[token]]
        if token in space.index
        else np.full(space.vectors.shape[1], np.nan)
        for token in tokens
    ]
    return cosines(np.array(rows))


def _compare(workspace: Workspace, model: str, text: str) -> tuple[Parts, Parts]:
    built = vectors.routes(workspace)
    counted = built.spaces["counts"]
    tokens = list(dict.fromkeys(counted.split(text[:200])))[:_MOST_TOKENS]
    if not tokens:
        raise InputError("Type a few tokens, with spaces between.", "请输入几个字词，用空格分开。")
    grids: dict[Text, Any] = {
        Text("One-hot: every cosine is 0", "独热：余弦都是 0"): np.eye(len(tokens)),
        Text("Untrained: noise", "未训练：噪声"): cosines(untrained_vectors(len(tokens), 32, 0)),
        Text("Thesaurus: path similarity", "词典：路径相似度"): np.array(
            [[path_similarity(a, b) for b in tokens] for a in tokens], float
        ),
    } | {
        SOURCES[name]: _cosines(vectors.space(workspace, name, model), tokens)
        for name in (*built.spaces, "model")
    }
    side_by_side = parts(
        *(
            heatmap(grid, tokens, tokens, title=title, height=270, scale=False)
            for title, grid in grids.items()
        )
    )

    present, missing = known(counted, tokens)
    branches = [(token, " › ".join(paths()[token])) for token in tokens if token in paths()]
    tree = html(
        heading("The thesaurus", "词典"),
        hint(
            "Path similarity is 1 / (1 + the steps between two entries in a tree of categories). The tree is small and model-labelled, and knows only what was put in it.",
            "路径相似度是 1 /（1 + 两个词条在分类树上相隔的步数）。这棵树很小，由模型标注，没收录的字就无从比较。",
        ),
        table((Text("Token", "字"), Text("Path", "路径")), branches),
    )
    if not present:
        return side_by_side, parts(missing, tree)
    rows = counted.rows(present)
    columns = np.argsort(-np.sqrt(built.together[rows].toarray()).sum(0), kind="stable")[:_CONTEXTS]
    names = [counted.tokens[column] for column in columns]
    size = sum(counted.counts)
    counting = html(
        missing,
        heading("Counting neighbours", "数一数邻居"),
        hint(
            f"From {size:,} tokens. First, how often each pair fell within the window. Common tokens swamp that, so PPMI keeps only how far a count beats chance. SVD then squeezes each long row into a short vector.",
            f"共 {size:,} 个词次。先数每一对在窗口内同现的次数；常用字会淹没一切，所以 PPMI 只保留超出巧合的部分；最后用 SVD 把长长的一行压成短向量。",
        ),
    )
    raw, ppmi = (
        heatmap(matrix[rows].toarray()[:, columns], names, present, title=title, low=0, high=None)
        for title, matrix in (
            (Text("Co-occurrence counts", "共现次数"), built.together),
            ("PPMI", built.ppmi),
        )
    )
    return side_by_side, parts(counting, raw, ppmi, tree)


def _build(
    workspace: Workspace,
    model: str,
    text: str,
    corpus: str,
    prose: str,
    files: list[str] | None,
    unit: str,
    window: float,
) -> tuple[Any, ...]:
    if not vectors.build(
        workspace,
        corpus,
        prose,
        list(map(Path, files or ())),
        unit == "word",
        whole(window),
        progress,
    ):
        most = workspace.quota.characters
        announce(
            Text(
                f"Built from the first {most:,} characters, the limit here.",
                f"只用了前 {most:,} 字（这里的上限）。",
            )
        )
    counted = vectors.routes(workspace).spaces["counts"]
    if sum(token in counted.index for token in counted.split(text[:200])) < 4:
        text = " ".join(
            [token for token in counted.tokens if len(token) > 1 or unit != "word"][:8]
            or counted.tokens[:8]
        )
    return *_compare(workspace, model, text), text


def _example(workspace: Workspace, click: Click, model: str) -> tuple[Any, ...]:
    text = _EXAMPLES[click.number % len(_EXAMPLES)]
    return *_compare(workspace, model, text), text


def _corpora(workspace: Workspace, corpus: str) -> Any:
    return keep(all_corpora(workspace), corpus, "starter")


def build(page: Page) -> None:
    view("routes-about", hint(
        "Seven answers to “how alike are these?”: red is alike, blue unlike, blank unknown. Look for red pairs beside the diagonal. Counts and word2vec start from a hundred poems, too few to learn much; build them from the Tang poems and watch the pairs appear.",
        "“这些字有多像？”的七种答案：红色相似，蓝色相反，空白是没收录。请留意对角线旁成对的红块。计数和 word2vec 起初只读了一百首诗，学不到什么；换成全唐诗重建，就能看到红块浮现。",
    ))  # fmt: skip
    text = gr.Textbox(
        _EXAMPLES[0],
        label=t("Tokens (then Enter)", "字词（输入后回车）"),
        max_lines=1,
        elem_id="route-tokens",
    )
    tries = examples("routes-examples", _EXAMPLES)
    with gr.Accordion(
        t("Build the counts and word2vec from other text", "用别的文字重建计数与 word2vec"),
        open=False,
        elem_id="rebuild",
    ):
        with gr.Row():
            corpus = gr.Dropdown(all_corpora(), value="starter", label=t("Poems", "诗集"))
            unit = gr.Radio(
                [(t("characters", "单字"), "character"), (t("jieba words", "jieba 分词"), "word")],
                value="character",
                label=t("Cut into", "切分为"),
            )
            window = gr.Slider(1, 10, vectors.DEFAULT_WINDOW, step=1, label=t("Window", "窗口"))
        with gr.Row():
            prose = gr.Textbox(
                label=t("Or any prose, pasted…", "或者粘贴任意文章……"),
                lines=4,
                max_lines=4,
                elem_id="prose",
            )
            files = gr.File(
                file_count="multiple",
                label=t("…or as plain text files", "……或上传纯文本文件"),
                height=140,
            )
        go = gr.Button(t("Build", "重建"), variant="primary", elem_id="build")
    grids, working = view("routes"), view("route-working")
    chosen = {"model": page.model, "text": text}
    on([text.submit, grids.expand], _compare, chosen, [grids, working], shows=grids)
    on([grids.expand], _corpora, {"corpus": corpus}, [corpus])
    on([tries.select], _example, {"model": page.model}, [grids, working, text])
    on(
        [go.click],
        _build,
        chosen | {"corpus": corpus, "prose": prose, "files": files, "unit": unit, "window": window},
        [grids, working, text],
        at_once=1,
        shows=grids,
    )
