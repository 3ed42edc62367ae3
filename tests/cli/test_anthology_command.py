import json

import pytest

import poetry_core
from poetry_core.cli import main

POEMS = """登楼
作者：小林
白日依山尽，黄河入海流。欲穷千里目，更上一层楼。

春曉
作者：小王
春眠不覺曉，處處聞啼鳥。夜來風雨聲，花落知多少。
"""


@pytest.fixture
def anthology(capsys, tmp_path):
    def run(*arguments):
        assert main(["anthology", "--json", *map(str, arguments)]) == 0
        return [json.loads(row) for row in capsys.readouterr().out.splitlines()]

    assert run() == []
    (tmp_path / "mine.txt").write_text(POEMS, encoding="utf-8")
    run("--add", tmp_path / "mine.txt")
    return run


def test_poems_are_listed_as_typed_searched_and_removed(anthology):
    tower, dawn = anthology()
    assert (dawn["lines"][0], dawn["title"], dawn["author"]) == ("春眠不覺曉", "春曉", "小王")
    assert anthology("--search", "啼鸟") == [dawn]
    assert main(["anthology", "--remove", ""]) == main(["anthology", "--remove", "zz"]) == 2
    assert anthology("--remove", dawn["id"][:8]) == [tower]


def test_an_edit_changes_only_what_it_names(anthology):
    tower, dawn = anthology()
    edited = anthology("--edit", dawn["id"], "--dedication", "赠小林", "--author", "")
    assert edited == [tower, dawn | {"dedication": "赠小林", "author": ""}]
    assert main(["anthology", "--title", "春"]) == 2


@pytest.mark.parametrize("name", ["out.txt", "out.docx"])
def test_an_export_reads_back_and_spares_other_files(anthology, tmp_path, name):
    anthology("--export", tmp_path / name)
    assert poetry_core.read(tmp_path / name) == poetry_core.read(text=POEMS)
    assert main(["anthology", "--export", str(tmp_path / "mine.txt")]) == 2
    assert (tmp_path / "mine.txt").read_text(encoding="utf-8") == POEMS
