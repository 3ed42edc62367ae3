"""训练: what does it learn from my poems, and is an LSTM really better than an RNN?"""

from dataclasses import replace
from typing import Any

import gradio as gr

from poetry_core.corpus import download
from poetry_core.modelfile.file import read_header
from poetry_core.models.config import ARCHITECTURES
from poetry_core.text import InputError, Text
from poetry_core.training.recipe import DEFAULT_SECONDS, RACERS, Recipe
from poetry_core.ui import import_panel, models_panel
from poetry_core.ui.markup import heading, hint, options, t
from poetry_core.ui.menus import all_models, keep
from poetry_core.ui.run_view import live_runs, saved_runs
from poetry_core.ui.view import (
    Click,
    Page,
    Parts,
    examples,
    notice,
    on,
    parts,
    progress,
    view,
    whole,
)
from poetry_core.workspace.jobs import preview
from poetry_core.workspace.workspace import DEFAULT_MODEL, OWN, Workspace

_WAYS = {
    "scratch": Text("From scratch", "从零训练"),
    "style": Text("Learn my style", "学我的风格"),
    "textbook": Text("Textbook RNN", "教科书 RNN"),
}
_NAMES = dict(zip(ARCHITECTURES, ("LSTM", "GRU", "RNN", "Transformer", "n-gram"), strict=True))
_SIZES = {
    "embedding": Text("Embedding size", "词向量维数"),
    "hidden": Text("Hidden size", "隐藏层宽度"),
    "layers": Text("Layers", "层数"),
    "batch": Text("Batch", "批大小"),
    "window": Text("Window (textbook)", "窗口（教科书）"),
    "seed": Text("Seed", "随机种子"),
}
_RATES = {
    "dropout": Text("Dropout", "Dropout"),
    "learning_rate": Text("Learning rate", "学习率"),
    "clip": Text("Gradient clipping", "梯度裁剪"),
    "epochs": Text("Epochs (not seconds)", "轮数（代替秒数）"),
}
_EXAMPLES = [
    (
        Text("a poet in a minute (downloads the Tang poems)", "一分钟练成诗人（需下载全唐诗）"),
        ("tang", "scratch", 60),
    ),
    (
        Text("watch a textbook RNN learn by rote", "看教科书 RNN 死记硬背"),
        ("starter", "textbook", 30),
    ),
]
_LONGEST_SLIDE = 600


def _recipe(way: str, arch: str, seconds: float, random_start: bool, **boxes: str) -> Recipe:
    numbers: dict[str, Any] = {}
    for name, text in boxes.items():
        try:
            numbers |= {name: int(text) if name in _SIZES else float(text)} if text.strip() else {}
        except ValueError:
            label = (_SIZES | _RATES)[name]
            raise InputError(
                f"{label.en} must be a {'whole ' * (name in _SIZES)}number, or blank.",
                f"{label.zh}须是{'整' * (name in _SIZES)}数，或留空。",
            ) from None
    budget = None if "epochs" in numbers else whole(seconds)
    if way == "textbook":
        return Recipe("rnn", "textbook", budget, **numbers)
    return Recipe(
        Recipe.arch if way == "style" else arch,
        seconds=budget,
        random_start=bool(random_start),
        **numbers,
    )


def _plan(workspace: Workspace, corpus: str, **controls: Any) -> Parts:
    if corpus in download.CORPORA and not download.is_at_hand(corpus):
        return parts(hint("The poems will be downloaded first.", "会先下载诗集。"))
    try:
        plan, count = preview(
            workspace, corpus, _recipe(**controls), DEFAULT_MODEL * (controls["way"] == "style")
        )
    except InputError as error:
        return parts(notice(error.text))
    c = plan.config
    if c.arch == "ngram":
        return parts(
            hint(
                "A Kneser-Ney trigram model: counts, with nothing to train.",
                "Kneser-Ney 三元模型：只计数，不用训练。",
            )
        )
    return parts(hint(
        f"{_NAMES[c.arch]}, about {count:,} parameters: embedding {c.embedding}, hidden {c.layers}×{c.hidden}, dropout {c.dropout:g}, learning rate {plan.learning_rate:.2g}, batch {plan.batch}.",
        f"{_NAMES[c.arch]}，约 {count:,} 个参数：词向量 {c.embedding} 维，隐藏层 {c.layers}×{c.hidden}，dropout {c.dropout:g}，学习率 {plan.learning_rate:.2g}，批大小 {plan.batch}。",
    ))  # fmt: skip


