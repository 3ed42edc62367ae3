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


def _aids(value: str) -> tuple[str, ...]:
    return () if value == "none" else tuple(value.split("+"))


def _switch(value: str) -> bool:
    return ("no", "yes").index(value) == 1


SETTINGS = {
    "arch": Setting(Text("architecture", "网络结构"), str),
    "preset": Setting(Text("preset", "预设"), str),
    "without": Setting(Text("aid left out", "去掉的辅助"), _aids),
    "embedding": Setting(Text("embedding", "词向量维数"), int),
    "hidden": Setting(Text("hidden size", "隐藏层宽度"), int),
    "layers": Setting(Text("layers", "层数"), int),
    "dropout": Setting(Text("dropout", "dropout"), float),
    "learning_rate": Setting(Text("learning rate", "学习率"), float),
    "batch": Setting(Text("batch", "批大小"), int),
    "clip": Setting(Text("gradient clipping", "梯度裁剪"), float),
    "window": Setting(Text("window", "窗口"), int),
    "random_start": Setting(Text("start from noise", "从噪声开始"), _switch),
    "seconds": Setting(Text("seconds", "秒数"), float),
    "steps": Setting(Text("steps", "步数"), int),
    "epochs": Setting(Text("epochs", "轮数"), float),
}
_USUAL_VALUES = {
    "arch": RACERS,
    "preset": tuple(PRESETS),
    "without": ("none", *AIDS),
    "random_start": ("no", "yes"),
}


def variations(
    recipe: Recipe, setting: str = "arch", values: Sequence[str] = (), seeds: int = 1
) -> dict[str, Recipe]:
    """The runs, by name. Every value has its first seed before any has its second, so a comparison
    that is cut short is still a fair one."""
    setting, values = setting.replace("-", "_"), list(dict.fromkeys(values))
    values = values or list(_USUAL_VALUES.get(setting, ()))
    if setting not in SETTINGS:
        raise InputError(f"The setting must be one of {', '.join(SETTINGS)}.", "没有这项设置。")
    if not values:
        raise InputError(f"Give some values of {setting} to compare.", "请给出几个要比较的取值。")
    require_range(Text("The number of seeds", "种子数"), seeds, 1, MOST_RUNS)
    require_range(Text("The number of runs", "训练次数"), len(values) * seeds, 1, MOST_RUNS)
    label, parse = SETTINGS[setting]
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
