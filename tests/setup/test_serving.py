"""Starting on an awkward machine, and what the server lets in."""

import os
import socket
import sys
import time

import httpx
import pytest
from browser import server
from starlette.responses import PlainTextResponse
from starlette.testclient import TestClient

from poetry_core.ui.visitors import Doorkeeper
from poetry_core.workspace import housekeeping

# The app, which reports the proxies that downloads will have once it is up.
REPORTING = """
import json, pathlib, urllib.request, webbrowser
from poetry_core.paths import write_text
from poetry_core.ui.server import launch

webbrowser.open = lambda _: write_text(pathlib.Path("up"), json.dumps(urllib.request.getproxies()))
launch(open_browser=True)
"""


def wait_until(app, condition):
    for _ in range(1500):
        assert app.poll() is None, app.log.read_text(encoding="utf-8")
        if condition():
            return
        time.sleep(0.2)
    pytest.fail("It never happened.")


@pytest.fixture(scope="module")
def app(tmp_path_factory):
    """Behind proxies that refuse every call, and with a temporary folder that others use too."""
    folder = tmp_path_factory.mktemp("awkward")
    (folder / "temp" / "tuiqiao-uploads").mkdir(parents=True)
    for name in ("theirs", "tuiqiao-uploads/tmp-cancelled"):
        (folder / "temp" / name).touch()
        os.utime(folder / "temp" / name, (0, 0))
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        proxy = f"127.0.0.1:{deaf.getsockname()[1]}"
        settings = {
            "http_proxy": f"http://{proxy}",
            "all_proxy": f"socks5://{proxy}",
            "no_proxy": "intranet.example",
            "GRADIO_TEMP_DIR": str(folder / "temp"),
        }
        with server(folder / "home", (sys.executable, "-c", REPORTING), **settings) as app:
            app.folder, app.proxy = folder, proxy
            wait_until(app, (folder / "up").exists)
            yield app


def test_the_app_starts_behind_proxies_and_keeps_them_for_downloads(app):
    proxies = (app.folder / "up").read_text()
    assert f'"all": "socks5://{app.proxy}"' in proxies and '"no": "intranet.example"' in proxies


def test_a_preset_folder_is_swept_of_our_files_alone(app):
    uploads = app.folder / "temp" / "tuiqiao-uploads"
    answer = httpx.post(f"{app.url}/gradio_api/upload", files={"files": b"a"}, trust_env=False)
    assert answer.json()[0].startswith(str(uploads))
    wait_until(app, lambda: not (uploads / "tmp-cancelled").exists())
    assert (app.folder / "temp" / "theirs").exists()


def test_recordings_are_not_taken(app):
    address = f"{app.url}/gradio_api/process_recording"
    assert httpx.post(address, files={"video": b"a"}, trust_env=False).status_code == 404


def test_cancelled_uploads_count_towards_the_total(monkeypatch, tmp_path):
    monkeypatch.setattr(housekeeping, "UPLOADS_BYTES", 250)
    for age in range(4):
        (tmp_path / f"tmp{age}").write_bytes(b"a" * 100)
        os.utime(tmp_path / f"tmp{age}", (time.time() - age, time.time() - age))
    housekeeping.sweep_uploads(tmp_path)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["tmp0", "tmp1"]


def test_gradios_check_on_itself_does_not_wait_for_the_page():
    client = TestClient(Doorkeeper(PlainTextResponse("Still rendering.", 503), shared=False))
    assert (client.head("/").status_code, client.get("/").status_code) == (200, 503)


def test_a_program_that_uploads_too_much_is_told_each_limit():
    client = TestClient(Doorkeeper(PlainTextResponse("Taken."), shared=True))
    assert client.post("/gradio_api/upload", content=bytes(40 * 2**20)).text == "Taken."
    refusal = client.post("/gradio_api/upload", content=bytes(42 * 2**20))
    assert refusal.status_code == 413
    assert "10 MB a file and 30 MB in all; a model may be 40 MB" in refusal.text
