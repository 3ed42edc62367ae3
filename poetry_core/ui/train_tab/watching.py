"""The person's present run or race, or else their last."""

import time
from typing import TYPE_CHECKING

import gradio as gr

from poetry_core.ui.controls import Updates
from poetry_core.ui.markup import heading, hint, html
from poetry_core.ui.panel import Page, Panel, in_browser
from poetry_core.ui.train_tab.exporting import Exporting
from poetry_core.ui.train_tab.heats import show_heat
from poetry_core.ui.train_tab.learned import Learned, fine_tuned
from poetry_core.ui.train_tab.runs import show_runs
from poetry_core.ui.view import Parts, view
from poetry_core.ui.visit import Visit
from poetry_core.ui.write_tab.writing import BENCH
from poetry_core.workspace.benches import opened
from poetry_core.workspace.jobs import last_run
from poetry_core.workspace.refs import DEFAULT_MODEL, Ref

if TYPE_CHECKING:
    from poetry_core.ui.train_tab.models import Models

_TICK, _FIRST_TICKS = 0.6, 0.2  # seconds between drawings, and until the first point
_SHIPPED = html(
    heading(
        "How the shipped poet was trained. Your run will appear here.",
        "这是内置诗人的训练过程。你的训练会显示在这里。",
    ),
    hint(
        "Its model card gives other perplexities, because it measures on other poems.",
        "模型说明里的困惑度是在另一批诗上量的，所以数字不同。",
    ),
)


class Watching:
    def __init__(self, page: Page) -> None:
        self.page = page
        self.learned = Learned()
        self.run = view("run")
        self.exporting = Exporting("run-report", self._reported)
        self.details = view("run-details")
        self.timer = gr.Timer(_TICK, active=False)
        self.bell = gr.Number(0, visible=False)

    def wire(self, models: "Models") -> None:
        self.models = models
        in_browser([self.bell.change], "(rung) => { tuiqiao.busy('run', rung > 0) }", [self.bell])
        sets = [self.timer, self.learned.model, models.shelf, *models.menus]
        panel = Panel(
            self.page,
            self.draw,
            [self.run, self.exporting.view, self.details],
            reads=models.menus,
            sets=sets,
            also=[self.timer.tick, self.bell.change],
        )
        panel.on([self.run.select], self.click, sets=[self.page.tabs])
        self.exporting.wire(panel)
        self.learned.wire(self.page)

    def _reported(self, visit: Visit) -> list[Ref]:
        heat = self.page.trainer.heat(visit.workspace)
        return (
            [] if heat.is_active else [job.model for job in heat.jobs if job.has_model and job.run]
        )

    def wake(self, reveal: bool = True) -> Updates:
        """For another panel that has changed the runs. Drawings of one panel come in order, so an
        old one can never stop the timer that a new one has started. The bell's sign says whether to
        scroll to the run."""
        return {self.bell: time.time() if reveal else -time.time()}

    def draw(self, visit: Visit) -> Updates:
        workspace, trainer = visit.workspace, self.page.trainer
        heat = trainer.heat(workspace)
        is_active = heat.is_active  # read first: if it ends meanwhile, one more tick will show it
        details: Parts = []
        if heat.jobs:
            shown, details = show_heat(
                heat, trainer.ahead_of(workspace), trainer.download(workspace)
            )
        else:
            shown = show_runs(_SHIPPED, {DEFAULT_MODEL: last_run(workspace, DEFAULT_MODEL)})
        is_starting = any(
            job.state == "running" and not (job.run and job.run.points) for job in heat.jobs[:1]
        )
        updates = {
            self.run: shown,
            self.exporting.view: self.exporting.draw(visit),
            self.details: details,
            self.learned.model: str(fine_tuned(heat) or ""),
            self.timer: gr.Timer(_FIRST_TICKS if is_starting else _TICK, active=is_active),
        }
        if is_active:
            return updates
        trainer.warm_up()
        return updates | self.models.draw(visit)

    def click(self, visit: Visit) -> Updates:
        workspace = visit.workspace
        if visit.click.act == "go-on":
            self.page.trainer.go_on(workspace)
            return {}
        model = Ref.parse(visit.click.value)
        workspace.model(model)  # a model that cannot be opened is refused here, in place
        with opened(workspace, BENCH) as bench:
            bench.awaited = model
        chosen = self.page.menus.choose(workspace, self.page.model, model)
        return chosen | {self.page.tabs: gr.Tabs(selected="write")}
