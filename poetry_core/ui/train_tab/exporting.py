"""A button that makes the report of some runs, and hands it to the browser."""

from collections.abc import Callable

from poetry_core.lab.report import zipped_report
from poetry_core.paths import replacing
from poetry_core.text import Text
from poetry_core.ui.controls import Control, Updates
from poetry_core.ui.markup import button, tag
from poetry_core.ui.panel import Page, Panel
from poetry_core.ui.view import parts, view
from poetry_core.ui.visit import Visit
from poetry_core.workspace.refs import Ref
from poetry_core.workspace.workspace import REPORT_FILE

_LABEL = Text("Export the report (HTML and CSV)", "导出实验报告（HTML 与 CSV）")


class Exporting:
    """Making a report takes seconds, so it has a panel of its own, with a queue and a Stop."""

    def __init__(
        self, page: Page, name: str, models_of: Callable[[Visit], list[Ref]], control: Control
    ) -> None:
        """The models to report on change with `control`."""
        self._models_of, self.view = models_of, view(name)
        panel = Panel(page, self.draw, [self.view], [control], lane="reports")
        panel.on([self.view], self._export, heavy=True)

    def draw(self, visit: Visit) -> Updates:
        """The stylesheet shows one button of the two, so a click tells the page's language."""
        buttons = [
            tag(f"span.{language}", button(label, "export", language))
            for language, label in _LABEL._asdict().items()
        ]
        return {self.view: parts(tag("div.chips", buttons) if self._models_of(visit) else None)}

    def _export(self, visit: Visit) -> None:
        chosen = self._models_of(visit)
        is_ambiguous = len({model.name for model in chosen}) < len(chosen)
        models = {
            str(model) if is_ambiguous else model.name: visit.workspace.model(model)
            for model in chosen
        }
        content = zipped_report(models, visit.click.value, visit.progress)
        visit.workspace.make_room(len(content))
        with replacing(visit.workspace.file(REPORT_FILE)) as scratch:
            scratch.write_bytes(content)
        visit.answer.download = "report"
