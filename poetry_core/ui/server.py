"""Starting the server, and keeping its disk tidy while it runs."""

import ctypes
import os
import platform
import sys
import threading
import time
import webbrowser
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from poetry_core.paths import ASSETS
from poetry_core.text import InputError
from poetry_core.workspace.housekeeping import forget_old_visitors, sweep_uploads, uploads_folder
from poetry_core.workspace.refs import DEFAULT_MODEL
from poetry_core.workspace.workspace import Workspace

if TYPE_CHECKING:
    from gradio import Blocks

_FIRST_PAGE_SECONDS = 5
_M_ARENA_MAX = -8
_SWEEP_SECONDS = 20
_SESSIONS = 100  # Gradio keeps copies of components for each, though the app needs none


def _share_memory_between_threads() -> None:
    """glibc gives each request thread a heap of its own, and each keeps its largest batch's worth."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)


@contextmanager
def _without_proxies() -> Iterator[None]:
    """Gradio calls its own address as it starts. Exempting loopback would not do, as its client fails
    at the mere sight of a SOCKS proxy. Afterwards, downloads have the proxies again."""
    exempt = os.environ.get("no_proxy")  # in lower case, it outranks NO_PROXY
    os.environ.update(no_proxy="*")
    try:
        yield
    finally:
        os.environ.pop("no_proxy")
        if exempt is not None:
            os.environ.update(no_proxy=exempt)


def _warm_up() -> None:
    """Load now what a click would otherwise wait for."""
    from poetry_core.corpus.words import cut
    from poetry_core.workspace.vectors import built, space

    owner = Workspace.owner()
    owner.model()
    time.sleep(_FIRST_PAGE_SECONDS)
    space(owner, "model", DEFAULT_MODEL)
    cut("预热")
    built(Workspace.visitor(""))


def _keep_house(uploads: Path) -> None:
    while True:
        with suppress(OSError):  # a file went while it was being measured; the next sweep will do
            sweep_uploads(uploads)
            forget_old_visitors()
        time.sleep(_SWEEP_SECONDS)


def _default_host() -> str:
    is_a_space = "SPACE_ID" in os.environ
    return os.environ.get("GRADIO_SERVER_NAME") or ("0.0.0.0" if is_a_space else "127.0.0.1")


def _is_reached_through_a_proxy() -> bool:
    """Then even a request from this machine may be a stranger's."""
    return (
        any(os.environ.get(name) for name in ("SPACE_ID", "GRADIO_ROOT_PATH"))
        or os.environ.get("GRADIO_SHARE", "").lower() == "true"
        or "google.colab" in sys.modules  # where Gradio makes a share link unasked
    )


def _start(host: str | None, port: int | None, shared: bool) -> "Blocks":
    import torch
    from starlette.middleware import Middleware

    from poetry_core.ui.head import WithHead
    from poetry_core.ui.markup import translations
    from poetry_core.ui.page import build_page
    from poetry_core.ui.routes import routes
    from poetry_core.ui.theme import theme
    from poetry_core.ui.visitors import LOOPBACK, Doorkeeper
    from poetry_core.workspace.trainer import Trainer

    # Each request gets one thread: a team of threads stalls whenever a trainer takes one's core.
    torch.set_num_threads(1)
    host = host or _default_host()
    shared = shared or host not in LOOPBACK or _is_reached_through_a_proxy()
    page = build_page(Trainer())
    blocks = page.blocks
    blocks.queue(api_open=False, max_size=500)
    blocks.space_id = None  # or the page adds a banner, which calls Hugging Face and Google Fonts
    try:
        blocks.launch(
            server_name=host,
            server_port=port,
            theme=theme(),
            css_paths=ASSETS / "page.css",
            favicon_path=ASSETS / "icon.svg",
            i18n=translations(),
            head_paths=ASSETS / "uploads.html",
            state_session_capacity=_SESSIONS,
            footer_links=["api"],
            run_history=False,
            enable_monitoring=False,
            ssr_mode=False,
            pwa=False,
            prevent_thread_lock=True,
            app_kwargs={
                "routes": routes(page),
                "middleware": [Middleware(Doorkeeper, shared=shared), Middleware(WithHead)],
            },
        )
    except OSError:
        raise InputError(
            f"Could not listen on {host}, port {port or 'as set'}. Choose another with --port.",
            f"无法监听 {host} 的这个端口，请用 --port 另选一个。",
        ) from None
    return blocks


def launch(
    host: str | None = None,
    port: int | None = None,
    *,
    open_browser: bool = False,
    shared: bool = False,
) -> None:
    _share_memory_between_threads()
    uploads = uploads_folder()
    os.environ["GRADIO_TEMP_DIR"] = str(uploads)
    os.environ["GRADIO_ANALYTICS_ENABLED"] = "False"
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    with _without_proxies():
        blocks = _start(host, port, shared)
    if open_browser:  # only now, as a browser takes its proxies from this process
        webbrowser.open(str(blocks.share_url or blocks.local_url))
    threading.Thread(target=_keep_house, args=(uploads,), daemon=True).start()
    threading.Thread(target=_warm_up, daemon=True).start()
    blocks.block_thread()
