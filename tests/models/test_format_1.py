"""Files written by the first release (commit 2bce158), with the scores that it gave."""

import json
import shutil
from pathlib import Path

import pytest

import poetry_core
from poetry_core.corpus.store import load_poems
from poetry_core.modelfile.file import read_header, save_model
from poetry_core.training.loop import Training
from poetry_core.training.resuming import recipe_to_resume

FIXTURES = Path(__file__).parents[1] / "fixtures" / "format1"
MODELS = FIXTURES / "workspace" / "models"
RECORDED = json.loads((FIXTURES / "scores.json").read_text(encoding="utf-8"))


@pytest.mark.parametrize("name", RECORDED["scores"])
def test_a_model_gives_the_same_scores_and_saves_in_the_present_format(name, tmp_path):
    old = poetry_core.load(MODELS / f"{name}.safetensors")
    save_model(old, tmp_path / "new")
    assert read_header(MODELS / f"{name}.safetensors").format_version == 1
    assert read_header(tmp_path / "new").format_version == 3
    for model in (old, poetry_core.load(tmp_path / "new")):
        for row, recorded in zip(
            model.score(RECORDED["poems"]), RECORDED["scores"][name], strict=True
        ):
            assert row == pytest.approx(recorded, abs=1e-3)
        assert all(model.copies(RECORDED["poems"][0])) and model.runs[-1].points
    assert len(poetry_core.write(old, form="五绝", topic="明月")[0].lines) == 4


def test_an_interrupted_fine_tune_goes_on_with_its_own_settings(tmp_path):
    out = Path(shutil.copy(MODELS / "interrupted.safetensors", tmp_path))
    (corpus,) = (FIXTURES / "workspace" / "poems").iterdir()
    saved = poetry_core.load(out)
    training = Training(
        load_poems(corpus), recipe_to_resume(saved.runs), base=saved, resume=True, out=out
    )
    settings = {
        "dropout": training.plan.config.dropout,
        "learning_rate": training.plan.learning_rate,
    }
    assert settings == pytest.approx(RECORDED["interrupted"])
    training.finish()
    _, run = poetry_core.load(out).runs
    assert (run.ending, run.points[-1].step) == ("finished", 60)
