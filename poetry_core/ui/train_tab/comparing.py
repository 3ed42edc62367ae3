"""Saved runs, side by side."""

import gradio as gr

from poetry_core.modelfile.history import Run
from poetry_core.ui.controls import Updates
from poetry_core.ui.markup import hint, t
from poetry_core.ui.menus import TINY
from poetry_core.ui.panel import Page, Panel
from poetry_core.ui.train_tab.exporting import Exporting
from poetry_core.ui.train_tab.runs import drawable, show_runs
from poetry_core.ui.view import parts, view
from poetry_core.ui.visit import Visit
from poetry_core.workspace.jobs import last_run
from poetry_core.workspace.refs import Ref


class Comparing:
    def __init__(self, page: Page) -> None:
        with gr.Accordion(t("Compare saved runs", "比较已有的训练"), open=False):
            self.menu = page.menus.of_models(
                value=list(TINY),
                multiselect=True,
                label=t("Models", "模型"),
                elem_id="compared",
            )
            self.overlay = view("comparison")
            Exporting(page, "comparison-report", self._reported, self.menu)
        Panel(page, self.draw, [self.overlay], [self.menu])

    def _runs(self, visit: Visit) -> dict[Ref, Run | None]:
        return {
            model: last_run(visit.workspace, model) for model in map(Ref.parse, visit[self.menu])
        }

    def _reported(self, visit: Visit) -> list[Ref]:
        return list(drawable(self._runs(visit)))

    def draw(self, visit: Visit) -> Updates:
        runs = self._runs(visit)
        empty = hint(
            "Choose models above to overlay their curves.", "在上面选几个模型，即可叠加它们的曲线。"
        )
        return {self.overlay: show_runs(runs) if runs else parts(empty)}
