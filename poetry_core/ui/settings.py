"""Every named control keeps its value, and a reload keeps the open tab. The browser holds changes
until the server has them (assets/settings.js), so that not even a lost connection loses one."""

import json
from contextlib import suppress
from typing import Any

import gradio as gr

from poetry_core.text import InputError
from poetry_core.ui.answer import Answer
from poetry_core.ui.controls import CONTROLS, Updates, accepted, default, is_listed, name_of
from poetry_core.ui.panel import Page, in_browser
from poetry_core.workspace import settings
from poetry_core.workspace.workspace import Workspace


def _all(page: Page, *kinds: type) -> list[Any]:
    return [each for each in page.blocks.blocks.values() if isinstance(each, kinds)]


def restored(page: Page, workspace: Workspace, held: dict[str, Any]) -> Answer:
    """What was saved, overlaid with what the browser still holds."""
    saved = held
    with suppress(InputError, OSError):  # each panel will give the reason
        saved = settings.load(workspace) | held
    updates: Updates = {}
    for control in _all(page, *CONTROLS):
        value = accepted(control, saved.get(control.elem_id, control.value))
        is_gone = isinstance(control, gr.Dropdown) and not is_listed(control, value)
        if control in page.menus:
            updates |= page.menus.choose(workspace, control, value)
        elif value != default(control) and not is_gone:
            updates[control] = value
    for tab in _all(page, gr.Tab):
        if saved.get(tab.parent.elem_id) == tab.id:
            updates[tab.parent] = gr.update(selected=tab.id)
    answer = Answer()
    answer.add(updates)
    return answer


def connect_controls(page: Page) -> None:
    """Join Gradio's widgets to assets/controls.js, in both directions, once the page is laid out."""
    controls = _all(page, *CONTROLS)
    for control in controls:
        script = f"(value) => {{ tuiqiao.changed('{name_of(control)}', value) }}"
        in_browser([control.change], script, [control])
    for tab in _all(page, gr.Tab):
        in_browser([tab.select], f"() => {{ tuiqiao.opened('{tab.parent.elem_id}', '{tab.id}') }}")

    outputs = controls + _all(page, gr.Button, gr.Accordion, gr.Tabs)
    names = json.dumps([name_of(output) for output in outputs])
    in_browser([page.status.apply], f"() => tuiqiao.takeUpdates({names})", outputs=outputs)

    defaults = json.dumps({name_of(control): default(control) for control in controls})
    in_browser([page.blocks.load], f"() => {{ tuiqiao.begin({defaults}) }}")
