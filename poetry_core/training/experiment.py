"""A comparison: one setting varied over a few values, each trained with a few seeds. No torch here."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from poetry_core.models.config import AIDS
from poetry_core.text import InputError, Text, require_range
from poetry_core.training.recipe import PRESETS, RACERS, Recipe

MOST_RUNS = 40


class Setting(NamedTuple):
    label: Text
    parse: Callable[[str], Any]
    usual: str = ""  # the values that are compared if none are given


def _aids(value: str) -> tuple[str, ...]:
    return () if value == "none" else tuple(value.split("+"))


def _switch(value: str) -> bool:
    return ("no", "yes").index(value) == 1


SETTINGS = {
    "arch": Setting(Text("architecture", "网络结构"), str, " ".join(RACERS)),
    "preset": Setting(Text("preset", "预设"), str, " ".join(PRESETS)),
    "without": Setting(Text("aid left out", "去掉的辅助"), _aids, " ".join(("none", *AIDS))),
    "embedding": Setting(Text("embedding", "词向量维数"), int, "16 64 128"),
    "hidden": Setting(Text("hidden size", "隐藏层宽度"), int, "32 64 128"),
    "layers": Setting(Text("layers", "层数"), int, "1 2 3"),
    "dropout": Setting(Text("dropout", "dropout"), float, "0 0.2 0.5"),
    "learning_rate": Setting(Text("learning rate", "学习率"), float, "0.001 0.01 0.1"),
    "batch": Setting(Text("batch", "批大小"), int),
    "clip": Setting(Text("gradient clipping", "梯度裁剪"), float, "0 1 5"),
    "window": Setting(Text("window", "窗口"), int, "4 12 24"),
    "random_start": Setting(Text("start from noise", "从噪声开始"), _switch, "no yes"),
    "seconds": Setting(Text("seconds", "秒数"), float, "5 15 45"),
    "steps": Setting(Text("steps", "步数"), int, "30 100 300"),
    "epochs": Setting(Text("epochs", "轮数"), float, "1 2 4"),
}


def _shown(value: object) -> str:
    if isinstance(value, list):
        return "+".join(map(str, value))
    return f"{value:.3g}" if isinstance(value, float) and value < 100 else str(value)


def in_words(settings: dict[str, Any]) -> Text:
    """A run's settings, as Run.settings has them. With none, it is the run that changed nothing."""
    english, chinese = [], []
    for name, value in settings.items():
        label, shown = SETTINGS[name].label, "" if value is True else f" {_shown(value)}"
        english.append(label.en + shown)
        chinese.append(label.zh + shown)
    return Text(", ".join(english) or "baseline", "，".join(chinese) or "基准")


def variations(
    recipe: Recipe, setting: str = "arch", values: Sequence[str] = (), seeds: int = 1
) -> dict[str, Recipe]:
    """The runs, by name. Every value has its first seed before any has its second, so a comparison
    that is cut short is still a fair one."""
    setting, values = setting.replace("-", "_"), list(dict.fromkeys(values))
    if setting not in SETTINGS:
        raise InputError(f"The setting must be one of {', '.join(SETTINGS)}.", "没有这项设置。")
    label, parse, usual = SETTINGS[setting]
    values = values or usual.split()
    if not values:
        raise InputError(f"Give some values of {setting} to compare.", "请给出几个要比较的取值。")
    require_range(Text("The number of seeds", "种子数"), seeds, 1, MOST_RUNS)
    require_range(Text("The number of runs", "训练次数"), len(values) * seeds, 1, MOST_RUNS)
    if setting == "preset":  # each has its own usual architecture, and only one thing may vary
        recipe = replace(recipe, arch=recipe.architecture)
    runs = {}
    for seed in range(recipe.seed, recipe.seed + seeds):
        for value in values:
            try:
                parsed = parse(value)
            except ValueError:
                raise InputError(
                    f"“{value[:30]}” is no value for the {label.en}.",
                    f"“{value[:30]}”不能作为{label.zh}的取值。",
                ) from None
            name = value if setting == "arch" else f"{setting}-{value}"
            name += f"-seed-{seed}" if seeds > 1 else ""
            runs[name] = replace(recipe, seed=seed, tested=True, **{setting: parsed})
    return runs
