"""Writing a batch, and moving poems between it, the desk and the anthology."""

import gradio as gr

from poetry_core.ui.controls import Updates
from poetry_core.ui.desk.actions import act, place, require_in_sight
from poetry_core.ui.desk.showing import show_desk
from poetry_core.ui.markup import tag
from poetry_core.ui.panel import Page, Panel
from poetry_core.ui.view import parts
from poetry_core.ui.visit import Visit
from poetry_core.ui.write_tab.controls import SET_BY_EXAMPLES, Controls
from poetry_core.ui.write_tab.slips import show_anthology, show_batch
from poetry_core.workspace.anthology import Anthology
from poetry_core.workspace.benches import Batch, Bench, Offer, opened
from poetry_core.writing.desk import Desk
from poetry_core.writing.request import Request
from poetry_core.writing.rulebook import ConflictError
from poetry_core.writing.writer import write

BENCH = "write"
_LEAVE_THE_ANTHOLOGY = (
    "select",
    "put",
    "lock",
    "lock-line",
    "undo",
)  # the clicks that must be quick


def _take(bench: Bench, batch: Batch, index: int) -> None:
    place(bench, Desk.of(batch.poems[index % len(batch.poems)], batch.request, str(batch.model)))
    bench.offer = None


def _write_batch(bench: Bench, visit: Visit, request: Request) -> None:
    bench.awaited = None
    try:
        bench.batch = Batch(tuple(write(visit.model, request)), request, visit.model_ref)
    except ConflictError as conflict:
        bench.offer = Offer(conflict.cause, conflict.change, conflict.nearest)
    else:
        _take(bench, bench.batch, 0)


class Writing:
    def __init__(self, page: Page, controls: Controls, desk: gr.HTML, anthology: gr.HTML) -> None:
        self.controls, self.desk, self.anthology = controls, desk, anthology
        every = list(controls.named.values())
        panel = Panel(
            page,
            self.draw,
            [desk],
            [controls["script"]],
            reads=every,
            sets=[anthology],
            lane="writing",
        )
        submits = [box.submit for box in every if isinstance(box, gr.Textbox)]
        panel.on([controls.go.click, *submits], self.write, reveal=True)
        panel.offer(controls.examples, [controls[name] for name in SET_BY_EXAMPLES], self.write)
        panel.on([desk.select, anthology.select], self.click)

    def draw(self, visit: Visit) -> Updates:
        is_traditional = visit[self.controls["script"]]
        with opened(visit.workspace, BENCH) as bench:
            if bench.awaited == visit.model_ref or not (bench.desk or bench.offer):
                _write_batch(bench, visit, self.controls.request(visit))
            desk, batch = show_desk(bench, visit, is_traditional), None
            if bench.batch and bench.batch.poems and bench.desk:
                slips = show_batch(bench.batch, is_traditional)
                batch = tag("div", slips, data_subject=bench.desk.draft.text)
        updates = {self.desk: parts(desk, batch)}
        if visit.click.act not in _LEAVE_THE_ANTHOLOGY:
            updates[self.anthology] = parts(show_anthology(Anthology(visit.workspace)))
        return updates

    def write(self, visit: Visit) -> None:
        with opened(visit.workspace, BENCH) as bench:
            _write_batch(bench, visit, self.controls.request(visit))

    def click(self, visit: Visit) -> None:
        click = visit.click
        with opened(visit.workspace, BENCH) as bench:
            if click.act == "take" and bench.batch:
                require_in_sight(bench, visit)
                _take(bench, bench.batch, click.number)
            elif click.act == "reopen":
                place(bench, Desk.holding(Anthology(visit.workspace).get(click.value).draft))
                bench.offer = bench.awaited = None
            elif click.act == "accept" and bench.offer and not bench.offer.rewrites:
                _write_batch(bench, visit, bench.offer.nearest)
            else:
                act(bench, visit)
