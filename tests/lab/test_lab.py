import csv
import json
from pathlib import Path

import pytest
import torch
from conftest import patchwork

import poetry_core
from poetry_core import InputError
from poetry_core.lab.chart import loss_chart
from poetry_core.modelfile.standings import caution, spreads
from poetry_core.training.data import set_aside
from poetry_core.training.experiment import variations
from poetry_core.training.recipe import Recipe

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


@pytest.mark.parametrize(
    ("setting", "values", "expected"),
    [
        ("hidden", ["16,32", "４８", 16], [16, 32, 48]),
        ("arch", ["LSTM", "gru"], ["lstm", "gru"]),
        ("dropout", [0.1, "0.10", 0], [0.1, 0]),
        ("random_start", [False, True], [False, True]),
        ("without", [None, "rhyme", ("rhyme", "above")], [(), ("rhyme",), ("rhyme", "above")]),
    ],
)
def test_values_are_read_as_people_give_them(setting, values, expected):
    runs = variations(Recipe(), setting, values)
    assert [getattr(recipe, setting) for recipe in runs.values()] == expected


def test_the_table_shows_the_settings_really_used(starter):
    model = poetry_core.train(starter, preset="textbook", hidden=8, steps=1, window=100, clip=0)
    settings = poetry_core.compare([model])[0].settings
    assert (settings["window"], settings["clip"], settings["dropout"]) == (19, 0, 0)


def test_the_table_says_what_makes_a_ranking_doubtful(starter):
    rows = poetry_core.compare(poetry_core.race(starter, "learning_rate", [0.01, 1e9], steps=6))
    assert {row.model: row.ending for row in rows} == {
        "learning_rate-0.01": "finished",
        "learning_rate-1000000000.0": "diverged",
    }
    assert "few (20)" in caution(rows).en
    assert not caution(rows[:1]) and not caution([row._replace(judged_on=900) for row in rows])


def test_a_score_on_test_poems_is_not_ranked_beside_one_on_held_out_poems(trained, starter):
    poems, base = patchwork(starter, 1500), trained["lstm"]
    models = [poetry_core.train(poems, base=base, steps=1, tested=each) for each in (False, True)]
    assert models[0].runs[-1].yardstick == models[1].runs[-1].yardstick
    assert [row.rank for row in poetry_core.compare(models)] == [1, 1]


def test_a_comparison_with_one_network_too_large_trains_none(starter, monkeypatch):
    monkeypatch.setattr("poetry_core.api.train", lambda *_, **__: pytest.fail("it trained"))
    with pytest.raises(InputError, match="parameters"):
        poetry_core.race(starter, "layers", [1, 12], hidden=2048)


def test_dropout_reaches_a_textbook_network_of_one_layer(starter):
    models = poetry_core.race(starter, "dropout", [0, 0.5], preset="textbook", layers=1, steps=3)
    first, second = poetry_core.compare(models)
    assert first.perplexity != second.perplexity


def test_a_textbook_transformer_reads_as_well_beyond_its_window(starter):
    poems = patchwork(starter, 600)
    sizes = {"hidden": 32, "embedding": 32, "layers": 1, "window": 8, "learning_rate": 0.01}
    model = poetry_core.train(poems, preset="textbook", arch="transformer", steps=400, **sizes)
    surprise = -torch.tensor(model.score(poems[:200])).view(-1, 4, 7)[..., 1:]
    assert surprise[:, 3].mean() < surprise[:, 0].mean() + 0.15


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
    assert {row["setting_layers"] for row in rows} == {"2", ""}


def test_curves_are_drawn_against_what_the_runs_were_given(trained, starter):
    runs = {kind: trained[kind].runs[-1] for kind in ("lstm", "gru", "ngram")}
    chart = loss_chart(runs)
    lstm, gru, ngram = ([p.split(",") for p in curve.held_out.split()] for curve in chart.curves)
    assert chart.unit.en == "steps" and lstm[-1][0] == gru[-1][0]
    assert ngram[0][0] != ngram[1][0] and ngram[0][1] == ngram[1][1]
    timed = poetry_core.train(starter, seconds=0.1).runs[-1]
    assert loss_chart(runs | {"timed": timed}).unit.en == "seconds"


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


class Tutorial(torch.nn.Module):
    def __init__(self, size, **how):
        super().__init__()
        self.embedding, self.memory = torch.nn.Embedding(size, 8), torch.nn.GRU(8, 8, **how)
        self.output = torch.nn.Linear(16 if how.get("bidirectional") else 8, size)

    def forward(self, tokens):
        hidden, state = self.memory(self.embedding(tokens))
        return self.output(hidden), state


def adopted(poems, **how):
    vocabulary = poetry_core.vocabulary(poems)
    return poetry_core.adopt(Tutorial(vocabulary.size, **how), vocabulary, poems)


def test_an_adopted_module_may_return_its_state_and_is_left_as_it_was(starter):
    vocabulary = poetry_core.vocabulary(starter)
    module = Tutorial(vocabulary.size, batch_first=True)
    model = poetry_core.adopt(module, vocabulary, starter)
    assert module.training and model.score(starter[:1]) == model.score([starter[0].lines])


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
        (lambda poems: poetry_core.race(poems, "dropout", dropout=0), "varies it"),
        (lambda poems: poetry_core.race(poems, "seconds", steps=3), "leave out steps"),
        (lambda poems: poetry_core.race(poems, seeds="2"), "`seeds`"),
        (lambda poems: poetry_core.race(poems, 5), "`vary`"),
        (lambda poems: poetry_core.train(poems, on_point=3), "`on_point`"),
        (lambda poems: poetry_core.train(poems, device=3.5), "device"),
        (lambda poems: poetry_core.load().score(["白日依山尽"]), "list of lines"),
        (lambda poems: adopted(poems), "batch_first"),
        (lambda poems: adopted(poems, batch_first=True, bidirectional=True), "one way"),
        (lambda poems: poetry_core.compare([adopted(poems, batch_first=True)]), "no record"),
        (lambda poems: poetry_core.train(poems, base=adopted(poems, batch_first=True)), "own loop"),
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
    things += (poetry_core.compare([model]),)
    assert all(len(repr(thing)) < 100 for thing in things)
