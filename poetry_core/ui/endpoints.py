"""What programs call: the named API for gradio_client, and the routes that serve files."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.resources import files
from typing import Any
from urllib.parse import quote

import gradio as gr
from starlette.requests import Request as HttpRequest
from starlette.responses import FileResponse, PlainTextResponse, Response
from starlette.routing import Route

import poetry_core
from poetry_core.corpus.store import as_json
from poetry_core.poem.script import typed
from poetry_core.text import InputError, Text, require_range
from poetry_core.ui.check_tab import LONGEST_PASTE
from poetry_core.ui.visitors import workspace_of
from poetry_core.ui.write_tab import MOST_AT_ONCE
from poetry_core.workspace import vectors
from poetry_core.workspace.workspace import DEFAULT_MODEL, OWN, space_of
from poetry_core.writing.request import Request


@contextmanager
def _plain_errors() -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise gr.Error(str(error), print_exception=False) from None
    except (TypeError, AttributeError):  # JSON can hold any type, whatever the signature says
        raise gr.Error("An argument has the wrong type.", print_exception=False) from None


def write(
    request: gr.Request,
    form: str = Request.form,
    start: str = "",
    acrostic: str = "",
    template: str = "",
    topic: str = "",
    rhyme: str = "",
    rules: str = Request.rules,
    temperature: float = Request.temperature,
    n: int = Request.n,
    seed: int | None = None,
    model: str = DEFAULT_MODEL,
) -> list[dict[str, Any]]:
    """Write poems. Each has `lines`."""
    with _plain_errors():
        require_range(Text("n", "n"), n, 1, MOST_AT_ONCE)
        asked = {
            "form": form,
            "start": start,
            "acrostic": acrostic,
            "template": template,
            "topic": topic,
            "rhyme": rhyme,
        }
        poems = poetry_core.write(
            workspace_of(request.request).model(model),
            **asked,
            rules=rules,
            temperature=temperature,
            n=n,
            seed=seed,
        )
        return [poem.as_dict() for poem in poems]


def check(poem: str, form: str = "", book: str = Request.book) -> dict[str, Any]:
    """Check one poem against the rules of its form."""
    with _plain_errors():
        require_range(Text("The length of the text", "文字长度"), len(poem), 1, LONGEST_PASTE)
        return poetry_core.check(str(poem), form=form, book=book).as_dict()


def similar(
    request: gr.Request, token: str, k: int = 10, model: str = DEFAULT_MODEL
) -> list[dict[str, Any]]:
    """A character's nearest neighbours, by cosine."""
    with _plain_errors():
        return [
            near._asdict()
            for near in space_of(workspace_of(request.request).model(model)).neighbours(
                typed(token[:20]), k
            )
        ]


def register() -> None:
    gr.api(write, api_name="write", concurrency_id="writing", concurrency_limit=4)
    gr.api(check, api_name="check", concurrency_limit=4)
    gr.api(similar, api_name="similar", concurrency_limit=4)


def _download(request: HttpRequest) -> Response:
    """A person's own file. It is never put in Gradio's cache, whose addresses anyone can fetch."""
    workspace = workspace_of(request)
    kind, _, reference = request.query_params.get("what", "").partition("/")
    try:
        if kind == "model":
            content, suffix = workspace.model_path(reference).read_bytes(), ".safetensors"
        elif kind in ("txt", "jsonl") and reference.startswith(OWN):
            rows = map(as_json if kind == "jsonl" else str, workspace.poems(reference))
            content, suffix = "".join(row + "\n" for row in rows).encode(), f".{kind}"
        elif kind in ("word2vec", "projector"):
            source, _, reference = reference.partition("/")
            space = vectors.space(workspace, source, reference)
            reference = reference if source in vectors.OF_THE_MODEL else source
            content, suffix = (
                (space.as_word2vec().encode(), ".txt")
                if kind == "word2vec"
                else (space.as_projector(), ".zip")
            )
        else:
            return PlainTextResponse("Not found.", 404)
    except InputError as error:
        return PlainTextResponse(" ".join(error.text), 404)
    name = re.sub(r"[^\w -]", "_", reference.removeprefix(OWN)) + suffix
    headers = {
        "Content-Disposition": f"attachment; filename*=UTF-8''{quote(name)}",
        "Cache-Control": "no-store",
    }
    return Response(content, media_type="application/octet-stream", headers=headers)


def _plotly(_: HttpRequest) -> Response:
    return FileResponse(
        str(files("plotly") / "package_data" / "plotly.min.js"), media_type="text/javascript"
    )


ROUTES = [Route("/tuiqiao/download", _download), Route("/tuiqiao/plotly.js", _plotly)]
