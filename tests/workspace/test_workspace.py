import json
import os
import shutil
from dataclasses import dataclass, replace
from pathlib import Path

import docx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import poetry_core
from poetry_core import InputError
from poetry_core.cli import main
from poetry_core.paths import SHIPPED_MODEL
from poetry_core.poem.record import Poem
from poetry_core.text import Text
from poetry_core.ui.visitors import is_plain_loopback
from poetry_core.workspace import documents, imports, settings, vectors
from poetry_core.workspace.anthology import Anthology
from poetry_core.workspace.benches import Batch, Bench, opened
from poetry_core.workspace.housekeeping import forget_old_visitors, sweep_uploads
from poetry_core.workspace.refs import DEFAULT_MODEL, Ref
from poetry_core.workspace.shelf import Shelf, clean_name
from poetry_core.workspace.workspace import Workspace
from poetry_core.writing.desk import Desk
from poetry_core.writing.request import Request
from poetry_core.writing.revision import Draft

TINY = SHIPPED_MODEL.with_stem("tiny-rnn")
FORMAT_1 = Path(__file__).parents[1] / "fixtures" / "format1"
CI = Poem(
    ("知否", "知否", "环佩"), "？？。", "题", "李清照", "如梦令", "", ("知否", "知否", "环珮"), (2,)
)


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
    Anthology(ann).keep(Draft(starter[0]))
    settings.update(ann, {"topic": "月"})
    assert not (bo.models.files() or bo.corpora.files() or Workspace.owner().models.files())
    assert not (Anthology(bo).entries() or settings.load(bo))
    for name in (model.name, f"../../{ann.root.name}/models/tiny-rnn", str(ann.model_path(model))):
        with pytest.raises(InputError, match="nothing called"):
            bo.model(Ref(name, own=True))
    with pytest.raises(InputError, match="nothing called"):
        bo.poems(corpus)
    assert Workspace.visitor("a" * 32).poems(corpus) == starter
    with pytest.raises(InputError, match="browser"):
        settings.update(Workspace.visitor("../x"), {"topic": "月"})


def test_a_format_1_workspace_keeps_its_poems_models_and_favourites(home):
    shutil.copytree(FORMAT_1 / "workspace", home)
    favourites = json.loads((home / "favourites.json").read_text(encoding="utf-8"))
    stored = {path: path.read_bytes() for path in home.glob("*/*")}
    workspace = Workspace.owner()
    entries = Anthology(workspace).entries()
    kept = [entry.draft.poem for entry in entries]
    assert [{"lines": list(p.lines), "stops": p.stops, "tune": p.tune} for p in kept] == favourites
    assert all(entry.draft.verdict().regulated for entry in entries)
    assert json.loads((home / "workspace.json").read_text()) == {"format_version": 2}
    assert all(path.read_bytes() == content for path, content in stored.items())
    assert workspace.poems(Ref("我的诗/甲", own=True)) and len(workspace.models.files()) == 7
    assert workspace.model(Ref("fine-tune", own=True)).runs
    assert Anthology(Workspace.owner()).entries() == entries  # the ids are made once


def test_favourites_that_were_cut_short_keep_their_whole_poems(home):
    shutil.copytree(FORMAT_1 / "workspace", home)
    content = (home / "favourites.json").read_bytes()
    damaged = content[: content.index("黄河".encode()) + 1]
    (home / "favourites.json").write_bytes(damaged)
    (entry,) = Anthology(Workspace.owner()).entries()
    assert entry.draft.poem.tune == "如梦令"
    assert (home / "favourites.format1.json").read_bytes() == damaged


def test_a_newer_workspace_is_left_alone(home):
    home.mkdir()
    (home / "workspace.json").write_text('{"format_version": 3}')
    with pytest.raises(InputError, match="newer"):
        settings.update(Workspace.owner(), {"topic": "月"})
    assert [path.name for path in home.iterdir()] == ["workspace.json"]


def test_the_anthology_keeps_whole_poems_and_outlives_a_damaged_entry(ann, starter):
    anthology = Anthology(ann)
    first = anthology.keep(Draft(CI, rules="rhyme", book="xinyun"))
    with ann.file("anthology.jsonl").open("ab") as file:
        file.write(b'{"id": "\xff\n')
    second = anthology.keep(Draft(starter[0]))
    assert anthology.keep(first.draft) == first and first.date
    assert Anthology(ann).entries() == [second, first] and anthology.damaged() == 1
    anthology.remove(second.id)
    assert anthology.get(first.id).draft.poem == CI and anthology.damaged() == 1
    with pytest.raises(InputError, match="no longer"):
        anthology.get(second.id)


def test_a_bench_comes_back_whole_and_a_failed_change_is_not_saved(ann, shipped):
    request = Request("五绝", acrostic="春江", n=2, seed=1)
    poems = tuple(poetry_core.write(shipped, form="五绝", acrostic="春江", n=2, seed=1))
    desk = Desk.holding(Draft(CI)).then(Desk.of(poems[0], request, "tuiqiao")).select(shipped, 3)
    with opened(ann, "write") as bench:
        bench.desk, bench.batch = desk, Batch(poems, request, DEFAULT_MODEL)
    with pytest.raises(InputError), opened(ann, "write") as again:
        again.desk = None
        raise InputError("", "")
    with opened(ann, "write") as again:
        assert again == bench and again.desk.undo().draft.poem == CI


