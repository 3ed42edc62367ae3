"""What the page's own scripts fetch: downloads, settings, progress, limits and plotly."""

import json
import re
from importlib.resources import files
from urllib.parse import quote

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import FileResponse, JSONResponse, PlainTextResponse, Response
from starlette.routing import Route

from poetry_core.corpus.store import as_json
from poetry_core.text import InputError
from poetry_core.ui.markup import both
from poetry_core.ui.visit import under_way
from poetry_core.ui.visitors import workspace_of
from poetry_core.workspace import settings, vectors
from poetry_core.workspace.failures import explain
from poetry_core.workspace.refs import Ref
from poetry_core.workspace.workspace import Workspace


def _file(workspace: Workspace, what: str) -> tuple[str, str, bytes]:
    """A name, a suffix and the content. `what` is KIND/THING, or KIND/SOURCE/MODEL for vectors."""
    kind, _, rest = what.partition("/")
    if kind in ("word2vec", "projector"):
        source, _, rest = rest.partition("/")
        model = Ref.parse(rest)
        space = vectors.space(workspace, source, model)
        name = model.name if source in vectors.OF_THE_MODEL else source
        if kind == "word2vec":
            return name, ".txt", space.as_word2vec().encode()
        return name, ".zip", space.as_projector()
    thing = Ref.parse(rest)
    if kind == "model":
        return thing.name, ".safetensors", workspace.model_path(thing).read_bytes()
    if kind in ("txt", "jsonl") and thing.own:
        rows = map(as_json if kind == "jsonl" else str, workspace.poems(thing))
        return thing.name, f".{kind}", "".join(row + "\n" for row in rows).encode()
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


def _progress(request: Request) -> Response:
    found = under_way.get((workspace_of(request).root, request.query_params.get("view", "")))
    answer = {"share": found[0], "doing": both(found[1])} if found else None
    return JSONResponse(answer, headers={"Cache-Control": "no-store"})


def _upload_limit(request: Request) -> Response:
    quota = workspace_of(request).quota
    return JSONResponse({"bytes": quota.upload_bytes, "refusal": both(quota.upload_refusal)})


def _plotly(_: Request) -> Response:
    script = files("plotly") / "package_data" / "plotly.min.js"
    return FileResponse(str(script), media_type="text/javascript")


ROUTES = [
    Route("/tuiqiao/download", _download),
    Route("/tuiqiao/settings", _save_settings, methods=["POST"]),
    Route("/tuiqiao/progress", _progress),
    Route("/tuiqiao/upload-limit", _upload_limit),
    Route("/tuiqiao/plotly.js", _plotly),
]
