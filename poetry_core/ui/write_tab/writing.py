"""Writing a batch, and moving poems between it and the desk."""

import gradio as gr

from poetry_core.ui.controls import Updates
from poetry_core.ui.desk.actions import SELECTING, act, place, require_in_sight
from poetry_core.ui.desk.precedents import show_precedents
from poetry_core.ui.desk.showing import show_desk
from poetry_core.ui.markup import tag
from poetry_core.ui.panel import Page, Panel
from poetry_core.ui.view import parts
from poetry_core.ui.visit import Visit
from poetry_core.ui.write_tab.controls import SET_BY_EXAMPLES, Controls
from poetry_core.ui.write_tab.edits import settle_edits
from poetry_core.ui.write_tab.following import follow_the_topic
from poetry_core.ui.write_tab.kept import Kept
from poetry_core.ui.write_tab.slips import show_batch
from poetry_core.workspace.benches import Batch, Bench, Offer, opened
from poetry_core.writing.desk import Desk
from poetry_core.writing.request import Request
from poetry_core.writing.rulebook import ConflictError
from poetry_core.writing.writer import write

BENCH = "write"
# These clicks must be quick, so the anthology is not drawn again for them.
_ON_THE_DESK = (*SELECTING, "put", "own", "lock", "lock-line", "undo")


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
    def __init__(self, page: Page, controls: Controls, desk: gr.HTML, kept: Kept) -> None:
        self.controls, self.desk, self.kept = controls, desk, kept
        every = list(controls.named.values())
        panel = Panel(page, self.draw, [desk], [controls["script"]], reads=every, lane="writing")
        submits = [box.submit for box in every if isinstance(box, gr.Textbox)]
        panel.on([controls.go.click, *submits], self.write, reveal=True)
        panel.offer(controls.examples, [controls[name] for name in SET_BY_EXAMPLES], self.write)
        panel.on([desk], self.click)
        panel.on([kept.view, kept.news], self.click_kept)

    def draw(self, visit: Visit) -> Updates:
        is_traditional = visit[self.controls["script"]]
        updates: Updates = {}
        with opened(visit.workspace, BENCH) as bench:
            if bench.awaited == visit.model_ref or not (bench.desk or bench.offer):
                updates = self._write_as_asked(bench, visit)
            desk, batch = show_desk(bench, visit, is_traditional), None
            if bench.batch and bench.batch.poems and bench.desk:
                slips = show_batch(bench.batch, is_traditional)
                batch = tag("div", slips, data_subject=bench.desk.draft.text)
        updates[self.desk] = parts(desk, show_precedents(bench, visit), batch)
        if visit.click.act not in _ON_THE_DESK:
            updates |= self.kept.draw(bench, visit, is_traditional)
        return updates

    def _write_as_asked(self, bench: Bench, visit: Visit) -> Updates:
        updates = settle_edits(self.controls, visit) | follow_the_topic(self.controls, visit)
        _write_batch(bench, visit, self.controls.request(visit.after(updates)))
        return updates

    def write(self, visit: Visit) -> Updates:
        with opened(visit.workspace, BENCH) as bench:
            return self._write_as_asked(bench, visit)

    def click_kept(self, visit: Visit) -> Updates:
        with opened(visit.workspace, BENCH) as bench:
            return self.kept.click(bench, visit)

    def click(self, visit: Visit) -> None:
        click = visit.click
        with opened(visit.workspace, BENCH) as bench:
            if click.act == "take" and bench.batch:
                require_in_sight(bench, visit)
                _take(bench, bench.batch, click.number)
            elif click.act == "accept" and bench.offer and not bench.offer.rewrites:
                _write_batch(bench, visit, bench.offer.nearest)
            else:
                act(bench, visit)
