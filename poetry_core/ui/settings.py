"""Every named control keeps its value, and a reload keeps the open tab. The browser holds changes
until the server has them (assets/settings.js), so that not even a lost connection loses one."""

import json
from contextlib import suppress
from typing import Any

import gradio as gr

from poetry_core.text import InputError
from poetry_core.ui.controls import (
    Updates,
    accepted,
    default,
    is_listed,
    is_setting,
    names_of,
    opened_folds,
)
from poetry_core.ui.panel import Page, in_browser
from poetry_core.ui.visitors import workspace_of
from poetry_core.workspace import settings


def _from_browser(text: str) -> dict[str, Any]:
    with suppress(ValueError, TypeError):
        if isinstance(held := json.loads(text), dict):
            return held
    return {}


def keep_settings(page: Page) -> None:
    """Call it once the page is laid out."""
    components: list[Any] = list(page.blocks.blocks.values())
    controls = [each for each in components if is_setting(each)]
    folds = [each for each in components if isinstance(each, gr.Accordion)]
    tabs: list[Any] = [each for each in components if isinstance(each, gr.Tab)]
    held = gr.Textbox(visible=False)

    def restore(request: gr.Request, unsent: str) -> Updates:
        workspace, saved = workspace_of(request), _from_browser(unsent)
        with suppress(InputError, OSError):  # each panel will give the reason
            saved = settings.load(workspace) | saved
        updates: Updates = {}
        for control in controls:
            value = accepted(control, saved.get(control.elem_id, control.value))
            is_gone = isinstance(control, gr.Dropdown) and not is_listed(control, value)
            if control in page.menus:
                updates |= page.menus.choose(workspace, control, value)
            elif value != default(control) and not is_gone:
                updates[control] = value
        for tab in tabs:
            if saved.get(tab.parent.elem_id) == tab.id:
                updates[tab.parent] = gr.Tabs(selected=tab.id)
        return updates | opened_folds(updates)

    names = names_of(controls)
    page.blocks.load(
        restore,
        held,
        [*controls, *folds, *{tab.parent for tab in tabs}],
        js="() => tuiqiao.held()",
        api_visibility="private",
        show_progress="hidden",
        concurrency_limit=None,
    ).then(
        None,
        controls,
        js=f"(...values) => {{ tuiqiao.restored({names}, values) }}",
        api_visibility="private",
    )
    changes = [control.change for control in controls]
    in_browser(changes, f"(...values) => {{ tuiqiao.remember({names}, values) }}", controls)
    for tab in tabs:
        in_browser([tab.select], f"() => {{ tuiqiao.opened('{tab.parent.elem_id}', '{tab.id}') }}")
