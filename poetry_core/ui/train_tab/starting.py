"""Train, compare and Stop."""

import gradio as gr

from poetry_core.text import Text
from poetry_core.ui.markup import t
from poetry_core.ui.panel import Page, Panel
from poetry_core.ui.train_tab.method import Method
from poetry_core.ui.train_tab.varying import RACE, Varying
from poetry_core.ui.train_tab.watching import Watching
from poetry_core.ui.view import examples, view
from poetry_core.ui.visit import Visit
from poetry_core.workspace.jobs import Job

_EXAMPLES = [
    (
        Text("a poet in a minute (downloads the Tang poems)", "一分钟练成诗人（需下载全唐诗）"),
        {"corpus": "tang", "way": "scratch", "seconds": 60},
    ),
    (
        Text("watch a textbook RNN learn by rote", "看教科书 RNN 死记硬背"),
        {"corpus": "starter", "way": "textbook", "arch": "rnn", "seconds": 30},
    ),
]


class Starting:
    def __init__(self, page: Page, method: Method) -> None:
        self.page, self.method = page, method
        with gr.Row():
            self.train = gr.Button(
                t("Train", "开始训练"), variant="primary", min_width=90, elem_id="train"
            )
            self.race = gr.Button(RACE, min_width=90, elem_id="race")
            self.stop = gr.Button(t("Stop", "停止"), min_width=70, elem_id="stop")
        self.examples = examples("train-examples", _EXAMPLES)
        self.varying = Varying(page, method, self.race)
        self.status = view("train-status")  # apart from the run's view, which is redrawn as it goes

    def wire(self, watching: Watching) -> None:
        """The run's view is laid out after these buttons, so they are joined to it later."""
        self.run, method = watching.run, self.method
        # A refusal stands until one of these changes: "You already have a run", until that ends.
        controls = [*method.controls, *self.varying.controls, watching.ending]
        panel = Panel(self.page, lambda _: None, [self.status], controls)
        panel.on([self.train.click], self.start_run)
        panel.on([self.race.click], self.start_comparison)
        panel.on([self.stop.click], self.stop_runs)
        panel.offer(self.examples, method.controls, self.start_run)

    def _start(self, visit: Visit, jobs: list[Job]) -> None:
        self.page.trainer.start(visit.workspace, visit.ref(self.method.corpus), jobs)
        visit.answer.redraw(self.run, reveal=True)

    def start_run(self, visit: Visit) -> None:
        self._start(visit, [self.method.job(visit)])

    def start_comparison(self, visit: Visit) -> None:
        self._start(visit, self.varying.jobs(visit))

    def stop_runs(self, visit: Visit) -> None:
        self.page.trainer.stop(visit.workspace)
        visit.answer.redraw(self.run, reveal=True)
