"""What a handler is given: who is asking, what their controls hold, and what they clicked."""

from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import gradio as gr

from poetry_core.corpus.download import Progress
from poetry_core.modelfile.model import Model
from poetry_core.ui.answer import Answer
from poetry_core.ui.controls import Control, Updates, accepted, new_values
from poetry_core.workspace.refs import Ref
from poetry_core.workspace.workspace import Workspace


def _number(text: str) -> int:
    return int(text) if text.isdecimal() and len(text) < 9 else 0


class Click(NamedTuple):
    """A click in a view. It comes from the browser, so it may hold anything."""

    act: str = ""
    value: str = ""
    subject: str = ""  # the nearest data-subject around it: what the view was showing

    @property
    def number(self) -> int:
        return _number(self.value)

    @property
    def span(self) -> range:
        """From a value such as 3-5."""
        start, _, stop = self.value.partition("-")
        return range(_number(start), _number(stop))


@dataclass(frozen=True)
class Visit:
    workspace: Workspace
    sent: dict[Control, Any]
    click: Click
    model_menu: gr.Dropdown
    progress: Progress = lambda *_: None  # it raises Cancelled once the person has pressed Stop
    answer: Answer = field(default_factory=Answer)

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
