"""Whether a run multiplies in bfloat16. That is several times quicker on some processors and far
slower on others, so the run tries it."""

from collections.abc import Callable

import torch

_FEWEST_TURNS, _MOST_TURNS = 4, 24  # steps in each precision


def has_bfloat16(device: torch.device) -> bool:
    if device.type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    abilities = torch.cpu.get_capabilities() if hasattr(torch.cpu, "get_capabilities") else {}
    return device.type == "cpu" and any(
        abilities.get(flag) for flag in ("avx512_bf16", "amx_bf16", "bf16")
    )


class Precision:
    """A run's first steps take turns in full and in half precision, and the quicker one goes on.

    Each is judged by its best step: a kernel is compiled the first time that a shape is seen, and
    other programs hold up some steps.
    """

    def __init__(self, may_halve: bool, clock: Callable[[], float]) -> None:
        self.half = False  # for the next step
        self._is_trying, self._clock, self._last = may_halve, clock, clock()
        self._full_costs: list[float] = []  # seconds a character
        self._half_costs: list[float] = []

    def step_taken(self, characters: int) -> None:
        if not self._is_trying:
            return
        began, self._last = self._last, self._clock()
        costs = self._half_costs if self.half else self._full_costs
        costs.append((self._last - began) / characters)
        self.half = not self.half
        turns = len(self._half_costs)
        if turns >= _FEWEST_TURNS:
            full, half = min(self._full_costs), min(self._half_costs)
            is_clear = half < 0.9 * full or half > 2.5 * full
            if is_clear or turns == _MOST_TURNS:
                self.half, self._is_trying = half < 0.97 * full, False
