"""Files written by version 0.3.0 (commit d2ecb23), with the scores that it gave."""

import json
from pathlib import Path

import pytest

import poetry_core
from poetry_core.modelfile.file import read_header, save_model

FIXTURES = Path(__file__).parents[1] / "fixtures" / "format2"
RECORDED = json.loads((FIXTURES / "scores.json").read_text(encoding="utf-8"))


@pytest.mark.parametrize("name", RECORDED["scores"])
def test_a_model_gives_the_same_scores_before_and_after_it_is_saved_again(name, tmp_path):
    path = FIXTURES / f"{name}.safetensors"
    assert read_header(path).format_version == 2
    save_model(poetry_core.load(path), tmp_path / "new")
    for model in map(poetry_core.load, (path, tmp_path / "new")):
        assert model.score([RECORDED["poem"]])[0] == pytest.approx(
            RECORDED["scores"][name], abs=1e-3
        )
        assert (model.style is not None) == (name == "fine-tune")
    assert len(poetry_core.write(model, form="五绝", topic="明月")[0].lines) == 4
