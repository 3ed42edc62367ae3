"""Runs side by side."""

import json
from statistics import fmean
from typing import Any, NamedTuple

from poetry_core.modelfile.history import Run
from poetry_core.text import Text

_FEW_POEMS = 200  # fewer cannot rank two runs that are a percent or two apart


class Standing(NamedTuple):
    model: str
    yardstick: str
    rank: int  # among the runs with its yardstick
    arch: str
    seconds: float
    perplexity: float  # on the test poems if it has them, else on the held-out ones
    judged_on: int  # poems
    parameters: int
    speed: int  # characters a second
    seed: int
    settings: dict[str, Any]  # as really used
    ending: str  # "finished", "stopped", "overfitted" or "diverged"; empty if it was cut off

    def __repr__(self) -> str:
        return f"<{self.rank}. {self.model}: perplexity {self.perplexity:.1f}>"


class Spread(NamedTuple):
    """Runs that differ in their seeds alone."""

    models: tuple[str, ...]
    mean: float
    lowest: float
    highest: float


def standings(runs: dict[str, Run]) -> list[list[tuple[str, Run]]]:
    """Named runs, best first, in groups that can be compared. A perplexity means nothing beside one
    from other held-out poems or another vocabulary."""
    groups: dict[str, list[tuple[str, Run]]] = {}
    in_order = sorted(
        runs.items(), key=lambda item: (item[1].awaits_test, item[1].final_perplexity)
    )
    for name, run in in_order:
        groups.setdefault(run.measure, []).append((name, run))
    return list(groups.values())


def table(runs: dict[str, Run]) -> list[Standing]:
    return [
        Standing(
            model=name,
            yardstick=run.measure,
            rank=rank,
            arch=str(run.recipe.get("arch")),
            seconds=run.points[-1].seconds if run.points else 0,
            perplexity=run.final_perplexity,
            judged_on=run.held_out_poems if run.test_loss is None else run.test_poems,
            parameters=run.parameters,
            speed=run.speed,
            seed=run.recipe.get("seed", 0),
            settings=run.settings,
            ending=run.ending,
        )
        for group in standings(runs)
        for rank, (name, run) in enumerate(group, 1)
    ]


def spreads(rows: list[Standing]) -> list[Spread]:
    """For each setting that was run more than once, the best first."""
    alike: dict[str, list[Standing]] = {}
    for row in rows:
        trial = json.dumps([row.yardstick, row.judged_on, row.arch, row.settings])
        alike.setdefault(trial, []).append(row)
    found = []
    for group in (group for group in alike.values() if len(group) > 1):
        values = [row.perplexity for row in group]
        names = tuple(sorted(row.model for row in group))
        found.append(Spread(names, fmean(values), min(values), max(values)))
    return sorted(found, key=lambda spread: spread.mean)


def is_clear(found: list[Spread]) -> bool:
    """Whether the best setting's worst seed beats every seed of the others."""
    return all(found[0].highest < other.lowest for other in found[1:])


def caution(rows: list[Standing]) -> Text | None:
    """If the runs were ranked on too few poems."""
    fewest = min((row.judged_on for row in rows if row.rank > 1), default=_FEW_POEMS)
    if fewest >= _FEW_POEMS:
        return None
    return Text(
        f"The poems that rank these runs are few ({fewest}), so a gap of a few percent may be chance. A comparison on a corpus of 1,000 poems or more is much surer.",
        f"用来排名的诗只有 {fewest} 首，几个百分点的差距可能出于偶然。用 1,000 首以上的诗集做对比实验要可靠得多。",
    )


def shared_and_own(rows: list[Standing]) -> tuple[dict[str, Any], dict[str, dict[str, Any]]]:
    """The settings that all the runs have in common, and each model's others."""
    used = {row.model: {"arch": row.arch} | row.settings for row in rows}
    shared = {
        name: value
        for name, value in used[rows[0].model].items()
        if all(settings.get(name) == value for settings in used.values())
    }
    own = {
        model: {name: value for name, value in settings.items() if name not in shared}
        for model, settings in used.items()
    }
    return shared, own


def shown(value: object) -> str:
    """A setting's value, to three figures."""
    if isinstance(value, list):
        return "+".join(map(str, value))
    if isinstance(value, float):
        return f"{value:.3g}" if value < 100 else f"{value:.0f}"
    return str(value)


def describe(settings: dict[str, Any]) -> str:
    """By the names that the flags and the API use."""
    return ", ".join(
        name if value is True else f"{name} {shown(value)}" for name, value in settings.items()
    )