def test_documents_outlive_new_fields_old_fields_and_damage(tmp_path):
    @dataclass
    class Later:
        poem: Poem | None = None
        added: int = 7

    path = tmp_path / "a.json"
    path.write_text(json.dumps({"poem": {"lines": ["月"], "dropped": 1}, "dropped": 2}))
    assert documents.load(path, Later) == Later(Poem(("月",)))
    path.write_text('{"batch": 3, "pinyin": true}')
    assert documents.load(path, Bench) == Bench(pinyin=True)
    for damaged in (b"", b"[1]", b'{"desk": {"dra', b"\xff\x00"):
        path.write_bytes(damaged)
        assert documents.load(path, Bench) == Bench()
        assert path.with_suffix(".damaged").read_bytes() == damaged


def test_each_import_stands_alone_and_none_is_overwritten(ann, starter, tmp_path):
    quatrains = [poem for poem in starter if len(poem.lines) == 4]
    file = tmp_path / "mine.txt"
    file.write_text("\n".join(map(str, quatrains[:20])), encoding="utf-8")
    first = imports.bring(ann, [str(file)])
    pasted = imports.bring(ann, "\n".join(map(str, quatrains[20:25])))
    recut = imports.bring(ann, [str(file)], layout="eight")
    assert [len(ann.poems(corpus)) for corpus in (first, pasted, recut)] == [20, 5, 10]
    assert imports.bring(ann, [str(file)]) == first == imports.last(ann).corpus


def test_built_vectors_are_kept_and_a_failed_build_leaves_them(ann, bo, tmp_path):
    document = docx.Document()
    document.add_paragraph("小猫喜欢吃鱼。小狗喜欢吃肉。")
    document.save(tmp_path / "a.docx")
    (tmp_path / "empty.txt").touch()
    origin = vectors.Origin(Text("a.docx", "a.docx"), window=3)
    vectors.build(ann, vectors.file_sentences(ann, [tmp_path / "a.docx"]), origin)
    before = vectors.space(ann, "cbow", DEFAULT_MODEL)
    with pytest.raises(InputError, match=r"empty\.txt"):
        sentences = vectors.file_sentences(ann, [tmp_path / "empty.txt"])
        vectors.build(ann, sentences, vectors.Origin(Text("empty.txt", "")))
    shutil.copytree(ann.root, bo.root)  # where no cache has seen them
    after = vectors.built(bo)
    assert after.origin == origin and sum(after.routes.spaces["counts"].counts) == 12
    assert np.array_equal(after.routes.spaces["cbow"].vectors, before.vectors)


def test_a_name_means_one_model_to_every_flag(home, tmp_path, capsys):
    shutil.copy(TINY, tmp_path / "tuiqiao.safetensors")
    assert main(["models", "--add", str(tmp_path / "tuiqiao.safetensors")]) == 0
    assert list(Workspace.owner().models.files()) == ["tuiqiao 2"]
    shutil.copy(TINY, home / "models" / "tuiqiao.safetensors")  # as format 1 allowed
    assert main(["models", "--delete", "tuiqiao"]) == 2
    assert "my:tuiqiao" in capsys.readouterr().err
    assert main(["models", "--export", "my:tuiqiao", str(tmp_path / "out")]) == 0
    assert (tmp_path / "out").read_bytes() == TINY.read_bytes()
    assert main(["models", "--delete", "my:tuiqiao"]) == 0
    assert list(Workspace.owner().models.files()) == ["tuiqiao 2"]


def test_a_visitor_has_room_for_the_shipped_model_and_no_more_than_the_quota(ann):
    ann.add_model(SHIPPED_MODEL)
    ann.quota = replace(ann.quota, disk_bytes=SHIPPED_MODEL.stat().st_size + 2**20)
    with pytest.raises(InputError, match="workspace is at its"):
        ann.add_model(TINY)
    ann.quota = replace(ann.quota, model_bytes=2**20)
    with pytest.raises(InputError, match="can be at most"):
        ann.add_model(TINY)


def test_old_visitors_and_uploads_are_swept(ann, bo, starter, tmp_path):
    uploads = tmp_path / "uploads"
    for workspace, name in ((ann, "old"), (bo, "new")):
        workspace.add_corpus("诗", starter)
        shutil.copytree(workspace.root, uploads / name)
    (uploads / "cancelled").touch()
    ages = {ann.root: 31, bo.root: 29, uploads / "old": 1, uploads / "cancelled": 1}
    for path, days in ages.items():
        then = path.stat().st_mtime - days * 86_400
        os.utime(path, (then, then))
    forget_old_visitors()
    sweep_uploads(uploads)
    assert [path for path in ages if path.exists()] == [bo.root] and (uploads / "new").exists()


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
