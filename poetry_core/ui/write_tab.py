"""写诗: write me a poem; now let me change this character."""

from dataclasses import replace
from typing import Any

import gradio as gr

from poetry_core.poem.record import FORM_OF_SHAPE, Poem
from poetry_core.prosody.books import BOOKS
from poetry_core.prosody.tunes import tunes
from poetry_core.text import Text
from poetry_core.ui.desk_view import Bench, act, conflict_notice, desk_html
from poetry_core.ui.markup import Html, button, html, options, t, tag
from poetry_core.ui.view import Click, Page, Parts, examples, on, parts, view, whole
from poetry_core.workspace.workspace import Workspace
from poetry_core.writing.desk import Desk
from poetry_core.writing.frame import frame
from poetry_core.writing.request import RULES, Request
from poetry_core.writing.revision import Draft
from poetry_core.writing.rulebook import ConflictError
from poetry_core.writing.writer import write

POEMS_AT_ONCE, MOST_AT_ONCE = 3, 8
_CLEARED = {
    "topic": "",
    "start": "",
    "acrostic": "",
    "template": "",
    "rhyme": "",
    "tune": "",
    "length": 7,
    "count": 4,
}
_EXAMPLES: list[tuple[Text, dict[str, Any]]] = [
    (Text("autumn moon", "秋月"), {"topic": "秋月"}),
    (
        Text("homesick in the rain", "下雨的夜里想家"),
        {"topic": "下雨的夜里想家", "length": 5, "count": 8},
    ),
    (Text("acrostic 春江花月", "藏头：春江花月"), {"acrostic": "春江花月"}),
    (Text("the tune 浣溪沙", "浣溪沙"), {"tune": "浣溪沙", "topic": "落花"}),
    (Text("fill the blanks", "填空"), {"template": "春____/____舟/_____/_____", "length": 5}),
]
_MANNERS = {"": Text("any", "不限"), "tang": Text("Tang", "唐人"), "song": Text("Song", "宋人")}


def _request(
    length: float, count: float, tune: str, top_k: float, n: float, seed: str, **rest: Any
) -> Request:
    shape = (5 if whole(length) < 6 else 7,) * (4 if whole(count) < 6 else 8)
    form = tune or ("" if rest["template"].strip() else FORM_OF_SHAPE[shape])
    chosen = (
        None
        if not seed.strip()
        else int(seed)
        if seed.strip().isdecimal() and len(seed) < 19
        else -1
    )
    return Request(form, top_k=whole(top_k), n=min(whole(n, 1), MOST_AT_ONCE), seed=chosen, **rest)


def _small(poem: Poem, bench: Bench, action: str, index: int) -> Html:
    text = bench.script(str(poem))
    return button(
        [tag("span", part + "。") for part in text.removesuffix("。").split("。")],
        action,
        index,
        "slip",
        lang="zh",
    )


def _show(bench: Bench, workspace: Workspace) -> tuple[Bench, Parts]:
    batch = None
    if bench.batch:
        first = bench.batch[0]
        keywords = (
            Text(f" Topic characters: {first.keywords}.", f"主题字：{first.keywords}。")
            if first.keywords
            else None
        )
        slips = [_small(poem.poem, bench, "take", index) for index, poem in enumerate(bench.batch)]
        about = tag(
            "p.hint",
            Text(f"This batch, from seed {first.seed}.", f"这一批（种子 {first.seed}）。"),
            keywords,
        )
        batch = html(about, tag("div.slips", slips) if len(slips) > 1 else None)
    kept = [
        _small(poem, bench, "recall", index) for index, poem in enumerate(workspace.favourites())
    ]
    shelf = (
        tag(
            "details",
            tag("summary", Text(f"Favourites ({len(kept)})", f"收藏（{len(kept)}）")),
            tag("div.slips", kept),
        )
        if kept
        else html()
    )
    offer = conflict_notice(
        bench.conflict, "nearest" if bench.batch or not bench.conflict else "write-nearest"
    )
    return bench, parts(html(offer), desk_html(bench, workspace), html(batch), shelf)