def build(page: Page) -> None:
    trainer = page.trainer
    w: dict[str, Any] = {}
    timer = gr.Timer(0.6, active=False)
    with gr.Row(equal_height=False):
        with gr.Column(scale=2, min_width=300):
            corpus = import_panel.build(page)
            w["way"] = gr.Radio(
                options(_WAYS), value="scratch", label=t("2. How", "二、怎么学"), elem_id="way"
            )
            w["arch"] = gr.Radio(
                [(label, name) for name, label in _NAMES.items()],
                value=Recipe().architecture,
                label=t("Network", "网络"),
                elem_id="arch",
            )
            w["seconds"] = gr.Slider(
                5,
                _LONGEST_SLIDE,
                DEFAULT_SECONDS,
                step=5,
                label=t("Seconds, at most", "最多训练几秒"),
                elem_id="seconds",
            )
            with gr.Accordion(t("Advanced (blank is automatic)", "高级（留空则自动）"), open=False):
                name = gr.Textbox(
                    label=t("The model's name", "模型名称"), max_lines=1, elem_id="model-name"
                )
                with gr.Row():
                    w |= {
                        key: gr.Textbox(
                            label=t(*label), max_lines=1, min_width=125, elem_id=f"train-{key}"
                        )
                        for key, label in (_SIZES | _RATES).items()
                    }
                w["random_start"] = gr.Checkbox(
                    label=t("Start the embeddings from noise", "词向量从随机噪声开始")
                )
            plan = view("plan")
        with gr.Column(scale=3, min_width=320):
            with gr.Row():
                go = gr.Button(
                    t("Train", "开始训练"), variant="primary", min_width=90, elem_id="train"
                )
                race = gr.Button(t("Race all four", "四种网络赛跑"), min_width=90, elem_id="race")
                stop = gr.Button(t("Stop", "停止"), min_width=70, elem_id="stop")
            tries = examples("train-examples", [label for label, _ in _EXAMPLES])
            live = view("run")
            shelf, compared = models_panel.build(page, corpus, w["seconds"], timer)

    def look(workspace: Workspace) -> tuple[Any, ...]:
        jobs = trainer.jobs(workspace)
        busy = [job for job in jobs if job.state != "ended"]
        if busy:
            return (
                live_runs(jobs, trainer.place(busy[0])),
                gr.Timer(active=True),
                gr.skip(),
                gr.skip(),
                gr.skip(),
            )
        runs = read_header(workspace.model_path(DEFAULT_MODEL)).runs[-1:]
        title = heading(
            "How the shipped poet was trained. Your run will appear here.",
            "这是内置诗人的训练过程。你的训练会显示在这里。",
        )
        menu = all_models(workspace)
        shown = live_runs(jobs, 0) if jobs else saved_runs(title, {DEFAULT_MODEL: runs[0]})
        return (
            shown,
            gr.Timer(active=False),
            models_panel.listing(workspace),
            gr.update(choices=menu),
            gr.update(choices=menu),
        )

    def begin(
        workspace: Workspace, corpus: str, name: str, racing: bool = False, **controls: Any
    ) -> tuple[Any, ...]:
        way = controls["way"] = "scratch" if racing else controls["way"]
        recipe = _recipe(**controls)
        if corpus in download.CORPORA:
            download.fetch(corpus, progress)
        stem = name.strip() or corpus.removeprefix(OWN)[:30]
        runs = [
            (
                f"{stem} {_NAMES[arch]}",
                recipe if arch == recipe.architecture else replace(recipe, arch=arch),
            )
            for arch in (RACERS if racing else [recipe.architecture])
        ]
        if not racing and (name.strip() or way != "scratch"):
            runs = [(name.strip() or f"{stem} {way}", recipe)]
        trainer.start(workspace, corpus, runs, DEFAULT_MODEL * (way == "style"))
        return look(workspace)

    def begin_race(workspace: Workspace, **controls: Any) -> tuple[Any, ...]:
        return begin(workspace, racing=True, **controls)

    def example(workspace: Workspace, click: Click, **controls: Any) -> tuple[Any, ...]:
        values: dict[str, Any] = dict(
            zip(
                ("corpus", "way", "seconds"),
                _EXAMPLES[click.number % len(_EXAMPLES)][1],
                strict=True,
            )
        )
        return *begin(workspace, **controls | values), *values.values()

    def halt(workspace: Workspace) -> tuple[Any, ...]:
        trainer.stop(workspace)
        return look(workspace)

    def use(workspace: Workspace, click: Click) -> tuple[Any, gr.Tabs]:
        return keep(all_models(workspace), click.value, DEFAULT_MODEL), gr.Tabs(selected="write")

    def fit_quota(workspace: Workspace) -> Any:
        return gr.update(maximum=min(workspace.quota.seconds, _LONGEST_SLIDE))

    shown = [live, timer, shelf, page.model, compared]
    everything = {"corpus": corpus, "name": name} | w
    on([go.click], begin, everything, shown, shows=live)
    on([race.click], begin_race, everything, shown, shows=live)
    on([tries.select], example, everything, [*shown, corpus, w["way"], w["seconds"]], shows=live)
    on([stop.click], halt, {}, shown)
    on([timer.tick, live.expand], look, {}, shown)
    on([live.select], use, {}, [page.model, page.tabs])
    on(
        [plan.expand, corpus.change, *(widget.change for widget in w.values())],
        _plan,
        {"corpus": corpus} | w,
        [plan],
    )
    on([page.blocks.load], fit_quota, {}, [w["seconds"]])
    w["way"].change(
        lambda way: gr.update(visible=way == "scratch"),
        w["way"],
        w["arch"],
        api_visibility="private",
        show_progress="hidden",
    )
