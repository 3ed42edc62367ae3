"""A panel: some controls, and views that always match them.

Its `draw` turns the controls into views. The browser asks for that whenever a control changes, by
whatever means, and whenever the panel comes into sight. If `draw` refuses, the views are cleared and
the reason stands in their place. An action (a click, a button, an upload) changes the workspace or
the controls, and is followed by `draw`; if it refuses, nothing has changed, and the reason is shown
above the views.

The browser calls a panel through ui/calls.py, and never through a Gradio event with a Python
function. At each of those, Gradio's page copies every component that any has ever touched, several
times over, which on a page of this size takes seconds.
"""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

import gradio as gr

from poetry_core.ui.controls import Control, Updates, default, name_of
from poetry_core.ui.markup import notice
from poetry_core.ui.menus import Menus
from poetry_core.ui.view import Examples
from poetry_core.ui.visit import Visit
from poetry_core.workspace.failures import explain
from poetry_core.workspace.trainer import Trainer

Handler = Callable[[Visit], Updates | None]
Event = Any  # a component's, such as button.click


@dataclass(frozen=True)
class Page:
    """What the tabs share."""

    blocks: gr.Blocks
    tabs: gr.Tabs
    status: gr.HTML  # the masthead's panel, which keeps the model menu filled
    model: gr.Dropdown
    menus: Menus
    trainer: Trainer
    panels: dict[str, "Panel"] = field(default_factory=dict)


@dataclass(frozen=True)
class Action:
    handler: Handler | None
    reads: Sequence[Control] = ()
    is_heavy: bool = False


def in_browser(
    events: Sequence[Event],
    script: str,
    inputs: Sequence[Control] = (),
    outputs: Sequence[Control] = (),
) -> None:
    """Run a JavaScript function, with no call to the server."""
    gr.on(list(events), None, list(inputs), list(outputs), js=script, api_visibility="private")


def _names(controls: Sequence[Control]) -> list[str]:
    return [name_of(control) for control in controls]


class Panel:
    def __init__(
        self,
        page: Page,
        draw: Handler,
        views: Sequence[gr.HTML],
        controls: Sequence[Control] = (),
        *,
        reads: Sequence[Control] = (),
        lane: str = "",
    ) -> None:
        """The first view leads: the panel has its name, and refusals are shown there. The model
        menu is always among the controls. `draw` may also read `reads`, whose changes do not call
        for it. Panels in one `lane` share a queue."""
        self.name = name_of(views[0])
        self.lane = lane or self.name
        self.inputs = [page.model, *controls, *reads]
        self.actions = {"": Action(None)}  # the nameless one is a plain drawing
        self._draw, self._views = draw, views
        views[0].value["panel"] = {
            "controls": _names([page.model, *controls]),
            "inputs": _names(self.inputs),
        }
        page.panels[self.name] = self

    def on(
        self,
        triggers: Sequence[Event | gr.HTML],
        handler: Handler | None = None,
        *,
        reads: Sequence[Control] = (),
        reveal: bool = False,
        heavy: bool = False,
    ) -> None:
        """A trigger is an event, or a view for the clicks in it. With `reveal`, the panel is
        scrolled to at once. The server runs one `heavy` action of a lane at a time."""
        for trigger in triggers:
            source = trigger if isinstance(trigger, gr.HTML) else trigger.__self__
            name = name_of(source)
            self.actions[name] = Action(handler, reads, heavy)
            wiring = {"panel": self.name, "name": name, "reads": _names(reads), "reveal": reveal}
            if source is trigger:
                source.value["action"] = wiring
            elif isinstance(source, gr.File | gr.UploadButton):
                script = f"(files) => tuiqiao.uploaded({json.dumps(wiring)}, files)"
                in_browser([trigger], script, [source], [source])
            else:
                in_browser([trigger], f"() => {{ tuiqiao.act({json.dumps(wiring)}) }}")

    def offer(
        self, examples: Examples, controls: Sequence[Control], then: Handler | None = None
    ) -> None:
        """An example sets all of `controls`: to its own values, or else to their defaults."""

        def apply(visit: Visit) -> Updates:
            settings = examples.settings[visit.click.number % len(examples.settings)]
            updates = {each: settings.get(each.elem_id, default(each)) for each in controls}
            more = then(visit.after(updates)) if then else None
            return updates | (more or {})

        self.on([examples.view], apply, reveal=True)

    def respond(self, visit: Visit, action: Action) -> None:
        """Fill in the visit's answer."""
        answer = visit.answer
        if action.handler:
            try:
                updates = action.handler(visit) or {}
                answer.add(updates)
                visit = visit.after(updates)
            except Exception as error:
                answer.refusal = notice(explain(error))
        try:
            answer.add(self._draw(visit) or {})
        except Exception as error:
            answer.add({view: [] for view in self._views})
            answer.failure = notice(explain(error))
