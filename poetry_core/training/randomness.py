"""A run's own random numbers."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
import torch

_turn = threading.RLock()


class Randomness:
    """torch's layers draw from one global generator, and cannot be given another. So a run swaps
    its own state in for each piece of work: it neither disturbs other code nor is disturbed by it."""

    def __init__(self, seed: int, step: int = 0) -> None:
        self.numpy = np.random.default_rng([seed, step])
        self._state = torch.Generator().manual_seed(seed + step).get_state()

    @contextmanager
    def in_use(self, device: torch.device) -> Iterator[None]:
        others = [] if device.type == "cpu" else [device]
        kind = device.type if others else "cuda"
        with _turn, torch.random.fork_rng(others, device_type=kind):
            torch.set_rng_state(self._state)
            if others:  # dropout there draws from the device's generator
                torch.get_device_module(device).manual_seed(int(torch.randint(2**62, ())))
            yield
            self._state = torch.get_rng_state()
