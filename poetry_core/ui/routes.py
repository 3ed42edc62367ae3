"""What the page's own scripts fetch: panels, downloads, settings, limits and plotly."""

import json
import re
from contextlib import suppress
from dataclasses import asdict
from functools import partial
from importlib.resources import files
from typing import Any, NamedTuple
from urllib.parse import quote

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import FileResponse, JSONResponse, PlainTextResponse, Response
from starlette.routing import Route

from poetry_core.corpus.store import as_json
from poetry_core.text import InputError
from poetry_core.ui.calls import Calls
from poetry_core.ui.markup import both
from poetry_core.ui.panel import Page
from poetry_core.ui.settings import restored
from poetry_core.ui.visitors import workspace_of
from poetry_core.workspace import settings, vectors
from poetry_core.workspace.anthology import ANTHOLOGY_NAME, Anthology
from poetry_core.workspace.failures import explain
from poetry_core.workspace.refs import Ref
from poetry_core.workspace.workspace import REPORT_FILE, Workspace


class _File(NamedTuple):
    name: str
    suffix: str
    content: bytes


def _anthology(workspace: Workspace, what: str) -> _File:
    """`what` is SUFFIX/SCRIPT/QUERY."""
    suffix, _, rest = what.partition("/")
    script, _, query = rest.partition("/")
    suffix = ".docx" if suffix == ".docx" else ".txt"
    content = Anthology(workspace).exported(query, suffix, script == "traditional")
    return _File(ANTHOLOGY_NAME, suffix, content)


def _vectors(workspace: Workspace, kind: str, what: str) -> _File:
    """`what` is SOURCE/MODEL."""
    source, _, rest = what.partition("/")
    model = Ref.parse(rest)
    space = vectors.space(workspace, source, model)
    name = model.name if source in vectors.OF_THE_MODEL else source
    if kind == "word2vec":
        return _File(name, ".txt", space.as_word2vec().encode())
    return _File(name, ".zip", space.as_projector())


def _file(workspace: Workspace, what: str) -> _File:
    """`what` is a kind of file, then a slash and which one."""
    kind, _, rest = what.partition("/")
    if kind == "report":
        return _File("tuiqiao-report", ".zip", workspace.file(REPORT_FILE).read_bytes())
    if kind == "anthology":
        return _anthology(workspace, rest)
    if kind in ("word2vec", "projector"):
        return _vectors(workspace, kind, rest)
    thing = Ref.parse(rest)
    if kind == "model":
        return _File(thing.name, ".safetensors", workspace.model_path(thing).read_bytes())
    if kind in ("txt", "jsonl") and thing.own:
        rows = map(as_json if kind == "jsonl" else str, workspace.poems(thing))
        return _File(thing.name, f".{kind}", "".join(row + "\n" for row in rows).encode())
    raise InputError("There is no such download.", "没有这项下载。")


def _download(request: Request) -> Response:
    """A person's own file. It is never put in Gradio's cache, whose addresses anyone can fetch."""
    try:
        name, suffix, content = _file(workspace_of(request), request.query_params.get("what", ""))
    except (InputError, OSError) as error:
        return PlainTextResponse(both(explain(error)), 404)
    name = re.sub(r"[^\w -]", "_", name) + suffix
    headers = {
        "Content-Disposition": f"attachment; filename*=UTF-8''{quote(name)}",
        "Cache-Control": "no-store",
    }
    return Response(content, media_type="application/octet-stream", headers=headers)


async def _save_settings(request: Request) -> Response:
    try:
        changes = dict(json.loads(await request.body()))
        await run_in_threadpool(settings.update, workspace_of(request), changes)
    except (ValueError, TypeError, RecursionError, OSError):
        return Response(status_code=400)  # the browser goes on holding them
    return Response(status_code=204)


async def _restore_settings(page: Page, request: Request) -> Response:
    held: dict[str, Any] = {}
    with suppress(ValueError, TypeError, RecursionError):
        held = dict(json.loads(await request.body()))
    answer = await run_in_threadpool(restored, page, workspace_of(request), held)
    return JSONResponse(asdict(answer))


def _upload_limit(request: Request) -> Response:
    quota = workspace_of(request).quota
    return JSONResponse({"bytes": quota.upload_bytes, "refusal": both(quota.upload_refusal)})


def _plotly(_: Request) -> Response:
    script = files("plotly") / "package_data" / "plotly.min.js"
    return FileResponse(
        str(script), media_type="text/javascript", headers={"Cache-Control": "max-age=86400"}
    )


def routes(page: Page) -> list[Route]:
    calls = Calls(page)
    return [
        Route("/tuiqiao/call", calls.begin, methods=["POST"]),
        Route("/tuiqiao/stop", calls.stop, methods=["POST"]),
        Route("/tuiqiao/download", _download),
        Route("/tuiqiao/settings", _save_settings, methods=["POST"]),
        Route("/tuiqiao/restore", partial(_restore_settings, page), methods=["POST"]),
        Route("/tuiqiao/upload-limit", _upload_limit),
        Route("/tuiqiao/plotly.js", _plotly),
    ]
