"""What the browser is told after a call. assets/panels.js carries it out."""

from dataclasses import dataclass, field
from typing import Any

import gradio as gr

from poetry_core.ui.controls import Updates, name_of, opened_folds
from poetry_core.ui.view import Parts


@dataclass
class Answer:
    views: dict[str, Parts] = field(default_factory=dict)
    controls: dict[str, dict[str, Any]] = field(default_factory=dict)  # their new properties
    refusal: str = ""  # why the action was not done, as HTML
    failure: str = ""  # why the views could not be drawn, as HTML
    redraws: list[dict[str, Any]] = field(default_factory=list)
    reveal: str = ""  # the name of a part of the page to scroll to
    download: str = ""  # a file for the browser to fetch from ui/routes.py

    def add(self, updates: Updates) -> None:
        for component, update in (updates | opened_folds(updates)).items():
            if isinstance(component, gr.HTML):
                self.views[name_of(component)] = update
            else:
                properties = update if isinstance(update, dict) else {"value": update}
                self.controls.setdefault(name_of(component), {}).update(properties)

    def redraw(self, view: gr.HTML, *, after: float = 0, reveal: bool = False) -> None:
        """Have the panel that `view` leads drawn again, `after` some seconds if it is following
        something. With `reveal`, it is scrolled to."""
        self.redraws.append({"panel": name_of(view), "after": after, "reveal": reveal})
