"""The record of how a model was trained. It is stored in the model's file."""

import math
from dataclasses import dataclass, field
from statistics import median
from typing import Any

from poetry_core.text import Text

_SETTINGS = (
    "preset embedding hidden layers without random_start dropout learning_rate batch window clip"
    " seconds steps epochs"
).split()
_DIVERGED = Text(
    "The run diverged: its loss blew up or stopped being a number. The best weights from before that are kept. Try a lower learning rate.",
    "训练发散了：损失暴涨或不再是数字。已保留此前最好的权重，请试试更小的学习率。",
)
_RECITING = Text(
    "It is reciting: it knows its training poems by heart and is lost on any other. Write with the rules off to see the copied lines marked.",
    "它在背诗：训练用的诗已背得烂熟，遇到别的诗却一筹莫展。关掉格律再写，可以看到照抄的句子被标出。",
)
_OVERFITTED = Text(
    "It has overfitted: it went on learning its training poems while getting worse on the held-out ones.",
    "过拟合了：它对训练用的诗越学越熟，对留出的诗却越来越差。",
)
_BEST_KEPT = Text("The weights from its best moment are kept.", "已保留表现最好时的权重。")


@dataclass(frozen=True)
class Point:
    """One look at a run. Losses are in nats a character."""

    step: int
    seconds: float
    epochs: float
    progress: float  # from 0 to 1
    loss: float | None  # on the training batches since the last point
    held_out: float | None  # None at points between evaluations
    gradient_norm: float | None
    speed: float  # characters a second


@dataclass
class Run:
    recipe: dict[str, Any]
    poems: int
    characters: int
    held_out_poems: int
    yardstick: str  # the same for two runs only if their held-out poems and vocabulary are
    unigram: float | None = None  # held-out losses of the two reference models
    ngram: float | None = None
    points: list[Point] = field(default_factory=list)
    corpus: str = ""  # what the poems were called: a corpus in the workspace, or the files' names
    plan: dict[str, Any] = field(default_factory=dict)  # as really used (training/plan.py)
    parameters: int = 0
    held_out_read: int = 0  # held-out poems that the model had read before this run
    test_poems: int = 0  # a larger set, scored once after the run, if the recipe asked for it
    test_loss: float | None = None
    ending: str = ""  # "finished", "stopped", "overfitted" or "diverged"; empty while it runs

    def __repr__(self) -> str:
        return (
            f"<Run on {self.poems:,} poems, {len(self.points)} points, {self.ending or 'running'}>"
        )

    @property
    def is_unfinished(self) -> bool:
        return self.ending in ("", "stopped")

    @property
    def awaits_test(self) -> bool:
        """Its perplexity is then on the held-out poems, and cannot rank it beside tested runs."""
        return self.test_poems > 0 and self.test_loss is None

    @property
    def best(self) -> Point | None:
        looks = [point for point in self.points if point.held_out is not None]
        return min(looks, key=lambda point: point.held_out or 0.0, default=None)

    @property
    def kept(self) -> Point | None:
        """The point whose weights the model has: the best or, for some plans, the last."""
        if self.recipe.get("preset") == "textbook" or self.plan.get("keeps_last"):
            return next((p for p in reversed(self.points) if p.held_out is not None), None)
        return self.best

    @property
    def perplexity(self) -> float:
        return (
            math.exp(min(self.kept.held_out, 50)) if self.kept and self.kept.held_out else math.nan
        )

    @property
    def final_perplexity(self) -> float:
        """On the test poems if the run has them, else on the held-out ones."""
        return self.perplexity if self.test_loss is None else math.exp(min(self.test_loss, 50))

    @property
    def speed(self) -> int:
        """Characters a second, while it was taking steps."""
        return round(median([point.speed for point in self.points if point.speed] or [0]))

    @property
    def settings(self) -> dict[str, Any]:
        """Those really used, where the file records them, less any that did not apply."""
        config = self.plan.get("config")
        used = self.recipe | self.plan | (config if isinstance(config, dict) else {})
        if used.get("arch") == "ngram":
            return {}
        if used.get("preset") != "textbook":
            used["window"] = None
        used["without"] = list(used.get("without") or ()) or None
        used["random_start"] = used.get("random_start") or None
        return {name: used[name] for name in _SETTINGS if used.get(name) is not None}

    @property
    def measure(self) -> str:
        """The same for runs whose final perplexities can be compared."""
        return f"{self.yardstick}-{self.test_poems}" if self.test_poems else self.yardstick

    @property
    def trial(self) -> str:
        """The same for runs that differ in their seeds alone."""
        return repr((self.measure, self.recipe.get("arch"), self.settings))

    @property
    def verdict(self) -> Text | None:
        """What a teacher looking at the curves would say, if anything is amiss."""
        looks = [point for point in self.points if point.held_out is not None]
        best = self.best
        if self.ending == "diverged":
            return _DIVERGED
        if not best or not looks or best.held_out is None or looks[-1].held_out is None:
            return None
        if looks[-1].loss is not None and looks[-1].loss < 0.5 < best.held_out:
            return _RECITING
        if self.plan.get("keeps_last"):
            return None  # its few held-out poems say nothing
        if self.ending != "overfitted" and looks[-1].held_out <= best.held_out + 0.05:
            return None
        if self.kept is best:
            return Text(_OVERFITTED.en + " " + _BEST_KEPT.en, _OVERFITTED.zh + _BEST_KEPT.zh)
        return _OVERFITTED
