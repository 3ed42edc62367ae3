"""Train, compare and Stop."""

import gradio as gr

from poetry_core.text import Text
from poetry_core.ui.controls import Updates
from poetry_core.ui.markup import t
from poetry_core.ui.panel import Page, Panel
from poetry_core.ui.train_tab.method import Method
from poetry_core.ui.train_tab.varying import RACE, Varying
from poetry_core.ui.train_tab.watching import Watching
from poetry_core.ui.view import examples, view
from poetry_core.ui.visit import Visit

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
        trainer, method = self.page.trainer, self.method

        def train(visit: Visit) -> Updates:
            trainer.start(visit.workspace, visit.ref(method.corpus), [method.job(visit)])
            return watching.wake()

        def race(visit: Visit) -> Updates:
            trainer.start(visit.workspace, visit.ref(method.corpus), self.varying.jobs(visit))
            return watching.wake()

        def stop(visit: Visit) -> Updates:
            trainer.stop(visit.workspace)
            return watching.wake()

        controls = [*method.controls, *self.varying.controls]
        panel = Panel(self.page, lambda _: None, [self.status], controls, sets=[watching.bell])
        panel.on([self.train.click], train)
        panel.on([self.race.click], race)
        panel.on([self.stop.click], stop)
        panel.offer(self.examples, method.controls, train)
