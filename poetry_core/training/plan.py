"""Every setting of a run, as follows from the recipe, the corpus and the time. The formulas were
fitted on runs of 1 to 1,500 seconds over 300 to 300,000 Tang and Song poems."""

import math
from dataclasses import asdict, dataclass, replace
from typing import Any

from poetry_core.models.config import HEAD, NetworkConfig
from poetry_core.training.recipe import DEFAULT_SECONDS, Recipe

TEXTBOOK_WINDOW = 24
LARGE_CORPUS = 500_000  # characters. In a small one, counts of distant neighbours are mostly noise.
_CORE_SPEED = 16_000  # characters that count as a second's work, in a run of steps or epochs
_QUICK_CORE = 10**7  # characters a second that a quick core teaches, times the network's width
_FEW_CHARACTERS = 8000
_MOST_PASSES, _FINE_TUNING_PASSES = 12.0, 4.0  # over the corpus, in a timed run
_STEP_CHARACTERS = 512  # what a step is assumed to hold, before the batch is chosen


@dataclass(frozen=True)
class Plan:
    config: NetworkConfig
    learning_rate: float
    batch: int
    clip: float
    seconds: float = math.inf  # the run ends at whichever of these three limits comes first
    steps: float = math.inf
    epochs: float = math.inf
    window: int = 1  # characters that each item of the batch stands for
    sampled: int = 0  # characters scored each step beside the batch's own
    weight_decay: float = 0.0
    momentum: float = 0.9
    embedding_speed: float = 2.0  # their rate against the others'; each is touched seldom
    patient: bool = True  # go on even when the held-out loss has turned upward
    keeps_last: bool = False  # end with the last weights, not those best on the held-out poems

    def as_dict(self) -> dict[str, Any]:
        """For JSON, which has no infinity."""
        return {name: value for name, value in asdict(self).items() if value != math.inf}


def _given(value: float | None, otherwise: float) -> float:
    return otherwise if value is None else value


def _clamped(value: float, low: float, high: float) -> float:
    return min(max(value, low), high)


def _rounded(value: float, low: int, high: int) -> int:
    return int(_clamped(HEAD * round(value / HEAD), low, high))


def _limits(recipe: Recipe) -> dict[str, Any]:
    return {
        "seconds": _given(recipe.seconds, math.inf if recipe.is_counted else DEFAULT_SECONDS),
        "steps": _given(recipe.steps, math.inf),
        "epochs": _given(recipe.epochs, math.inf),
    }


def _work(recipe: Recipe, characters: int, power: float) -> float:
    """The budget, in seconds of one core."""
    limits = _limits(recipe)
    readable = min(limits["steps"] * _STEP_CHARACTERS, limits["epochs"] * characters)
    return float(min(limits["seconds"] * power, readable / _CORE_SPEED))


def _useful_work(work: float, characters: int) -> float:
    """A small corpus cannot feed a large network, however long it trains."""
    return min(work, characters / 20_000 * math.sqrt(_clamped(work / 25, 1, 16)))


def _recurrent_width(useful: float) -> int:
    """Below 64 a step is mostly Python, so a narrower core would save no time."""
    return _rounded(64 + 22 * useful**0.38, 64, 512)


def _batch(work: float, characters: int) -> int:
    """Larger for a longer run, as long as a pass over the corpus still has enough steps."""
    return _rounded(min(760 * work**0.09, 480 * (characters / 13_000) ** 0.18), 256, 4096)


def _passes(recipe: Recipe, work: float, characters: int) -> float:
    """How often the run will read its corpus. A timed run is taken to have a quick core, because
    too little dropout does far more harm than too much."""
    if not recipe.is_counted:
        speed = _QUICK_CORE / _recurrent_width(_useful_work(work, characters))
        return work * speed / characters
    limits, batch = _limits(recipe), recipe.batch or _batch(work, characters)
    return float(min(limits["steps"] * batch / characters, limits["epochs"]))


def _dropout(passes: float, characters: int) -> float:
    """Dropout comes in between one pass and five, and the smaller the corpus the more of it."""
    strongest = _clamped(0.4 * (100_000 / characters) ** 0.3, 0.15, 0.7)
    return round(strongest * _clamped(math.log(passes / 1.2, 4), 0, 1), 2)


