"""A real server and a real Chromium, for the tests and the benchmarks."""

import os
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import sync_playwright

ROOT = Path(__file__).parents[1]
QUIET = "--disable-quic --no-first-run --disable-background-networking --disable-component-update --disable-sync"


@contextmanager
def server(home, command=(sys.executable, ROOT / "app.py"), **environment):
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    settings = {
        "TUIQIAO_HOME": str(home),
        "GRADIO_SERVER_NAME": "127.0.0.1",
        "GRADIO_SERVER_PORT": str(port),
    }
    log = Path(home).with_suffix(".log")
    with (
        log.open("w") as file,
        subprocess.Popen(
            command,
            env=os.environ | settings | environment,
            cwd=log.parent,
            stdout=file,
            stderr=file,
        ) as process,
    ):
        try:
            while True:
                assert process.poll() is None, log.read_text(encoding="utf-8")
                with socket.socket() as probe:
                    if probe.connect_ex(("127.0.0.1", port)) == 0:
                        break
                time.sleep(0.2)
            process.url, process.log = f"http://127.0.0.1:{port}", log
            yield process
        finally:
            process.kill()


@contextmanager
def chromium():
    """CHROMIUM names the browser; else the one on PATH; else Playwright's own."""
    path = os.environ.get("CHROMIUM") or next(
        filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None
    )
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=path, args=[*QUIET.split(), "--enable-unsafe-swiftshader"]
        )
        yield browser
        browser.close()


def visit(browser, url, **options):
    """A new visitor's page, once its first poem is there. `page.mishaps` collects script errors and
    requests to any other address."""
    page = browser.new_context(
        **{"locale": "en-US", "viewport": {"width": 1280, "height": 900}} | options
    ).new_page()
    page.set_default_timeout(90_000)
    page.mishaps = []
    page.on("pageerror", lambda error: page.mishaps.append(error))
    page.on(
        "request",
        lambda request: (
            request.url.startswith((url, "data:", "blob:")) or page.mishaps.append(request.url)
        ),
    )
    page.goto(url)
    page.wait_for_selector("#desk .character")
    return page


def tab(page, *names):
    for name in names:
        page.get_by_role("tab", name=name, exact=True).click()


def press(page, name):
    page.get_by_role("button", name=name).filter(visible=True).first.click()


def box(page, name):
    return page.locator(f"#{name} :is(input, textarea)").first


def poem_on(page, name="desk"):
    return "".join(page.locator(f"#{name} .character b").all_inner_texts())
