import csv
import json
from pathlib import Path

import pytest
import torch
from conftest import patchwork

import poetry_core
from poetry_core import InputError
from poetry_core.modelfile.standings import spreads
from poetry_core.training.data import set_aside

NOTEBOOK = Path(__file__).parents[2] / "docs" / "your-own-network.ipynb"


def test_a_comparison_varies_one_setting_over_seeds(starter):
    poems = patchwork(starter, 200)
    models = poetry_core.race(poems, "hidden", [16, 32], seeds=2, steps=4, learning_rate=0.01)
    rows = poetry_core.compare(models)
    assert sorted((row.settings["hidden"], row.seed) for row in rows) == [
        (16, 0), (16, 1), (32, 0), (32, 1)
    ]  # fmt: skip
    assert [row.rank for row in rows] == [1, 2, 3, 4] and {row.judged_on for row in rows} == {40}
    best, (rest, test) = models[rows[0].model], set_aside(poems)
    assert best.loss([poem.lines for poem in test]) == pytest.approx(
        best.runs[0].test_loss, abs=1e-3
    )
    assert best.runs[0].poems + best.runs[0].held_out_poems == len(rest) == 160
    assert rows[0].parameters == sum(weights.numel() for weights in best.network.parameters())
    assert [len(spread.models) for spread in spreads(rows)] == [2, 2]
    assert all(spread.lowest < spread.mean < spread.highest for spread in spreads(rows))


@pytest.mark.parametrize(("language", "heading"), [("en", "Curves"), ("zh", "损失曲线")])
def test_a_report_stands_alone_and_keeps_names_as_text(trained, tmp_path, language, heading):
    models = {"=<script>x</script>": trained["lstm"], "counts": trained["ngram"]}
    for _ in range(2):  # a report may replace a report
        poetry_core.report(models, tmp_path / "lab.html", language)
    page = (tmp_path / "lab.html").read_text(encoding="utf-8")
    assert heading in page and "<polyline" in page and "&lt;script&gt;" in page
    assert "<script" not in page and "http" not in page
    assert f"{trained['lstm'].runs[-1].perplexity:.1f}" in page
    with (tmp_path / "lab.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    assert {row["model"] for row in rows} == {"'=<script>x</script>", "counts"}
    assert len(rows) == sum(len(model.runs[-1].points) for model in models.values())


def test_a_report_does_not_overwrite_a_spreadsheet_of_poems(trained, tmp_path):
    (tmp_path / "poems.csv").write_text("题目,正文", encoding="utf-8")
    with pytest.raises(InputError, match="not overwritten"):
        poetry_core.report([trained["lstm"]], tmp_path / "poems.html")
    assert [path.name for path in tmp_path.iterdir()] == ["poems.csv"]


def test_the_notebook_runs_and_its_own_network_writes_regulated_poems():
    names = {}
    for cell in json.loads(NOTEBOOK.read_text(encoding="utf-8"))["cells"]:
        if cell["cell_type"] == "code":
            exec("".join(cell["source"]), names)
    assert names["losses"][-1] < names["losses"][0] - 1 and len(names["written"]) == 3
    assert all(poetry_core.check(poem).regulated for poem in names["written"])


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda poems: poetry_core.write(temprature=1), "Did you mean `temperature`"),
        (lambda poems: poetry_core.write(n="many"), "`n`"),
        (lambda poems: poetry_core.write(n=0), "number of poems"),
        (lambda poems: poetry_core.write(5), "`model`"),
        (lambda poems: poetry_core.train("starter"), "`poems`"),
        (lambda poems: poetry_core.train(["白日依山尽"] * 20), "`poems`"),
        (lambda poems: poetry_core.train(poems, threads=0), "Threads"),
        (lambda poems: poetry_core.train(poems, window=5), "textbook"),
        (lambda poems: poetry_core.check(None), "`poem`"),
        (lambda poems: poetry_core.race(poems, "hidden", ["wide"]), "no value"),
        (lambda poems: poetry_core.similar("月", k="3"), "`k`"),
        (
            lambda poems: poetry_core.adopt(
                torch.nn.Identity(), poetry_core.vocabulary(poems), poems
            ),
            "logits",
        ),
    ],
)
def test_a_wrong_argument_is_an_input_error(starter, call, cause):
    with pytest.raises(InputError, match=cause):
        call(starter)


def test_reprs_are_short(trained, starter):
    model = trained["lstm"]
    things = model, model.runs[-1], model.vocabulary, starter[0], poetry_core.write(model)[0]
    assert all(len(repr(thing)) < 100 for thing in things)
