"""The unrolled network, its equations with live numbers, and its states over time."""

from typing import Any

import gradio as gr
from torch import Tensor

from poetry_core.modelfile.model import Model
from poetry_core.modelfile.trace import Trace, trace
from poetry_core.text import InputError, Text
from poetry_core.ui.figures import heatmap
from poetry_core.ui.markup import Html, button, heading, hint, html, t, table, tag
from poetry_core.ui.menus import SHIPPED, all_models, keep
from poetry_core.ui.view import Click, Page, Parts, examples, notice, on, parts, view, whole
from poetry_core.workspace.workspace import Workspace

_UNITS = 48  # drawn at a time
_EXAMPLES = ["tiny-rnn", "tiny-lstm", "tiny-transformer"]
_PANELS = {
    "forget": (Text("Forget gate: what to keep", "遗忘门：保留多少旧记忆"), 0),
    "input": (Text("Input gate: what to let in", "输入门：写入多少"), 0),
    "reset": (Text("Reset gate", "重置门"), 0),
    "update": (Text("Update gate: what to keep", "更新门：保留多少"), 0),
    "candidate": (Text("Candidate: what is offered", "候选值：想写入什么"), -1),
    "cell": (Text("Cell state: the long memory", "细胞状态：长期记忆"), -1),
    "output": (Text("Output gate: what to show", "输出门：露出多少"), 0),
    "hidden": (Text("Hidden state", "隐藏状态"), -1),
}
_EQUATIONS = {
    "rnn": "h = tanh(W·x + b + U·h₋₁ + b′)\n  = tanh({from_input:.2f} + {from_memory:.2f}) = {hidden:.2f}",
    "gru": "r = σ(Wr·x + Ur·h₋₁ + br) = {reset:.2f}\nz = σ(Wz·x + Uz·h₋₁ + bz) = {update:.2f}\n"
    "n = tanh(Wn·x + bn + r × (Un·h₋₁ + bn′)) = {candidate:.2f}\n"
    "h = (1 − z) × n + z × h₋₁ = (1 − {update:.2f}) × {candidate:.2f} + {update:.2f} × {last_hidden:.2f} = {hidden:.2f}",
    "lstm": "f = σ(Wf·x + Uf·h₋₁ + bf) = {forget:.2f}\ni = σ(Wi·x + Ui·h₋₁ + bi) = {input:.2f}\n"
    "g = tanh(Wg·x + Ug·h₋₁ + bg) = {candidate:.2f}\no = σ(Wo·x + Uo·h₋₁ + bo) = {output:.2f}\n"
    "c = f × c₋₁ + i × g = {forget:.2f} × {last_cell:.2f} + {input:.2f} × {candidate:.2f} = {cell:.2f}\n"
    "h = o × tanh(c) = {output:.2f} × tanh({cell:.2f}) = {hidden:.2f}",
}


def _unrolled(model: Model, seen: Trace, step: int) -> Html:
    config, steps = model.config, len(seen.targets)
    cells = (
        button(
            html(
                tag("b", target),
                tag("small", "↑"),
                tag("span.cell", config.arch.upper()[:5]),
                tag("small", "↑"),
                tag("b", read),
            ),
            "step",
            index,
            "unit",
            aria_pressed=str(index == step).lower(),
        )
        for index, (read, target) in enumerate(zip(seen.read, seen.targets, strict=True))
    )
    shapes = [
        (Text("token ids", "字的编号"), [1, steps]),
        (Text("the core's input", "循环层的输入"), [1, *seen.inputs.shape]),
        (Text("its output, at every step", "每一步的输出"), [1, *seen.layers[-1]["hidden"].shape]),
        (
            Text("its state, after the last step", "最后一步之后的状态"),
            [config.layers, 1, config.hidden],
        ),
        (Text("logits", "每个字的得分"), [1, steps, model.vocabulary.size]),
    ]
    recurrent = config.arch != "transformer"
    why = hint(
        "With batch_first=True, inputs and outputs are [batch, time, …], but the state stays [layers, batch, hidden]. It has no time axis for the flag to swap, and each layer takes its own [batch, hidden] slice.",
        "batch_first=True 时，输入输出是 [批, 时间, …]，状态却仍是 [层, 批, 隐藏]：它没有时间轴可供调换，每一层各取自己的 [批, 隐藏] 一片。",
    )
    return html(
        hint(
            "One cell, with one set of weights, is used again at each step: it reads the character below and predicts the one above. Click a step.",
            "同一个单元、同一套权重，每一步用一次：读下面的字，预测上面的字。点一步看看。",
        ),
        tag("div.scroll.unrolled", cells),
        table(
            (Text("Tensor", "张量"), Text("Shape", "形状")),
            (
                (name, tag("code", str(shape)))
                for index, (name, shape) in enumerate(shapes)
                if recurrent or index != 3
            ),
        ),
        why if recurrent else None,
    )


