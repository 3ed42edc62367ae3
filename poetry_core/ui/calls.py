"""The route by which the browser calls a panel. The reply is a stream of JSON lines: how far the work
has got, twice a second, and then the answer. So no proxy sees a long silence."""

import asyncio
import json
from collections.abc import AsyncIterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pydantic_core import to_json
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import Response, StreamingResponse

from poetry_core.corpus.download import Cancelled
from poetry_core.text import InputError, Text
from poetry_core.ui.controls import name_of
from poetry_core.ui.markup import both
from poetry_core.ui.panel import Action, Page, Panel
from poetry_core.ui.visit import Click, Visit
from poetry_core.ui.visitors import workspace_of
from poetry_core.workspace import documents

# Calls in one lane that may run together. More would only take turns at the interpreter, and all be late.
_AT_ONCE = 2
_MOST_CALLS = 500  # running or waiting
_REPORT_SECONDS = 0.5
_UNBUFFERED = {"Cache-Control": "no-store", "X-Accel-Buffering": "no"}


@dataclass(frozen=True)
class _Asked:
    panel: str
    action: str = ""
    values: dict[str, Any] = field(default_factory=dict)  # by the controls' names
    click: Click = field(default_factory=Click)


class _Stopped(Cancelled):
    def __init__(self) -> None:
        InputError.__init__(self, "Stopped, and nothing was changed.", "已停止，没有任何改动。")


@dataclass
class _Call:
    """One that is under way."""

    workspace: Path
    panel: str
    progress: dict[str, Any] = field(default_factory=dict)
    is_stopped: bool = False

    def report(self, share: float, doing: Text) -> None:
        if self.is_stopped:
            raise _Stopped()
        self.progress = {"share": share, "doing": both(doing)}


class Calls:
    def __init__(self, page: Page) -> None:
        self._page = page
        self._lanes: dict[tuple[str, bool], asyncio.Semaphore] = {}
        self._under_way: dict[asyncio.Task[None], _Call] = {}

    async def _work(self, panel: Panel, action: Action, visit: Visit) -> None:
        places = asyncio.Semaphore(1 if action.is_heavy else _AT_ONCE)
        async with self._lanes.setdefault((panel.lane, action.is_heavy), places):
            await run_in_threadpool(panel.respond, visit, action)

    async def begin(self, request: Request) -> Response:
        """The work is a task of its own, so it goes on if the page is reloaded."""
        try:
            asked = documents.decode(_Asked, json.loads(await request.body()))
            panel = self._page.panels[asked.panel]
            action = panel.actions[asked.action]
        except (ValueError, KeyError, RecursionError):
            return Response(status_code=400)
        if len(self._under_way) >= _MOST_CALLS:
            return Response(status_code=503)
        workspace = workspace_of(request)
        call = _Call(workspace.root, panel.name)
        sent = {
            control: asked.values.get(name_of(control), control.value)
            for control in (*panel.inputs, *action.reads)
        }
        visit = Visit(workspace, sent, asked.click, self._page.model, call.report)
        work = asyncio.create_task(self._work(panel, action, visit))
        self._under_way[work] = call
        work.add_done_callback(self._under_way.pop)

        async def lines() -> AsyncIterator[bytes]:
            while True:
                await asyncio.wait([work], timeout=_REPORT_SECONDS)
                if work.done():
                    break
                yield to_json(call.progress) + b"\n"
            yield to_json({"answer": visit.answer}, inf_nan_mode="null") + b"\n"

        return StreamingResponse(lines(), media_type="application/x-ndjson", headers=_UNBUFFERED)

    async def stop(self, request: Request) -> Response:
        """The person's call to that panel ends when it next reports its progress."""
        meant = workspace_of(request).root, request.query_params.get("panel")
        for call in self._under_way.values():
            if (call.workspace, call.panel) == meant:
                call.is_stopped = True
        return Response(status_code=204)
