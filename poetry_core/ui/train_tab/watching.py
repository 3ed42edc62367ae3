"""The person's present run or race, or else their last."""

import gradio as gr

from poetry_core.ui.controls import Updates
from poetry_core.ui.markup import heading, hint, html
from poetry_core.ui.panel import Page, Panel
from poetry_core.ui.train_tab.exporting import Exporting
from poetry_core.ui.train_tab.heats import show_heat
from poetry_core.ui.train_tab.learned import Learned
from poetry_core.ui.train_tab.runs import show_runs
from poetry_core.ui.train_tab.trying import write_with
from poetry_core.ui.view import view
from poetry_core.ui.visit import Visit
from poetry_core.workspace.jobs import Heat, Job, last_run
from poetry_core.workspace.refs import DEFAULT_MODEL, Ref

_TICK, _FIRST_TICKS = 0.6, 0.1  # seconds between drawings, and until the first point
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


def _is_starting(job: Job) -> bool:
    return job.state == "running" and not (job.run and job.run.points)


def _ending_of(heat: Heat) -> str:
    """It differs whenever the ended runs do."""
    return "".join(f"{job.name} {len(job.run.points) if job.run else 0};" for job in heat.jobs)


class Watching:
    def __init__(self, page: Page) -> None:
        self.page = page
        # The panels that depend on a run's ending have this among their controls.
        self.ending = gr.Textbox(visible=False)
        Learned(page, self.ending)
        self.run = view("run")
        Exporting(page, "run-report", self._reported, self.ending)
        self.details = view("run-details")
        Panel(page, self.draw, [self.run, self.details]).on([self.run], self.click)

    def _reported(self, visit: Visit) -> list[Ref]:
        heat = self.page.trainer.heat(visit.workspace)
        if heat.is_active:
            return []
        return [job.model for job in heat.jobs if job.has_model and job.run]

    def draw(self, visit: Visit) -> Updates:
        workspace, trainer = visit.workspace, self.page.trainer
        heat = trainer.heat(workspace)
        if heat.is_active:  # asked first: if it ends meanwhile, one more drawing will show it
            tick = _FIRST_TICKS if _is_starting(heat.jobs[0]) else _TICK
            visit.answer.redraw(self.run, after=tick)
            ending = ""
        else:
            trainer.warm_up()
            ending = _ending_of(heat)
        if heat.jobs:
            ahead, download = trainer.ahead_of(workspace), trainer.download(workspace)
            shown, details = show_heat(heat, ahead, download)
        else:
            shown = show_runs({DEFAULT_MODEL: last_run(workspace, DEFAULT_MODEL)}, _SHIPPED)
            details = []
        return {self.run: shown, self.details: details, self.ending: ending}

    def click(self, visit: Visit) -> Updates:
        if visit.click.act == "use":
            return write_with(self.page, visit)
        self.page.trainer.go_on(visit.workspace)
        return {}