def _sized_network(recipe: Recipe, useful: float) -> NetworkConfig:
    hidden, layers = _recurrent_width(useful), 1
    if recipe.architecture == "transformer":
        hidden, layers = _rounded(0.7 * hidden, 32, 384), 2 if useful > 30 else 1
    return NetworkConfig(
        recipe.architecture,
        recipe.embedding or _rounded(28 * useful**0.3, 32, 256),
        recipe.hidden or hidden,
        recipe.layers or layers,
        without=recipe.without,
        guided=recipe.guided,
        manners=recipe.manners,
    )


def _textbook_plan(recipe: Recipe, base: NetworkConfig | None) -> Plan:
    config = base or NetworkConfig(
        recipe.architecture,
        recipe.embedding or 128,
        recipe.hidden or 256,
        recipe.layers or 2,
        plain=True,
        # Windows are shorter than poems, so a table of positions would go mostly untrained.
        modern=recipe.architecture == "transformer",
    )
    window = recipe.window or TEXTBOOK_WINDOW
    return Plan(config, learning_rate=1e-3, batch=32, clip=5, window=window, **_limits(recipe))


def _shared_plan(recipe: Recipe, config: NetworkConfig, work: float, characters: int) -> Plan:
    """What a run from scratch and a fine-tune have in common."""
    batch = _batch(work, characters)
    return Plan(
        config,
        learning_rate=0.08 / config.hidden**0.55 * (0.5 if config.arch == "rnn" else 1),
        batch=batch,
        clip=1.0,
        sampled=batch // 5,
        weight_decay=0.05,
        momentum=0.7 if _useful_work(work, characters) < 30 else 0.85,
        patient=recipe.is_counted,
        **_limits(recipe),
    )


def _scratch_plan(recipe: Recipe, work: float, characters: int) -> Plan:
    config = _sized_network(recipe, _useful_work(work, characters))
    dropout = _dropout(_passes(recipe, work, characters), characters)
    is_large = characters > LARGE_CORPUS
    has_time_to_count = work >= max(1, characters / 4_000_000)  # a second table of followers
    gaps = 2 if is_large and has_time_to_count else 1
    plan = _shared_plan(recipe, replace(config, dropout=dropout, gaps=gaps), work, characters)
    # A short run makes each of its steps long, but hardly moves the embeddings that counts gave it.
    haste = 1.1 + 3.5 / (1 + work)
    are_counted = config.has("tied") and not recipe.random_start
    embedding_speed = plan.embedding_speed * (work / (work + 4) if are_counted else 1)
    most_passes = _MOST_PASSES / 2 if characters < 30_000 else _MOST_PASSES
    return replace(
        plan,
        learning_rate=haste * plan.learning_rate,
        embedding_speed=embedding_speed,
        sampled=plan.sampled // 2 if is_large and work < 5 else plan.sampled,
        epochs=plan.epochs if recipe.is_counted else most_passes,
    )


def _fine_tuning_plan(recipe: Recipe, base: NetworkConfig, work: float, characters: int) -> Plan:
    plan = _shared_plan(recipe, replace(base, dropout=0.1), work, characters)
    # A handful of held-out poems cannot choose among a fine-tune's weights: the first often win.
    is_few = characters < _FEW_CHARACTERS
    return replace(
        plan,
        learning_rate=0.3 * plan.learning_rate,
        epochs=plan.epochs if recipe.is_counted else _FINE_TUNING_PASSES,
        patient=plan.patient or is_few,
        keeps_last=is_few,
    )


def make_plan(
    recipe: Recipe, characters: int, power: float = 1.0, base: NetworkConfig | None = None
) -> Plan:
    """`power` is the machine's speed in processor cores; `base` is the network to fine-tune."""
    # A counted run must not depend on the machine, or a seed would not repeat it.
    work = _work(recipe, characters, 1.0 if recipe.is_counted else power)
    if base.plain if base else recipe.preset == "textbook":
        plan = _textbook_plan(recipe, base)
    elif base:
        plan = _fine_tuning_plan(recipe, base, work, characters)
    else:
        plan = _scratch_plan(recipe, work, characters)
    return replace(  # whatever the person chose has the last word
        plan,
        config=replace(plan.config, dropout=_given(recipe.dropout, plan.config.dropout)),
        learning_rate=recipe.learning_rate or plan.learning_rate,
        batch=recipe.batch or plan.batch,
        clip=_given(recipe.clip, plan.clip),
    )