def _fill(bench: Bench, workspace: Workspace, model: str, request: Request) -> Bench:
    try:
        poems = write(workspace.model(model), request)
    except ConflictError as conflict:
        return replace(bench, batch=(), conflict=conflict.with_traceback(None))
    desk = replace(Desk.of(poems[0], request, bench.desk), locked=frozenset(frame(request).fixed))
    return replace(bench, desk=desk, batch=tuple(poems), conflict=None)


def _write(workspace: Workspace, bench: Bench, model: str, **controls: Any) -> tuple[Bench, Parts]:
    return _show(_fill(bench, workspace, model, _request(**controls)), workspace)


def _click(workspace: Workspace, click: Click, bench: Bench, model: str) -> tuple[Bench, Parts]:
    desk, favourites = bench.desk, workspace.favourites()
    if click.act == "write-nearest" and bench.conflict:
        bench = _fill(bench, workspace, model, bench.conflict.nearest)
    elif click.act == "take" and desk and click.number < len(bench.batch):
        bench = replace(bench, desk=Desk.of(bench.batch[click.number], desk.request, desk))
    elif click.act == "recall" and click.number < len(favourites):
        poem = favourites[click.number]
        recalled = Desk(Draft(poem), Request())
        bench = replace(bench, desk=desk.then(recalled) if desk else recalled)
    else:
        bench = act(bench, click, workspace, model)
    return _show(bench, workspace)


def _fit_model(workspace: Workspace, model: str) -> tuple[Any, Any, str]:
    chosen = workspace.model(model)
    manners = [
        (t(*_MANNERS[name]) if name in _MANNERS else name, name)
        for name in ("", *chosen.config.manners)
    ]
    return (
        gr.update(maximum=max(len(chosen.openings), 1)),
        gr.update(choices=manners, value=""),
        chosen.openings,
    )


