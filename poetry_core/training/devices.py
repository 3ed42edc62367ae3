"""Where a run computes."""

import torch

_ACCELERATOR_POWER = {"cuda": 16.0, "mps": 4.0}  # in processor cores; estimates, not measured


def best_device() -> torch.device:
    if torch.cuda.is_available():
        return torch.device("cuda")
    return torch.device("mps" if torch.backends.mps.is_available() else "cpu")


def power_of(device: torch.device, threads: int) -> float:
    """The machine's speed, in processor cores."""
    return _ACCELERATOR_POWER.get(device.type, threads**0.6)
