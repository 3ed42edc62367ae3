import runpy
import sys
from pathlib import Path
from unittest.mock import Mock, create_autospec

import huggingface_hub
import pytest
import yaml
from browser import ROOT, chromium, server, tab, visit
from gradio_client import Client
from huggingface_hub.errors import HfHubHTTPError

SCRIPT = runpy.run_path(str(ROOT / "scripts" / "deploy.py"))


@pytest.mark.parametrize(("hardware", "torch"), [("cpu-basic", "2.13.0"), ("zero-a10g", "2.11.0")])
def test_what_is_uploaded(monkeypatch, hardware, torch):
    hub, sent = create_autospec(huggingface_hub.HfApi), {}
    hub.return_value.upload_folder.side_effect = lambda folder_path, **_: sent.update(
        {p.name: p.is_file() and p.read_text(encoding="utf-8") for p in Path(folder_path).iterdir()}
    )
    monkeypatch.setattr(huggingface_hub, "HfApi", hub)
    SCRIPT["deploy"]("me/tuiqiao", hardware, False)
    settings = yaml.safe_load(sent["README.md"].split("---")[1])
    assert f"gradio=={settings['sdk_version']}\n" in (ROOT / "requirements.txt").read_text(
        encoding="utf-8"
    )
    assert (
        f"torch=={torch}\n" in sent["requirements.txt"] and len(settings["short_description"]) <= 60
    )
    assert set(sent) == {*SCRIPT["APP"], "README.md", "requirements.txt"}


def test_an_existing_space_changes_its_hardware_only_when_asked(monkeypatch):
    hub = create_autospec(huggingface_hub.HfApi)
    hub.return_value.get_space_runtime.return_value.requested_hardware = "cpu-basic"
    monkeypatch.setattr(huggingface_hub, "HfApi", hub)
    for hardware in (None, "cpu-basic", "zero-a10g"):
        SCRIPT["deploy"]("me/tuiqiao", hardware, False)
    calls = hub.return_value.request_space_hardware.call_args_list
    assert [call.args[1] for call in calls] == ["zero-a10g"]


def test_a_free_account_is_told_what_to_do(monkeypatch):
    hub = create_autospec(huggingface_hub.HfApi)
    answer = Mock(status_code=402, headers={})
    hub.return_value.create_repo.side_effect = HfHubHTTPError("Payment Required", response=answer)
    monkeypatch.setattr(huggingface_hub, "HfApi", hub)
    with pytest.raises(SystemExit, match=r"paid .* zero-a10g"):
        SCRIPT["deploy"]("me/tuiqiao", None, False)


SPACES = """
import pathlib, sys

def gradio_auto_wrap(function):
    return function

def GPU(function):
    pathlib.Path("decorated").write_text(str("torch" in sys.modules))
"""


@pytest.fixture(scope="module")
def rehearsal(tmp_path_factory):
    """The staged app as ZeroGPU would start it, with a stand-in for the `spaces` package."""
    folder = tmp_path_factory.mktemp("rehearsal")
    SCRIPT["stage"](folder / "space", "zero-a10g")
    for name, text in {
        "spaces/__init__.py": SPACES,
        "spaces/reloading.py": "def start_reload_server(**_): ...",
        "spaces-1.0.dist-info/METADATA": "Name: spaces\nVersion: 1.0",
    }.items():
        (folder / "space" / name).parent.mkdir(exist_ok=True)
        (folder / "space" / name).write_text(text)
    on_a_space = {"SYSTEM": "spaces", "SPACE_ID": "a/b", "SPACES_ZERO_GPU": "true"}
    with server(folder / "home", (sys.executable, "space/app.py"), **on_a_space) as app:
        yield app
        assert "Traceback" not in app.log.read_text(encoding="utf-8")


def test_the_staged_app_starts_as_zero_gpu_would_start_it(rehearsal):
    (poem,) = Client(rehearsal.url, verbose=False).predict(form="五律", api_name="/write")
    assert poem["form"] == "五律"
    assert rehearsal.log.with_name("decorated").read_text() == "False"


def test_a_visitor_is_told_the_true_limit_and_the_page_calls_nobody_else(rehearsal, tmp_path):
    with chromium() as browser:
        page = visit(browser, rehearsal.url)
        tab(page, "Train")
        for megabytes, told in (
            (50, "Poems may be 10 MB a file"),
            (12, "over the 10 MB limit for one file"),
        ):
            (tmp_path / "poems.txt").write_bytes(b"a" * megabytes * 2**20)
            page.locator("#corpus-files input[type=file]").set_input_files(tmp_path / "poems.txt")
            page.get_by_text(told).first.wait_for()
        assert page.mishaps == []
    kept = (rehearsal.log.with_name("home") / "uploads").rglob("*")
    assert max(path.stat().st_size for path in kept) == 12 * 2**20
