"""Who is asking. On plain loopback it is the owner; in every other case it is a visitor, known by a
secret that their browser made up and sends with each request (assets/page.js)."""

from typing import Any
from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.responses import PlainTextResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send

from poetry_core.text import Text
from poetry_core.workspace.workspace import Workspace

LOOPBACK = ("127.0.0.1", "localhost", "::1")
_SECRET_HEADER = "x-tuiqiao-visitor"
_PROXY_HEADERS = ("forwarded", "via", "x-real-ip", "cf-connecting-ip", "true-client-ip")
_LARGEST_MESSAGE = 8 * 2**20  # bytes in any request but an upload
_TOO_LONG = Text(
    f"The limit for one request is {_LARGEST_MESSAGE // 2**20} MB.",
    f"一次请求的上限是 {_LARGEST_MESSAGE // 2**20} MB。",
)
_WRAPPING = 2**20  # bytes that an upload may spend on its files' names and headers
# Gradio routes that hand out or store files, or fetch addresses. The app uses none of them.
_CLOSED = (
    "/gradio_api/file",
    "/gradio_api/proxy",
    "/gradio_api/deep_link",
    "/process_recording",
    "/pwa_icon",
)


def _is_loopback(address: str) -> bool:
    try:
        return urlsplit(address).hostname in LOOPBACK
    except ValueError:
        return False


def is_plain_loopback(scope: Scope) -> bool:
    headers = Headers(scope=scope)
    return (
        (scope.get("client") or ("",))[0] in LOOPBACK
        and scope.get("http_version") == "1.1"  # a bare nginx proxy_pass may speak 1.0
        and _is_loopback("//" + headers.get("host", ""))
        and ("origin" not in headers or _is_loopback(headers["origin"]))
        and not any(name.startswith("x-forwarded-") or name in _PROXY_HEADERS for name in headers)
    )


class Doorkeeper:
    """Middleware that gives each request its workspace, and refuses oversized ones unread."""

    def __init__(self, app: ASGIApp, shared: bool) -> None:
        self.app, self.shared = app, shared

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)
        headers, path = Headers(scope=scope), scope["path"]
        if not self.shared and is_plain_loopback(scope):
            workspace = Workspace.owner()
        else:
            workspace = Workspace.visitor(headers.get(_SECRET_HEADER, ""))
        scope["state"] = scope.get("state", {}) | {"workspace": workspace}

        most, refusal = _LARGEST_MESSAGE, _TOO_LONG
        if path.endswith("/upload"):
            most, refusal = workspace.quota.upload_bytes + _WRAPPING, workspace.quota.upload_refusal
        answer: ASGIApp = self.app
        if scope["method"] == "HEAD" and path == "/":
            # Gradio quits unless this is answered within three seconds of its start, and on a busy
            # machine the page takes longer to render.
            answer = Response(media_type="text/html")
        elif any(closed in path for closed in _CLOSED):
            answer = PlainTextResponse("Not found.", 404)
        elif int(headers.get("content-length", 0)) > most:
            answer = PlainTextResponse(" ".join(refusal), 413)
        return await answer(scope, _capped(receive, most), send)


def _capped(receive: Receive, most: int) -> Receive:
    """For a body that does not state its length: hang up once it is too long."""
    seen = 0

    async def capped() -> Any:
        nonlocal seen
        message = await receive()
        seen += len(message.get("body", b""))
        return {"type": "http.disconnect"} if seen > most else message

    return capped


def workspace_of(request: Any) -> Workspace:
    workspace: Workspace = request.state.workspace
    return workspace
