"""Words meant for people, in both of the product's languages."""

from typing import NamedTuple


class Text(NamedTuple):
    en: str
    zh: str

    def __str__(self) -> str:
        return self.en


class InputError(ValueError):
    """Bad input. The message names the cause and, where there is one, the fix."""

    def __init__(self, en: str, zh: str) -> None:
        super().__init__(en, zh)
        self.text = Text(en, zh)

    def __str__(self) -> str:
        return self.text.en


def require_range(name: Text, value: float | None, low: float, high: float) -> None:
    if value is None or not low <= value <= high:
        raise InputError(
            f"{name.en} must be from {low:,} to {high:,}.",
            f"{name.zh}须在 {low:,} 至 {high:,} 之间。",
        )
