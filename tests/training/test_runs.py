"""What a run stores, what it may overwrite, and where it computes."""

import math
import threading

import pytest
import torch
from conftest import patchwork

import poetry_core
from poetry_core import InputError
from poetry_core.models.batch import make_batch
from poetry_core.models.config import AIDS
from poetry_core.training import devices, evaluation
from poetry_core.training.data import hold_out
from poetry_core.training.loop import Training
from poetry_core.training.precision import Precision
from poetry_core.training.recipe import RACERS, Recipe
from poetry_core.training.softmax import Sampler, sampled_loss


def stop_early(poems, recipe, **how):
    stopped = threading.Event()
    training = Training(poems, recipe, stopped=stopped, **how)
    for point in training:
        if point.step >= 5:
            stopped.set()
    return training


def test_a_resumed_fine_tune_keeps_its_plan(trained, starter, tmp_path):
    poems, out = patchwork(starter, 40), tmp_path / "m"
    first = stop_early(poems, Recipe(steps=40), base=trained["lstm"], out=out)
    with pytest.raises(InputError, match="arch"):
        poetry_core.train(poems, out=out, resume=True, arch="gru")
    _, run = poetry_core.train(poems, out=out, resume=True, steps=40).runs
    assert run.plan == first.plan.as_dict() and run.plan["config"]["dropout"] == 0.1
    assert (run.ending, run.points[-1].step) == ("finished", 40)


def test_a_finished_model_stays_until_its_successor_has_finished(starter, tmp_path):
    out = tmp_path / "m"
    poetry_core.train(starter, steps=2, arch="rnn", out=out)
    finished = out.read_bytes()
    stop_early(starter, Recipe(steps=30), out=out)
    assert out.read_bytes() == finished
    poetry_core.train(starter, out=out, resume=True)
    assert poetry_core.load(out).config.arch == "lstm"
    assert [path.name for path in tmp_path.iterdir()] == ["m"]


def test_a_file_of_another_kind_is_never_overwritten(starter, tmp_path):
    (out := tmp_path / "my-poems.txt").write_text("床前明月光", encoding="utf-8")
    with pytest.raises(InputError, match="not a model"):
        poetry_core.train(starter, steps=2, out=out)
    assert out.read_text(encoding="utf-8") == "床前明月光"


def test_two_runs_cannot_write_one_file(starter, tmp_path):
    running = iter(Training(starter, Recipe(steps=5), out=tmp_path / "m"))
    next(running)
    with pytest.raises(InputError, match="Another run"):
        poetry_core.train(starter, steps=2, out=tmp_path / "m")
    assert list(running)[-1].step == 5


@pytest.mark.parametrize("setting", [{"hidden": 64}, {"arch": "gru"}, {"preset": "textbook"}])
def test_a_fine_tune_refuses_what_it_cannot_change(trained, starter, setting):
    with pytest.raises(InputError, match=next(iter(setting))):
        poetry_core.train(starter, base=trained["lstm"], steps=1, **setting)


def test_a_run_has_its_own_random_numbers(starter):
    recipe = {"steps": 8, "dropout": 0.3, "layers": 2}
    torch.manual_seed(5)
    alone = poetry_core.train(starter, **recipe)
    assert torch.rand(()) == torch.rand((), generator=torch.Generator().manual_seed(5))
    disturbed = poetry_core.train(starter, on_point=lambda _: torch.rand(3), **recipe)
    assert torch.equal(alone.network.embedding, disturbed.network.embedding)


@pytest.mark.parametrize("arch", RACERS)
def test_the_textbook_preset_takes_every_architecture(starter, arch):
    model = poetry_core.train(starter, preset="textbook", arch=arch, hidden=16, steps=2)
    assert type(model.network.core).__name__.lower() == arch == poetry_core.compare([model])[0].arch


@pytest.mark.parametrize("aid", AIDS)
def test_each_aid_can_be_left_out_alone(trained, starter, aid):
    model = poetry_core.train(starter, steps=12, layers=2, without=aid)
    assert model.runs[-1].settings["without"] == [aid] and model.runs[-1].ending == "finished"
    assert model.runs[-1].perplexity != trained["lstm"].runs[-1].perplexity


def test_counts_of_followers_help_and_are_not_learned_by_heart(starter):
    poems = patchwork(starter, 300)
    counted, bare = (poetry_core.train(poems, steps=10, without=aids) for aids in ((), "followers"))
    assert counted.runs[-1].perplexity < bare.runs[-1].perplexity / 2
    # Nearly every pair of the starter poems is seen once, so in training it must give no bonus.
    model = poetry_core.train(starter, steps=1, dropout=0.0)
    batch = make_batch([starter[0].lines], model.vocabulary)
    scored = [
        model.network.train(mode)(batch).log_softmax(2).gather(2, batch.tokens[..., None]).mean()
        for mode in (True, False)
    ]
    assert scored[0] < scored[1] - 0.5


