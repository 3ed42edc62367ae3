"""Which model or corpus is meant."""

from dataclasses import dataclass

from poetry_core.paths import SHIPPED_MODEL

_OWN = "my:"


@dataclass(frozen=True)
class Ref:
    """A built-in thing, or one of the person's own. It is only ever looked up in a listing."""

    name: str
    own: bool = False

    @classmethod
    def parse(cls, text: str) -> "Ref":
        return cls(text.removeprefix(_OWN), text.startswith(_OWN))

    def __str__(self) -> str:
        """As a menu's value, a flag, or a run's record of its corpus."""
        return _OWN + self.name if self.own else self.name


DEFAULT_MODEL = Ref(SHIPPED_MODEL.stem)
STARTER = Ref("starter")