def _equations(arch: str, layer: dict[str, Tensor], step: int, unit: int, read: str) -> Html:
    now = {name: float(values[step, unit]) for name, values in layer.items()}
    before = {
        f"last_{name}": float(values[step - 1, unit]) if step else 0.0
        for name, values in layer.items()
    }
    return html(
        heading(f"Unit {unit}, reading {read}", f"第 {unit} 号单元，读到“{read}”时"),
        tag("pre", _EQUATIONS[arch].format(**now, **before)),
        hint(
            "Below, each row is a unit and each column a step. Long streaks are memories; stripes that repeat with the line are units that count the metre.",
            "下面每行是一个单元，每列是一步。长长的横纹是记忆；随诗句重复的竖纹，是在数节拍的单元。",
        ),
    )


def _show(
    workspace: Workspace, model: str, text: str, layer: float, unit: float | None, step: int
) -> tuple[Parts, Parts]:
    chosen = workspace.model(model)
    try:
        seen = trace(chosen, text)
    except InputError as error:
        return parts(notice(error.text)), parts()
    values = seen.layers[min(max(whole(layer), 1), len(seen.layers)) - 1]
    step = min(step, len(seen.targets) - 1)
    busiest = int(values["hidden"][step, :_UNITS].abs().argmax())
    unit = whole(unit, busiest) % chosen.config.hidden
    first = unit // _UNITS * _UNITS
    panels = [
        heatmap(
            values[name][:, first : first + _UNITS].T,
            seen.read,
            title=title,
            low=low,
            height=280,
            first_row=first,
        )
        for name, (title, low) in _PANELS.items()
        if name in values
    ]
    if "attention" in values:
        about = hint(
            "A Transformer carries no state. Each step (row) looks back at earlier steps (columns), and each head shares out its attention in its own way. Look for a head that watches the line above.",
            "Transformer 不传递状态。每一步（行）直接回看先前各步（列），每个头各有各的看法。找找看有没有哪个头盯着上一句。",
        )
        heads = (
            heatmap(
                head,
                seen.read,
                seen.read,
                title=Text(f"Head {n}", f"第 {n} 个头"),
                low=0,
                height=380,
            )
            for n, head in enumerate(values["attention"][:8], 1)
        )
        return parts(html(_unrolled(chosen, seen, step), about)), parts(*heads, *panels)
    return parts(
        html(
            _unrolled(chosen, seen, step),
            _equations(chosen.config.arch, values, step, unit, seen.read[step]),
        )
    ), parts(*panels)


def _click(
    workspace: Workspace, click: Click, model: str, step: int, **controls: Any
) -> tuple[Any, ...]:
    if click.act == "example":
        model = _EXAMPLES[click.number % len(_EXAMPLES)]
    else:
        step = click.number
    return *_show(workspace, model, step=step, **controls), step, keep(all_models(workspace), model)


def build(page: Page) -> None:
    with gr.Row():
        text = gr.Textbox(
            "白日依山尽，黄河入海流。欲穷千里目，更上一层楼。",
            label=t("A line or a poem (then Enter)", "一句或一首（输入后回车）"),
            max_lines=1,
            scale=4,
            elem_id="traced",
        )
        layer = gr.Number(1, precision=0, label=t("Layer", "第几层"), min_width=90)
        unit = gr.Number(
            None, precision=0, label=t("Unit", "单元"), placeholder=t("auto", "自动"), min_width=90
        )
    tries = examples("network-examples", [SHIPPED[name] for name in _EXAMPLES])
    top, panels, step = view("unrolled"), view("states"), gr.State(2)
    controls = {"model": page.model, "text": text, "layer": layer, "unit": unit, "step": step}
    on([top.expand, text.submit, layer.change, unit.change], _show, controls, [top, panels])
    on([top.select, tries.select], _click, controls, [top, panels, step, page.model])
