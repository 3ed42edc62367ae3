"""A view: the one component that shows results, as HTML and figures. assets/views.js draws it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import gradio as gr
from markupsafe import Markup

from poetry_core.text import Text
from poetry_core.ui.markup import button, tag

Figure = dict[str, Any]
Parts = list[dict[str, Any]]


def parts(*items: Markup | Figure | None) -> Parts:
    return [
        {"html": str(item)} if isinstance(item, Markup) else {"figure": item}
        for item in items
        if item is not None
    ]


def view(name: str, *items: Markup | Figure) -> gr.HTML:
    """Its value only starts it off: drawings go from a panel straight to assets/views.js.

    gr.Plot would rebuild its figure at each update and lose the zoom, and has no click event."""
    return gr.HTML(
        {"parts": parts(*items)},
        html_template="<div></div>",
        js_on_load=f"tuiqiao.mount('{name}', element, props.value, trigger)",
        apply_default_css=False,
        elem_id=name,
        elem_classes="view",
    )


@dataclass(frozen=True)
class Examples:
    view: gr.HTML
    settings: list[Mapping[str, Any]]  # for each example, values by the controls' names


def examples(name: str, listed: Sequence[tuple[Text | str, Mapping[str, Any]]]) -> Examples:
    """A row of chips, each with a label and the settings that it stands for."""
    chips = (button(label, "example", index) for index, (label, _) in enumerate(listed))
    row = tag("div.chips", tag("span.hint", Text("Try:", "试试：")), chips)
    return Examples(view(name, row), [settings for _, settings in listed])
