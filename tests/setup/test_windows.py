"""What Windows does with files, acted out on any system."""

import os
from pathlib import Path

import psutil
import pytest

from poetry_core import paths
from poetry_core.modelfile.file import load_model, read_header, save_model
from poetry_core.workspace.jobs import rename_model
from poetry_core.workspace.workspace import Workspace

TINY = paths.SHIPPED_MODEL.with_stem("tiny-rnn")


@pytest.fixture
def readers(monkeypatch):
    """While this list is not empty no file can be replaced, and each pause sees one reader off."""
    still_reading, replace = [], Path.replace

    def strict_replace(scratch, path):
        if still_reading:
            raise PermissionError(13, "Access is denied")
        return replace(scratch, path)

    monkeypatch.setattr(Path, "replace", strict_replace)
    monkeypatch.setattr(paths.time, "sleep", lambda _: still_reading.pop())
    return still_reading


def test_a_checkpoint_waits_for_its_readers(readers, tmp_path):
    save_model(load_model(TINY), tmp_path / "run")
    readers += range(3)
    save_model(load_model(TINY.with_stem("tiny-lstm")), tmp_path / "run")
    assert read_header(tmp_path / "run").config.arch == "lstm"


def test_a_file_that_is_never_let_go_stays_whole(readers, tmp_path):
    paths.write_text(tmp_path / "kept", "old")
    readers += range(1000)
    with pytest.raises(PermissionError):
        paths.write_text(tmp_path / "kept", "new")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


@pytest.mark.skipif(psutil.MACOS, reason="macOS does not list a process's mapped files")
def test_a_loaded_model_lets_go_of_its_file(tmp_path):
    path = tmp_path / "run"
    path.write_bytes(TINY.read_bytes())
    model, process = load_model(path), psutil.Process()
    held = [each.path for each in process.memory_maps() + process.open_files()]
    assert model.config.arch == "rnn" and str(path) not in held


def test_a_name_can_change_its_case_on_a_disk_that_ignores_it(monkeypatch):
    workspace, stat = Workspace.owner(), os.stat
    first = rename_model(workspace, workspace.add_model(TINY), "abc")
    second = workspace.add_model(TINY)

    def stat_in_any_case(path, **options):
        if Path(path).parent == workspace.models.folder:
            alike = (p for p in Path(path).parent.iterdir() if str(p).lower() == str(path).lower())
            path = next(alike, path)
        return stat(path, **options)

    with monkeypatch.context() as disk:
        disk.setattr(os, "stat", stat_in_any_case)
        assert rename_model(workspace, first, "ABC").name == "ABC"
        assert rename_model(workspace, second, "Abc").name == "Abc 2"
    assert set(workspace.models.files()) == {"ABC", "Abc 2"}
