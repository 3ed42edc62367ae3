"""Where a run computes. Nothing is assumed to be faster: it is tried."""

import math
import time
from functools import cache

import torch
from torch import nn

from poetry_core.text import InputError

CPU = torch.device("cpu")
_MOST_POWER = 16.0  # in cores; beyond this a step's Python outweighs its arithmetic
_TRIAL_LENGTHS = (20, 28, 40, 56, 23, 31, 47, 62)  # shapes keep changing, as they do in a real run


def _trial_seconds(device: torch.device) -> float:
    """A few steps of a network of the default size. The first, which wakes the device, is free."""
    with torch.random.fork_rng([]):
        core, output = (
            nn.LSTM(96, 128, batch_first=True).to(device),
            nn.Linear(128, 1200).to(device),
        )
    seconds = []
    for length in _TRIAL_LENGTHS:
        began = time.perf_counter()
        hidden, _ = core(torch.ones(1000 // length, length, 96, device=device))
        loss = output(hidden).logsumexp(2).mean()
        loss.backward()
        if not math.isfinite(loss.item()):
            raise RuntimeError("it gave a wrong answer")
        seconds.append(time.perf_counter() - began)
    return sum(seconds[1:])


@cache
def _speed_up(device: torch.device) -> float:
    """How many times faster than the processor; 0 if it does not work."""
    try:
        return _trial_seconds(CPU) / _trial_seconds(device)
    except (RuntimeError, AssertionError, ImportError):  # no driver, or no kernels for an old card
        return 0.0


def _accelerator() -> torch.device | None:
    return torch.accelerator.current_accelerator(check_available=True)


def best_device(name: str = "auto", must_repeat: bool = False) -> torch.device:
    """The device asked for, or else an accelerator that proves faster. A seed repeats a run exactly
    only on the processor, so that is where a run that `must_repeat` goes unless told otherwise."""
    if name == "auto":
        found = None if must_repeat else _accelerator()
        return found if found and _speed_up(found) > 1.2 else CPU
    try:
        device = torch.device(name)
    except RuntimeError:
        raise InputError(
            "The device must be auto, cpu, cuda, cuda:N or mps.", "没有这种设备。"
        ) from None
    if device != CPU and not _speed_up(device):
        raise InputError(
            f"The device {name} is missing, or this build of torch cannot use it. Try cpu.",
            f"找不到设备 {name}，或当前的 torch 无法使用它，请改用 cpu。",
        )
    return device


def power_of(device: torch.device, threads: int) -> float:
    """The machine's speed, in processor cores."""
    cores: float = threads**0.6
    return cores if device == CPU else min(cores * _speed_up(device), _MOST_POWER)
