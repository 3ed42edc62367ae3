"""Runs side by side."""

import json
from statistics import fmean
from typing import Any, NamedTuple

from poetry_core.modelfile.history import Run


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
        groups.setdefault(run.yardstick, []).append((name, run))
    return list(groups.values())


def table(runs: dict[str, Run]) -> list[Standing]:
    return [
        Standing(
            model=name,
            yardstick=run.yardstick,
            rank=rank,
            arch=str(run.recipe.get("arch")),
            seconds=run.points[-1].seconds if run.points else 0,
            perplexity=run.final_perplexity,
            judged_on=run.held_out_poems if run.test_loss is None else run.test_poems,
            parameters=run.parameters,
            speed=run.speed,
            seed=run.recipe.get("seed", 0),
            settings=run.settings,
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


def describe(settings: dict[str, Any]) -> str:
    shown = {
        name: "+".join(value) if isinstance(value, list) else value
        for name, value in settings.items()
    }
    return ", ".join(
        f"{name} {value:.3g}" if isinstance(value, float) else f"{name} {value}"
        for name, value in shown.items()
    )
