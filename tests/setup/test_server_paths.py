"""What the app and its HTTP API say names no folder of the server."""

import gradio as gr
import pytest

from poetry_core import InputError
from poetry_core.modelfile.file import read_header
from poetry_core.paths import SHIPPED_MODEL, without_folders
from poetry_core.ui import endpoints
from poetry_core.workspace import imports
from poetry_core.workspace.failures import explain
from poetry_core.workspace.workspace import Workspace


def test_a_missing_model_is_named_without_its_folder(home, monkeypatch):
    path = home / "visitors" / "0a1b" / "models" / "我的 诗.safetensors"
    with pytest.raises(InputError) as refusal:
        read_header(path)
    assert all(said.startswith(path.name) for said in explain(refusal.value))
    monkeypatch.setattr(endpoints, "_model", lambda *_: read_header(path))
    with pytest.raises(gr.Error) as answer:
        endpoints.similar(None, "月")
    assert answer.value.message == f"{path.name}: no such model file."


def test_a_fault_of_ours_keeps_its_cause(home):
    said = explain(RuntimeError(f"cannot map <{SHIPPED_MODEL}> into {home}"))
    assert "cannot map <tuiqiao.safetensors> into …)" in said.en


def test_windows_paths_go_and_other_slashes_stay(monkeypatch):
    monkeypatch.setenv("USERPROFILE", r"C:\Users\李 白")
    path = r"C:\Users\李 白\AppData\Local\a.txt"
    assert without_folders(f"{path} or {path!r}") == "a.txt or 'a.txt'"
    assert without_folders("诗集/唐/一.txt: 平/仄") == "诗集/唐/一.txt: 平/仄"


def test_the_report_on_an_upload_names_only_the_file(starter, tmp_path):
    good, bad = tmp_path / "good.txt", tmp_path / "bad.json"
    good.write_text(f"{starter[0]}\n" * 2, encoding="utf-8")
    bad.write_text('[{"a"', encoding="utf-8")
    imports.bring(Workspace.owner(), [str(good), str(bad)])
    report = imports.last(Workspace.owner())
    shown = str([report.facts, report.left_out, report.advice])
    assert "bad.json" in shown and tmp_path.name not in shown
