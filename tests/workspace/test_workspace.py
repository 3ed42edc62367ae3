import os
import shutil
import time
from dataclasses import replace

import pytest
from conftest import patchwork
from hypothesis import given
from hypothesis import strategies as st

from poetry_core import InputError, write
from poetry_core.paths import SHIPPED_MODEL
from poetry_core.training.recipe import Recipe
from poetry_core.ui.server import sweep_uploads
from poetry_core.ui.visitors import is_plain_loopback
from poetry_core.workspace.jobs import Trainer
from poetry_core.workspace.shelf import Shelf, clean_name
from poetry_core.workspace.workspace import Workspace, forget_old_visitors

TINY = SHIPPED_MODEL.with_stem("tiny-rnn")
ENDLESS = Recipe(seconds=110, epochs=5000)


def until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


@pytest.fixture
def ann():
    return Workspace.visitor("a" * 32)


@pytest.fixture
def bo():
    return Workspace.visitor("b" * 32)


@given(
    st.text(max_size=80).filter(clean_name)
    | st.sampled_from(["../x", "CON", "..", "a%2Fb", "x.", "诗" * 80, "𠀀" * 80, "<b>"])
)
def test_any_name_is_a_file_in_its_folder_and_reads_back(tmp_path, name):
    shelf = Shelf(tmp_path / "shelf", ".tsv")
    kept, path = shelf.fresh(name)
    path.touch()
    assert path.parent == shelf.folder and shelf.find(kept) == path and shelf.fresh(name)[1] != path
    assert kept.startswith(clean_name(name))


def test_visitors_cannot_reach_each_others_work(ann, bo, starter):
    model, corpus = ann.add_model(TINY), ann.add_corpus("诗", starter)
    ann.set_favourite(starter[0], True)
    assert not (
        bo.models.files()
        or bo.corpora.files()
        or bo.favourites()
        or Workspace.owner().models.files()
    )
    for reference in (
        model,
        f"my:../../{ann.root.name}/models/tiny-rnn",
        str(ann.model_path(model)),
    ):
        with pytest.raises(InputError, match="nothing called"):
            bo.model(reference)
    with pytest.raises(InputError, match="nothing called"):
        bo.poems(corpus)
    assert (
        Workspace.visitor("a" * 32).poems(corpus) == starter
        and ann.favourites()[0].lines == starter[0].lines
    )
    with pytest.raises(InputError, match="browser"):
        Workspace.visitor("../x").add_corpus("诗", starter)


def test_workspace_format_1_opens(home):
    (home / "poems").mkdir(parents=True)
    (home / "poems" / "a%2Fb.tsv").write_text(
        "知否 知否\t，？\t题\t李清照\t如梦令\t\n", encoding="utf-8"
    )
    (home / "favourites.json").write_text(
        '[{"lines": ["知否", "知否"], "stops": "，？", "tune": "如梦令"}]', encoding="utf-8"
    )
    (poem,), (favourite,) = Workspace.owner().poems("my:a/b"), Workspace.owner().favourites()
    assert (str(poem), poem.author, str(favourite), favourite.tune) == (
        "知否，知否？",
        "李清照",
        "知否，知否？",
        "如梦令",
    )


def test_quotas(ann, starter):
    trainer = Trainer()
    for recipe, cause in (
        (Recipe(seconds=500), "seconds"),
        (Recipe(hidden=2048), "parameters"),
        (Recipe(batch=60_000), "batch"),
    ):
        with pytest.raises(InputError, match=cause):
            trainer.start(ann, "starter", [("m", recipe)])
    ann.quota = replace(ann.quota, disk_bytes=int(1.5 * TINY.stat().st_size))
    ann.add_model(TINY)
    with pytest.raises(InputError, match="workspace is at its"):
        ann.add_model(TINY)
    ann.quota = replace(ann.quota, model_bytes=2**20)
    with pytest.raises(InputError, match="can be at most"):
        ann.add_model(TINY)


def test_old_visitors_and_uploads_are_swept(ann, bo, starter, tmp_path):
    uploads = [tmp_path / "uploads" / name for name in ("old", "new")]
    for workspace, upload in zip((ann, bo), uploads, strict=True):
        workspace.add_corpus("诗", starter)
        shutil.copytree(workspace.root, upload)
    for path in (ann.root, uploads[0]):
        os.utime(path, (0, 0))
    forget_old_visitors()
    sweep_uploads(tmp_path / "uploads")
    assert [path.exists() for path in (ann.root, bo.root, *uploads)] == [False, True, False, True]


def test_runs_queue_stop_survive_a_kill_and_resume(ann, bo, starter):
    trainer = Trainer()
    trainer.start(ann, ann.add_corpus("诗", patchwork(starter, 2000)), [("甲", ENDLESS)])
    trainer.start(bo, "starter", [("乙", Recipe("ngram"))])
    (first,), (second,) = trainer.jobs(ann), trainer.jobs(bo)
    assert (second.state, trainer.place(second)) == ("waiting", 1)
    with pytest.raises(InputError, match="already"):
        trainer.start(ann, "starter", [("丙", Recipe())])
    until(lambda: first.samples)
    trainer.stop(Workspace.visitor("c" * 32))
    assert not first.stopping
    first.process.kill()
    until(lambda: second.state == "ended")
    assert "killed" in first.error.en and write(ann.model("my:甲")) and write(bo.model("my:乙"))

    trainer.go_on(ann, "my:甲", "starter", 5)
    (again,) = trainer.jobs(ann)
    until(lambda: again.samples)
    trainer.stop(ann, wait=60)
    (run,) = ann.model("my:甲").runs
    assert (again.error, run.ending, run.corpus, list(ann.models.files())) == (
        None,
        "stopped",
        "my:诗",
        ["甲"],
    )


@pytest.mark.parametrize(
    ("change", "headers", "owner"),
    [
        ({}, {}, True),
        ({}, {"host": "[::1]:7860", "origin": "http://localhost:7860"}, True),
        ({"client": ("203.0.113.9", 1)}, {}, False),
        ({"http_version": "1.0"}, {}, False),
        ({}, {"host": "poems.example"}, False),
        ({}, {"origin": "https://poems.example"}, False),
        ({}, {"x-forwarded-for": "127.0.0.1"}, False),
    ],
)
def test_only_plain_loopback_is_the_owner(change, headers, owner):
    raw = [
        (name.encode(), value.encode())
        for name, value in ({"host": "127.0.0.1:7860"} | headers).items()
    ]
    assert (
        is_plain_loopback(
            {"client": ("127.0.0.1", 1), "http_version": "1.1", "headers": raw} | change
        )
        == owner
    )
