"""The script that trains the shipped model, on a small network."""

import pytest
import torch
from conftest import SMALL_TITLED

import poetry_core
from poetry_core.training.data import Data
from scripts import train_shipped
from scripts.muon import orthogonalised
from scripts.train_shipped import LongRun


def test_muon_evens_out_the_singular_values():
    matrix = torch.randn(48, 16, generator=torch.Generator().manual_seed(0)) * torch.arange(1, 17)
    values = torch.linalg.svdvals(orthogonalised(matrix))
    assert values.min() > 0.6 and values.max() < 1.25


@pytest.mark.parametrize("has_state", [True, False])
def test_a_second_leg_goes_on_from_the_first(starter, tmp_path, monkeypatch, has_state):
    monkeypatch.setattr("scripts.shelves.MIX", {"tang": (90, 90, 90, 90)})
    monkeypatch.setattr(train_shipped, "teaching_poems", lambda: [])
    ticks = iter(range(10**6))
    monkeypatch.setattr(train_shipped, "perf_counter", lambda: next(ticks))
    poems = [poem._replace(era="tang") for poem in starter]
    data = Data(poems, None, None)
    first = LongRun(data, SMALL_TITLED, tmp_path, "cpu")
    first.train([3])
    if not has_state:
        (tmp_path / "state.pt").unlink()
    second = LongRun(data, SMALL_TITLED, tmp_path, "cpu")
    torch.testing.assert_close(second.network.embedding, first.network.embedding, atol=2e-3, rtol=0)
    assert bool(second.optimisers[0].state) is has_state
    second.train([3, 2])
    points = poetry_core.load(tmp_path / "tuiqiao.safetensors").runs[-1].points
    assert [point.step for point in points] == [3, 5]
