"""What the user asks of a run, and the settings that follow from the corpus and the time."""

import math
from dataclasses import dataclass, replace

from poetry_core.models.config import HEAD, NetworkConfig
from poetry_core.text import InputError, Text, require_range

DEFAULT_SECONDS = 60.0
FEWEST_POEMS = 10
PRESETS = ("fast", "textbook")
RACERS = ("rnn", "gru", "lstm", "transformer")
TEXTBOOK_WINDOW = 24
_CORE_SPEED = 16_000  # characters a second that a step budget is assumed to be worth


@dataclass(frozen=True)
class Recipe:
    """Whatever is left as None is chosen from the corpus's size and the budget."""

    arch: str = "lstm"
    preset: str = "fast"
    seconds: float | None = None
    steps: int | None = None
    epochs: float | None = None
    embedding: int | None = None
    hidden: int | None = None
    layers: int | None = None
    dropout: float | None = None
    learning_rate: float | None = None
    batch: int | None = None  # characters a step; for the textbook preset, windows a step
    clip: float | None = None
    window: int | None = None  # textbook preset only
    random_start: bool = False  # start the embeddings from noise, not from neighbour counts
    guided: bool = False
    manners: tuple[str, ...] = ()
    seed: int = 0

    def __post_init__(self) -> None:
        if self.preset not in PRESETS:
            raise InputError(f"The preset must be one of {', '.join(PRESETS)}.", "没有这种预设。")
        sizes = {name: getattr(self, name) for name in ("embedding", "hidden", "layers", "dropout")}
        NetworkConfig(self.arch, **{name: size for name, size in sizes.items() if size is not None})
        for name, value, low, high in (
            (Text("Seconds", "秒数"), self.seconds, 0.1, 10**7),
            (Text("Steps", "步数"), self.steps, 1, 10**9),
            (Text("Epochs", "轮数"), self.epochs, 0.001, 10**5),
            (Text("The learning rate", "学习率"), self.learning_rate, 1e-8, 10**9),
            (Text("The batch", "批大小"), self.batch, 1, 65_536),
            (Text("Gradient clipping", "梯度裁剪"), self.clip, 0, 10**6),
            (Text("The window", "窗口"), self.window, 1, 128),
            (Text("The seed", "随机种子"), self.seed, 0, 2**32 - 1),
        ):
            if value is not None:
                require_range(name, value, low, high)


@dataclass(frozen=True)
class Plan:
    config: NetworkConfig
    seconds: float
    steps: float
    epochs: float
    learning_rate: float
    batch: int
    clip: float
    sampled: int  # characters scored each step beside the batch's own; 0 scores them all
    weight_decay: float = 0.0
    momentum: float = 0.9
    patient: bool = True  # go on even when the held-out loss has turned upward


def require_enough(poems: int) -> None:
    if poems < FEWEST_POEMS:
        raise InputError(
            f"Training needs at least {FEWEST_POEMS} different poems, and this corpus has {poems}.",
            f"训练至少需要 {FEWEST_POEMS} 首不同的诗，现在只有 {poems} 首。",
        )


def _given(value: float | None, otherwise: float) -> float:
    return otherwise if value is None else value


def _multiple(value: float, low: int, high: int) -> int:
    return min(max(HEAD * round(value / HEAD), low), high)


def make_plan(
    recipe: Recipe,
    characters: int,
    power: float = 1.0,
    base: NetworkConfig | None = None,
    fine_tune: bool = False,
) -> Plan:
    """`power` is the machine's speed in processor cores; `base` is the network to go on from."""
    counted = recipe.steps is not None or recipe.epochs is not None
    seconds = _given(recipe.seconds, math.inf if counted else DEFAULT_SECONDS)
    steps, epochs = _given(recipe.steps, math.inf), _given(recipe.epochs, math.inf)
    if recipe.preset == "textbook" or (base and base.plain):
        config = base or NetworkConfig(
            "rnn",
            recipe.embedding or 128,
            recipe.hidden or 256,
            recipe.layers or 2,
            recipe.dropout or 0.0,
            plain=True,
        )
        return Plan(
            config,
            seconds,
            steps,
            epochs,
            recipe.learning_rate or 1e-3,
            recipe.batch or 32,
            _given(recipe.clip, 5),
            0,
        )

    # The work to be done, in seconds of one core. It sets the network's size.
    work = min(seconds * power, steps * 512 / _CORE_SPEED, epochs * characters / _CORE_SPEED)
    # A small corpus cannot feed a large network, however long it trains.
    useful = min(work, characters / 20_000 * min(max(work / 25, 1), 16) ** 0.5)
    hidden = _multiple(30 * useful**0.36, 32, 512)
    most_epochs = 6.0 if characters < 30_000 else 12.0
    passes = min(work * 200 * _CORE_SPEED / hidden / characters, epochs if counted else 12)
    # Dropout comes in with repeated passes, and the smaller the corpus the more of it.
    strongest = min(max(0.4 + 0.35 * math.log10(100_000 / characters), 0.35), 0.7)
    dropout = strongest * min(max(math.log2(passes / 1.5) / 3, 0), 1)
    if recipe.arch == "transformer":
        hidden = _multiple(0.7 * hidden, 32, 384)
    config = base or NetworkConfig(
        recipe.arch,
        recipe.embedding or _multiple(34 * useful**0.27, 32, 256),
        recipe.hidden or hidden,
        recipe.layers or (2 if recipe.arch == "transformer" and useful > 30 else 1),
        guided=recipe.guided,
        manners=recipe.manners,
    )
    batch = _multiple(480 * useful**0.18, 256, 4096)
    rate = 0.08 / config.hidden**0.55 * (0.5 if config.arch == "rnn" else 1)
    if fine_tune:
        dropout, most_epochs = 0.1, 4.0
        rate *= 0.3
    return Plan(
        replace(config, dropout=_given(recipe.dropout, round(dropout, 2))),
        seconds,
        steps,
        epochs if counted else most_epochs,
        recipe.learning_rate or rate,
        recipe.batch or batch,
        _given(recipe.clip, 1.0),
        sampled=batch // 5,
        weight_decay=0.05,
        momentum=0.7 if useful < 30 else 0.85,
        patient=counted,
    )
