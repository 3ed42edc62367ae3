"""A panel: some controls, and views that always match them.

Its `draw` turns the controls into views. The browser asks for that whenever a control changes, by
whatever means, and whenever the panel comes into sight. If `draw` refuses, the views are cleared and
the reason stands in their place. An action (a click, a button, an upload) changes the workspace or
the controls, and is followed by `draw`; if it refuses, nothing has changed, and the reason is shown
above the views.
"""

import json
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import gradio as gr

from poetry_core.text import Text
from poetry_core.ui.controls import (
    Control,
    Updates,
    default,
    folds_around,
    is_setting,
    names_of,
    opened_folds,
)
from poetry_core.ui.markup import notice
from poetry_core.ui.menus import Menus
from poetry_core.ui.view import Examples
from poetry_core.ui.visit import Click, Visit
from poetry_core.ui.visitors import workspace_of
from poetry_core.workspace.failures import explain
from poetry_core.workspace.trainer import Trainer

Handler = Callable[[Visit], Updates | None]
Trigger = Callable[..., Any]
_AT_ONCE = 4  # calls in one lane that may run together


@dataclass(frozen=True)
class Page:
    """What the tabs share."""

    blocks: gr.Blocks
    tabs: gr.Tabs
    model: gr.Dropdown
    menus: Menus
    trainer: Trainer


def in_browser(
    triggers: Sequence[Trigger],
    script: str,
    inputs: Sequence[Control] = (),
    outputs: Sequence[Control] = (),
) -> None:
    """Run a JavaScript function, with no call to the server. Gradio runs an event's listeners one
    after another, so add this before any that waits for the server."""
    gr.on(
        list(triggers),
        None,
        list(inputs),
        list(outputs),
        js=script,
        api_visibility="private",
        trigger_mode="multiple",
    )


def _merged(first: Updates, then: Updates) -> Updates:
    """Where both update one component, say a menu's value and then its choices, both hold."""
    merged = first | then
    for component in first.keys() & then.keys():
        if isinstance(then[component], dict):
            earlier = first[component]
            merged[component] = (
                earlier if isinstance(earlier, dict) else {"value": earlier}
            ) | then[component]
    return merged


class Panel:
    def __init__(
        self,
        page: Page,
        draw: Handler,
        views: Sequence[gr.HTML],
        controls: Sequence[Control] = (),
        *,
        reads: Sequence[Control] = (),
        sets: Sequence[Any] = (),
        also: Sequence[Trigger] = (),
        lane: str = "",
    ) -> None:
        """The model menu is always among the controls. `draw` may also read `reads`, whose changes
        do not call for it, and update `sets`. It is `also` called at those events. Panels in one
        `lane` share a queue."""
        self._page, self._draw, self._views = page, draw, list(views)
        self._controls = [page.model, *controls]
        self._inputs, self._sets = [*self._controls, *reads], list(sets)
        self._name = str(views[0].elem_id)
        self._lane = lane or self._name
        views[0].value["leads"] = True
        changes = [control.change for control in self._controls]
        script = f"(...values) => {{ tuiqiao.want('{self._name}', values) }}"
        in_browser(changes, script, self._controls)
        self._listen([views[0].expand, *also], None, (), (), self._lane, _AT_ONCE)

    def on(
        self,
        triggers: Sequence[Trigger],
        action: Handler | None = None,
        *,
        reads: Sequence[Control] = (),
        sets: Sequence[Any] = (),
        reveal: bool = False,
        heavy: bool = False,
    ) -> None:
        """With `reveal`, the views are scrolled to at once. The server runs one `heavy` action of
        a kind at a time."""
        in_browser(triggers, f"() => {{ tuiqiao.busy('{self._name}', {json.dumps(reveal)}) }}")
        lane, at_once = (f"{self._lane}, heavy", 1) if heavy else (self._lane, _AT_ONCE)
        self._listen(triggers, action or (lambda _: None), reads, sets, lane, at_once)

    def offer(
        self, examples: Examples, controls: Sequence[Control], then: Handler | None = None
    ) -> None:
        """An example sets all of `controls`: to its own values, or else to their defaults."""

        def apply(visit: Visit) -> Updates:
            settings = examples.settings[visit.click.number % len(examples.settings)]
            updates = {each: settings.get(each.elem_id, default(each)) for each in controls}
            return updates | ((then and then(visit.after(updates))) or {})

        self.on([examples.view.select], apply, sets=controls, reveal=True)

    def _respond(self, visit: Visit, action: Handler | None) -> Updates:
        updates: Updates = {}
        refusal: Text | None = None
        try:
            updates = (action and action(visit)) or {}
        except Exception as error:
            refusal = explain(error)
        visit = visit.after(updates)
        try:
            updates = _merged(updates, self._draw(visit) or {})
        except Exception as error:
            updates |= {view: [] for view in self._views}
            refusal = refusal or explain(error)
        leader = self._views[0]
        updates.setdefault(leader, [])
        sent: Updates = {
            component: {"parts": update} if isinstance(component, gr.HTML) else update
            for component, update in updates.items()
        }
        sent[leader] |= {
            "leads": True,
            "drawnFor": [visit.sent[control] for control in self._controls],
            "notice": str(notice(refusal, reveal=action is not None)) if refusal else "",
            "at": time.time(),  # an answer just like the last must still end the wait
        }
        return sent | opened_folds(updates)

    def _listen(
        self,
        triggers: Sequence[Trigger],
        action: Handler | None,
        reads: Sequence[Control],
        sets: Sequence[Any],
        lane: str,
        at_once: int,
    ) -> None:
        inputs = list(dict.fromkeys([*self._inputs, *reads]))
        # An upload is emptied once it is used, or it would be read again along with the next.
        uploads = [control for control in reads if isinstance(control, gr.File)]
        outputs = list(dict.fromkeys([*self._views, *self._sets, *sets, *uploads]))
        settings = [output for output in outputs if is_setting(output)]
        folds = {fold for setting in settings for fold in folds_around(setting)}

        def respond(request: gr.Request, event: gr.EventData, *values: Any) -> Updates:
            sent = dict(zip(inputs, values, strict=True))
            visit = Visit(
                workspace_of(request), sent, Click.of(event), self._page.model, self._name
            )
            try:
                return self._respond(visit, action) | dict.fromkeys(uploads)
            finally:
                visit.end()

        listener = gr.on(
            list(triggers),
            respond,
            inputs,
            [*outputs, *folds],
            preprocess=False,  # ui/controls.py does it
            api_visibility="private",
            show_progress="hidden",
            trigger_mode="multiple" if action else "always_last",  # no click is dropped
            concurrency_limit=at_once,
            concurrency_id=lane,
        )
        script = f"() => {{ tuiqiao.unanswered('{self._name}') }}"
        listener.failure(None, js=script, api_visibility="private")
        if settings:  # a control that is out of sight sends no change event of its own
            script = f"(...values) => {{ tuiqiao.remember({names_of(settings)}, values) }}"
            listener.then(None, settings, js=script, api_visibility="private")
