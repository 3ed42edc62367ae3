"""The two pieces that every tab is built from: a view of HTML and figures, and a way to wire handlers."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import gradio as gr

from poetry_core.text import InputError, Text
from poetry_core.ui.markup import Html, button, html, tag
from poetry_core.ui.visitors import workspace_of
from poetry_core.workspace.jobs import Trainer

Figure = dict[str, Any]
Parts = list[dict[str, Any]]
Trigger = Callable[..., Any]
_AT_ONCE = 4  # calls of one handler that may run together


class Click(NamedTuple):
    """What was clicked in a view. It comes from the browser, so it may hold anything."""

    act: str
    value: str

    @property
    def number(self) -> int:
        return int(self.value) if self.value.isdecimal() and len(self.value) < 9 else 0


@dataclass(frozen=True)
class Page:
    """What the tabs share."""

    blocks: gr.Blocks
    tabs: gr.Tabs
    model: gr.Dropdown
    trainer: Trainer


def parts(*items: Html | Figure | None) -> Parts:
    return [
        {"html": str(item)} if isinstance(item, str) else {"figure": item}
        for item in items
        if item is not None
    ]


def view(name: str, *items: Html | Figure) -> gr.HTML:
    """Its `select` event is a click inside it. Its `expand` event fires when it needs drawing: on
    first coming into sight, and again after the model changes.

    gr.Plot would rebuild its figure at each update and lose the zoom, and has no click event."""
    return gr.HTML(
        parts(*items),
        html_template="<div></div>",
        js_on_load="tuiqiao.mount(element, props, trigger, watch)",
        apply_default_css=False,
        elem_id=name,
        elem_classes="view",
    )


def examples(name: str, labels: Sequence[Text | str]) -> gr.HTML:
    chips = (button(label, "example", index) for index, label in enumerate(labels))
    return view(name, tag("div.chips", tag("span.hint", Text("Try:", "试试：")), chips))


def notice(message: Text, *more: Html) -> Html:
    return tag("div.notice", message, more, role="status")


def announce(message: Text) -> None:
    gr.Info(html(message), title=html(Text("Done", "完成")), duration=4)


def progress(share: float, what: Text) -> None:
    gr.Progress()(share, " · ".join(dict.fromkeys(what)))


def on(
    triggers: Sequence[Trigger],
    handler: Callable[..., Any],
    inputs: Mapping[str, Any],
    outputs: Sequence[Any],
    *,
    at_once: int = _AT_ONCE,
    lane: str | None = None,
    shows: Any = None,
) -> None:
    """Call `handler` with the inputs by name, and `workspace` and `click` if it asks for them. Bad
    input becomes a message and changes nothing. Handlers in one `lane` share a queue; `shows` is
    the component that displays progress."""
    wanted = inspect.signature(handler).parameters

    def run(request: gr.Request, event: gr.EventData, *values: Any) -> Any:
        named = {
            name: ""
            if value is None and isinstance(widget, gr.Textbox | gr.Dropdown | gr.Radio)
            else value
            for (name, widget), value in zip(inputs.items(), values, strict=True)
        }
        data = event._data if event is not None and isinstance(event._data, dict) else {}
        context = {
            "workspace": workspace_of(request.request),
            "click": Click(str(data.get("act", "")), str(data.get("value", ""))),
        }
        try:
            return handler(
                **named, **{name: value for name, value in context.items() if name in wanted}
            )
        except InputError as error:
            message = error.text
        except OSError as error:
            message = Text(
                f"A file could not be read or written ({error.strerror}).",
                f"无法读写文件（{error.strerror}）。",
            )
        gr.Warning(html(message), title=html(Text("Not done", "未能完成")), duration=10)
        return gr.skip()

    gr.on(
        list(triggers),
        run,
        list(inputs.values()),
        list(outputs),
        api_visibility="private",
        show_progress="minimal" if shows else "hidden",
        show_progress_on=shows,
        trigger_mode="always_last",
        concurrency_limit=at_once,
        concurrency_id=lane,
    )


def whole(value: float | None, otherwise: int = 0) -> int:
    """A slider's or number box's value. The server enforces neither steps nor presence."""
    return otherwise if value is None or not abs(value) < 2**63 else int(value)
