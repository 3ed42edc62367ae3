"""A button that makes the report of some runs, and hands it to the browser."""

import base64
from collections.abc import Callable

import gradio as gr

from poetry_core.lab.report import zipped_report
from poetry_core.text import Text
from poetry_core.ui.controls import Updates
from poetry_core.ui.markup import button, tag
from poetry_core.ui.panel import Panel, in_browser
from poetry_core.ui.view import Parts, parts, view
from poetry_core.ui.visit import Visit
from poetry_core.workspace.refs import Ref

_LABEL = Text("Export the report (HTML and CSV)", "导出实验报告（HTML 与 CSV）")
_SAVE = """(content) => {
    const bytes = Uint8Array.from(atob(content), (letter) => letter.charCodeAt(0));
    if (bytes.length) tuiqiao.save(new Blob([bytes]), "tuiqiao-report.zip");
    return "";
}"""


class Exporting:
    """Making a report takes seconds, so it is a panel's action, with a queue and a progress figure."""

    def __init__(self, name: str, models_of: Callable[[Visit], list[Ref]]) -> None:
        self._models_of = models_of
        self.view = view(name)
        self._parcel = gr.Textbox(visible=False)  # the zip, in base64, until the browser saves it

    def wire(self, panel: Panel) -> None:
        in_browser([self._parcel.change], _SAVE, [self._parcel], [self._parcel])
        panel.on([self.view.select], self._export, sets=[self._parcel], heavy=True)

    def draw(self, visit: Visit) -> Parts:
        """The stylesheet shows one button of the two, so a click tells the page's language."""
        buttons = [
            tag(f"span.{language}", button(label, "export", language))
            for language, label in _LABEL._asdict().items()
        ]
        return parts(tag("div.chips", buttons)) if self._models_of(visit) else []

    def _export(self, visit: Visit) -> Updates:
        chosen = self._models_of(visit)
        is_ambiguous = len({model.name for model in chosen}) < len(chosen)
        models = {
            str(model) if is_ambiguous else model.name: visit.workspace.model(model)
            for model in chosen
        }
        content = zipped_report(models, visit.click.value, visit.progress)
        return {self._parcel: base64.b64encode(content).decode()}
