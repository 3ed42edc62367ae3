"""The lesson's views show what the lesson says that they show."""

import io
import zipfile
from dataclasses import replace

import numpy as np
import pytest

import poetry_core
from poetry_core.embeddings import projection
from poetry_core.embeddings.space import cosines
from poetry_core.embeddings.thesaurus import category
from poetry_core.lab.report import keeps_rhyme, zipped_report
from poetry_core.modelfile.standings import is_clear, shared_and_own, spreads, table
from poetry_core.modelfile.trace import longest_memory, trace
from poetry_core.training.experiment import SETTINGS, variations
from poetry_core.training.recipe import Recipe
from poetry_core.ui.embeddings_tab.film import cast_of
from poetry_core.ui.figures import heatmap
from poetry_core.workspace.vectors import built
from poetry_core.workspace.workspace import Workspace, space_of


def test_the_colours_find_each_other_in_the_film():
    tokens, frames = cast_of(poetry_core.load("tiny-lstm"), "category")
    is_colour = np.array([category(token) == "颜色" for token in tokens])

    def together(points):
        distances = np.linalg.norm(points[is_colour, None] - points, axis=2)
        return is_colour[distances.argsort(1)[:, 1:4]].mean()

    assert together(frames[0]) < 0.5 < 0.8 < together(frames[-1])


def test_the_default_unit_has_a_gate_that_holds():
    (layer,) = trace(poetry_core.load("tiny-lstm"), "白日依山尽，黄河入海流").layers
    assert layer["forget"][:, longest_memory(layer)].min() > 0.75


@pytest.mark.parametrize("route", ["counts", "cbow", "skipgram"])
def test_no_route_finds_everything_alike(route):
    space = built(Workspace.owner()).routes.spaces[route]
    assert np.median(cosines(space.vectors[space.rows("日月春秋江湖白青")])) < 0.6


def test_a_small_heatmap_prints_its_numbers():
    (cells,) = heatmap([[1204, -0.01, np.nan]], "甲乙丙", "丁", scale=False)["data"]
    assert cells["text"] == [["1204", "0", ""]]


def test_english_finds_its_character_and_a_word_has_a_place(shipped):
    space = space_of(shipped)
    assert space.split("Moon 西风, zzz") == ["月", "西", "风", "zzz"]
    assert poetry_core.similar("moon") == poetry_core.similar("月")
    assert projection.poles_in("up, down, 春秋", 2) == [("up", "down"), ("春", "秋")]
    assert np.allclose(space.place("春天"), (space.place("春") + space.place("天")) / 2)
    assert space.place("zzz") is None


@pytest.mark.parametrize("setting", [name for name, each in SETTINGS.items() if each.usual])
def test_a_comparison_varies_nothing_else(setting):
    first, second, *_ = variations(Recipe(), setting).values()
    assert first != second == replace(first, **{setting: getattr(second, setting)})
    assert setting == "arch" or first.architecture == second.architecture


def test_spreads_say_when_the_seed_may_explain_a_gap(trained):
    run = trained["lstm"].runs[-1]

    def scored(rate, loss):
        return replace(run, plan=run.plan | {"learning_rate": rate}, test_poems=20, test_loss=loss)

    runs = {"a": scored(1, 8.0), "b": scored(1, 8.2), "c": scored(2, 8.3), "d": scored(2, 8.4)}
    rows = table(runs | {"stopped": scored(2, None)})
    assert rows[-1].model == "stopped"
    assert [spread.models for spread in spreads(rows)] == [("a", "b"), ("c", "d")]
    assert is_clear(spreads(rows)) and shared_and_own(rows)[1]["c"] == {"learning_rate": 2}
    assert not is_clear(spreads(table(runs | {"c": scored(2, 8.1)})))


@pytest.mark.parametrize(("last", "rhymes"), [("山", True), ("峰", False), ("岭", False)])
def test_the_report_counts_only_real_rhymes(last, rhymes):
    poem = f"朝辞白帝彩云间，千里江陵一日还。两岸猿声啼不住，轻舟已过万重{last}。"
    assert keeps_rhyme(poetry_core.check(poem, form="七绝")) is rhymes


def test_a_report_comes_as_one_download(trained):
    content = zipped_report({"甲": trained["ngram"]}, "zh", lambda *_: None)
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        assert "损失曲线" in archive.read("report.html").decode()
        assert "\n甲," in archive.read("report.csv").decode()


def test_a_textbook_networks_recital_is_marked_wherever_its_lines_fall(starter):
    model = poetry_core.train(starter, preset="textbook", steps=1)
    poem = next(poem for poem in starter if poem.form == "七律" and model.has_read(poem))
    shifted = [poem.text[at : at + 7] for at in range(3, 31, 7)]
    assert not any(model.copies(shifted))
    assert model.recites(shifted) == [False, True, True, True]  # the first is mostly a fragment
    assert not any(model.recites([line[::-1] for line in shifted]))
    one_match = [
        shifted[0][::-1],
        shifted[1][:4][::-1] + poem.lines[0][:3],
        poem.lines[0][3:] + "甲乙丙",
    ]
    assert not any(model.recites(one_match))