def test_a_network_too_large_is_refused_before_it_is_built(starter):
    with pytest.raises(InputError, match="parameters"):
        poetry_core.train(starter, hidden=2048, layers=12)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("kind", [*RACERS, "titled"])
def test_a_step_in_bfloat16_agrees_with_one_in_full_precision(trained, starter, kind):
    model = poetry_core.train(starter, base=trained[kind], steps=1, dropout=0.0)
    batch = make_batch([starter[0].lines], model.vocabulary)
    sampler, table = Sampler(model.frequencies, 10**6), model.network.embedding
    losses, gradients = [], []
    for half in (False, True):
        table.grad = None
        losses.append(sampled_loss(model.network, batch, batch.tokens > 0, sampler, half))
        gradients.append(table.grad.flatten())
    assert losses[0] != losses[1] and losses[0] == pytest.approx(losses[1], abs=0.1)
    assert torch.cosine_similarity(*gradients, dim=0) > 0.99


def test_a_run_in_bfloat16_reloads_to_the_loss_that_it_reported(starter, tmp_path, monkeypatch):
    def halve(precision, characters):
        precision.half = True

    monkeypatch.setattr(Precision, "step_taken", halve)
    monkeypatch.setattr(evaluation, "_LARGE", 0)
    model = poetry_core.train(starter, arch="transformer", steps=12, out=tmp_path / "m")
    kept, held_out = model.runs[-1].kept, [poem.lines for poem in hold_out(starter)[1]]
    assert kept.step > 1
    assert poetry_core.load(tmp_path / "m").loss(held_out) == pytest.approx(kept.held_out, abs=0.01)


@pytest.mark.parametrize(
    ("half_cost", "compiling", "chosen", "most_wasted"),
    [(0.5, 0, True, 3), (0.5, 1, True, 18), (1.2, 0, False, 5), (100, 0, False, 400)],
)
def test_the_quicker_precision_goes_on(half_cost, compiling, chosen, most_wasted):
    """The first ten steps in half precision also pay for `compiling`."""
    now, extras = [0.0], [compiling] * 10
    precision = Precision(may_halve=True, clock=lambda: now[0])
    for _ in range(100):
        now[0] += half_cost + (extras.pop() if extras else 0) if precision.half else 1
        precision.step_taken(100)
    assert precision.half is chosen and now[0] <= 100 * min(half_cost, 1) + most_wasted


def test_stop_saves_once_and_takes_no_further_step(starter, tmp_path, monkeypatch):
    stopped, saves = threading.Event(), []
    monkeypatch.setattr("poetry_core.training.checkpoints.save_model", lambda *_: saves.append(1))
    training = Training(
        patchwork(starter, 300), Recipe(steps=300), out=tmp_path / "m", stopped=stopped
    )
    for point in training:
        if point.step and point.held_out is None and not stopped.is_set():
            stopped.set()
            saves.clear()
    assert len(saves) == 1 and training.run.kept is training.run.points[-1]
    stopped.clear()
    training = Training(starter, Recipe(steps=300), stopped=stopped)
    for _ in training:
        stopped.set()
    assert (training.run.ending, len(training.run.points)) == ("stopped", 1)


@pytest.mark.parametrize(("seconds", "chosen"), [(0.1, "cuda"), (3, "cpu"), (None, "cpu")])
def test_an_accelerator_is_used_only_if_it_works_and_is_faster(monkeypatch, seconds, chosen):
    def trial(device):
        if device.type == "cuda" and seconds is None:
            raise RuntimeError("no kernel image is available for execution on the device")
        return seconds if device.type == "cuda" else 1

    monkeypatch.setattr(devices, "_accelerator", lambda: torch.device("cuda"))
    monkeypatch.setattr(devices, "_trial_seconds", trial)
    monkeypatch.setattr(devices, "_speed_up", devices._speed_up.__wrapped__)
    assert devices.best_device().type == chosen
    assert devices.best_device(must_repeat=True).type == "cpu"


def test_a_device_that_cannot_be_used_is_refused(starter):
    assert 0 < devices._trial_seconds(devices.CPU) < math.inf
    for name in ("cuda:7", "abacus"):
        with pytest.raises(InputError, match="device"):
            poetry_core.train(starter, steps=1, device=name)
