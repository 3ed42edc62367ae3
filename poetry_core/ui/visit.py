"""What a handler is given: who is asking, what their controls hold, and what they clicked."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

import gradio as gr

from poetry_core.modelfile.model import Model
from poetry_core.text import Text
from poetry_core.ui.controls import Control, Updates, accepted, new_values
from poetry_core.workspace.refs import Ref
from poetry_core.workspace.workspace import Workspace

# How far each slow handler has got, by workspace and view. The browser polls it (ui/routes.py).
under_way: dict[tuple[Path, str], tuple[float, Text]] = {}


class Click(NamedTuple):
    """A click in a view. It comes from the browser, so it may hold anything."""

    act: str = ""
    value: str = ""
    subject: str = ""  # the nearest data-subject around it: what the view was showing

    @classmethod
    def of(cls, event: gr.EventData | None) -> "Click":
        try:
            return cls(*(str(getattr(event, name)) for name in cls._fields))
        except (AttributeError, TypeError):  # it is not a view's event
            return cls()

    @property
    def number(self) -> int:
        return int(self.value) if self.value.isdecimal() and len(self.value) < 9 else 0


@dataclass(frozen=True)
class Visit:
    workspace: Workspace
    sent: dict[Control, Any]
    click: Click
    model_menu: gr.Dropdown
    view_name: str  # where progress and refusals are shown

    def __getitem__(self, control: Control) -> Any:
        return accepted(control, self.sent[control])

    def ref(self, menu: gr.Dropdown) -> Ref:
        return Ref.parse(self[menu])

    @property
    def model_ref(self) -> Ref:
        return self.ref(self.model_menu)

    @property
    def model(self) -> Model:
        return self.workspace.model(self.model_ref)

    def after(self, updates: Updates) -> "Visit":
        return replace(self, sent=self.sent | new_values(updates))

    def progress(self, share: float, doing: Text) -> None:
        under_way[self.workspace.root, self.view_name] = share, doing

    def end(self) -> None:
        under_way.pop((self.workspace.root, self.view_name), None)
