"""Our scripts, placed first in the page. Gradio adds its `head` only after it has chosen a language
and sent its first requests, and assets/page.js must come before both. Gradio has no setting for
this, so its page is amended on the way out; a test fails if that page changes."""

from starlette.datastructures import MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from poetry_core.paths import ASSETS

# Gradio scopes a stylesheet to its own container, and these rules must start from the root.
_ROOT_RULES = """
[data-language=en] .zh, [data-language=zh] .en { display: none }
@media (max-width: 700px) { .gradio-container .main.fillable { padding: 8px 12px !important } }
"""
_CHARSET = b'<meta charset="utf-8" />'


class WithHead:
    def __init__(self, app: ASGIApp) -> None:
        names = ("page", "controls", "settings", "panels", "views", "figures", "card")
        scripts = "\n".join((ASSETS / f"{name}.js").read_text(encoding="utf-8") for name in names)
        rules = _ROOT_RULES + (ASSETS / "lab.css").read_text(encoding="utf-8")
        self.app = app
        self.head = f"<script>{scripts}</script><style>{rules}</style>".encode()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        is_page = False

        async def amended(message: Message) -> None:
            nonlocal is_page
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                if is_page := headers.get("content-type", "").startswith("text/html"):
                    del headers["content-length"]
            elif is_page and "body" in message:
                message["body"] = message["body"].replace(_CHARSET, _CHARSET + self.head, 1)
            await send(message)

        await self.app(scope, receive, amended)
