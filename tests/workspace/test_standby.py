import pytest
from test_trainer import until

from poetry_core import InputError
from poetry_core.training.experiment import variations
from poetry_core.training.recipe import Recipe
from poetry_core.workspace.approval import within_time
from poetry_core.workspace.jobs import Job
from poetry_core.workspace.refs import STARTER
from poetry_core.workspace.standby import Standby
from poetry_core.workspace.trainer import Trainer
from poetry_core.workspace.workspace import Workspace


def test_one_worker_waits_and_a_dead_one_is_replaced():
    standby = Standby()
    first = standby.prepare()
    assert standby.prepare() is first
    first.kill()
    first.wait()
    second = standby.prepare()
    with standby.take() as taken:
        assert taken is second is not first
    assert taken.returncode == 0


def test_an_idle_worker_goes_away():
    worker = Standby(idle_seconds=0.05).prepare()
    assert worker.wait(120) == 0


def test_a_comparison_is_scored_on_its_test_poems_while_it_is_still_watched():
    trainer, owner = Trainer(), Workspace.owner()
    trainer.warm_up()
    runs = variations(Recipe(steps=3), "hidden", ["16"])
    trainer.start(owner, STARTER, [Job(name, recipe) for name, recipe in runs.items()])
    (job,) = trainer.heat(owner).jobs
    until(lambda: not job.is_active)
    assert job.error is None and job.samples and job.run.test_loss
    assert job.run == owner.model(job.model).runs[-1]


def test_a_visitors_comparison_cannot_hold_the_queue_for_an_hour():
    ann = Workspace.visitor("a" * 32)
    runs = variations(Recipe(seconds=120), seeds=2)
    with pytest.raises(InputError, match="8 runs come to 960 seconds"):
        Trainer().start(ann, STARTER, [Job(name, recipe) for name, recipe in runs.items()])
    assert within_time(ann, Recipe(epochs=3), runs=20).seconds == 30
