import runpy
import sys
from pathlib import Path
from unittest.mock import Mock, create_autospec

import huggingface_hub
import pytest
import yaml
from browser import ROOT, server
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


def test_the_staged_app_starts_as_zero_gpu_would_start_it(tmp_path):
    SCRIPT["stage"](tmp_path / "space", "zero-a10g")
    stand_in = "import pathlib, sys\ndef GPU(f): pathlib.Path('decorated').write_text(str('torch' in sys.modules))"
    (tmp_path / "space" / "spaces.py").write_text(stand_in)
    with server(
        tmp_path / "home", (sys.executable, "space/app.py"), SPACE_ID="a/b", SPACES_ZERO_GPU="true"
    ) as app:
        assert (
            Client(app.url, verbose=False).predict(form="五律", api_name="/write")[0]["form"]
            == "五律"
        )
    assert (tmp_path / "decorated").read_text() == "False"