def build(page: Page) -> None:
    bench = gr.State(Bench())
    w: dict[str, Any] = {}
    with gr.Row(equal_height=False):
        with gr.Column(scale=3, min_width=320):
            desk = view("desk")
        with gr.Column(scale=2, min_width=300):
            go = gr.Button(t("Write", "写诗"), variant="primary", size="lg", elem_id="write")
            w["topic"] = gr.Textbox(
                label=t("Topic: a word or a sentence, in Chinese", "主题：一个词或一句话"),
                max_lines=1,
                elem_id="topic",
            )
            tries = examples("write-examples", [label for label, _ in _EXAMPLES])
            with gr.Row():
                w["start"] = gr.Textbox(
                    label=t("Start with", "起句"), max_lines=1, min_width=110, elem_id="start"
                )
                rank = gr.Slider(
                    0,
                    100,
                    0,
                    step=1,
                    label=t("Common first characters", "常见的首字"),
                    scale=2,
                    min_width=170,
                    elem_id="opening",
                    buttons=[],
                )
            with gr.Row():
                w["length"] = gr.Slider(
                    5,
                    7,
                    7,
                    step=2,
                    label=t("Characters a line", "每句字数"),
                    min_width=140,
                    elem_id="length",
                    buttons=[],
                )
                w["count"] = gr.Slider(
                    4,
                    8,
                    4,
                    step=4,
                    label=t("Lines", "句数"),
                    min_width=140,
                    elem_id="count",
                    buttons=[],
                )
            w["temperature"] = gr.Slider(
                0,
                2,
                Request.temperature,
                step=0.05,
                label=t("Temperature (0 is greedy, 2 is wild)", "温度（0 最保守，2 最大胆）"),
            )
            with gr.Accordion(t("Tunes, acrostics and rhyme", "词牌、藏字与韵"), open=False):
                w["tune"] = gr.Dropdown(
                    [(t("none: regulated verse", "不用：写近体诗"), ""), *tunes()],
                    value="",
                    label=t("Ci tune", "词牌"),
                )
                with gr.Row():
                    w["acrostic"] = gr.Textbox(
                        label=t("Acrostic", "藏字"), max_lines=1, min_width=120, elem_id="acrostic"
                    )
                    w["acrostic_at"] = gr.Radio(
                        [(t("head", "句首"), "head"), (t("tail", "句尾"), "tail")],
                        value=Request.acrostic_at,
                        label=t("At the", "位置"),
                    )
                w["template"] = gr.Textbox(
                    label=t("Template: _ is a blank, / ends a line", "模板：_ 是空位，/ 分句"),
                    max_lines=1,
                )
                with gr.Row():
                    w["rhyme"] = gr.Textbox(
                        label=t("Rhyme: a character or group", "韵：一个韵字或韵部"),
                        max_lines=1,
                        min_width=120,
                    )
                    w["book"] = gr.Dropdown(
                        options(BOOKS), value=Request.book, label=t("Rhyme book", "韵书")
                    )
                w["manner"] = gr.Dropdown(
                    options(_MANNERS), value="", label=t("In the manner of", "风格")
                )
                script = gr.Checkbox(label=t("Show traditional script", "显示繁体"))
            with gr.Accordion(t("Rules and sampling", "格律与采样"), open=False):
                w["rules"] = gr.Radio(options(RULES), value=Request.rules, label=t("Rules", "格律"))
                w["top_k"] = gr.Slider(
                    0,
                    500,
                    Request.top_k,
                    step=1,
                    label=t("Top-k (0 keeps all)", "Top-k（0 为不限）"),
                )
                w["top_p"] = gr.Slider(0.05, 1, Request.top_p, step=0.01, label="Top-p")
                w["n"] = gr.Slider(
                    1, MOST_AT_ONCE, POEMS_AT_ONCE, step=1, label=t("Poems at once", "一次几首")
                )
                w["seed"] = gr.Textbox(
                    label=t("Seed (blank for a new one)", "随机种子（留空则每次不同）"),
                    max_lines=1,
                    elem_id="seed",
                )

    def example(
        workspace: Workspace, click: Click, bench: Bench, model: str, **controls: Any
    ) -> tuple[Any, ...]:
        values = _CLEARED | _EXAMPLES[click.number % len(_EXAMPLES)][1]
        return *_write(workspace, bench, model, **controls | values), *values.values()

    def first_sight(workspace: Workspace, bench: Bench, model: str, **controls: Any) -> Any:
        return gr.skip() if bench.desk else _write(workspace, bench, model, **controls)

    def rescript(workspace: Workspace, bench: Bench, chosen: bool) -> tuple[Bench, Parts]:
        return _show(replace(bench, traditional=bool(chosen)), workspace)

    model, shown = {"model": page.model}, [bench, desk]
    everything = {"bench": bench} | model | w
    submits = [box.submit for box in w.values() if isinstance(box, gr.Textbox)]
    on([go.click, *submits], _write, everything, shown, lane="writing", shows=desk)
    on([desk.expand], first_sight, everything, shown, lane="writing")
    on(
        [tries.select],
        example,
        everything,
        [*shown, *(w[name] for name in _CLEARED)],
        lane="writing",
        shows=desk,
    )
    on([desk.select], _click, {"bench": bench} | model, shown)
    on([script.input], rescript, {"bench": bench, "chosen": script}, shown)
    # The slider and the box keep in step in the browser, where dragging has no round trip.
    openings = gr.Textbox(visible=False)
    on([page.blocks.load, page.model.change], _fit_model, model, [rank, w["manner"], openings])
    scrub = "(rank, openings) => [...openings][rank - 1] ?? ''"
    follow = "(start, openings) => [...openings].indexOf([...start.trim()][0]) + 1"
    rank.input(None, [rank, openings], w["start"], js=scrub, api_visibility="private")
    gr.on(
        [w["start"].change, openings.change],
        None,
        [w["start"], openings],
        rank,
        js=follow,
        api_visibility="private",
    )
