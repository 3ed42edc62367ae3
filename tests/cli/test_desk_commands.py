import json

import pytest

from poetry_core.cli import main
from poetry_core.poem.record import Poem
from poetry_core.workspace.workspace import Workspace

TOWER = "白日依山尽，黄河入海流。欲穷千里目，更上一层楼。"


@pytest.fixture
def run(capsys):
    def records(*arguments):
        assert main([*map(str, arguments), "--json"]) == 0
        return [json.loads(row) for row in capsys.readouterr().out.splitlines()]

    return records


def test_search_covers_the_built_in_poems_and_ones_own(run):
    own = Poem(("地铁穿城去", "明月照人归"), title="下班", author="小林")
    Workspace.owner().add_corpus("mine", [own])
    (found,) = run("search", "地鐵")
    assert (found["line"], found["title"], found["author"]) == ("地铁穿城去", "下班", "小林")
    found = run("search", "明月", "-n", 3, "--at", "end")
    assert len(found) == 3 and all(one["line"].endswith("明月") and one["author"] for one in found)
    assert run("search", "明月", "-n", 1, "--at", "end", "--skip", 2) == found[2:]


@pytest.mark.parametrize(
    ("place", "length"),
    [([2], 5), ([2, 1], 2), ([2, 3, "--length", 3], 3), ([2, "--rhyme"], 2), ([2, 5], 1)],
)
def test_reword_offers_words_of_the_length_selected(run, place, length):
    assert [len(other["word"]) for other in run("reword", TOWER, *place, "-n", 3)] == [length] * 3


def test_words_are_looked_up(run):
    assert "清风" in [other["word"] for other in run("parallel", "明月")]
    assert "风流" in [other["word"] for other in run("rhymes", "秋")]
    assert run("search", "moon", "-n", 2) == run("search", "月", "-n", 2)
    assert run("gloss", "moon")[0] == run("gloss", "明月")[1]


@pytest.mark.parametrize(
    "arguments",
    [
        ["search", "zzzz"],
        ["search", "月", "--at", "middle"],
        ["reword", TOWER, "5"],
        ["reword", TOWER, "1", "5", "--length", "2"],
        ["reword", TOWER, "1", "--length", "2"],
        ["revise", TOWER, "1", "6"],
        ["parallel", "moon"],
        ["rhymes", "moon"],
        ["gloss", "zzzz"],
    ],
)
def test_bad_input_gets_one_line(capsys, arguments):
    assert main(arguments) == 2
    printed = capsys.readouterr()
    assert not printed.out and len(printed.err.splitlines()) == 1
